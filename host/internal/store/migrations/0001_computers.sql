-- +goose Up
CREATE TABLE computers (
    id           TEXT PRIMARY KEY,
    workspace_id TEXT NOT NULL,
    name         TEXT NOT NULL UNIQUE COLLATE NOCASE,
    created_at   INTEGER NOT NULL,
    chosen       INTEGER NOT NULL DEFAULT 0,
    config       TEXT NOT NULL,
    placement    TEXT NOT NULL
) STRICT;

CREATE TABLE connections (
    id          TEXT PRIMARY KEY,
    computer_id TEXT NOT NULL REFERENCES computers ON DELETE CASCADE,
    label       TEXT NOT NULL,
    access      TEXT NOT NULL,
    token_hash  BLOB NOT NULL,
    created_at  INTEGER NOT NULL,
    revoked_at  INTEGER
) STRICT;

CREATE TABLE owner_tokens (
    token_hash BLOB PRIMARY KEY,
    expires_at INTEGER NOT NULL
) STRICT;

-- The log outlives the computers and connections that it names.
CREATE TABLE activity (
    id            INTEGER PRIMARY KEY AUTOINCREMENT,
    at            INTEGER NOT NULL,
    computer_id   TEXT NOT NULL,
    actor         TEXT NOT NULL,
    connection_id TEXT NOT NULL,
    tool          TEXT NOT NULL,
    detail        TEXT NOT NULL,
    acting        INTEGER NOT NULL,
    outcome       TEXT NOT NULL,
    microseconds  INTEGER NOT NULL
) STRICT;
CREATE INDEX activity_by_computer ON activity (computer_id, id);
CREATE INDEX activity_running ON activity (id) WHERE outcome = 'running';
