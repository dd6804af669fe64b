"""What the list says of a search: missing words, families, misses, and search by meaning."""

import pytest
from textual import events

from tests.support.model import needs_model, serve_model
from tests.support.screen import browse, see

pytestmark = pytest.mark.anyio
NO_PREVIEW = (100, 24)


async def test_a_row_names_the_words_that_it_lacks_and_a_family_stands_together(home):
    original = home.add_session("Mend the kettle", "The fuse had blown.")
    original.fork().title("Second try")
    home.add_session("Buy a kettle")
    async with browse(home, "kettle fues zeppelin", size=NO_PREVIEW) as pilot:
        await see(pilot, "fues → fuse", "└─ Second try", "without zeppelin", "without fues, zeppelin")


async def test_enter_opens_at_the_best_passage(home):
    scribe = home.add_session("Begin", "A pool is a pool.")
    for number in range(40):
        scribe.prompt(f"Step {number}")
        scribe.reply("The connection pool is exhausted." if number == 20 else "The pool is fine.")
    async with browse(home, "exhausted pool", size=NO_PREVIEW) as pilot:
        await see(pilot, "1 of 1")
        await pilot.press("enter")
        await see(pilot, "Step 20", "pool is exhausted", without="1 of 1")


async def test_a_miss_says_what_would_help_and_a_huge_paste_is_refused(home):
    home.add_session("Mend the kettle")
    async with browse(home, "kettle date:2001", size=NO_PREVIEW) as pilot:
        await see(pilot, "Nothing matches", "1 session matches on other dates.")
        await pilot.press("escape", *"clinet:codex")
        await see(pilot, "Did you mean client:codex?")
        pilot.app.post_message(events.Paste("word " * 500))
        await see(pilot, "limit is 2,000", without="word word")


@needs_model
async def test_one_key_fetches_the_model_and_the_list_follows(home, monkeypatch):
    serve_model(monkeypatch)
    home.add_session("Writers fail with SQLITE_BUSY", "Two connections hold the file at once.")
    async with browse(home, "db locking up", size=NO_PREVIEW) as pilot:
        await see(pilot, "Nothing matches", "Search by meaning too")
        await pilot.press("ctrl+l")
        await see(pilot, "Fetch the model (23.7 MB)")
        await pilot.press("enter")
        await see(pilot, "1 of 1", "SQLITE_BUSY")
