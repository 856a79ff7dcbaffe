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
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.StringJoiner;
import java.util.TreeMap;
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
import org.apache.flink.runtime.security.SecurityConfiguration;
import org.apache.flink.runtime.security.SecurityUtils;

/**
 * Finds a job's newest complete checkpoint or savepoint, and writes the answer that answer.go reads.
 *
 * <p>It travels as one class file, so it may have no nested classes. It runs on whichever Flink the
 * image holds, so it keeps to what Flink has had from 1.11 to 2.x, and reads settings by name.
 */
public final class StateSearch {
    // Which spelling wins depends on the version, so all are searched.
    private static final String[] CHECKPOINT_KEYS = {
        "execution.checkpointing.dir", "state.checkpoints.dir", "state.backend.fs.checkpointdir"
    };
    private static final String[] SAVEPOINT_KEYS = {
        "execution.checkpointing.savepoint-dir", "state.savepoints.dir", "savepoints.state.backend.fs.dir"
    };
    private static final String[] JOB_FOLDER_KEYS = {
        "execution.checkpointing.create-subdir", "state.checkpoints.create-subdir"
    };

    private static final String METADATA = "_metadata";
    private static final int METADATA_MAGIC = 0x4960672d;
    /** Larger metadata might not fit in the heap. */
    private static final long LARGEST_PARSED = 16 << 20;
    /** Kubernetes cuts a termination message off here. */
    private static final int ANSWER_LIMIT = 4096;
    /** The second form is a password with slashes in it, as AWS has them. */
    private static final Pattern USER_INFO = Pattern.compile("(?<=://)([^/\\s]*|[^/@:\\s]*:(?!\\d+/)[^@\\s]*)@");

    private final Set<String> checkpointFolders = new LinkedHashSet<>();
    private final Set<String> savepointFolders = new LinkedHashSet<>();
    /** The folders of snapshots by checkpoint id, newest first. */
    private final Map<Long, List<Path>> candidates = new TreeMap<>(Collections.reverseOrder());
    /** What a failure would have interrupted. */
    private String activity = "read Flink's settings";
    private boolean noCheckpointFolder;
    private String problem = "";
    /** A JSON object, or null. */
    private String newest;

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
        for (String key : CHECKPOINT_KEYS) {
            addFolder(checkpointFolders, settings.getString(key, ""));
        }
        addFolder(checkpointFolders, args[1]);
        for (String key : SAVEPOINT_KEYS) {
            addFolder(savepointFolders, settings.getString(key, ""));
        }
        addFolder(savepointFolders, settings.getString("sluice.search.savepoint-folder", ""));
        noCheckpointFolder = checkpointFolders.isEmpty();

        activity = "search for job " + args[0];
        String job = args[0].toLowerCase(Locale.ROOT);
        if (!job.matches("[0-9a-f]{32}")) {
            throw new IOException("a job id has 32 hexadecimal digits");
        }
        for (String key : JOB_FOLDER_KEYS) {
            if (settings.getString(key, "").trim().equalsIgnoreCase("false")) {
                throw new IOException(key + " is false, so nothing shows which job a checkpoint belongs to");
            }
        }

