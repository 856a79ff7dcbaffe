import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Set;
import org.apache.flink.configuration.ConfigOption;
import org.apache.flink.table.catalog.Catalog;
import org.apache.flink.table.catalog.CatalogBaseTable;
import org.apache.flink.table.catalog.GenericInMemoryCatalog;
import org.apache.flink.table.catalog.ObjectPath;
import org.apache.flink.table.factories.CatalogFactory;
import org.apache.flink.table.functions.ScalarFunction;

/** A catalog that leaves a file for each table that is created in it, and a function. */
public class SqlLibrary implements CatalogFactory {
    public static class Twice extends ScalarFunction {
        public Integer eval(Integer n) {
            return 2 * n;
        }
    }

    @Override
    public String factoryIdentifier() {
        return "folder";
    }

    @Override
    public Set<ConfigOption<?>> requiredOptions() {
        return Set.of();
    }

    @Override
    public Set<ConfigOption<?>> optionalOptions() {
        return Set.of();
    }

    @Override
    public Catalog createCatalog(Context context) {
        return new GenericInMemoryCatalog(context.getName(), "db") {
            @Override
            public void createTable(ObjectPath path, CatalogBaseTable table, boolean ignoreIfExists) {
                try {
                    super.createTable(path, table, ignoreIfExists);
                    Files.write(Path.of(context.getOptions().get("path"), path.getObjectName()), new byte[0]);
                } catch (Exception failure) {
                    throw new IllegalStateException(failure);
                }
            }
        };
    }
}
