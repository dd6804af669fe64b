"""The index's tables. Raise VERSION with any change to them or to what is pickled into them."""

from sessionbrowser.model import Request

VERSION = 26

QUARTER = 900  # Seconds. Some zones are off by 30 or 45 minutes, so an hour could straddle two days.
REQUEST_COLUMNS = ", ".join(Request._fields)

# What was read from the stores.
_READ = f"""
CREATE TABLE glances (client TEXT PRIMARY KEY, glance TEXT);  -- Its stores, when all was indexed.
CREATE TABLE sources (
    number INTEGER PRIMARY KEY,
    store TEXT NOT NULL,
    key TEXT NOT NULL,
    stamp TEXT NOT NULL,  -- Empty: read it again.
    excluded TEXT,        -- The project for which it is left out.
    UNIQUE (store, key)
);
-- Apart from `sources`, which a scan reads whole.
CREATE TABLE reads (source INTEGER PRIMARY KEY, found BLOB NOT NULL, remarks BLOB, reader BLOB);
CREATE TABLE dependencies (source INTEGER, key TEXT, store TEXT, PRIMARY KEY (source, key)) WITHOUT ROWID;

-- Every copy of every session, as its reader saw it. `session` in other tables is this number.
CREATE TABLE outlines (
    number INTEGER PRIMARY KEY AUTOINCREMENT,  -- Never reused: text rows under an old one are dead.
    source INTEGER NOT NULL,
    slot INTEGER NOT NULL,                     -- Which of the reader's outlines.
    key TEXT,
    fork_of TEXT,                              -- The key of the session whose calls it may have copied.
    pieces INTEGER,
    size INTEGER,
    revision INTEGER,                          -- `writes`, when it was last written.
    settled INTEGER,                           -- 0 until it has been weighed against the others.
    facts BLOB
);
CREATE INDEX outlines_by_source ON outlines (source);
CREATE INDEX outlines_by_key ON outlines (key);
CREATE INDEX outlines_by_fork ON outlines (fork_of) WHERE fork_of IS NOT NULL;
CREATE INDEX outlines_unsettled ON outlines (number) WHERE NOT settled;
-- The large parts of an outline. `seconds` is a JSON list of when it has messages.
CREATE TABLE contents (session INTEGER PRIMARY KEY, seconds TEXT, calls BLOB, entries BLOB);

CREATE TABLE requests (
    session INTEGER, key INTEGER, {REQUEST_COLUMNS},
    lost INTEGER DEFAULT 0,  -- It counts in another session.
    PRIMARY KEY (session, key)
) WITHOUT ROWID;
CREATE INDEX requests_by_key ON requests (key);

-- Titles that a client stored in another session's file, and the messages that they hang on.
CREATE TABLE titles (
    anchor INTEGER, source INTEGER, title TEXT, PRIMARY KEY (anchor, source)
) WITHOUT ROWID;
CREATE INDEX titles_by_source ON titles (source);
CREATE TABLE anchors (
    session INTEGER, anchor INTEGER, place INTEGER, PRIMARY KEY (session, anchor)
) WITHOUT ROWID;
CREATE INDEX anchors_by_anchor ON anchors (anchor);

-- Those that left the list, so that `forget` still knows their ids. It holds none of their text.
CREATE TABLE departed (key TEXT PRIMARY KEY, id, client, project, parent_id, relation) WITHOUT ROWID;

CREATE TABLE notes (key TEXT PRIMARY KEY, note TEXT NOT NULL) WITHOUT ROWID;  -- A copy of the user data's.
"""

