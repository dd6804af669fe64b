"""Reading the README and the pages under docs/."""

import re
import shlex

from tests.support.recordings import CHECKOUT

PAGES = {path.name: path for path in (CHECKOUT / "README.md", *sorted((CHECKOUT / "docs").glob("*.md")))}

_BLOCK = re.compile(r"^```(\w*)\n(.*?)^```$", re.M | re.S)
_PROGRAM = re.compile(r"(?:^|&& |bin/)sessionbrowser(?= |$)(.*)")


def text_of(page):
    return PAGES[page].read_text(encoding="utf-8")


def prose(page):
    return _BLOCK.sub("", text_of(page))


def blocks(page, *languages):
    return [body for language, body in _BLOCK.findall(text_of(page)) if language in languages]


def spans(text):
    return re.findall(r"`([^`]+)`", text)


def rows(page, heading):
    """The cells of the first table below a heading, without its header."""
    below = re.split(rf"^#+ {re.escape(heading)}\n", prose(page), maxsplit=1, flags=re.M)[1]
    lines = re.search(r"(?:^\|.*\n)+", below, re.M)[0].splitlines()[2:]
    return [[cell.strip() for cell in re.split(r"(?<!\\)\|", line)[1:-1]] for line in lines]


def links(page):
    return re.findall(r"\]\(([^)\s]+)\)", re.sub(r"`[^`\n]+`", "``", prose(page)))


def anchors(page):
    """As GitHub names them."""
    headings = re.findall(r"^#+ (.+)", prose(page), re.M)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def shown_commands(page):
    """The arguments of each `sessionbrowser` command, up to any pipe, redirection or comment."""
    lines = [line for block in blocks(page, "sh", "crontab") for line in block.splitlines()]
    lines += [" ".join(span.split()) for span in spans(prose(page)) if span.startswith("sessionbrowser ")]
    typed = (found[1] for line in lines if (found := _PROGRAM.search(line)))
    return [shlex.split(re.split(r" [|>]", line)[0], comments=True) for line in dict.fromkeys(typed)]
