"""A slip in `config.toml` is named, never passed over."""

import re

import pytest

from sessionbrowser.base.setting_names import KEYS, unknown_settings
from tests.support.recordings import CHECKOUT


@pytest.mark.parametrize(
    ("toml", "said"),
    [
        ("[Keep]\nautomatic = false", "Keep is not a setting, and is ignored. Did you mean keep?"),
        ("[keep]\nautomatc = false", "Did you mean keep.automatic?"),
        ("[clients.codex]\nroot = '~/x'", "Did you mean clients.codex.roots?"),
        ("automatic = false", "Did you mean keep.automatic?"),
        ("[state]\ntheme = 'light'", "Write theme at the top"),
        ("[keep]\nzzz = 1", "Choose from automatic, "),
    ],
)
def test_a_mistyped_key_is_named_with_the_nearest(home, toml, said):
    home.configure(toml)
    [problem] = unknown_settings(home.library().workspace.settings)
    assert said in problem and "config.toml" in problem


def test_a_command_says_so_and_still_answers(home):
    home.configure("[keep]\nautomatc = false")
    done = home.run("doctor", "--json")
    assert done.returncode == 0 and done.stdout.startswith("{") and "keep.automatc" in done.stderr


def test_every_documented_key_is_known():
    table = (CHECKOUT / "docs/settings.md").read_text(encoding="utf-8").partition("## Every key")[2]
    documented = re.findall(r"^\| `([\w.]+)` \|", table.partition("\n## ")[0], re.MULTILINE)
    known = tuple(key.replace("*", "NAME") for key in KEYS)
    assert len(documented) > 20 and [key for key in documented if not key.startswith(known)] == []
