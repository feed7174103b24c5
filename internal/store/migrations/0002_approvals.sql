-- +goose Up
ALTER TABLE calls ADD COLUMN context TEXT NOT NULL DEFAULT '';
ALTER TABLE calls ADD COLUMN context_size BIGINT NOT NULL DEFAULT 0;
ALTER TABLE calls ADD COLUMN rule TEXT NOT NULL DEFAULT '';
ALTER TABLE calls ADD COLUMN decided_by TEXT NOT NULL DEFAULT '';
ALTER TABLE calls ADD COLUMN decided_at BIGINT;
-- Set while nobody has looked into an unknown outcome that may have changed data.
ALTER TABLE calls ADD COLUMN needs_look BOOLEAN NOT NULL DEFAULT FALSE;
UPDATE calls SET needs_look = TRUE WHERE status = 'unknown';

-- What a call that waited for a person needs beyond its row in the log.
CREATE TABLE approvals (
    call_id     TEXT PRIMARY KEY REFERENCES calls (id) ON DELETE CASCADE,
    agent       TEXT NOT NULL,
    fingerprint TEXT NOT NULL, -- the same for a repeat of the call
    likeness    TEXT NOT NULL, -- the same for its like in any conversation
    key_hash    TEXT NOT NULL,
    expires_at  BIGINT NOT NULL,
    finished_at BIGINT,
    collected   BOOLEAN NOT NULL DEFAULT FALSE, -- the caller has had the outcome
    size        BIGINT NOT NULL,
    address     TEXT NOT NULL, -- digests of what the call was made for
    definition  TEXT NOT NULL,
    session     TEXT NOT NULL,
    context     TEXT NOT NULL, -- whole, and erased when the call is over
    arguments   TEXT NOT NULL
);
CREATE INDEX approvals_by_fingerprint ON approvals (fingerprint);
CREATE INDEX approvals_by_likeness ON approvals (likeness, finished_at);
CREATE INDEX approvals_open_by_agent ON approvals (agent, size) WHERE finished_at IS NULL;
CREATE INDEX approvals_open_by_expiry ON approvals (expires_at) WHERE finished_at IS NULL;

-- A whole result, for a caller who may come back for it.
CREATE TABLE results (
    call_id   TEXT PRIMARY KEY REFERENCES calls (id) ON DELETE CASCADE,
    stored_at BIGINT NOT NULL,
    reason    TEXT NOT NULL,
    result    TEXT NOT NULL
);
CREATE INDEX results_by_age ON results (stored_at);

CREATE TABLE idempotency_keys (
    agent       TEXT NOT NULL,
    key         TEXT NOT NULL,
    fingerprint TEXT NOT NULL,
    call_id     TEXT NOT NULL REFERENCES calls (id) ON DELETE CASCADE,
    stored_at   BIGINT NOT NULL,
    PRIMARY KEY (agent, key)
);
CREATE INDEX idempotency_keys_by_age ON idempotency_keys (stored_at);
CREATE INDEX idempotency_keys_by_call ON idempotency_keys (call_id);

-- The definition that an admin last accepted, or that came while nobody reviewed.
ALTER TABLE tools ADD COLUMN accepted TEXT NOT NULL DEFAULT '';
UPDATE tools SET accepted = COALESCE(definition, '');

CREATE TABLE audit (
    id      TEXT PRIMARY KEY, -- begins with the time
    at      BIGINT NOT NULL,
    actor   TEXT NOT NULL,
    action  TEXT NOT NULL,
    subject TEXT NOT NULL,
    detail  TEXT NOT NULL
);
CREATE INDEX audit_by_subject ON audit (subject, id);

-- Notices that are still to be delivered. One with no target has not yet been
-- handed to the channels.
CREATE TABLE notices (
    id       TEXT NOT NULL,
    target   TEXT NOT NULL,
    event    TEXT NOT NULL,
    subject  TEXT NOT NULL,
    data     TEXT NOT NULL DEFAULT '',
    at       BIGINT NOT NULL,
    attempts BIGINT NOT NULL DEFAULT 0,
    due_at   BIGINT NOT NULL,
    PRIMARY KEY (target, id)
);
ALTER TABLE servers ADD COLUMN announced_offline BOOLEAN NOT NULL DEFAULT FALSE;
