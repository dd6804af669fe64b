"""Programs treat the model's classes as the dataclasses that they stand in for."""

import copy
import dataclasses
import inspect
import pickle
import typing

import orjson
import pytest

from sessionbrowser.model import FileEdit, Kind, Message, Replacement, Session, Todo, Tokens, ToolCall
from sessionbrowser.model.record import changed
from sessionbrowser.model.state import Episode, Item, WorkingState
from sessionbrowser.repository.store import Source

CALL = ToolCall("c", "Edit", edits=(FileEdit("a.py", "update", replacements=(Replacement("a", "b"),)),))
RECORDS = [
    Session("id", "codex", "Title", tokens=Tokens(1, 2)),
    Message(Kind.TOOL, tool=CALL),
    CALL,
    Todo("Write it", "pending"),
    Tokens(cache_read=3),
    Source("key", "path", "stamp", 1, 2.0),
]


@pytest.mark.parametrize("value", RECORDS, ids=lambda value: type(value).__name__)
def test_a_record_behaves_as_a_dataclass(value):
    kind, fields = type(value), dataclasses.fields(value)
    twin_kind = dataclasses.make_dataclass(
        kind.__name__, [(f.name, f.type, dataclasses.field(default=f.default)) for f in fields], slots=True
    )
    twin = twin_kind(*(getattr(value, f.name) for f in fields))
    assert repr(value) == repr(twin)
    assert dataclasses.asdict(value) == dataclasses.asdict(twin)
    assert orjson.dumps(value) == orjson.dumps(twin)
    assert inspect.signature(kind).parameters == inspect.signature(twin_kind).parameters
    assert typing.get_type_hints(kind.__init__) == typing.get_type_hints(kind)
    assert kind.__match_args__ == twin_kind.__match_args__
    assert value == copy.deepcopy(value) == pickle.loads(pickle.dumps(value)) != twin
    other = {fields[1].name: "other"}
    assert dataclasses.replace(value, **other) == changed(value, **other) != value
    with pytest.raises(TypeError):
        hash(value)
    with pytest.raises(AttributeError):
        value.unheard_of = 1


def test_a_dataclass_can_extend_a_record():
    @dataclasses.dataclass
    class Rated(Todo):
        stars: int = 0

    assert dataclasses.astuple(changed(Rated("Write it", "pending"), stars=3)) == ("Write it", "pending", 3)


def test_a_state_is_frozen_and_hashable():
    item = Item("Moor it", 1)
    state = WorkingState("id", 1, goal=item, episodes=(Episode("Mooring", "", 1, 1, parts=(item,)),))
    assert len({state, copy.deepcopy(state), pickle.loads(pickle.dumps(state))}) == 1
    assert dataclasses.replace(state, turns=2) == changed(state, turns=2) != state
    assert dataclasses.asdict(state)["episodes"][0]["parts"][0] == item.to_json()
    assert state.__dataclass_params__.frozen
    with pytest.raises(dataclasses.FrozenInstanceError):
        state.turns = 2
    with pytest.raises(dataclasses.FrozenInstanceError):
        del item.text
