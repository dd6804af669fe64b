"""Changing what a client stored, whatever its format, and seeing all that the index makes of it."""

import json
import shutil
import sqlite3
from contextlib import closing

from sessionbrowser import Library
from sessionbrowser.demo.scribes import scribe_for
from sessionbrowser.model import Kind, Todo
from sessionbrowser.model.export import FORMATS
from tests.support.home import CLIENTS

LINE_CLIENTS = tuple(client for client in CLIENTS if client != "opencode")
QUERIES = ("webhook", "exponential", "pondering", "pytest", "AssertionError", "重试", "retries.py", "jitter")


def clients_that(*abilities):
    return [client for client in CLIENTS if scribe_for(client).can >= set(abilities)]


def write_story(scribe):
    """A session with every kind of record that its client has."""
    if "inject" in scribe.can:
        scribe.inject("The working folder is clean.")
    scribe.prompt("Fix the webhook 重试 logic")
    scribe.shell("pytest -q", "AssertionError: 3 != 5", failed=True)
    scribe.edit("retries.py", "tries = 3\n", "tries = 5\n")
    if "todos" in scribe.can:
        scribe.todos([Todo("Back off", "in_progress")])
    scribe.reply("Use exponential delays.", thinking="pondering")
    if "rewind" in scribe.can:
        scribe.prompt("Try a fixed delay")
        scribe.reply("That floods it.")
        scribe.rewind()
    scribe.prompt("Add jitter")
    scribe.reply("Added.")
    if "compact" in scribe.can:
        scribe.compact("Delays grow now.")
    scribe.title("Retry work")
    return scribe


def change_records(scribe, change):
    """Put `change(data)` in the place of each stored record: a line without its end, or a row's JSON."""
    if scribe.path.suffix != ".db":
        lines = scribe.path.read_bytes().split(b"\n")[:-1]
        scribe.path.write_bytes(b"".join(change(line) + b"\n" for line in lines))
        return
    with closing(sqlite3.connect(scribe.path)) as database, database:
        database.execute("PRAGMA synchronous = OFF")
        for table in ("message", "part"):
            sql = f"SELECT id, CAST(data AS BLOB) FROM {table} WHERE session_id = ? ORDER BY id"
            for id, data in database.execute(sql, (scribe.id,)).fetchall():
                database.execute(
                    f"UPDATE {table} SET data = CAST(? AS TEXT) WHERE id = ?", (change(data), id)
                )
        database.execute("UPDATE event_sequence SET seq = seq + 1 WHERE aggregate_id = ?", (scribe.id,))


def replace_bytes(scribe, old, new):
    change_records(scribe, lambda data: data.replace(old, new))


def delete_session(scribe):
    if scribe.path.suffix != ".db":
        scribe.path.unlink()
        return
    with closing(sqlite3.connect(scribe.path)) as database, database:
        database.execute("DELETE FROM session WHERE id = ?", (scribe.id,))
        for table in ("message", "part", "todo"):
            database.execute(f"DELETE FROM {table} WHERE session_id = ?", (scribe.id,))


def fields_of(value, place=()):
    """The place of every field below a JSON value."""
    items = value.items() if isinstance(value, dict) else enumerate(value) if isinstance(value, list) else ()
    for key, item in items:
        yield (*place, key)
        yield from fields_of(item, (*place, key))


def with_field(data, place, value):
    record = holder = json.loads(data)
    for key in place[:-1]:
        holder = holder[key]
    holder[place[-1]] = value
    return json.dumps(record).encode()


def said(library, session):
    """What the person and the agent said, with `~` before what was rewound."""
    messages = library.transcript(session).messages((Kind.PROMPT, Kind.REPLY), rewound=True)
    return ["~" * message.rewound + message.text for message in messages]


def found(library, query):
    return [hit.session.id for hit in library.search(query)]


def problems(library):
    return [problem for store in library.doctor().stores for problem in store.problems]


def everything(library, queries=QUERIES):
    """Sessions, messages, usage, tool use and search hits, as plain values."""
    sessions = library.sessions(all=True)
    return {
        "sessions": {session.key: session.to_json() for session in sessions},
        "messages": {s.key: [m.to_json() for m in library.messages(s, rewound=True)] for s in sessions},
        "stats": library.stats().to_json(),
        "hits": {query: sorted(hit.session.key for hit in library.search(query)) for query in queries},
    }


def from_scratch(home, queries=QUERIES):
    """The same from a new index, which leaves the usual one alone."""
    cache = home.path / "other-cache"
    shutil.rmtree(cache, ignore_errors=True)
    with Library(home.environment(XDG_CACHE_HOME=str(cache))) as library:
        return everything(library, queries)


def use_in_every_way(library):
    """What `list`, `show`, `search`, `diff`, `info`, `stats` and `export` do, to every session."""
    from sessionbrowser.base.encoding import encode_json

    encode_json(everything(library, QUERIES[:4]))
    for session in library.sessions(all=True):
        encode_json([library.diff(session).to_json(), library.info(session).to_json()])
        for format in FORMATS:
            library.export(session, format).text().encode()
