package sluice;

import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.HttpURLConnection;
import java.net.URI;
import java.net.URL;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.Paths;
import java.nio.file.StandardCopyOption;
import java.security.DigestInputStream;
import java.security.MessageDigest;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.Optional;
import java.util.zip.ZipException;
import java.util.zip.ZipFile;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.ConfigurationUtils;
import org.apache.flink.shaded.jackson2.com.fasterxml.jackson.databind.JsonNode;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Fetches the jars of sluice.jars. It keeps a copy of each beside the checkpoints, so that only the first start needs its source. */
final class Jars {
    private static final Logger LOG = LoggerFactory.getLogger(Jars.class);
    private static final int TIMEOUT_MILLIS = 30_000;

    private final JsonNode job;
    private final Storage storage;
    private final Path folder;

    Jars(JsonNode job, Configuration settings) {
        this.job = job;
        storage = new Storage(settings);
        folder = localFolder(settings);
    }

    /** Its files are named by digests, so a session cluster has each only once. */
    static Path localFolder(Configuration settings) {
        return Paths.get(ConfigurationUtils.parseTempDirectories(settings)[0], "sluice");
    }

    List<URL> fetch() {
        List<URL> files = new ArrayList<>();
        for (JsonNode jar : job.path("jars")) {
            URI uri = URI.create(jar.get("url").asText());
            try {
                files.add(fetch(uri, jar.path("sha256").asText()).toUri().toURL());
            } catch (IOException failure) {
                String why = failure.getClass() == IOException.class ? failure.getMessage() : failure.toString();
                throw new ScriptException(ScriptException.ERRORED, "the jar " + jar.get("name").asText() + " cannot be fetched: " + why.replace(uri.toString(), "its URL"));
            }
        }
        return files;
    }

    private Path fetch(URI uri, String sha256) throws IOException {
        String name = Storage.digest(uri + "#" + sha256) + ".jar";
        Path file = Files.createDirectories(folder).resolve(name);
        if (uri.getScheme().equals("local")) {
            save(Files.newInputStream(Paths.get(uri.getPath())), file, sha256);
        } else if (!Files.exists(file) && !restore("jars/" + name, file, sha256)) {
            save(open(uri), file, sha256);
            try (InputStream content = Files.newInputStream(file)) {
                storage.write("jars/" + name, content);
            }
        }
        return file;
    }

    private boolean restore(String name, Path file, String sha256) {
        try {
            Optional<InputStream> copy = storage.open(name);
            if (copy.isPresent()) {
                save(copy.get(), file, sha256);
            }
            return copy.isPresent();
        } catch (IOException failure) {
            LOG.warn("The copy {} cannot be used, so the jar is downloaded again.", name, failure);
            return false;
        }
    }

    private static InputStream open(URI uri) throws IOException {
        if (!uri.getScheme().startsWith("http")) {
            org.apache.flink.core.fs.Path path = new org.apache.flink.core.fs.Path(uri);
            return path.getFileSystem().open(path);
        }
        HttpURLConnection connection = (HttpURLConnection) uri.toURL().openConnection();
        connection.setConnectTimeout(TIMEOUT_MILLIS);
        connection.setReadTimeout(TIMEOUT_MILLIS);
        if (uri.getUserInfo() != null) {
            connection.setRequestProperty("Authorization", "Basic " + Base64.getEncoder().encodeToString(uri.getUserInfo().getBytes(StandardCharsets.UTF_8)));
        }
        if (connection.getResponseCode() != HttpURLConnection.HTTP_OK) {
            throw new IOException(uri.getHost() + " answers with status " + connection.getResponseCode());
        }
        return connection.getInputStream();
    }

    /** The file gets its name only once it is whole and has passed the checks. */
    private void save(InputStream content, Path file, String sha256) throws IOException {
        MessageDigest digest = Storage.sha256();
        Path partial = Files.createTempFile(folder, "partial", null);
        try {
            try (InputStream in = new DigestInputStream(content, digest); OutputStream out = Files.newOutputStream(partial)) {
                copy(in, out, job.get("maxJarBytes").asLong());
            }
            String actual = Storage.hex(digest.digest());
            if (!sha256.isEmpty() && !sha256.equals(actual)) {
                throw new IOException("its SHA-256 is " + actual + ", which is not the one that the manifest gives");
            }
            new ZipFile(partial.toFile()).close();
            Files.move(partial, file, StandardCopyOption.ATOMIC_MOVE);
        } catch (ZipException failure) {
            throw new IOException("it is not a whole jar");
        } finally {
            Files.deleteIfExists(partial);
        }
    }

    private static void copy(InputStream in, OutputStream out, long limit) throws IOException {
        byte[] buffer = new byte[64 << 10];
        long size = 0;
        for (int count; (count = in.read(buffer)) >= 0; out.write(buffer, 0, count)) {
            if ((size += count) > limit) {
                throw new IOException("it is larger than the operator's --jar-max-size of " + limit + " bytes");
            }
        }
    }
}
