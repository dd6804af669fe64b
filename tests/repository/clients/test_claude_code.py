"""What Claude Code's records mean."""

import os

import pytest
from hypothesis import given
from hypothesis import strategies as st

from sessionbrowser.model import Kind, Todo
from sessionbrowser.repository.clients.claude_code.layout import project_folder_name
from sessionbrowser.repository.clients.claude_code.store import ClaudeCodeStore
from tests.support.claude_code import own_tokens, reader_of, requests, store_of, texts, tools, transcript


def text(words):
    return {"type": "text", "text": words}


def command(name, arguments=""):
    return f"<command-name>{name}</command-name>\n<command-args>{arguments}</command-args>"


@pytest.mark.parametrize(
    ("content", "marks"),
    [
        ("<system-reminder>\nBe brief.\n</system-reminder>", {}),
        ("<local-command-caveat>Do not respond.</local-command-caveat>", {}),
        ("<task-notification>Done</task-notification>\nRead the output file.", {}),
        ("[Request interrupted by user]", {}),
        ("Base directory for this skill", {"isMeta": True}),
        ("A message from elsewhere", {"origin": {"kind": "channel"}}),
        ([text("<ide_opened_file>app.py</ide_opened_file>")], {}),
        (command("/clear"), {}),
        ("<bash-input>ls</bash-input>", {}),
    ],
)
def test_injected_text_is_no_prompt_and_no_title(home, content, marks):
    scribe = home.scribe()
    scribe.user(content, **marks)
    scribe.prompt("Typed")
    session = transcript(home, scribe.id).session
    assert (session.title, session.user_prompts, session.messages) == ("Typed", 1, 2)


@pytest.mark.parametrize(
    ("content", "typed"),
    [
        ([text("<ide_selection>x = 1</ide_selection>"), text("Explain")], "Explain"),
        ("<system-reminder>a</system-reminder>\nExplain\n<system-reminder>b</system-reminder>", "Explain"),
        ([{"type": "image", "source": {"data": "QUJD" * 99}}, text("Explain")], "[image]\n\nExplain"),
        ('See <pasted_content id="1">\nthe log\n</pasted_content>', "See the log"),
        ("<command-line> flags are ignored", "<command-line> flags are ignored"),
        ("<div>is not centred</div>", "<div>is not centred</div>"),
    ],
)
def test_a_prompt_is_only_what_was_typed(home, content, typed):
    scribe = home.scribe()
    scribe.user(content)
    assert texts(transcript(home, scribe.id)) == [typed]


def test_a_queued_prompt_is_a_prompt_and_a_queued_notification_is_not(home):
    scribe = home.add_session("First")
    for mode, prompt in (("prompt", [text("Meanwhile")]), ("task-notification", "A task ended")):
        scribe.record(
            "attachment", attachment={"type": "queued_command", "commandMode": mode, "prompt": prompt}
        )
    assert texts(transcript(home, scribe.id)) == ["First", "Done.", "Meanwhile"]


def test_commands_start_a_turn_only_when_answered(home):
    scribe = home.scribe()
    scribe.user(command("/review", "src"))
    scribe.reply("Fine.")
    scribe.user("<bash-input>ls</bash-input>")
    scribe.user("<bash-stdout>a.py</bash-stdout><bash-stderr>oops</bash-stderr>")
    scribe.user(command("/exit"))
    found = transcript(home, scribe.id)
    assert (found.session.title, found.session.turns, found.session.tool_calls) == ("/review src", 1, 0)
    assert [(tool.input, tool.output) for tool in tools(found)] == [({"command": "ls"}, "a.py\noops")]


@pytest.mark.parametrize("between", ["nothing", "a command", "an attachment"])
def test_a_rewound_turn_is_marked_and_still_paid_for(home, between):
    scribe = home.add_session("Kept")
    scribe.prompt("Abandoned")
    scribe.edit("a.py", None, "x\n")
    scribe.rewind()
    if between == "a command":
        scribe.user(command("/model", "opus"))
    elif between == "an attachment":
        scribe.record("attachment", attachment={"type": "date"})
    scribe.prompt("Instead")
    found = transcript(home, scribe.id)
    assert texts(found) == ["Kept", "Done.", "Instead"]
    assert [m.kind for m in found.messages(rewound=True) if m.rewound] == [Kind.PROMPT, Kind.TOOL]
    assert not found.session.files_changed
    assert own_tokens(found) == scribe.spent


