"""The harness itself: what other tests take for granted."""

import sys

import pytest

from tests.clients.adapters import ADAPTERS
from tests.clients.harness import RealClient
from tests.clients.protocols import Anthropic, Call

READS = {
    "claude-code": lambda path: Call("Read", {"file_path": path}),
    "codex": lambda path: Call("exec_command", {"cmd": f"cat {path}"}),
    "opencode-1": lambda path: Call("read", {"filePath": path}),
    "opencode-2": lambda path: Call("read", {"path": path}),
    "gemini": lambda path: Call("read_file", {"file_path": path}),
    "pi": lambda path: Call("read", {"path": path}),
}


@pytest.mark.real_client
@pytest.mark.parametrize("name", ADAPTERS)
def test_a_client_runs_a_scripted_call_and_sends_its_result(home, name):
    note = home.project() / "note.txt"
    note.write_text("The kettle is on.\n")
    run = RealClient(home, name).ask("Read the note", script=[READS[name](str(note)), "It is about tea."])
    assert "Read the note" in run.last.text("user")
    assert "The kettle is on." in run.last.text("tool")
    assert "It is about tea." in run.stdout


@pytest.mark.real_client
def test_a_command_has_no_route_out_and_none_of_our_variables(home, monkeypatch):
    monkeypatch.setenv("A_SECRET", "1")
    script = "import os; print('A_SECRET' in os.environ, len(open('/proc/net/route').readlines()[1:]))"
    assert RealClient(home, "pi").run(sys.executable, "-c", script).stdout.split() == ["False", "0"]


CALL = {"role": "assistant", "content": [{"type": "tool_use", "id": "a", "name": "Read", "input": {}}]}
RESULT = {"role": "user", "content": [{"type": "tool_result", "tool_use_id": "a", "content": "x"}]}
HELLO = {"role": "user", "content": "Hello"}


@pytest.mark.parametrize(
    ("messages", "is_refused"),
    [
        ([HELLO, CALL, RESULT, HELLO], False),
        ([HELLO, CALL], True),
        ([HELLO, RESULT], True),
        ([HELLO, CALL, HELLO, RESULT], True),
        ([HELLO, CALL, RESULT, CALL, RESULT], True),
        ([HELLO, {"role": "assistant", "content": ""}], True),
        ([HELLO, {"role": "assistant", "content": [{"type": "thinking", "thinking": "Hm"}]}], True),
    ],
)
def test_the_model_refuses_what_the_messages_api_would(messages, is_refused):
    assert bool(Anthropic().fault({"messages": messages})) == is_refused
