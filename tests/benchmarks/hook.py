"""The hook on a 20 MB session of each client. Every timed run has its answer checked."""

import json
import os
import random
import shutil
import sqlite3
import tempfile
import time
from contextlib import closing, contextmanager
from pathlib import Path

from sessionbrowser.demo.scribes import scribe_for
from tests.benchmarks.made_up_sessions import ClaudeSession, ScribedSession
from tests.benchmarks.made_up_text import Language, Project

GIANT_MB = 20
LIMIT_SECONDS = 0.2
USUAL_CALLS = 9  # As in the made-up history.
MANY_CALLS = 60  # Half a megabyte to one.

# The event that brings the block.
EVENTS = {"claude-code": "SessionStart", "codex": "SessionStart", "gemini": "BeforeAgent"}

# Version 2 has a row for each message, with its parts inside.
_VERSION_2 = """
CREATE TABLE session_v2 AS SELECT * FROM session WHERE 0;
CREATE UNIQUE INDEX session_v2_id ON session_v2 (id);
CREATE TABLE session_message (
    id text PRIMARY KEY, session_id text, type text, seq integer, time_created integer, time_updated integer,
    data text);
CREATE UNIQUE INDEX session_message_session_seq_idx ON session_message (session_id, seq);
CREATE TABLE session_part (
    message_id text, session_id text, ordinal integer, type text, call_id text, time_created integer,
    time_updated integer, data text, PRIMARY KEY (message_id, ordinal));
CREATE INDEX session_part_session_message_idx ON session_part (session_id, message_id, ordinal);
"""
_COPY_TO_VERSION_2 = """
INSERT OR REPLACE INTO session_v2 SELECT * FROM session;
INSERT INTO session_message
SELECT id, session_id, data ->> 'role', rowid, time_created, time_updated, CASE data ->> 'role'
    WHEN 'user' THEN json_set(data, '$.text', (SELECT data ->> 'text' FROM part WHERE message_id = m.id))
    ELSE json_set(data, '$.content', (
        SELECT json_group_array(json(data)) FROM part
        WHERE message_id = m.id AND data ->> 'type' NOT LIKE 'step-%')) END
FROM message m WHERE rowid > (SELECT coalesce(max(rowid), 0) FROM session_message);
"""


def hook(bench):
    for label, client, giant in GIANTS:
        with giant(bench, client) as (home, session, path, flush):
            _measure(bench, label, home, session, path, flush)


def _measure(bench, label, home, session, path, flush):
    def send(name):
        event = {"hook_event_name": name, "source": "compact", "session_id": session.id}
        given = json.dumps(event | {"transcript_path": str(path)}).encode()
        return bench.run(home, "sessionbrowser", "hook", session.client, given=given)

    def injects(*texts):
        if session.client == "gemini":  # It gets the block once after each start.
            send("SessionStart")
        run = send(EVENTS.get(session.client, "request"))
        assert all(text in run.output.decode() for text in ("<current_objective>", *texts))
        return run.seconds

    def after_a_turn(calls):
        names = add_turn(session, calls)
        flush()
        return injects(*names)

    injects()
    bench.time(f"`hook`, a {GIANT_MB} MB session of {label} seen before", injects, LIMIT_SECONDS)
    bench.time(
        f"`hook`, {label} after a new turn",
        lambda: after_a_turn(USUAL_CALLS),
        LIMIT_SECONDS,
        min(bench.runs, 15),
    )
    job = f"`hook`, {label} after a turn of {MANY_CALLS} calls"
    bench.time(job, lambda: after_a_turn(MANY_CALLS), LIMIT_SECONDS, runs=min(bench.runs, 5))


def add_turn(session, calls):
    """Returns words that the state must now hold: one from the prompt, and one from the last reply."""
    rng, project = session.rng, session.project
    asked, answered = (f"mooring_{os.urandom(3).hex()}.py" for _ in range(2))
    session.prompt(f"Next task: add a test for the ropes in {asked}. {session.prose(2)}")
    for number in range(calls):
        path = rng.choice(project.paths)
        if number % 3 == 0:
            session.read(path, project.code(150))
        elif number % 6 == 4:
            session.edit(path, project.code(140), 50, 5, project.code(12))
        else:
            session.shell(*project.command(50), failed=number % 9 == 2)
    session.answer(f"I added the test to {answered}. {session.prose(8)}")
    return asked, answered


def _project():
    rng = random.Random(1)
    return rng, Project(rng, Language(rng), "mooring-mast", 5_000)


@contextmanager
def _among_the_history(bench, _client):
    home, truth = bench.home(giant_mb=GIANT_MB)
    (path,) = home.glob(f".claude/projects/*/{truth['giant_id']}.jsonl")
    size, session = path.stat().st_size, ClaudeSession(*_project(), time.time())
    session.begin()
    session.id, session.chinese = truth["giant_id"], False
    with path.open("rb") as file:
        for record in map(json.loads, file):
            session.parent = record.get("uuid", session.parent)
    try:
        with path.open("ab") as session.file:
            yield home, session, path, session.file.flush
    finally:
        os.truncate(path, size)  # The history is kept for the next run.


@contextmanager
def _scribed(bench, client):
    """Where the hook has to look for its session, that is among as many others as the history has."""
    with tempfile.TemporaryDirectory(dir=bench.scratch) as folder:
        home, (rng, project) = Path(folder) / "home", _project()
        if client == "opencode":
            shutil.copytree(bench.home(1, opencode=bench.sessions, session_kb=10)[0], home)
        for number in range(bench.sessions if client == "gemini" else 0):
            scribe_for(client)(home, f"/home/dev/code/p{number % 40}", 1e9, seed=str(number)).prompt("Hello")
        scribe = scribe_for(client)(home, project.cwd, time.time(), seed="giant")
        session = ScribedSession(rng, project, scribe)
        session.chinese = False
        scribe.prompt("Moor the zeppelin at the north mast")
        size = scribe.path.stat().st_size + GIANT_MB * 1e6
        while scribe.path.stat().st_size < size:
            session.write(home, session.size + 100_000, [])
        yield home, session, scribe.path, lambda: None


@contextmanager
def _in_version_2(bench, client):
    with _scribed(bench, client) as (home, session, path, _):

        def copy(first=""):
            with closing(sqlite3.connect(path)) as database:
                database.executescript(first + _COPY_TO_VERSION_2)

        copy(_VERSION_2)
        yield home, session, path, copy


GIANTS = (
    ("Claude Code", "claude-code", _among_the_history),
    ("Codex", "codex", _scribed),
    ("OpenCode 1", "opencode", _scribed),
    ("OpenCode 2", "opencode", _in_version_2),
    ("Gemini CLI", "gemini", _scribed),
    ("Pi", "pi", _scribed),
)
