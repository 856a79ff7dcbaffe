package sluice;

import java.util.regex.Pattern;

/** Picks the last error from Python's output, with the last place in the user's code that it went through. */
final class Traceback {
    private static final String LIBRARY = ".*(/pyflink/|py4j|-packages/|runpy|\"<).*";
    /** No further line of an error is taken beyond this length. */
    private static final int LONG_ERROR = 500;

    /** The message lasts from the line that names the error until an empty line, or the first frame of a Java exception. */
    private enum Stage { OUTSIDE, FRAMES, MESSAGE }

    private final Variables variables = new Variables();
    private Stage stage = Stage.OUTSIDE;
    private String place = "";
    private String error = "";
    private String lastLine = "";

    /** It hides the variables whose names have a match of the pattern. */
    Traceback(String secretNames) {
        Pattern secret = Pattern.compile(secretNames, Pattern.CASE_INSENSITIVE);
        System.getenv().forEach((name, value) -> {
            // The shell's variables for folders hold no password.
            if (secret.matcher(name).find() && !name.matches("(OLD)?PWD")) {
                // Python's output is read by lines.
                for (String line : value.split("\n")) {
                    variables.hide(name, line);
                }
            }
        });
    }

    void read(String line) {
        if (line.startsWith("Traceback (")) {
            stage = Stage.OUTSIDE;
            place = "";
        } else if (line.startsWith("  File \"")) {
            stage = Stage.FRAMES;
            place = line.matches(LIBRARY) ? place : line.replaceFirst("\".*/[0-9a-f]{32}/job.py", "\"job.py") + ": ";
        } else if (stage == Stage.FRAMES && !line.startsWith(" ")) {
            stage = Stage.MESSAGE;
            error = line;
        } else if (stage == Stage.MESSAGE && !line.trim().isEmpty() && !line.startsWith("\t") && error.length() < LONG_ERROR) {
            error += " " + line;
        } else if (stage == Stage.MESSAGE) {
            stage = Stage.OUTSIDE;
        } else if (!line.trim().isEmpty()) {
            lastLine = line;
        }
    }

    /** Without a traceback, as after sys.exit(), the last line of the output says most. */
    ScriptException toException(String otherwise) {
        return new ScriptException(ScriptException.FAILED, variables.redact(!error.isEmpty() ? place + error : lastLine.isEmpty() ? otherwise : otherwise + ": " + lastLine));
    }
}
