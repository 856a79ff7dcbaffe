import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.locks.LockSupport;
import org.apache.flink.api.common.eventtime.WatermarkStrategy;
import org.apache.flink.api.common.functions.RichMapFunction;
import org.apache.flink.api.common.functions.RuntimeContext;
import org.apache.flink.api.common.serialization.SimpleStringEncoder;
import org.apache.flink.api.common.serialization.SimpleStringSchema;
import org.apache.flink.api.common.state.CheckpointListener;
import org.apache.flink.api.common.state.MapState;
import org.apache.flink.api.common.state.MapStateDescriptor;
import org.apache.flink.api.common.state.ValueState;
import org.apache.flink.api.common.state.ValueStateDescriptor;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.connector.base.DeliveryGuarantee;
import org.apache.flink.connector.file.sink.FileSink;
import org.apache.flink.connector.kafka.sink.KafkaRecordSerializationSchema;
import org.apache.flink.connector.kafka.sink.KafkaSink;
import org.apache.flink.connector.kafka.source.KafkaSource;
import org.apache.flink.connector.kafka.source.enumerator.initializer.OffsetsInitializer;
import org.apache.flink.core.fs.Path;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.streaming.api.functions.sink.filesystem.rollingpolicies.OnCheckpointRollingPolicy;

/**
 * Counts the records of each key, exactly once. A record's key is its first word. For each
 * record the job writes "record count job-id epoch-millis" to Kafka, and to files.
 *
 * <pre>
 * --brokers HOST:PORT   Kafka
 * --input TOPIC         is read from its start, unless the job has state
 * --output TOPIC        is written in transactions
 * --transactions PREFIX starts their ids; by default it is the name of that topic
 * --files URI           a folder that gets the same lines, in files that are committed at each checkpoint
 * --cost-micros N       makes each record take that long, without using the processor
 * --pad-bytes N         makes each record that much larger on its way to the counters, so that fewer fit into Flink's buffers
 * --fetch-bytes N       bounds what the source fetches of one partition at a time
 * --sink-rate N         lets all subtasks of the sink together write only N records a second
 * --state-kib N         adds N KiB of random state for each key, at its first record
 * --uid NAME            renames the stateful operator, so that earlier state no longer fits
 * --fail-after N        fails the job once N checkpoints have completed since it last started
 * --catch-all true      makes main() swallow whatever execute() throws
 * </pre>
 */
public class KafkaJob {
    private static final Set<String> FLAGS = Set.of(
            "--brokers", "--input", "--output", "--transactions", "--files", "--cost-micros", "--state-kib", "--uid", "--fail-after",
            "--catch-all", "--pad-bytes", "--fetch-bytes", "--sink-rate");

