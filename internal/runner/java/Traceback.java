package sluice;

/** Picks the last error from Python's output, with the last place in the user's code that it went through. */
final class Traceback {
    private static final String LIBRARY = ".*(/pyflink/|py4j|-packages/|runpy|\"<).*";

    private String place = "";
    private String error = "";
    private String lastLine = "";
    private boolean inFrames;

    void read(String line) {
        if (line.startsWith("Traceback (")) {
            place = "";
        } else if (line.startsWith("  File \"")) {
            inFrames = true;
            place = line.matches(LIBRARY) ? place : line.replaceFirst("\".*/[0-9a-f]{32}/job.py", "\"job.py") + ": ";
        } else if (inFrames && !line.startsWith(" ")) {
            inFrames = false;
            error = line;
        } else if (!line.trim().isEmpty()) {
            lastLine = line;
        }
    }

    /** Without a traceback, as after sys.exit(), the last line of the output says most. */
    ScriptException toException(String otherwise) {
        return new ScriptException(ScriptException.FAILED, !error.isEmpty() ? place + error : lastLine.isEmpty() ? otherwise : otherwise + ": " + lastLine);
    }
}
