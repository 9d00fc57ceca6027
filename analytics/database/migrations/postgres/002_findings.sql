-- +goose Up
-- How far analytics has read each stream of events.
CREATE TABLE analytics_marks (stream TEXT COLLATE "C" PRIMARY KEY, mark TEXT NOT NULL);

-- A writer of findings locks its tenant's row. No finding before the horizon is kept. tended is when an analytics process last looked in.
CREATE TABLE analytics_tenants (tenant TEXT COLLATE "C" PRIMARY KEY, horizon BIGINT NOT NULL, tended BIGINT NOT NULL DEFAULT 0);

-- terms, phrases, rules and alerts are JSON arrays, and vals and facts are JSON objects. erased is 0, or the time of the erasure.
CREATE TABLE findings (
    tenant TEXT COLLATE "C" NOT NULL,
    id TEXT COLLATE "C" NOT NULL,
    kind TEXT NOT NULL,
    type TEXT NOT NULL,
    at BIGINT NOT NULL,
    due BIGINT NOT NULL,
    late BIGINT NOT NULL,
    erased BIGINT NOT NULL DEFAULT 0,
    imported BIGINT NOT NULL DEFAULT 0,
    queue TEXT COLLATE "C" NOT NULL,
    agent TEXT COLLATE "C" NOT NULL,
    topic TEXT COLLATE "C" NOT NULL,
    contact TEXT COLLATE "C" NOT NULL,
    customer TEXT COLLATE "C" NOT NULL DEFAULT '',
    sender TEXT NOT NULL,
    vals TEXT NOT NULL,
    terms TEXT NOT NULL,
    phrases TEXT NOT NULL DEFAULT '[]',
    rules TEXT NOT NULL DEFAULT '[]',
    alerts TEXT NOT NULL DEFAULT '[]',
    facts TEXT NOT NULL DEFAULT '{}',
    text TEXT NOT NULL DEFAULT '',
    PRIMARY KEY (tenant, id)
);
CREATE INDEX findings_by_time ON findings (tenant, at, id);
CREATE INDEX findings_by_contact ON findings (tenant, contact, at);
CREATE INDEX findings_erased ON findings (tenant, contact) WHERE erased > 0;
CREATE INDEX findings_by_customer ON findings (tenant, customer, kind, at);

-- The sets of labels that are in use, and about when each last was. Those of other systems' records are counted apart.
CREATE TABLE label_sets (
    tenant TEXT COLLATE "C" NOT NULL,
    imported BIGINT NOT NULL,
    labels TEXT COLLATE "C" NOT NULL,
    used BIGINT NOT NULL,
    PRIMARY KEY (tenant, imported, labels)
);

-- Customers' messages that are yet to be checked for an answer.
CREATE TABLE waits (
    tenant TEXT COLLATE "C" NOT NULL,
    at BIGINT NOT NULL,
    contact TEXT COLLATE "C" NOT NULL,
    PRIMARY KEY (tenant, at, contact)
);

-- One for each event and rule. since is the time of the event, and at is when the alert fell due.
CREATE TABLE alerts (
    tenant TEXT COLLATE "C" NOT NULL,
    id TEXT COLLATE "C" NOT NULL,
    event TEXT COLLATE "C" NOT NULL,
    rule TEXT COLLATE "C" NOT NULL,
    contact TEXT COLLATE "C" NOT NULL,
    queue TEXT COLLATE "C" NOT NULL,
    agent TEXT COLLATE "C" NOT NULL,
    since BIGINT NOT NULL,
    at BIGINT NOT NULL,
    acknowledged BIGINT NOT NULL DEFAULT 0,
    acknowledged_by TEXT NOT NULL DEFAULT '',
    PRIMARY KEY (tenant, id)
);
CREATE INDEX alerts_by_time ON alerts (tenant, at, id);
CREATE INDEX alerts_open ON alerts (tenant, at, id) WHERE acknowledged = 0;
CREATE INDEX alerts_by_contact ON alerts (tenant, contact, rule, at);

-- The tenant is empty where a record names none that exists.
CREATE TABLE dead_letters (
    tenant TEXT COLLATE "C" NOT NULL,
    id TEXT COLLATE "C" NOT NULL,
    at BIGINT NOT NULL,
    event TEXT COLLATE "C" NOT NULL,
    source TEXT NOT NULL,
    reason TEXT NOT NULL,
    size BIGINT NOT NULL,
    excerpt TEXT NOT NULL,
    PRIMARY KEY (tenant, id)
);
CREATE INDEX dead_letters_by_time ON dead_letters (tenant, at, id);
