"""Records that real clients write and that are easy to misread, seen through the library."""

import json
import os
import re
import sqlite3
import unicodedata
from contextlib import closing

import pytest

from sessionbrowser.errors import StoreError
from sessionbrowser.model import Kind
from sessionbrowser.repository.clients.opencode import checksums
from sessionbrowser.repository.formats import sqlite
from tests.support.codex import Rollout
from tests.support.home import CLIENTS
from tests.support.opencode import add_message, sql, tool_part
from tests.support.stored import LINE_CLIENTS, change_records, found, problems, replace_bytes, said

WORDS = "Never touch the dotterel table"
DECLINED = "The user doesn't want to proceed with this tool use. The tool use was rejected. "


@pytest.fixture
def library(home):
    with home.library() as library:
        yield library


def append(scribe, **record):
    with scribe.path.open("a") as file:
        file.write(json.dumps(record) + "\n")


# Titles


@pytest.mark.parametrize("client", ["claude-code", "gemini"])  # `Outline` chooses it for every client.
@pytest.mark.parametrize(
    ("prompts", "title"),
    [
        (["[image]\n\nDescribe it"], "Describe it"),
        (["[Image #1] Describe it"], "Describe it"),
        (["/mode", "[image]", "Fix it"], "Fix it"),
        (["/etc/hosts is wrong", "Fix it"], "/etc/hosts is wrong"),
        (["/mode"], "/mode"),
    ],
)
def test_the_title_is_the_first_words(home, library, client, prompts, title):
    scribe = home.scribe(client)
    for prompt in prompts:
        scribe.prompt(prompt)
        scribe.reply("Done.")
    assert library.session(scribe.id).title == title


# Codex


def codex_prompt(home, text):
    rollout = Rollout(home).add("event_msg", {"type": "task_started"})
    rollout.item(type="message", role="user", content=[{"type": "input_text", "text": text}])
    return rollout.add("event_msg", {"type": "user_message", "message": text})


@pytest.mark.parametrize("heading", ["## My request:", "## My request for Codex:"])
@pytest.mark.parametrize(
    ("file", "typed", "prompt"),
    [
        ("shot.png: /home/dev/shot.png", "Why is it clipped?", "Why is it clipped?"),
        ("shot.png: /home/dev/shot.png", "", "[file: shot.png]"),
        ("Port…: /home/dev/.codex/attachments/a1/Eingefügter Text.txt", "", "Port the sanderling"),
        (
            r'"Port: …": C:\Users\d\.codex/attachments/a1/Eingefügter Text.txt',
            "Do it",
            "Do it\n\nPort the sanderling",
        ),
        ("Port…: /home/dev/.codex/attachments/gone/pasted-text.txt", "", "Port…"),
    ],
)
def test_a_codex_prompt_is_what_was_typed_and_pasted(home, library, heading, file, typed, prompt):
    (folder := home.path / ".codex/attachments/a1").mkdir(parents=True)
    (folder / "Eingefügter Text.txt").write_text("Port the sanderling\n")
    rollout = codex_prompt(home, f"\n# Files pasted by the user:\n\n## {file}\n\n{heading}\n{typed}\n")
    assert said(library, rollout.id) == [prompt]
    assert library.session(rollout.id).title == " ".join(prompt.split())
    assert found(library, "in:prompt sanderling") == [rollout.id] * ("sanderling" in prompt)


def test_a_codex_goal_is_one_prompt_unless_the_model_set_it(home, library):
    rollout, goal = Rollout(home), "Make the whimbrel importer pass"
    for status in ("active", "paused"):
        rollout.add(
            "event_msg", {"type": "thread_goal_updated", "goal": {"objective": goal, "status": status}}
        )
        reminder = '<codex_internal_context source="goal">Keep going.</codex_internal_context>'
        rollout.item(type="message", role="user", content=[{"type": "input_text", "text": reminder}])
    rollout.add("event_msg", {"type": "thread_goal_updated", "turnId": "t", "goal": {"objective": "Mine"}})
    assert said(library, rollout.id) == [goal] and library.session(rollout.id).title == goal
    assert found(library, "whimbrel") == [rollout.id] and goal in library.state(rollout.id).to_json()["goal"]


