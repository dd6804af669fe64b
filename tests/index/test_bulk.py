"""A first index made by worker processes holds what one made in a single go would."""

import os
import time

import pytest

from sessionbrowser.index.refresh import intake, workers
from tests.support.stored import everything, found, from_scratch, write_story


@pytest.mark.parametrize("days_old", [0, 30])
def test_sessions_read_in_bulk_can_be_searched_forked_and_carried_on(home, monkeypatch, days_old):
    scribes = [write_story(home.scribe(client)) for client in ("claude-code", "codex") * 2]
    for scribe in scribes:
        os.utime(scribe.path, (time.time() - days_old * 86_400,) * 2)
    with home.library() as library:
        with monkeypatch.context() as patch:
            patch.setattr(intake, "WORTH_PROCESSES_BYTES", 0)
            assert len(library.sessions()) == 4
        assert everything(library) == from_scratch(home)

        for scribe in scribes[:2]:
            scribe.fork().shell("pytest -x", "ok")
        for scribe in scribes[2:]:
            scribe.prompt("Mind the quokka")
            scribe.reply("I will.")
        assert sorted(found(library, "quokka")) == sorted(scribe.id for scribe in scribes[2:])
        assert everything(library) == from_scratch(home)


def test_a_giant_session_is_followed_in_a_worker(home, monkeypatch):
    monkeypatch.setattr("sessionbrowser.index.refresh.intake.GIANT_BYTES", 1)
    scribe, library = home.add_session("Mend the kettle"), home.library()
    number = library.session(scribe.id).number
    scribe.prompt("Now the toaster")
    (hit,) = library.search("toaster")
    assert (hit.session.user_prompts, hit.session.number) == (2, number)  # A new number: read from the start.


def test_no_worker_is_left_behind(home, monkeypatch):
    scribes = [write_story(home.scribe(client)) for client in ("claude-code", "codex") * 2]
    started, start = [], workers._start
    monkeypatch.setattr(workers, "_start", lambda: started.append(start()) or started[-1])
    monkeypatch.setattr(intake, "cores", lambda: 2)
    monkeypatch.setattr(intake, "WORTH_PROCESSES_BYTES", 0)
    monkeypatch.setattr("sessionbrowser.index.refresh.tool_text._WORTH_PROCESSES_BYTES", 0)
    with home.library() as library:
        library.update_index()
        assert started and all(process.returncode is not None for process in started)
        assert len(found(library, "AssertionError")) == len(scribes)
