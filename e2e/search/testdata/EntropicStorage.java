import java.net.URI;
import org.apache.flink.core.fs.EntropyInjectingFileSystem;
import org.apache.flink.core.fs.FileSystem;
import org.apache.flink.core.fs.FileSystemFactory;
import org.apache.flink.core.fs.local.LocalFileSystem;

/** A plugin that serves local files as entropic://, and injects entropy as the S3 plugins do. */
public class EntropicStorage extends LocalFileSystem implements FileSystemFactory, EntropyInjectingFileSystem {
    @Override
    public String getScheme() {
        return "entropic";
    }

    @Override
    public URI getUri() {
        return URI.create("entropic:///");
    }

    @Override
    public FileSystem create(URI uri) {
        return this;
    }

    @Override
    public String getEntropyInjectionKey() {
        return "_entropy_";
    }

    @Override
    public String generateEntropy() {
        return "abcd";
    }
}
