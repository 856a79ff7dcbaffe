package sluice;

import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.UnaryOperator;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.apache.flink.api.dag.Transformation;
import org.apache.flink.streaming.api.transformations.KeyedMultipleInputTransformation;
import org.apache.flink.streaming.api.transformations.OneInputTransformation;
import org.apache.flink.streaming.api.transformations.TwoInputTransformation;
import org.apache.flink.table.types.DataTypeQueryable;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.RowType;

/** One transformation of a SQL job. */
final class Operator {
    final Transformation<?> transformation;
    final List<Operator> inputs;
    /** As in EXPLAIN, such as GroupAggregate(groupBy=[k], select=[k, COUNT(*) AS n]). */
    final String description;

    /** The id and the type of its node in the plan, and which of that node's operators it is. They are null unless Flink has given it a uid. */
    String node;
    String type;
    String part;
    /** Is null unless it belongs to a source. */
    String scannedTable;
    final Set<String> sinkTables = new TreeSet<>();

    /** All that its state depends on. Users' checkpoints have digests of this text, so it must never change. */
    String signature;
    /** A digest of the whole query up to here. */
    String lineage;

    private final Set<String> sourceTables = new LinkedHashSet<>();
    /** The signatures of the nearest operators before it that have state. */
    private final Set<String> fedBy = new LinkedHashSet<>();

    Operator(Transformation<?> transformation, List<Operator> inputs) {
        this.transformation = transformation;
        this.inputs = inputs;
        description = Optional.ofNullable(transformation.getDescription()).orElse(transformation.getName()).replaceFirst("^\\[\\d+]:", "");
    }

    /** Has to follow that of its inputs. */
    void sign(UnaryOperator<String> connectorOf, boolean stateExpires) {
        for (Operator input : inputs) {
            sourceTables.addAll(input.sourceTables);
            // What an operator holds is wrong once an operator before it has forgotten which rows it has to retract.
            fedBy.addAll(input.scannedTable != null || input.isKeyed() ? Collections.singleton(input.signature) : input.fedBy);
        }
        String text;
        if (scannedTable != null) {
            sourceTables.add(scannedTable);
            text = "source " + scannedTable + " " + connectorOf.apply(scannedTable);
        } else if (isSink()) {
            text = "sink " + sinkTables + " " + sinkTables.stream().map(connectorOf).collect(Collectors.toList());
        } else {
            // State with a time to live has another format. The length of that time does not matter.
            boolean expires = stateExpires && !kind().matches(".*(Window|Interval|Match|Temporal).*");
            text = withoutAliases().replaceAll("stateTtlHints=\\[\\[\\[.*?]]]", "stateTtlHints") + " " + storedTypes() + " " + expires + " " + fedBy;
        }
        signature = Storage.digest(part + " " + text);
        lineage = Storage.digest((node == null ? "" : description) + inputs.stream().map(input -> input.lineage).collect(Collectors.toList()));
    }

    private boolean isKeyed() {
        return transformation instanceof OneInputTransformation && ((OneInputTransformation<?, ?>) transformation).getStateKeySelector() != null
                || transformation instanceof TwoInputTransformation && ((TwoInputTransformation<?, ?, ?>) transformation).getStateKeySelector1() != null
                || transformation instanceof KeyedMultipleInputTransformation;
    }

    /** The operator that puts upserts in order before a sink holds rows, like a join. */
    private boolean isSink() {
        return type != null && type.endsWith("-sink") && !kind().equals("SinkMaterializer");
    }

    private String kind() {
        return description.replaceFirst("(?s)\\(.*", "");
    }

    private String withoutAliases() {
        return description.replaceAll(" AS [^,\\])]+", "");
    }

    /** An aggregation holds something of the columns that it names. Other operators hold whole rows. */
    private List<String> storedTypes() {
        List<String> types = new ArrayList<>();
        if (!kind().contains("Aggregate") || kind().contains("Over")) {
            inputs.forEach(input -> input.columns().forEach(column -> types.add(column.getType().toString())));
            return types;
        }
        String named = withoutAliases();
        inputs.stream().flatMap(input -> input.columns().stream())
                .filter(column -> Pattern.compile("(?<![\\w$])" + Pattern.quote(column.getName()) + "(?![\\w$])").matcher(named).find())
                .map(column -> column.getName() + " " + column.getType()).sorted().forEach(types::add);
        columns().forEach(column -> types.add(column.getType().toString()));
        return types;
    }

    private List<RowType.RowField> columns() {
        Object output = transformation.getOutputType();
        LogicalType row = output instanceof DataTypeQueryable ? ((DataTypeQueryable) output).getDataType().getLogicalType() : null;
        return row instanceof RowType ? ((RowType) row).getFields() : Collections.emptyList();
    }

    /** Is empty for an operator that never has state. */
    Optional<String> inWords() {
        String sources = String.join(" and ", shortNames(sourceTables));
        if (scannedTable != null) {
            return Optional.of("the position in the table " + sources);
        } else if (isSink()) {
            return kind().equals("ConstraintEnforcer") ? Optional.empty() : Optional.of("the sink " + String.join(" and ", shortNames(sinkTables)));
        } else if (kind().contains("Aggregate")) {
            return Optional.of("the aggregation" + clause("select", " ") + " of " + sources + clause("groupBy", " GROUP BY ") + clause("partitionBy", " PARTITION BY "));
        } else if (kind().contains("Join")) {
            return Optional.of("the join of " + sources + clause("where", " ON "));
        }
        return isKeyed() ? Optional.of("the " + kind() + " of " + sources + clause("key", " by ") + clause("partitionBy", " PARTITION BY ")) : Optional.empty();
    }

    private String clause(String name, String introduction) {
        Matcher clause = Pattern.compile("\\b" + name + "=\\[(.+?)](?:, \\w+=\\[|\\)$)").matcher(description);
        return clause.find() ? introduction + clause.group(1).replaceAll(" AS (\\$f|EXPR\\$)\\d+", "") : "";
    }

    private static List<String> shortNames(Set<String> tables) {
        return tables.stream().map(table -> table.replaceFirst("^default_catalog\\.default_database\\.", "")).collect(Collectors.toList());
    }
}
