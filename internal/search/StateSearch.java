import java.io.BufferedInputStream;
import java.io.DataInputStream;
import java.io.EOFException;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Paths;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Scanner;
import java.util.Set;
import java.util.StringJoiner;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.GlobalConfiguration;
import org.apache.flink.core.fs.EntropyInjector;
import org.apache.flink.core.fs.FSDataInputStream;
import org.apache.flink.core.fs.FileStatus;
import org.apache.flink.core.fs.FileSystem;
import org.apache.flink.core.fs.Path;
import org.apache.flink.core.plugin.PluginUtils;
import org.apache.flink.runtime.checkpoint.Checkpoints;
import org.apache.flink.runtime.checkpoint.metadata.CheckpointMetadata;
import org.apache.flink.runtime.security.SecurityConfiguration;
import org.apache.flink.runtime.security.SecurityUtils;

/**
 * Lists a job's newest complete checkpoints and savepoints, or checks one path, and writes the answer that answer.go reads.
 * It chooses nothing.
 *
 * <p>It travels as one class file, so it may have no nested classes. It runs on whichever Flink the
 * image holds, so it keeps to what Flink has had from 1.11 to 2.x, and reads settings by name.
 */
public final class StateSearch {
    // Which spelling wins depends on the version, so all are searched.
    private static final String[] CHECKPOINT_KEYS = {
        "execution.checkpointing.dir", "state.checkpoints.dir", "state.backend.fs.checkpointdir"
    };
    static final String[] SAVEPOINT_KEYS = {
        "execution.checkpointing.savepoint-dir", "state.savepoints.dir", "savepoints.state.backend.fs.dir"
    };
    private static final String[] JOB_FOLDER_KEYS = {
        "execution.checkpointing.create-subdir", "state.checkpoints.create-subdir"
    };

    static final String METADATA = "_metadata";
    private static final int METADATA_MAGIC = 0x4960672d;
    /** Larger metadata might not fit in the heap. */
    private static final long LARGEST_PARSED = 16 << 20;
    /** Kubernetes cuts a termination message off here. */
    private static final int ANSWER_LIMIT = 4096;
    private static final int RELISTINGS = 4;
    /** The second form is a password with slashes in it, as AWS has them. */
    private static final Pattern USER_INFO = Pattern.compile("(?<=://)([^/\\s]*|[^/@:\\s]*:(?!\\d+/)[^@\\s]*)@");

    /** An archive holds Flink's REST answers as strings. Only a job, unlike its vertices, has a "state". */
    private static final Pattern ARCHIVED_STATUS = Pattern.compile("\\\\\"state\\\\\":\\\\\"(FINISHED|FAILED|CANCELED)");
    private static final Pattern RESULT_STATUS = Pattern.compile("\"application-status\":\"([A-Z]+)");

    final Set<String> checkpointFolders = new LinkedHashSet<>();
    private final Set<String> savepointFolders = new LinkedHashSet<>();
    private final Set<String> localFolders = new LinkedHashSet<>();
    /** The checkpoint id, the time and the size of the metadata in each snapshot's folder. */
    private final Map<Path, long[]> candidates = new HashMap<>();
    /** JSON objects. */
    private final Set<String> found = new LinkedHashSet<>();
    private long notBefore;
    /** What a failure would have interrupted. */
    String activity = "read Flink's settings";
    private boolean noCheckpointFolder;
    private String problem = "";
    private String end = "";
    private boolean findsTimers;
    private String timers = "";

    public static void main(String[] args) throws IOException {
        StateSearch search = new StateSearch();
        try {
            search.run(args);
        } catch (Throwable failure) { // A missing library is an Error, and deserves an answer too.
            search.problem = "cannot " + search.activity + ": " + describe(failure);
        }
        String answer = search.answer();
        System.out.println(answer);
        Files.write(Paths.get(System.getenv("SLUICE_SEARCH_ANSWER")), answer.getBytes(StandardCharsets.US_ASCII));
        // Storage clients leave threads and shutdown hooks that could hold the pod up.
        Runtime.getRuntime().halt(0);
    }

