import pytest

from sessionbrowser.tui.compare.screen import CompareScreen
from tests.support.reviewed import two_attempts
from tests.support.screen import SIZES, browse, line_with, see


async def open_comparison(pilot, a, b, *texts):
    pilot.app.push_screen(CompareScreen(*(pilot.app.library.session(each.id) for each in (a, b))))
    await see(pilot, *texts or ["part at turn 2"])


@pytest.mark.anyio
async def test_it_shows_where_they_part_and_how_the_results_differ(home):
    attempts = two_attempts(home)
    async with browse(home) as pilot:
        await open_comparison(pilot, *attempts)
        assert "Use decimals for prices" in line_with(pilot, "│ Round the prices")
        assert "results differ" in line_with(pilot, "shop/cart.py")
        assert line_with(pilot, "Shell").split()[2:4] == ["0", "1"]
        await pilot.press("enter")
        await see(pilot, "Changed only by A", "购物车")
        await pilot.press("escape", "down", "enter")
        await see(pilot, "From A's result", "round(item.price", "Decimal(item.price", without="at least 1")


@pytest.mark.anyio
async def test_either_session_opens_where_they_part(home):
    attempts = two_attempts(home)
    async with browse(home) as pilot:
        await open_comparison(pilot, *attempts, "part at turn 2", "leaves out the turns that it inherited")
        await pilot.press("o")
        await see(pilot, "Prices are exact.")
        await pilot.press("escape", "left", "o")
        await see(pilot, "Prices are rounded.")
        assert pilot.app.screen.current_turn == 2


@pytest.mark.parametrize("look", SIZES)
def test_its_picture(home, picture, look):
    attempts = two_attempts(home)
    picture(lambda pilot: open_comparison(pilot, *attempts), look)


def test_the_picture_of_a_file_s_results(home, picture):
    attempts = two_attempts(home)

    async def steps(pilot):
        await open_comparison(pilot, *attempts)
        await pilot.press("down", "enter")
        await see(pilot, "Decimal(item.price")

    picture(steps)


def test_the_picture_of_sessions_with_nothing_in_common(home, picture):
    a, b = home.add_session("Explain the cache"), home.add_session("Name the release", client="agent-cli")

    async def steps(pilot):
        await open_comparison(pilot, a, b, "differ from the first turn", "Neither session changed a file.")
        await pilot.press("enter")

    picture(steps, "80x24")
