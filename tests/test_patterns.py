"""A pattern that was kept is the very one that `re` compiles."""

import re
import sys
from unittest import mock

import pytest

from sessionbrowser import patterns, redaction
from sessionbrowser.analysis.state import failures, phrases, prose
from sessionbrowser.patterns import compiled, patterns_kept_in

OURS = [
    value._given
    for module in (redaction, failures, phrases, prose)
    for value in vars(module).values()
    if type(value) is type(phrases.NOD)
] + [(f"key{redaction._AFTER_NAME}", re.ASCII)]


def compiled_again(file, given):
    """The patterns, and how many had to be compiled."""
    with patterns_kept_in(file), mock.patch.object(re, "compile", wraps=re.compile) as spy:
        return [compiled(*each) for each in given], spy.call_count


def test_kept_patterns_are_not_compiled_again(tmp_path):
    fresh, count = compiled_again(tmp_path / "patterns", OURS)
    kept, again = compiled_again(tmp_path / "patterns", OURS)
    assert count > 40 and again == 0
    assert kept == fresh == [re.compile(*each) for each in OURS]
    assert [each.groupindex for each in kept] == [each.groupindex for each in fresh]
    assert kept[-1].match("keys = 1").lastgroup == "sign"


@pytest.mark.parametrize("trouble", ["damage", "another Python", "other inner steps", "no room"])
def test_trouble_costs_only_time(tmp_path, monkeypatch, trouble):
    file = tmp_path / "patterns"
    if trouble == "other inner steps":
        monkeypatch.setattr(patterns, "_inner", None)
    if trouble == "no room":
        file.mkdir()
    compiled_again(file, [("secret",)])
    if trouble == "damage":
        file.write_bytes(file.read_bytes().replace(b"Ks", b"Kz"))
    if trouble == "another Python":
        monkeypatch.setattr(sys, "version", "4.0")
    assert compiled_again(file, [("secret",)]) == ([re.compile("secret")], 1)
