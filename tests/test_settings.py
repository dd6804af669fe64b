"""A slip in `config.toml` is named, never passed over."""

import pytest

from sessionbrowser.base.setting_names import unknown_settings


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
