-- +goose Up
-- A snapshot's id names its volume.
CREATE TABLE snapshots (
    id          TEXT PRIMARY KEY,
    computer_id TEXT NOT NULL REFERENCES computers ON DELETE CASCADE,
    value       TEXT NOT NULL
) STRICT;

-- Containers and volumes that nothing else owns. A row is written before its engine is asked to make them,
-- and goes when they are kept or removed. The next daemon removes what is still here.
CREATE TABLE leftovers (
    id        TEXT PRIMARY KEY,
    placement TEXT NOT NULL
) STRICT;
