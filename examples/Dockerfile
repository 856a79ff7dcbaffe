# Flink runs a jar only from its upload folder, so the example that comes with the image is copied there.
#   docker build -t state-machine:1 examples
FROM flink:1.20
RUN mkdir /opt/flink/flink-web-upload \
 && cp /opt/flink/examples/streaming/StateMachineExample.jar /opt/flink/flink-web-upload/ \
 && chown -R flink:flink /opt/flink/flink-web-upload
