"""Heavy packages are loaded only by the commands that use them."""

import pytest

from tests.support.home import CLIENTS

HEAVY = {"genai_prices", "markdown_it", "mcp", "numpy", "onnxruntime", "pydantic", "textual", "watchfiles"}


@pytest.mark.parametrize("command", [("list",), ("search", "webhook")], ids=" ".join)
def test_a_quick_command_loads_nothing_heavy(home, command):
    for client in CLIENTS:
        home.add_session("Fix the webhook", client=client).shell("pytest", "1 passed")
    assert home.run("index").returncode == 0
    done = home.run(*command, variables={"PYTHONPROFILEIMPORTTIME": "1"})
    assert done.returncode == 0 and "webhook" in done.stdout
    loaded = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert "sqlite3" in loaded
    assert not loaded & HEAVY
