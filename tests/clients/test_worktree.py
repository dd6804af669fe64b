"""A real client carries on in the worktree of a fork."""

import pytest

from tests.clients.adapters import ADAPTERS
from tests.clients.harness import RealClient
from tests.support.coding import BASE, RETRY, Coder, shop


@pytest.mark.real_client
@pytest.mark.parametrize("name", ADAPTERS)
def test_resuming_with_the_files_of_an_earlier_turn(home, name):
    client, repo, worktree = RealClient(home, name), shop(home), home.path / "again"
    target = name.removesuffix("-1").removesuffix("-2")
    agent = Coder(home, repo, "pi" if target == "opencode" else target)
    agent.turn("Retry the quokka", {"app.py": BASE + RETRY})
    agent.turn("Drop the wombat", {"app.py": BASE})
    options = ("--at", "1", "--to", target, "--worktree", worktree, "--json")
    fork = client.sessionbrowser("fork", agent.id, *options, cwd=repo.path).json()
    assert fork["cwd"] == str(worktree) and (worktree / "app.py").read_text() == BASE + RETRY
    told = client.ask(resume=fork["id"], cwd=worktree).last.text("user")
    assert "quokka" in told and "wombat" not in told
    assert repo.git("status", "--porcelain") == ""
