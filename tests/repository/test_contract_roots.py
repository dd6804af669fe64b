"""Where every store looks, and what the settings add or hide."""

import os
from itertools import cycle

import pytest

from sessionbrowser import Library
from tests.support.home import CLIENTS
from tests.support.stored import found

every_client = pytest.mark.parametrize("client", CLIENTS)


def listed(library):
    return [session.id for session in library.sessions(all=True)]


@pytest.mark.parametrize(
    ("client", "variable", "named"),
    [
        ("claude-code", "CLAUDE_CONFIG_DIR", ".claude"),
        ("codex", "CODEX_HOME", ".codex"),
        ("opencode", "XDG_DATA_HOME", ".local/share"),
        ("opencode", "OPENCODE_DB", ".local/share/opencode/opencode.db"),
        ("gemini", "GEMINI_CLI_HOME", ".gemini"),
        ("pi", "PI_CODING_AGENT_DIR", ".pi/agent"),
        ("pi", "PI_CODING_AGENT_SESSION_DIR", ".pi/agent/sessions"),
    ],
)
def test_a_clients_own_variable_moves_its_root(home, client, variable, named):
    scribe = home.add_session("Hi", client=client)
    moved = home.path / "a #1?%20 folder"
    os.renames(home.path / named, moved / ".gemini" if client == "gemini" else moved)
    assert listed(home.library()) == listed(Library(home.environment(**{variable: ""}))) == []
    assert listed(Library(home.environment(**{variable: str(moved)}))) == [scribe.id]


@every_client
@pytest.mark.parametrize(
    "setting", ['homes = ["~/laptop"]', '[clients.{client}]\nroots = ["~/laptop/{folder}"]']
)
def test_the_settings_add_roots_and_take_them_away(home, client, setting):
    library, there = home.library(), home.add_session("There", client=client)
    folder = library.workspace.store_types[client].home_folder
    os.renames(home.path / folder, home.path / "laptop" / folder)
    here = home.add_session("Here", client=client)
    home.configure(setting.format(client=client, folder=folder))
    assert listed(library) == [here.id, there.id]
    home.configure("")
    assert listed(library) == [here.id]


@pytest.mark.parametrize(("client", "rule"), list(zip(CLIENTS, cycle(["~/code/secret", "*/secret"]))))
def test_an_excluded_project_leaves_no_trace_in_the_index(home, client, rule):
    library = home.library()
    hidden = home.add_session("Classified zanzibar", client=client, project="secret/api")
    hidden.shell("cat plan", "zanzibar")
    shown = home.add_session("Open", client=client, project="secretary")
    assert found(library, "zanzibar") == [hidden.id]
    home.configure(f'exclude_projects = ["{rule}"]')
    assert listed(library) == [shown.id] and found(library, "zanzibar") == []
    files = [path for path in library.environment.cache_dir.rglob("*") if path.is_file()]
    assert not any(b"zanzibar" in path.read_bytes() for path in files)
    home.configure("")
    assert found(library, "zanzibar") == [hidden.id]
