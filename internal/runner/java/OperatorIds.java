package sluice;

import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.apache.flink.api.dag.Transformation;
import org.apache.flink.runtime.jobgraph.OperatorID;
import org.apache.flink.streaming.api.graph.StreamGraph;
import org.apache.flink.streaming.api.graph.StreamGraphHasherV2;
import org.apache.flink.table.api.config.ExecutionConfigOptions;
import org.apache.flink.table.api.internal.TableEnvironmentImpl;
import org.apache.flink.table.catalog.ObjectIdentifier;

/**
 * Gives each operator a uid that follows from its {@link Operator#signature}. Flink numbers operators by their place in the plan,
 * so a new WHERE would cost all state, and a SUM in place of a COUNT would go on from the counts.
 */
final class OperatorIds {
    static final String GENERATION_KEY = "table.exec.uid.generation";

    /** Flink fills this in, and a connector may put more around it. */
    private static final String FORMAT = "{{<id> <type> <transformation>}}";
    private static final Pattern FILLED = Pattern.compile("\\{\\{(\\d+) (\\S+) (\\S+)}}");
    private static final Pattern SCANNED_TABLE = Pattern.compile("\\(table=\\[\\[([^,\\]]+), ([^,\\]]+), ([^,\\]]+)");
    private static final Pattern ASSIGNED = Pattern.compile("sql-[0-9a-f]{32}");

    private final TableEnvironmentImpl tables;
    /** Each comes after its inputs. */
    private final List<Operator> operators = new ArrayList<>();
    private final Map<Transformation<?>, Operator> visited = new IdentityHashMap<>();
    private final Map<String, Operator> byUid = new HashMap<>();

    OperatorIds(TableEnvironmentImpl tables) {
        this.tables = tables;
    }

    /** Returns the plan's transformations, with their uids. */
    List<Transformation<?>> assign(Plan plan) {
        tables.getConfig().set(GENERATION_KEY, "ALWAYS").set("table.exec.uid.format", FORMAT);
        List<Transformation<?>> sinks = plan.translate();
        sinks.forEach(this::visit);
        for (int i = 0; i < Math.min(sinks.size(), plan.sinkTables.size()); i++) {
            visited.get(sinks.get(i)).sinkTables.add(plan.sinkTables.get(i));
        }
        List<Operator> backwards = new ArrayList<>(operators);
        Collections.reverse(backwards);
        backwards.forEach(operator -> operator.inputs.forEach(input -> input.sinkTables.addAll(operator.sinkTables)));
        nameSources();

        boolean expires = !tables.getConfig().get(ExecutionConfigOptions.IDLE_STATE_RETENTION).isZero();
        operators.forEach(operator -> operator.sign(this::connectorOf, expires));
        operators.stream().filter(operator -> operator.node != null)
                .collect(Collectors.groupingBy(operator -> operator.signature, LinkedHashMap::new, Collectors.toList())).values().forEach(this::setUids);
        return sinks;
    }

    private Operator visit(Transformation<?> transformation) {
        if (!visited.containsKey(transformation)) {
            Operator operator = new Operator(transformation, transformation.getInputs().stream().map(this::visit).collect(Collectors.toList()));
            Matcher uid = FILLED.matcher(String.valueOf(transformation.getUid()));
            if (uid.find()) {
                operator.node = uid.group(1);
                operator.type = uid.group(2);
                operator.part = uid.replaceFirst("$3");
            }
            visited.put(transformation, operator);
            operators.add(operator);
        }
        return visited.get(transformation);
    }

    /** A source can have several operators, of which Flink describes only the last. */
    private void nameSources() {
        Map<String, String> byNode = new HashMap<>();
        for (Operator operator : operators) {
            Matcher table = SCANNED_TABLE.matcher(operator.description);
            if (operator.node != null && operator.description.startsWith("TableSourceScan") && table.find()) {
                byNode.put(operator.node, table.group(1) + "." + table.group(2) + "." + table.group(3));
            }
        }
        operators.forEach(operator -> operator.scannedTable = byNode.get(operator.node));
    }

    private String connectorOf(String table) {
        String[] path = table.split("\\.", 3);
        return Optional.of(path).filter(parts -> parts.length == 3)
                .flatMap(parts -> tables.getCatalogManager().getTable(ObjectIdentifier.of(parts[0], parts[1], parts[2])))
                .map(found -> found.getTable().getOptions().get("connector")).orElse("");
    }

    /** Operators that are alike get uids from all that tells them apart, so that none takes over another's state. */
    private void setUids(List<Operator> alike) {
        for (Operator operator : alike) {
            String identity = operator.signature + (alike.size() == 1 ? "" : operator.sinkTables + operator.lineage);
            while (byUid.putIfAbsent(uidOf(identity), operator) != null) {
                identity += "+";
            }
            operator.transformation.setUid(uidOf(identity));
        }
    }

    private static String uidOf(String identity) {
        return "sql-" + Storage.digest(identity);
    }

    /** Says what the operators that may have state are, by their ids in a checkpoint. Preflight.java quotes that. */
    Map<String, String> describe(StreamGraph graph) {
        Map<String, String> descriptions = new HashMap<>();
        new StreamGraphHasherV2().traverseStreamGraphAndGenerateHashes(graph).forEach((node, hash) -> {
            // A sink's committer has the sink's uid within its own.
            Matcher uid = ASSIGNED.matcher(String.valueOf(graph.getStreamNode(node).getTransformationUID()));
            if (uid.find() && byUid.containsKey(uid.group())) {
                byUid.get(uid.group()).inWords().ifPresent(words -> descriptions.put(new OperatorID(hash).toHexString(), words));
            }
        });
        return descriptions;
    }
}
