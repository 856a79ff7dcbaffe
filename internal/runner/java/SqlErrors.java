package sluice;

import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.flink.shaded.jackson2.com.fasterxml.jackson.databind.JsonNode;
import org.apache.flink.util.ExceptionUtils;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Turns Flink's exceptions into one line that has the place in the script, and no value of a variable. */
final class SqlErrors {
    private static final Logger LOG = LoggerFactory.getLogger(SqlErrors.class);
    private static final Pattern POSITION = Pattern.compile("(?:From|At| at) line (\\d+), column (\\d+)(?: to line \\d+, column \\d+)?[:.]?");

    private final Variables variables = new Variables();

    void hide(String name, String value) {
        variables.hide(name, value);
        variables.hide(name, value.replace("'", "''"));
    }

    /** The statement is null for a failure of the whole job. Unsure says that the failure may come from a table that a preflight has not created. */
    ScriptException explain(Throwable failure, JsonNode statement, boolean unsure) {
        if (failure instanceof ScriptException) {
            return (ScriptException) failure;
        }
        LOG.error("The script cannot run: {}", variables.redact(ExceptionUtils.stringifyException(failure)));
        Throwable root = failure;
        for (Throwable cause = failure; cause != null; cause = cause.getCause()) {
            String line = firstLine(root = cause);
            Matcher position = POSITION.matcher(line);
            if (statement != null && position.find()) {
                String place = place(statement, Integer.parseInt(position.group(1)), Integer.parseInt(position.group(2)));
                return new ScriptException(ScriptException.FAILED, place + position.replaceFirst("").replaceAll("SQL \\w+ failed\\.", ""));
            }
        }

        String text = variables.redact(root.getMessage() == null || root instanceof LinkageError || root instanceof ClassNotFoundException ? root.toString() : root.getMessage());
        if (text.contains("Could not find any") && text.contains("factory for identifier")) {
            text = firstLine(root) + " Add its jar to sluice.jars.";
        }
        text = (statement == null ? "" : place(statement, 1, 1)) + (root == failure ? "" : firstLine(failure) + " ") + text;
        return unsure ? new ScriptException(ScriptException.SKIPPED, "a preflight creates no table in an outside catalog, and without that: " + text)
                : new ScriptException(ScriptException.FAILED, text);
    }

    private static String place(JsonNode statement, int line, int column) {
        return "line " + (statement.get("line").asInt() + line - 1) + ", column " + (line == 1 ? statement.get("column").asInt() + column - 1 : column) + ": ";
    }

    private String firstLine(Throwable failure) {
        return variables.redact(String.valueOf(failure.getMessage())).split("\n", 2)[0].trim();
    }
}
