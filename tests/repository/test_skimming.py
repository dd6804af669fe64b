"""A reader that skims the commonest records learns just what it would from decoding them."""

import json
import pickle
import random
import re
from pathlib import Path
from types import SimpleNamespace

import orjson
import pytest

from sessionbrowser.repository.formats import jsonl
from tests.support.recordings import recording_names
from tests.support.stored import fields_of, with_field, write_story

CLIENTS = ("claude-code", "codex")
SEEDS = 10
ODD_VALUES = (
    None,
    True,
    -1,
    "",
    " ",
    "x",
    "text",
    "Task",
    "update_plan",
    1.5,
    1 << 40,
    "7",
    "\ud800",
    False,
    [],
    [{}],
    {},
)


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


def damage(data, chance):
    """Cut lines, glue them, repeat them and put stray bytes into them."""
    lines = data.splitlines(keepends=True)
    for number in range(chance.randrange(5), len(lines), 5):
        line = lines[number]
        at = chance.randrange(len(line))
        stray = chance.choice((b"\xff", b"\0", b"\\", b'"', b"\t", b"\\ud83d"))
        lines[number] = chance.choice((line[:at], line[:-1], line * 2, line[:at] + stray + line[at:]))
    return b"".join(lines)


def compare(home, monkeypatch, client):
    """Returns the share of the lines that were skimmed, before any was spoilt."""
    with home.library() as library:
        [store] = [store for store in library.workspace.stores if store.client == client]
    files = {Path(s.path): Path(s.path).read_bytes() for s in store.scan([]) if s.path.endswith(".jsonl")}
    assert files
    parsed, shares = [], []
    counting = SimpleNamespace(loads=lambda line: parsed.append(line) or orjson.loads(line))
    monkeypatch.setattr(jsonl, "orjson", counting)
    for seed in range(SEEDS):
        answers, counts = [], []
        for skims in (True, False):
            monkeypatch.setattr(jsonl, "_is_worth_skimming", lambda _, skims=skims: skims)
            answers.append(learnt(store))
            counts.append(len(parsed))
            parsed.clear()
        assert answers[0] == answers[1]
        shares.append(1 - counts[0] / counts[1])
        for path, data in files.items():
            path.write_bytes((spoil if seed % 3 else damage)(data, random.Random(seed)))
    return shares[0]


@pytest.mark.parametrize(
    ("client", "name"), [(client, name) for client in CLIENTS for name in recording_names(client)]
)
def test_skimming_changes_nothing_even_in_odd_records(home, monkeypatch, client, name):
    home.add_recording(name)
    compare(home, monkeypatch, client)


@pytest.mark.parametrize("client", CLIENTS)
def test_most_lines_of_ordinary_work_are_skimmed(home, monkeypatch, client):
    scribe = write_story(home.scribe(client))
    for number in range(20):
        scribe.shell("pytest -q", "1 failed", failed=bool(number % 2))
        scribe.edit(f"{number}.py", "a\n", "b\n")
    assert compare(home, monkeypatch, client) > 0.6


def test_a_reader_that_skimmed_is_stored_without_msgspec(home, monkeypatch):
    """Or a hook would wait for its import."""
    monkeypatch.setattr(jsonl, "_is_worth_skimming", lambda _: True)
    for client in CLIENTS:
        write_story(home.scribe(client))
    with home.library() as library:
        for store in library.workspace.stores:
            for source in store.scan([]):
                (reader := store.reader(source)).read(store, source)
                assert not re.search(b"msgspec|skimming", pickle.dumps(reader))