    private void run(String[] args) throws Exception {
        Configuration settings = settings(args);
        addCheckpointFolders(settings, args[1]);
        for (String key : SAVEPOINT_KEYS) {
            addFolder(savepointFolders, settings.getString(key, ""));
        }
        addFolder(savepointFolders, settings.getString("sluice.search.savepoint-folder", ""));
        noCheckpointFolder = checkpointFolders.isEmpty();
        findsTimers = !settings.getString("sluice.search.timers", "").isEmpty();

        String job = args[0].toLowerCase(Locale.ROOT);
        String check = settings.getString("sluice.search.check", "");
        if (check.isEmpty()) {
            prepareSearch(settings, job);
        }

        setUpFlink(settings);
        SecurityUtils.getInstalledContext().runSecured(() -> {
            if (!check.isEmpty()) {
                check(new Path(check));
                return null;
            }
            find(job);
            if (!settings.getString("sluice.search.end", "").isEmpty()) {
                end = findEnd(settings, job);
            }
            return null;
        });
    }

    void addCheckpointFolders(Configuration settings, String further) {
        for (String key : CHECKPOINT_KEYS) {
            addFolder(checkpointFolders, settings.getString(key, ""));
        }
        addFolder(checkpointFolders, further);
    }

    void setUpFlink(Configuration settings) throws Exception {
        activity = "set up Flink's file systems and security";
        FileSystem.initialize(settings, PluginUtils.createPluginManagerFromRootFolder(settings));
        SecurityUtils.install(new SecurityConfiguration(settings));
    }

    private void prepareSearch(Configuration settings, String job) throws IOException {
        activity = "search for job " + job;
        if (!job.matches("[0-9a-f]{32}")) {
            throw new IOException("a job id has 32 hexadecimal digits");
        }
        for (String key : JOB_FOLDER_KEYS) {
            if (settings.getString(key, "").trim().equalsIgnoreCase("false")) {
                throw new IOException(key + " is false, so nothing shows which job a checkpoint belongs to");
            }
        }
        notBefore = Long.parseLong(settings.getString("sluice.search.not-before", "0"));
    }

    static Configuration settings(String[] args) throws IOException {
        Configuration settings = GlobalConfiguration.loadConfiguration();
        for (int i = 2; i < args.length; i += 2) {
            if (!args[i].equals("-D") || i + 1 == args.length || !args[i + 1].contains("=")) {
                throw new IOException("an override is the two arguments -D and key=value");
            }
            String[] setting = args[i + 1].split("=", 2);
            settings.setString(setting[0], setting[1]);
        }
        // Flink's security modules write a file, and only this folder is known to take one.
        settings.setString("io.tmp.dirs", System.getProperty("java.io.tmpdir"));
        return settings;
    }

    private static void addFolder(Set<String> folders, String folder) {
        if (!folder.trim().isEmpty()) {
            folders.add(folder.trim());
        }
    }

    private void find(String job) throws IOException {
        for (String folder : savepointFolders) {
            activity = "list " + folder;
            collect(new Path(folder), "savepoint-" + job.substring(0, 6) + "-.+");
        }
        reportNewest();
        // A job that still runs deletes each checkpoint once it has the next, which can be between the listing and the reading.
        Set<String> savepoints = new LinkedHashSet<>(found);
        for (int left = RELISTINGS; ; left--) {
            try {
                findCheckpoints(job);
                if (left == 0 || !findsTimers || !timers.isEmpty()) {
                    return;
                }
            } catch (FileNotFoundException deleted) {
                if (left == 0) {
                    throw deleted;
                }
            }
            candidates.clear();
            found.retainAll(savepoints);
        }
    }

    private void findCheckpoints(String job) throws IOException {
        for (String folder : checkpointFolders) {
            activity = "list " + folder;
            Path path = new Path(folder);
            collect(new Path(path, job), "chk-\\d+");
            noteIfLocal(path);
        }
        reportNewest();
    }

