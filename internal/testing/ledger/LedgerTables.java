import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.Set;
import org.apache.flink.api.common.eventtime.WatermarkStrategy;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.api.connector.source.lib.NumberSequenceSource;
import org.apache.flink.configuration.ConfigOption;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.table.connector.ChangelogMode;
import org.apache.flink.table.connector.ProviderContext;
import org.apache.flink.table.connector.source.DataStreamScanProvider;
import org.apache.flink.table.connector.source.DynamicTableSource;
import org.apache.flink.table.connector.source.ScanTableSource;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.factories.DynamicTableSourceFactory;
import org.apache.flink.table.functions.FunctionContext;
import org.apache.flink.table.functions.ScalarFunction;
import org.apache.flink.table.types.DataType;

/** Lets a SQL job do what LedgerJob does: the connector "numbers" has its source, and the function Append writes the ledger. */
public class LedgerTables implements DynamicTableSourceFactory {
    @Override
    public String factoryIdentifier() {
        return "numbers";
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
    public DynamicTableSource createDynamicTableSource(Context context) {
        return new Numbers(context.getPhysicalRowDataType());
    }

    /** Flink's datagen sends each second's records at once, which would hide a gap of under a second. */
    static class Numbers implements ScanTableSource {
        private final DataType row;

        Numbers(DataType row) {
            this.row = row;
        }

        @Override
        public ScanRuntimeProvider getScanRuntimeProvider(ScanContext context) {
            TypeInformation<RowData> type = context.createTypeInformation(row);
            return new DataStreamScanProvider() {
                @Override
                public DataStream<RowData> produceDataStream(ProviderContext provider, StreamExecutionEnvironment env) {
                    return env.fromSource(new NumberSequenceSource(1, Long.MAX_VALUE - 1), WatermarkStrategy.noWatermarks(), "numbers")
                            .uid(provider.generateUid("numbers").orElse("numbers")).map(Numbers::slowly, type);
                }

                @Override
                public boolean isBounded() {
                    return false;
                }
            };
        }

        private static RowData slowly(Long n) throws InterruptedException {
            Thread.sleep(20);
            return GenericRowData.of(n);
        }

        @Override
        public ChangelogMode getChangelogMode() {
            return ChangelogMode.insertOnly();
        }

        @Override
        public DynamicTableSource copy() {
            return new Numbers(row);
        }

        @Override
        public String asSummaryString() {
            return "numbers";
        }
    }

    /** Gives a query a cost for each record. */
    public static class Sleep extends ScalarFunction {
        public Long eval(Long value, Integer millis) throws InterruptedException {
            Thread.sleep(millis);
            return value;
        }
    }

    public static class Append extends ScalarFunction {
        private transient String jobId;

        @Override
        public void open(FunctionContext context) {
            jobId = context.getMetricGroup().getAllVariables().get("<job_id>");
        }

        public Long eval(String ledger, Long count) throws IOException {
            Files.writeString(Path.of(ledger), System.currentTimeMillis() + " " + jobId + " " + count + "\n", StandardOpenOption.CREATE, StandardOpenOption.APPEND);
            return count;
        }

        @Override
        public boolean isDeterministic() {
            return false;
        }
    }
}
