-- +goose Up
CREATE TABLE workflows (
    id          TEXT PRIMARY KEY,
    computer_id TEXT NOT NULL REFERENCES computers ON DELETE CASCADE,
    value       TEXT NOT NULL
) STRICT;
CREATE INDEX workflows_by_computer ON workflows (computer_id);

-- The journal of rows run from files. key is a salted hash of a row's inputs, which are never stored.
CREATE TABLE batch_rows (
    workflow_id TEXT NOT NULL REFERENCES workflows ON DELETE CASCADE,
    batch       INTEGER NOT NULL,
    key         TEXT NOT NULL,
    value       TEXT NOT NULL,
    PRIMARY KEY (workflow_id, batch, key)
) STRICT;
