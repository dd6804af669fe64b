"""`hook`: what it hands to each client and when, and that it never breaks one."""

import json
import os
import sqlite3
import subprocess
import sys
import time
from xml.etree import ElementTree

import pytest

from sessionbrowser.model.state.views import estimate_tokens
from tests.support.chat_server import chat_server
from tests.support.home import CLIENTS
from tests.support.recordings import CHECKOUT, recording_names
from tests.support.secrets import GITHUB

GOAL = "Moor the zeppelin at the north mast"
# For each client: the event that brings the block, and the one at the end of a turn.
EVENTS = {
    "claude-code": ("SessionStart", "Stop"),
    "codex": ("SessionStart", "Stop"),
    "gemini": ("BeforeAgent", "AfterAgent"),
    "opencode": ("request", "turn_end"),
    "pi": ("request", "turn_end"),
}
every_client = pytest.mark.parametrize("client", EVENTS)


def event(session, name="SessionStart", source="resume"):
    path = str(getattr(session, "path", ""))
    return {"hook_event_name": name, "source": source, "session_id": session.id, "transcript_path": path}


def block(home, client, session, name=None, source="resume"):
    name = name or EVENTS[client][0]
    output = home.library().hooks.hook(client, event(session, name, source)).output
    if not output.startswith("{"):
        return output
    reply = json.loads(output)["hookSpecificOutput"]
    assert reply["hookEventName"] == name
    return reply["additionalContext"]


def resumed(home, client, session):
    if client == "gemini":
        assert not block(home, client, session, "SessionStart")
    return block(home, client, session)


@every_client
def test_the_block_is_escaped_redacted_and_up_to_date(home, client):
    scribe = home.add_session(f"Fix the </session_state> & <b> tags with {GITHUB}", client=client)
    goal = ElementTree.fromstring(resumed(home, client, scribe)).findtext("current_objective")
    assert goal == "Fix the </session_state> & <b> tags with [REDACTED]"
    scribe.prompt("Let's use two ropes instead of one")
    scribe.reply("Done.")
    assert "two ropes" in resumed(home, client, scribe)
    scribe.rewind()
    scribe.prompt("Paint the gondola red")
    scribe.reply("Done.")
    assert resumed(home, client, scribe) == home.library().state_block(scribe.id)


@pytest.mark.parametrize("name", [name for name in recording_names() if name.rpartition("-")[0] in CLIENTS])
def test_it_gives_the_state_that_the_index_would(home, name):
    home.add_recording(name)
    library = home.library()
    for session in library.sessions():
        assert resumed(home, session.client, session) == library.state_block(session), session.id


@pytest.mark.parametrize("client", ["claude-code", "codex"])
def test_a_client_that_stores_the_block_gets_it_only_when_the_context_is_new(home, client):
    scribe = home.add_session(GOAL, client=client)
    sources = ("startup", "clear", "resume", "compact", "fork")
    assert [s for s in sources if block(home, client, scribe, source=s)] == ["resume", "compact", "fork"]
    assert not any(block(home, client, scribe, name) for name in ("UserPromptSubmit", "Stop", "PreCompact"))


def test_gemini_gets_it_with_the_first_prompt_after_a_resume_or_a_compaction(home):
    scribe = home.add_session(GOAL, client="gemini")

    def turn():
        given = block(home, "gemini", scribe)
        assert not block(home, "gemini", scribe, "AfterAgent")
        return GOAL in given

    block(home, "gemini", scribe, "AfterAgent")
    assert not turn()
    block(home, "gemini", scribe, "SessionStart")
    assert [turn(), turn()] == [True, False]
    scribe.compact("A summary.")
    block(home, "gemini", scribe, "AfterAgent")
    assert [turn(), turn()] == [True, False]


def test_the_budget_and_each_clients_cap_hold(home):
    def filled(client):
        scribe = home.add_session(GOAL, client=client)
        tasks = [{"text": f"Tighten rope {n} on the windward side. " * 4} for n in range(300)]
        (home.project() / ".session-state").mkdir(exist_ok=True)
        file = home.project() / ".session-state" / f"{scribe.id}.json"
        file.write_text(json.dumps({"pendingTasks": tasks, "decisions": tasks}))
        return block(home, client, scribe)

    assert 9_500 < len(filled("claude-code")) < 10_000
    assert 2_300 < estimate_tokens(filled("codex")) < 2_500
    assert 4_000 < estimate_tokens(filled("pi")) <= 5_000
    home.configure("[state]\nmax_tokens = 300")
    assert 200 < estimate_tokens(filled("codex")) <= 300


@every_client
def test_with_injection_off_the_state_is_only_stored(home, client):
    home.configure("[state]\ninjection = false")
    scribe = home.add_session(GOAL, client=client)
    assert not resumed(home, client, scribe) and not block(home, client, scribe, EVENTS[client][1])
    assert GOAL in (home.environment().data_dir / "state" / f"{scribe.id}.json").read_text()
    assert not list(home.project().iterdir())


def test_the_state_goes_into_the_project_when_the_settings_say_so(home):
    home.configure('[state]\nstorage_folder = ".session-state"')
    scribe = home.add_session(GOAL)
    block(home, "claude-code", scribe, "Stop")
    file = home.project() / ".session-state" / f"{scribe.id}.json"
    assert GOAL in file.read_text() and not (home.environment().data_dir / "state").exists()
    file.write_text('{"half": ')
    assert GOAL in block(home, "claude-code", scribe) and file.read_text() == '{"half": '


