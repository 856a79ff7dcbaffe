package sluice;

import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Collectors;
import org.apache.flink.FlinkVersion;
import org.apache.flink.api.common.RuntimeExecutionMode;
import org.apache.flink.api.dag.Transformation;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.ExecutionOptions;
import org.apache.flink.shaded.jackson2.com.fasterxml.jackson.databind.JsonNode;
import org.apache.flink.shaded.jackson2.com.fasterxml.jackson.databind.ObjectMapper;
import org.apache.flink.table.api.PlanReference;
import org.apache.flink.table.api.internal.TableEnvironmentImpl;
import org.apache.flink.table.delegation.InternalPlan;
import org.apache.flink.table.operations.ModifyOperation;
import org.apache.flink.table.operations.SinkModifyOperation;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The compiled plan of a script. One version of Flink always arrives at the same plan, so only another version uses the one that is kept.
 * Its optimizer might choose other operators, which the state would not fit.
 */
final class Plan {
    private static final Logger LOG = LoggerFactory.getLogger(Plan.class);

    final boolean streaming;
    /** The tables that the result of {@link #translate} writes to, in its order. */
    List<String> sinkTables;

    private final TableEnvironmentImpl tables;
    private final List<ModifyOperation> inserts;
    private final Storage storage;
    /** Is empty if the plan would lose the script's OPTIONS hints, since it leaves out all options. */
    private final Optional<String> file;
    private Optional<String> compiled = Optional.empty();

    Plan(TableEnvironmentImpl tables, List<ModifyOperation> inserts, Storage storage, JsonNode sql) {
        this.tables = tables;
        this.inserts = inserts;
        this.storage = storage;
        streaming = tables.getConfig().get(ExecutionOptions.RUNTIME_MODE) == RuntimeExecutionMode.STREAMING;
        // A plan fixes some of the planner's settings. Those of the script are in its digest.
        Map<String, String> settings = new TreeMap<>(((Configuration) tables.getConfig().getRootConfiguration()).toMap());
        settings.putAll(tables.getConfig().getConfiguration().toMap());
        settings.keySet().removeIf(key -> !key.matches("table\\.(exec|optimizer|local-time-zone).*"));
        file = sql.path("hasOptionsHint").asBoolean() ? Optional.empty() : Optional.of("plans/" + Storage.digest(sql.get("digest").asText() + settings) + ".json");
    }

    List<Transformation<?>> translate() {
        // A table's options hold its credentials.
        tables.getConfig().set("table.plan.compile.catalog-objects", "SCHEMA");
        Optional<InternalPlan> plan = loadFromOtherVersion();
        if (!plan.isPresent()) {
            plan = compile();
        }
        if (!plan.isPresent()) {
            sinkTables = inserts.stream().map(insert -> ((SinkModifyOperation) insert).getContextResolvedTable().getIdentifier().asSummaryString()).collect(Collectors.toList());
            return tables.getPlanner().translate(inserts);
        }
        sinkTables = plan.get().getSinkIdentifiers();
        return tables.getPlanner().translatePlan(plan.get());
    }

    void keep() {
        if (file.isPresent() && compiled.isPresent()) {
            storage.write(file.get(), compiled.get());
        }
    }

    private Optional<InternalPlan> loadFromOtherVersion() {
        Optional<String> kept;
        try {
            kept = file.isPresent() ? storage.read(file.get()) : Optional.empty();
        } catch (IOException failure) {
            throw new ScriptException(ScriptException.IN_DOUBT, "the folder of checkpoints, which has the script's plan, cannot be read: " + failure);
        }
        try {
            if (!kept.isPresent() || new ObjectMapper().readTree(kept.get()).path("flinkVersion").asText().equals(FlinkVersion.current().toString())) {
                return Optional.empty();
            }
            InternalPlan plan = tables.getPlanner().loadPlan(PlanReference.fromJsonString(kept.get()));
            LOG.info("Using the plan that Flink {} has compiled.", plan.getFlinkVersion());
            return Optional.of(plan);
        } catch (IOException | RuntimeException failure) {
            // The message may quote a table's options.
            LOG.warn("Flink cannot load {} ({}), so the script is planned anew.", file.get(), failure.getClass().getName());
            return Optional.empty();
        }
    }

    /** A mistake in the query comes up again when it is translated without a plan. */
    private Optional<InternalPlan> compile() {
        try {
            InternalPlan plan = tables.getPlanner().compilePlan(inserts);
            compiled = Optional.of(plan.asJsonString());
            return Optional.of(plan);
        } catch (RuntimeException failure) {
            LOG.warn("Flink cannot compile a plan for this script ({}), so none is kept.", failure.getClass().getName());
            return Optional.empty();
        }
    }
}
