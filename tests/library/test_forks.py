"""Forks and continuations between all clients, read back through the library."""

import hashlib
import shutil
from itertools import pairwise

import pytest

from sessionbrowser.errors import SessionBrowserError, UsageError, UserDataError
from sessionbrowser.model import Kind, Todo
from tests.support.home import CLIENTS
from tests.support.opencode import V1, V2, add_importer

PROMPTS = ["Why does [/login] loop?", "Clear the cookie 日本語", "Add a test"]
# Text goes from a reader to a writer through the model, so each client need be at each end only once.
ACROSS = list(pairwise([*CLIENTS, CLIENTS[0]]))


def three_turns(home, client="claude-code"):
    scribe = home.scribe(client)
    scribe.prompt(PROMPTS[0])
    scribe.shell("grep -rn cookie", "auth.py:3: cookie = forever")
    scribe.reply("The cookie outlives the session.", thinking="A private thought")
    scribe.prompt(PROMPTS[1])
    scribe.edit("auth.py", "keep()\n", "clear()\n")
    scribe.reply("Cleared.")
    scribe.prompt(PROMPTS[2])
    scribe.edit("test_auth.py", None, "def test_it(): ...\n")
    scribe.edit("refused.py", None, "no\n", failed=True)
    scribe.reply("Added.")
    return scribe


def with_opencode(home):
    home.add_session("So that there is a database", client="opencode", project="other")
    add_importer(home)


def hashes(home):
    """Of every client's file but OpenCode's database, to which its import adds."""
    files = (path for path in home.path.rglob("*") if path.is_file())
    theirs = (
        path for path in files if not {"sessionbrowser", "opencode"} & set(path.parts[len(home.path.parts) :])
    )
    return {path: hashlib.sha256(path.read_bytes()).digest() for path in theirs}


def totals(library):
    stats = library.stats().to_json()
    return stats["tokens"], stats["cost_usd"], stats["tools"], stats["unpriced_models"]


def texts(library, session, *kinds):
    return [message.text for message in library.transcript(session).messages(kinds)]


def notes(planned):
    return " ".join(map(str, planned.notes))


@pytest.mark.parametrize(("source", "target"), [*zip(CLIENTS, CLIENTS, strict=True), *ACROSS])
def test_a_fork_holds_the_kept_turns_and_changes_nothing_else(home, source, target):
    with_opencode(home)
    scribe, library = three_turns(home, source), home.library()
    files, counted, whole = hashes(home), totals(library), list(library.transcript(scribe.id).messages())
    child = library.fork(scribe.id, at=2, to=target)

    fork = library.session(child.id)
    assert (fork.client, fork.relation, fork.project) == (target, "fork", scribe.project)
    assert fork.title == child.plan.title and fork.title.endswith("(fork at turn 2)")
    assert library.parent(fork).id == scribe.id and library.children(scribe.id) == [fork]
    assert texts(library, fork, Kind.PROMPT) == PROMPTS[:2]
    assert child.plan.files_changed_after == ["test_auth.py"]
    assert child.plan.as_text == (source != target) == ("calls as text" in notes(child))
    if source == target:
        assert (fork.tool_calls, list(fork.files_changed)) == (2, ["auth.py"])
        thoughts = [message.text for message in whole if message.kind == Kind.THINKING]
        assert texts(library, fork, Kind.THINKING) == thoughts
    else:
        first, second = texts(library, fork, Kind.REPLY)
        assert "grep -rn cookie" in first and "cookie = forever" in first and "private" not in first
        assert "-keep()\n+clear()" in second and second.endswith("Cleared.")
        assert fork.tool_calls == 0
    assert totals(library) == counted
    assert hashes(home).items() >= files.items()
    assert list(library.transcript(scribe.id).messages()) == whole
    assert (child.launch is None) if target == "agent-cli" else (child.id in child.launch.argv)


