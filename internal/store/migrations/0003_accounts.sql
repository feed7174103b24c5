-- +goose Up
CREATE TABLE users (
    id         TEXT PRIMARY KEY,
    email      TEXT NOT NULL UNIQUE, -- in lower case
    role       TEXT NOT NULL,
    password   TEXT NOT NULL, -- an Argon2id hash; empty if nobody can sign in with one
    created_at BIGINT NOT NULL
);

CREATE TABLE sessions (
    hash       TEXT PRIMARY KEY,
    user_id    TEXT NOT NULL REFERENCES users (id) ON DELETE CASCADE,
    expires_at BIGINT NOT NULL
);

-- A link lets whoever holds it make an account, or set a password.
CREATE TABLE links (
    id         TEXT PRIMARY KEY,
    hash       TEXT NOT NULL UNIQUE,
    purpose    TEXT NOT NULL,
    email      TEXT NOT NULL,
    role       TEXT NOT NULL,
    maker      TEXT NOT NULL,
    expires_at BIGINT NOT NULL
);

-- An admin key may do what the person who made it could.
ALTER TABLE keys ADD COLUMN role TEXT NOT NULL DEFAULT '';
UPDATE keys SET role = 'owner' WHERE kind = 'admin';
