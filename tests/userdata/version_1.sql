-- User data as format version 1 wrote it. Never change this file: add one for each later version.
PRAGMA user_version = 1;
CREATE TABLE migrations (version INTEGER PRIMARY KEY, name TEXT NOT NULL);
INSERT INTO migrations VALUES (1, 'notes_and_keeping');
CREATE TABLE state (name TEXT PRIMARY KEY, value NOT NULL);
INSERT INTO state VALUES ('keep_offered', 1), ('keep_automatic', 1), ('revision', '5d1f0c9a7e3b2468');
CREATE TABLE tags (session TEXT NOT NULL, tag TEXT NOT NULL, hidden INTEGER NOT NULL, UNIQUE (session, tag));
INSERT INTO tags VALUES
    ('claude-code:14390e78-6cda-4dd9-bf6d-de7cac8c839b', '待复习', 0),
    ('claude-code:14390e78-6cda-4dd9-bf6d-de7cac8c839b', 'billing', 0),
    ('claude-code:14390e78-6cda-4dd9-bf6d-de7cac8c839b', 'hidden', 1);
CREATE TABLE pins (session TEXT PRIMARY KEY);
INSERT INTO pins VALUES ('claude-code:14390e78-6cda-4dd9-bf6d-de7cac8c839b');
CREATE TABLE titles (session TEXT PRIMARY KEY, title TEXT NOT NULL);
INSERT INTO titles VALUES ('claude-code:14390e78-6cda-4dd9-bf6d-de7cac8c839b', 'Rounding, for good');
CREATE TABLE lineage (
    session TEXT PRIMARY KEY,
    parent_client TEXT NOT NULL, parent_id TEXT NOT NULL, relation TEXT NOT NULL, title TEXT
);
INSERT INTO lineage VALUES
    ('claude-code:2fb24d34-0130-4325-8b8e-39fce977fe43', 'codex', 'earlier', 'continuation', 'Carried on');
CREATE TABLE keep_choices (session TEXT PRIMARY KEY, wanted INTEGER NOT NULL);
INSERT INTO keep_choices VALUES ('claude-code:15b5c69d-c3e6-4acc-86c5-d4c099d87500', 0);