@pytest.mark.parametrize(("source", "target"), [("claude-code", "claude-code"), *ACROSS])
def test_a_continuation_opens_with_where_the_work_stands(home, source, target):
    with_opencode(home)
    scribe = three_turns(home, source)
    scribe.prompt("Plan the rest")
    if "todos" in scribe.can:
        scribe.todos([Todo("Find the cause", "completed"), Todo("Write the changelog", "pending")])
    scribe.reply("Planned.")
    library = home.library()
    counted = totals(library)
    child = library.session(library.continue_session(scribe.id, to=target).id)

    assert (child.client, child.relation, child.parent_id, child.turns) == (
        target,
        "continuation",
        scribe.id,
        1,
    )
    [opening], [messages] = texts(library, child, Kind.PROMPT), texts(library, child, Kind.REPLY)
    assert f"<goal>\n{PROMPTS[0]}\n</goal>" in opening and "- auth.py\n- test_auth.py\n" in opening
    assert ("Write the changelog" in opening) == ("todos" in scribe.can) and "Find the cause" not in opening
    assert messages.split("\n\n---\n\n") == ["Cleared.", "Added.", "Planned."]
    assert totals(library) == counted


def test_continuing_a_continuation_keeps_the_first_goal_and_what_was_open(home):
    scribe, library = three_turns(home), home.library()
    scribe.todos([Todo("Write the changelog", "in_progress")])
    scribe.prompt("And the docs?")
    first = library.continue_session(scribe.id)
    assert "<unanswered_request>\nAnd the docs?" in texts(library, first.id, Kind.PROMPT)[0]
    second = library.continue_session(first.id, to="pi")
    [opening] = texts(library, second.id, Kind.PROMPT)
    assert opening.count("<goal>") == 1 and second.plan.title == first.plan.title
    assert all(text in opening for text in (PROMPTS[0], "- auth.py", "- Write the changelog (in progress)"))


def test_an_agent_is_stored_or_passed_or_else_named_with_a_warning(home):
    with_opencode(home)
    scribe, library = three_turns(home), home.library()
    assert (
        library.session(library.continue_session(scribe.id, to="opencode", agent="plan").id).agent == "plan"
    )
    assert library.continue_session(scribe.id, agent="plan").launch.argv[-2:] == ("--agent", "plan")
    child = library.continue_session(scribe.id, to="codex", agent="plan")
    assert "Codex has no agents" in notes(child)
    assert "as the plan agent" in texts(library, child.id, Kind.PROMPT)[0]
    with pytest.raises(UsageError, match="name of an agent"):
        library.continue_session(scribe.id, agent="--yolo")


def test_a_plan_writes_nothing_and_says_what_the_fork_then_says(home):
    scribe, library = three_turns(home), home.library()
    home.add_program("codex")
    files = hashes(home)
    plan = library.plan_fork(scribe.id, at=1, to="codex")
    assert hashes(home) == files
    assert "not the files. 2 files changed after turn 1: auth.py, test_auth.py" in notes(plan)
    assert library.fork(scribe.id, at=1, to="codex").plan == plan


def test_a_later_subagents_edits_are_among_the_files_changed_after_the_cut(home):
    scribe = home.add_session("Look around")
    scribe.subagent("Early", "Edit one", "Done").edit("early.py", None, "1\n")
    scribe.prompt("Delegate it")
    scribe.subagent("Late", "Edit another", "Done").edit("late.py", None, "2\n")
    assert home.library().plan_fork(scribe.id, at=1).files_changed_after == ["late.py"]


@pytest.mark.parametrize("client", ["claude-code", "codex", "opencode", "gemini"])
def test_a_subagent_is_forked_as_text_and_the_plan_says_why(home, client):
    with_opencode(home)
    subagent = home.add_session("Delegate", client=client).subagent("Search", "Find the cookie", "Found")
    subagent.reply("It is in auth.py")
    library = home.library()
    assert "works only under its parent" in notes(library.plan_fork(subagent.id))
    assert texts(library, library.fork(subagent.id).id, Kind.PROMPT) == ["Find the cookie"]


