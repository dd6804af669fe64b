import pickle

import pytest

from sessionbrowser.model import FileEdit, Kind, Replacement, Todo
from sessionbrowser.repository.formats.jsonl import Rewritten
from tests.support.opencode import (
    UPGRADED,
    V2,
    add_message,
    add_row,
    read,
    read_all,
    shown,
    sql,
    store_in,
    titled,
    tool_part,
)

USER, ASSISTANT = {"role": "user"}, {"role": "assistant", "modelID": "m", "finish": "stop"}


@pytest.fixture
def scribe(home):
    return home.add_session("Hello", client="opencode")


@pytest.fixture
def now(home, scribe):
    """Reads the session as it is now, with a new reader or by going on from an earlier transcript."""

    def read_now(earlier=None):
        store = store_in(home)
        [source] = [source for source in store.scan([]) if source.details[1] == scribe.id]
        return read(store, source, earlier and pickle.loads(pickle.dumps(earlier.reader)))

    return read_now


def text(words, **fields):
    return {"type": "text", "text": words, **fields}


def edits(transcript):
    return [edit for call in transcript.messages([Kind.TOOL]) for edit in call.tool.edits]


def test_everything_that_the_scribe_writes_reads_back(home, scribe, now):
    scribe.inject("A reminder")
    scribe.edit("a.py", None, "one\ntwo\n")
    scribe.edit("a.py", "one\ntwo\n", "one\n2\n")
    scribe.edit("b.py", "x\n", "y\n", failed=True)
    scribe.edit("c.py", "x\n", None)
    scribe.todos([Todo("Ship", "pending")])
    scribe.compact("So far")
    child = scribe.subagent("Look", "Find it", "Found")
    fork = scribe.fork()
    fork.prompt("Another way")
    fork.reply("Yes")
    transcript, found = now(), read_all(store_in(home))
    assert [(edit.before, edit.after) for edit in edits(transcript)] == [
        (None, "one\ntwo\n"),
        ("one\ntwo\n", "one\n2\n"),
        ("x\n", None),
    ]
    assert (transcript.session.user_prompts, transcript.todos) == (1, [Todo("Ship", "pending")])
    assert found[child.id].session.parent_id == scribe.id
    for each in (scribe, fork):
        assert sum(sum(request[2:7]) for request in found[each.id].requests) == each.spent.total


def test_a_running_session_gives_only_what_changed(scribe, now):
    id = add_message(scribe, ASSISTANT, text("Looking"), tool_part("bash", {"command": "ls"}, "running"))
    earlier = now()
    assert earlier[-1].tool.output is None
    earlier.reader.outlines[0].fresh_text.clear()
    finished = tool_part("bash", {"command": "ls"}, output="no", exit=2)
    sql(scribe.path, "UPDATE part SET data = ? WHERE message_id = ? AND data LIKE '%running%'", finished, id)
    sql(scribe.path, "UPDATE message SET data = json_set(data, '$.summary', json('{}'))")
    scribe.reply("It failed")
    later = now(earlier)
    assert [words for _, _, words in later.reader.outlines[0].fresh_text] == ["It failed"]
    assert (later.session, list(later.messages())) == (now().session, list(now().messages()))
    assert (later[-2].tool.output, later[-2].tool.failed) == ("no", True)


def test_an_undo_is_rewound_until_the_next_prompt_deletes_it(scribe, now):
    scribe.prompt("Wrong")
    scribe.reply("Oops")
    earlier = now()
    scribe.rewind()
    pending = now(earlier)
    assert [message.rewound for message in pending.messages(rewound=True)] == [False, False, True, True]
    assert len(pending.requests) == 2
    scribe.prompt("Right")
    with pytest.raises(Rewritten):
        now(pending)
    assert [words for _, words in shown(now())] == ["Hello", "Done.", "Right"]


def test_an_undo_can_start_within_a_message(scribe, now):
    id = add_message(scribe, ASSISTANT, text("Kept"), text("Undone"))
    sql(scribe.path, "UPDATE session SET revert = ?", {"messageID": id, "partID": now()[-1].id})
    assert shown(now())[-1] == (Kind.REPLY, "Kept")


def test_a_typed_command_is_neither_prompt_nor_tool_call(scribe, now):
    add_message(scribe, USER, text("The user ran a tool", synthetic=True))
    add_message(scribe, {"role": "assistant"}, tool_part("bash", {"command": "ls"}, output="a.py"))
    transcript = now()
    assert (transcript[-1].kind, transcript[-1].tool.output) == (Kind.SHELL, "a.py")
    assert (transcript.session.user_prompts, transcript.session.tool_calls) == (1, 0)


def test_images_are_placeholders(scribe, now):
    image = {"type": "file", "mime": "image/png", "url": "data:image/png;base64," + "A" * 9_999}
    add_message(scribe, USER, text("See"), image)
    call = tool_part("read", {"filePath": "a.png"}, output="Read")
    call["state"]["attachments"] = [image]
    add_message(scribe, ASSISTANT, call)
    assert (now()[-2].text, now()[-1].tool.output) == ("See\n[image]", "Read\n[image]")


def test_bad_rows_are_reported_and_the_rest_loads(scribe, now):
    odd = {"time": [], "tokens": "many", "error": 5, "modelID": {}}
    add_message(scribe, ASSISTANT | odd, "{broken", [], {"type": "hologram"}, {"type": "tool", "state": 1})
    id = add_message(scribe, USER, b'{"type": "text", "text": "caf\xff \\ud83d"}')
    sql(scribe.path, "UPDATE message SET data = 'null' WHERE id = ?", id)
    sql(scribe.path, "UPDATE session SET title = CAST(x'61ff' AS TEXT), metadata = '{', share_url = 'u'")
    transcript = now()
    assert (transcript.session.title, transcript.session.share_url) == ("a\ufffd", "u")
    assert shown(transcript)[-1] == (Kind.PROMPT, "caf\ufffd \ufffd")
    assert len(now(transcript).reader.problems) == 3
    assert now(transcript).reader.unknown == {("hologram", "1.19.5"): 1}