# What is worked out from that, and asked by commands.
_LISTED = """
-- The fullest copy of each session, with what a person added: a column for each field of `Session`.
CREATE TABLE sessions (
    number INTEGER PRIMARY KEY,
    key TEXT NOT NULL UNIQUE,
    id TEXT, client TEXT, relation TEXT, parent_id TEXT, parent_client TEXT, parent_key TEXT,
    created REAL, updated REAL,
    archived FLAG, kept FLAG, pinned FLAG, hidden FLAG, throwaway FLAG,
    turns INTEGER, user_prompts INTEGER, messages INTEGER, tool_calls INTEGER,
    tokens INTEGER, token_counts TOKEN_COUNTS TEXT,
    cost_usd REAL, cost_with_subagents_usd REAL, cost_estimated FLAG, unpriced_models JSON_LIST TEXT,
    title TEXT, tags JSON_LIST TEXT,
    folded_title TEXT, folded_project TEXT,  -- SQLite itself folds only ASCII. The title has the tags.
    project TEXT, recorded_project TEXT, repository TEXT, checkout TEXT, worktree TEXT, machine TEXT,
    earlier_checkouts JSON_LIST TEXT,
    project_key TEXT, repository_key TEXT,   -- See `path_key`.
    branch TEXT, agent TEXT, models JSON_LIST TEXT,
    root TEXT, path TEXT, share_url TEXT, version TEXT,
    files_changed JSON_LIST TEXT
);
CREATE INDEX sessions_by_time ON sessions (updated DESC, id);
CREATE INDEX sessions_pinned ON sessions (updated DESC, id) WHERE pinned;
CREATE INDEX sessions_by_project ON sessions (project);
CREATE INDEX sessions_by_id ON sessions (id);
CREATE INDEX sessions_by_parent ON sessions (parent_key) WHERE parent_key IS NOT NULL;
CREATE INDEX sessions_carried_on ON sessions (key, parent_key) WHERE relation != 'subagent';
CREATE INDEX sessions_by_length ON sessions (messages);  -- Each search adds them up.

-- Their titles and folders' names, as `text` has them.
CREATE TABLE names (number INTEGER, place INTEGER, text TEXT, PRIMARY KEY (number, place)) WITHOUT ROWID;

-- The files that they changed: absolute, from the top of the checkout, and by name. See `path_key`.
CREATE TABLE edits (
    session INTEGER, path TEXT, relative TEXT, name TEXT, PRIMARY KEY (session, path)
) WITHOUT ROWID;
CREATE INDEX edits_by_name ON edits (name);

-- Their requests that count. `quarter` is Unix time // QUARTER.
CREATE TABLE usage (
    session INTEGER, quarter INTEGER, model TEXT,
    agent TEXT,          -- Empty: the session's.
    branch TEXT,         -- Likewise.
    requests INTEGER,
    input INTEGER, output INTEGER, reasoning INTEGER, cache_read INTEGER, cache_write INTEGER,
    cost REAL,           -- Null if none of them could be priced.
    estimated INTEGER,   -- How many were priced from their tokens.
    unpriced INTEGER,    -- How many are left out of `cost`.
    PRIMARY KEY (session, quarter, model, agent, branch)
) WITHOUT ROWID;

-- Their live tool calls. One that a fork inherited is only under the session that made it.
CREATE TABLE tool_use (
    session INTEGER, quarter INTEGER, name TEXT, calls INTEGER, failures INTEGER,
    PRIMARY KEY (session, quarter, name)
) WITHOUT ROWID;
"""

# In each of the index's files.
_TEXT = """
-- Contentless: it knows which rows hold a word, and the store supplies the text. `fold` took the accents.
CREATE VIRTUAL TABLE text USING fts5(
    body, content='', columnsize=0, detail=full, tokenize='unicode61 remove_diacritics 0'
);
CREATE VIRTUAL TABLE vocabulary USING fts5vocab(text, row);
-- The words of `vocabulary` that have no digits. That counts each word's rows, so it is slow to go through.
-- A row lists those with the same first three letters, between spaces, so that few rows are gone through.
CREATE TABLE words (start TEXT PRIMARY KEY, list TEXT);
"""

_VECTORS = """
-- By key, so that a session that is read again keeps the vectors of the text that it still has.
CREATE TABLE vectors (key TEXT PRIMARY KEY, session INTEGER, pieces INTEGER, excerpts BLOB);
"""

SESSIONS = f"""
CREATE TABLE meta (name TEXT PRIMARY KEY, value) WITHOUT ROWID;
INSERT INTO meta VALUES
    ('writes', 0),        -- Rises with each source that is written or removed,
    ('revision', 0),      -- and this whenever `sessions` changes.
    ('prices', ''),       -- Which prices and
    ('annotations', ''),  -- which user data the rows were made with.
    ('stale_text', 0),    -- 1 while some file may hold text that the stores no longer have.
    ('purged', 0),
    ('dead_pieces', 0),
    ('tools_revision', -1);
{_READ}
{_LISTED}
{_VECTORS}
{_TEXT}
"""

TOOL_TEXT = f"""
CREATE TABLE done (session INTEGER PRIMARY KEY, pieces INTEGER NOT NULL);
{_TEXT}
"""
