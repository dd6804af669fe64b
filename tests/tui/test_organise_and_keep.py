import pytest

from sessionbrowser.tui.shell import keeper as keeping
from tests.support.screen import browse, see, settle, until


def copies(home):
    return list(home.environment().data_dir.rglob("*.jsonl.kept.zst"))


def add_deleted(home, client="claude-code"):
    scribe = home.add_session("Fix the [/login] redirect", client=client)
    home.library().keep()
    scribe.path.unlink()
    return scribe


def add_tagged(home):
    one, other = (home.add_session(prompt).id for prompt in ("Fix the [/login] redirect", "Tidy the docs"))
    library = home.library()
    library.notes.organise([one, other], add_tags=["both", "a, b"])
    library.notes.organise(one, add_tags=["待复习", "urgent"], pinned=True)
    library.link("T-12", one)
    return one, other


@pytest.mark.anyio
async def test_tagging_renaming_pinning_and_linking(home):
    id = home.add_session("Fix the login").id
    async with browse(home) as pilot:
        await pilot.press("ctrl+t")
        await see(pilot, "Not pinned")
        await pilot.press(*"bug, [/b]", "tab", *"Mine", "tab", "space", "tab", *"T-1", "enter")
        await see(pilot, "Mine", "#bug", "#[/b]", "Linked in", without="enter Save")
    library = home.library()
    assert library.session(id).pinned and [link.task_id for link in library.links()] == ["T-1"]


@pytest.mark.anyio
async def test_marked_sessions_change_only_in_what_was_typed(home):
    one, other = add_tagged(home)
    async with browse(home) as pilot:
        await pilot.press("tab", "a", "t")
        await see(pilot, "Organise 2 sessions", "Some are pinned", "On some: 待复习, urgent")
        await pilot.press(*"-urgent, new", "enter")
        await see(pilot, without="enter Save")
    library = home.library()
    first, second = library.session(one), library.session(other)
    assert (first.tags, first.pinned) == (["both", "a, b", "待复习", "new"], True)
    assert (second.tags, second.pinned, second.title) == (["both", "a, b", "new"], False, "Tidy the docs")
    assert len(library.links()) == 1


@pytest.mark.anyio
async def test_a_tag_in_use_is_completed(home):
    add_tagged(home)
    async with browse(home, "tidy") as pilot:
        await pilot.press("ctrl+t")
        await see(pilot, "Not pinned")
        await pilot.press(*"urg")
        await see(pilot, '"a, b", urgent')
        await pilot.press("right", "enter")
        await see(pilot, "#urgent", without="enter Save")


@pytest.mark.anyio
async def test_a_long_tag_is_refused_in_the_dialog(home):
    home.add_session("Fix the login")
    async with browse(home) as pilot:
        await pilot.press("ctrl+t")
        await see(pilot, "Not pinned")
        pilot.app.focused.insert_text_at_cursor("x" * 101)
        await pilot.press("enter")
        await see(pilot, "at most 100 characters")
        await pilot.press("backspace", "enter")
        await see(pilot, without="enter Save")
    assert home.library().tags() == ["x" * 100]


@pytest.mark.anyio
async def test_the_browser_keeps_every_session_and_says_so_once(home, monkeypatch):
    monkeypatch.setattr(keeping, "REST_SECONDS", 0)
    home.keep_by_default()
    home.add_session("Fix the login")
    async with browse(home) as pilot:
        await see(pilot, "Keeping copies of 1 session")
        home.configure("keep.size_limit_mb = 0")
        home.add_session("Tidy the docs")
        await until(pilot, lambda: len(copies(home)) == 2)
        await see(pilot, "over the limit")
    assert home.library().copies.automatic.take_news() == []


@pytest.mark.anyio
async def test_restoring_for_gemini_warns_and_offers_to_resume(home):
    scribe = add_deleted(home, "gemini")
    home.add_program("gemini")
    async with browse(home) as pilot:
        await pilot.press("f7")
        await see(pilot, "delete this one again", "Resume it now")
        assert scribe.path.exists()
        await pilot.press("enter")
        await until(pilot, lambda: pilot.app.return_value)
    assert pilot.app.return_value.argv == ("gemini", "--resume", scribe.id)


@pytest.mark.anyio
async def test_resuming_a_kept_session_restores_it(home):
    scribe = add_deleted(home)
    home.add_program("claude")
    async with browse(home) as pilot:
        await pilot.press("ctrl+r")
        await until(pilot, lambda: pilot.app.return_value)
    assert scribe.path.exists() and pilot.app.return_value.env == {}


@pytest.mark.anyio
async def test_forgetting_asks_first_and_leaves_the_transcript(home):
    home.add_session("Tidy the docs")
    add_deleted(home)
    async with browse(home) as pilot:
        await pilot.press("f8")
        await see(pilot, "ours is the only copy")
        await pilot.press("enter", "enter")
        await settle(pilot)
        assert len(copies(home)) == 2
        await pilot.press("f8")
        await see(pilot, "ours is the only copy")
        await pilot.press("down", "enter")
        await see(pilot, "is forgotten", "Tidy the docs", without="[/login]")
        await pilot.press("f7")
        await see(pilot, "Can't restore", "still has this session")


@pytest.mark.anyio
async def test_forgetting_warns_when_only_a_subagent_has_no_other_copy(home):
    subagent = home.add_session("Tidy the docs").subagent("Look around", "Find the typos", "Two.")
    home.library().keep()
    subagent.path.unlink()
    async with browse(home) as pilot:
        await see(pilot, "Tidy the docs")
        await settle(pilot)
        await pilot.press("f8")
        await see(pilot, "has deleted a subagent of it", without="own file stays")


@pytest.mark.anyio
async def test_damaged_user_data_gets_a_notice(home):
    add_tagged(home)
    (home.environment().data_dir / "userdata.db").write_text("nonsense" * 50)
    async with browse(home) as pilot:
        await see(pilot, "Tidy the docs", "damaged")


@pytest.mark.parametrize("dialog", ["organise", "organise-marked", "keep", "forget"])
def test_its_picture(home, picture, dialog, monkeypatch):
    monkeypatch.setattr("sessionbrowser.userdata.mirrors.Mirrors.size", lambda _: 48_200_000)
    add_tagged(home)
    keys, text = {
        "organise": (["ctrl+t"], "T-12"),
        "organise-marked": (["tab", "a", "t"], "On some"),
        "keep": (["f6"], "Copy them now"),
        "forget": (["f8"], "Delete our copy"),
    }[dialog]

    async def steps(pilot):
        await pilot.press(*keys)
        await see(pilot, text)

    picture(steps)