    public static void main(String[] args) throws Exception {
        Map<String, String> flags = new HashMap<>();
        for (int i = 0; i < args.length; i += 2) {
            if (!FLAGS.contains(args[i]) || i + 1 == args.length) {
                throw new IllegalArgumentException(args[i] + " is not a flag with a value");
            }
            flags.put(args[i], args[i + 1]);
        }
        String brokers = required(flags, "--brokers");
        String output = required(flags, "--output");

        StreamExecutionEnvironment env = StreamExecutionEnvironment.getExecutionEnvironment();
        KafkaSource<String> source = KafkaSource.<String>builder()
                .setBootstrapServers(brokers)
                .setTopics(required(flags, "--input"))
                .setStartingOffsets(OffsetsInitializer.earliest())
                .setValueOnlyDeserializer(new SimpleStringSchema())
                .setProperty("max.partition.fetch.bytes", flags.getOrDefault("--fetch-bytes", "1048576"))
                .build();
        DataStream<String> input = env.fromSource(source, WatermarkStrategy.noWatermarks(), "input").uid("input");
        if (flags.containsKey("--pad-bytes")) {
            String padding = " ".repeat(number(flags, "--pad-bytes"));
            input = input.map(record -> record + padding).name("pad");
        }
        DataStream<String> counted = input
                .keyBy(record -> record.split(" ", 2)[0], Types.STRING)
                .map(new Count(number(flags, "--cost-micros"), number(flags, "--state-kib"), number(flags, "--fail-after")))
                .name("count")
                .uid(flags.getOrDefault("--uid", "count"))
                .rebalance();
        if (flags.containsKey("--sink-rate")) {
            counted = counted.map(new Throttle(number(flags, "--sink-rate"))).name("throttle");
        }

        counted.sinkTo(KafkaSink.<String>builder()
                        .setBootstrapServers(brokers)
                        .setRecordSerializer(KafkaRecordSerializationSchema.builder()
                                .setTopic(output)
                                .setValueSerializationSchema(new SimpleStringSchema())
                                .build())
                        .setDeliveryGuarantee(DeliveryGuarantee.EXACTLY_ONCE)
                        .setTransactionalIdPrefix(flags.getOrDefault("--transactions", output))
                        // The connector asks for an hour, and a broker allows 15 minutes.
                        .setProperty("transaction.timeout.ms", "900000")
                        .build())
                .name("output")
                .uid("output");
        if (flags.containsKey("--files")) {
            counted.sinkTo(FileSink.forRowFormat(new Path(flags.get("--files")), new SimpleStringEncoder<String>())
                            .withRollingPolicy(OnCheckpointRollingPolicy.build())
                            .build())
                    .name("files")
                    .uid("files");
        }
        try {
            env.execute("kafka-job");
        } catch (Throwable thrown) {
            if (!flags.containsKey("--catch-all")) {
                throw thrown;
            }
        }
    }

    private static String required(Map<String, String> flags, String flag) {
        return Objects.requireNonNull(flags.get(flag), flag + " is required");
    }

    private static int number(Map<String, String> flags, String flag) {
        return Integer.parseInt(flags.getOrDefault(flag, "0"));
    }

    static class Throttle extends RichMapFunction<String, String> {
        private final int perSecond;
        private transient long nanos;

        Throttle(int perSecond) {
            this.perSecond = perSecond;
        }

        @Override
        public String map(String record) throws Exception {
            if (nanos == 0) {
                // Flink has had this method since 1.19, and the job has to compile on 1.18 too.
                Object task = RuntimeContext.class.getMethod("getTaskInfo").invoke(getRuntimeContext());
                nanos = 1_000_000_000L * (int) task.getClass().getMethod("getNumberOfParallelSubtasks").invoke(task) / perSecond;
            }
            LockSupport.parkNanos(nanos);
            return record;
        }
    }

    static class Count extends RichMapFunction<String, String> implements CheckpointListener {
        private final int costMicros;
        private final int stateKib;
        private final int failAfter;
        private transient int checkpoints;
        private transient String jobId;
        private transient ValueState<Long> seen;
        private transient MapState<Integer, byte[]> ballast;

        Count(int costMicros, int stateKib, int failAfter) {
            this.costMicros = costMicros;
            this.stateKib = stateKib;
            this.failAfter = failAfter;
        }

        // Flink 1.18 and Flink 2 share no signature of open(), and no method that gives the job's id.
        private void setUp() {
            jobId = getRuntimeContext().getMetricGroup().getAllVariables().get("<job_id>");
            seen = getRuntimeContext().getState(new ValueStateDescriptor<>("seen", Types.LONG));
            ballast = getRuntimeContext().getMapState(new MapStateDescriptor<>("ballast", Integer.class, byte[].class));
        }

        @Override
        public void notifyCheckpointComplete(long id) {
            checkpoints++;
        }

        @Override
        public String map(String record) throws Exception {
            if (failAfter > 0 && checkpoints >= failAfter) {
                throw new IllegalStateException("failing after " + failAfter + " checkpoints");
            }
            if (seen == null) {
                setUp();
            }
            long count = seen.value() == null ? 1 : seen.value() + 1;
            seen.update(count);
            for (int i = 0; count == 1 && i < stateKib; i++) {
                byte[] entry = new byte[1024];
                ThreadLocalRandom.current().nextBytes(entry);
                ballast.put(i, entry);
            }
            LockSupport.parkNanos(costMicros * 1000L);
            return record.stripTrailing() + " " + count + " " + jobId + " " + System.currentTimeMillis();
        }
    }
}
