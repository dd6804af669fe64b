"""`open`: a file that somebody sent."""

import json
import shutil

import pytest

from sessionbrowser import Library, SessionBrowserError
from tests.support.home import FakeHome
from tests.support.recordings import recording_names


@pytest.fixture
def colleague(tmp_path):
    return FakeHome(tmp_path / "colleague")


# A session is spread over many files, or Kilo's is in the format of the client that it is a fork of.
NOT_TOLD_FROM_ONE_FILE = ("aider", "kilo", "opencode-1.0", "vibe-3")


ONE_OF_EACH = {n.rpartition("-")[0]: n for n in recording_names() if not n.startswith(NOT_TOLD_FROM_ONE_FILE)}


@pytest.mark.parametrize("recording", ONE_OF_EACH.values())
def test_a_client_s_file_is_known_by_its_content(home, colleague, recording):
    colleague.add_recording(recording)
    originals = (each for each in colleague.library().sessions() if not each.parent_id)
    theirs = max(originals, key=lambda session: session.tool_calls)
    with Library.open(theirs.path) as library:
        found = [(each.client, each.tool_calls) for each in library.sessions(all=True)]
    assert (theirs.client, theirs.tool_calls) in found


def test_it_is_printed_under_any_name_and_leaves_nothing(home, colleague):
    session = colleague.add_session("Fix the login", client="codex")
    shutil.copy(session.path, home.path / "look at this.txt")
    shown = json.loads(home.run("open", "look at this.txt", "--json").stdout)
    assert (shown["session"]["client"], shown["messages"][-1]["text"]) == ("codex", "Done.")
    assert [path.name for path in home.path.iterdir()] == ["look at this.txt"]


@pytest.mark.parametrize("as_export", [False, True])
def test_it_can_be_forked_into_ones_own_history_but_not_resumed_or_tagged(home, colleague, as_export):
    session = colleague.add_session("Fix the login")
    sent = session.path
    if as_export:
        theirs = colleague.library()
        sent = theirs.save_export(theirs.export(session.id, "json"), "sent.json")
    with Library.open(sent) as library:
        for refused in (library.plan_resume, library.pin):
            with pytest.raises(SessionBrowserError, match="came as a file"):
                refused("last")
        fork = library.fork("last", folder=str(home.project()))
    assert [message.text for message in home.library().messages(fork.id, "user")] == ["Fix the login"]


@pytest.mark.parametrize("client", ["claude-code", "pi"])
def test_an_exports_cost_stays_an_estimate_or_the_clients_own(home, colleague, client):
    colleague.add_session("Fix the login", client=client)
    theirs = colleague.library()
    original = theirs.session("last")
    with Library.open(theirs.save_export(theirs.export(original, "json"), "sent.json")) as library:
        opened = library.session("last")
    assert (opened.cost_usd, opened.cost_estimated) == (original.cost_usd, client == "claude-code")


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ('{"name": "package"}', "is no session"),
        ("", "is no session"),
        ('{"schema_version": 2, "session": {"client": "pi"}, "messages": []}', "newer sessionbrowser"),
        (None, "Cannot read"),
    ],
)
def test_anything_else_is_refused_with_its_cause(home, content, cause):
    if content is not None:
        (home.path / "sent").write_text(content)
    with pytest.raises(SessionBrowserError, match=cause), Library.open("sent"):
        pass


def test_a_database_s_other_sessions_are_mentioned(home, colleague):
    colleague.add_session("Fix the login", client="opencode")
    shown = home.run("open", str(colleague.add_session("Tidy the docs", client="opencode").path))
    assert "Tidy the docs" in shown.stdout and "latest of 2 sessions" in shown.stderr
