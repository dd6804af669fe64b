import pickle

import pytest

from sessionbrowser.model import Kind, Message, ToolCall
from sessionbrowser.repository.outline import Outline
from sessionbrowser.repository.packed_list import CHUNK, PackedList


def stored(value):
    return pickle.loads(pickle.dumps(value))


@pytest.mark.parametrize("count", [0, 1, CHUNK - 1, CHUNK, CHUNK + 1, 3 * CHUNK + 5])
def test_it_reads_like_a_list_however_often_it_is_stored_and_grows(count):
    expected, packed = [], PackedList()
    for _ in range(3):
        for _ in range(count):
            expected.append((len(expected), "é\ud800"))
            packed.append(expected[-1])
        for copy in (packed, packed := stored(packed)):
            assert list(copy) == expected
            assert [copy[index] for index in range(-len(copy), len(copy))] == expected * 2
            for outside in (len(expected), -len(expected) - 1):
                with pytest.raises(IndexError):
                    copy[outside]


def test_a_stored_outline_takes_results_and_replacements_for_its_early_calls():
    outline = Outline("long")
    for number in range(3 * CHUNK):
        outline.add(Message(Kind.TOOL, id=f"m{number}", tool=ToolCall(f"c{number}", "Bash")), (number, 1))
    for number in range(3):
        outline = stored(outline)
        outline.add(Message(Kind.RESULT, tool=ToolCall("c1", "", output="ok")), f"result {number}")
    entries = outline.entries
    pieces = entries.pieces(1)
    assert [entries.locators[piece] for piece in pieces] == [(1, 1), "result 0", "result 1", "result 2"]

    outline.replace(1, Message(Kind.REPLY, text="Instead"), "later")
    entries = stored(outline).entries
    assert [entries.locators[piece] for piece in entries.pieces(1)] == ["later"]
    assert [entries.owners[piece] for piece in pieces] == [-1] * 4
    assert entries.ids[1] == "m1"
