-- +goose Up
CREATE TABLE tenants (
    name TEXT PRIMARY KEY
) STRICT;

CREATE TABLE records (
    tenant  TEXT NOT NULL,
    key     TEXT NOT NULL,
    version TEXT NOT NULL,
    value   BLOB NOT NULL,
    PRIMARY KEY (tenant, key)
) STRICT;

-- A tenant's newest entry is never trimmed, so it is also the head.
CREATE TABLE log (
    tenant TEXT NOT NULL,
    seq    INTEGER NOT NULL,
    id     TEXT NOT NULL,
    prev   TEXT NOT NULL,
    writes BLOB,
    events BLOB,
    PRIMARY KEY (tenant, seq)
) STRICT;

CREATE TABLE cursors (
    tenant TEXT NOT NULL,
    reader TEXT NOT NULL,
    seq    INTEGER NOT NULL,
    id     TEXT NOT NULL,
    at     INTEGER NOT NULL, -- when it was set, in microseconds
    PRIMARY KEY (tenant, reader)
) STRICT;