    /** Reports the candidate with the highest id, and the one that was written last. They are the same, unless two jobs have had one id. */
    private void reportNewest() throws IOException {
        for (int by = 0; by < 2; by++) {
            int first = by;
            List<Path> snapshots = new ArrayList<>(candidates.keySet());
            snapshots.sort(Collections.reverseOrder(
                    Comparator.<Path>comparingLong(p -> candidates.get(p)[first]).thenComparingLong(p -> candidates.get(p)[1 - first])));
            for (Path snapshot : snapshots) {
                if (report(snapshot, new Path(snapshot, METADATA), candidates.get(snapshot))) {
                    break;
                }
            }
        }
        candidates.clear();
    }

    /** Flink restores from a folder, or from the metadata in it. */
    private void check(Path path) throws IOException {
        activity = "read " + path;
        FileStatus status = status(path);
        Path file = status != null && status.isDir() ? new Path(path, METADATA) : path;
        long[] header = header(file);
        if (header != null) {
            report(path, file, header);
        }
    }

    /** Returns the job's final status; RUNNING if the archive or the job result store would have it, and has not; and else nothing. */
    private String findEnd(Configuration settings, String job) throws IOException {
        String otherwise = "";
        String archives = settings.getString("jobmanager.archive.fs.dir", "").trim();
        if (!archives.isEmpty()) {
            String status = firstMatch(new Path(archives, job), ARCHIVED_STATUS);
            if (status != null) {
                return status;
            }
            otherwise = "RUNNING";
            noteIfLocal(new Path(archives));
        }
        for (Path store : resultStores(settings)) {
            for (String name : new String[] {job + ".json", job + "_DIRTY.json"}) {
                String status = firstMatch(new Path(store, name), RESULT_STATUS);
                if (status != null) {
                    return status.equals("SUCCEEDED") ? "FINISHED" : status;
                }
            }
            if (settings.getString("job-result-store.delete-on-commit", "").trim().equalsIgnoreCase("false")) {
                otherwise = "RUNNING";
            }
        }
        return otherwise;
    }

    /** Each cluster has a store of its own, and the settings name only one of the resource's. */
    List<Path> resultStores(Configuration settings) throws IOException {
        List<Path> stores = new ArrayList<>();
        String id = settings.getString("high-availability.cluster-id", "").trim();
        String storage = settings.getString("high-availability.storageDir", "").trim();
        String named = settings.getString("job-result-store.storage-path", "").trim();
        if (storage.isEmpty() || id.isEmpty()) {
            return stores;
        }
        Path own = named.isEmpty() ? new Path(new Path(storage, "job-result-store"), id) : new Path(named);
        String prefix = own.getName().substring(0, own.getName().lastIndexOf('-') + 1);
        activity = "list " + own.getParent();
        for (FileStatus entry : list(own.getParent())) {
            if (entry.isDir() && entry.getPath().getName().startsWith(prefix)) {
                stores.add(entry.getPath());
            }
        }
        return stores;
    }

    /** Returns null if there is no such file. */
    private String firstMatch(Path file, Pattern pattern) throws IOException {
        activity = "read " + file;
        if (status(file) == null) {
            return null;
        }
        try (Scanner text = new Scanner(file.getFileSystem().open(file), "UTF-8")) {
            if (text.findWithinHorizon(pattern, 0) == null) {
                throw text.ioException() != null ? text.ioException() : new IOException("it does not say how the job ended");
            }
            return text.match().group(1);
        }
    }

