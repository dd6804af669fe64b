"""What the quick commands may load. Each of these modules would add a tenth or more to their time."""

import pytest

from tests.support.home import CLIENTS

HEAVY = {
    *("asyncio", "concurrent", "filelock", "genai_prices", "importlib.metadata", "logging", "markdown_it"),
    *("mcp", "multiprocessing", "pydantic", "pygments", "rapidfuzz", "rich", "subprocess", "textual"),
    *("tomlkit", "watchfiles", "sessionbrowser.tui", "sessionbrowser.export", "sessionbrowser.redaction"),
    *("click", "dataclasses", "msgspec", "orjson"),
}


def imported_by(home, *arguments):
    done = home.run(*arguments, variables={"PYTHONPROFILEIMPORTTIME": "1"})
    assert done.returncode == 0 and "webhook" in done.stdout
    return {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}


@pytest.mark.parametrize(
    "command", [("list",), ("search", "webhook"), ("search", "webhoko"), ("search", "pytest")], ids=" ".join
)
def test_a_quick_command_loads_nothing_heavy(home, command):
    for client in CLIENTS:
        home.add_session("Fix the webhook", client=client).shell("pytest", "1 passed")
    assert home.run("index").returncode == 0
    loaded = imported_by(home, *command, "--json")
    assert "sqlite3" in loaded
    assert not loaded & HEAVY
    assert "rich" in imported_by(home, *command)
