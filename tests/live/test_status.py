"""Which sessions are running, and in what state, with stand-ins for the clients' processes."""

import json
import os
import sys
import threading
import time

import psutil
import pytest

from sessionbrowser.base import dates
from sessionbrowser.live.alerts import newly_in_need
from sessionbrowser.live.signals import Signal, Signals
from sessionbrowser.model import Session
from sessionbrowser.model.status import Running, State, Status
from tests.support.recordings import RECORDINGS
from tests.support.screen import browse, see, until


def board(home):
    with home.library() as library:
        return {each.session.id: each for each in library.status().sessions}


def states(home):
    return {id: each.state for id, each in board(home).items()}


def claude_note(home, scribe, pid, **fields):
    folder = home.path / ".claude" / "sessions"
    folder.mkdir(exist_ok=True)
    (file := folder / f"{scribe.id}.json").write_text(
        json.dumps({"pid": pid, "sessionId": scribe.id} | fields)
    )
    return file


def codex_record(scribe, kind, **payload):
    scribe.append({"timestamp": dates.utc_stamp(scribe.now), "type": kind, "payload": payload})


def codex_call(scribe, command):
    codex_record(scribe, "event_msg", type="task_started", model_context_window=1_000)
    call = {"name": "exec_command", "arguments": json.dumps({"cmd": command}), "call_id": "open"}
    codex_record(scribe, "response_item", type="function_call", **call)


def codex_lock(home, scribe):
    (folder := home.path / ".codex" / "thread-writer-locks").mkdir(exist_ok=True)
    (lock := folder / f"{scribe.id}.lock").touch()
    return str(lock)


def test_claude_codes_note_gives_the_state_and_those_that_need_you_come_first(home):
    notes = [{"status": "busy"}, {"status": "idle"}, {"status": "waiting", "waitingFor": "permission prompt"}]
    scribes = [home.add_session(f"Task {number}") for number in range(3)]
    for scribe, note in zip(scribes, notes, strict=True):
        claude_note(home, scribe, os.getpid(), statusUpdatedAt=1_790_000_000_000, **note)
    home.add_session("Task of yesterday")
    found = json.loads(home.run("status", "--json").stdout)["sessions"]
    assert [(each["session"]["id"], each["state"]) for each in found] == [
        (scribes[2].id, "needs_approval"),
        (scribes[1].id, "waiting"),
        (scribes[0].id, "working"),
    ]
    spent = scribes[2].spent
    assert found[0]["context"]["used"] == spent.input + spent.cache_read + spent.cache_write
    assert (found[0]["pid"], found[0]["since"]) == (os.getpid(), "2026-09-21T14:13:20.000+00:00")
    assert home.run("status", "--line").stdout == "1 needs approval · 1 waiting · 1 working\n"
    with home.library() as library:
        assert [len(library.search(query)) for query in ("is:running", "is:waiting", "-is:running")] == [
            3,
            2,
            1,
        ]


def test_a_crashed_client_or_a_reused_process_id_is_not_running(home, start):
    crashed, later = start("claude"), start("editor")
    claude_note(home, home.add_session("Crashed"), crashed.pid, status="busy")
    crashed.kill()
    os.utime(claude_note(home, home.add_session("Reused"), later.pid, status="busy"), (1e9, 1e9))
    claude_note(home, home.add_session("Odd"), -1).with_name("cut.json").write_text('{"pid":')
    if sys.platform == "linux":
        ticks = round((later.started - psutil.boot_time()) * os.sysconf("SC_CLK_TCK"))
        claude_note(home, home.add_session("Reused at once"), later.pid, procStart=str(ticks - 5))
    assert states(home) == {}


@pytest.mark.parametrize("client", ["gemini", "pi", "opencode"])
def test_a_client_that_leaves_no_note_is_seen_by_its_process(home, start, begin, client):
    home.add_session("Of yesterday", client=client)
    process = start(client)
    with home.library() as library:
        assert not library.status().sessions and [other.pid for other in library.status().others] == [
            process.pid
        ]
    scribe = begin(client)
    begin(client, project="elsewhere")
    assert states(home) == {scribe.id: State.WORKING}
    scribe.reply("It is tidy.")
    (running,) = board(home).values()
    assert (running.state, running.pid, running.detail) == (State.WAITING, process.pid, "It is tidy.")
    process.kill()
    assert states(home) == {}