@pytest.mark.parametrize(
    ("settings", "cost"),
    [
        ({"service_tier": "priority"}, 0.5),
        ({"service_tier": "default"}, 0.25),
        ({"model_provider_id": "ollama"}, None),
    ],
)
def test_codex_settings_decide_the_price(home, library, settings, cost):
    rollout = codex_prompt(home, "Hurry").add("turn_context", {"model": "gpt-5.4"})
    rollout.add("event_msg", {"type": "thread_settings_applied", "thread_settings": settings})
    rollout.add("event_msg", {"type": "token_count", "info": {"last_token_usage": {"input_tokens": 100_000}}})
    assert library.session(rollout.id).cost_usd == (cost and pytest.approx(cost))


# Declined calls


def test_an_edit_that_never_ran_is_not_counted(home, library):
    scribe = home.add_session("Edit it", client="pi")
    scribe.edit("a.py", "a\n", "b\n")
    scribe.edit("a.py", "b\n", "c\n")
    scribe.path.write_bytes(b"".join(scribe.path.read_bytes().splitlines(keepends=True)[:-1]))
    assert library.info(scribe.id).to_json()["tools"] == {"edit": 1}
    assert [tool.calls for tool in library.stats().tools] == [1]


def decline(scribe, client):
    if client == "claude-code":
        output = f"{DECLINED}To tell you how to proceed, the user said:\n{WORDS}"
        scribe.tool("Edit", {"file_path": "a.py", "old_string": "a", "new_string": "b"}, output, failed=True)
        append(scribe, type="declined-call")
    elif client == "opencode":
        part = tool_part("edit", {"filePath": "a.py"}, "error")
        reason = "The user rejected permission to use this specific tool call with the following feedback: "
        part["state"]["error"] = reason + WORDS
        add_message(scribe, {"role": "assistant"}, part)


@pytest.mark.parametrize("client", ["claude-code", "opencode"])
def test_words_on_declining_a_call_are_the_persons(home, library, client):
    scribe = home.scribe(client)
    scribe.prompt("Clean up")
    decline(scribe, client)
    assert said(library, scribe.id) == ["Clean up", WORDS] and found(library, "in:prompt dotterel") == [
        scribe.id
    ]
    assert [message.tool.ran for message in library.messages(scribe.id, "tool")] == [False]
    assert library.stats().tools == [] and not any(store.unknown_records for store in library.doctor().stores)
    child = library.continue_session(scribe.id, to="pi")
    assert WORDS in "\n".join(said(library, child.id))


def test_a_fork_before_those_words_leaves_them_out(home, library):
    scribe = home.scribe()
    scribe.prompt("Clean up")
    decline(scribe, "claude-code")
    scribe.reply("Understood.")
    assert said(library, library.fork(scribe.id, at=1).id) == ["Clean up"]


# Damage


@pytest.mark.parametrize("client", CLIENTS)
def test_a_prompt_cut_short_leaves_a_mark_before_its_answer(home, library, client):
    scribe = home.add_session("First question", "First answer", client=client)
    scribe.prompt("Second question")
    scribe.reply("Second answer")
    change_records(scribe, lambda data: data[:20] if b"Second question" in data else data)
    kinds = (Kind.PROMPT, Kind.REPLY, Kind.SKIPPED)
    assert [m.kind for m in library.transcript(scribe.id).messages(kinds)] == [*kinds, Kind.REPLY]
    for format in ("markdown", "html", "json"):
        assert "was skipped here" in library.export(scribe.id, format).text()
    assert (
        "was skipped here"
        in said(library, library.fork(scribe.id, to="pi" if client != "pi" else "codex").id)[1]
    )
    if client in LINE_CLIENTS:
        assert said(library, library.fork(scribe.id).id) == [
            "First question",
            "First answer",
            "Second answer",
        ]