def test_the_first_prompt_can_be_rewound(home):
    scribe = home.add_session("Abandoned")
    scribe.rewind()
    scribe.prompt("Instead")
    assert texts(transcript(home, scribe.id)) == ["Instead"]


def test_a_command_that_hangs_off_an_old_record_rewinds_nothing(home):
    scribe = home.add_session("One")
    scribe.prompt("Two")
    scribe.rewind()
    scribe.user(command("/exit"))
    assert texts(transcript(home, scribe.id)) == ["One", "Done.", "Two"]


def test_repeated_missing_and_circular_uuids_lose_nothing(home):
    scribe = home.add_session("One")
    scribe.user("Two", uuid="a", parentUuid="b")
    scribe.user("Three", uuid="b", parentUuid="a")
    scribe.user("Three", uuid="b", parentUuid="a")
    scribe.user("Four", parentUuid="gone")
    assert texts(transcript(home, scribe.id)) == ["One", "Done.", "Two", "Three", "Four"]


def test_a_request_counts_once_with_its_fullest_figures(home):
    scribe = home.scribe()
    for output in (1, 90, 40):
        usage = {
            "output_tokens": output,
            "output_tokens_details": {"thinking_tokens": 30},
            "cache_creation_input_tokens": 10,
            "cache_creation": {"ephemeral_1h_input_tokens": 7},
        }
        scribe.record("assistant", message={"id": "m", "model": "x", "content": [text("Hi")], "usage": usage})
    error = {"id": "e", "model": "<synthetic>", "content": [text("API Error")], "usage": {"input_tokens": 5}}
    scribe.record("assistant", message=error, isApiErrorMessage=True)
    found = transcript(home, scribe.id)
    [request] = requests(found).values()
    assert (request.output, request.reasoning, request.cache_write, request.cache_write_1h) == (60, 30, 10, 7)
    assert (found.session.models, texts(found, Kind.ERROR)) == (["x"], ["API Error"])


def test_a_fork_of_a_fork_names_its_parent_and_inherits_under_the_same_keys(home):
    original = home.add_session("One")
    parent = original.fork()
    parent.prompt("Two")
    parent.reply("Done.")
    fork = parent.fork()
    fork.prompt("Three")
    fork.reply("Done.")
    found = transcript(home, fork.id)
    assert (found.session.relation, found.session.parent_id) == ("fork", parent.id)
    assert found.session.created == found.turns[2].time
    inherited = {key for key, request in requests(found).items() if request.inherited}
    assert inherited == requests(transcript(home, parent.id)).keys()
    assert own_tokens(found) == fork.spent


def test_a_renamed_file_is_no_fork(home):
    scribe = home.add_session("One")
    scribe.path.rename(scribe.path.with_name("renamed.jsonl"))
    assert transcript(home, "renamed").session.relation is None


def test_a_subagent_is_linked_and_cannot_be_resumed(home):
    parent = home.add_session("One")
    child = parent.subagent("Audit", "Audit the queries", "All fine")
    child.edit("a.py", "x\n", "y\n")
    found = transcript(home, child.id)
    session = found.session
    assert (session.title, session.agent, session.parent_id) == ("Audit", "explore", parent.id)
    assert (session.user_prompts, session.turns, session.files_changed) == (0, 1, ["a.py"])
    assert tools(transcript(home, parent.id))[0].child_id == child.id
    assert "cannot resume a subagent" in found.store.why_not_resume(session, found.source)

    child.title("Audit again")
    assert transcript(home, child.id).source.stamp != found.source.stamp


TEXTS = st.text("ab\n\t\r", max_size=12)


@given(before=st.none() | TEXTS, after=TEXTS)
def test_an_edit_carries_both_whole_texts(home, before, after):
    scribe = home.scribe()
    scribe.edit("a.py", before, after)
    [edit] = tools(transcript(home, scribe.id))[0].edits
    scribe.path.unlink()
    assert (edit.before, edit.after) == (before, after)