@pytest.mark.parametrize(
    ("recording", "program"), [("droid", "droid"), ("goose", "goose"), ("kimi", "kimi"), ("vibe", "vibe")]
)
def test_a_newer_client_is_seen_by_the_session_in_its_arguments(home, start, recording, program):
    home.add_recording(max(folder.name for folder in RECORDINGS.glob(f"{recording}-*")))
    with home.library() as library:
        session = next(each for each in library.sessions() if each.client == program)
    start(program, "--resume", session.id)
    assert states(home) == {session.id: State.WAITING}


def test_a_process_of_another_home_is_not_ours(home, start, begin):
    start("gemini", HOME=str(home.path / "other"))
    start("pi", PI_CODING_AGENT_DIR=str(home.path / "other"))
    begin("gemini"), begin("pi")
    with home.library() as library:
        assert library.status() == Status()


def test_continuing_takes_the_latest_session_and_a_turn_of_a_crashed_run_is_over(home, start):
    home.add_session("Older", client="gemini")
    (latest := home.scribe("gemini")).prompt("Cut off")
    start("gemini", "--resume", "latest")
    assert states(home) == {latest.id: State.WAITING}


def test_of_two_in_one_folder_the_one_that_died_goes(home, start, begin):
    first = start("pi")
    (one := begin("pi")).reply("Done.")
    second = start("pi")
    two = home.add_session("Second", client="pi", start=time.time() + 60)
    for scribe, process in ((one, first), (two, second)):
        Signals(home.environment().cache_dir).send(Signal("pi", scribe.id, time.time(), [process.pid]))
    assert {id: each.pid for id, each in board(home).items()} == {one.id: first.pid, two.id: second.pid}
    second.kill()
    assert list(board(home)) == [one.id]


def test_of_two_that_began_together_neither_is_given_the_others_process(home, start, begin):
    start("pi"), start("pi")
    scribes = [begin("pi"), begin("pi")]
    assert {id: each.pid for id, each in board(home).items()} == {scribe.id: None for scribe in scribes}


def test_a_call_without_a_result_is_unknown_until_something_tells(home, start, begin, monkeypatch):
    scribe = begin("codex")
    lock = codex_lock(home, scribe)
    assert states(home) == {}
    process = start("codex", HOLD=lock)
    scribe.now = time.time()
    codex_call(scribe, "make deploy")
    monkeypatch.setattr("sessionbrowser.live.status._QUICK_CALL_SECONDS", -1_000)
    (running,) = board(home).values()
    assert (running.state, running.detail, running.pid) == (State.UNKNOWN, "Run make deploy", process.pid)

    monkeypatch.setattr("sessionbrowser.live.processes.own_ancestors", lambda: [process.pid])
    with home.library() as library:
        answer = library.hooks.hook(
            "codex", {"hook_event_name": "PermissionRequest", "session_id": scribe.id}
        )
    assert answer.output == "" and states(home) == {scribe.id: State.NEEDS_APPROVAL}
    process.run("make deploy")
    assert states(home) == {scribe.id: State.WORKING}
    codex_record(scribe, "event_msg", type="turn_aborted")
    assert states(home) == {scribe.id: State.WAITING}


def test_a_daemon_that_outlives_its_window_holds_no_idle_session(home, start, begin):
    window = start("codex")
    (scribe := begin("codex")).reply("Done.")
    start("codex", "app-server", "--managed-daemon", HOLD=codex_lock(home, scribe))
    assert board(home)[scribe.id].pid == window.pid
    window.kill()
    assert states(home) == {}


