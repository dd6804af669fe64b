"""The contract of every client, checked on each folder in `tests/recordings`. It needs no scribe."""

import os
import shutil

import pytest

from sessionbrowser.model import Kind
from sessionbrowser.repository.registry import BUILT_IN, load_store_type
from tests.support.recordings import expected, recording_names
from tests.support.stored import everything, found, from_scratch, problems, use_in_every_way

pytestmark = pytest.mark.parametrize("name", recording_names())
CLIENTS = [load_store_type(reference).client for reference in BUILT_IN]


@pytest.fixture
def client(name):
    """A recording's folder is named `CLIENT` or `CLIENT-VERSION`."""
    return max((client for client in CLIENTS if f"{name}-".startswith(f"{client}-")), key=len)


@pytest.fixture
def library(home, name):
    home.add_recording(name)
    with home.library() as library:
        yield library


def stored_files(home):
    files = (path for path in home.path.rglob("*") if path.is_file())
    return sorted(path for path in files if "sessionbrowser" not in path.relative_to(home.path).parts[:3])


def contents(home):
    """Any reader of a live database takes a place in its `-shm` file."""
    return {p: p.name.endswith("-shm") or (p.stat().st_mtime_ns, p.read_bytes()) for p in stored_files(home)}


def ids(library):
    return sorted(session.id for session in library.sessions(all=True))


def longest(library):
    return max(library.sessions(all=True), key=lambda session: (session.user_prompts, session.id))


def test_it_comes_to_what_is_expected_and_is_left_as_it_was(home, library, name, client):
    before = contents(home)
    assert ids(library) == sorted(wanted["id"] for wanted in expected(name))
    for wanted in expected(name):
        session = library.session(wanted["id"]).to_json()
        checked = {key: value for key, value in wanted.items() if value is not None and key != "needle"}
        if tokens := checked.get("tokens"):
            checked["tokens"] = {k: session["tokens"][k] if n is None else n for k, n in tokens.items()}
        if "cost_usd" in checked:
            checked["cost_usd"] = pytest.approx(checked["cost_usd"], abs=1e-6)
        assert {key: session[key] for key in checked} == checked and session["client"] == client
        assert not wanted.get("needle") or wanted["id"] in found(library, wanted["needle"])
    use_in_every_way(library)
    assert [
        (s.problems, s.unknown_records) for s in library.doctor().stores if s.problems or s.unknown_records
    ] == []
    assert any(store.is_installed() for store in library.workspace.stores_of(client))
    assert contents(home) == before
    assert_its_prompts_reach_an_export_and_a_fork(home, library)


def assert_its_prompts_reach_an_export_and_a_fork(home, library):
    session = longest(library)
    prompts = [message.text for message in library.transcript(session).messages([Kind.PROMPT])]
    assert len(prompts) == session.user_prompts > 0
    word = max(prompts[-1].split(), key=lambda word: (word.isalnum(), len(word)))
    assert word in library.export(session, "markdown").text()
    target = "codex" if session.client == "pi" else "pi"
    library.fork(session, to=target, folder=str(home.project()))
    (fork,) = (each for each in library.sessions(all=True) if each.client == target)
    assert fork.parent_id == session.id and not (fork.tokens and fork.tokens.total)
    assert any(word in message.text for message in library.messages(fork, "user"))


def test_a_refresh_follows_its_files_as_they_go_and_grow(home, library):
    whole, path = everything(library, ["the"]), longest(library).path
    shutil.copyfile(path, saved := home.bin / "saved")
    os.truncate(path, os.path.getsize(path) // 2)
    library.refresh()
    with open(path, "ab") as file:
        file.write(saved.read_bytes()[file.tell() :])
    assert everything(library, ["the"]) == whole
    os.unlink(path)
    if not any(session.kept for session in library.sessions(all=True)):
        assert everything(library, ["the"]) == from_scratch(home, ["the"])


def test_a_damaged_session_is_named_and_the_rest_loads(home, library):
    broken = longest(library).path
    others = {session.id for session in library.sessions(all=True) if session.path != broken}
    for damage in (write_garbage, os.mkfifo):
        library.close()
        shutil.rmtree(library.environment.cache_dir)
        os.unlink(broken)
        damage(broken)
        with home.library() as library:
            assert others <= set(ids(library))
            is_prose = broken.endswith(".md") and damage is write_garbage
            assert is_prose or any(problem.path.startswith(broken) for problem in problems(library))


def write_garbage(path):
    with open(path, "wb") as file:
        file.write(b"\x89\xfe{[ not what the client wrote\n" * 50)


def test_pipes_in_place_of_its_other_files_hold_nothing_up(home, library, name, client):
    sources = {source.path for store in library.workspace.stores_of(client) for source in store.scan([])}
    for path in stored_files(home):
        if str(path) not in sources:
            path.unlink()
            os.mkfifo(path)
    for session in library.sessions(all=True):
        assert len(list(library.messages(session))) <= session.messages
    assert library.doctor().stores
