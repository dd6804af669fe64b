"""Files and values as people, their editors and their systems write them."""

import codecs
import re
import sys
import unicodedata

import pytest

from sessionbrowser.errors import ConfigError
from sessionbrowser.model.search import Filters
from tests.support.stored import change_records, clients_that

SETTINGS = 'exclude_projects = ["~/code/café"]\n\n[clients.codex]\nroots = ["~/work"]\n'


def titles(home, **options):
    return [session.title for session in home.library().sessions(**options)]


@pytest.mark.parametrize(
    "data",
    [
        codecs.BOM_UTF8 + SETTINGS.encode(),
        SETTINGS.encode("utf-16"),
        SETTINGS.replace("\n", "\r\n").encode(),
        SETTINGS.replace("\n", "\r").encode() + b"\x1a",
        unicodedata.normalize("NFD", SETTINGS).encode(),
    ],
    ids=["bom", "utf-16", "crlf", "cr", "nfd"],
)
def test_settings_mean_the_same_however_they_were_saved(home, data):
    home.add_session("Hidden", project="café")
    home.add_session("Shown")
    home.configure("")
    (home.environment().config_dir / "config.toml").write_bytes(data)
    assert titles(home) == ["Shown"] and ("codex", home.path / "work") in home.library().workspace.locations()


@pytest.mark.parametrize(
    ("settings", "named"),
    [
        ('exclude_project = ["~/a"]', "exclude_project"),
        ('Exclude-Projects = ["~/a"]', "Exclude-Projects"),
        ('[clients.codex]\nexclude_projects = ["~/a"]', "clients.codex.exclude_projects"),
    ],
)
def test_an_exclusion_that_would_hide_nothing_is_refused(home, settings, named):
    home.configure(settings)
    with pytest.raises(ConfigError, match=f"config.toml: {named} is not a setting"):
        home.library()


def test_a_project_is_excluded_through_a_symlink(home):
    home.add_session("Hidden", project="secret")
    (home.path / "src").symlink_to("code")
    home.configure('exclude_projects = ["~/src/secret"]')
    assert titles(home) == []


def test_on_macos_a_project_s_case_makes_no_difference(home, monkeypatch):
    home.add_session("Hidden", project="Secret")
    home.add_session("Shown", project="Shop")
    home.configure('exclude_projects = ["~/code/secret"]')
    monkeypatch.setattr(sys, "platform", "darwin")
    assert titles(home) == titles(home, filters=Filters(project=str(home.path / "code/shop"))) == ["Shown"]


def test_a_task_is_the_same_however_its_accent_is_encoded(home):
    scribe, library = home.add_session("Hi"), home.library()
    library.link("cafe\u0301", scribe.id)
    library.link("café", scribe.id)
    assert [link.task_id for link in library.links(task="cafe\u0301")] == ["café"]


@pytest.mark.parametrize("client", clients_that("usage"))
def test_counts_that_are_stored_as_text(home, client):
    scribe = home.add_session("Hi", client=client)
    counts = re.compile(
        rb'("\w*(?:tokens|input|output|cached|thoughts|reasoning|[rR]ead|[wW]rite)":)(\d+)(?=[,}])'
    )
    change_records(scribe, lambda data: counts.sub(rb'\1"\2"', data))
    assert home.library().session(scribe.id).tokens == scribe.spent


def test_a_time_in_seconds(home):
    scribe = home.add_session("Hi", client="opencode")
    change_records(scribe, lambda data: re.sub(rb'("(?:created|completed)":\d{10})\d{3}', rb"\1", data))
    assert [m.time for m in home.library().messages(scribe.id)] == pytest.approx([scribe.now] * 2, abs=30)
