"""Files and dates where the systems differ."""

import sys
import threading
from unicodedata import normalize

import pytest

from sessionbrowser import Filters
from sessionbrowser.base.atomic import write_atomically
from sessionbrowser.base.config import is_inside
from sessionbrowser.base.disks import sqlite_uri
from tests.support.platforms import needs_windows


def test_a_file_that_another_program_is_reading_is_replaced(home):
    path = home.path / "state.json"
    path.write_bytes(b"old")
    with path.open("rb") as reader:
        threading.Timer(0.1, reader.close).start()
        write_atomically(path, b"new")
    assert path.read_bytes() == b"new"


def test_macos_ignores_case_and_the_form_of_an_accent(monkeypatch):
    monkeypatch.setattr(sys, "platform", "darwin")
    assert is_inside(normalize("NFD", "/Users/me/Café/api"), "/users/me/café")
    assert not is_inside("/Users/me/cafés", "/Users/me/café")


@needs_windows
def test_sqlite_is_given_a_share_as_a_path():
    assert sqlite_uri(r"\\nas\home\a b.db") == "file:////nas/home/a%20b.db"


@pytest.mark.parametrize("since", ["1900", "1969-12-31T23:00", "1970-01-01", "100y"])
def test_a_period_may_begin_before_1970_and_end_after_3000(home, since):
    home.add_session("Fix the cart")
    with home.library() as library:
        assert len(library.sessions(Filters(from_date=since, to_date="4000"))) == 1


def test_an_export_is_not_named_after_a_device(home):
    session = home.add_session("Aux")
    with home.library() as library:
        assert library.exports.export_name(session.id) == "aux-session.md"
