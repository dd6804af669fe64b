"""The writer against a stand-in for `opencode import`."""

import json
import shutil

import pytest

from sessionbrowser.errors import StoreError
from sessionbrowser.model import Kind
from sessionbrowser.repository.clients.opencode.store import OpenCodeStore
from sessionbrowser.repository.writer import CannotFork, NewSession, Said
from tests.support.opencode import FILES, V1, V2, add_importer, read_all, shown, store_in, titled

CONVERSATION = [Said("user", "Why is CI red?"), Said("assistant", "A typo.")]


def install(home, recording, keeps_messages=True):
    home.add_recording(recording)
    add_importer(home, recording, keeps_messages)
    return store_in(home)


@pytest.fixture
def new(home):
    return NewSession("-New $(one)", str(home.project("other 'folder'")))


@pytest.mark.parametrize("recording", [V1, V2])
@pytest.mark.parametrize(
    ("title", "turns"),
    [
        ("Fix rounding in invoice totals", 1),
        ("Enable WAL on the ledger database", 1),
        ("Webhook backoff (ship this week)", 2),
        ("Nginx drops websocket connections", 2),
    ],
)
def test_a_fork_has_the_kept_turns_and_no_usage(home, new, recording, title, turns):
    store = install(home, recording)
    source = titled(store, title)
    id = store.writer().fork(new, source, turns)
    fork = read_all(store)[id]
    kept = [(m.kind, m.text, m.tool and m.tool.output) for m in source.messages() if m.turn <= turns]
    assert [(m.kind, m.text, m.tool and m.tool.output) for m in fork.messages(rewound=True)] == kept
    session = fork.session
    assert (session.title, session.project) == (new.title, new.folder)
    assert (session.relation, session.parent_id) == ("fork", source.session.id)
    assert fork.reader.outlines[0].requests == {}
    assert titled(store, title).source.stamp == source.source.stamp
    exported = (home.path / "imported.json").read_text()
    assert not any(message.id in exported for message in source.messages(rewound=True))


def test_json_files_under_another_root_fork_into_version_1(home, new):
    home.add_recording(FILES)
    elsewhere = OpenCodeStore(shutil.move(store_in(home).root, home.path / "old"), home.environment())
    store, source = install(home, V1), titled(elsewhere, "Fix rounding in invoice totals")
    id = store.writer().fork(new, source, 3)
    assert shown(read_all(store)[id]) == shown(source)


@pytest.mark.parametrize("recording", [V1, V2])
def test_create_writes_a_conversation_for_an_agent(home, recording):
    store = install(home, recording)
    id = store.writer().create(NewSession("CI", str(home.project()), agent="plan"), CONVERSATION)
    made = read_all(store)[id]
    assert shown(made) == [(Kind.PROMPT, "Why is CI red?"), (Kind.REPLY, "A typo.")]
    assert (made.session.agent, made.session.models, made.session.relation) == ("plan", [], None)
    assert made.requests == []


def test_version_1_is_given_a_model_that_it_has_used(home, new):
    install(home, V1).writer().create(new, CONVERSATION)
    prompt = json.loads((home.path / "imported.json").read_text())["messages"][0]["info"]
    assert prompt["model"] == {"providerID": "anthropic", "modelID": "claude-sonnet-4-5"}


def test_another_generation_cannot_take_an_exact_copy(home, new):
    store = install(home, V1)
    command = [str(home.add_program("next", "print('opencode v2.2.5')"))]
    with pytest.raises(CannotFork, match="version 1"):
        store.writer(command).fork(new, titled(store, "Fix rounding in invoice totals"), 1)


@pytest.mark.parametrize(
    ("program", "complaint"),
    [
        (None, "opencode is not on the PATH"),
        ("print('hello')", "printed no version"),
        ("import sys\nprint('1.19.5') if '--version' in sys.argv else sys.exit('disk full')", "1: disk full"),
        ("print('1.19.5')", "added no session"),
    ],
)
def test_a_failed_import_names_its_cause(home, new, program, complaint):
    if program:
        home.add_program("opencode", program)
    with pytest.raises(StoreError, match=complaint):
        store_in(home).writer().create(new, CONVERSATION)


def test_an_import_that_drops_the_messages_is_a_failure(home, new):
    with pytest.raises(StoreError, match="without its messages"):
        install(home, V1, keeps_messages=False).writer().create(new, CONVERSATION)
