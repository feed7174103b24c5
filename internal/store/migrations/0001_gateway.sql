-- One schema serves SQLite and PostgreSQL. Times are microseconds since 1970.
-- A spec is the object's JSON as toolgate.yaml has it, without its secrets.

-- +goose Up
CREATE TABLE properties (
    name  TEXT PRIMARY KEY,
    value TEXT NOT NULL
);

CREATE TABLE credentials (
    name   TEXT PRIMARY KEY,
    spec   TEXT NOT NULL,
    secret BYTEA NOT NULL -- sealed with the secret key
);

CREATE TABLE servers (
    name          TEXT PRIMARY KEY,
    spec          TEXT NOT NULL,
    credential    TEXT REFERENCES credentials (name),
    disabled      BOOLEAN NOT NULL DEFAULT FALSE,
    online        BOOLEAN NOT NULL DEFAULT FALSE,
    reason        TEXT NOT NULL DEFAULT '',
    lost_at       BIGINT,
    tools_version BIGINT NOT NULL DEFAULT 0 -- rises with each change to its tools
);

-- A tool that its server no longer lists keeps its row, without a definition,
-- so that its function name never passes to another tool.
CREATE TABLE tools (
    server     TEXT NOT NULL REFERENCES servers (name) ON DELETE CASCADE,
    name       TEXT NOT NULL,
    function   TEXT UNIQUE,
    prefix     TEXT NOT NULL DEFAULT '', -- what the function name was made with
    position   BIGINT NOT NULL,
    definition TEXT,
    withheld   TEXT NOT NULL,
    mended     TEXT NOT NULL,
    PRIMARY KEY (server, name)
);

CREATE TABLE agents (
    name TEXT PRIMARY KEY,
    spec TEXT NOT NULL
);

CREATE TABLE grants (
    agent  TEXT NOT NULL REFERENCES agents (name) ON DELETE CASCADE,
    server TEXT NOT NULL REFERENCES servers (name) ON DELETE CASCADE,
    tool   TEXT NOT NULL,
    spec   TEXT NOT NULL,
    PRIMARY KEY (agent, server, tool)
);

CREATE TABLE keys (
    id         TEXT PRIMARY KEY,
    kind       TEXT NOT NULL,
    owner      TEXT NOT NULL,
    name       TEXT NOT NULL,
    hash       TEXT NOT NULL UNIQUE,
    declared   BOOLEAN NOT NULL,
    created_at BIGINT NOT NULL,
    revoked_at BIGINT
);

CREATE TABLE conversations (
    agent   TEXT NOT NULL REFERENCES agents (name) ON DELETE CASCADE,
    id      TEXT NOT NULL,
    context TEXT NOT NULL,
    used_at BIGINT NOT NULL,
    PRIMARY KEY (agent, id)
);
CREATE INDEX conversations_by_use ON conversations (used_at);

-- A call's id begins with its start time, so the key orders the log.
CREATE TABLE calls (
    id             TEXT PRIMARY KEY,
    agent          TEXT NOT NULL,
    admin          TEXT NOT NULL,
    conversation   TEXT NOT NULL,
    door           TEXT NOT NULL,
    server         TEXT NOT NULL,
    tool           TEXT NOT NULL,
    status         TEXT NOT NULL,
    reason         TEXT NOT NULL,
    arguments      TEXT NOT NULL,
    arguments_size BIGINT NOT NULL,
    result         TEXT NOT NULL,
    result_size    BIGINT NOT NULL,
    started_at     BIGINT NOT NULL,
    finished_at    BIGINT
);
CREATE INDEX calls_by_agent ON calls (agent, id);
CREATE INDEX calls_by_server ON calls (server, id);
CREATE INDEX calls_by_status ON calls (status, id) WHERE status <> 'ok';

-- Counts outlive the log.
CREATE TABLE call_counts (
    server  TEXT NOT NULL,
    day     BIGINT NOT NULL, -- days since 1970, in UTC
    tool    TEXT NOT NULL,
    status  TEXT NOT NULL,
    calls   BIGINT NOT NULL,
    last_at BIGINT NOT NULL,
    PRIMARY KEY (server, day, tool, status)
);
