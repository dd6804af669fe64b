"""What the recordings do not show. The older shapes come from Goose's source."""

import json
import shutil
import sqlite3
from contextlib import closing

from sessionbrowser.model import Kind, Tokens

SESSIONS = ".local/share/goose/sessions"


def write_old_file(home, name, *messages):
    (home.path / SESSIONS).mkdir(parents=True, exist_ok=True)
    header = {"working_dir": "/code", "accumulated_input_tokens": 90, "accumulated_output_tokens": 9}
    lines = [header, *({"role": role, "created": 1750000000, "content": [block]} for role, block in messages)]
    (home.path / SESSIONS / f"{name}.jsonl").write_text("".join(json.dumps(line) + "\n" for line in lines))


def edit(id, outcome, **arguments):
    request = {"status": "success", "value": {"name": "developer__text_editor", "arguments": arguments}}
    yield "assistant", {"type": "toolRequest", "id": id, "toolCall": request}
    yield "user", {"type": "toolResponse", "id": id, "toolResult": outcome}


def test_a_file_from_before_the_database(home):
    twice = [
        {"type": "text", "text": "ok", "annotations": {"audience": [to]}} for to in ("assistant", "user")
    ]
    done, failed = {"status": "success", "value": twice}, {"status": "error", "error": "No such file"}
    write_old_file(
        home,
        "old",
        ("user", {"type": "text", "text": "Fix it"}),
        *edit("1", done, command="write", path="/code/a.py", file_text="x = 1\n"),
        *edit(
            "2",
            done,
            command="str_replace",
            path="/code",
            diff="--- a/b.py\n+++ b/b.py\n@@ -1 +1 @@\n-a\n+b\n",
        ),
        *edit("3", failed, command="str_replace", path="/code/c.py", old_str="a", new_str="b"),
        *edit("4", done, command="view", path="/code/d.py"),
    )
    library = home.library()
    session = library.session("old")
    assert (session.files_changed, session.tokens) == (["a.py", "b.py"], Tokens(90, 9))
    outputs = [message.tool.output for message in library.transcript(session).messages([Kind.TOOL])]
    assert outputs == ["ok", "ok", "No such file", "ok"]


def test_a_file_that_was_imported_counts_once(home):
    home.add_recording("goose-1.52.0")
    alone = home.library().stats().to_json()["tokens"]
    write_old_file(home, "20261229_1", ("user", {"type": "text", "text": "Fix it"}))
    library = home.library()
    assert library.session("20261229_1").title == "Retry backoff"
    assert library.stats().to_json()["tokens"] == alone


def test_another_machine_s_session_with_the_same_id_is_listed_too(home):
    home.add_recording("goose-1.52.0")
    shutil.copytree(home.path / SESSIONS, other := home.path / "laptop" / SESSIONS)
    with closing(sqlite3.connect(other / "sessions.db")) as database, database:
        database.execute("UPDATE sessions SET created_at = '2026-12-29 08:15:00' WHERE id < '20261229_3'")
    home.configure('homes = ["~/laptop"]')
    ids = sorted(session.id for session in home.library().sessions(all=True))
    assert ids == ["20261229_1", "20261229_1@081500", "20261229_2", "20261229_2@081500", "20261229_3"]
