import java.io.BufferedInputStream;
import java.io.DataInputStream;
import java.io.File;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.lang.reflect.InvocationTargetException;
import java.net.URI;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Paths;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NoSuchElementException;
import java.util.Scanner;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import org.apache.flink.client.program.DefaultPackagedProgramRetriever;
import org.apache.flink.client.program.PackagedProgram;
import org.apache.flink.client.program.PackagedProgramUtils;
import org.apache.flink.client.program.artifact.ArtifactFetchManager;
import org.apache.flink.configuration.ConfigOptions;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.PipelineOptions;
import org.apache.flink.core.fs.FileStatus;
import org.apache.flink.core.fs.Path;
import org.apache.flink.runtime.OperatorIDPair;
import org.apache.flink.runtime.checkpoint.Checkpoints;
import org.apache.flink.runtime.checkpoint.OperatorState;
import org.apache.flink.runtime.checkpoint.OperatorSubtaskState;
import org.apache.flink.runtime.checkpoint.metadata.CheckpointMetadata;
import org.apache.flink.runtime.entrypoint.ClusterEntrypointUtils;
import org.apache.flink.runtime.jobgraph.JobGraph;
import org.apache.flink.runtime.jobgraph.JobVertex;
import org.apache.flink.runtime.jobgraph.OperatorID;
import org.apache.flink.runtime.security.SecurityUtils;
import org.apache.flink.runtime.state.StateBackendLoader;
import org.apache.flink.runtime.util.bash.BashJavaUtils;

/**
 * Checks a new version with its own image and settings, and writes the answer that preflight.go reads.
 * Wherever Flink has a method for a check, it calls that method, so that it agrees with a JobManager.
 *
 * <p>Like {@link StateSearch}, it travels as one class file, so it may have no nested classes.
 */
public final class Preflight {
    /** The verdicts of model.PreflightVerdict. A later one overrules an earlier one. */
    private static final List<String> VERDICTS = Arrays.asList("passed", "dropsState", "skipped", "inDoubt", "errored", "failed");

    private static final String KEY = "sluice.preflight.";
    /** The main class of a SQL or Python job. */
    private static final String RUNNER = "sluice.Runner";
    /** A network policy may drop this pod's packets, and storage clients then try for many minutes. */
    private static final int STORAGE_TIMEOUT_SECONDS = 45;
    /** Flink deletes a checkpoint when the next one completes. */
    private static final int TRIED_CHECKPOINTS = 5;

    private final StateSearch search = new StateSearch();
    private Configuration settings;
    private File jar;
    private PackagedProgram program;
    private JobGraph graph;
    private CheckpointMetadata state;
    private String verdict = "passed";
    private String cause = "";

    /** Arguments: the kind of preflight, the jar, -D key=value pairs, "--", and the job's arguments. */
    public static void main(String[] args) throws IOException {
        Preflight preflight = new Preflight();
        preflight.check("Flink does not take the settings", "failed", () -> preflight.run(args));
        // The query of a jar's URL may be a signature.
        String unsigned = args[1].contains("?") ? preflight.cause.replace(args[1].substring(args[1].indexOf('?')), "") : preflight.cause;
        String cause = StateSearch.redact(unsigned, Collections.singleton(args[1]));
        // Kubernetes keeps 4 KiB of the answer, in which a character can take six bytes.
        String quoted = StateSearch.quote(StateSearch.shorten(cause, 1200));
        String answer = "{\"verdict\":\"" + preflight.verdict + "\",\"cause\":" + (quoted.length() < 4000 ? quoted : StateSearch.quote(StateSearch.shorten(cause, 600))) + "}";
        Files.write(Paths.get(System.getenv("SLUICE_SEARCH_ANSWER")), answer.getBytes(StandardCharsets.US_ASCII));
        Runtime.getRuntime().halt(0);
    }