def test_a_copy_that_the_installed_version_cannot_import_becomes_text(home):
    home.add_recording(V1)
    database = home.path / ".local/share/opencode/opencode.db"
    database.rename(database.with_name("opencode-old.db"))
    home.add_recording(V2)
    add_importer(home, V2)
    library = home.library()
    source = library.session("ses_d5449019")
    child = library.fork(source, folder=str(home.project()))
    assert child.plan.as_text and "cannot import a session of version 1" in notes(child)
    assert library.session(child.id).turns == source.turns


@pytest.mark.parametrize("client", CLIENTS)
def test_a_fork_goes_to_another_folder(home, client):
    with_opencode(home)
    home.configure('[clients.agent-cli]\ncommand = "my-agent --resume {id}"')
    scribe, library, other = three_turns(home, client), home.library(), home.project("-it's $(here)")
    shutil.rmtree(scribe.project)
    child = library.fork(scribe.id, folder="~/code/-it's $(here)")
    assert library.session(child.id).project == child.launch.cwd == str(other)
    assert "gone" not in notes(child)


def test_with_its_folder_gone_a_fork_is_written_where_the_client_allows_that(home):
    with_opencode(home)
    scribe, library = three_turns(home), home.library()
    home.add_program("claude")
    shutil.rmtree(scribe.project)
    child = library.fork(scribe.id)
    assert child.launch.cwd == scribe.project
    assert "~/code/shop is gone" in child.obstacle and "--folder" in notes(child)
    with pytest.raises(SessionBrowserError, match="is gone"):
        library.fork(scribe.id, to="opencode")


@pytest.mark.parametrize(
    ("options", "error", "cause"),
    [
        ({"at": 0}, UsageError, "numbered from 1"),
        ({"at": 4}, SessionBrowserError, "has 3 turns"),
        ({"to": "clippy"}, UsageError, "Choose from claude-code"),
        ({"to": "opencode"}, SessionBrowserError, "not on the PATH"),
        ({"folder": "nowhere"}, SessionBrowserError, "~/nowhere is not a folder"),
    ],
)
def test_a_fork_that_cannot_apply_says_why_and_writes_nothing(home, options, error, cause):
    scribe = three_turns(home)
    files = hashes(home)
    with pytest.raises(error, match=cause):
        home.library().fork(scribe.id, **options)
    assert hashes(home) == files


def test_a_fork_stays_in_its_sources_root_and_another_client_gets_its_first(home):
    scribe = three_turns(home)
    second = (home.path / ".claude").rename(home.path / "work-account")
    home.configure('[clients.claude-code]\nroots = ["~/work-account"]\n[clients.codex]\nroots = ["~/more"]')
    library = home.library()
    assert library.fork(scribe.id).launch.env == {"CLAUDE_CONFIG_DIR": str(second)}
    assert "/.codex/" in library.session(library.fork(scribe.id, to="codex").id).path


def test_a_fork_of_a_kept_copy_goes_to_the_clients_own_folder(home):
    scribe, library = three_turns(home), home.library()
    library.keep()
    scribe.path.unlink()
    assert library.session(scribe.id).kept
    fork = library.session(library.fork(scribe.id, at=2).id)
    assert fork.path.startswith(str(scribe.path.parent)) and (fork.kept, fork.tool_calls) == (False, 2)


def test_the_id_is_returned_even_if_the_lineage_cannot_be_recorded(home, monkeypatch):
    def fail(*_):
        raise UserDataError("The disk is full.")

    scribe, library = three_turns(home), home.library()
    monkeypatch.setattr(library.notes, "record_lineage", fail)
    child = library.fork(scribe.id, to="pi")
    assert "The disk is full." in notes(child) and library.session(child.id).turns == 3


def test_a_history_too_long_for_the_target_is_cut_down_and_says_so(home):
    scribe = home.scribe("gemini")
    for turn in range(1, 9):
        scribe.prompt(f"Chapter {turn}")
        scribe.reply("word " * 20_000)
    library = home.library()
    child = library.fork(scribe.id, to="claude-code")
    assert "context of 200k tokens: of turns 1–6 only the first prompt is kept." in notes(child)
    assert texts(library, child.id, Kind.PROMPT) == ["Chapter 1", "Chapter 7", "Chapter 8"]
