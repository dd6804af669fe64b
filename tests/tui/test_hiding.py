"""Hidden and throwaway sessions are folded away, and counted."""

import json

import pytest

from tests.support.screen import browse, line_with, see, settle

pytestmark = pytest.mark.anyio


async def test_hiding_one_or_the_marked_and_bringing_them_back(home):
    home.add_session("Audit the checkout").subagent("Map the modules", "List them", "One is zanzibar.")
    home.add_session("Fix the login")
    home.add_session("Tidy the docs")
    async with browse(home, size=(100, 24)) as pilot:
        await pilot.press("ctrl+k")
        await see(pilot, "Hid “Tidy the docs”", "2 sessions · 1 hidden f12")
        assert "Fix the login" in line_with(pilot, "❯")
        await pilot.press("tab", "a", "H")
        await see(pilot, "Show those that are folded away: 3 hidden", without=("marked", "demo"))
        assert len(home.library().stats().total.sessions) == 4
        await pilot.press("slash", *"zanzibar")
        await see(pilot, "0 of 3 · 1 hidden", without="Audit")
        await pilot.press("f12")
        await see(pilot, "Audit the checkout", "One is zanzibar", "showing all")
        await pilot.press("f12", "escape", *"is:hidden login")
        await see(pilot, "Fix the login hidden", "1 of 3")
        await pilot.press("ctrl+k")
        await see(pilot, "Brought back “Fix the login”")
    assert [session.title for session in home.library().sessions()] == ["Fix the login"]


async def test_small_talk_is_folded_away_until_it_is_searched_for(home):
    login = home.add_session("Fix the login")
    home.add_session("hello", "Hello! How can I help?")
    typed = ("<command-name>/exit</command-name>", "<local-command-stdout>Goodbye!</local-command-stdout>")
    records = [
        {
            "type": "user",
            "uuid": f"u{n}",
            "parentUuid": "u0" if n else None,
            "message": {"role": "user", "content": text},
        }
        for n, text in enumerate(typed)
    ]
    when = {"timestamp": "2026-01-01T10:00:00Z"}
    login.path.with_stem("0" * 8 + login.id[8:]).write_text(
        "".join(json.dumps(r | when) + "\n" for r in records)
    )
    async with browse(home, size=(80, 24)) as pilot:
        await see(pilot, "1 session · 2 empty f12", without=("hello", "/exit"))
        await settle(pilot)
        await pilot.press("f12")
        await see(pilot, "hello", "/exit", "3 sessions")
        assert "Fix the login" in line_with(pilot, "❯")
        await pilot.press("f12", *"help")
        await see(pilot, "hello", "1 of 3")
