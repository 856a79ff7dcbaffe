import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.SplittableRandom;
import org.apache.flink.api.common.RuntimeExecutionMode;
import org.apache.flink.api.common.eventtime.WatermarkStrategy;
import org.apache.flink.api.common.functions.RichMapFunction;
import org.apache.flink.api.common.state.CheckpointListener;
import org.apache.flink.api.common.state.MapState;
import org.apache.flink.api.common.state.MapStateDescriptor;
import org.apache.flink.api.common.state.ValueState;
import org.apache.flink.api.common.state.ValueStateDescriptor;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.api.connector.source.lib.NumberSequenceSource;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;

/**
 * A stateful job whose output shows what an operator did to it. For each record it appends
 * "epoch-millis job-id count" to the file named by --ledger; count lives in keyed state.
 * A gap in time is downtime, two job ids interleaved are two jobs running at once, a count that
 * falls back is reprocessing, and a count that restarts at 1 is lost state.
 *
 * <pre>
 * --records N          ends the job after N records
 * --batch true         runs it in batch mode; needs --records
 * --fail-if FILE       fails it while FILE exists
 * --uid NAME           renames the stateful operator, so that earlier state no longer fits
 * --main-millis N      slows main()
 * --note TEXT          makes main() write TEXT, unchanged, to the ledger's path plus ".note"
 * --ballast-mib N      adds N MiB of random state, in entries of 1 KiB, before the first record
 * --extra-state true   adds a second stateful operator
 * --fail-after N       fails it once N checkpoints have completed since it last started
 * --restore-from PATH  makes main() set its own restore path
 * --heap true          makes main() choose the heap state backend
 * --second-job E       starts another job after it, in the "same" environment or an "other"
 * </pre>
 *
 * Any other argument fails main(), so that one which an operator adds is noticed.
 */
public class LedgerJob {
    private static final Set<String> FLAGS = Set.of(
            "--ledger", "--records", "--batch", "--fail-if", "--uid", "--main-millis", "--note", "--ballast-mib",
            "--extra-state", "--fail-after", "--restore-from", "--heap", "--second-job");

    public static void main(String[] args) throws Exception {
        Map<String, String> flags = new HashMap<>();
        for (int i = 0; i < args.length; i += 2) {
            if (!FLAGS.contains(args[i]) || i + 1 == args.length) {
                throw new IllegalArgumentException(args[i] + " is not a flag with a value");
            }
            flags.put(args[i], args[i + 1]);
        }
        long records = Long.parseLong(flags.getOrDefault("--records", "1000000000000"));
        int ballastMib = Integer.parseInt(flags.getOrDefault("--ballast-mib", "0"));
        int failAfter = Integer.parseInt(flags.getOrDefault("--fail-after", "0"));
        Thread.sleep(Long.parseLong(flags.getOrDefault("--main-millis", "0")));
        if (flags.containsKey("--note")) {
            String ledger = Objects.requireNonNull(flags.get("--ledger"), "--note needs --ledger");
            Files.writeString(Path.of(ledger + ".note"), flags.get("--note"));
        }

        StreamExecutionEnvironment env = StreamExecutionEnvironment.getExecutionEnvironment();
        if (flags.containsKey("--restore-from")) {
            env.configure(Configuration.fromMap(Map.of("execution.state-recovery.path", flags.get("--restore-from"))));
        }
        if (Boolean.parseBoolean(flags.get("--heap"))) {
            env.configure(Configuration.fromMap(Map.of("state.backend.type", "hashmap")));
        }
        if (Boolean.parseBoolean(flags.get("--batch"))) {
            env.setRuntimeMode(RuntimeExecutionMode.BATCH);
        } else {
            env.setBufferTimeout(5);
        }
        DataStream<Long> counts = env.fromSource(
                        new NumberSequenceSource(1, records),
                        WatermarkStrategy.noWatermarks(),
                        "numbers")
                .uid("numbers")
                .setParallelism(1)
                .map(n -> { Thread.sleep(20); return n; })
                .returns(Types.LONG)
                .setParallelism(1)
                .keyBy(n -> 0, Types.INT)
                .map(new Count(flags.get("--ledger"), flags.get("--fail-if"), failAfter, ballastMib))
                .uid(flags.getOrDefault("--uid", "count"));
        if (Boolean.parseBoolean(flags.get("--extra-state"))) {
            counts.keyBy(n -> 0, Types.INT).map(new Count(null, null, 0, 0)).uid("extra");
        }
        // Count writes the ledger itself. No discarding sink exists in all Flink versions, and a job needs none.
        env.execute("ledger");
        if (flags.containsKey("--second-job")) {
            if (flags.get("--second-job").equals("other")) {
                env = StreamExecutionEnvironment.getExecutionEnvironment();
            }
            env.fromSequence(1, 10).filter(n -> false);
            env.execute("second");
        }
    }

    static class Count extends RichMapFunction<Long, Long> implements CheckpointListener {
        private final String ledger;
        private final String failIf;
        private final int failAfter;
        private final int ballastMib;
        private transient int checkpoints;
        private transient String jobId;
        private transient ValueState<Long> seen;
        private transient MapState<Integer, byte[]> ballast;

        Count(String ledger, String failIf, int failAfter, int ballastMib) {
            this.ledger = ledger;
            this.failIf = failIf;
            this.failAfter = failAfter;
            this.ballastMib = ballastMib;
        }

        // Flink 1.18 and Flink 2 share no signature of open(), and no method that gives the job's id.
        private void setUp() {
            jobId = getRuntimeContext().getMetricGroup().getAllVariables().get("<job_id>");
            seen = getRuntimeContext().getState(new ValueStateDescriptor<>("seen", Types.LONG));
            if (ballastMib > 0) {
                ballast = getRuntimeContext().getMapState(new MapStateDescriptor<>("ballast", Integer.class, byte[].class));
            }
        }

        @Override
        public void notifyCheckpointComplete(long id) {
            checkpoints++;
        }

        private void loadBallast() throws Exception {
            SplittableRandom random = new SplittableRandom(1);
            for (int i = 0; i < ballastMib * 1024; i++) {
                byte[] entry = new byte[1024];
                random.nextBytes(entry);
                ballast.put(i, entry);
            }
        }

        @Override
        public Long map(Long ignored) throws Exception {
            if (failIf != null && Files.exists(Path.of(failIf))) {
                throw new IllegalStateException("failing because " + failIf + " exists");
            }
            if (failAfter > 0 && checkpoints >= failAfter) {
                throw new IllegalStateException("failing after " + failAfter + " checkpoints");
            }
            if (seen == null) {
                setUp();
            }
            long count = seen.value() == null ? 1 : seen.value() + 1;
            seen.update(count);
            if (count == 1) {
                loadBallast();
            }
            if (ledger != null) {
                String line = System.currentTimeMillis() + " " + jobId + " " + count + "\n";
                Files.writeString(Path.of(ledger), line, StandardOpenOption.CREATE, StandardOpenOption.APPEND);
            }
            return count;
        }
    }
}
