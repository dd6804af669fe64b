import pytest

from sessionbrowser.tui.diff.hunk_lines import HunkLines
from sessionbrowser.tui.diff.screen import DiffScreen
from sessionbrowser.tui.widgets import syntax
from tests.support.reviewed import CART, CHECKED, ROUNDED, cart_session, first_turn
from tests.support.screen import LOOKS, browse, screen_text, see, until


async def open_diff(pilot, *texts):
    await pilot.press("ctrl+d")
    await see(pilot, *texts or ["net change"])


@pytest.mark.anyio
async def test_keys_move_by_hunk_and_by_file(home):
    cart_session(home)
    async with browse(home, size=(80, 24)) as pilot:
        await open_diff(pilot, "hunk 1 of 1", "1 of 2")
        await pilot.press("]")
        await see(pilot, "hunk 1 of 2", "─ shop/cart.py")
        await pilot.press("n")
        await see(pilot, "hunk 2 of 2")
        await pilot.press("N", "N")
        await see(pilot, "hunk 1 of 1", "─ docs/cart notes.md")
        await pilot.press("tab", "down")
        await see(pilot, "─ shop/cart.py", "2 of 2")


@pytest.mark.anyio
async def test_enter_opens_the_turn_and_an_edit_leads_back(home):
    cart_session(home)
    async with browse(home) as pilot:
        await open_diff(pilot)
        await pilot.press("]", "n", "enter")
        await see(pilot, "Round the prices", without="net change")
        assert pilot.app.screen.current_turn == 2
        await open_diff(pilot, "turn by turn", "Turn 2  Round the prices", "2 of 3")


@pytest.mark.anyio
async def test_changing_the_view_keeps_the_edit_under_the_cursor(home):
    cart_session(home)
    async with browse(home) as pilot:
        await open_diff(pilot)
        await pilot.press("u")
        await see(pilot, "turn by turn", "Turn 1  Refuse empty quantities", "3 of 3")
        await pilot.press("[", "u")
        await see(pilot, "net change", "hunk 2 of 2")


@pytest.mark.anyio
async def test_a_key_adds_the_subagents_edits(home):
    scribe = home.add_session("Have it written")
    scribe.subagent("Write notes", "Write them", "Written.").edit("notes.md", None, "From below\n")
    async with browse(home) as pilot:
        await open_diff(pilot, "Only its subagents changed files.", "Press a")
        await pilot.press("a")
        await see(pilot, "net change with subagents", "From below", "turn 1 (subagent)")
        await pilot.press("enter")
        await see(pilot, "Write them")


@pytest.mark.anyio
async def test_edits_that_cancel_can_still_be_seen(home):
    first_turn(home).edit("shop/cart.py", CHECKED, CART)
    async with browse(home) as pilot:
        await open_diff(pilot, "No net change.")
        await pilot.press("n", "]", "v", "z", "enter", "u")
        await see(pilot, "turn by turn", "if quantity < 1:")


@pytest.mark.anyio
async def test_a_partial_view_says_so(home):
    first_turn(home, "codex")
    async with browse(home) as pilot:
        await open_diff(pilot, "Partial: the session records only these parts of the file.")


@pytest.mark.anyio
async def test_a_hunk_that_no_turn_made_says_so(home):
    first_turn(home).edit("shop/cart.py", ROUNDED, ROUNDED.replace("at least 1", "positive"))
    async with browse(home) as pilot:
        await open_diff(pilot, "also changed outside the session's edits")
        await pilot.press("n", "enter")
        await see(pilot, "No turn made this change.")


@pytest.mark.anyio
async def test_it_follows_a_running_session_without_moving(home):
    scribe = cart_session(home)
    async with browse(home) as pilot:
        await open_diff(pilot)
        await pilot.press("]", "n")
        scribe.edit("a.txt", None, "first\n")
        pilot.app.reload()
        await see(pilot, "3 files", "hunk 2 of 2", "─ shop/cart.py")


@pytest.mark.anyio
async def test_odd_text_stays_text_and_long_lines_wrap(home):
    home.add_session("[/x]").edit("[/a].txt", None, "\x1b[2J[/b]\x0c\n" + "宽" * 100 + "END")
    async with browse(home, size=(80, 24)) as pilot:
        await open_diff(pilot, "␛[2J[/b]␌", "END", "⊘", "─ [/a].txt")
        assert screen_text(pilot.app).count("宽") == 100


@pytest.mark.anyio
async def test_only_the_rows_in_view_are_drawn(home, monkeypatch):
    home.add_session("Generate").edit("big.py", None, "".join(f"row_{n} = {n}\n" for n in range(10_000)))
    drawn, draw = set(), HunkLines.__getitem__
    monkeypatch.setattr(HunkLines, "__getitem__", lambda self, line: drawn.add(line) or draw(self, line))
    async with browse(home) as pilot:
        await open_diff(pilot, "row_0 = 0")
        await pilot.press("end")
        await see(pilot, "row_9999 = 9999")
    assert len(drawn) < 100


@pytest.mark.anyio
async def test_a_tall_hunk_is_coloured_before_it_is_scrolled(home, monkeypatch):
    home.add_session("Generate").edit("big.py", None, "".join(f"row_{n} = {n}\n" for n in range(300)))
    lexed, lex = [], syntax.coloured
    monkeypatch.setattr(syntax, "coloured", lambda code, name: lexed.append(code) or lex(code, name))
    async with browse(home) as pilot:
        await open_diff(pilot, "row_0 = 0")
        await until(pilot, lambda: "row_299" in lexed[-1])
        await pilot.press("end")
        await see(pilot, "row_299 = 299")
    assert "\n".join(lexed).split("\n") == [f"row_{n} = {n}" for n in range(300)]


@pytest.mark.anyio
async def test_a_store_that_cannot_be_read_is_named(home):
    scribe = cart_session(home)
    async with browse(home) as pilot:
        [session] = pilot.app.library.sessions()
        scribe.path.unlink()
        pilot.app.push_screen(DiffScreen(session))
        await see(pilot, "Cannot show the diff.")


@pytest.mark.parametrize(
    ("key", "look"),
    [*(("", look) for look in LOOKS), ("v", "160x45"), ("u", "80x24")],
)
def test_its_picture(home, picture, key, look):
    cart_session(home)

    async def steps(pilot):
        await open_diff(pilot)
        await pilot.press(*key)

    picture(steps, look)


def test_the_picture_of_a_partial_view(home, picture):
    cart_session(home, "pi")
    picture(open_diff, "80x24")


def test_the_picture_of_no_changes(home, picture):
    home.add_session("Explain the cache")
    picture(lambda pilot: open_diff(pilot, "This session changed no files."), "80x24")


@pytest.mark.anyio
async def test_a_narrow_file_list_keeps_names_and_their_endings(home):
    scribe = home.add_session("Add themes")
    scribe.edit("themes/solarized.json", "a\n" * 120, "b\n" * 130)
    scribe.edit("themes/user-message-selector-dark.json", None, "{}\n")
    async with browse(home, size=(80, 24)) as pilot:
        await pilot.press("ctrl+d")
        await see(pilot, "M …/solarized.json", "A user-me…ark.json")
