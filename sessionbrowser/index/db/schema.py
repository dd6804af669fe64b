"""The index's tables. Raise VERSION with any change to them or to what is pickled into them."""

VERSION = 17

QUARTER = 900  # Seconds. Some zones are off by 30 or 45 minutes, so an hour could straddle two days.

# Contentless: it knows which rows hold a word, and the store supplies the text.
_TEXT = """
CREATE VIRTUAL TABLE text USING fts5(
    body, content='', columnsize=0, detail=full, tokenize='unicode61 remove_diacritics 2'
);
CREATE VIRTUAL TABLE vocabulary USING fts5vocab(text, row);
"""

SESSIONS = f"""
CREATE TABLE meta (name TEXT PRIMARY KEY, value) WITHOUT ROWID;
INSERT INTO meta VALUES ('revision', 0), ('dead_pieces', 0), ('prices', ''), ('tools_revision', -1);

CREATE TABLE sources (
    number INTEGER PRIMARY KEY,
    store TEXT NOT NULL,
    key TEXT NOT NULL,
    stamp TEXT NOT NULL,
    UNIQUE (store, key)
);
-- Apart from `sources`, which every command reads whole.
CREATE TABLE reads (source INTEGER PRIMARY KEY, found BLOB NOT NULL, remarks BLOB, reader BLOB);
CREATE TABLE dependencies (source INTEGER, key TEXT, store TEXT, PRIMARY KEY (source, key)) WITHOUT ROWID;

CREATE TABLE sessions (
    number INTEGER PRIMARY KEY AUTOINCREMENT,  -- Never reused: text rows under an old one are dead.
    source INTEGER NOT NULL,
    slot INTEGER NOT NULL,                     -- Which of the reader's outlines.
    key TEXT NOT NULL,
    parent_key TEXT,                           -- Of a fork.
    pieces INTEGER NOT NULL,
    size INTEGER NOT NULL,
    settled INTEGER NOT NULL,                  -- 0 until it has been weighed against the others.
    shown INTEGER NOT NULL DEFAULT 0,          -- 0 for a second copy of a session.
    revision INTEGER NOT NULL DEFAULT 0,
    updated REAL,
    heading BLOB,
    names BLOB,                                -- Title with tags, folder and id: folded, between NULs.
    summary BLOB                               -- The Session that a list shows.
);
CREATE INDEX sessions_by_source ON sessions (source);
CREATE INDEX sessions_by_time ON sessions (updated, heading, shown) WHERE shown;
CREATE INDEX sessions_by_name ON sessions (names, shown) WHERE shown;
CREATE INDEX sessions_by_key ON sessions (key);
CREATE INDEX sessions_by_parent ON sessions (parent_key) WHERE parent_key IS NOT NULL;
CREATE INDEX sessions_unsettled ON sessions (number) WHERE NOT settled;
CREATE TABLE outlines (session INTEGER PRIMARY KEY, facts BLOB NOT NULL, entries BLOB NOT NULL);

CREATE TABLE requests (
    session INTEGER PRIMARY KEY,
    lost BLOB,  -- The keys of those that count in another session.
    held BLOB NOT NULL
);
CREATE TABLE request_keys (key INTEGER, session INTEGER, PRIMARY KEY (key, session)) WITHOUT ROWID;

-- The counted requests of the sessions that are shown. `quarter` is Unix time // QUARTER.
CREATE TABLE usage (
    session INTEGER, quarter INTEGER, model TEXT,
    agent TEXT,          -- Empty: the session's.
    requests INTEGER,
    input INTEGER, output INTEGER, reasoning INTEGER, cache_read INTEGER, cache_write INTEGER,
    cost REAL,           -- Null if none of them could be priced.
    estimated INTEGER,   -- How many were priced from their tokens.
    unpriced INTEGER,    -- How many are left out of `cost`.
    PRIMARY KEY (session, quarter, model, agent)
) WITHOUT ROWID;

-- Live tool calls. One that a fork inherited is only under the session that made it.
CREATE TABLE tool_use (
    session INTEGER, quarter INTEGER, name TEXT, calls INTEGER, failures INTEGER,
    PRIMARY KEY (session, quarter, name)
) WITHOUT ROWID;

-- Conversation that was left for the first search to index, as a list or a total needs none of it.
CREATE TABLE waiting_text (session INTEGER NOT NULL, texts BLOB NOT NULL);

-- Titles that a client stored in another session's file, and the messages that they hang on.
CREATE TABLE titles (
    anchor INTEGER, source INTEGER, title TEXT, PRIMARY KEY (anchor, source)
) WITHOUT ROWID;
CREATE INDEX titles_by_source ON titles (source);
CREATE TABLE anchors (
    session INTEGER, anchor INTEGER, place INTEGER, PRIMARY KEY (session, anchor)
) WITHOUT ROWID;
CREATE INDEX anchors_by_anchor ON anchors (anchor);
{_TEXT}
"""

TOOL_TEXT = f"""
CREATE TABLE done (session INTEGER PRIMARY KEY, pieces INTEGER NOT NULL);
{_TEXT}
"""
