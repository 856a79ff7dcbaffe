import java.io.BufferedReader;
import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.lang.reflect.Field;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.Paths;
import java.security.KeyStore;
import java.security.cert.Certificate;
import java.security.cert.CertificateFactory;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.jar.Attributes;
import java.util.jar.JarFile;
import java.util.stream.Stream;
import javax.net.ssl.HttpsURLConnection;
import javax.net.ssl.SSLContext;
import javax.net.ssl.TrustManagerFactory;
import org.apache.flink.api.java.functions.NullByteKeySelector;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.PipelineOptions;
import org.apache.flink.configuration.ResourceManagerOptions;
import org.apache.flink.runtime.dispatcher.DispatcherGateway;
import org.apache.flink.runtime.jobgraph.JobGraph;
import org.apache.flink.runtime.jobgraph.JobResourceRequirements;
import org.apache.flink.runtime.jobgraph.JobVertex;
import org.apache.flink.runtime.jobgraph.SavepointRestoreSettings;
import org.apache.flink.shaded.jackson2.com.fasterxml.jackson.databind.ObjectMapper;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.streaming.api.graph.StreamGraph;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Takes the place of an application's main class, and holds its job back until Sluice names the state to restore.
 * Meanwhile it runs a warm-up job, which starts the TaskManagers and tells Sluice that the cluster is ready.
 *
 * <p>It travels as one class file, so it may have no nested classes. It calls the dispatcher by
 * reflection, since the types of the parameters differ between versions of Flink.
 */
public final class SluiceLauncher {
    private static final Logger LOG = LoggerFactory.getLogger(SluiceLauncher.class);
    private static final String KEY = "sluice.launcher.";
    /** The main class of a SQL or Python job. */
    private static final String RUNNER = "sluice.Runner";
    private static final int AS_IF_TERMINATED = 143;
    private static final Path SERVICE_ACCOUNT = Paths.get("/var/run/secrets/kubernetes.io/serviceaccount");

    /** Has two lines: whether state may stay unclaimed, and the restore path. */
    private final CompletableFuture<String> release = new CompletableFuture<>();
    private final ClassLoader userCode = Thread.currentThread().getContextClassLoader();
    private final Configuration settings;
    private final Object executors;
    private final DispatcherGateway dispatcher;

    private SluiceLauncher() throws ReflectiveOperationException {
        StreamExecutionEnvironment environment = StreamExecutionEnvironment.getExecutionEnvironment();
        settings = (Configuration) field(StreamExecutionEnvironment.class, "configuration").get(environment);
        executors = field(StreamExecutionEnvironment.class, "executorServiceLoader").get(environment);
        dispatcher = (DispatcherGateway) field(executors.getClass(), "dispatcherGateway").get(executors);
    }

    public static void main(String[] args) throws Throwable {
        SluiceLauncher launcher = new SluiceLauncher();
        try {
            launcher.run(args);
        } catch (Throwable failure) {
            launcher.exitUnlessReleased(failure);
            throw failure;
        }
        launcher.exitUnlessReleased(new IllegalStateException("main() has returned without starting a job"));
    }

    private void run(String[] args) throws Throwable {
        Method main = Class.forName(entryClass(), false, userCode).getMethod("main", String[].class);
        CompletableFuture<Void> submitted = new CompletableFuture<>();
        CompletableFuture<Void> released = new CompletableFuture<>();
        // Every API of Flink submits through this one gateway, so no job can start early.
        field(executors.getClass(), "dispatcherGateway").set(executors, Proxy.newProxyInstance(
                DispatcherGateway.class.getClassLoader(), new Class<?>[] {DispatcherGateway.class}, (proxy, method, arguments) -> {
                    if (!method.getName().equals("submitJob")) {
                        return invoke(method, dispatcher, arguments);
                    }
                    submitted.complete(null);
                    return released.thenCompose(nothing -> submit(method, arguments));
                }));

        boolean holdsMain = !option("hold-main").isEmpty();
        inBackground("file", this::awaitFile);
        if (!option("annotation").isEmpty()) {
            inBackground("watch", this::awaitAnnotation);
        }
        inBackground("warm-up", () -> {
            try {
                if (!holdsMain) {
                    submitted.join();
                }
                keepWarm();
            } catch (Throwable failure) {
                exitUnlessReleased(failure);
            }
            return released.complete(null);
        });
        if (holdsMain) {
            released.get();
        }
        invoke(main, null, new Object[] {args});
    }

    /** Versions of Flink differ in whether a failed main() ends the JobManager. Sluice reads the cause from the end of the log. */
    private void exitUnlessReleased(Throwable failure) {
        if (release.isDone()) {
            return;
        }
        LOG.error("The job cannot be started.", failure);
        Throwable cause = failure;
        while (cause.getCause() != null) {
            cause = cause.getCause();
        }
        System.err.println("Caused by: " + cause.toString().split("\n")[0]);
        // Flink interrupts main() when the JobManager loses its leadership, which says nothing of the job.
        Runtime.getRuntime().halt(cause instanceof InterruptedException ? AS_IF_TERMINATED : 1);
    }

