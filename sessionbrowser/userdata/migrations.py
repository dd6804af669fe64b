"""The format of the user data. Add a step at the end; never change or remove one that was released."""

from sqlite3 import Connection

# The format version is the number of steps that have run. `session` is always a `Session.key`.
MIGRATIONS: tuple[tuple[str, tuple[str, ...]], ...] = (
    (
        "notes_and_keeping",
        (
            "CREATE TABLE migrations (version INTEGER PRIMARY KEY, name TEXT NOT NULL)",
            "CREATE TABLE state (name TEXT PRIMARY KEY, value NOT NULL)",
            """CREATE TABLE tags (
                session TEXT NOT NULL, tag TEXT NOT NULL, hidden INTEGER NOT NULL, UNIQUE (session, tag)
            )""",
            "CREATE TABLE pins (session TEXT PRIMARY KEY)",
            "CREATE TABLE titles (session TEXT PRIMARY KEY, title TEXT NOT NULL)",
            """CREATE TABLE lineage (
                session TEXT PRIMARY KEY,
                parent_client TEXT NOT NULL, parent_id TEXT NOT NULL, relation TEXT NOT NULL, title TEXT
            )""",
            "CREATE TABLE keep_choices (session TEXT PRIMARY KEY, wanted INTEGER NOT NULL)",
        ),
    ),
    (
        "hiding_folders_and_merging",
        (
            "CREATE TABLE hidden (session TEXT PRIMARY KEY)",
            "CREATE TABLE moves (old TEXT PRIMARY KEY, new TEXT NOT NULL, time REAL NOT NULL)",
            "CREATE TABLE work_trees (root TEXT PRIMARY KEY, repository TEXT NOT NULL, name TEXT)",
            # When a note was last set or removed, which decides a merge. `kind` is the note's table.
            """CREATE TABLE changes (
                kind TEXT, session TEXT, tag TEXT, time REAL NOT NULL, PRIMARY KEY (kind, session, tag)
            )""",
        ),
    ),
)


def version_of(connection: Connection) -> int:
    return int(connection.execute("PRAGMA user_version").fetchone()[0])


def latest_version() -> int:
    return len(MIGRATIONS)


def migrate(connection: Connection) -> None:
    """Run the missing steps, inside the caller's transaction."""
    done = version_of(connection)
    for version, (name, statements) in enumerate(MIGRATIONS[done:], done + 1):
        for statement in statements:
            connection.execute(statement)
        connection.execute("INSERT INTO migrations VALUES (?, ?)", (version, name))
        connection.execute(f"PRAGMA user_version = {version}")