        activity = "set up Flink's file systems and security";
        FileSystem.initialize(settings, PluginUtils.createPluginManagerFromRootFolder(settings));
        SecurityUtils.install(new SecurityConfiguration(settings));
        newest = SecurityUtils.getInstalledContext().runSecured(() -> find(job));
    }

    private static Configuration settings(String[] args) throws IOException {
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

    private String find(String job) throws IOException {
        for (String folder : savepointFolders) {
            activity = "list " + folder;
            collect(new Path(folder), "savepoint-" + job.substring(0, 6) + "-.+");
        }
        for (String folder : checkpointFolders) {
            activity = "list " + folder;
            collect(new Path(new Path(folder), job), "chk-\\d+");
        }
        for (Map.Entry<Long, List<Path>> entry : candidates.entrySet()) {
            for (Path snapshot : entry.getValue()) {
                Path file = new Path(snapshot, METADATA);
                activity = "read " + file;
                FileStatus metadata = file.getFileSystem().getFileStatus(file);
                if (isWhole(file, metadata.getLen())) {
                    return snapshotJson(snapshot, entry.getKey(), metadata.getModificationTime());
                }
            }
        }
        return null;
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
                Long id = checkpointId(file);
                if (id != null) {
                    candidates.computeIfAbsent(id, unused -> new ArrayList<>()).add(snapshot);
                }
            }
        }
    }

    private static FileStatus[] list(Path folder) throws IOException {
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
        if (!"file".equals(path.getFileSystem().getUri().getScheme())) {
            return;
        }
        try {
            Files.newInputStream(Paths.get(path.getPath())).close();
        } catch (NoSuchFileException absent) {
            return;
        }
        throw new IOException("it exists, but Flink cannot read it; check its permissions");
    }

    /** Returns null if the snapshot never got as far as a header. */
    private static Long checkpointId(Path file) throws IOException {
        FileSystem storage = file.getFileSystem();
        long length;
        try {
            length = storage.getFileStatus(file).getLen();
        } catch (FileNotFoundException absent) {
            confirmAbsent(file);
            return null;
        }
        try (FSDataInputStream raw = storage.open(file)) {
            DataInputStream in = new DataInputStream(raw);
            try {
                if (in.readInt() != METADATA_MAGIC) {
                    throw new IOException("it is not Flink's checkpoint metadata");
                }
                in.readInt(); // The version: every one has the id next.
                return in.readLong();
            } catch (EOFException end) {
                if (raw.getPos() < length) {
                    throw end; // The connection ended, not the file.
                }
                return null;
            }
        }
    }

    /**
     * Older Flinks, and file systems without a recoverable writer, write metadata in place, so a JobManager
     * that dies can leave half of it. The format has no length or trailer: only parsing it tells.
     * Where no parse can be tried it counts as whole: a wrong restore fails loudly, and a wrong skip would not.
     */
    private static boolean isWhole(Path file, long length) throws IOException {
        if (length > LARGEST_PARSED) {
            return true;
        }
        try (FSDataInputStream raw = file.getFileSystem().open(file)) {
            DataInputStream in = new DataInputStream(new BufferedInputStream(raw));
            try {
                Checkpoints.loadCheckpointMetadata(in, StateSearch.class.getClassLoader(), file.getParent().toString());
                return true;
            } catch (LinkageError otherFlink) {
                return true;
            } catch (IOException | RuntimeException failure) {
                if (in.read() < 0 && raw.getPos() >= length) {
                    return false;
                }
                throw failure;
            }
        }
    }

    private static String snapshotJson(Path snapshot, long id, long modified) throws IOException {
        // A name without a password stays: in Azure's URLs it is the container.
        String path = quote(snapshot.toString().replaceFirst("^([^/]*//)[^/:]*:[^/]*@", "$1"));
        if (path.length() > ANSWER_LIMIT * 3 / 4) {
            throw new IOException("its path is too long to report");
        }
        String kind = snapshot.getName().startsWith("chk-") ? "checkpoint" : "savepoint";
        return "{\"kind\":\"" + kind + "\",\"path\":" + path + ",\"number\":" + id + ",\"modifiedMillis\":" + modified + "}";
    }

    /** Gives the root cause, and the outermost message, which often holds the remedy. */
    private static String describe(Throwable failure) {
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
            String answer = "{\"format\":1,\"problem\":" + quote(shorten(redact(problem, folders), room))
                    + ",\"folders\":" + names + ",\"noCheckpointFolder\":" + noCheckpointFolder + ",\"newest\":" + newest + "}";
            if (answer.length() < ANSWER_LIMIT) {
                return answer;
            }
        }
    }

    /** A client may quote a folder's user info without the URL around it. */
    private static String redact(String text, Set<String> folders) {
        for (String folder : folders) {
            Matcher userInfo = USER_INFO.matcher(folder);
            if (userInfo.find()) {
                text = text.replace(userInfo.group(), "");
            }
        }
        return USER_INFO.matcher(text).replaceAll("");
    }

    /** Cuts from the middle, since a long path is followed by what went wrong with it. */
    private static String shorten(String text, int room) {
        return text.length() <= room ? text : text.substring(0, room / 2) + "..." + text.substring(text.length() - room / 2);
    }

    /** Writes a JSON string in ASCII, so that its length is its size. */
    private static String quote(String text) {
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
