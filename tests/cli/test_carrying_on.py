"""`fork` and `continue` as a script or a person runs them."""

import json
import shutil

import pytest


@pytest.fixture
def scribe(home):
    scribe = home.add_session("Fix the \x1b[31m[/login] loop")
    scribe.prompt("Now edit")
    scribe.edit("auth.py", "a\n", "b\n")
    home.add_program("claude")
    return scribe


@pytest.mark.parametrize("command", ["fork", "continue"])
def test_json_is_alone_on_standard_output_and_nothing_is_started(home, scribe, command):
    done = home.run(command, scribe.id[:8], "--json")
    child = json.loads(done.stdout)
    assert (child["client"], child["cwd"], child["env"]) == ("claude-code", scribe.project, {})
    assert child["argv"] == ["claude", "--resume", child["id"]]
    assert done.returncode == 0 and done.stderr.splitlines() == child["notes"]


def test_it_says_what_stays_changed_and_how_to_resume(home, scribe):
    done = home.run("fork", scribe.id, "--at", "1", "--to", "codex")
    assert "Created codex:" in done.stdout and " codex resume " in done.stdout and "\x1b" not in done.stdout
    assert "not the files. 1 file changed after turn 1: auth.py" in done.stderr
    assert "Thinking and images are dropped" in done.stderr and "Codex is not installed" in done.stderr


def test_resume_starts_the_client_in_the_chosen_folder(home, scribe):
    other = home.project("other")
    started = json.loads(
        home.run("fork", scribe.id, "--folder", ".", "--resume", cwd=other).stdout.splitlines()[-1]
    )
    [child] = home.library().children(scribe.id)
    assert started == {"cwd": str(other), "argv": ["--resume", child.id]}


def test_resume_never_starts_the_client_when_the_folder_is_gone(home, scribe):
    shutil.rmtree(scribe.project)
    done = home.run("fork", scribe.id, "--resume")
    assert done.returncode == 1 and "argv" not in done.stdout
    assert done.stderr.count("is gone") == 1 and "written but not started" in done.stderr


def test_agent_cli_gets_its_fork_without_a_command(home, scribe):
    done = home.run("fork", scribe.id, "--to", "agent-cli", "--json")
    child = json.loads(done.stdout)
    assert (done.returncode, child["argv"], child["cwd"]) == (0, None, scribe.project)
    assert "no usual command" in done.stderr


def test_a_dry_run_writes_nothing(home, scribe):
    plan = json.loads(home.run("fork", scribe.id, "--at", "1", "--dry-run", "--json").stdout)
    assert (plan["turns"], plan["files_changed_after"]) == (1, ["auth.py"])
    assert "Would create" in home.run("continue", scribe.id, "--dry-run").stdout
    assert len(home.library().sessions()) == 1


@pytest.mark.parametrize(
    ("options", "status", "cause"),
    [
        (["--at", "0"], 2, "--at"),
        (["--to", "clippy"], 2, "'clippy' is not a client"),
        (["--to", "cursor"], 1, "Cursor"),
        (["--dry-run", "--resume"], 2, "nothing for --resume"),
        (["--at", "3"], 1, "has 2 turns"),
        (["--to", "opencode"], 1, "not on the PATH"),
    ],
)
def test_a_refusal_names_its_cause(home, scribe, options, status, cause):
    done = home.run("fork", scribe.id, *options)
    assert (done.returncode, done.stdout) == (status, "") and cause in done.stderr
