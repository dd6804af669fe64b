import hashlib
import json
import re
import subprocess
import sys

import pytest

from sessionbrowser import Recorder
from sessionbrowser.errors import NotFoundError, StoreError, UsageError
from tests.support.platforms import is_private
from tests.support.recordings import CHECKOUT


def lines(recorder):
    return [json.loads(line) for line in recorder.path.read_bytes().splitlines()]


def test_lines_are_chained_and_lie_where_the_agent_looks(home):
    project = home.project("naïve shop")
    recorder = Recorder(f"{project}/")
    assert not recorder.path.exists()
    first = recorder.record("user", "Fix the login test")
    recorder.set_metadata("title", "Login test")
    second = recorder.record("assistant", [{"type": "text", "text": "Done."}])

    folder = hashlib.sha256(str(project).encode()).hexdigest()[:16]
    assert recorder.path == home.path / ".agent-cli/projects" / folder / f"{recorder.session_id}.jsonl"
    assert is_private(recorder.path)
    prompt, title, reply = lines(recorder)
    assert list(prompt) == ["type", "role", "content", "sessionId", "timestamp", "cwd", "uuid"]
    assert list(title) == ["type", "key", "value", "sessionId", "timestamp"]
    assert (prompt["uuid"], reply["parentUuid"], reply["uuid"]) == (first, first, second)


def test_resuming_restores_messages_metadata_and_the_chain():
    recorder = Recorder(".")
    recorder.set_metadata("step", 1)
    last = recorder.record("user", "one\u2028two")
    recorder.set_metadata("step", {"n": 2})

    resumed = Recorder.resume(recorder.session_id, ".")
    assert resumed.messages == recorder.messages == [{"role": "user", "content": "one\u2028two"}]
    assert resumed.metadata == {"step": {"n": 2}}
    resumed.record("assistant", "three")
    assert lines(recorder)[-1]["parentUuid"] == last


@pytest.mark.parametrize(("lost", "kept"), [(1, ["kept", "登录"]), (30, ["kept"])])
def test_the_next_record_is_not_glued_to_a_cut_line(lost, kept):
    recorder = Recorder(".")
    recorder.record("user", "kept")
    recorder.record("assistant", "登录")
    cut = recorder.path.read_bytes()[:-lost]
    recorder.path.write_bytes(cut)

    Recorder.resume(recorder.session_id, ".").record("user", "after")
    assert recorder.path.read_bytes().startswith(cut + b"\n{")
    assert [m["content"] for m in Recorder.resume(recorder.session_id, ".").messages] == [*kept, "after"]


def test_the_list_is_one_projects_newest_first(home):
    older = home.add_session("Older", client="agent-cli")
    newer = home.add_session("Newer", client="agent-cli")
    home.add_session("Elsewhere", client="agent-cli", project="site")
    Recorder(older.project).set_metadata("title", "No message")
    assert [(s.id, s.title) for s in Recorder.list(older.project)] == [
        (newer.id, "Newer"),
        (older.id, "Older"),
    ]


def test_a_session_in_the_other_layout_is_resumed_in_place(home):
    home.add_recording("agent-cli")
    recorder = Recorder.resume("15eace56-12a2-4080-9188-706396c3a6b4", "/home/dev/projects/my.notes-app v2")
    assert recorder.path.parent.name == "sessions"
    assert recorder.metadata["title"] == "Pinned notes first"


def test_sdk_blocks_and_half_an_emoji_are_recorded():
    class Block:
        def model_dump(self, **options):
            return {"type": "text", "text": "cut \ud83d"}

    recorder = Recorder(".")
    recorder.record("assistant", [Block()])
    assert recorder.messages[0]["content"] == [{"type": "text", "text": "cut \ufffd"}]


@pytest.mark.parametrize(("role", "content"), [("robot", "hi"), ("user", None), ("user", [object()])])
def test_what_cannot_be_recorded_is_refused_and_leaves_nothing(role, content):
    recorder = Recorder(".")
    with pytest.raises(UsageError):
        recorder.record(role, content)
    assert not recorder.messages
    assert not recorder.path.exists()


def test_an_unknown_id_and_an_unwritable_store_name_the_cause(home):
    with pytest.raises(NotFoundError, match="has no session"):
        Recorder.resume("../nope", ".")
    (home.path / ".agent-cli").write_text("a file")
    with pytest.raises(StoreError, match="Cannot write"):
        Recorder(".").record("user", "hi")


def test_the_chat_loop_in_the_docs(home):
    page = (CHECKOUT / "docs" / "python.md").read_text(encoding="utf-8").partition("## Recording")[2]
    example = re.search(r"```python\n(.*?)```", page, re.DOTALL)[1]
    assert len(example.splitlines()) <= 20

    def chat(typed, *arguments):
        return subprocess.run(
            [sys.executable, "-c", example, *arguments],
            input=typed,
            cwd=home.project(),
            env=home.variables | {"PYTHONPATH": str(CHECKOUT)},
            capture_output=True,
            text=True,
            check=True,
        ).stdout

    assert "Message 1 was: hello" in chat("hello\n")
    assert "Message 3 was: again" in chat("again\n", "--resume")
    [session] = Recorder.list(home.project())
    assert "Message 5 was: by id" in chat("by id\n", "--resume", session.id)
