"""Every client's sessions with Windows paths in them, read on whichever system this is."""

import os

import pytest

from sessionbrowser import Filters
from sessionbrowser.demo.scribes import scribe_for
from tests.support.home import CLIENTS, START, FakeHome
from tests.support.recordings import expected, recording_names
from tests.support.windows_paths import move_to_windows, on_windows

# Aider's history lies in its project, and holds no path to it.
RECORDINGS = [name for name in recording_names() if not name.startswith("aider")]


def ids(sessions):
    return {session.id for session in sessions}


def changes(library, session):
    return [(file.path, file.status, file.added, file.removed) for file in library.diff(session).files]


@pytest.mark.parametrize("name", RECORDINGS)
def test_a_recording_reads_as_it_does_with_posix_paths(home, tmp_path, name):
    posix_home = FakeHome(tmp_path / "posix")
    for each in (home, posix_home):
        each.add_recording(name)
    move_to_windows(home.path)
    with home.library() as library, posix_home.library() as posix:
        sessions = library.sessions(all=True)
        assert ids(sessions) == ids(posix.sessions(all=True)) != set()
        for session in sessions:
            twin = posix.session(session.key)
            assert session.project == (twin.project and on_windows(twin.project))
            assert (session.folder_name, session.messages) == (twin.folder_name, twin.messages)
            assert not session.project or session.files_changed == twin.files_changed
        session = max(sessions, key=lambda session: (len(session.files_changed), session.user_prompts))
        if project := session.project:
            assert changes(library, session) == changes(posix, posix.session(session.key))
            for file in session.files_changed[:1]:
                for typed in (file, f"{project}/{file}".replace("/", "\\").lower()):
                    assert session.id in ids(library.sessions(Filters(file=typed), all=True)), typed
            for typed in (project, project.lower().replace("\\", "/") + "/"):
                assert session.id in ids(library.sessions(Filters(project=typed), all=True)), typed
            assert project.replace("\\", "\\\\") in library.export(session, "json", redact=False).text()
        fork = library.fork(session, to="pi", folder=str(home.project()))
        assert library.session(fork.key).project == str(home.project())


@pytest.mark.parametrize("client", CLIENTS)
def test_a_project_on_a_share_is_one_however_it_is_spelt(home, client):
    for seed, project in enumerate([r"\\nas\Work\shop", r"\\?\UNC\nas\work\Shop"]):
        scribe = scribe_for(client)(home.path, project, START, seed=str(seed))
        scribe.prompt("Fix the cart")
        scribe.reply("Done.")
    with home.library() as library:
        assert len(library.sessions(Filters(project=r"\\nas\work\shop"))) == 2


@pytest.mark.parametrize("rule", [r"C:\Work\Acme", "c:/work/acme/", "Acme", r"*\ACME"])
def test_an_excluded_windows_project_stays_hidden_in_any_case(home, rule):
    for project in (r"c:\work\Acme\api", r"C:\work\shop"):
        scribe_for("claude-code")(home.path, project, START, seed=project).prompt("Fix the cart")
    home.configure(f"exclude_projects = ['{rule}']")
    with home.library() as library:
        assert [session.folder_name for session in library.sessions()] == ["shop"]


@pytest.mark.parametrize("settings", ["Library/Application Support", "AppData/Roaming"])
@pytest.mark.parametrize("name", ["vscode-synthetic", "cursor-synthetic", "kilo-5-synthetic"])
def test_an_editor_is_found_where_macos_and_windows_put_it(home, name, settings):
    home.add_recording(name)
    for editor in list((home.path / ".config").iterdir()):
        os.renames(editor, home.path / settings / editor.name)
    with home.library() as library:
        assert ids(library.sessions(all=True)) == {session["id"] for session in expected(name)}