    /** Without a name, it is the class that the job's jar names, which may be in Flink's lib folder. Flink puts that jar first, or else demands that only one jar names a class. */
    private String entryClass() throws Exception {
        if (!option("class").isEmpty()) {
            return option("class");
        }
        List<String> userFiles = new ArrayList<>();
        for (URL url : ((URLClassLoader) userCode).getURLs()) {
            if (url.getProtocol().equals("file")) {
                userFiles.add(url.toURI().getSchemeSpecificPart());
            }
        }
        List<String> named = mainClasses(userFiles);
        if (named.isEmpty()) {
            named = mainClasses(Arrays.asList(System.getProperty("java.class.path").split(File.pathSeparator)));
        }
        boolean hasJobJar = !settings.getOptional(PipelineOptions.JARS).orElse(Collections.emptyList()).isEmpty();
        if (named.isEmpty() || !hasJobJar && named.stream().distinct().count() > 1) {
            throw new ClassNotFoundException("the manifest has to name the main class, as the job's jars name " + named);
        }
        return named.get(0);
    }

    private static List<String> mainClasses(List<String> files) throws IOException {
        List<String> named = new ArrayList<>();
        for (String file : files) {
            if (!file.endsWith(".jar") || !new File(file).isFile()) {
                continue;
            }
            try (JarFile jar = new JarFile(file)) {
                Attributes manifest = jar.getManifest() == null ? new Attributes() : jar.getManifest().getMainAttributes();
                Stream.of("program-class", "Main-Class").map(manifest::getValue).filter(Objects::nonNull).findFirst().ifPresent(named::add);
            }
        }
        return named;
    }

    /** The restore settings of the job's code win, as they do without the launcher. Flink keeps them with the job from 1.19 on. */
    private CompletableFuture<?> submit(Method submitJob, Object[] arguments) {
        try {
            String[] lines = release.join().split("\n", 2);
            Object job = arguments[0];
            SavepointRestoreSettings own = (SavepointRestoreSettings) job.getClass().getMethod("getSavepointRestoreSettings").invoke(job);
            if (!lines[1].isEmpty() && !own.restoreSavepoint()) {
                Configuration restore = new Configuration(settings);
                restore.addAll((Configuration) job.getClass().getMethod("getJobConfiguration").invoke(job));
                for (String prefix : Arrays.asList("execution.savepoint.", "execution.state-recovery.")) {
                    restore.setString(prefix + "path", lines[1]);
                    if (Boolean.parseBoolean(lines[0])) {
                        restore.setString(prefix + "ignore-unclaimed-state", "true");
                    }
                }
                job.getClass().getMethod("setSavepointRestoreSettings", SavepointRestoreSettings.class).invoke(job, SavepointRestoreSettings.fromConfiguration(restore));
            }
            return (CompletableFuture<?>) invoke(submitJob, dispatcher, arguments);
        } catch (Throwable failure) {
            CompletableFuture<?> failed = new CompletableFuture<>();
            failed.completeExceptionally(failure);
            return failed;
        }
    }

    /** Repeats the warm-up job until the release, since a native JobManager removes the TaskManagers that are idle. */
    private void keepWarm() throws Throwable {
        LOG.info("Holding the job until Sluice names its state.");
        Object idle = settings.get(ResourceManagerOptions.TASK_MANAGER_TIMEOUT);
        long pause = Math.max((idle instanceof Duration ? ((Duration) idle).toMillis() : (Long) idle) * 2 / 3, 1000);
        while (!release.isDone()) {
            JobGraph job = warmUpJob();
            submitWarmUp(job).get();
            CompletableFuture<?> ended = call("requestJobResult", job.getJobID()).handle((result, failure) -> null);
            CompletableFuture.anyOf(ended, release).get();
            if (!ended.isDone()) {
                call("cancelJob", job.getJobID());
                ended.get();
            }
            try {
                release.get(pause, TimeUnit.MILLISECONDS);
            } catch (TimeoutException stillHeld) {
                LOG.info("The job is still held.");
            }
        }
    }

    /** The TaskManagers lack this class, so the job has only Flink's own functions. Its keyed state loads the state backend. */
    private JobGraph warmUpJob() throws Throwable {
        Configuration own = new Configuration();
        own.setString("restart-strategy", "none");
        own.setString("restart-strategy.type", "none");
        StreamExecutionEnvironment environment = new StreamExecutionEnvironment(own);
        int slots = Integer.parseInt(option("slots"));
        environment.setParallelism(slots);
        environment.fromSequence(1, 100L * slots).keyBy(new NullByteKeySelector<>()).sum(0);
        if (option("class").equals(RUNNER)) {
            userCode.loadClass(RUNNER).getMethod("addToWarmUp", StreamExecutionEnvironment.class).invoke(null, environment);
        }
        StreamGraph graph = environment.getStreamGraph();
        graph.setJobName(option("warm-up"));
        JobGraph job = graph.getJobGraph();
        demandAllSlots(job);
        return job;
    }

