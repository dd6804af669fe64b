"""Totals, diffs and forks of every session that a real client wrote."""

import pytest

from tests.support.home import CLIENTS
from tests.support.recordings import PUBLIC_SOURCES, expected, needs_public, recording_names
from tests.support.totals import assert_adds_up, total_of

TARGETS = [client for client in CLIENTS if client != "opencode"]  # That one needs its own program.


def check_numbers(library, name):
    for wanted in expected(name):
        info = library.info(wanted["id"]).to_json()
        alone = library.stats(session=wanted["id"]).to_json()
        assert sum(info["tools"].values()) == sum(m.tool.ran for m in library.messages(wanted["id"], "tool"))
        for field in ("tool_calls", "files_changed"):
            assert wanted[field] in (None, info[field]), (wanted["id"], field)
        for found in (info, alone):
            for kind, count in (wanted["tokens"] or {}).items():
                assert count in (None, found["tokens"][kind]), (wanted["id"], kind)
            if wanted["cost_usd"] is not None:
                assert found["cost_usd"] == pytest.approx(wanted["cost_usd"], abs=1e-6), wanted["id"]
    total = assert_adds_up(library).total
    assert total_of([total]) == total_of(library.sessions(all=True))
    assert len(total.sessions) == len(expected(name))


def check_diffs(library):
    for session in library.sessions(all=True):
        diff = library.diff(session).to_json()
        paths = {file["path"] for file in diff["files"]} | set(diff["unchanged"])
        assert sorted(paths) == session.files_changed
        edited = library.transcript(session).edited_paths()
        assert all(edit.origins[0].position in edited for edit in library.edits(session).files)
        assert library.compare(session, session).common_turns == session.turns


def check_forks(library, folder):
    """Half of each session in its own client, and all of it in another. Neither changes the totals."""

    def totals():
        stats = library.stats().to_json()
        return stats["tokens"], stats["cost_usd"], stats["tools"], stats["unpriced_models"]

    counted = totals()
    for number, source in enumerate(library.sessions(all=True)):
        turns = len(library.transcript(source).turns)
        others = [client for client in TARGETS if client != source.client]
        for to, at in ((source.client, (turns + 1) // 2), (others[number % len(others)], turns)):
            if to not in TARGETS or library.plan_fork(source, at=at, to=to, folder=folder).obstacle:
                continue
            child = library.fork(source, at=at, to=to, folder=folder)
            if not any("Too long" in note.text for note in child.notes):
                assert len(library.transcript(child.id).turns) == at, (source.key, to)
                if to != source.client and source.turns:
                    assert library.compare(source, child.key).common_turns == at, (source.key, to)
    assert totals() == counted


def indexed(home):
    library = home.library(auto_refresh=False)
    library.refresh()
    return library


@pytest.mark.parametrize("name", recording_names())
def test_a_recording_adds_up_diffs_and_forks(home, name):
    home.add_recording(name)
    library = indexed(home)
    check_numbers(library, name)
    check_diffs(library)
    check_forks(library, str(home.project()))


@needs_public
@pytest.mark.parametrize("source", PUBLIC_SOURCES)
def test_a_public_session_diffs_and_forks(home, source):
    home.add_public(source)
    library = indexed(home)
    check_diffs(library)
    check_forks(library, str(home.project()))
