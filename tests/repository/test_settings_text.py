"""Editing JSON and TOML settings as text."""

import json
import tomllib
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from sessionbrowser.repository.settings.edits import Hooks, JsonFile, Server
from sessionbrowser.repository.settings.jsonc import Document
from sessionbrowser.repository.settings.toml_file import TomlServer

SERVER = {"command": "/opt/sessionbrowser", "args": ["mcp"]}
JSON = JsonFile(
    Path(), Server(["mcpServers"], SERVER), Hooks("gemini", ["/opt/sessionbrowser"], {"Stop": ""})
)
TOML = TomlServer(Path(), "mcp_servers", SERVER)
THEIRS = '{"hooks": [{"type": "command", "command": "say done"}]}'


@pytest.mark.parametrize(
    "text",
    [
        "{}",
        '{"a":1}',
        '{ "a": 1 }\n',
        '{\n\t"a": 1.50,\n\t"url": "http://x/*y*/\\u00e9"\n}',
        '// top\n{\n    "a": 1 // why\n}\n// end',
        '{\n  "a": [1, 2,], /* one */\n  // "b": 2,\n}\n',
        "{\n  // nothing yet\n}\n",
        "{ /* nothing yet */ }\n",
        '{\r\n  "a": 1,\n  "b": 2\r\n}',
        '{\n  "mcpServers": {\n    "other": {"command": "x"} // mine\n  }\n}\n',
        f'{{\n  "hooks": {{\n    "Stop": [\n      {THEIRS}\n    ],\n    "Other": []\n  }}\n}}\n',
        f'{{"hooks": {{"Stop": [{THEIRS}, 7, {{"hooks": null}}]}}}}',
        '{"mcpServers": {"a": {}}, "mcpServers": {"b": {}}}',
    ],
)
def test_json_is_only_added_to_and_comes_back_as_it_was(text):
    added = JSON.add(text)
    characters = iter(added)
    assert all(character in characters for character in text)
    settings = Document(added).get(())
    assert settings["mcpServers"]["sessionbrowser"] == SERVER
    assert settings["hooks"]["Stop"][-1]["hooks"][0]["command"] == "/opt/sessionbrowser hook gemini"
    assert JSON.add(added) == added
    assert JSON.remove(added) == JSON.remove(text) == text


VALUES = st.recursive(
    st.none() | st.integers() | st.text('a"/*\\,}é\n', max_size=6),
    lambda inner: (
        st.lists(inner, max_size=3) | st.dictionaries(st.text("ab/", max_size=2), inner, max_size=3)
    ),
    max_leaves=8,
)


@given(st.dictionaries(st.text("ab", max_size=2), VALUES, max_size=4), st.sampled_from([None, 0, 2, "\t"]))
def test_plain_json_stays_plain_json(settings, indent):
    text = json.dumps(settings, indent=indent)
    added = json.loads(JSON.add(text))
    assert {key: added[key] for key in added.keys() - {"hooks", "mcpServers"}} == settings
    assert JSON.remove(JSON.add(text)) == text
    reordered = json.dumps(dict(reversed(added.items())), indent=indent)
    assert json.loads(JSON.remove(reordered)) == settings


def test_a_hook_that_was_put_beside_ours_stays():
    settings = json.loads(JSON.add(None))
    settings["hooks"]["Stop"][0]["hooks"].append({"command": "say done"})
    assert json.loads(JSON.remove(json.dumps(settings))) == {
        "hooks": {"Stop": [{"hooks": [{"command": "say done"}]}]}
    }


@pytest.mark.parametrize(
    "text",
    [
        "",
        "# Only a comment\n",
        'model = "x"   # why\n\n[mcp_servers.other]\ncommand = "y"\n\n# About this\n[tui]\na = 1\n',
        'mcp_servers = { other = { command = "y" } }\n',
        'mcp_servers.other.command = "y"\n',
        'notes = """\n[mcp_servers.sessionbrowser]\nx = 1\n"""\n',
    ],
)
def test_toml_keeps_its_meaning_and_comments(text):
    added = TOML.add(text)
    assert tomllib.loads(added)["mcp_servers"]["sessionbrowser"] == SERVER
    assert TOML.add(added) == added
    assert TOML.remove(added).split() == text.split()


def test_toml_that_was_added_after_ours_stays():
    later = '\n# Trusted since March\n[projects."/a"]\ntrust_level = "trusted"\n'
    own_table = '\n[mcp_servers.sessionbrowser.env]\nA = "b"\n'
    assert TOML.remove(TOML.add("a = 1\n") + own_table + later) == "a = 1\n" + later