def test_a_pipe_as_a_side_file_is_skipped(home, library):
    scribe = home.add_session("Hi", client="codex")
    os.mkfifo(names := home.path / ".codex/session_index.jsonl")
    assert [session.id for session in library.sessions()] == [scribe.id]
    assert [problem.path for problem in problems(library)] == [str(names)]
    os.mkfifo(names.with_name("config.toml"))
    with pytest.raises(StoreError, match="not a regular file"):
        library.continue_session(scribe.id)


def test_a_database_without_a_log_is_read_without_holding_up_its_writer(home):
    path = str(home.path / "state.db")
    with closing(sqlite3.connect(path, timeout=0, isolation_level=None)) as editor:
        editor.execute("CREATE TABLE chats AS SELECT 'one' AS text")
        with pytest.raises(StoreError, match="changed while"), sqlite.reading(path) as database:
            assert sqlite.rows(database, "SELECT * FROM chats") == [{"text": "one"}]
            editor.execute("INSERT INTO chats VALUES (zeroblob(9000))")


# Claude Code


@pytest.mark.parametrize("id", ["relay", "msg_013Zva2CMHLNnXjNJJKqJ2EF"])
def test_a_relay_that_repeats_one_id_still_makes_many_requests(home, library, id):
    scribes = [home.add_session("One"), home.add_session("Two")]
    for scribe in scribes:
        scribe.prompt("Look")
        scribe.shell("ls", "a.py")
        scribe.reply("Seen.", thinking="Hm")
        change_records(scribe, lambda data: re.sub(rb'"msg_\w+"', f'"{id}"'.encode(), data))
    sessions = [library.session(scribe.id) for scribe in scribes]
    assert [(s.tokens, s.parent_id) for s in sessions] == [(scribe.spent, None) for scribe in scribes]


def answer(scribe, model, **usage):
    for text in ("Asking.", "Done."):
        body = {"id": "msg_1", "model": model, "content": [{"type": "text", "text": text}], "usage": usage}
        scribe.record("assistant", message=body)


def test_an_advisors_tokens_are_its_own_models(home, library):
    scribe = home.scribe()
    scribe.prompt("Get a second opinion")
    advice = {
        "type": "advisor_message",
        "model": "claude-opus-4-7",
        "input_tokens": 100_000,
        "output_tokens": 4_000,
    }
    steps = [{"type": "message", "input_tokens": 1_000, "output_tokens": 100}, advice]
    answer(scribe, "claude-sonnet-4-6", input_tokens=1_000, output_tokens=100, iterations=steps)
    session = library.session(scribe.id)
    assert sorted(session.models) == ["claude-opus-4-7", "claude-sonnet-4-6"]
    assert (session.tokens.input, session.cost_usd) == (101_000, pytest.approx(0.6045))


def test_fast_mode_has_its_own_price(home, library):
    scribe = home.scribe()
    scribe.prompt("Hurry")
    answer(scribe, "claude-opus-4-6", input_tokens=100_000, speed="fast")
    assert library.session(scribe.id).cost_usd == pytest.approx(3)


def test_a_relocated_session_is_in_its_new_project(home, library):
    scribe, new = home.add_session("Start here"), str(home.project("new"))
    assert library.session(scribe.id).project != new
    append(scribe, type="relocated", relocatedCwd=new)
    assert library.session(scribe.id).project == str(library.plan_resume(scribe.id).cwd) == new


