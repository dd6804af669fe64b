"""A real client starts `sessionbrowser mcp`, and its model receives a search's answer."""

import json

import pytest

from tests.clients.harness import RealClient
from tests.clients.protocols import Call
from tests.support.secrets import GITHUB

QUERY = {"query": "zeppelin"}


def register_with_claude_code(client):
    client.run(
        client.program, "mcp", "add", "--scope", "user", "sessionbrowser", "--", "sessionbrowser", "mcp"
    )
    return ["--allowedTools", "mcp__sessionbrowser"]


def register_with_opencode(client):
    folder = client.home.path / ".config" / "opencode"
    folder.mkdir(parents=True)
    server = {"type": "local", "command": ["sessionbrowser", "mcp"], "enabled": True}
    (folder / "opencode.json").write_text(json.dumps({"mcp": {"sessionbrowser": server}}))
    return []


SEARCH = Call("session_search", QUERY)
# Claude Code and OpenCode 2 ask their model before a server has started, so these two are tried until it has.
LOAD = Call("ToolSearch", {"query": "select:mcp__sessionbrowser__session_search"}, until="tool_reference")
SCRIPTED_SEARCH = Call(
    "execute",
    {"code": f"return await tools.sessionbrowser.session_search({json.dumps(QUERY)})"},
    until="project_path",
)


@pytest.mark.real_client
@pytest.mark.parametrize(
    ("name", "register", "calls", "names_its_session"),
    [
        ("claude-code", register_with_claude_code, [LOAD, SEARCH], True),
        ("opencode-1", register_with_opencode, [SEARCH], False),
        ("opencode-2", register_with_opencode, [SCRIPTED_SEARCH], True),
    ],
)
def test_the_model_receives_a_redacted_answer(home, name, register, calls, names_its_session):
    client = RealClient(home, name)
    past = home.add_session("Moor the zeppelin", f"Use the north mast, with {GITHUB}.", client="codex")
    run = client.ask("Have we seen a zeppelin before?", arguments=register(client), script=[*calls, "Yes."])
    answer = run.last.text("tool")
    assert past.id in answer and "Use the north mast, with [REDACTED]." in answer
    if names_its_session:
        assert "leaving out this session" in answer and "Have we seen" not in answer
