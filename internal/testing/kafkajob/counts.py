import os
import time
from collections.abc import Iterator

from pyflink.common import SimpleStringSchema, Types, WatermarkStrategy
from pyflink.datastream import KeyedProcessFunction, RuntimeContext, StreamExecutionEnvironment
from pyflink.datastream.connectors import DeliveryGuarantee
from pyflink.datastream.connectors.kafka import KafkaOffsetsInitializer, KafkaRecordSerializationSchema, KafkaSink, KafkaSource
from pyflink.datastream.state import ValueStateDescriptor


class Count(KeyedProcessFunction):
    def open(self, runtime_context: RuntimeContext) -> None:
        self.count = runtime_context.get_state(ValueStateDescriptor("count", Types.LONG()))

    def process_element(self, value: str, ctx: KeyedProcessFunction.Context) -> Iterator[str]:
        count = (self.count.value() or 0) + 1
        self.count.update(count)
        yield f"{value} {count} v1 {time.time_ns() // 1_000_000}"


brokers, output = os.environ["BROKERS"], os.environ["OUTPUT"]
source = (
    KafkaSource.builder()
    .set_bootstrap_servers(brokers)
    .set_topics(os.environ["INPUT"])
    .set_starting_offsets(KafkaOffsetsInitializer.earliest())
    .set_value_only_deserializer(SimpleStringSchema())
    .build()
)
sink = (
    KafkaSink.builder()
    .set_bootstrap_servers(brokers)
    .set_record_serializer(KafkaRecordSerializationSchema.builder().set_topic(output).set_value_serialization_schema(SimpleStringSchema()).build())
    .set_delivery_guarantee(DeliveryGuarantee.EXACTLY_ONCE)
    .set_transactional_id_prefix(output)
    .set_property("transaction.timeout.ms", "600000")
    .build()
)
env = StreamExecutionEnvironment.get_execution_environment()
lines = env.from_source(source, WatermarkStrategy.no_watermarks(), "input").uid("input")
counts = lines.key_by(lambda line: line.split()[0], Types.STRING()).process(Count(), Types.STRING()).uid("count")
counts.sink_to(sink).uid("output")
env.execute()