def test_an_orphaned_file_belongs_to_its_session(home, library):
    scribe = home.add_session("Hi")
    (orphan := scribe.path.with_name(f"{scribe.id}.orphaned-1760000000-ab12.jsonl")).write_bytes(
        scribe.path.read_bytes()
    )
    assert [session.path for session in library.sessions(all=True)] == [str(scribe.path)]
    store = library.workspace.stores_of("claude-code")[0]
    assert str(orphan) in store.files_to_keep(*store.scan([])) and library.session(scribe.id[:8])
    scribe.path.unlink()
    assert said(library, scribe.id) == ["Hi", "Done."]


def test_a_fork_has_no_slug_and_is_filed_under_the_composed_name(home, library):
    scribe = home.add_session("Plan it", project=unicodedata.normalize("NFD", "café-x"))
    replace_bytes(scribe, b'"uuid"', b'"slug":"brave-otter","uuid"')
    path = library.session(library.fork(scribe.id).id).path
    assert os.path.dirname(path).endswith("-caf--x")
    with open(path) as file:
        assert "brave-otter" not in file.read()


def test_a_retold_edit_has_whole_hunk_headers(home, library):
    scribe = home.add_session("Edit it")
    scribe.edit("a.py", "a\nb\n", "a\nc\nd\n")
    scribe.edit("new.py", None, "x\n")
    told = said(library, library.fork(scribe.id, to="pi").id)[-1]
    assert re.findall("@@.*", told) == ["@@ -1,2 +1,3 @@", "@@ -0,0 +1,1 @@"]


# OpenCode


@pytest.mark.parametrize("limit", [0, 1 << 30], ids=["large", "small"])
def test_an_edit_that_moves_no_time_is_noticed(home, library, monkeypatch, limit):
    monkeypatch.setattr(checksums, "_ALWAYS_SUMMED_BYTES", limit)
    scribe, other = (home.add_session(text, client="opencode") for text in ("Use hunter2", "Other"))
    for number in range(10):
        scribe.reply(f"Step {number}")
    assert found(library, "hunter2") == [scribe.id]
    sql(scribe.path, "UPDATE part SET data = replace(data, 'hunter2', 'redacte')")
    assert (found(library, "hunter2"), found(library, "redacte")) == ([], [scribe.id])
    other.reply("Kumquat")
    assert found(library, "kumquat") == [other.id]


@pytest.mark.parametrize(("provider", "is_free"), [("github-copilot", False), ("opencode", True)])
def test_a_cost_of_0_is_estimated_unless_the_model_is_free(home, library, provider, is_free):
    scribe = home.scribe("opencode")
    scribe.prompt("Hi")
    model = {"providerID": provider, "modelID": "claude-sonnet-4-5"}
    add_message(scribe, {"role": "assistant", "cost": 0, "tokens": {"input": 100_000}} | model)
    session = library.session(scribe.id)
    assert (session.cost_usd, session.cost_estimated) == (
        (0, False) if is_free else (pytest.approx(0.3), True)
    )


def test_a_log_on_another_hosts_disk_is_left_alone_and_named(home, library, monkeypatch):
    scribe = home.add_session("Hi", client="opencode")
    (log := scribe.path.with_name(scribe.path.name + "-wal")).write_bytes(b"written elsewhere")
    monkeypatch.setattr(sqlite, "is_on_network", lambda path: True)
    assert [session.id for session in library.sessions()] == [scribe.id]
    assert [(p.path, "cannot be read from here" in p.cause) for p in problems(library)] == [(str(log), True)]
    assert sorted(log.parent.iterdir()) == [scribe.path, log] and log.read_bytes() == b"written elsewhere"


def test_a_client_that_is_not_here_takes_no_room(home):
    home.add_session("Hi", client="pi")
    home.configure('[clients.codex]\nroots = ["~/unplugged"]')
    rows = home.run("doctor").stdout.split("\n\n")[1].splitlines()[1:]
    assert [row.split()[0] for row in rows] == ["codex", "pi"]
    assert home.library().workspace.installed_clients() == ["codex", "pi"]
