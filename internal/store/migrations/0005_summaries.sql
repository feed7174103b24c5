-- +goose Up
-- What one subject's calls came to in a quarter of an hour. A subject is the
-- whole log, an agent, a server, a tool or a conversation.
CREATE TABLE call_summaries (
    subject  TEXT NOT NULL,
    slot     BIGINT NOT NULL, -- quarters of an hour since 1970
    first_at BIGINT NOT NULL, -- when the first and the last of them started
    last_at  BIGINT NOT NULL,
    calls    BIGINT NOT NULL, -- those that are over
    errors   BIGINT NOT NULL,
    answered BIGINT NOT NULL, -- by their tool, in `took` microseconds together
    took     BIGINT NOT NULL,
    slowest  BIGINT NOT NULL,
    PRIMARY KEY (subject, slot)
);
CREATE INDEX call_summaries_by_age ON call_summaries (slot);

-- The calls that started before this time have been summarised.
CREATE TABLE summarised (until_at BIGINT NOT NULL);
INSERT INTO summarised (until_at) VALUES (0);