@pytest.mark.parametrize(
    ("version", "total", "output"),
    [("1.3.2", 110, 70), ("1.3.2", 140, 100), ("1.0.185", None, 70), ("1.19.5", None, 100)],
)
def test_reasoning_is_never_counted_as_output(scribe, now, version, total, output):
    sql(scribe.path, "UPDATE session SET version = ?", version)
    tokens = {"total": total, "input": 10, "output": 100, "reasoning": 30}
    add_message(scribe, ASSISTANT | {"tokens": tokens, "agent": "plan"})
    request = now().requests[-1]
    assert (request.output, request.reasoning, request.agent) == (output, 30, "plan")


def turn_with_diff(scribe, *steps):
    whole = "--- a.py\n+++ a.py\n@@ -1,2 +1,2 @@\n if x:\n-  a\n+  c\n\\ No newline at end of file\n"
    summary = {"diffs": [{"file": "src/a.py", "patch": whole, "status": "modified"}]}
    prompt = add_message(scribe, USER | {"summary": summary}, text("Edit"))
    place = {"parentID": prompt, "path": {"cwd": "/repo/src", "root": "/repo"}}
    for step in steps:
        add_message(scribe, ASSISTANT | place, step, {"type": "patch", "files": ["/repo/src/a.py"]})


def edit_part(old, new):
    arguments = {"filePath": "a.py", "oldString": old, "newString": new}
    return tool_part("edit", arguments, filediff={"patch": f"--- a\n+++ a\n@@ -2 +2 @@\n-{old}\n+{new}\n"})


def test_a_turn_diff_gives_the_texts_at_either_end(scribe, now):
    turn_with_diff(scribe, edit_part("a", "b"), edit_part("b", "c"))
    assert [(edit.before, edit.after) for edit in edits(now())] == [
        ("if x:\n  a\n", None),
        (None, "if x:\n  c"),
    ]


def test_a_turn_diff_is_not_trusted_past_a_command_that_changed_the_file(scribe, now):
    command = tool_part("bash", {"command": "format"})
    turn_with_diff(scribe, command, edit_part("b", "c"), command)
    patch, replacements = "@@ -2 +2 @@\n-b\n+c\n", (Replacement("b", "c"),)
    assert edits(now()) == [FileEdit("a.py", "update", patch=patch, replacements=replacements, exact=False)]


def test_a_patch_keeps_its_indentation_and_gains_line_numbers_where_it_can(scribe, now):
    request = (
        "*** Begin Patch\n*** Update File: a\n@@\n-  x\n+  y\n*** Update File: b\n*** Move to: c\n"
        "@@\n-x\n+y\n*** Delete File: d\n*** End Patch"
    )
    stored = "@@ -3,1 +3,1 @@\n-x\n+y\n"
    files = [{"patch": stored}, {"patch": stored}, {"patch": "@@ -1,1 +0,0 @@\n-gone\n"}]
    add_message(scribe, ASSISTANT, tool_part("apply_patch", {"patchText": request}, files=files))
    assert edits(now()) == [
        FileEdit("a", "update", patch="@@\n-  x\n+  y\n"),
        FileEdit("b", "update", patch=stored, moved_to="c"),
        FileEdit("d", "delete", before="gone\n"),
    ]


def test_the_rows_of_version_2(home):
    home.add_recording(V2)
    store, title = store_in(home), "Nginx drops websocket connections"
    before = titled(store, title)
    add_row(before, "shell", command="false", exit=1, output={"output": "no"})
    add_row(before, "user", text="Look", files=[{"mime": "image/png", "data": "AAAA"}])
    id = add_row(before, "assistant", content=[text("Replaced")])
    row = (id, before.session.id, text("From its own table"))
    sql(before.source.path, "INSERT INTO session_part VALUES (?, ?, 0, 'text', NULL, 0, 0, ?)", *row)
    add_row(before, "idle", outcome="failed", error={"message": "No such model"})
    add_row(before, "teleport")
    after = titled(store, title)
    assert after.source.stamp != before.source.stamp
    assert after[len(before)].tool.failed
    assert shown(after)[len(before) : -1] == [
        (Kind.SHELL, ""),
        (Kind.PROMPT, "Look\n[image]"),
        (Kind.REPLY, "From its own table"),
        (Kind.ERROR, "No such model"),
    ]
    assert after[-1].kind == Kind.UNKNOWN


def test_a_compaction_copied_from_version_1_keeps_its_request(home):
    home.add_recording(UPGRADED)
    store, title = store_in(home), "Body text contrast"
    before = titled(store, title)
    id = add_row(before, "compaction", status="completed", summary="So far")
    old = ASSISTANT | {"parentID": id, "summary": True, "cost": 0.5, "tokens": {"input": 7}}
    sql(before.source.path, "INSERT INTO message VALUES ('msg_old', ?, 0, 0, ?)", before.session.id, old)
    sql(before.source.path, "UPDATE session_v2 SET cost = cost + 0.5, tokens_input = tokens_input + 7")
    [request] = titled(store, title).requests[len(before.requests) :]
    assert (request.model, request.input, request.cost, request.agent) == ("m", 7, 0.5, "compaction")
