import json
import os
import shutil
import subprocess

import pytest

from tests.support.platforms import needs_posix

ODD_FOLDER = """-my "shop" $(touch owned) it's"""


def started(done):
    assert (done.returncode, done.stderr) == (0, "")
    return json.loads(done.stdout)


@pytest.mark.parametrize(
    ("client", "program", "words"),
    [
        ("claude-code", "claude", ["--resume"]),
        ("codex", "codex", ["resume"]),
        ("opencode", "opencode", ["-s"]),
        ("gemini", "gemini", ["--resume"]),
        ("pi", "pi", ["--session"]),
    ],
)
def test_the_client_starts_in_the_sessions_folder(home, client, program, words):
    scribe = home.add_session("Hello", client=client, project=ODD_FOLDER)
    home.add_program(program)
    wanted = {"cwd": scribe.project, "argv": [*words, scribe.id, "--model", "a b"]}
    assert started(home.run("resume", scribe.id, "--", "--model", "a b")) == wanted
    assert started(home.run("--resume", scribe.id))["argv"] == [*words, scribe.id]
    assert started(home.run("resume", scribe.id, "--print", "--json")) == {
        "cwd": scribe.project,
        "argv": [program, *words, scribe.id],
        "env": {},
    }


@needs_posix
def test_the_printed_command_works_in_a_shell(home):
    scribe = home.add_session("Hello", project=ODD_FOLDER)
    home.add_program("claude")
    line = home.run("resume", scribe.id, "--print").stdout
    assert (
        started(subprocess.run(["sh", "-c", line], capture_output=True, text=True))["cwd"] == scribe.project
    )
    assert not list(home.path.rglob("owned"))


def test_a_session_in_another_root_points_the_client_at_it(home):
    scribe = home.add_session("Hello")
    (home.path / ".claude").rename(home.path / "second-account")
    home.configure('[clients.claude-code]\nroots = ["~/second-account"]\n')
    home.add_program(
        "claude", "import os; print(repr(os.environ['CLAUDE_CONFIG_DIR']).replace(chr(39), chr(34)))"
    )
    assert started(home.run("resume", scribe.id)) == str(home.path / "second-account")


def test_a_command_can_be_configured_and_agent_cli_needs_one(home):
    own, claude = home.add_session("Hello", client="agent-cli"), home.add_session("Hello")
    done = home.run("resume", own.id)
    assert done.returncode == 1
    assert "[clients.agent-cli] command" in done.stderr
    home.add_program("wrapper")
    home.configure(
        "[clients.agent-cli]\ncommand = \"wrapper 'a b' --id={id} {path}\"\n"
        '[clients.claude-code]\ncommand = ["wrapper", "--fast"]\n'
    )
    assert started(home.run("resume", own.id))["argv"] == ["a b", f"--id={own.id}", str(own.path)]
    assert started(home.run("resume", claude.id))["argv"] == ["--fast", "--resume", claude.id]


def test_a_missing_client_is_named_with_the_command(home):
    scribe = home.add_session("Hello")
    done = home.run("resume", scribe.id)
    assert done.returncode == 1
    assert "Claude Code is not installed" in done.stderr
    assert f"claude --resume {scribe.id}" in done.stderr


def test_a_missing_folder_starts_nothing_until_another_is_given(home):
    scribe = home.add_session("Hello")
    home.add_program("claude")
    shutil.rmtree(scribe.project)
    done = home.run("resume", scribe.id, "--yes")
    assert (done.returncode, done.stdout) == (1, "")
    assert "The folder ~/code/shop is gone. Give another with --folder" in done.stderr
    moved = str(home.project("moved"))
    told = home.run("resume", scribe.id, "--folder", moved)
    assert json.loads(told.stdout)["cwd"] == moved and "now belong to ~/code/moved" in told.stderr
    assert started(home.run("resume", scribe.id))["cwd"] == moved


def test_an_archived_codex_session_is_unarchived_only_when_asked(home):
    scribe = home.add_session("Hello", client="codex")
    archive = home.path / ".codex" / "archived_sessions"
    archive.mkdir()
    scribe.path.rename(archive / scribe.path.name)
    home.add_program("codex", "import sys; print(*sys.argv[1:])")
    done = home.run("resume", scribe.id)
    assert (done.returncode, done.stdout) == (1, "")
    assert "archived" in done.stderr
    assert home.run("resume", scribe.id, "--yes").stdout == f"unarchive {scribe.id}\nresume {scribe.id}\n"


def test_a_session_that_is_open_elsewhere_needs_a_yes(home):
    scribe = home.add_session("Hello")
    home.add_program("claude")
    (home.path / ".claude" / "sessions").mkdir()
    mark = {"pid": os.getpid(), "sessionId": scribe.id, "status": "idle"}
    (home.path / ".claude" / "sessions" / f"{os.getpid()}.json").write_text(json.dumps(mark))
    done = home.run("resume", scribe.id)
    assert (done.returncode, done.stdout) == (1, "")
    assert "open in Claude Code somewhere else" in done.stderr
    assert "fork" in done.stderr
    assert started(home.run("resume", scribe.id, "--yes"))["cwd"] == scribe.project
