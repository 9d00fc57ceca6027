-- What differs from site to site. Edit this file, and leave series.sql as it is.

-- At most the number of partitions of holdfast.findings: a reader that has none would hold every window open.
SET 'parallelism.default' = '2';

-- Every Flink process must reach this folder.
SET 'execution.checkpointing.dir' = 'file:///var/lib/flink/checkpoints';
SET 'execution.checkpointing.interval' = '30 s';

-- Both topics' tables take their connection from this one. Add TLS and SASL here, as 'properties.*'.
CREATE TEMPORARY TABLE kafka (v INT) WITH (
  'connector' = 'kafka',
  'properties.bootstrap.servers' = 'kafka:9092',
  'format' = 'json'
);
