-- +goose Up
-- How far analytics has read each stream of events.
CREATE TABLE analytics_marks (stream TEXT PRIMARY KEY, mark TEXT NOT NULL);

-- A writer of findings locks its tenant's row. No finding before the horizon is kept. tended is when an analytics process last looked in.
CREATE TABLE analytics_tenants (tenant TEXT PRIMARY KEY, horizon INTEGER NOT NULL, tended INTEGER NOT NULL DEFAULT 0);

-- terms, phrases, rules and alerts are JSON arrays, and vals and facts are JSON objects. erased is 0, or the time of the erasure.
CREATE TABLE findings (
    tenant TEXT NOT NULL,
    id TEXT NOT NULL,
    kind TEXT NOT NULL,
    type TEXT NOT NULL,
    at INTEGER NOT NULL,
    due INTEGER NOT NULL,
    late INTEGER NOT NULL,
    erased INTEGER NOT NULL DEFAULT 0,
    imported INTEGER NOT NULL DEFAULT 0,
    queue TEXT NOT NULL,
    agent TEXT NOT NULL,
    topic TEXT NOT NULL,
    contact TEXT NOT NULL,
    customer TEXT NOT NULL DEFAULT '',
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
    tenant TEXT NOT NULL,
    imported INTEGER NOT NULL,
    labels TEXT NOT NULL,
    used INTEGER NOT NULL,
    PRIMARY KEY (tenant, imported, labels)
);

-- Customers' messages that are yet to be checked for an answer.
CREATE TABLE waits (
    tenant TEXT NOT NULL,
    at INTEGER NOT NULL,
    contact TEXT NOT NULL,
    PRIMARY KEY (tenant, at, contact)
);

-- One for each event and rule. since is the time of the event, and at is when the alert fell due.
CREATE TABLE alerts (
    tenant TEXT NOT NULL,
    id TEXT NOT NULL,
    event TEXT NOT NULL,
    rule TEXT NOT NULL,
    contact TEXT NOT NULL,
    queue TEXT NOT NULL,
    agent TEXT NOT NULL,
    since INTEGER NOT NULL,
    at INTEGER NOT NULL,
    acknowledged INTEGER NOT NULL DEFAULT 0,
    acknowledged_by TEXT NOT NULL DEFAULT '',
    PRIMARY KEY (tenant, id)
);
CREATE INDEX alerts_by_time ON alerts (tenant, at, id);
CREATE INDEX alerts_open ON alerts (tenant, at, id) WHERE acknowledged = 0;
CREATE INDEX alerts_by_contact ON alerts (tenant, contact, rule, at);

-- The tenant is empty where a record names none that exists.
CREATE TABLE dead_letters (
    tenant TEXT NOT NULL,
    id TEXT NOT NULL,
    at INTEGER NOT NULL,
    event TEXT NOT NULL,
    source TEXT NOT NULL,
    reason TEXT NOT NULL,
    size INTEGER NOT NULL,
    excerpt TEXT NOT NULL,
    PRIMARY KEY (tenant, id)
);
CREATE INDEX dead_letters_by_time ON dead_letters (tenant, at, id);
