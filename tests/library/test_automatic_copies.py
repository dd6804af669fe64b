"""With no settings, no session is lost; and one that is forgotten leaves nothing."""

import json
import os
import shutil
import sys
import time
from subprocess import PIPE, Popen

import pytest

from sessionbrowser.errors import NotFoundError
from tests.support.recordings import CHECKOUT
from tests.support.worked import end_turn

DAY = 86_400


@pytest.fixture(autouse=True)
def new_user(home):
    home.keep_by_default()


def aged(home, days, prompt="Fix the login", **options):
    then = time.time() - days * DAY
    scribe = home.add_session(prompt, start=then, **options)
    os.utime(scribe.path, (then, then))
    return scribe


def has_copy(home, scribe):
    return any(home.environment().data_dir.rglob(f"{scribe.path.name}.kept.zst"))


def refreshed(home):
    library = home.library()
    library.refresh()
    return library.copies.automatic


def write_json(path, value):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(json.dumps(value))


def files_holding(home, word):
    files = [path for path in home.path.rglob("*") if path.is_file() and ".claude" not in path.parts]
    return [path.name for path in files if word.encode() in path.read_bytes() or path.suffix == ".zst"]


def test_a_command_copies_what_is_due_and_index_copies_all(home):
    old, young, codex = aged(home, 17), aged(home, 15), aged(home, 40, client="codex")
    first = home.run("list", "--json")
    assert len(json.loads(first.stdout)) == 3
    [notice] = first.stderr.splitlines()
    assert "1 session that Claude Code would delete" in notice and "keep --no-automatic" in notice
    assert [has_copy(home, each) for each in (old, young, codex)] == [True, False, False]
    assert home.run("index").stderr == "" and has_copy(home, young)


def test_a_due_session_is_copied_again_when_its_subagent_grows(home):
    scribe = aged(home, 20)
    helper = scribe.subagent("Look", "Find the cookie", "Found")
    helper.reply("Found")
    os.utime(scribe.path, (0, 0))
    assert refreshed(home).copy_due().sessions == 1 and refreshed(home).copy_due().sessions == 0
    helper.reply("And another")
    assert refreshed(home).copy_due().files_copied >= 1 and has_copy(home, helper)


def test_the_server_copies_all_and_exits_when_its_input_closes(home):
    young, deadline = aged(home, 1), time.monotonic() + 120
    command, variables = [sys.executable, "-m", "sessionbrowser", "mcp"], {"PYTHONPATH": str(CHECKOUT)}
    with Popen(command, env=home.variables | variables, stdin=PIPE, stdout=PIPE, stderr=PIPE) as server:
        while not has_copy(home, young):
            assert time.monotonic() < deadline and server.poll() is None
            time.sleep(0.05)
        output, errors = server.communicate(timeout=120)
    assert (server.returncode, output) == (0, b"") and b"Traceback" not in errors


def test_it_can_be_switched_off(home):
    old = aged(home, 29)
    home.configure("[keep]\nautomatic = false")
    automatic = refreshed(home)
    automatic.copy_all(), automatic.copy_due(), home.library().launcher.prepare_resume(old.id)
    assert not has_copy(home, old) and automatic.take_news() == []


@pytest.mark.parametrize(
    ("files", "age", "is_due"),
    [
        ({".claude/settings.json": 1}, 0, True),
        ({".claude/settings.json": 365}, 340, False),
        ({".claude/settings.json": 365, "code/shop/.claude/settings.local.json": 20}, 7, True),
        ({"code/shop/.claude/settings.json": 365}, 20, True),  # Started elsewhere, it deletes them still.
        ({".claude/settings.json": 365, "policy/managed-settings.json": 7}, 0, True),
        ({".claude/settings.json": 7, "policy/managed-settings.d/10.json": 365}, 100, False),
        ({".claude/settings.json": "soon"}, 17, True),
    ],
)
def test_claude_codes_own_settings_say_what_is_due(home, files, age, is_due):
    scribe = aged(home, age)
    for name, days in files.items():
        write_json(home.path / name, {"cleanupPeriodDays": days})
    refreshed(home).copy_due()
    assert has_copy(home, scribe) == is_due


@pytest.mark.parametrize(
    ("retention", "due"),
    [
        ({}, [True, False, False]),
        ({"maxAge": "3w"}, [True, True, False]),
        ({"maxAge": "12m", "maxCount": 4}, [True, False, False]),
        ({"enabled": False}, [False, False, False]),
    ],
)
def test_geminis_own_settings_say_what_is_due(home, retention, due):
    scribes = [aged(home, days, client="gemini") for days in (20, 10, 1)]
    write_json(home.path / ".gemini/settings.json", {"general": {"sessionRetention": retention}})
    refreshed(home).copy_due()
    assert [has_copy(home, each) for each in scribes] == due


def test_resume_first_copies_a_gemini_session_with_its_plans(home):
    scribe = aged(home, 0, client="gemini")
    plan = scribe.path.parent.parent / scribe.id / "plans" / "plan.json"
    write_json(plan, "Step one")
    home.add_program("gemini", f"import os\nos.remove({str(scribe.path)!r})\nos.remove({str(plan)!r})")
    assert home.run("resume", scribe.id, "--yes").returncode == 0 and not plan.exists()
    home.library().restore(scribe.id)
    assert scribe.path.exists() and plan.read_text() == '"Step one"'


