"""The clients that live in an editor: VS Code's chat, Cursor, Cline and Kilo Code."""

import json
import shutil
import sqlite3
from contextlib import closing

import pytest

from sessionbrowser import Library
from sessionbrowser.errors import SessionBrowserError
from sessionbrowser.model import Kind, Todo
from sessionbrowser.repository.clients.shared.editors import workspace_folder
from sessionbrowser.repository.formats.tool_input import todo_list

CLINE_TASK, KILO_TASK = "1798582857120", "3f2b8c1e-5a47-4d09-b6e3-7c9d0e1f2a33"
COMPOSER = "dddddddd-1111-4222-8333-dddddddddddd"


def write(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text, encoding="utf-8")


@pytest.mark.parametrize(
    ("about", "folder"),
    [
        ({"folder": "file:///code/my%20shop"}, "/code/my shop"),
        ({"folder": "file:///c%3A/code/shop"}, "C:\\code\\shop"),
        ({"folder": "vscode-remote://wsl%2Bubuntu/home/dev/shop"}, "/home/dev/shop"),
        ({"workspace": "file:///code/all.code-workspace"}, "/code"),
        ({}, None),
    ],
)
def test_a_workspace_s_folder(about, folder):
    assert workspace_folder(about) == folder


@pytest.mark.parametrize(
    ("place", "variable"),
    [
        ("AppData/Roaming/VSCodium", None),
        (".vscode-server/data", None),
        ("Library/Application Support/Cursor", None),
        ("elsewhere/Code - Insiders", "XDG_CONFIG_HOME"),
    ],
)
def test_an_extension_s_tasks_are_found_in_any_editor(home, place, variable):
    home.add_recording("cline-2.18.0")
    shutil.move(home.path / ".cline/data", home.path / place / "User/globalStorage/saoudrizwan.claude-dev")
    with Library(home.environment(**{variable: str(home.path / "elsewhere")} if variable else {})) as library:
        assert library.session(CLINE_TASK).user_prompts == 2
        with pytest.raises(SessionBrowserError, match="History view"):
            library.plan_resume(CLINE_TASK)


def test_a_task_with_no_times_or_no_shown_messages_keeps_its_order(home):
    home.add_recording("cline-2.18.0")
    sent = home.path / f".cline/data/tasks/{CLINE_TASK}/api_conversation_history.json"

    def story():
        messages = library.transcript(CLINE_TASK).messages([Kind.PROMPT, Kind.TOOL])
        return [(m.tool.name, m.tool.failed, m.turn) if m.tool else m.text for m in messages]

    with home.library() as library:
        whole = story()
        sent.write_text(json.dumps([record | {"ts": None} for record in json.loads(sent.read_text())]))
        assert story() == whole
        sent.with_name("ui_messages.json").unlink()
        assert story() == whole and library.session(CLINE_TASK).tokens is None


def test_a_task_and_the_session_that_took_it_over_are_one(home):
    home.add_recording("cline-2.18.0")
    texts = [
        "<task>Shortened</task>",
        "Warning: this is a legacy conversation.",
        "<user_input>Go on</user_input>",
    ]
    document = {"messages": [{"role": "user", "content": text} for text in texts]}
    with home.library() as library:
        before = library.session(CLINE_TASK)
        write(
            home.path / f".cline/data/sessions/{CLINE_TASK}/{CLINE_TASK}.messages.json", json.dumps(document)
        )
        (after,) = library.sessions(all=True)
        assert (after.user_prompts, after.tool_calls, after.tokens) == (3, before.tool_calls, before.tokens)


def test_kilo_s_subtask_is_a_subagent(home):
    home.add_recording("kilo-5-synthetic")
    history = json.dumps({"taskHistory": [{"id": KILO_TASK, "parentTaskId": "top", "mode": "code"}]})
    with (
        closing(sqlite3.connect(home.path / ".config/Code/User/globalStorage/state.vscdb")) as database,
        database,
    ):
        database.execute("CREATE TABLE ItemTable AS SELECT 'kilocode.kilo-code' key, ? value", (history,))
    with home.library() as library:
        session = library.session(KILO_TASK)
        assert (session.parent_id, session.agent, session.user_prompts) == ("top", "code", 1)