@pytest.mark.parametrize(("new_lines", "after"), [(2, "a\nc\n"), (3, "a\n\nc\n")])
def test_the_hunks_tell_whether_deleted_text_took_its_line_break(home, new_lines, after):
    scribe = home.scribe()
    details = {"filePath": "a.py", "oldString": "b", "newString": "", "originalFile": "a\nb\nc\n"}
    scribe.tool("Edit", {}, "ok", details | {"structuredPatch": [{"oldLines": 3, "newLines": new_lines}]})
    assert tools(transcript(home, scribe.id))[0].edits[0].after == after


def test_tasks_follow_the_live_branch(home):
    scribe = home.add_session("Plan")
    for number, subject in enumerate(("Write", "Test", "Drop"), 1):
        scribe.tool("TaskCreate", {"subject": subject}, f"Task #{number} created")
    scribe.tool("TaskUpdate", {"taskId": "1", "status": "completed"}, "ok")
    scribe.tool("TaskUpdate", {"taskId": "3", "status": "deleted"}, "ok")
    scribe.tool("TaskUpdate", {"taskId": "2", "status": "completed"}, "no", failed=True)
    scribe.prompt("Abandoned")
    scribe.tool("TaskUpdate", {"taskId": "2", "status": "in_progress"}, "ok")
    scribe.rewind()
    scribe.prompt("Instead")
    assert transcript(home, scribe.id).todos == [Todo("Write", "completed"), Todo("Test", "pending")]
    scribe.todos([Todo("Ship", "pending")])
    assert transcript(home, scribe.id).todos == [Todo("Ship", "pending")]


@pytest.mark.parametrize("stated", ["{secret}", "/x/tool-results/../../../../secret", "/x/tool-results/link"])
def test_spilled_output_is_never_read_from_elsewhere(home, stated):
    secret = home.path / "secret"
    secret.write_text("private")
    scribe = home.scribe()
    preview = f"<persisted-output>\nToo large. Full output saved to: {stated.format(secret=secret)}\n"
    scribe.shell("cat log", preview)
    spills = scribe.path.with_suffix("") / "tool-results"
    spills.mkdir(parents=True)
    (spills / "link").symlink_to(secret)
    assert tools(transcript(home, scribe.id))[0].output == preview


def test_unknown_and_broken_records_are_reported_and_the_rest_loads(home):
    scribe = home.add_session("One")
    scribe.append({"type": "hologram"})
    scribe.record("user", message=None)
    scribe.respond({"type": "sketch", "shape": "circle", "data": "QUJD" * 99})
    found = transcript(home, scribe.id)
    reader = reader_of(found)
    assert [name for name, _ in reader.unknown] == ["hologram", "block:sketch"]
    assert [problem.line for problem in reader.problems] == [4]
    assert texts(found, Kind.PROMPT, Kind.UNKNOWN) == ["One", '[sketch] {"shape":"circle","data":"…"}']


def test_only_sessions_are_scanned_or_watched(home):
    scribe = home.add_session("One")
    store, folder = store_of(home), scribe.path.parent
    others = ["memory/notes.jsonl", "id/tool-results/out.jsonl", "id/subagents/journal.jsonl"]
    for name in [*others, "id/subagents/workflows/w1/agent-a1.jsonl"]:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(scribe.path.read_bytes())
    assert {os.path.basename(source.path) for source in store.scan([])} == {
        scribe.path.name,
        "agent-a1.jsonl",
    }
    assert transcript(home, "agent-a1").session.parent_id == "id"
    assert store.concerns(str(scribe.path))
    assert store.concerns(str(folder))
    assert not store.concerns(str(folder / others[1]))


def test_the_root_is_named_only_where_the_client_would_look_elsewhere(home):
    usual, other = home.path / ".claude", home.path / "work"
    moved = home.environment(CLAUDE_CONFIG_DIR=str(other))
    assert ClaudeCodeStore.default_roots(moved) == [other]
    assert store_of(home).root_variables() == {}
    assert ClaudeCodeStore(other, home.environment()).root_variables() == {"CLAUDE_CONFIG_DIR": str(other)}
    assert ClaudeCodeStore(usual, moved).root_variables() == {"CLAUDE_CONFIG_DIR": str(usual)}


def test_project_folder_names():
    assert project_folder_name("/p/my.notes-app v2") == "-p-my-notes-app-v2"
    assert project_folder_name("/p/🔐") == "-p---"
    assert project_folder_name("/" + "a" * 250) == "-" + "a" * 199 + "-feo44x"
