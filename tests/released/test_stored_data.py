"""What a release stored opens, whole. Never change a folder here: add one for each later format.

`1` was written by commit 4129d1a: userdata.db, kept copies and a JSON export, each in format 1. The clients'
own files were then deleted. `expected.json` is what that commit read back.
"""

import json
from pathlib import Path

import pytest

from sessionbrowser import Kind, Library

RELEASES = [path.parent for path in Path(__file__).parent.glob("*/expected.json")]


@pytest.fixture(params=RELEASES, ids=lambda path: path.name)
def release(request, home):
    home.add_home(request.param / "home")
    return request.param


def as_read(library, session, fields):
    said = library.transcript(session).messages([Kind.PROMPT, Kind.REPLY, Kind.TASK])
    found = session.to_json() | {"said": [message.text for message in said]}
    return {name: found[name] for name in fields}


def assert_whole(library, release, **changed):
    expected = {each["id"]: each | changed for each in json.loads((release / "expected.json").read_bytes())}
    assert {s.id: as_read(library, s, expected[s.id]) for s in library.sessions(all=True)} == expected


def test_user_data_and_kept_copies_open_whole_also_after_a_write(home, release):
    library = home.library()
    assert_whole(library, release)
    library.add_tags("last", ["new"])
    library.remove_tags("last", ["new"])
    library.keep()
    library.update_index(rebuild=True)
    assert_whole(home.library(), release)


def test_kept_copies_can_be_put_back(home, release):
    library = home.library()
    for session in library.sessions():
        if session.kept:
            library.restore(session)
    assert_whole(library, release, kept=False)


def test_a_json_export_opens_whole(home, release):
    exported = json.loads((release / "export.json").read_bytes())
    with Library.open(release / "export.json") as library:
        (session,) = library.sessions()
        assert [message.to_json() for message in library.messages(session)] == exported["messages"]
        assert [todo.to_json() for todo in library.transcript(session).todos] == exported["todos"]
    facts = "id client title project branch tags created tokens cost_usd user_prompts tool_calls".split()
    assert [session.to_json()[name] for name in facts] == [exported["session"][name] for name in facts]
