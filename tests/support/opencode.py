"""Reading an OpenCode store without the index, and changing its rows as the client would."""

import json
import sqlite3
from contextlib import closing

from sessionbrowser.repository.clients.opencode.store import OpenCodeStore
from sessionbrowser.repository.transcript import StoredTranscript

FILES, V1, V2, UPGRADED = "opencode-1.0.185", "opencode-1.19.5", "opencode-2.2.5", "opencode-2.2.5-upgraded"
IMPORTER = """
import json, os, shutil, sqlite3, sys
if sys.argv[1] == "--version":
    sys.exit(print(VERSION))
shutil.copy(sys.argv[-1], os.path.expanduser("~/imported.json"))
export = json.load(open(sys.argv[-1]))
info, v2 = export["info"], VERSION.startswith("2")
assert sys.argv[1:-1] == (["session", "import", "--standalone"] if v2 else ["import"])
database = sqlite3.connect(os.path.expanduser("~/.local/share/opencode/opencode.db"))
database.execute(
    f"INSERT INTO {'session_v2' if v2 else 'session'} (id, project_id, slug, directory, title, version,"
    "agent, metadata, time_created, time_updated) VALUES (?, '', '', ?, ?, ?, ?, ?, ?, ?)",
    (info["id"], os.getcwd(), info["title"], VERSION, info.get("agent"), json.dumps(info.get("metadata")),
     *info["time"].values()))
for seq, message in enumerate(export["messages"] if KEEPS_MESSAGES else []):
    data = message.get("info", message)
    row = (data["id"], info["id"], *([data["type"], seq] if v2 else []), data["time"]["created"], 0)
    table, row = "session_message" if v2 else "message", (*row, json.dumps(data))
    database.execute(f"INSERT INTO {table} VALUES ({','.join('?' * len(row))})", row)
    for part in message.get("parts", []):
        row = (part["id"], part["messageID"], part["sessionID"], json.dumps(part))
        database.execute("INSERT INTO part VALUES (?, ?, ?, 0, 0, ?)", row)
database.commit()
"""


def add_importer(home, recording=V1, keeps_messages=True):
    """A stand-in for the `import` of the version that wrote a recording. The database must exist."""
    version = recording.removeprefix("opencode-")
    home.add_program("opencode", f"VERSION, KEEPS_MESSAGES = {version!r}, {keeps_messages}\n{IMPORTER}")


def store_in(home, **variables):
    environment = home.environment(**variables)
    return OpenCodeStore(OpenCodeStore.default_roots(environment)[0], environment)


def read(store, source, reader=None):
    """The transcript, with its `reader` and the session's own `requests`. None for an empty session."""
    reader = reader or store.reader(source)
    reader.read(store, source)
    [outline] = reader.outlines
    session = outline.summarise(store.client, source.path, source.modified)
    if session is None:
        return None
    transcript = StoredTranscript(session, outline.entries, store, source)
    transcript.reader = reader
    transcript.requests = [request for request in outline.requests.values() if not request.inherited]
    return transcript


def read_all(store):
    found = (read(store, source) for source in store.scan([]))
    return {transcript.session.id: transcript for transcript in found if transcript is not None}


def titled(store, title):
    return next(found for found in read_all(store).values() if found.session.title == title)


def shown(transcript):
    return [(message.kind, message.text) for message in transcript.messages()]


def sql(path, statement, *values):
    values = [json.dumps(value) if isinstance(value, dict | list) else value for value in values]
    with closing(sqlite3.connect(path)) as database, database:
        return database.execute(statement, values).fetchall()


def add_message(scribe, info, *parts):
    """A version 1 message, with the session's own row left alone. Returns its id."""
    now = round(scribe.tick() * 1000)
    id, info = f"msg_{now}", {"time": {"created": now}} | info
    sql(scribe.path, "INSERT INTO message VALUES (?, ?, ?, ?, ?)", id, scribe.id, now, now, info)
    for number, part in enumerate(parts):
        row = (f"prt_{now}{number}", id, scribe.id, now, now, part)
        sql(scribe.path, "INSERT INTO part VALUES (?, ?, ?, ?, ?, ?)", *row)
    return id


def add_row(transcript, type, **data):
    """A version 2 message, at the end of a session. Returns its id."""
    path, session = transcript.source.path, transcript.session.id
    [(seq, now)] = sql(path, "SELECT max(seq) + 1, max(time_created) + 1000 FROM session_message")
    row = (f"msg_{seq}", session, type, seq, now, now, {"time": {"created": now}} | data)
    sql(path, "INSERT INTO session_message VALUES (?, ?, ?, ?, ?, ?, ?)", *row)
    return row[0]


def tool_part(name, arguments, status="completed", output="", **metadata):
    state = {"status": status, "input": arguments, "output": output, "metadata": metadata}
    return {"type": "tool", "tool": name, "callID": f"call_{name}", "state": state}
