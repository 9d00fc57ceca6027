-- +goose Up
-- How far each stream of events has been read.
CREATE TABLE marks (stream TEXT COLLATE "C" PRIMARY KEY, mark TEXT NOT NULL);

-- A writer locks its tenant's row. Nothing before the horizon is kept.
CREATE TABLE tenants (
    tenant TEXT COLLATE "C" PRIMARY KEY,
    earliest BIGINT NOT NULL,
    latest BIGINT NOT NULL,
    horizon BIGINT NOT NULL
);

-- Every column but journal follows from the journal.
CREATE TABLE contacts (
    tenant TEXT COLLATE "C" NOT NULL,
    id TEXT COLLATE "C" NOT NULL,
    arrived BIGINT NOT NULL,
    latest BIGINT NOT NULL,
    customer TEXT COLLATE "C" NOT NULL,
    backwards TEXT COLLATE "C" NOT NULL,
    talked BIGINT NOT NULL,
    gave_up BIGINT NOT NULL,
    queue TEXT COLLATE "C" NOT NULL,
    journal TEXT NOT NULL,
    PRIMARY KEY (tenant, id)
);
CREATE INDEX contacts_by_time ON contacts (tenant, arrived, id);
CREATE INDEX contacts_by_customer ON contacts (tenant, customer, gave_up, talked);
CREATE INDEX contacts_by_number ON contacts (tenant, backwards, arrived);
CREATE INDEX contacts_given_up ON contacts (tenant, gave_up, id) WHERE gave_up > 0;

-- The words of each step of a chat's journal that is a message.
CREATE TABLE messages (
    tenant TEXT COLLATE "C" NOT NULL,
    contact TEXT COLLATE "C" NOT NULL,
    step TEXT COLLATE "C" NOT NULL,
    message TEXT NOT NULL,
    PRIMARY KEY (tenant, contact, step)
);

-- Finds a contact by queue, agent, outcome or chat id, and an audit entry by customer.
CREATE TABLE tags (
    tenant TEXT COLLATE "C" NOT NULL,
    tag TEXT COLLATE "C" NOT NULL,
    at BIGINT NOT NULL,
    id TEXT COLLATE "C" NOT NULL,
    PRIMARY KEY (tenant, tag, at, id)
);

CREATE TABLE agent_steps (
    tenant TEXT COLLATE "C" NOT NULL,
    agent TEXT COLLATE "C" NOT NULL,
    sequence BIGINT NOT NULL,
    at BIGINT NOT NULL,
    since BIGINT NOT NULL,
    state TEXT NOT NULL,
    reason TEXT NOT NULL,
    activity TEXT NOT NULL,
    PRIMARY KEY (tenant, agent, sequence)
);

-- Each agent's last step, whose stretch is open and so not yet in the totals.
CREATE TABLE agents (
    tenant TEXT COLLATE "C" NOT NULL,
    agent TEXT COLLATE "C" NOT NULL,
    sequence BIGINT NOT NULL,
    at BIGINT NOT NULL,
    since BIGINT NOT NULL,
    state TEXT NOT NULL,
    reason TEXT NOT NULL,
    activity TEXT NOT NULL,
    PRIMARY KEY (tenant, agent)
);

-- An agent's stretch of over four hours is kept whole, and not in the totals.
CREATE TABLE long_stretches (
    tenant TEXT COLLATE "C" NOT NULL,
    until BIGINT NOT NULL,
    agent TEXT COLLATE "C" NOT NULL,
    since BIGINT NOT NULL,
    state TEXT NOT NULL,
    reason TEXT NOT NULL,
    activity TEXT NOT NULL,
    PRIMARY KEY (tenant, until, agent)
);

CREATE TABLE totals (
    tenant TEXT COLLATE "C" NOT NULL,
    sheet BIGINT NOT NULL,
    span BIGINT NOT NULL,
    start BIGINT NOT NULL,
    name TEXT COLLATE "C" NOT NULL,
    counts BYTEA NOT NULL,
    PRIMARY KEY (tenant, sheet, span, start, name)
);

CREATE TABLE gaps (
    tenant TEXT COLLATE "C" NOT NULL,
    at BIGINT NOT NULL,
    cause TEXT COLLATE "C" NOT NULL,
    since BIGINT NOT NULL,
    PRIMARY KEY (tenant, at, cause)
);

CREATE TABLE audit (
    tenant TEXT COLLATE "C" NOT NULL,
    at BIGINT NOT NULL,
    id TEXT COLLATE "C" NOT NULL,
    actor TEXT NOT NULL,
    role TEXT NOT NULL,
    action TEXT NOT NULL,
    target TEXT NOT NULL,
    detail TEXT NOT NULL,
    PRIMARY KEY (tenant, at, id)
);

-- A customer's contacts up to this time are kept without their name or number.
CREATE TABLE erasures (
    tenant TEXT COLLATE "C" NOT NULL,
    customer TEXT COLLATE "C" NOT NULL,
    at BIGINT NOT NULL,
    PRIMARY KEY (tenant, customer)
);

-- Recordings that are yet to be deleted.
CREATE TABLE discards (
    tenant TEXT COLLATE "C" NOT NULL,
    id TEXT COLLATE "C" NOT NULL,
    path TEXT NOT NULL,
    PRIMARY KEY (tenant, id)
);
