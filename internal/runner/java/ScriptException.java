package sluice;

/** Says in one line why a script cannot run. It has no cause, since Sluice reports the innermost one, and since a cause may quote a secret. */
public final class ScriptException extends RuntimeException {
    private static final long serialVersionUID = 1;

    static final String FAILED = "failed";
    static final String ERRORED = "errored";
    static final String IN_DOUBT = "inDoubt";
    static final String SKIPPED = "skipped";

    /** One of model.PreflightVerdict, for Preflight.java. */
    public final String verdict;

    ScriptException(String verdict, String message) {
        // Without a stack trace, the message stays within the end of the log that Kubernetes keeps.
        super(message.trim().replaceAll("\\s+", " "), null, false, false);
        this.verdict = verdict;
    }
}