def test_vs_code_s_edits_count_only_if_they_were_made(home):
    def call(id, path):
        arguments = json.dumps({"filePath": path, "oldString": "a", "newString": "b"})
        return {"id": id, "name": "replace_string_in_file", "arguments": arguments}

    def group(path):
        return {"kind": "textEditGroup", "uri": {"scheme": "file", "path": path}, "edits": [[]]}

    rounds = [{"toolCalls": [call("1", "/no-result.py"), call("2", "/never-ran.py"), call("3", "/same.py")]}]
    results = {"3": {"content": [{"value": "Input and output are identical"}]}}
    requests = [
        {
            "message": {"text": "Edit them"},
            "response": [group("/no-result.py")],
            "result": {"metadata": {"toolCallRounds": rounds, "toolCallResults": results}},
        },
        {
            "message": {"text": "@agent Continue"},
            "confirmation": "Continue",
            "response": [group("/outside.py")],
        },
        {
            "message": {"text": "More"},
            "shouldBeRemovedOnSend": {"requestId": "r"},
            "response": [group("/undone.py")],
        },
    ]
    write(
        home.path / ".config/Code/User/workspaceStorage/a/chatSessions/s1.json",
        json.dumps({"requests": requests}),
    )
    with home.library() as library:
        session = library.session("s1")
        assert (session.files_changed, session.user_prompts) == (["/no-result.py", "/outside.py"], 1)


def test_cursor_s_plain_transcript_and_the_folder_that_it_is_named_for(home):
    project = home.project("my-shop.v2")
    slug = "".join(letter if letter.isalnum() else "-" for letter in str(project)).strip("-")
    text = """user:
<user_query>
Add the settings.
</user_query>

assistant:
[Tool call] TodoWrite
  todos: [{"id":"1","content":"Add them","status":"pending"}]
[Tool call] Write
  path: a.yml
  contents: server:
  path: /srv

user:
  name: x
[Tool call] TodoWrite
  todos: [{"id":"1","status":"completed"}]
  merge: true

[Tool result] Write

user:
<user_query>Briefly inform the user about the task result.</user_query>
"""
    write(home.path / f".cursor/projects/{slug}/agent-transcripts/s1.txt", text.replace("\n", "\r\n"))
    with home.library() as library:
        session, transcript = library.session("s1"), library.transcript("s1")
        assert (session.project, session.user_prompts, session.tokens) == (str(project), 1, None)
        (edit,) = (edit for message in transcript.messages([Kind.TOOL]) for edit in message.tool.edits)
        assert (edit.path, edit.after) == ("a.yml", "server:\n  path: /srv\n\nuser:\n  name: x")
        assert transcript.todos == [Todo("Add them", "completed")]


def test_cursor_s_thinking_of_several_paragraphs_and_its_lower_case_tools(home):
    text = """user:
<user_query>Style it.</user_query>

assistant:
[Thinking] I need to:
1. Pick a colour.

Red will do.
I will make it red.
[Tool call] write
  file_path: a.css
  contents: p {
  color: red;
}
"""
    write(home.path / ".cursor/projects/1/agent-transcripts/s1.txt", text)
    with home.library() as library:
        _, thinking, reply, call = library.messages("s1", "all")
        assert (thinking.text[-12:], reply.text) == ("Red will do.", "I will make it red.")
        assert call.tool.edits[0].after == "p {\n  color: red;\n}"


def test_cursor_s_early_edits_and_exit_codes(home):
    home.add_recording("cursor-synthetic")
    chunk = {"diffString": "  p {\n-   top: 0;\n+   top: 1px;\n+ \n  }", "oldStart": 3, "newStart": 3}
    calls = [
        ("edit_file", {"target_file": "a.css"}, {"diff": {"chunks": [chunk]}}),
        ("run_terminal_cmd", {"command": "make"}, {"output": "No rule", "exitCodeV2": 2}),
    ]
    bubbles = [
        {"toolFormerData": {"name": name, "rawArgs": json.dumps(given), "result": json.dumps(result)}}
        for name, given, result in calls
    ]
    chat = json.dumps({"conversation": [{"type": 1, "text": "Move it."}, *bubbles]})
    path = home.path / ".config/Cursor/User/globalStorage/state.vscdb"
    with closing(sqlite3.connect(path)) as database, database:
        database.execute("INSERT INTO cursorDiskKV VALUES ('composerData:s1', ?)", (chat,))
    with home.library() as library:
        assert " p {\n-  top: 0;\n+  top: 1px;\n+\n }" in library.diff("s1").files[0].patch
        assert [m.tool.failed for m in library.messages("s1", "tool")] == [False, True]


