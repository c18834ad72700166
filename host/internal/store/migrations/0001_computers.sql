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

-- A connection has either one computer or a fleet's scope.
CREATE TABLE connections (
    id          TEXT PRIMARY KEY,
    computer_id TEXT REFERENCES computers ON DELETE CASCADE,
    fleet       TEXT,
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
-- hash chains a row's intent to the row before; seal binds its outcome to that hash.
CREATE TABLE activity (
    id            INTEGER PRIMARY KEY AUTOINCREMENT,
    at            INTEGER NOT NULL,
    computer_id   TEXT NOT NULL,
    actor         TEXT NOT NULL,
    connection_id TEXT NOT NULL,
    task_id       TEXT NOT NULL,
    tool          TEXT NOT NULL,
    detail        TEXT NOT NULL,
    acting        INTEGER NOT NULL,
    outcome       TEXT NOT NULL,
    microseconds  INTEGER NOT NULL,
    effects       TEXT NOT NULL,
    hash          BLOB NOT NULL,
    seal          BLOB NOT NULL
) STRICT;
CREATE INDEX activity_by_computer ON activity (computer_id, id);
CREATE INDEX activity_by_task ON activity (task_id, id) WHERE task_id != '';
CREATE INDEX activity_running ON activity (id) WHERE outcome = 'running';

-- One row: how much of the log is kept, and the last row that was dropped, where the chain now begins.
CREATE TABLE retention (
    days      INTEGER NOT NULL,
    rows      INTEGER NOT NULL,
    base_id   INTEGER NOT NULL,
    base_hash BLOB NOT NULL
) STRICT;
INSERT INTO retention VALUES (90, 1000000, 0, x'');

CREATE TABLE tasks (
    id          TEXT PRIMARY KEY,
    computer_id TEXT NOT NULL REFERENCES computers ON DELETE CASCADE,
    value       TEXT NOT NULL
) STRICT;
CREATE INDEX tasks_by_computer ON tasks (computer_id);

CREATE TABLE questions (
    id          TEXT PRIMARY KEY,
    computer_id TEXT NOT NULL REFERENCES computers ON DELETE CASCADE,
    value       TEXT NOT NULL
) STRICT;
CREATE INDEX questions_by_computer ON questions (computer_id);

-- The id is the computer's.
CREATE TABLE consents (
    id          TEXT PRIMARY KEY,
    computer_id TEXT NOT NULL REFERENCES computers ON DELETE CASCADE,
    value       TEXT NOT NULL
) STRICT;