    private void collect(Path configured, String namePattern) throws IOException {
        // Entropy goes into the paths of data files only. Metadata is where the marker is left out.
        Path folder = EntropyInjector.removeEntropyMarkerIfPresent(configured.getFileSystem(), configured);
        for (FileStatus entry : list(folder)) {
            String name = entry.getPath().getName();
            if (entry.isDir() && name.matches(namePattern)) {
                Path snapshot = new Path(folder, name);
                Path file = new Path(snapshot, METADATA);
                activity = "read " + file;
                long[] header = header(file);
                // Some file systems keep no times.
                if (header != null && (header[1] <= 0 || header[1] >= notBefore)) {
                    candidates.put(snapshot, header);
                }
            }
        }
    }

    static FileStatus[] list(Path folder) throws IOException {
        FileStatus[] entries;
        try {
            entries = folder.getFileSystem().listStatus(folder);
        } catch (FileNotFoundException absent) {
            entries = null;
        }
        if (entries == null) {
            confirmAbsent(folder);
            return new FileStatus[0];
        }
        for (FileStatus entry : entries) {
            if (entry == null) {
                throw new IOException("its entries cannot be examined; check its permissions");
            }
        }
        return entries;
    }

    /** Flink's local file system reports what it may not read as missing. The JDK tells the two apart. */
    private static void confirmAbsent(Path path) throws IOException {
        if (!isLocal(path)) {
            return;
        }
        try {
            Files.newInputStream(Paths.get(path.getPath())).close();
        } catch (NoSuchFileException absent) {
            return;
        }
        throw new IOException("it exists, but Flink cannot read it; check its permissions");
    }

    /** What is missing from such a folder may have been in the JobManager's own file system. */
    private void noteIfLocal(Path folder) throws IOException {
        if (isLocal(folder)) {
            localFolders.add(folder.getPath());
        }
    }

    private static boolean isLocal(Path path) throws IOException {
        return "file".equals(path.getFileSystem().getUri().getScheme());
    }

    /** Returns null for what is not there. */
    static FileStatus status(Path path) throws IOException {
        try {
            return path.getFileSystem().getFileStatus(path);
        } catch (FileNotFoundException absent) {
            confirmAbsent(path);
            return null;
        }
    }

    /** RocksDB writes the timers that it keeps on the heap into a checkpoint as raw keyed state, even if there are none. */
    private static boolean hasRawKeyedState(CheckpointMetadata metadata) {
        return metadata.getOperatorStates().stream().flatMap(operator -> operator.getStates().stream()).anyMatch(subtask -> subtask.getRawKeyedState().hasState());
    }

    /** Returns the id, the time and the size of a snapshot's metadata, or null if that never got as far as a header. */
    private static long[] header(Path file) throws IOException {
        FileStatus status = status(file);
        if (status == null) {
            return null;
        }
        long length = status.getLen();
        try (FSDataInputStream raw = file.getFileSystem().open(file)) {
            DataInputStream in = new DataInputStream(raw);
            try {
                if (in.readInt() != METADATA_MAGIC) {
                    throw new IOException("it is not Flink's checkpoint metadata");
                }
                in.readInt(); // The version: every one has the id next.
                return new long[] {in.readLong(), status.getModificationTime(), length};
            } catch (EOFException end) {
                if (raw.getPos() < length) {
                    throw end; // The connection ended, not the file.
                }
                return null;
            }
        }
    }