    private Void run(String[] args) throws Exception {
        int separator = Arrays.asList(args).indexOf("--");
        settings = StateSearch.settings(Arrays.copyOf(args, separator));
        String[] overrides = Arrays.copyOfRange(args, 2, separator);
        check("Flink does not take the JobManager's memory", "failed", () -> deriveMemory("JM", overrides));
        // A TaskManager may get settings from its own pod.
        check("Flink does not take the TaskManagers' memory", "inDoubt", () -> deriveMemory("TM", overrides));
        if (!check("Flink cannot load its plugins or its security settings", "inDoubt", () -> { search.setUpFlink(settings); return null; })) {
            return null;
        }
        return SecurityUtils.getInstalledContext().runSecured(() -> {
            if (!option("job").isEmpty()) {
                checkJob(args[0], args[1], Arrays.copyOfRange(args, separator + 1, args.length));
            }
            if (!verdict.equals("failed")) {
                check("its storage cannot be read", "inDoubt", () -> withTimeout(this::lookAtFolders));
            }
            return null;
        });
    }

    private void checkJob(String kind, String uri, String[] arguments) {
        // Sluice may reach a session job's jar where a pod does not, and an entrypoint may fetch a jar only for a JobManager.
        String withoutJar = option("jar-source").equals("sluice") ? "skipped" : option("jar-source").equals("upload-folder") ? "inDoubt" : "failed";
        boolean loaded = check("its jar cannot be downloaded", withoutJar.equals("skipped") ? "skipped" : "errored", () -> download(uri))
                && check("its jar is missing", withoutJar, this::requireJar)
                && check("its main class cannot be loaded", "failed", () -> loadProgram(arguments))
                && check("its state backend cannot be loaded", "failed", this::loadStateBackend);
        if (loaded && kind.equals("pod") && option("class").equals(RUNNER)) {
            check("its script cannot be checked", "skipped", () -> checkScript(arguments));
        } else if (loaded && !kind.equals("pod") && check("its main() fails", "failed", this::plan) && graph != null && !option("from").isEmpty()
                && check("the state cannot be read", "skipped", () -> withTimeout(this::loadState))) {
            check("the state does not fit", "failed", this::mapState);
        }
    }

    /** Returns whether the check has passed. */
    private boolean check(String problem, String otherwise, Callable<Void> check) {
        try {
            check.call();
            return true;
        } catch (TimeoutException failure) {
            conclude("skipped", problem + " within " + STORAGE_TIMEOUT_SECONDS + " s");
        } catch (LinkageError failure) { // Flink wraps those of the user's classes.
            conclude("skipped", "this Flink lacks a class or a method that the check needs: " + StateSearch.describe(failure));
        } catch (Throwable failure) {
            conclude(otherwise, problem + ": " + StateSearch.describe(failure));
        }
        return false;
    }

    private void conclude(String verdict, String cause) {
        if (VERDICTS.indexOf(verdict) > VERDICTS.indexOf(this.verdict)) {
            this.verdict = verdict;
            this.cause = cause;
        }
    }

    private String option(String name) {
        return settings.getString(KEY + name, "");
    }

    private static Void withTimeout(Callable<Void> call) throws Exception {
        FutureTask<Void> task = new FutureTask<>(call);
        new Thread(task).start();
        try {
            return task.get(STORAGE_TIMEOUT_SECONDS, TimeUnit.SECONDS);
        } catch (ExecutionException failure) {
            throw failure.getCause() instanceof Exception ? (Exception) failure.getCause() : failure;
        }
    }

    /** Does what Flink's scripts do before they start a process. */
    private static Void deriveMemory(String process, String[] overrides) throws Exception {
        List<String> args = new ArrayList<>(Arrays.asList("GET_" + process + "_RESOURCE_PARAMS", "--configDir", System.getenv("FLINK_CONF_DIR")));
        args.addAll(Arrays.asList(overrides));
        BashJavaUtils.main(args.toArray(new String[0]));
        return null;
    }

