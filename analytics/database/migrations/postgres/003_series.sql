-- +goose Up
-- Each minute, hour and day that has a finding. Every change gives it a new, random version.
-- rolled is 1 while its points are those of its findings, and due is the latest of theirs.
CREATE TABLE series_windows (
    tenant TEXT COLLATE "C" NOT NULL,
    span BIGINT NOT NULL,
    start BIGINT NOT NULL,
    version BIGINT NOT NULL,
    rolled BIGINT NOT NULL,
    due BIGINT NOT NULL,
    PRIMARY KEY (tenant, span, start)
);
CREATE INDEX series_windows_stale ON series_windows (tenant, span, start) WHERE rolled = 0;

-- A sheet keeps queues apart, and agents if it has bit 1, and topics if it has bit 2.
CREATE TABLE series_points (
    tenant TEXT COLLATE "C" NOT NULL,
    span BIGINT NOT NULL,
    start BIGINT NOT NULL,
    sheet BIGINT NOT NULL,
    metric TEXT COLLATE "C" NOT NULL,
    queue TEXT COLLATE "C" NOT NULL,
    agent TEXT COLLATE "C" NOT NULL,
    topic TEXT COLLATE "C" NOT NULL,
    samples BIGINT NOT NULL,
    total DOUBLE PRECISION NOT NULL,
    squares DOUBLE PRECISION NOT NULL,
    lowest DOUBLE PRECISION NOT NULL,
    highest DOUBLE PRECISION NOT NULL,
    PRIMARY KEY (tenant, span, start, sheet, metric, queue, agent, topic)
);

-- No minute is kept from before minutes, and no hour or day from before hours.
CREATE TABLE series_horizons (tenant TEXT COLLATE "C" PRIMARY KEY, minutes BIGINT NOT NULL, hours BIGINT NOT NULL);

-- The two sides of each chat, in the reply window's order.
CREATE INDEX findings_asking ON findings (tenant, contact, due, at, id) WHERE late = 0 AND sender = 'customer';
CREATE INDEX findings_answering ON findings (tenant, contact, due, at, id) WHERE late = 0 AND sender IN ('agent', 'bot');
