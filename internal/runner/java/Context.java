package sluice;

import java.net.URL;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import org.apache.flink.client.program.StreamContextEnvironment;
import org.apache.flink.client.program.StreamPlanEnvironment;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.PipelineOptions;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.util.MutableURLClassLoader;

/** What Flink has set up around main(), and would have given more jars and settings if it had known of the script. */
final class Context {
    final Configuration settings;
    /** Is set if Flink only wants the job's plan, as in a preflight. */
    final boolean planOnly;

    private final StreamExecutionEnvironment environment = StreamExecutionEnvironment.getExecutionEnvironment();
    /** Each environment that the job asks for starts from one of these. */
    private final List<Configuration> origins = new ArrayList<>();

    Context() throws ReflectiveOperationException {
        planOnly = environment instanceof StreamPlanEnvironment;
        settings = Fields.get(StreamExecutionEnvironment.class, "configuration", environment, Configuration.class);
        origins.add(settings);
        if (!planOnly) {
            origins.add(Fields.get(StreamContextEnvironment.class, "clusterConfiguration", environment, Configuration.class));
        }
        // Python's driver reads that of the DataSet API, which Flink 2 no longer has.
        if (Context.class.getResource("/org/apache/flink/api/java/ExecutionEnvironment.class") != null) {
            Class<?> dataSets = Class.forName("org.apache.flink.api.java.ExecutionEnvironment");
            origins.add((Configuration) dataSets.getMethod("getConfiguration").invoke(dataSets.getMethod("getExecutionEnvironment").invoke(null)));
        }
    }

    boolean hasPlan() {
        return ((StreamPlanEnvironment) environment).getPipeline() != null;
    }

    void addSettings(Configuration more) {
        origins.forEach(origin -> origin.addAll(more));
    }

    /** Puts jars on the class path of main(), and has Flink send them to the TaskManagers. It returns all the job's jars. */
    List<String> addJars(Collection<URL> jars) {
        Set<String> all = new LinkedHashSet<>(settings.getOptional(PipelineOptions.JARS).orElse(Collections.emptyList()));
        for (URL jar : jars) {
            ((MutableURLClassLoader) Thread.currentThread().getContextClassLoader()).addURL(jar);
            all.add(jar.toString());
        }
        List<String> list = new ArrayList<>(all);
        origins.forEach(origin -> origin.set(PipelineOptions.JARS, list));
        return list;
    }
}
