"""Other people's sessions, in every export and on every screen."""

import html
import json
import re
from collections import Counter

import pytest

from sessionbrowser.model import Kind
from sessionbrowser.tui.analytics.screen import AnalyticsScreen
from sessionbrowser.tui.compare.screen import CompareScreen
from sessionbrowser.tui.dialogs.info import InfoDialog
from sessionbrowser.tui.diff.screen import DiffScreen
from sessionbrowser.tui.transcript.screen import TranscriptScreen
from tests.support.raw import INJECTED, spoken_in
from tests.support.recordings import PUBLIC_SOURCES, needs_public
from tests.support.screen import browse, until

pytestmark = [needs_public, pytest.mark.parametrize("source", PUBLIC_SOURCES)]

ROLES = {Kind.PROMPT: "user", Kind.COMMAND: "user", Kind.TASK: "user", Kind.REPLY: "assistant"}


@pytest.fixture
def library(home, source):
    home.add_public(source)
    with home.library() as library:
        yield library


def words(text):
    return Counter(re.findall(r"[^\W\d_]+", text))


def test_all_that_was_typed_or_said_is_shown_once(home, library):
    shown = {}
    for session in library.sessions(all=True):
        for message in library.transcript(session).messages(ROLES, rewound=True):
            if message.kind is not Kind.COMMAND or session.client != "claude-code":  # Stored as markup.
                shown.setdefault(session.path, Counter())[ROLES[message.kind], message.text.strip()] += 1
    patterns = (".*/**/*.jsonl", ".gemini/**/session-*.json", ".local/**/opencode.db")
    files = [path for pattern in patterns for path in home.path.glob(pattern)]
    differences = {}
    for path in files:
        stored, listed = Counter(spoken_in(path)), shown.pop(str(path), Counter())
        if stored != listed:
            differences[path.name] = {"missing": stored - listed, "extra": listed - stored}
    assert differences == {}, differences
    assert files and not shown


def test_no_title_is_injected_and_no_record_is_unknown(library):
    sessions = library.sessions(all=True)
    assert [session.title for session in sessions if INJECTED.match(session.title)] == []
    assert [session.id for session in sessions if library.transcript(session).positions([Kind.UNKNOWN])] == []
    stores = library.doctor().stores
    assert [unknown for store in stores for unknown in store.unknown_records] == []
    assert {problem.cause for store in stores for problem in store.problems} <= {"is empty"}


def test_every_export_holds_the_whole_conversation(library):
    for session in library.sessions(all=True):
        texts = [message.text for message in library.transcript(session).messages(ROLES)]
        exports = {form: library.export(session, form, redact=False).text() for form in ("markdown", "html")}
        page, unfenced = exports["html"], re.sub(r"```\w+", "", "\n".join(texts))
        exports["html"] = html.unescape(re.sub("<[^>]*>", " ", page) + re.sub("</?span[^>]*>", "", page))
        for form, export in exports.items():
            missing = words(unfenced) - words(export)
            assert not missing, (session.id, form)
        messages = json.loads(library.export(session, "json", redact=False).text())["messages"]
        assert [m["text"] for m in messages if Kind[m["kind"].upper()] in ROLES] == texts


async def settle(pilot):
    await pilot.pause(0)  # Without a delay it would wait for an idle processor, hundreds of times.
    await until(pilot, lambda: all(worker.is_finished for worker in pilot.app.workers))
    await pilot.pause(0)


async def visit(pilot, screen):
    await pilot.app.push_screen(screen)
    await settle(pilot)
    assert pilot.app.screen is screen


@pytest.mark.anyio
async def test_a_busy_session_of_each_client_opens_on_every_screen(home, library):
    by_size = sorted(library.sessions(all=True), key=lambda each: (each.messages < 100, each.tool_calls))
    sessions = list({session.client: session for session in by_size}.values())
    async with browse(home, size=(140, 40)) as pilot:
        for other, session in zip([*sessions[1:], sessions[0]], sessions, strict=True):
            await visit(pilot, reading := TranscriptScreen(session))
            view = reading.view
            await until(pilot, lambda view=view: view.count)
            for position in range(len(view.messages.transcript)):
                view.messages.unfold(position)
            view.redraw()
            drawn = "".join(line.text for block in range(view.count) for line in view.lines(block))
            typed = [message.text for message in library.messages(session, "user")]
            letters = "".join(re.findall(r"[^\W\d_]+", drawn))
            assert [word for word in words("\n".join(typed)) if word not in letters] == [], session.id
            await reading.run_action("state")
            await settle(pilot)
            await pilot.app.pop_screen()
            for screen in (DiffScreen(session), InfoDialog(session), CompareScreen(session, other)):
                await visit(pilot, screen)
                await pilot.app.pop_screen()
        await visit(pilot, AnalyticsScreen("", pilot.app.sessions_screen.filters))
        assert [notice.message for notice in pilot.app._notifications] == []
