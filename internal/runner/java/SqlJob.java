package sluice;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.apache.flink.api.dag.Transformation;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.PipelineOptions;
import org.apache.flink.shaded.jackson2.com.fasterxml.jackson.databind.JsonNode;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.streaming.api.graph.StreamGraph;
import org.apache.flink.table.api.EnvironmentSettings;
import org.apache.flink.table.api.TableEnvironment;
import org.apache.flink.table.api.bridge.java.StreamTableEnvironment;
import org.apache.flink.table.api.internal.TableEnvironmentImpl;
import org.apache.flink.table.delegation.Executor;
import org.apache.flink.table.operations.CreateTableASOperation;
import org.apache.flink.table.operations.ModifyOperation;
import org.apache.flink.table.operations.Operation;
import org.apache.flink.table.operations.QueryOperation;
import org.apache.flink.table.operations.SinkModifyOperation;
import org.apache.flink.table.operations.StatementSetOperation;
import org.apache.flink.table.operations.command.ResetOperation;
import org.apache.flink.table.operations.command.SetOperation;
import org.apache.flink.table.resource.ResourceManager;

/** Runs the statements of a script in their order, and submits all its INSERTs as one job. */
final class SqlJob {
    /** The names of the operations that only define something, and of those that only print or group. */
    private static final String DEFINING = "(Create|Alter|Drop|Use|Load|Unload|AddJar|AddPartitions)(?!.*Materialized).*";
    private static final String IGNORED = "(Show|Describe|Explain|Help|Clear|Quit|Nop|BeginStatementSet|EndStatementSet).*";

    private final JsonNode sql;
    private final Context context;
    private final TableEnvironmentImpl tables;
    private final SqlErrors errors = new SqlErrors();
    private final List<ModifyOperation> inserts = new ArrayList<>();
    private final Optional<CatalogOverlay> overlay;

    SqlJob(JsonNode sql, Context context) throws ReflectiveOperationException {
        this.sql = sql;
        this.context = context;
        Configuration own = new Configuration();
        // Flink chooses its planner by this key, before any statement runs.
        own.setString("execution.runtime-mode", sql.path("runtimeMode").asText(context.settings.getString("execution.runtime-mode", "STREAMING")));
        tables = (TableEnvironmentImpl) TableEnvironment.create(EnvironmentSettings.newInstance().withConfiguration(own).build());
        overlay = context.planOnly ? Optional.of(new CatalogOverlay(tables.getCatalogManager())) : Optional.empty();
    }

    static void addToWarmUp(StreamExecutionEnvironment environment) {
        StreamTableEnvironment tables = StreamTableEnvironment.create(environment);
        tables.executeSql("CREATE TABLE samples (name STRING, amount INT) WITH ('connector' = 'datagen', 'number-of-rows' = '100')");
        tables.executeSql("CREATE TABLE totals (name STRING, total STRING, PRIMARY KEY (name) NOT ENFORCED) WITH ('connector' = 'blackhole')");
        tables.createStatementSet()
                .addInsertSql("INSERT INTO totals SELECT name, CAST(COUNT(*) + MAX(amount) AS STRING) FROM samples WHERE amount <> 0 GROUP BY name").attachAsDataStream();
    }

    void run() throws Exception {
        for (JsonNode statement : sql.get("statements")) {
            try {
                execute(statement);
            } catch (Exception | LinkageError failure) {
                throw errors.explain(failure, statement, lacksTables());
            }
        }
        if (inserts.isEmpty()) {
            throw new ScriptException(ScriptException.FAILED, "the script has no INSERT, so there is no job to run");
        }

        Executor executor = Fields.get(TableEnvironmentImpl.class, "execEnv", tables, Executor.class);
        StreamGraph graph;
        try {
            graph = plan(executor);
        } catch (Exception | LinkageError failure) {
            throw errors.explain(failure, null, lacksTables());
        }
        // Flink and Sluice tell the failures of a submission apart by their types.
        executor.executeAsync(graph);
    }

