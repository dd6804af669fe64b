import itertools

import pytest
from rich.color import Color, ColorSystem

from sessionbrowser.base.config import Settings
from sessionbrowser.errors import ConfigError
from sessionbrowser.repository.registry import store_types
from sessionbrowser.tui.shell.theme import CHART_COLORS, HEAT_COLORS
from sessionbrowser.tui.shell.theme_files import BUNDLED, Themes
from tests.support.screen import browse, see, settle

CLIENTS = {name: store.colour for name, store in store_types([]).items()}
NAMES = sorted(path.stem for path in BUNDLED.glob("*.toml"))
CODE = [f"code-{kind}" for kind in ("keyword", "string", "number", "comment", "function", "type", "operator")]
TEXT = [
    *("foreground", "bright", "muted", "accent", "secondary", "success", "warning", "error"),
    *(f"speaker-{speaker}" for speaker in ("user", "assistant", "thinking", "tool")),
    *(f"client-{client}" for client in CLIENTS),
    *("diff-added", "diff-removed", "diff-hunk"),
]
PAIRS = [
    *itertools.product(TEXT, ("background", "surface", "panel", "cursor")),
    *itertools.product(
        CODE, ("background", "code-background", "diff-added-background", "diff-removed-background")
    ),
    *itertools.product(("foreground", "bright"), ("diff-added-word", "diff-removed-word")),
    ("diff-added", "diff-added-background"),
    ("diff-removed", "diff-removed-background"),
    ("match-text", "match-background"),
    ("match-text", "match-current"),
]


def themes(home):
    environment = home.environment()
    return Themes(environment, Settings.load(environment.config_dir / "config.toml"), CLIENTS)


def own_theme(home, name, text):
    file = home.environment().config_dir / "themes" / f"{name}.toml"
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_bytes(text if isinstance(text, bytes) else text.encode())
    return file


def luminance(color, system=ColorSystem.TRUECOLOR):
    channels = [value / 255 for value in Color.parse(color).downgrade(system).get_truecolor()]
    red, green, blue = (c / 12.92 if c <= 0.04045 else ((c + 0.055) / 1.055) ** 2.4 for c in channels)
    return 0.2126 * red + 0.7152 * green + 0.0722 * blue


def contrast(a, b, system=ColorSystem.TRUECOLOR):
    low, high = sorted((luminance(a, system), luminance(b, system)))
    return (high + 0.05) / (low + 0.05)


def test_the_bundled_themes_define_the_same_colours(home):
    assert {"dark", "light", "high-contrast", "colorblind"} <= set(NAMES)
    assert len({frozenset(themes(home).get(name).values) for name in NAMES}) == 1


@pytest.mark.parametrize("name", NAMES)
def test_text_meets_the_wcag_contrast_ratio(home, name):
    colors, least = themes(home).get(name), 7 if name == "high-contrast" else 4.5
    ratios = {pair: round(contrast(colors[pair[0]], colors[pair[1]]), 2) for pair in PAIRS}
    assert {pair: ratio for pair, ratio in ratios.items() if ratio < least} == {}


@pytest.mark.parametrize("name", NAMES)
def test_text_stays_readable_and_the_cursor_visible_in_256_colours(home, name):
    colors = themes(home).get(name)
    ratios = {
        pair: round(contrast(colors[pair[0]], colors[pair[1]], ColorSystem.EIGHT_BIT), 2) for pair in PAIRS
    }
    assert {pair: ratio for pair, ratio in ratios.items() if ratio < 3} == {}
    backgrounds = ("background", "cursor", "diff-added-background", "diff-removed-background")
    shown = [Color.parse(colors[key]).downgrade(ColorSystem.EIGHT_BIT).get_truecolor() for key in backgrounds]
    assert shown[0] not in shown[1:]
    assert shown[2] != shown[3]


@pytest.mark.parametrize("name", NAMES)
def test_bars_stand_out_and_heat_rises_steadily(home, name):
    colors = themes(home).get(name)
    assert min(contrast(colors[bar], colors["background"]) for bar in CHART_COLORS) >= 3
    heat = [contrast(colors[step], colors["background"]) for step in HEAT_COLORS]
    assert heat == sorted(set(heat))


def test_an_own_theme_changes_only_what_it_names(home):
    own_theme(
        home,
        "mine",
        b'\xef\xbb\xbfextends = "light"\r\n[colors]\r\naccent = "#f0a"\r\n[client]\r\nnew = "#123456"',
    )
    mine, light = themes(home).get("mine"), themes(home).get("light")
    assert (mine["accent"], mine["muted"], mine.dark) == ("#ff00aa", light["muted"], False)
    assert mine[mine.client("new")] == "#123456"


@pytest.mark.parametrize(
    ("text", "field"),
    [
        ('[diff]\nadded = "greenish"', "diff.added"),
        ("[colors]\naccent = 7", "colors.accent"),
        ('[colors]\nacent = "#fff"', "colors.acent"),
        ('accent = "#fff"', "accent"),
        ('extends = "dusk"', "extends"),
        ('dark = "yes"', "dark"),
        ("[colors\n", "line 1"),
    ],
)
def test_a_bad_theme_names_its_file_and_field_and_the_rest_load(home, text, field):
    file = own_theme(home, "bad", text)
    with pytest.raises(ConfigError) as caught:
        themes(home).get("bad")
    assert str(file) in str(caught.value)
    assert field in str(caught.value)
    good, problems = themes(home).load_all()
    assert ([colors.name for colors in good], problems) == (NAMES, [str(caught.value)])


def test_the_choice_lasts_until_the_config_names_another_theme(home):
    themes(home).remember("light")
    assert themes(home).chosen() == "light"
    home.configure('theme = "colorblind"')
    assert themes(home).chosen() == "colorblind"


async def open_themes(pilot):
    await pilot.press("ctrl+p", *"theme")
    await see(pilot, "high contrast or colour-blind", without="Copy command")
    await settle(pilot)
    await pilot.press("enter")
    await see(pilot, "high-contrast")


def background(pilot):
    return pilot.app.screen_stack[0].get_style_at(20, 10).bgcolor.name


@pytest.mark.anyio
async def test_the_palette_previews_a_theme_and_remembers_only_a_chosen_one(home):
    home.add_session("Tidy the docs")
    home.configure("# Mine.\n")
    dark, light = (themes(home).get(name)["background"] for name in ("dark", "light"))
    async with browse(home) as pilot:
        for key, remembered in (("escape", dark), ("enter", light)):
            await open_themes(pilot)
            await pilot.press("end")
            await see(pilot, "❯ light")
            await settle(pilot)
            assert background(pilot) == light
            await pilot.press(key)
            await settle(pilot)
            assert background(pilot) == remembered
    async with browse(home) as pilot:
        assert background(pilot) == light
    assert (home.environment().config_dir / "config.toml").read_text() == "# Mine.\n"


@pytest.mark.anyio
async def test_a_broken_theme_is_reported_and_the_browser_still_starts(home):
    home.add_session("Tidy the docs")
    own_theme(home, "mine", '[diff]\nadded = "[/green]"')
    home.configure('theme = "mine"')
    async with browse(home, size=(200, 35)) as pilot:
        await see(pilot, "Tidy the docs", "mine.toml", "diff.added", "[/green]")


@pytest.mark.parametrize("name", NAMES)
def test_the_cursor_and_the_fields_stand_out_in_256_colours(home, name):
    colors = themes(home).get(name)
    fills = ("surface", "panel", "cursor")
    assert len({Color.parse(colors[fill]).downgrade(ColorSystem.EIGHT_BIT).number for fill in fills}) == 3
