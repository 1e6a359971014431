-- Both SQLite and PostgreSQL run this. Times are milliseconds since 1970 by the
-- database's clock, and structures are JSON text.

CREATE TABLE installation (id TEXT PRIMARY KEY);

CREATE TABLE datasets (
    id      TEXT PRIMARY KEY,
    name    TEXT NOT NULL,
    report  TEXT NOT NULL,
    created BIGINT NOT NULL
);
CREATE INDEX datasets_by_age ON datasets (created, id);

CREATE TABLE jobs (
    id              TEXT PRIMARY KEY,
    kind            TEXT NOT NULL,
    name            TEXT NOT NULL,
    dataset         TEXT NOT NULL,
    model           TEXT NOT NULL,
    plan            TEXT NOT NULL,
    idempotency_key TEXT UNIQUE,
    request_hash    TEXT NOT NULL,
    status          TEXT NOT NULL,
    canceling       BOOLEAN NOT NULL DEFAULT FALSE,
    progress        TEXT NOT NULL DEFAULT '{}',
    result          TEXT NOT NULL DEFAULT 'null',
    error           TEXT NOT NULL DEFAULT '',
    ticket          BIGINT NOT NULL,
    attempt         INTEGER NOT NULL DEFAULT 0,
    worker          TEXT NOT NULL DEFAULT '',
    lease_end       BIGINT NOT NULL DEFAULT 0,
    checkpoints     TEXT NOT NULL DEFAULT '',
    crashes         INTEGER NOT NULL DEFAULT 0,
    lost_workers    INTEGER NOT NULL DEFAULT 0,
    created         BIGINT NOT NULL,
    started         BIGINT NOT NULL DEFAULT 0,
    finished        BIGINT NOT NULL DEFAULT 0
);
CREATE INDEX jobs_by_age ON jobs (created, id);
CREATE INDEX jobs_by_status ON jobs (status);