    /** The adaptive scheduler would otherwise finish the job on the first TaskManagers, and Flink would give up the others. */
    private static void demandAllSlots(JobGraph job) throws Throwable {
        JobResourceRequirements.Builder all = JobResourceRequirements.newBuilder();
        for (JobVertex vertex : job.getVertices()) {
            all.setParallelismForJobVertex(vertex.getID(), vertex.getParallelism(), vertex.getParallelism());
        }
        for (Method method : JobResourceRequirements.class.getMethods()) {
            if (method.getName().startsWith("writeTo")) {
                invoke(method, null, new Object[] {job, all.build()});
            }
        }
    }

    /** From Flink 2.3 on, each job belongs to an application. */
    private CompletableFuture<?> submitWarmUp(JobGraph job) throws Throwable {
        if (!method("submitApplication").isPresent()) {
            return call("submitJob", job);
        }
        Class<?> plan = method("submitJob").get().getParameterTypes()[0];
        return call("submitApplication", Class.forName("org.apache.flink.runtime.application.SingleJobApplication").getConstructor(plan).newInstance(job));
    }

    private static Optional<Method> method(String name) {
        return Arrays.stream(DispatcherGateway.class.getMethods()).filter(method -> method.getName().equals(name)).findFirst();
    }

    private CompletableFuture<?> call(String name, Object argument) throws Throwable {
        Method method = method(name).get();
        Class<?> type = method.getParameterTypes()[1];
        Object timeout = type == Duration.class ? Duration.ofDays(1) : type.getMethod("days", long.class).invoke(null, 1L);
        return (CompletableFuture<?>) invoke(method, dispatcher, new Object[] {argument, timeout});
    }

    /** The kubelet keeps the file up to date with the pod's annotation. */
    private Void awaitFile() throws IOException, InterruptedException {
        for (Path file = Paths.get(option("file")); !release.isDone(); Thread.sleep(20)) {
            if (Files.exists(file)) {
                offer(read(file));
            }
        }
        return null;
    }

    /** The kubelet takes some tenths of a second, during which no job runs. A native JobManager may watch its pod itself. */
    private Void awaitAnnotation() throws Exception {
        String host = System.getenv("KUBERNETES_SERVICE_HOST");
        URL pod = new URL("https", host, Integer.parseInt(System.getenv("KUBERNETES_SERVICE_PORT")),
                "/api/v1/namespaces/" + read(SERVICE_ACCOUNT.resolve("namespace")) + "/pods?watch=true&fieldSelector=metadata.name%3D" + System.getenv("SLUICE_POD_NAME"));
        ObjectMapper json = new ObjectMapper();
        for (; !release.isDone(); Thread.sleep(1000)) {
            HttpsURLConnection watch = (HttpsURLConnection) pod.openConnection();
            watch.setSSLSocketFactory(trustingTheCluster().getSocketFactory());
            watch.setRequestProperty("Authorization", "Bearer " + read(SERVICE_ACCOUNT.resolve("token")));
            try (BufferedReader events = new BufferedReader(new InputStreamReader(watch.getInputStream(), StandardCharsets.UTF_8))) {
                for (String event; !release.isDone() && (event = events.readLine()) != null; ) {
                    offer(json.readTree(event).at("/object/metadata/annotations").path(option("annotation")).asText());
                }
            }
        }
        return null;
    }

    private static SSLContext trustingTheCluster() throws Exception {
        KeyStore authorities = KeyStore.getInstance(KeyStore.getDefaultType());
        authorities.load(null);
        try (InputStream file = Files.newInputStream(SERVICE_ACCOUNT.resolve("ca.crt"))) {
            for (Certificate certificate : CertificateFactory.getInstance("X.509").generateCertificates(file)) {
                authorities.setCertificateEntry("ca-" + authorities.size(), certificate);
            }
        }
        TrustManagerFactory trust = TrustManagerFactory.getInstance(TrustManagerFactory.getDefaultAlgorithm());
        trust.init(authorities);
        SSLContext context = SSLContext.getInstance("TLS");
        context.init(null, trust.getTrustManagers(), null);
        return context;
    }

    private void offer(String text) {
        if (!text.isEmpty()) {
            release.complete(text);
        }
    }

    private String option(String name) {
        return settings.getString(KEY + name, "");
    }

    private static void inBackground(String name, Callable<?> work) {
        Thread thread = new Thread(() -> {
            try {
                work.call();
            } catch (Exception failure) {
                LOG.warn("The launcher's {} has failed.", name, failure);
            }
        }, "sluice-launcher-" + name);
        thread.setDaemon(true);
        thread.setContextClassLoader(SluiceLauncher.class.getClassLoader());
        thread.start();
    }

    private static Object invoke(Method method, Object target, Object[] arguments) throws Throwable {
        try {
            return method.invoke(target, arguments);
        } catch (InvocationTargetException failure) {
            throw failure.getCause();
        }
    }

    private static Field field(Class<?> type, String name) throws NoSuchFieldException {
        Field field = type.getDeclaredField(name);
        field.setAccessible(true);
        return field;
    }

    private static String read(Path file) throws IOException {
        return new String(Files.readAllBytes(file), StandardCharsets.UTF_8);
    }
}