    private Void download(String uri) throws Exception {
        String source = option("jar-source");
        boolean remote = uri.matches("[a-zA-Z][\\w+.-]*:.*") && !uri.startsWith("local:") && !uri.startsWith("file:");
        if (source.equals("upload-folder")) {
            jar = Paths.get(settings.getString("web.upload.dir", ""), "flink-web-upload", uri).toFile();
        } else if (source.equals("sluice") && !remote && !uri.isEmpty()) {
            throw new IOException("it is in Sluice's own file system");
        } else if (!remote && !uri.isEmpty()) {
            jar = new File(uri.matches("(local|file):.*") ? new URI(uri).getPath() : uri);
        }
        List<String> more = source.isEmpty() ? list("user.artifacts.artifact-list") : new ArrayList<>();
        if (!remote && more.isEmpty()) {
            return null;
        }

        Configuration fetching = new Configuration(settings);
        if (source.equals("sluice")) {
            Map<String, String> headers = new HashMap<>();
            settings.toMap().forEach((key, value) -> {
                if (key.startsWith(KEY + "header.")) {
                    headers.put(key.substring((KEY + "header.").length()), value);
                }
            });
            fetching.set(ConfigOptions.key("user.artifacts.http-headers").mapType().noDefaultValue(), headers);
            fetching.setString("user.artifacts.raw-http-enabled", "true");
        }
        ArtifactFetchManager.Result fetched = new ArtifactFetchManager(fetching, System.getProperty("java.io.tmpdir")).fetchArtifacts(remote ? uri : null, more);
        jar = remote ? fetched.getJobJar() : jar;
        if (!more.isEmpty()) {
            List<String> classPath = list(PipelineOptions.CLASSPATHS.key());
            fetched.getArtifacts().forEach(artifact -> classPath.add(artifact.toURI().toString()));
            settings.set(PipelineOptions.CLASSPATHS, classPath);
        }
        return null;
    }

    private List<String> list(String key) {
        return new ArrayList<>(settings.get(ConfigOptions.key(key).stringType().asList().defaultValues()));
    }

    private Void requireJar() throws IOException {
        if (jar != null && !(jar.isFile() && jar.canRead())) {
            throw new IOException("no readable file is at " + jar);
        }
        return null;
    }

    /** Flink does not initialise the class, so none of the user's code runs. */
    private Void loadProgram(String[] arguments) throws Exception {
        File library = option("usrlib").isEmpty() ? null : ClusterEntrypointUtils.tryFindUserLibDirectory().orElse(null);
        String name = option("class").isEmpty() ? null : option("class");
        program = DefaultPackagedProgramRetriever.create(library, jar, name, arguments, settings).getPackagedProgram();
        return null;
    }

    /** A name with a dot is that of a factory, which may be the user's code. */
    private Void loadStateBackend() throws Exception {
        String name = settings.getString("state.backend.type", settings.getString("state.backend", "")).trim();
        if (name.contains(".")) {
            Class.forName(name, false, program.getUserCodeClassLoader());
        } else {
            StateBackendLoader.loadStateBackendFromConfig(settings, program.getUserCodeClassLoader(), null);
        }
        return null;
    }

    private Void lookAtFolders() throws IOException {
        search.addCheckpointFolders(settings, settings.getString("high-availability.storageDir", ""));
        for (String key : StateSearch.SAVEPOINT_KEYS) {
            search.addCheckpointFolders(settings, settings.getString(key, ""));
        }
        for (String folder : search.checkpointFolders) {
            Path path = new Path(folder);
            path.getFileSystem().exists(path);
        }
        return null;
    }

    private Void plan() throws Exception {
        try {
            graph = PackagedProgramUtils.createJobGraph(program, settings, Integer.parseInt(option("parallelism")), false);
        } catch (Exception failure) {
            // Flink ends a plan with an Error, which some programs catch.
            if (isOfScript(failure.getCause())) {
                concludeFrom(failure.getCause());
            } else if (String.valueOf(failure.getMessage()).contains("The program plan could not be fetched")) {
                conclude("skipped", "main() returned without a plan, as it does if it catches Throwable");
            } else if (failure.getCause() instanceof OutOfMemoryError) {
                conclude("skipped", "main() ran out of the pod's memory");
            } else {
                // Flink's own message lists the class path and the program's output.
                throw new IOException(StateSearch.describe(failure.getCause() == null ? failure : failure.getCause()));
            }
        }
        return null;
    }

    private Void checkScript(String[] arguments) throws Exception {
        try {
            program.getUserCodeClassLoader().loadClass(RUNNER).getMethod("check", Configuration.class, String[].class).invoke(null, settings, arguments);
        } catch (InvocationTargetException failure) {
            if (!isOfScript(failure.getCause())) {
                throw failure;
            }
            concludeFrom(failure.getCause());
        }
        return null;
    }

    private static boolean isOfScript(Throwable failure) {
        return failure != null && failure.getClass().getName().equals("sluice.ScriptException");
    }

    private void concludeFrom(Throwable ofScript) throws ReflectiveOperationException {
        conclude((String) ofScript.getClass().getField("verdict").get(ofScript), ofScript.getMessage());
    }

