"""The ways in that a person guesses."""

import json

import pytest
from click.testing import CliRunner

from sessionbrowser.cli.program import COMMANDS, program


def run(*arguments):
    done = CliRunner().invoke(program, arguments, catch_exceptions=False)
    assert done.exit_code == 0, done.output
    return done.stdout


def test_the_help_has_every_command_in_a_group_and_examples():
    shown = run("help")
    assert shown == run("--help")
    assert all(heading in shown for heading in ("Find and read:", "Carry on:", "Examples:"))
    assert all(f"\n  {name} " in shown for name in COMMANDS)


@pytest.mark.parametrize("command", [("search",), ("tag", "add")])
def test_help_for_one_command_is_its_own(command):
    assert run("help", *command) == run(*command, "--help")


def test_last_is_the_latest_session(home):
    home.add_session("Older")
    latest = home.add_session("Newer", client="codex")
    assert json.loads(run("resume", "last", "--json"))["argv"] == ["codex", "resume", latest.id]


def test_a_client_goes_by_its_short_name(home):
    assert "Set up Claude Code" in run("setup", "claude", "--yes")
    assert "Removed from Claude Code" in run("setup", "claude-code", "--remove", "--yes")


def test_show_takes_a_range_of_turns(home):
    session = home.add_session("Step 1")
    for turn in range(2, 6):
        session.prompt(f"Step {turn}")
        session.reply("Done.")
    messages = json.loads(run("show", session.id, "--turns", "2-4", "--json"))["messages"]
    assert [message["turn"] for message in messages] == [2, 2, 3, 3, 4, 4]