    /**
     * Adds a snapshot to the answer, if it is whole. Older Flinks, and file systems without a recoverable writer, write metadata
     * in place, so a JobManager that dies can leave half of it. The format has no length or trailer: only parsing it tells.
     * Where no parse can be tried it counts as whole: a wrong restore fails loudly, and a wrong skip would not.
     */
    private boolean report(Path snapshot, Path file, long[] header) throws IOException {
        activity = "read " + file;
        Boolean stopped = null;
        if (header[2] <= LARGEST_PARSED) {
            try (FSDataInputStream raw = file.getFileSystem().open(file)) {
                DataInputStream in = new DataInputStream(new BufferedInputStream(raw));
                try {
                    CheckpointMetadata metadata = Checkpoints.loadCheckpointMetadata(in, StateSearch.class.getClassLoader(), file.getParent().toString());
                    if (findsTimers && snapshot.getName().startsWith("chk-")) {
                        timers = hasRawKeyedState(metadata) ? "heap" : "backend";
                    }
                    if (metadata.getCheckpointProperties() != null) {
                        stopped = metadata.getCheckpointProperties().isSynchronous();
                    }
                } catch (LinkageError otherFlink) {
                    stopped = null;
                } catch (IOException | RuntimeException failure) {
                    if (in.read() < 0 && raw.getPos() >= header[2]) {
                        return false;
                    }
                    throw failure;
                }
            }
        }
        String path = quote(withoutPassword(snapshot));
        String kind = snapshot.getName().startsWith("chk-") ? "checkpoint" : "savepoint";
        found.add("{\"kind\":\"" + kind + "\",\"path\":" + path + ",\"number\":" + header[0] + ",\"modifiedMillis\":" + header[1]
                + ",\"stopped\":" + (kind.equals("savepoint") ? stopped : null) + "}");
        if (String.join(",", found).length() > ANSWER_LIMIT * 3 / 4) {
            throw new IOException("its path is too long to report");
        }
        return true;
    }

    /** A name without a password stays: in Azure's URLs it is the container. */
    static String withoutPassword(Path path) {
        return path.toString().replaceFirst("^([^/]*//)[^/:]*:[^/]*@", "$1");
    }

    /** Gives the root cause, and the outermost message, which often holds the remedy. */
    static String describe(Throwable failure) {
        Throwable root = failure;
        for (int depth = 0; root.getCause() != null && depth < 100; depth++) {
            root = root.getCause();
        }
        String cause = root.getClass() == IOException.class ? root.getMessage() : root.getClass().getSimpleName() + ": " + root.getMessage();
        return root == failure ? cause : cause + " (" + failure.getMessage() + ")";
    }

    /** Shortens the texts for people until the answer fits. The path is never shortened. */
    private String answer() {
        Set<String> folders = new LinkedHashSet<>(checkpointFolders);
        folders.addAll(savepointFolders);
        for (int room = 1024; ; room /= 2) {
            StringJoiner names = new StringJoiner(",", "[", "]");
            for (String folder : folders) {
                names.add(quote(shorten(redact(folder, folders), room / 2)));
            }
            StringJoiner local = new StringJoiner(",", "[", "]");
            for (String folder : localFolders) {
                local.add(quote(folder.substring(0, Math.min(folder.length(), room / 2))));
            }
            String answer = "{\"format\":2,\"problem\":" + quote(shorten(redact(problem, folders), room))
                    + ",\"folders\":" + names + ",\"noCheckpointFolder\":" + noCheckpointFolder + ",\"timers\":" + quote(timers) + ",\"localFolders\":" + local
                    + ",\"end\":" + quote(end) + ",\"found\":[" + (problem.isEmpty() ? String.join(",", found) : "") + "]}";
            if (answer.length() < ANSWER_LIMIT) {
                return answer;
            }
        }
    }

    /** A client may quote a folder's user info without the URL around it. */
    static String redact(String text, Set<String> folders) {
        for (String folder : folders) {
            Matcher userInfo = USER_INFO.matcher(folder);
            if (userInfo.find()) {
                text = text.replace(userInfo.group(), "");
            }
        }
        return USER_INFO.matcher(text).replaceAll("");
    }

    /** Cuts from the middle, since a long path is followed by what went wrong with it. */
    static String shorten(String text, int room) {
        return text.length() <= room ? text : text.substring(0, room / 2) + "..." + text.substring(text.length() - room / 2);
    }

    /** Writes a JSON string in ASCII, so that its length is its size. */
    static String quote(String text) {
        StringBuilder json = new StringBuilder("\"");
        for (char c : text.toCharArray()) {
            if (c < ' ' || c > '~' || c == '"' || c == '\\') {
                json.append(String.format("\\u%04x", (int) c));
            } else {
                json.append(c);
            }
        }
        return json.append('"').toString();
    }
}
