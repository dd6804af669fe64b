"""Rebinding, the help, the palette, and docs/keys.md, which `--snapshot-update` writes again."""

from pathlib import Path

import pytest
from textual.binding import Binding

from sessionbrowser.base.config import Settings
from sessionbrowser.tui.dialogs import legend
from sessionbrowser.tui.shell import key_reference
from sessionbrowser.tui.shell.keys import Keymap
from tests.support.recordings import CHECKOUT
from tests.support.screen import browse, line_with, see, settle

GENERATED = "<!-- Generated from the code by `pytest tests/tui/test_keys.py --snapshot-update`. -->\n"


def keymap(**keys):
    return Keymap(Settings({"keys": {"app": keys}}, Path("config.toml")))


def reference():
    def table(*rows):
        lines = ["| " + " | ".join(cell.replace("|", "\\|") for cell in row) + " |" for row in rows]
        return "\n".join([lines[0], "|" + " --- |" * len(rows[0]), *lines[1:]])

    def keys(entry):
        return " ".join(f"`{key}`" for key in key_reference.key_names(entry)) or "in the palette"

    parts = []
    for name, entries in key_reference.sections().items():
        rows = [(keys(entry), entry.help, f"`{entry.id}`") for entry in entries]
        parts += [f"## {name}", table(("Keys", "Action", "Id"), *rows)]
        if name in legend.SYMBOLS:
            parts.append(
                table(("Symbol", "Meaning"), *((f"`{mark}`", text) for mark, _, text in legend.SYMBOLS[name]))
            )
    return "\n" + "\n\n".join(parts) + "\n"


def test_the_keys_page_lists_every_binding(request):
    page = CHECKOUT / "docs" / "keys.md"
    introduction = page.read_text(encoding="utf-8").partition(GENERATED)[0]
    if request.config.getoption("--snapshot-update"):
        page.write_text(introduction + GENERATED + reference(), encoding="utf-8")
    assert page.read_text(encoding="utf-8") == introduction + GENERATED + reference()


def test_every_binding_has_an_id_so_that_it_can_be_rebound():
    nameless = [
        (kind.__name__, binding.key)
        for kind in key_reference.browser_classes()
        for binding in Binding.make_bindings(vars(kind).get("BINDINGS", ()))
        if "." not in (binding.id or "")
    ]
    assert nameless == []


def test_no_two_actions_share_a_default_key():
    assert [(a.id, b.id, key) for a, b, key in key_reference.clashes()] == []


@pytest.mark.parametrize(
    ("typed", "keys"),
    [
        ("F5, r", ["f5", "r"]),
        (["Ctrl+K", "?"], ["ctrl+k", "question_mark"]),
        (",", ["comma"]),
        ("shift+x", ["X"]),
        ("shift+ctrl+up", ["ctrl+shift+up"]),
        ("esc", ["escape"]),
        ("ctrl+space", ["ctrl+@"]),
        ("", []),
    ],
)
def test_keys_are_taken_as_people_write_them(typed, keys):
    assert keymap(resume=typed).chosen == {"app.resume": keys}


@pytest.mark.parametrize("typed", ["control+r", "f99", "ctrl+i", "ctrl+", 5, [True]])
def test_a_bad_key_is_named_and_the_others_still_apply(typed):
    keys = keymap(resume=typed, diff="f6")
    assert keys.chosen == {"app.diff": ["f6"]}
    assert [problem.startswith("config.toml: keys.app.resume: ") for problem in keys.problems] == [True]


def test_a_key_that_is_taken_is_reported():
    (problem,) = key_reference.keymap_problems(keymap(resume="ctrl+o"))
    assert "app.resume and list.sort both have the key ctrl+o" in problem


def test_a_scrolling_key_that_a_shared_action_has_is_reported():
    keys = Keymap(Settings({"keys": {"view.page_down": "ctrl+d"}}, Path("config.toml")))
    (problem,) = key_reference.keymap_problems(keys)
    assert "app.diff and view.page_down both have the key ctrl+d" in problem


@pytest.mark.anyio
async def test_rebound_keys_work_and_show_in_the_footer_and_the_help(home):
    home.add_session("Tidy the docs")
    home.configure('[keys]\napp.resume = "f5, z"\n"list.sort" = "f11"\nlist.srot = "f12"')
    async with browse(home, size=(160, 60)) as pilot:
        await see(pilot, "f5 Resume", "f11 newest", "list.srot", "list.sort?", without="^r Resume")
        await pilot.press("ctrl+r", "z")
        await see(pilot, "/ z", without="Can't resume")
        await pilot.press("escape", "tab", "z")
        await see(pilot, "Can't resume")
        await pilot.press("escape", "question_mark")
        await see(pilot, "app.resume")
        assert "f5  z " in line_with(pilot, "app.resume")


@pytest.mark.anyio
async def test_the_help_explains_keys_symbols_and_queries(home):
    home.add_session("Tidy the docs")
    async with browse(home, size=(100, 100)) as pilot:
        await pilot.press("f1")
        await see(pilot, "ctrl+r  r", "it is working", "in:prompt")
        await pilot.press("f1")
        await see(pilot, without="ctrl+r  r")


@pytest.mark.anyio
async def test_the_palette_runs_an_action_by_name(home):
    home.add_session("Tidy the docs")
    async with browse(home) as pilot:
        await pilot.press("ctrl+p")
        await see(pilot, "Find a command", "Copy command", "^r")
        await pilot.press(*"costliest")
        await see(pilot, "Sort: costliest", without="Copy command")
        await settle(pilot)
        await pilot.press("enter")
        await see(pilot, "↓Cost")