def test_limits_are_as_last_recorded_and_one_that_is_used_up_offers_a_way_on(home, monkeypatch):
    now = int(time.time())
    monkeypatch.setattr(dates, "now", lambda: now)
    for used, age in ((100.0, 600), (40.0, 9_000)):
        scribe = home.add_session("Tidy the docs", client="codex")
        scribe.now = now - age
        primary = {"used_percent": used, "window_minutes": 300, "resets_at": now + 900}
        secondary = {"used_percent": 90.0, "window_minutes": 10_080, "resets_in_seconds": 60}
        codex_record(
            scribe, "event_msg", type="token_count", rate_limits={"primary": primary, "secondary": secondary}
        )
    with home.library() as library:
        assert [limit[1:5] for limit in library.status().limits] == [
            (300, 100.0, now + 900, now - 600),
            (10_080, 90.0, now - 540, now - 600),
        ]
    shown = home.run("status").stdout
    assert "100% used" in shown and "seen 10m ago" in shown and "has reset since" in shown
    assert "continue ID --to CLIENT" in shown


def test_a_plug_in_that_gives_only_ids_is_believed(home, monkeypatch):
    scribe = home.add_session("Tidy the docs", client="agent-cli")
    with home.library() as library:
        monkeypatch.setattr(
            type(library.workspace.stores_of("agent-cli")[0]), "running", lambda _: {scribe.id}
        )
    assert states(home) == {scribe.id: State.WAITING}


def test_an_excluded_project_is_not_named(home, start, begin):
    home.configure('exclude_projects = ["~/code/shop"]')
    start("pi")
    begin("pi")
    with home.library() as library:
        assert library.status() == Status()


@pytest.mark.parametrize(
    ("before", "after", "rings"),
    [
        (State.WORKING, State.NEEDS_APPROVAL, True),
        (None, State.NEEDS_APPROVAL, True),
        (State.WORKING, State.WAITING, True),
        (State.NEEDS_APPROVAL, State.NEEDS_APPROVAL, False),
        (State.NEEDS_APPROVAL, State.WAITING, False),
        (None, State.WAITING, False),
        (State.WORKING, State.UNKNOWN, False),
    ],
)
def test_only_beginning_to_need_you_rings(before, after, rings):
    session = Session("one", "pi", "Tidy the docs")
    looks = [Status([Running(session, state, 1.0)] if state else []) for state in (before, after)]
    assert bool(newly_in_need(*looks)) == rings


def test_the_bell_can_be_switched_off_and_a_desktop_notice_on(home):
    home.configure("[board]\nbell = false\ndesktop = true")
    home.add_session("Fix <b>it</b>; $(now)")
    sent = home.path / "sent"
    home.add_program("notify-send", f"import sys\nopen({str(sent)!r}, 'w').write(repr(sys.argv[-2:]))")
    with home.library() as library:
        threads = set(threading.enumerate())
        assert not library.board.alert([Running(library.sessions()[0], State.NEEDS_APPROVAL)])
        for thread in set(threading.enumerate()) - threads:
            thread.join()
    if sys.platform == "linux":
        assert sent.read_text() == repr(["Claude Code needs approval", "Fix &lt;b&gt;it&lt;/b&gt;; $(now)"])


@pytest.mark.anyio
async def test_the_browser_puts_a_running_session_first_and_rings_once(home):
    old = home.add_session("Fix the [/login] page")
    home.add_session("Tidy the docs")
    claude_note(home, old, os.getpid(), status="busy")
    async with browse(home) as pilot:
        rings = []
        pilot.app.bell = lambda: rings.append(1)
        await see(pilot, "❯  claude  ● Fix the [/login] page")
        await pilot.press("ctrl+a")
        await see(pilot, "● working", "1 working", without="Tidy the docs")
        claude_note(home, old, os.getpid(), status="waiting", waitingFor="permission prompt")
        await see(pilot, "! needs approval")
        await pilot.press("enter")  # It is in no pane, so it is read, and nothing is started.
        await see(pilot, "Done.", without="1 needs approval")
        claude_note(home, old, 0)
        await until(pilot, lambda: not pilot.app.status.sessions, "the session to go")
        assert rings == [1]