    private Void loadState() throws IOException {
        Path folder = new Path(option("from").replaceAll("/" + StateSearch.METADATA + "$", ""));
        for (int tries = 1; ; tries++) {
            Path file = new Path(folder, StateSearch.METADATA);
            try (DataInputStream in = new DataInputStream(new BufferedInputStream(file.getFileSystem().open(file)))) {
                state = Checkpoints.loadCheckpointMetadata(in, program.getUserCodeClassLoader(), folder.toString());
                return null;
            } catch (IOException failure) {
                if (tries == TRIED_CHECKPOINTS || !folder.getName().startsWith("chk-")) {
                    throw failure;
                }
                folder = newestCheckpoint(folder.getParent());
            }
        }
    }

    private static Path newestCheckpoint(Path jobFolder) throws IOException {
        long newest = -1;
        for (FileStatus entry : StateSearch.list(jobFolder)) {
            String name = entry.getPath().getName();
            if (name.matches("chk-\\d{1,18}") && StateSearch.status(new Path(entry.getPath(), StateSearch.METADATA)) != null) {
                newest = Math.max(newest, Long.parseLong(name.substring("chk-".length())));
            }
        }
        if (newest < 0) {
            throw new FileNotFoundException("no checkpoint is in " + jobFolder);
        }
        return new Path(jobFolder, "chk-" + newest);
    }

    /** Applies Flink's rules for a restore. Flink's own method needs an execution graph, which would start the job's coordinators. */
    private Void mapState() throws IOException {
        Map<OperatorID, JobVertex> vertices = new HashMap<>();
        for (JobVertex vertex : graph.getVertices()) {
            for (OperatorIDPair ids : vertex.getOperatorIDs()) {
                vertices.put(ids.getGeneratedOperatorID(), vertex);
                ids.getUserDefinedOperatorID().ifPresent(id -> vertices.put(id, vertex));
            }
        }
        Map<String, String> overrides = settings.get(ConfigOptions.key("pipeline.jobvertex-parallelism-overrides").mapType().defaultValue(Collections.emptyMap()));
        Set<String> unclaimed = new TreeSet<>();
        for (OperatorState operator : state.getOperatorStates()) {
            if (operator.getCoordinatorState() == null && operator.getStates().stream().noneMatch(OperatorSubtaskState::hasState)) {
                continue;
            }
            JobVertex vertex = vertices.get(operator.getOperatorID());
            if (vertex == null) {
                unclaimed.add(describe(operator.getOperatorID()));
                continue;
            }
            int limit = operator.getMaxParallelism();
            int parallelism = Integer.parseInt(overrides.getOrDefault(vertex.getID().toString(), String.valueOf(vertex.getParallelism())));
            if (vertex.getMaxParallelism() > 0 && vertex.getMaxParallelism() != limit) {
                throw new IOException("the maximum parallelism of " + vertex.getName() + " is " + vertex.getMaxParallelism() + ", and that of its state is " + limit);
            } else if (parallelism > limit) {
                throw new IOException("the parallelism of " + vertex.getName() + " is " + parallelism + ", above its state's maximum parallelism of " + limit);
            }
        }
        if (!unclaimed.isEmpty() && option("allow-non-restored-state").isEmpty()) {
            throw new IOException("the new job has no operator for the state of " + String.join("; ", unclaimed)
                    + ". To drop just that state, set allowNonRestoredState for this deploy. To start over, run `sluice restore NAME --empty`");
        } else if (!unclaimed.isEmpty()) {
            conclude("dropsState", "that of " + String.join("; ", unclaimed));
        }
        return null;
    }

    /** A SQL job has left a description of each of its operators beside its checkpoints. */
    private String describe(OperatorID id) {
        search.addCheckpointFolders(settings, option("from").replaceFirst("/[0-9a-f]{32}/chk-\\d+(/.*)?$", ""));
        for (String folder : search.checkpointFolders) {
            Path file = new Path(folder, "sluice/operators/" + id.toHexString());
            try (Scanner text = new Scanner(file.getFileSystem().open(file), "UTF-8")) {
                return text.nextLine();
            } catch (IOException | NoSuchElementException none) {
                continue;
            }
        }
        return "operator " + id;
    }
}
