-- Holdfast's windows: findings in, one point for each series and minute out. See docs/analytics-cluster.md.
--
--   sql-client.sh -i site.sql -f series.sql

SET 'pipeline.name' = 'holdfast-series';
SET 'table.local-time-zone' = 'UTC';
SET 'table.optimizer.agg-phase-strategy' = 'TWO_PHASE';
SET 'state.backend.type' = 'rocksdb';
SET 'execution.checkpointing.incremental' = 'true';
SET 'execution.checkpointing.externalized-checkpoint-retention' = 'RETAIN_ON_CANCELLATION';

-- Times are Unix microseconds. Only a tick, which has no tenant, moves the watermark. Holdfast sends one to
-- every partition once all that is due by then is there, so whatever Flink drops as late is a repeat.
CREATE TEMPORARY TABLE findings (
  id STRING,
  tenant STRING,
  queue STRING,
  agent STRING,
  topic STRING,
  contact STRING,
  sender STRING,
  happened BIGINT,
  due BIGINT,
  samples ARRAY<ROW<metric STRING, x DOUBLE>>,
  due_time AS TO_TIMESTAMP_LTZ(due / 1000, 3),
  WATERMARK FOR due_time AS CASE WHEN tenant = '' THEN due_time ELSE TO_TIMESTAMP_LTZ(0, 3) END
) WITH (
  'topic' = 'holdfast.findings',
  'properties.group.id' = 'holdfast-flink',
  'scan.startup.mode' = 'earliest-offset'
) LIKE kafka;

-- Minutes are counted from 1970. One writer keeps the points in order, in one partition.
CREATE TEMPORARY TABLE points (
  due_minute BIGINT,
  at_minute BIGINT,
  tenant STRING,
  queue STRING,
  agent STRING,
  topic STRING,
  metric STRING,
  n BIGINT,
  total DOUBLE,
  squares DOUBLE,
  low DOUBLE,
  high DOUBLE
) WITH (
  'topic' = 'holdfast.points',
  'sink.delivery-guarantee' = 'at-least-once',
  'sink.parallelism' = '1',
  'sink.partitioner' = 'fixed',
  'properties.enable.idempotence' = 'true'
) LIKE kafka;

-- Copies of a finding are due in the same minute, so an id is remembered only until that closes.
CREATE TEMPORARY VIEW firsts AS
SELECT window_time AS closing, id, tenant, queue, agent, topic, contact, sender, happened, due, samples
FROM (
  SELECT *, ROW_NUMBER() OVER (PARTITION BY window_start, window_end, tenant, id ORDER BY due_time) AS nth
  FROM TABLE(TUMBLE(TABLE findings, DESCRIPTOR(due_time), INTERVAL '1' MINUTE))
)
WHERE nth = 1;

-- Naming fewer columns here would make Flink drop the repeats a second time.
CREATE TEMPORARY VIEW turns AS SELECT * FROM firsts WHERE sender <> '';

-- The reply window. A bot's message fits neither part of the pattern, so it ends the wait with no sample.
-- The two bounds keep a conversation's state small.
CREATE TEMPORARY VIEW replies AS
SELECT * FROM turns MATCH_RECOGNIZE (
  PARTITION BY tenant, contact
  ORDER BY closing, due, happened, id
  MEASURES
    MATCH_ROWTIME(reply.closing) AS closing,
    reply.queue AS queue,
    reply.agent AS agent,
    reply.topic AS topic,
    reply.due AS due,
    reply.happened AS happened,
    FIRST(question.happened) AS asked
  AFTER MATCH SKIP PAST LAST ROW
  PATTERN (question{1,100} reply) WITHIN INTERVAL '1' DAY
  DEFINE question AS question.sender = 'customer', reply AS reply.sender = 'agent'
);

CREATE TEMPORARY VIEW samples AS
SELECT closing, due / 60000000 AS due_minute, happened / 60000000 AS at_minute, tenant, queue, agent, topic, metric, x
FROM (
  SELECT closing, due, happened, tenant, queue, agent, topic, s.metric, s.x
  FROM firsts CROSS JOIN UNNEST(samples) AS s (metric, x)
  UNION ALL
  SELECT closing, due, happened, tenant, queue, agent, topic, 'reply_seconds', CAST(GREATEST(happened - asked, 0) AS DOUBLE) / 1000000
  FROM replies
);

-- Each task sums what it has before anything is sent on by series, so a huge tenant makes no hot spot.
-- A finding that is due after the minute in which it happened makes a further point for that minute.
CREATE TEMPORARY VIEW minutes AS
SELECT window_time AS closing, due_minute, at_minute, tenant, queue, agent, topic, metric,
  COUNT(*) AS n, SUM(x) AS total, SUM(x * x) AS squares, MIN(x) AS low, MAX(x) AS high
FROM TABLE(TUMBLE(TABLE samples, DESCRIPTOR(closing), INTERVAL '1' MINUTE))
GROUP BY window_start, window_end, window_time, due_minute, at_minute, tenant, queue, agent, topic, metric;

-- The tick's own point has no tenant, so it sorts last, and tells the reader that its minute is whole.
INSERT INTO points
SELECT 1, due_minute, at_minute, tenant, queue, agent, topic, metric, n, total, squares, low, high
FROM minutes
ORDER BY closing, tenant DESC;
