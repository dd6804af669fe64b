import pytest
from rich.segment import Segment
from textual.app import App
from textual.strip import Strip

from sessionbrowser.tui.widgets.block_view import BlockView
from sessionbrowser.tui.widgets.blocks import Blocks

pytestmark = pytest.mark.anyio


class NumberedLines:
    """Made only when asked for, so that a block can be very tall."""

    def __init__(self, block, count):
        self.block, self.lines = block, range(count)

    def __len__(self):
        return len(self.lines)

    def __getitem__(self, line):
        return Strip([Segment(f"{self.block}.{self.lines[line]}")])


class Numbered(Blocks):
    def __init__(self, heights):
        self.heights, self.drawn = heights, []

    def __len__(self):
        return len(self.heights)

    def draw(self, block, width, colors):
        self.drawn.append(block)
        return NumberedLines(block, self.heights[block])


class Viewer(App):
    theme_colors = None

    def __init__(self, heights):
        super().__init__()
        self.blocks, self.view = Numbered(heights), BlockView()
        self.view.show(self.blocks)

    def compose(self):
        yield self.view

    def rows(self):
        return [line.strip(" ▐") for line in self.lines()]

    def lines(self):
        return [strip.text for strip in self.view.render_lines(self.view.region.reset_offset)]


async def test_only_blocks_near_the_screen_are_drawn():
    app = Viewer([2] * 50_000)
    app.view.jump(30_000, 1)
    async with app.run_test(size=(30, 9)) as pilot:
        assert app.rows()[2:5] == ["▌ 30000.0", "▌ 30000.1", "30001.0"]
        await pilot.press("end")
        assert app.rows()[-1] == "▌ 49999.1"
        await pilot.press("home")
        assert app.rows()[0] == "▌ 0.0"
        assert len(app.blocks.drawn) < 30


async def test_the_arrow_keys_pass_over_no_line_of_a_tall_block():
    app = Viewer([1, 20, 1])
    async with app.run_test(size=(30, 6)) as pilot:
        for key, last in (("down", 2), ("up", 0)):
            seen = set(app.view.visible_lines())
            while app.view.cursor != last:
                await pilot.press(key)
                seen.update(app.view.visible_lines())
            assert len(seen) == 22


async def test_the_cursor_stays_on_screen_and_follows_a_click():
    app = Viewer([1] * 100)
    async with app.run_test(size=(30, 10)) as pilot:
        await pilot.press("pagedown")
        assert app.rows()[0] == "▌ 8.0"
        await pilot.click(BlockView, offset=(5, 3))
        assert app.rows()[3] == "▌ 11.0"


async def test_the_scrollbar_reaches_into_a_huge_block():
    app = Viewer([1, 100_000, 1])
    async with app.run_test(size=(30, 11)) as pilot:
        await pilot.click(BlockView, offset=(29, 5))
        assert app.view.place.block == 1
        assert 49_000 < app.view.place.line < 51_000
        assert app.lines()[5].endswith("▐")


async def test_a_new_theme_draws_everything_again():
    app = Viewer([1])
    async with app.run_test(size=(30, 5)) as pilot:
        app.blocks.drawn.clear()
        app.theme = "textual-light"
        await pilot.pause()
        assert app.rows()[0] == "▌ 0.0"
        assert app.blocks.drawn


async def test_the_frame_follows_its_title_and_styles():
    app = Viewer([9])
    async with app.run_test(size=(14, 5)) as pilot:
        app.view.styles.border, app.view.styles.padding = ("round", "red"), (0, 0, 1, 1)
        app.view.border_title = "One"
        await pilot.press("J")
        assert app.lines() == [
            "╭─ One ──────╮",
            "│ ▌ 0.1      │",
            "│ ▌ 0.2     ▐│",
            "│            │",
            "╰────────────╯",
        ]
        app.view.border_title = "Two"
        assert app.lines()[0] == "╭─ Two ──────╮"


@pytest.mark.parametrize("width", [1, 4, 5, 6])
async def test_rows_fit_any_width(width):
    app = Viewer([2])
    async with app.run_test(size=(width, 3)):
        assert list(map(len, app.lines())) == [width] * 3
