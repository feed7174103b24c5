-- +goose Up
-- The email of the person who answers for an admin key; empty if the gateway's own key made it.
ALTER TABLE keys ADD COLUMN maker TEXT NOT NULL DEFAULT '';
