package sluice;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.PrintStream;
import java.lang.reflect.InvocationTargetException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.flink.client.cli.ProgramOptionsUtils;
import org.apache.flink.client.program.PackagedProgram;
import org.apache.flink.client.program.PackagedProgramUtils;
import org.apache.flink.client.program.ProgramAbortException;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.shaded.jackson2.com.fasterxml.jackson.databind.JsonNode;
import org.apache.flink.util.IOUtils;

/** Runs Flink's PythonDriver as application mode would. As a plain main class, it can also be held back, planned, and submitted over REST. */
final class PythonJob {
    private final Configuration settings;
    /** What options such as -pyfs say. */
    private final Configuration options = new Configuration();
    private final String[] driverArgs;
    private final Traceback traceback;

    PythonJob(JsonNode python, Configuration settings, String[] args) throws Exception {
        this.settings = settings;
        traceback = new Traceback(python.get("secretNames").asText());
        List<String> all = new ArrayList<>(Arrays.asList(args));
        if (python.has("script")) {
            all.addAll(0, Arrays.asList("--python", save(python.get("script").asText()).toString()));
        }
        try (PackagedProgram program = PackagedProgram.newBuilder().setEntryPointClassName(PackagedProgramUtils.getPythonDriverClassName())
                .setConfiguration(settings).setArguments(all.toArray(new String[0])).build()) {
            ProgramOptionsUtils.configurePythonExecution(options, program);
            driverArgs = program.getArguments();
        }
    }

    private Path save(String script) throws IOException {
        Path folder = Files.createDirectories(Jars.localFolder(settings).resolve(Storage.digest(script)));
        return Files.write(folder.resolve("job.py"), script.getBytes(StandardCharsets.UTF_8));
    }

    void run(Context context) throws Throwable {
        context.addSettings(options);
        context.addJars(Collections.singleton(PackagedProgramUtils.getPythonJar()));
        Class<?> driver = Class.forName(PackagedProgramUtils.getPythonDriverClassName(), true, Thread.currentThread().getContextClassLoader());

        // The driver prints what Python writes, and reports only the exit code.
        PrintStream console = System.out;
        Thread own = Thread.currentThread();
        PrintStream listener = new PrintStream(console, true) {
            @Override
            public void println(String line) {
                console.println(line);
                if (Thread.currentThread() == own) {
                    traceback.read(line);
                }
            }
        };
        System.setOut(listener);
        try {
            driver.getMethod("main", String[].class).invoke(null, (Object) driverArgs);
        } catch (InvocationTargetException thrown) {
            Throwable failure = thrown.getCause();
            // Any other failure is Flink's own, which Flink and Sluice tell apart by its type.
            throw failure instanceof ProgramAbortException && failure.getCause() != null ? traceback.toException(failure.getCause().getMessage()) : failure;
        } finally {
            if (System.out == listener) {
                System.setOut(console);
            }
        }
        if (context.planOnly) {
            // Flink ends a plan with an exception, which a script may catch.
            throw context.hasPlan() ? new ProgramAbortException()
                    : new ScriptException(ScriptException.FAILED, "the script has ended without starting a job: it has to call execute(), or execute an INSERT");
        }
    }

    /** Has Python compile the script, which runs none of it. */
    void check() throws IOException, InterruptedException {
        Configuration all = new Configuration(settings);
        all.addAll(options);
        List<String> args = Arrays.asList(driverArgs);
        // A later one is an argument of the script.
        int option = IntStream.range(0, args.size() - 1).filter(i -> args.get(i).matches("--python|-py")).findFirst().orElse(-1);
        String script = option < 0 || args.get(option + 1).contains("://") ? "/dev/null" : args.get(option + 1);
        String python = all.getString("python.client.executable", System.getenv().getOrDefault("PYFLINK_CLIENT_EXECUTABLE", "python"));
        if (all.containsKey("python.archives") && python.contains("/") && !python.startsWith("/")) {
            throw new ScriptException(ScriptException.SKIPPED, "its Python is in an archive, which only sluice.preflight: plan unpacks");
        }

        Process process;
        try {
            process = new ProcessBuilder(python, "-c", "import sys; compile(open(sys.argv[1], 'rb').read(), sys.argv[1], 'exec')", script).redirectErrorStream(true).start();
        } catch (IOException failure) {
            throw new ScriptException(ScriptException.FAILED, failure.getMessage());
        }
        ByteArrayOutputStream output = new ByteArrayOutputStream();
        IOUtils.copyBytes(process.getInputStream(), output);
        if (process.waitFor() != 0) {
            Arrays.stream(output.toString("UTF-8").split("\n")).forEach(traceback::read);
            throw traceback.toException("Python exits with code " + process.exitValue());
        }
    }
}
