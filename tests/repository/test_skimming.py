"""A reader that skims the commonest records learns just what it would from decoding them."""

import json
import random
from pathlib import Path

import pytest

from sessionbrowser.repository.claude_code.thread import Thread
from sessionbrowser.repository.codex import reader as codex
from tests.support.recordings import recording_names
from tests.support.stored import fields_of, with_field

ODD_VALUES = (None, True, -1, "", " ", "x", "text", "Task", "update_plan", [], [{}], {})


def learnt(store):
    found = []
    for source in store.scan([]):
        reader = store.reader(source)
        reader.read(store, source)
        found += [reader.problems, reader.unknown]
        for outline in reader.outlines:
            session = outline.summarise(store.client, source.path, 0)
            found += [session, vars(outline.entries), outline.requests, outline.calls, outline.fresh_text]
    return found


def spoil(data, chance):
    """Give a field of every third record a value of another kind."""
    lines = data.splitlines()
    for number in range(chance.randrange(3), len(lines), 3):
        place = chance.choice(list(fields_of(json.loads(lines[number]))))
        lines[number] = with_field(lines[number], place, chance.choice(ODD_VALUES))
    return b"\n".join([*lines, b""])


@pytest.mark.parametrize(
    ("client", "name"),
    [(client, name) for client in ("claude-code", "codex") for name in recording_names(client)],
)
def test_skimming_changes_nothing_even_in_odd_records(home, monkeypatch, client, name):
    home.add_recording(name)
    with home.library() as library:
        [store] = [store for store in library.stores if store.client == client]
    files = {Path(s.path): Path(s.path).read_bytes() for s in store.scan([]) if s.path.endswith(".jsonl")}
    assert files
    for seed in range(6):
        skimmed = learnt(store)
        with monkeypatch.context() as patch:
            patch.setattr(Thread, "skim", lambda *_: False)
            patch.setattr(codex, "_SKIMMERS", {})
            assert learnt(store) == skimmed
        for path, data in files.items():
            path.write_bytes(spoil(data, random.Random(seed)))
