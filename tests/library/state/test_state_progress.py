"""The state is carried on from where it was left, and comes out as if the session had been read anew."""

import shutil
from unittest import mock

import pytest

from sessionbrowser.analysis.state.ledger import Ledger
from tests.library.state.test_hooks import block, every_client, resumed


def add_turn(scribe, number, calls=3):
    scribe.prompt(f"Next task: let's use rope{number} instead of chain for mast{number}")
    scribe.edit(f"mast{number % 4}.py", "old\n", f"new {number}\n")
    for _ in range(calls):
        scribe.shell(f"pytest tests/mast{number % 3}.py", f"FAILED knot {number}", failed=number % 2 == 0)
    scribe.reply(f"I added rope{number}. We still need to paint gondola{number}.")


def anew(home, client, scribe):
    shutil.rmtree(home.environment().cache_dir)
    return resumed(home, client, scribe)


@pytest.fixture
def noted():
    with mock.patch.object(Ledger, "note_message", autospec=True, side_effect=Ledger.note_message) as spy:
        yield spy


@every_client
def test_only_new_messages_are_read(home, client, noted):
    scribe = home.add_session("Moor the zeppelin", client=client)
    for number in range(8):
        add_turn(scribe, number)
        noted.reset_mock()
        carried_on = resumed(home, client, scribe)
        assert f"gondola{number}" in carried_on and noted.call_count <= (10 if number else 20)
    assert carried_on == anew(home, client, scribe)


@every_client
def test_a_compaction_does_not_cost_a_whole_read(home, client, noted):
    scribe = home.add_session("Moor the zeppelin", client=client)
    for number in range(8):
        add_turn(scribe, number)
    resumed(home, client, scribe)
    scribe.compact("A summary.")
    noted.reset_mock()
    carried_on = resumed(home, client, scribe)
    assert noted.call_count < 10
    assert carried_on == anew(home, client, scribe)


@pytest.mark.parametrize("client", ["claude-code", "gemini", "opencode", "pi"])
def test_a_long_turn_that_is_taken_back_does_not_cost_a_whole_read(home, client, noted):
    scribe = home.add_session("Moor the zeppelin", client=client)
    for number in range(8):
        add_turn(scribe, number, calls=40 if number == 7 else 10)
    assert "rope7" in resumed(home, client, scribe)
    scribe.rewind()
    add_turn(scribe, 8)
    noted.reset_mock()
    carried_on = resumed(home, client, scribe)
    assert "rope7" not in carried_on and noted.call_count < 60
    assert carried_on == anew(home, client, scribe)


def test_a_call_that_is_answered_after_the_hook_ran_counts(home):
    scribe = home.add_session("Moor the zeppelin")
    scribe.shell("pytest", "FAILED knot", failed=True)
    whole = scribe.path.read_bytes()
    scribe.path.write_bytes(whole[: whole.rindex(b"\n", 0, -1) + 1])
    assert "knot" not in block(home, "claude-code", scribe)
    with scribe.path.open("ab") as file:
        file.write(whole[scribe.path.stat().st_size :])
    assert "FAILED knot" in block(home, "claude-code", scribe)