def test_one_that_vanishes_early_stays_and_is_named_once(home):
    young, old = aged(home, 2, "Rotate the keys"), aged(home, 31)
    automatic = refreshed(home)
    automatic.copy_all(), automatic.take_news()
    young.path.unlink(), old.path.unlink()
    [news] = refreshed(home).take_news()
    assert "Rotate the keys" in news and f"forget {young.id}" in news
    assert refreshed(home).take_news() == []
    assert [each.kept for each in home.library().sessions()] == [True, True]


def test_excluding_a_project_removes_its_copies_but_for_those_asked_for(home):
    live, deleted, named = (aged(home, 1, project="acme") for _ in range(3))
    other = aged(home, 1)
    refreshed(home).copy_all()
    home.library().keep(named.id)
    deleted.path.unlink()
    home.configure("exclude_projects = ['*/acme']")
    assert "copies of 2 sessions in excluded projects" in home.run("list").stderr
    assert [has_copy(home, each) for each in (live, deleted, named, other)] == [False, False, True, True]
    home.library().forget(named.id[:8])
    assert not has_copy(home, named) and has_copy(home, other)


def test_excluding_a_project_finds_a_copy_that_the_first_release_made(home):
    scribe = aged(home, 1, project="acme")
    home.library().keep()
    scribe.path.unlink()
    next(home.environment().data_dir.rglob("ledger.json")).unlink()
    refreshed(home).take_news()
    home.configure("exclude_projects = ['acme']")
    assert refreshed(home).drop_excluded() == 1 and not has_copy(home, scribe)


@pytest.mark.skipif(not hasattr(os, "mkfifo"), reason="needs named pipes")
def test_a_pipe_among_the_side_files_is_passed_over(home):
    scribe = aged(home, 1)
    (tasks := home.path / ".claude/tasks" / scribe.id).mkdir(parents=True)
    (results := scribe.path.with_suffix("") / "tool-results").mkdir(parents=True)
    os.mkfifo(tasks / "1.json"), os.mkfifo(results / "a.txt")
    assert refreshed(home).copy_all().sessions == 1


@pytest.mark.parametrize(("days", "is_due"), [(None, True), (365, False)])
def test_qwens_subagents_are_copied_when_due(home, days, is_due):
    home.add_recording("qwen-0.24.4")
    write_json(home.path / ".qwen/settings.json", {"general": {"cleanupPeriodDays": days}})
    [helper] = home.path.glob(".qwen/projects/*/subagents/*/agent-*.jsonl")
    for path in helper.parent.iterdir():
        os.utime(path, (time.time() - 20 * DAY,) * 2)
    refreshed(home).copy_due()
    assert any(home.environment().data_dir.rglob(f"{helper.name}.kept.zst")) == is_due


@pytest.mark.parametrize("fate", ["live", "kept", "gone", "long gone"])
def test_forget_leaves_its_text_in_no_file_of_ours(home, fate):
    scribe, library = aged(home, 1, "Fix the zanzibar login"), home.library()
    scribe.shell("cat notes", "zanzibar again")
    library.update_index()
    library.rename(scribe.id, "The zanzibar fix"), library.save_state(scribe.id), end_turn(library, scribe.id)
    if "gone" not in fate:
        library.keep()
    if fate != "live":
        scribe.path.unlink()
    if fate == "long gone":
        library.update_index()
    assert library.forget(scribe.id[:8]).still_listed == (fate == "live")
    assert files_holding(home, "anzibar") == []
    assert len(library.search("zanzibar")) == (fate == "live")
    with pytest.raises(NotFoundError):
        library.forget("no-such-id")


def test_index_leaves_no_text_of_a_deleted_session_that_has_no_copy(home):
    home.configure("[keep]\nautomatic = false")
    indexed, library = aged(home, 1, "Fix the zanzibar login"), home.library()
    fork = library.session(library.fork(indexed.id).key)
    library.update_index()
    unseen = aged(home, 0, "Fix the zanzibar logout")
    event = {"hook_event_name": "Stop", "session_id": unseen.id, "transcript_path": str(unseen.path)}
    library.hooks.hook("claude-code", event)
    for path in (indexed.path, fork.path, unseen.path):
        os.remove(path)
    assert files_holding(home, "anzibar")
    library.update_index()
    assert files_holding(home, "anzibar") == []


@pytest.mark.parametrize(
    ("rule", "is_deleted"), [("old", False), ("new", False), ("old", True), ("new", True)]
)
def test_excluding_a_moved_project_by_either_name_removes_its_copies(home, rule, is_deleted):
    scribe, old = aged(home, 1, project="old"), home.project("old")
    refreshed(home).copy_all()
    if is_deleted:
        scribe.path.unlink()
    assert home.run("moved", str(old), str(old.rename(old.with_name("new")))).returncode == 0
    refreshed(home).copy_all()
    home.configure(f"exclude_projects = ['{rule}']")
    assert refreshed(home).drop_excluded() == 1 and not has_copy(home, scribe)


def test_the_copy_stands_in_for_an_original_that_was_emptied(home):
    scribe = aged(home, 1)
    refreshed(home).copy_all()
    scribe.path.write_bytes(b"")
    refreshed(home).copy_all()
    assert [(each.title, each.kept) for each in home.library().sessions()] == [("Fix the login", True)]
    assert "Move it away first" in home.run("restore", scribe.id).stderr


def test_forget_takes_the_title_of_a_fork_that_is_gone_too(home):
    scribe = aged(home, 1, "Zebrafrog plan")
    refreshed(home).copy_all()
    home.library().fork(scribe.id, to="pi")
    scribe.path.unlink()
    for folder in (".pi", ".cache"):
        shutil.rmtree(home.path / folder)
    assert home.run("forget", scribe.id).returncode == 0
    assert not files_holding(home, "ebrafrog")