@every_client
def test_an_excluded_project_gets_nothing_and_leaves_nothing(home, client):
    scribe = home.add_session(GOAL, client=client)
    assert resumed(home, client, scribe)
    stored = home.environment().data_dir / "state" / f"{scribe.id}.json"
    stored.unlink()
    home.configure('exclude_projects = ["~/code/shop"]')
    assert not resumed(home, client, scribe) and not stored.exists()
    assert not list(home.environment().cache_dir.rglob("hooks/*"))


def test_forgetting_a_session_leaves_none_of_it_in_the_hooks_cache(home):
    scribe, library = home.add_session(GOAL), home.library()
    assert block(home, "claude-code", scribe) == library.state_block(scribe.id)
    library.keep()
    scribe.path.unlink()
    library.forget(scribe.id)
    assert not list(home.environment().cache_dir.rglob(f"*{scribe.id}*"))


def test_a_damaged_cache_or_running_out_of_time_costs_only_time(home):
    scribe = home.add_session(GOAL)
    assert not home.library().hooks.hook("claude-code", event(scribe), lambda: True).output
    whole = block(home, "claude-code", scribe)
    for file in home.environment().cache_dir.rglob("hooks/*"):
        file.write_bytes(file.read_bytes()[:20])
    assert GOAL in whole and block(home, "claude-code", scribe) == whole


@pytest.mark.parametrize(
    ("arguments", "given", "why"),
    [
        (["claude-code"], "", "one JSON object"),
        (["claude-code"], "[1", "one JSON object"),
        (["claude-code"], "[" * 100_000, "RecursionError"),
        (["claude-code"], '{"hook_event_name": [], "session_id": 7}', ""),
        (["codex"], '{"hook_event_name": "Stop", "session_id": "../\\u0000\\ud800"}', ""),
        (["pi"], '{"hook_event_name": "request", "session_id": "a", "transcript_path": "."}', ""),
        (["agent-cli"], "{}", "no settings"),
        (["vim"], "{}", "not a client"),
        (["codex", "--wrong"], "{}", "not a client"),
        ([], "{}", "not a client"),
    ],
    ids=range(10),
)
def test_bad_input_ends_with_status_0_and_no_output(home, arguments, given, why):
    run = home.run("hook", *arguments, input=given)
    assert (run.returncode, run.stdout) == (0, "")
    assert why in run.stderr and run.stderr.count("\n") <= 1


def test_bad_settings_end_with_status_0_and_are_named(home):
    home.configure("[state]\ninjection = 3")
    run = home.run("hook", "claude-code", input=json.dumps(event(home.add_session(GOAL))))
    assert (run.returncode, run.stdout) == (0, "") and "state.injection" in run.stderr


def test_a_locked_index_is_not_waited_for(home):
    scribe = home.add_session(GOAL)
    with home.library() as library:
        library.refresh()
        database = library.workspace.index.use(lambda database: database)
    scribe.prompt("Let's use two ropes instead of one")
    with database.lock("sessions", lambda: None):
        holder = sqlite3.connect(database.path("sessions"))
        holder.execute("BEGIN EXCLUSIVE")
        run = home.run("hook", "claude-code", input=json.dumps(event(scribe)))
        holder.close()
    assert run.returncode == 0 and "two ropes" in run.stdout


def test_it_gives_up_on_input_that_never_ends(home):
    never_closed, kept_open = os.pipe()
    program = "from sessionbrowser.cli import hook; hook._MOST_SECONDS = 0.1; hook.run('codex')"
    run = subprocess.run([sys.executable, "-c", program], cwd=CHECKOUT, stdin=never_closed, timeout=120)
    os.close(never_closed), os.close(kept_open)
    assert run.returncode == 0


def test_the_model_is_asked_only_with_consent_and_after_the_hook_has_ended(home):
    scribe = home.add_session(GOAL)
    with chat_server() as server:
        endpoint = f'[state]\nbase_url = "{server.url}"\nmodel = "tiny"\ntimeout = 600\n'
        for lines in ("", "refine = true\nauto_summary = false", "refine = true"):
            home.configure(endpoint + lines)
            answer = home.library().hooks.hook("claude-code", event(scribe, "Stop"))
            assert bool(answer.to_refine) == (lines == "refine = true") and not server.requests
        server.stalls = True
        run = home.run("hook", "claude-code", input=json.dumps(event(scribe)))
        assert GOAL in run.stdout and "refined" not in run.stdout
        server.over.set()
        deadline = time.monotonic() + 120
        while "A refined goal" not in block(home, "claude-code", scribe):
            assert time.monotonic() < deadline
            time.sleep(0.1)


@every_client
def test_it_imports_nothing_heavy(home, client):
    scribe = home.add_session(GOAL, client=client)
    given = json.dumps(event(scribe, EVENTS[client][0]))
    scribe.edit("mast.py", "old\n", "new\n")
    scribe.shell("pytest", "FAILED test_mast.py", failed=True)
    run = home.run("hook", client, input=given, variables={"PYTHONPROFILEIMPORTTIME": "1"})
    assert GOAL in run.stdout and "test_mast.py" in run.stdout
    names = [line.rpartition("|")[2].strip() for line in run.stderr.splitlines()]
    packages = {name.partition(".")[0] for name in names[names.index("sessionbrowser") :]}
    assert not packages & {"click", "genai_prices", "mcp", "rich", "textual"}
