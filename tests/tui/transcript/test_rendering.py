"""Text on its way to rows, without an app."""

import re

import pytest
from hypothesis import given
from hypothesis import strategies as st
from rich.cells import cell_len
from rich.segment import Segment
from rich.style import Style

from sessionbrowser.base.config import Settings
from sessionbrowser.base.text import clean
from sessionbrowser.model import FileEdit, Kind, Message, Replacement, Session, ToolCall
from sessionbrowser.tui.conversation.blocks import MessageBlocks
from sessionbrowser.tui.conversation.layout import Layout
from sessionbrowser.tui.conversation.look import Look
from sessionbrowser.tui.conversation.painter import Painter
from sessionbrowser.tui.conversation.paragraph import Highlight, Page, Paragraph
from sessionbrowser.tui.shell.theme_files import Themes
from sessionbrowser.tui.widgets.syntax import coloured, language_of

MARK = Style(reverse=True)


def seeking(text):
    return Highlight(lambda shown: [found.span() for found in re.finditer(f"(?i){text}", shown)], MARK)


def texts(page):
    return [page[line].text.rstrip() for line in range(len(page))]


@pytest.fixture
def draw(home):
    colors = Themes(home.environment(), Settings({}, home.path)).get("dark")

    def draw(message, width=60, unfolded=True, sought=None):
        painter = Painter(Look(colors), Session("1", "pi", "", "/shop"), "Pi", sought=sought)
        message = Message(Kind.REPLY, message) if isinstance(message, str) else message
        heading, body = painter.paint(message, unfolded, width)
        return Page([*heading, *body], width, sought)

    return draw


@pytest.mark.parametrize(
    "text",
    [
        "list[int] [bold]x[/] [/login] [$x]",
        "<script>alert(1)</script>",
        "<!-- hidden -->",
        "[error]: timeout",
        "&#27;[31m &lt;",
        "call __init__ in __main__.py",
        "<https://example.com>",
        "[run](javascript:alert(1))",
    ],
)
def test_text_that_looks_like_markup_stays_as_written(draw, text):
    assert texts(draw(text)) == [text]


def test_a_link_shows_its_target_and_does_nothing(draw):
    page = draw("See [the docs](https://example.com/&#x202e;é).")
    assert texts(page) == ["See the docs (https://example.com/é)."]
    assert not any(run.style.link or run.style.meta for run in page[0])


def test_markdown_is_laid_out(draw):
    text = "# Plan\n\nDo **this**:\n1. one\n   - inner\n2. two\n\n> quoted\n\n```py\nx = 1\n```"
    assert texts(draw(text)) == [
        *("Plan", "", "Do this:", "1. one", "   • inner", "2. two", "", "│ quoted", "", " x = 1")
    ]


def test_a_table_keeps_its_columns_straight_and_every_cell(draw):
    table = "| 名前 | n |\n|---|--:|\n| a | 100 |"
    assert texts(draw(table)) == ["名前    n", "────  ───", "a     100"]
    assert "| a | b | extra |" in texts(draw(table + "\n| a | b | extra |"))
    wide = "| first heading | second heading |\n|-|-|\n| a | b |"
    assert texts(draw(wide, 20)) == ["first heading: a", "second heading: b"]


@pytest.mark.parametrize("opening", ["> ", "- ", "*", "["])
def test_deep_nesting_loses_nothing(draw, opening):
    assert "needle" in "".join(texts(draw(opening * 1_500 + "needle" + opening * 1_500, 4_000)))


@given(st.text("ab 日本é😀\n", max_size=200), st.integers(2, 30))
def test_wrapping_fits_the_width_and_keeps_every_character(text, width):
    rows = texts(Page([Paragraph([Segment(text)])], width))
    assert max(map(cell_len, rows)) <= width
    assert "".join("".join(rows).split()) == "".join(text.split())


@given(st.sampled_from(list(Kind)[:-1]), st.text(), st.integers(1, 40), st.booleans())
def test_no_message_reaches_the_terminal_unclean(draw, kind, text, width, unfolded):
    text = f"\x1b]0;x\x07{text}\x1b[2J\u202e"
    edits = (FileEdit(text, "create", after=text), FileEdit(text, "update", patch=text))
    tool = ToolCall("", text, {text: text, "command": text}, text, edits=edits)
    message = Message(kind, text, tool=tool if kind in (Kind.TOOL, Kind.SHELL) else None)
    for row in texts(draw(message, width, unfolded)):
        assert row == clean(row)
        assert not set(row) & {"\n", "\t"}


