"""However a history came to be, the index holds what a new one would."""

import json
import os
from itertools import count

import pytest
from hypothesis import Phase, given, settings
from hypothesis import strategies as st

from tests.support.home import CLIENTS, FakeHome
from tests.support.recordings import recording_names
from tests.support.stored import (
    LINE_CLIENTS,
    QUERIES,
    change_records,
    delete_session,
    everything,
    fields_of,
    from_scratch,
    problems,
    replace_bytes,
    said,
    use_in_every_way,
    with_field,
    write_story,
)

EXAMPLES = int(os.environ.get("SESSIONBROWSER_TEST_EXAMPLES", 6))
# Shrinking a failure would take minutes, and the examples are small to begin with.
some_examples = settings(max_examples=EXAMPLES, phases=[Phase.explicit, Phase.generate])


@pytest.fixture
def new_home(tmp_path):
    """Hypothesis runs all its examples with one set of fixtures."""
    numbers = count()
    return lambda: FakeHome(tmp_path / f"example-{next(numbers)}")


def grow(library, path, cuts):
    """Write the file again in pieces that end at these shares of it, and index each."""
    data = path.read_bytes()
    ends = [*sorted(int(len(data) * cut) for cut in cuts), len(data)]
    path.write_bytes(b"")
    for start, end in zip([0, *ends], ends, strict=False):
        with path.open("ab") as file:
            file.write(data[start:end])
        library.update_index()


some_cuts = st.lists(st.integers(0, 99_999).map(lambda n: n * 0.618_033_988 % 1), min_size=1, max_size=5)


@pytest.mark.parametrize("client", LINE_CLIENTS)
@some_examples
@given(cuts=some_cuts)
def test_a_file_cut_at_any_byte_and_completed_equals_one_read(new_home, client, cuts):
    home = new_home()
    scribe = write_story(home.scribe(client))
    with home.library() as library:
        grow(library, scribe.path, cuts)
        assert everything(library) == from_scratch(home)


@pytest.mark.parametrize("name", [name for name in recording_names() if not name.startswith("opencode")])
@settings(some_examples, max_examples=max(EXAMPLES // 6, 1))
@given(cuts=some_cuts)
def test_so_do_the_real_clients_files(new_home, name, cuts):
    home, queries = new_home(), ("the", "test", "def", "error")
    home.add_recording(name)
    with home.library() as library:
        for path in sorted(home.path.rglob("*.jsonl")):
            grow(library, path, cuts)
        assert everything(library, queries) == from_scratch(home, queries)


STEPS = "new turn tool title rewind compact subagent fork fork rewrite truncate move delete".split()


def take_step(home, client, scribes, step, chosen):
    if step == "new" or not scribes:
        scribes.append(home.add_session("Fix the webhook", client=client))
        scribes[-1].shell("pytest", "AssertionError")
        return
    scribe = scribes[chosen % len(scribes)]
    if step == "turn":
        scribe.prompt("Add jitter")
        scribe.reply("Use exponential delays.", thinking="pondering")
    elif step == "tool":
        scribe.edit("retries.py", "tries = 3\n", "tries = 5\n")
    elif step == "title":
        scribe.title(f"Title {chosen}")
    elif step == "rewind" and step in scribe.can:
        scribe.prompt("A dead end")
        scribe.shell("ls", "重试")
        scribe.rewind()
        scribe.prompt("Another way")
    elif step == "compact" and step in scribe.can:
        scribe.compact("The gist")
    elif step == "subagent" and step in scribe.can:
        scribe.subagent("Look", "Find the webhook", "Found").reply("Found")
    elif step == "fork" and step in scribe.can:
        scribes.append(scribe.fork())
        scribes[-1].prompt("On a fork")
        scribes[-1].shell("pytest -x", "ok")
    elif step == "rewrite":
        replace_bytes(scribe, b"webhook", b"mailbox")
    elif step == "truncate" and client in LINE_CLIENTS:
        os.truncate(scribe.path, scribe.path.stat().st_size * (chosen + 1) // 10)
        scribes.remove(scribe)
    elif step == "move" and client in LINE_CLIENTS:
        folder = {
            "codex": home.path / ".codex/archived_sessions",
            "gemini": home.path / ".gemini/tmp/b/chats",
        }
        os.renames(scribe.path, folder.get(client, scribe.path.parents[1] / "b") / scribe.path.name)
        scribes.remove(scribe)
    elif step == "delete":
        delete_session(scribe)
        scribes.remove(scribe)


@pytest.mark.parametrize("client", CLIENTS)
@some_examples
@given(
    steps=st.lists(
        st.tuples(st.sampled_from(STEPS), st.integers(0, 8), st.booleans()), min_size=5, max_size=14
    )
)
def test_after_any_changes_a_refresh_equals_a_rebuild(new_home, client, steps):
    home, scribes, queries = new_home(), [], (*QUERIES, "mailbox")
    with home.library() as library:
        for step, chosen, unseen in steps:
            take_step(home, client, scribes, step, chosen)
            if not unseen:
                library.update_index()
        assert everything(library, queries) == from_scratch(home, queries)


OTHER_VALUES = (
    None,
    True,
    -1,
    1e308,
    2**70,
    "",
    "x\0\ud83d",
    [],
    [None, [1]],
    [{}],
    {},
    {"type": [], "text": {}},
)


@pytest.mark.parametrize("client", CLIENTS)
@some_examples
@given(random=st.randoms(use_true_random=True))
def test_any_field_of_another_type_costs_at_most_its_own_record(new_home, client, random):
    home, wanted = new_home(), {}
    for _ in range(6):
        scribe, records = write_story(home.scribe(client)), []
        change_records(scribe, lambda data, records=records: records.append(data) or data)
        target = random.choice(records)
        place, value = random.choice(list(fields_of(json.loads(target)))), random.choice(OTHER_VALUES)
        replace_bytes(scribe, target, with_field(target, place, value))
        texts = ["Use exponential delays.", "Add jitter", "Added."]
        # OpenCode's text is in parts, which belong to a message's row.
        is_holder = b'"role"' in target and client == "opencode"
        wanted[scribe.now, place, repr(value)] = [t for t in texts if t.encode() not in target], is_holder
    with home.library() as library:
        use_in_every_way(library)
        sessions = sorted(
            library.sessions(all=True), key=lambda s: max(m.time or 0 for m in library.messages(s))
        )
        assert len(sessions) == len(wanted)
        for session, (change, (texts, is_holder)) in zip(sessions, wanted.items(), strict=True):
            shown = [text.lstrip("~") for text in said(library, session)]
            assert len(set(texts) - set(shown)) <= is_holder, change


@pytest.mark.parametrize(
    "name", [name for name in recording_names() if not name.startswith(("opencode", "agent"))]
)
@settings(some_examples, max_examples=max(EXAMPLES // 12, 1))
@given(random=st.randoms(use_true_random=True))
def test_a_wrong_field_in_every_real_record_stops_nothing(new_home, name, random):
    home = new_home()
    home.add_recording(name)
    for path in sorted(home.path.rglob("*.jsonl")):
        lines = [(line, list(fields_of(json.loads(line)))) for line in path.read_bytes().splitlines()]
        wrong = (with_field(line, random.choice(at), random.choice(OTHER_VALUES)) for line, at in lines)
        path.write_bytes(b"".join(line + b"\n" for line in wrong))
    with home.library() as library:
        use_in_every_way(library)
        assert not library.doctor().index.rebuilt
        assert [problem for problem in problems(library) if "cannot be read" in problem.cause] == []
