"""After `setup`, a real client's model receives the working state and is offered the MCP tools."""

import html
import json
import re

import pytest

from tests.clients.adapters import ADAPTERS
from tests.clients.harness import RealClient
from tests.clients.protocols import Call
from tests.clients.test_mcp import LOAD, QUERY, SCRIPTED_SEARCH, SEARCH

pytestmark = pytest.mark.real_client

GOAL = "Moor the zeppelin at the north mast"
SUMMARY = "<state_snapshot>\n## Objective\n- A summary that leaves the goal out.\n</state_snapshot>"
KEEPS_COPIES = ("claude-code", "codex", "gemini")
HARMLESS_CALLS = {
    "claude-code": Call("Bash", {"command": "true"}),
    "codex": Call("exec_command", {"cmd": "true"}),
    "opencode-1": Call("glob", {"pattern": "*"}),
    "opencode-2": Call("glob", {"pattern": "*"}),
    "pi": Call("bash", {"command": "true"}),
}
SEARCHES = {
    "claude-code": [LOAD, SEARCH],
    # The first call waits for the server to start.
    "codex": [Call("list_mcp_resources", {"server": "sessionbrowser"}), SEARCH],
    "opencode-2": [SCRIPTED_SEARCH],
    "pi": [Call("codemode", {"code": f"return await tools.mcp__sessionbrowser__session_search({QUERY})"})],
}


class SetUp:
    def __init__(self, home, name):
        self.client, self.home, self.name = RealClient(home, name), home, name
        # The shell, JSON, TOML and JavaScript must all get this path right.
        program = home.path / """it's "my" $bin""" / "sessionbrowser"
        program.parent.mkdir()
        (home.bin / "sessionbrowser").rename(program)
        self.client.adapter.prepare(home.path)
        self.client.run(program, "setup", self.client.adapter.client, "--yes")

    def ask(self, prompt, *arguments, **options):
        # A person would trust our hook in Codex's interface.
        trust = ["--dangerously-bypass-hook-trust"] if self.name == "codex" else []
        return self.client.ask(prompt, arguments=[*trust, *arguments], **options)

    def session_id(self):
        with self.home.library() as library:
            (session,) = library.sessions()
        return session.id

    def blocks(self, request):
        # Gemini CLI escapes every angle bracket in what a hook adds.
        text = html.unescape(request.text()) if self.name == "gemini" else request.text()
        return re.findall(r"<session_state>.*?</session_state>", text, re.DOTALL)


@pytest.mark.parametrize("name", ADAPTERS)
def test_on_resume_the_state_is_at_the_tail(home, name):
    client = SetUp(home, name)
    first = client.ask(GOAL, script=["I decided to use two ropes because of the wind."])
    assert len(client.blocks(first.last)) == (name not in KEEPS_COPIES)
    id = client.session_id()
    stored = home.environment().data_dir / "state" / f"{id}.json"
    assert json.loads(stored.read_text())["currentObjective"] == GOAL

    request = client.ask("Carry on", resume=id).last
    (block,) = client.blocks(request)
    assert GOAL in block and "two ropes" in block
    places = [n for n, part in enumerate(request.parts) if "session_state" in part.text and GOAL in part.text]
    assert places[-1] > max(n for n, part in enumerate(request.parts) if part.role == "assistant")
    with home.library() as library:
        assert [m.text for m in library.transcript(id).messages() if m.role == "user"] == [GOAL, "Carry on"]


@pytest.mark.parametrize("name", HARMLESS_CALLS)
def test_the_state_is_back_after_a_compaction_in_mid_turn(home, name):
    client = SetUp(home, name)
    if name == "pi":  # Otherwise it finds nothing old enough to sum up.
        (home.path / ".pi/agent/settings.json").write_text('{"compaction": {"keepRecentTokens": 1}}')
    # OpenCode 2 offers its tools when it asks for the summary too, so that comes from the script.
    run = client.ask(GOAL, script=[HARMLESS_CALLS[name], SUMMARY], summary=SUMMARY)
    with home.library() as library:
        assert "compaction" in [
            m.to_json()["kind"] for m in library.transcript(client.session_id()).messages()
        ]
    (block,) = client.blocks(run.last)
    assert GOAL in block


@pytest.mark.parametrize("name", ADAPTERS)
def test_the_model_can_search_the_history(home, name):
    client = SetUp(home, name)
    past = home.add_session(GOAL, client="agent-cli")
    client.client.adapter.model = "mock"  # For a model that it knows, Codex hides tools behind a search.
    allowing = {"claude-code": ["--allowedTools", "mcp__sessionbrowser"], "gemini": ["--yolo"]}
    run = client.ask("Seen this before?", *allowing.get(name, ()), script=SEARCHES.get(name, [SEARCH]))
    assert past.id in run.last.text("tool")


def test_gemini_gets_the_state_with_the_prompt_after_a_compaction_and_only_then(home):
    client = SetUp(home, "gemini")
    client.ask(GOAL, script=[" ".join(map(str, range(3_000)))])
    # Each run here is a resume, which must not be what brings the block.
    settings = json.loads((file := home.path / ".gemini" / "settings.json").read_text())
    del settings["hooks"]["SessionStart"]
    file.write_text(json.dumps(settings))
    id, look = client.session_id(), Call("glob", {"pattern": "*"})
    assert not client.blocks(client.ask("Look around", resume=id, script=[look], summary=SUMMARY).last)
    request = client.ask("Carry on", resume=id).last
    assert "leaves the goal out" in request.text() and GOAL in client.blocks(request)[0]


@pytest.mark.parametrize("name", ["claude-code", "codex"])
def test_a_block_that_fills_the_clients_cap_arrives_whole(home, name):
    client = SetUp(home, name)
    client.ask(GOAL)
    id, folder = client.session_id(), home.project() / ".session-state"
    folder.mkdir()
    tasks = [{"text": f"Tighten rope {n} on the windward side of the gondola " * 3} for n in range(200)]
    decisions = [{"text": f"Knot {n} is a bowline, as nothing else holds there " * 3} for n in range(200)]
    (folder / f"{id}.json").write_text(json.dumps({"pendingTasks": tasks, "decisions": decisions}))
    (block,) = client.blocks(client.ask("Carry on", resume=id).last)
    assert len(block) > 9_000 and "truncated" not in block


# `opencode run` ends with its turn, so these go through a server, as the interface does.
OPENCODE_COMMANDS = {
    "opencode-1": """
        opencode serve --port 4096 > served 2>&1 &
        until grep -q listening served; do sleep 1; done
        opencode run --attach http://127.0.0.1:4096 --command session-state episodes""",
    "opencode-2": """
        opencode run -m mock/mock -s ses_one Hello
        opencode api post /api/session/ses_one/command -d '{"name": "session-state", "text": "episodes"}'""",
}


@pytest.mark.parametrize("name", OPENCODE_COMMANDS)
def test_opencode_has_the_command_and_stores_the_state_when_a_turn_ends(home, name):
    client, reply = SetUp(home, name), "I decided to use two ropes because of the wind."
    stored = "grep -rq 'two ropes' ~/.local/share/sessionbrowser/state"
    waiting = f"for _ in $(seq 60); do {stored} && exit; sleep 1; done"
    script = ["Hello."] * (name == "opencode-2") + [reply]
    run = client.client.run("sh", "-c", f"{OPENCODE_COMMANDS[name]}\n{waiting}; exit 1", script=script)
    assert re.search("Call the session_state tool.*: episodes", run.last.text("user"), re.DOTALL)
