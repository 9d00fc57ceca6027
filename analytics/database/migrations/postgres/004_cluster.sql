-- +goose Up
-- No new finding is due before closed. The time-series database has all that was due before written.
CREATE TABLE cluster_clock (id BIGINT PRIMARY KEY, closed BIGINT NOT NULL, written BIGINT NOT NULL);
INSERT INTO cluster_clock (id, closed, written) VALUES (1, 0, 0);

-- Findings that Kafka may not have yet, as a JSON array of their messages. due is the earliest of theirs.
CREATE TABLE cluster_outbox (id TEXT PRIMARY KEY, due BIGINT NOT NULL, findings TEXT NOT NULL);
-- A row lives for moments, and compressing it would prolong a tenant's lock.
ALTER TABLE cluster_outbox ALTER findings SET STORAGE EXTERNAL;
