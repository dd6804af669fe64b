"""The server as a process, and docs/agents.md, whose table `--snapshot-update` writes again."""

import sys

import pytest
from mcp import Client, StdioServerParameters

from tests.support.recordings import CHECKOUT

GENERATED = (
    "<!-- Generated from the server by `pytest tests/mcp_server/test_server.py --snapshot-update`. -->\n"
)


def argument(name, field, required):
    values = ", ".join(field.get("enum", ()))
    if "maximum" in field:
        values = f"{field['minimum']}–{field['maximum']}"
    default = field.get("default")
    notes = [values, "required" * required, f"default {str(default).lower()}" * bool(default)]
    return f"`{name}`" + f" ({'; '.join(filter(None, notes))})" * any(notes)


def test_the_documented_tools_are_the_servers(agent, request):
    table = "\n| tool | does | arguments |\n| --- | --- | --- |\n"
    for tool in agent.tools():
        schema, is_alias = tool.input_schema, tool.description.startswith("Same as")
        fields = [
            argument(name, f, name in schema.get("required", ())) for name, f in schema["properties"].items()
        ]
        effect = " Read-only." * tool.annotations.read_only_hint
        table += f"| `{tool.name}` | {tool.description}{effect} | {'' if is_alias else ', '.join(fields)} |\n"
    page = CHECKOUT / "docs" / "agents.md"
    introduction = page.read_text(encoding="utf-8").partition(GENERATED)[0]
    if request.config.getoption("--snapshot-update"):
        page.write_text(introduction + GENERATED + table, encoding="utf-8")
    assert page.read_text(encoding="utf-8") == introduction + GENERATED + table


def test_only_tools_that_change_nothing_are_marked_read_only(agent):
    marked = {tool.name.removeprefix("session_") for tool in agent.tools() if tool.annotations.read_only_hint}
    assert marked == {
        "list",
        "read",
        "search",
        "info",
        "inspect",
        "diff",
        "changes",
        "analytics",
        "timeline",
    } | {"blame", "report"}


@pytest.mark.anyio
@pytest.mark.parametrize("mode", ["auto", "legacy"])
async def test_it_serves_over_stdio_and_sees_new_sessions(home, mode):
    first = home.add_session("Webhook retries")
    variables = home.variables | {
        "PYTHONPATH": str(CHECKOUT),
        "CLAUDE_PROJECT_DIR": str(home.project("site")),
    }
    server = StdioServerParameters(
        command=sys.executable, args=["-m", "sessionbrowser", "mcp"], env=variables, cwd=home.path
    )
    async with Client(server, mode=mode) as client:
        everywhere = await client.call_tool("session_search", {"query": "webhook", "project_path": "*"})
        second = home.add_session("Webhook docs", project="site")
        here = await client.call_tool("session_search", {"query": "webhook"})
    assert first.id in everywhere.content[0].text
    assert second.id in here.content[0].text and first.id not in here.content[0].text