def test_vs_code_s_chosen_model_and_the_lines_of_a_result(home):
    lines = [{"text": text, "lineBreakBefore": True} for text in ("one\n", "two", "three")]
    metadata = {
        "toolCallRounds": [{"response": "Reading.", "toolCalls": [{"id": "1", "name": "read_file"}]}],
        "toolCallResults": {"1": {"content": [{"value": {"node": {"children": lines}}}]}},
    }
    result = {"details": "Claude Haiku 4.5 • 1x", "metadata": metadata}
    chat = {"requests": [{"message": {"text": "Read it"}, "modelId": "copilot/auto", "result": result}]}
    write(home.path / ".config/Code/User/workspaceStorage/a/chatSessions/s1.json", json.dumps(chat))
    with home.library() as library:
        assert list(library.session("s1").models) == ["claude-haiku-4.5"]
        assert [m.tool.output for m in library.messages("s1", "tool")] == ["one\ntwo\nthree"]


def test_cursor_s_database_is_followed_while_the_editor_writes(home):
    home.add_recording("cursor-synthetic")
    path = home.path / ".config/Cursor/User/globalStorage/state.vscdb"
    with home.library() as library, closing(sqlite3.connect(path, timeout=0, isolation_level=None)) as editor:
        editor.execute("PRAGMA journal_mode = WAL")
        assert library.messages(COMPOSER, "assistant")
        row = f"bubbleId:{COMPOSER}:b4", json.dumps({"type": 2, "text": "Streamed on."})
        editor.execute("INSERT INTO cursorDiskKV VALUES (?, ?)", row)
        editor.execute("BEGIN IMMEDIATE")
        assert list(library.messages(COMPOSER, "assistant"))[-1].text == "Streamed on."


@pytest.mark.parametrize(
    ("recording", "id", "command"),
    [
        ("copilot-1.0.32", "65e19aca", "copilot --resume"),
        ("cursor-synthetic", "aaaaaaaa", "cursor-agent --resume"),
        ("cline-3.0.76", "1798582972387_aj5eq", "cline --id"),
        ("cline-2.18.0", CLINE_TASK, "cline --taskId"),
        ("kilo-7.7.9", "ses_d3c1ae", "kilo -s"),
        ("qwen-0.5.0", "6739dc1e", "qwen --resume"),
    ],
)
def test_the_command_that_resumes(home, recording, id, command):
    home.add_recording(recording)
    with home.library() as library:
        launch = library.plan_resume(id)
        assert (launch.argv, launch.env) == ((*command.split(), library.session(id).id), {})


def test_a_task_of_kilo_s_has_no_activity_snapshot_or_image_to_ask_its_database_for(home):
    home.add_recording("kilo-5-synthetic")
    with home.library() as library:
        transcript = library.transcript(KILO_TASK)
        store, source = transcript.store, transcript.source
        assert store.activity(source).in_turn is None and store.snapshot(source, transcript, 1) is None
        assert transcript.images(0) == []


@pytest.mark.parametrize(
    ("stored", "status"), [("not-started", "pending"), ("in-progress", "in_progress"), ("Done", "completed")]
)
def test_a_todo_has_one_of_the_four_statuses(stored, status):
    assert todo_list([{"title": "Ship", "status": stored}]) == (Todo("Ship", status),)


def test_a_task_whose_exchange_is_cut_short_still_shows_what_the_person_saw(home):
    home.add_recording("cline-2.18.0")
    (whole,) = home.library().sessions()
    file = home.path / ".cline/data/tasks" / CLINE_TASK / "api_conversation_history.json"
    file.write_bytes(file.read_bytes()[:200])
    (cut,) = home.library().sessions()
    assert (cut.title, cut.tokens) == (whole.title, whole.tokens)
    assert "api_conversation_history.json" in home.run("doctor", "--json").stdout


def test_a_damaged_line_in_vs_code_s_log_costs_no_later_answer(home):
    lines = [json.dumps({"kind": 0, "v": {"requests": []}})]
    for at in range(3):
        asked = json.dumps({"kind": 2, "k": ["requests"], "v": [{"message": {"text": f"Question {at}"}}]})
        answer = {"kind": 2, "k": ["requests", at, "response"], "v": [{"value": f"Answer {at}"}]}
        lines += [asked[:30] if at == 1 else asked, json.dumps(answer)]
    write(home.path / ".config/Code/User/workspaceStorage/a/chatSessions/chat.jsonl", "\n".join([*lines, ""]))
    replies = home.library().transcript("chat").messages([Kind.REPLY])
    assert [(reply.turn, reply.text) for reply in replies] == [(at + 1, f"Answer {at}") for at in range(3)]
