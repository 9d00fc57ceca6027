-- +goose Up
-- How far each stream of events has been read.
CREATE TABLE marks (stream TEXT PRIMARY KEY, mark TEXT NOT NULL);

-- A writer locks its tenant's row. Nothing before the horizon is kept.
CREATE TABLE tenants (
    tenant TEXT PRIMARY KEY,
    earliest INTEGER NOT NULL,
    latest INTEGER NOT NULL,
    horizon INTEGER NOT NULL
);

-- Every column but journal follows from the journal.
CREATE TABLE contacts (
    tenant TEXT NOT NULL,
    id TEXT NOT NULL,
    arrived INTEGER NOT NULL,
    latest INTEGER NOT NULL,
    customer TEXT NOT NULL,
    backwards TEXT NOT NULL,
    talked INTEGER NOT NULL,
    gave_up INTEGER NOT NULL,
    queue TEXT NOT NULL,
    journal TEXT NOT NULL,
    PRIMARY KEY (tenant, id)
);
CREATE INDEX contacts_by_time ON contacts (tenant, arrived, id);
CREATE INDEX contacts_by_customer ON contacts (tenant, customer, gave_up, talked);
CREATE INDEX contacts_by_number ON contacts (tenant, backwards, arrived);
CREATE INDEX contacts_given_up ON contacts (tenant, gave_up, id) WHERE gave_up > 0;

-- The words of each step of a chat's journal that is a message.
CREATE TABLE messages (
    tenant TEXT NOT NULL,
    contact TEXT NOT NULL,
    step TEXT NOT NULL,
    message TEXT NOT NULL,
    PRIMARY KEY (tenant, contact, step)
);

-- Finds a contact by queue, agent, outcome or chat id, and an audit entry by customer.
CREATE TABLE tags (
    tenant TEXT NOT NULL,
    tag TEXT NOT NULL,
    at INTEGER NOT NULL,
    id TEXT NOT NULL,
    PRIMARY KEY (tenant, tag, at, id)
) WITHOUT ROWID;

CREATE TABLE agent_steps (
    tenant TEXT NOT NULL,
    agent TEXT NOT NULL,
    sequence INTEGER NOT NULL,
    at INTEGER NOT NULL,
    since INTEGER NOT NULL,
    state TEXT NOT NULL,
    reason TEXT NOT NULL,
    activity TEXT NOT NULL,
    PRIMARY KEY (tenant, agent, sequence)
) WITHOUT ROWID;

-- Each agent's last step, whose stretch is open and so not yet in the totals.
CREATE TABLE agents (
    tenant TEXT NOT NULL,
    agent TEXT NOT NULL,
    sequence INTEGER NOT NULL,
    at INTEGER NOT NULL,
    since INTEGER NOT NULL,
    state TEXT NOT NULL,
    reason TEXT NOT NULL,
    activity TEXT NOT NULL,
    PRIMARY KEY (tenant, agent)
) WITHOUT ROWID;

-- An agent's stretch of over four hours is kept whole, and not in the totals.
CREATE TABLE long_stretches (
    tenant TEXT NOT NULL,
    until INTEGER NOT NULL,
    agent TEXT NOT NULL,
    since INTEGER NOT NULL,
    state TEXT NOT NULL,
    reason TEXT NOT NULL,
    activity TEXT NOT NULL,
    PRIMARY KEY (tenant, until, agent)
) WITHOUT ROWID;

CREATE TABLE totals (
    tenant TEXT NOT NULL,
    sheet INTEGER NOT NULL,
    span INTEGER NOT NULL,
    start INTEGER NOT NULL,
    name TEXT NOT NULL,
    counts BLOB NOT NULL,
    PRIMARY KEY (tenant, sheet, span, start, name)
) WITHOUT ROWID;

CREATE TABLE gaps (
    tenant TEXT NOT NULL,
    at INTEGER NOT NULL,
    cause TEXT NOT NULL,
    since INTEGER NOT NULL,
    PRIMARY KEY (tenant, at, cause)
) WITHOUT ROWID;

CREATE TABLE audit (
    tenant TEXT NOT NULL,
    at INTEGER NOT NULL,
    id TEXT NOT NULL,
    actor TEXT NOT NULL,
    role TEXT NOT NULL,
    action TEXT NOT NULL,
    target TEXT NOT NULL,
    detail TEXT NOT NULL,
    PRIMARY KEY (tenant, at, id)
);

-- A customer's contacts up to this time are kept without their name or number.
CREATE TABLE erasures (
    tenant TEXT NOT NULL,
    customer TEXT NOT NULL,
    at INTEGER NOT NULL,
    PRIMARY KEY (tenant, customer)
) WITHOUT ROWID;

-- Recordings that are yet to be deleted.
CREATE TABLE discards (
    tenant TEXT NOT NULL,
    id TEXT NOT NULL,
    path TEXT NOT NULL,
    PRIMARY KEY (tenant, id)
);
