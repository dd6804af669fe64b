"""A real client carries on with a session whose project has moved."""

import json

import pytest

from tests.clients.adapters import ADAPTERS
from tests.clients.harness import RealClient


@pytest.mark.real_client
@pytest.mark.parametrize("name", ADAPTERS)
def test_resuming_after_a_move(home, name):
    client, old = RealClient(home, name), home.project("shop")
    client.ask("Remember the quokka", cwd=old, script=["I will."])
    new = old.rename(old.with_name("store"))
    (session,) = client.sessionbrowser("moved", old, new, "--json", cwd=new).json()
    # Forks go through the real program, and the last step to one that only says what it was given.
    shim = home.add_program(
        "shim",
        "import json, os, sys\n"
        "if sys.argv[1] not in ('-s', '--resume', 'resume', '--session'):\n"
        f"    os.execv({str(client.program)!r}, sys.argv)\n"
        "print(json.dumps([os.getcwd(), sys.argv[-1]]))",
    )
    home.configure(f"clients.{session['client']}.command = [{json.dumps(str(shim))}]")
    folder, id = client.sessionbrowser("resume", session["id"], "--yes", cwd=home.path).json()
    assert folder == str(new) and (id == session["id"]) == (name in ("claude-code", "codex"))
    assert "quokka" in client.ask(resume=id, cwd=folder).last.text("user")
