"""The installed program in a real pseudo-terminal, through to the client."""

import json
import re

import pytest

from tests.support.terminal import terminal

CLIENT = """
import json, os, sys, termios
facts = {"cwd": os.getcwd(), "argv": sys.argv[1:], "pid": os.getpid(), "modes": termios.tcgetattr(0)[:4]}
open(os.path.expanduser("~/client.json"), "w").write(json.dumps(facts))
print("The client says:", input("Client ready> "))
"""


def test_from_launch_to_the_resumed_client_with_a_clean_terminal(home):
    home.add_program("claude", CLIENT)
    wanted = home.add_session("Why do deliveries pile up?", "The webhook retries broke.", project="my api")
    home.add_session("Tidy the docs")
    with terminal(home, typed_ahead="webh") as session:
        session.see("/ webh")
        session.type("ook")
        session.see("1 of 2")
        session.see("The webhook retries broke.")
        session.type("\x12")
        session.see("Client ready>")
        assert session.is_clean()
        session.type("hello\r")
        session.see("The client says: hello")
        assert session.exit_status() == 0
    assert json.loads((home.path / "client.json").read_text()) == {
        "cwd": str(home.project("my api")),
        "argv": ["--resume", wanted.id],
        "pid": session.process.pid,
        "modes": session.modes,
    }


@pytest.mark.parametrize(
    ("variables", "unwanted"),
    [({"NO_COLOR": "1"}, rb"\x1b\[(?:\d+;)*(?:[34][0-8]|9\d|10\d)(?:;\d+)*m"), ({}, rb"[34]8;2;")],
    ids=["no colour", "256 colours"],
)
def test_it_uses_only_the_colours_that_the_terminal_takes(home, variables, unwanted):
    home.add_session("Tidy the docs", "All tidy.")
    with terminal(home, **variables) as session:
        session.see("❯")
        session.see("All tidy.")
        session.type("\x03")
        assert session.exit_status() == 0
    assert session.is_clean()
    assert not re.search(unwanted, session.output)


def test_the_pager_gets_clean_text_and_gives_the_terminal_back(home):
    home.add_program("more", "import sys\nprint('Paged:', sys.stdin.read().split())")
    home.add_session("Build it").shell("make", "all \x1b]0;x\x07good")
    with terminal(home, PAGER="more -s") as session:
        session.see("❯")
        session.type("\r")
        session.see("turn 1 of 1")
        session.type("Gp")
        session.see("Paged: ['make', 'all', 'good']")
        session.see("Press Enter to go back.")
        assert session.is_clean()
        session.type("\r")
        session.until(lambda: b"Fold" in session.output.rpartition(b"Paged")[2])
        session.type("\x03")
        assert session.exit_status() == 0