@pytest.mark.parametrize("filler", ["line\n" * 100_000, "x" * 5_000_000, "日本" * 500_000], ids=len)
def test_a_match_at_the_end_of_a_huge_output_is_on_the_line_found(draw, filler):
    call = ToolCall("", "bash", {"command": "cat log"}, f"{filler}\nthe Needle\n{filler[:999]}")
    page = draw(Message(Kind.TOOL, tool=call), sought=seeking("needle"))
    line = page.match_line()
    assert [run.text for run in page[line] if run.style.reverse] == ["Needle"]
    assert page.match_line(line + 1) is None
    assert page.match_line(len(page), backwards=True) == line


def test_a_match_is_marked_on_both_sides_of_a_wrap():
    page = Page([Paragraph([Segment("xxxneedle", Style())])], 6, seeking("needle"))
    assert [run.text for line in (0, 1) for run in page[line] if run.style.reverse] == ["nee", "dle"]


def test_an_edit_unfolds_as_a_diff_unless_the_match_is_elsewhere(draw):
    edit = FileEdit("/shop/a.py", "update", replacements=(Replacement("a = 1\nb = 2", "a = 1\nb = 3"),))
    message = Message(Kind.TOOL, tool=ToolCall("", "edit", {"path": "a.py"}, "Saved", edits=(edit,)))
    assert texts(draw(message)) == ["▾ Edit a.py +1 -1", "│   a = 1", "│ - b = 2", "│ + b = 3"]
    assert "│ Saved" in texts(draw(message, sought=seeking("saved")))


def test_a_wrapped_line_of_a_diff_has_one_sign(draw):
    call = ToolCall(
        "", "write", {"path": "a"}, "", edits=(FileEdit("a", "create", after="one two three four\nfive"),)
    )
    assert texts(draw(Message(Kind.TOOL, tool=call), 18))[1:] == ["│ + one two three", "│   four", "│ + five"]


def test_a_file_that_was_read_keeps_its_numbers_and_blank_lines(draw):
    call = ToolCall("", "read", {"path": "a.py"}, "1→import os\n2→\n\n3→x = 1")
    assert texts(draw(Message(Kind.TOOL, tool=call)))[1:] == ["│ 1→import os", "│ 2→", "│", "│ 3→x = 1"]


def test_a_folded_call_gives_up_its_target_before_its_outcome(draw):
    message = Message(Kind.TOOL, tool=ToolCall("", "bash", {"command": "x" * 99}, "", failed=True))
    assert texts(draw(message, 24, unfolded=False)) == ["▸ Run xxxxxxxx… · failed"]


def test_a_long_prompt_folds(draw):
    message = Message(Kind.PROMPT, "pasted\n" * 100)
    assert texts(draw(message, unfolded=False))[-2:] == [" pasted", " ▸ 88 more lines"]
    assert len(draw(message)) == 101


def test_an_unknown_block_is_a_folded_row(draw):
    message = Message(Kind.UNKNOWN, "hologram\ndepth: 3")
    assert texts(draw(message, unfolded=False)) == ["▸ Unknown block hologram depth: 3"]


def test_a_message_that_cannot_be_read_says_why_in_its_place(home):
    scribe = home.add_session("Hello")
    library = home.library()
    transcript = library.transcript(scribe.id)
    colors = Themes(library.environment, library.workspace.settings).get("dark")
    scribe.path.unlink()
    blocks = MessageBlocks(transcript, Layout.of(transcript), "Claude", colors)
    assert "No such file" in texts(blocks.draw(0, 500, colors))[0]


def test_code_is_coloured_by_its_language():
    assert ("def", "code-keyword") in coloured("def f(): pass", language_of("src/a.py"))
    assert [language_of(name) for name in ("a.js", "Dockerfile", "a.nothing")] == ["javascript", "docker", ""]
    assert coloured("def", "no such language") == [("def", "foreground")]