    private boolean lacksTables() {
        return overlay.isPresent() && overlay.get().lacksTables();
    }

    private void execute(JsonNode statement) throws Exception {
        String text = statement.get("text").asText();
        if (overlay.isPresent()) {
            overlay.get().coverCatalogs(text);
        }
        // A mistake is found in the text as it is written, whose columns are those of the script.
        List<Operation> operations = tables.getParser().parse(text);
        if (statement.has("parts")) {
            operations = tables.getParser().parse(withValues(statement.get("parts")));
        }
        for (Operation operation : operations) {
            apply(operation);
        }
    }

    /** Every second part names a variable, and stands within a string. */
    private String withValues(JsonNode parts) {
        StringBuilder text = new StringBuilder(parts.get(0).asText());
        for (int i = 1; i < parts.size(); i += 2) {
            String name = parts.get(i).asText();
            String value = System.getenv(name);
            if (value == null) {
                throw new IllegalArgumentException("the pod has no environment variable " + name);
            }
            errors.hide(name, value);
            text.append(value.replace("'", "''")).append(parts.get(i + 1).asText());
        }
        return text.toString();
    }

    private void apply(Operation operation) {
        String kind = operation.getClass().getSimpleName();
        Configuration settings = tables.getConfig().getConfiguration();
        if (operation instanceof StatementSetOperation) {
            ((StatementSetOperation) operation).getOperations().forEach(this::apply);
        } else if (operation instanceof CreateTableASOperation) {
            CreateTableASOperation create = (CreateTableASOperation) operation;
            tables.executeInternal(create.getCreateTableOperation());
            inserts.add(create.toSinkModifyOperation(tables.getCatalogManager()));
        } else if (operation instanceof SinkModifyOperation && !((SinkModifyOperation) operation).isUpdate() && !((SinkModifyOperation) operation).isDelete()) {
            inserts.add((ModifyOperation) operation);
        } else if (operation instanceof SetOperation) {
            SetOperation set = (SetOperation) operation;
            set.getKey().ifPresent(key -> settings.setString(key.trim(), set.getValue().orElse("").trim()));
        } else if (operation instanceof ResetOperation) {
            Optional<String> only = ((ResetOperation) operation).getKey();
            new ArrayList<>(settings.keySet()).stream().filter(key -> only.orElse(key).equals(key) && !key.equals("execution.runtime-mode")).forEach(settings::removeKey);
        } else if (kind.matches(DEFINING)) {
            tables.executeInternal(operation);
        } else if (operation instanceof QueryOperation) {
            throw new IllegalArgumentException("this query has nowhere to write its result: put INSERT INTO and a table before it");
        } else if (!kind.matches(IGNORED)) {
            throw new IllegalArgumentException("this statement would run again at each start of the job, so a script can only define things and INSERT");
        }
    }

    private StreamGraph plan(Executor executor) throws Exception {
        Storage storage = new Storage(context.settings);
        Plan plan = new Plan(tables, inserts, storage, sql);
        // Such a key is for state that another runner has written, under Flink's own ids.
        boolean flinksIds = !plan.streaming || tables.getConfig().getConfiguration().containsKey(OperatorIds.GENERATION_KEY)
                || context.settings.containsKey(OperatorIds.GENERATION_KEY);
        OperatorIds ids = new OperatorIds(tables);
        List<Transformation<?>> sinks = flinksIds ? tables.getPlanner().translate(inserts) : ids.assign(plan);

        // ADD JAR and USING JAR have given their jars only to the planner.
        ResourceManager resources = Fields.get(TableEnvironmentImpl.class, "resourceManager", tables, ResourceManager.class);
        tables.getConfig().set(PipelineOptions.JARS, context.addJars(resources.getLocalJarResources()));
        StreamGraph graph = (StreamGraph) executor.createPipeline(sinks, tables.getConfig().getConfiguration(), "SQL");
        if (!context.planOnly) {
            plan.keep();
            ids.describe(graph).forEach((id, description) -> storage.write("operators/" + id, description));
        }
        return graph;
    }
}
