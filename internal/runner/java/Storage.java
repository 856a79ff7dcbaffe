package sluice;

import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.io.InputStream;
import java.math.BigInteger;
import java.nio.charset.StandardCharsets;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.core.fs.FileSystem;
import org.apache.flink.core.fs.Path;
import org.apache.flink.util.IOUtils;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The folder "sluice" beside a job's checkpoints. Its files are named by digests, so that jobs can share it. */
final class Storage {
    private static final Logger LOG = LoggerFactory.getLogger(Storage.class);

    private final Optional<Path> root;

    Storage(Configuration settings) {
        root = Stream.of("execution.checkpointing.dir", "state.checkpoints.dir", "execution.checkpointing.savepoint-dir", "state.savepoints.dir")
                .map(key -> settings.getString(key, "").trim()).filter(folder -> !folder.isEmpty()).findFirst().map(folder -> new Path(folder, "sluice"));
    }

    Optional<InputStream> open(String name) throws IOException {
        if (!root.isPresent()) {
            return Optional.empty();
        }
        Path file = new Path(root.get(), name);
        try {
            return Optional.of(file.getFileSystem().open(file));
        } catch (FileNotFoundException absent) {
            return Optional.empty();
        }
    }

    Optional<String> read(String name) throws IOException {
        Optional<InputStream> file = open(name);
        if (!file.isPresent()) {
            return Optional.empty();
        }
        ByteArrayOutputStream content = new ByteArrayOutputStream();
        IOUtils.copyBytes(file.get(), content);
        return Optional.of(content.toString("UTF-8"));
    }

    void write(String name, String text) {
        write(name, new ByteArrayInputStream(text.getBytes(StandardCharsets.UTF_8)));
    }

    /** A failure does not keep the job from starting: a submitter's pod need not reach the storage. A reader has to expect half a file. */
    void write(String name, InputStream content) {
        if (!root.isPresent()) {
            return;
        }
        Path file = new Path(root.get(), name);
        try {
            IOUtils.copyBytes(content, file.getFileSystem().create(file, FileSystem.WriteMode.OVERWRITE));
        } catch (IOException failure) {
            LOG.warn("{} cannot be kept beside the checkpoints.", name, failure);
        }
    }

    static String digest(String text) {
        return hex(sha256().digest(text.getBytes(StandardCharsets.UTF_8))).substring(0, 32);
    }

    static String hex(byte[] sha256) {
        return String.format("%064x", new BigInteger(1, sha256));
    }

    static MessageDigest sha256() {
        try {
            return MessageDigest.getInstance("SHA-256");
        } catch (NoSuchAlgorithmException impossible) {
            throw new IllegalStateException(impossible);
        }
    }
}
