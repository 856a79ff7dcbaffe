CREATE TABLE input (line STRING) WITH (
  'connector' = 'kafka', 'properties.bootstrap.servers' = '${BROKERS}', 'topic' = ${INPUT},
  'scan.startup.mode' = 'earliest-offset', 'properties.group.id' = ${INPUT}, 'format' = 'raw');

CREATE TABLE output (name STRING, line STRING, PRIMARY KEY (name) NOT ENFORCED) WITH (
  'connector' = 'upsert-kafka', 'properties.bootstrap.servers' = '${BROKERS}', 'topic' = ${OUTPUT},
  'key.format' = 'raw', 'value.format' = 'raw', 'value.fields-include' = 'EXCEPT_KEY',
  'sink.delivery-guarantee' = 'exactly-once', 'sink.transactional-id-prefix' = ${OUTPUT}, 'properties.transaction.timeout.ms' = '600000');

CREATE VIEW records AS
  SELECT SPLIT_INDEX(line, ' ', 0) AS name, CAST(SPLIT_INDEX(line, ' ', 1) AS BIGINT) AS place FROM input;

-- The highest number of a key's records has to equal their count.
INSERT INTO output
  SELECT name, CONCAT_WS(' ', name, CAST(MAX(place) AS STRING), CAST(COUNT(*) AS STRING), 'v1', CAST(UNIX_TIMESTAMP() * 1000 AS STRING))
  FROM records GROUP BY name;
