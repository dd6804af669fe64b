"""The board against real clients: at a real permission prompt, idle, working and killed."""

import json
import shutil
import sys

import pytest

from tests.clients.harness import SYSTEM_PATH, RealClient
from tests.clients.model import URL
from tests.clients.protocols import Call
from tests.support.recordings import CHECKOUT

pytestmark = pytest.mark.real_client

CODEX_SETTINGS = f"""
model = "mock"
model_provider = "mock"
approval_policy = "on-request"
sandbox_mode = "read-only"
check_for_update_on_startup = false
model_providers.mock = {{name = "mock", base_url = "{URL}/v1", env_key = "MOCK_KEY", wire_api = "responses"}}
"""
# Pi asks only through an extension.
PI_GATE = """export default (pi) => pi.on("tool_call", async ({ input }, ctx) => {
  if (input.command.includes("touch")) await ctx.ui.confirm("Allow?", input.command)
})"""
# What shows that it is ready, the key that approves, and its arguments.
INTERFACES = {
    "claude-code": ("for shortcuts", "Enter", "--permission-mode", "default"),
    "codex": ("for shortcuts", "y"),
    "opencode-1": ("Ask anything", "Enter"),
    "opencode-2": ("Ask anything", "Enter"),
    "gemini": ("Type your message", "Enter", "-m", "gemini-2.5-pro"),
    "pi": ("mock-coder", "Enter"),
}


def shell_call(name, command):
    if name == "codex":
        asking = {"sandbox_permissions": "require_escalated", "justification": "May I?"}
        return Call(
            "exec_command", {"cmd": command, "yield_time_ms": 30_000} | (asking if "touch" in command else {})
        )
    tool = {"claude-code": "Bash", "opencode-2": "shell", "gemini": "run_shell_command"}.get(name, "bash")
    return Call(tool, {"command": command} | ({"description": "Do it"} if name == "opencode-1" else {}))


def prepare(client, name):
    """Past the questions of a first start, and with a command that needs approval."""
    home, project = client.home.path, str(client.home.project())
    client.adapter.prepare(home)
    if name == "claude-code":
        trusted = {project: {"hasTrustDialogAccepted": True}}
        answers = {"hasCompletedOnboarding": True, "customApiKeyResponses": {"approved": ["dummy"]}}
        (home / ".claude.json").write_text(json.dumps(answers | {"projects": trusted}))
    elif name == "codex":
        trusted = f'projects.{json.dumps(project)}.trust_level = "trusted"\n'
        (home / ".codex" / "config.toml").write_text(CODEX_SETTINGS + trusted)
    elif name == "pi":
        (home / ".pi/agent/extensions").mkdir()
        (home / ".pi/agent/extensions/gate.ts").write_text(PI_GATE)
    elif name.startswith("opencode"):
        settings = json.loads(client.variables["OPENCODE_CONFIG_CONTENT"])
        settings["permission"] = {"bash": {"*": "allow", "touch *": "ask"}}
        client.variables["OPENCODE_CONFIG_CONTENT"] = json.dumps(settings)


@pytest.mark.skipif(not shutil.which("tmux", path=SYSTEM_PATH), reason="tmux is not installed")
@pytest.mark.parametrize(
    ("name", "witness"),
    [(name, "pane") for name in INTERFACES if name != "pi"]
    + [(name, "hook") for name in INTERFACES if name != "claude-code"],
)
def test_it_follows_a_client_from_its_prompt_to_its_death(home, name, witness):
    client = RealClient(home, name)
    prepare(client, name)
    ready, approve, *arguments = INTERFACES[name]
    command = ["env", client.program, *arguments]
    if witness == "hook":
        client.sessionbrowser("setup", client.adapter.client, "--yes")
        command[1:1] = ["-u", "TMUX"]  # So that the board has no pane to look at.
        command += ["--dangerously-bypass-hook-trust"] * (name == "codex")
    script = [shell_call(name, "touch made.txt"), "It is made.", shell_call(name, "sleep 300 && echo rested")]
    driver = [sys.executable, "-m", "tests.clients.terminal", ready, approve, *command]
    seen = client.run(*driver, script=script, variables={"PYTHONPATH": str(CHECKOUT)}).json()

    assert seen["fresh"]["sessions"] == []
    assert (home.project() / "made.txt").exists()
    assert seen["needs_approval"]["detail"] == "Run touch made.txt"
    assert seen["needs_approval"]["session"]["client"] == client.adapter.client
    assert bool(seen["needs_approval"]["pane"]) == (witness == "pane")
    assert seen["waiting"]["context"]["used"] == 100 and seen["waiting"]["pid"]
