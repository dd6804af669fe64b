"""The sessions in OpenCode's database.

It also holds logins and share secrets, so no query may go beyond the tables named here.
"""

import sqlite3
from zlib import crc32

from sessionbrowser.repository.activity import Activity
from sessionbrowser.repository.clients.opencode.generation import V1, V2
from sessionbrowser.repository.fields import as_time
from sessionbrowser.repository.formats.sqlite import TYPICAL_SIZE, columns, reading
from sessionbrowser.repository.source import Source

SESSION_TABLES = {V1: "session", V2: "session_v2"}
MESSAGE_TABLES = {V1: "message", V2: "session_message"}

# Whether a turn is under way, and when the last one ended. A declined call ends it with no mark.
_IN_TURN = {
    V1: """SELECT json_extract(data, '$.time.completed') IS NULL OR (
            json_extract(data, '$.finish') = 'tool-calls' AND json_extract(data, '$.error') IS NULL
            AND NOT EXISTS (SELECT 1 FROM part WHERE message_id = message.id AND json_valid(part.data)
                AND json_extract(part.data, '$.state.error') LIKE '%The user %')
        ), json_extract(data, '$.time.completed')
        FROM message WHERE session_id = ? AND json_valid(data) ORDER BY time_created DESC, id DESC LIMIT 1""",
    V2: """SELECT time_busy > coalesce(time_idle, 0) AND 'aborted' IS NOT (
            SELECT CASE WHEN json_valid(data) THEN json_extract(data, '$.error.type') END
            FROM session_message WHERE session_id = session_v2.id ORDER BY seq DESC LIMIT 1
        ), time_idle FROM session_v2 WHERE id = ?""",
}

# What a reader takes from a session's row, of which some changes leave `time_updated` alone.
_STAMPED = ("time_created", "time_archived", "title", "directory", "parent_id", "agent", "share_url")
_STAMPED_JSON = ("metadata", "revert")
_STAMPED_TOTALS = ("tokens_input", "tokens_output")


def scan_database(path: str, name: str, only: str | None = None) -> dict[str, Source]:
    """The sessions by id, or `only` one, each from the latest generation that holds it."""
    found: dict[str, Source] = {}
    with reading(path) as connection:
        for generation, table in SESSION_TABLES.items():
            if not (present := columns(connection, table)):
                continue
            prefix = f"{name}/{table}/"
            query = _listing(connection, generation, present) + " WHERE s.id = ?" * bool(only)
            for id, updated, last, facts in connection.execute(query, [only] if only else []):
                # Version 2 answers an id that only version 1 has by making an empty session with it.
                if type(id) is not str or (last is None and id in found):
                    continue
                stamp = f"{updated}:{last}:{crc32(facts)}"
                modified = updated / 1000 if type(updated) is int else 0.0
                found[id] = Source(prefix + id, path, stamp, TYPICAL_SIZE, modified, [generation, id])
    return found


def _listing(connection: sqlite3.Connection, generation: int, present: set[str]) -> str:
    """A query that costs a few index look-ups for each session, however long the sessions are."""
    messages = MESSAGE_TABLES[generation]
    facts = [f"s.{name}" for name in (*_STAMPED, *_STAMPED_JSON, *_STAMPED_TOTALS) if name in present]
    # Its sequence number moves with every change that the client makes, but an import has none.
    sequence = "NULL"
    if columns(connection, "event_sequence"):
        sequence = "(SELECT seq FROM event_sequence WHERE aggregate_id = s.id)"
    if generation == V2:
        last = f"(SELECT max(seq) FROM {messages} WHERE session_id = s.id)"
        latest = _latest(messages, "seq DESC")
    else:
        last = "(SELECT max(rowid) FROM part WHERE session_id = s.id)"
        latest = f"printf('%s %s', {_latest(messages, 'time_created DESC')}, {_latest('part', 'rowid DESC')})"
    facts.append(f"coalesce({sequence}, {latest})")
    joined = f"CAST(printf('{'%s|' * len(facts)}', {', '.join(facts)}) AS BLOB)"
    return f"SELECT s.id, s.time_updated, {last}, {joined} FROM {SESSION_TABLES[generation]} s"


def _latest(table: str, order: str) -> str:
    return f"(SELECT id || time_updated FROM {table} WHERE session_id = s.id ORDER BY {order} LIMIT 1)"


def activity_of(path: str, generation: int, id: str) -> Activity:
    with reading(path) as connection:
        if generation == V2 and "time_busy" not in columns(connection, SESSION_TABLES[V2]):
            return Activity()
        row = connection.execute(_IN_TURN[generation], (id,)).fetchone()
    return Activity(bool(row[0]), as_time(row[1])) if row else Activity()
