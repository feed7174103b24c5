-- +goose Up
-- Without these, deleting each agent reads every key, and each server every grant.
CREATE INDEX keys_by_owner ON keys (owner);
CREATE INDEX grants_by_server ON grants (server);
