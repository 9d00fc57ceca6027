-- +goose Up
-- Each minute, hour and day that has a finding. Every change gives it a new, random version.
-- rolled is 1 while its points are those of its findings, and due is the latest of theirs.
CREATE TABLE series_windows (
    tenant TEXT NOT NULL,
    span INTEGER NOT NULL,
    start INTEGER NOT NULL,
    version INTEGER NOT NULL,
    rolled INTEGER NOT NULL,
    due INTEGER NOT NULL,
    PRIMARY KEY (tenant, span, start)
) WITHOUT ROWID;
CREATE INDEX series_windows_stale ON series_windows (tenant, span, start) WHERE rolled = 0;

-- A sheet keeps queues apart, and agents if it has bit 1, and topics if it has bit 2.
CREATE TABLE series_points (
    tenant TEXT NOT NULL,
    span INTEGER NOT NULL,
    start INTEGER NOT NULL,
    sheet INTEGER NOT NULL,
    metric TEXT NOT NULL,
    queue TEXT NOT NULL,
    agent TEXT NOT NULL,
    topic TEXT NOT NULL,
    samples INTEGER NOT NULL,
    total REAL NOT NULL,
    squares REAL NOT NULL,
    lowest REAL NOT NULL,
    highest REAL NOT NULL,
    PRIMARY KEY (tenant, span, start, sheet, metric, queue, agent, topic)
) WITHOUT ROWID;

-- No minute is kept from before minutes, and no hour or day from before hours.
CREATE TABLE series_horizons (tenant TEXT PRIMARY KEY, minutes INTEGER NOT NULL, hours INTEGER NOT NULL);

-- The two sides of each chat, in the reply window's order.
CREATE INDEX findings_asking ON findings (tenant, contact, due, at, id) WHERE late = 0 AND sender = 'customer';
CREATE INDEX findings_answering ON findings (tenant, contact, due, at, id) WHERE late = 0 AND sender IN ('agent', 'bot');
