"""Reading on in a long OpenCode session: only what was written since is read, and nothing is missed."""

import pickle

import pytest

from sessionbrowser.repository.formats.jsonl import Rewritten
from tests.support.opencode import V2, add_message, add_row, read, read_all, sql, store_in, tool_part

ASSISTANT = {"role": "assistant", "modelID": "m"}
RUNNING = tool_part("bash", {"command": "make"}, "running")
FINISHED = tool_part("bash", {"command": "make"}, output="Built")


def read_on(earlier):
    """It must give what a new reader gives."""
    later = read(earlier.store, earlier.source, pickle.loads(pickle.dumps(earlier.reader)))
    fresh = read(earlier.store, earlier.source)
    assert (later.session, later.requests) == (fresh.session, fresh.requests)
    assert list(later.messages()) == list(fresh.messages())
    return later


@pytest.fixture
def long(home):
    """A version 1 session, and the id of an early message whose call is still running."""
    scribe = home.add_session("Hello", client="opencode")
    id = add_message(scribe, ASSISTANT, {"type": "text", "text": "Building"}, RUNNING)
    for number in range(50):
        scribe.reply(f"Step {number}")
    return scribe, id, read_all(store_in(home))[scribe.id]


@pytest.mark.parametrize("shift", [1, -1], ids=["later", "with the clock set back"])
def test_an_early_part_that_is_written_again_is_noticed(long, shift):
    scribe, _, earlier = long
    change = "UPDATE part SET data = ?, time_updated = time_updated + ? WHERE data LIKE '%running%'"
    sql(scribe.path, change, FINISHED, shift)
    assert read_on(earlier).session.tool_calls == 1


def test_an_early_message_that_is_written_again_is_noticed(long):
    scribe, id, earlier = long
    change = "UPDATE message SET data = json_set(data, '$.cost', 7), time_updated = time_updated + 1"
    sql(scribe.path, f"{change} WHERE id = ?", id)
    assert 7 in [request.cost for request in read_on(earlier).requests]


def test_a_part_that_is_added_to_an_early_message_is_noticed(long):
    scribe, id, earlier = long
    sql(scribe.path, "INSERT INTO part VALUES ('z', ?, ?, 0, 0, ?)", id, scribe.id, FINISHED)
    assert read_on(earlier).session.tool_calls == 2


@pytest.mark.parametrize("rows", ["part WHERE data LIKE '%running%'", "message WHERE data LIKE '%\"m\"%'"])
def test_an_early_deletion_calls_for_a_new_read(long, rows):
    scribe, _, earlier = long
    sql(scribe.path, f"DELETE FROM {rows}")
    with pytest.raises(Rewritten):
        read_on(earlier)


@pytest.mark.parametrize("in_a_part", [False, True])
def test_an_early_change_in_version_2_is_noticed(home, in_a_part):
    home.add_recording(V2)
    found = next(each for each in read_all(store_in(home)).values() if not each.entries.has_rewound())
    id = add_row(found, "assistant", content=[RUNNING])
    for number in range(20):
        add_row(found, "user", text=f"Prompt {number}")
    earlier, path = read(found.store, found.source), found.source.path
    if in_a_part:
        sql(
            path,
            "INSERT INTO session_part VALUES (?, ?, 0, 'tool', '', 0, 0, ?)",
            id,
            found.session.id,
            FINISHED,
        )
    else:
        change = "data = json_set(data, '$.content', json(?)), time_updated = time_updated + 1"
        sql(path, f"UPDATE session_message SET {change} WHERE id = ?", [FINISHED], id)
    assert read_on(earlier).reader.checksums[id] != earlier.reader.checksums[id]
