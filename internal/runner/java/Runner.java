package sluice;

import java.io.IOException;
import java.io.InputStream;
import java.util.Arrays;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.shaded.jackson2.com.fasterxml.jackson.databind.JsonNode;
import org.apache.flink.shaded.jackson2.com.fasterxml.jackson.databind.ObjectMapper;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;

/** The main class of a SQL or Python job. It reads the job from job.json in its own jar, which runner.go writes. */
public final class Runner {
    private Runner() {}

    public static void main(String[] args) throws Throwable {
        JsonNode job = readJob();
        Context context = new Context();
        context.addJars(new Jars(job, context.settings).fetch());
        if (job.has("sql")) {
            new SqlJob(job.get("sql"), context).run();
        } else {
            new PythonJob(job.get("python"), context.settings, unmasked(args)).run(context);
        }
    }

    /** Is called by the preflight that runs none of the job's code. */
    public static void check(Configuration settings, String[] args) throws Exception {
        JsonNode job = readJob();
        new Jars(job, settings).fetch();
        if (job.has("python")) {
            new PythonJob(job.get("python"), settings, unmasked(args)).check();
        }
    }

    /** Is called by the launcher. A TaskManager compiles the code of each SQL operator, which takes many times longer the first time. */
    public static void addToWarmUp(StreamExecutionEnvironment environment) throws IOException {
        if (readJob().has("sql")) {
            SqlJob.addToWarmUp(environment);
        }
    }

    private static JsonNode readJob() throws IOException {
        try (InputStream file = Runner.class.getResourceAsStream("job.json")) {
            return new ObjectMapper().readTree(file);
        }
    }

    /** Undoes Args of runner.go. */
    private static String[] unmasked(String[] args) {
        return Arrays.stream(args).map(arg -> arg.substring(1)).toArray(String[]::new);
    }
}
