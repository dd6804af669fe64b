import itertools

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from sessionbrowser.errors import UsageError
from tests.support.home import CLIENTS, FakeHome
from tests.support.patching import git_apply, histories, needs_git, texts
from tests.support.reviewed import CART, CHECKED, EXACT, ROUNDED, cart_session, first_turn, two_attempts

EDITING = [client for client in CLIENTS if client != "agent-cli"]
homes = itertools.count()


def paths(diff):
    return [file.path for file in diff.files]


@needs_git
@pytest.mark.parametrize("client", CLIENTS)
def test_git_reproduces_the_result_of_any_session(tmp_path, client):
    # agent-cli records no text before an edit, and only two clients have a tool that deletes.
    sessions = histories(
        renames=False, deletes=client in ("codex", "opencode"), from_nothing=client in ("agent-cli", "pi")
    )

    @settings(max_examples=8)
    @given(sessions)
    def check(history):
        first, edits, last = history
        home = FakeHome(tmp_path / f"home{next(homes)}")
        scribe = home.add_session("Start", client=client)
        for path, before, after, _ in edits:
            scribe.prompt(f"Change {path}")
            scribe.edit(path, before, "refused\n", failed=True)
            scribe.edit(path, before, after)
        assert git_apply(first, home.library().diff(scribe.id).patch) == last

    check()


@pytest.mark.parametrize("client", EDITING)
def test_rewound_edits_are_left_out(home, client):
    scribe = first_turn(home, client)
    scribe.prompt("Try something")
    scribe.edit("wrong.py", None, "no\n")
    scribe.rewind()
    scribe.prompt("Never mind")
    scribe.reply("Fine.")
    assert paths(home.library().diff(scribe.id)) == ["shop/cart.py"]


def test_one_turn(home):
    scribe, library = cart_session(home), home.library()
    assert [(f.path, f.added, f.removed) for f in library.diff(scribe.id, turn=1).files] == [
        ("shop/cart.py", 2, 0)
    ]
    assert [(f.turns, f.path) for f in library.edits(scribe.id).files] == [
        ([1], "shop/cart.py"),
        ([2], "shop/cart.py"),
        ([2], "docs/cart notes.md"),
    ]
    with pytest.raises(UsageError, match="no turn 3: the session has 2 turns"):
        library.diff(scribe.id, turn=3)


def test_a_file_is_named_from_the_project_or_from_here(home):
    scribe = cart_session(home)
    library = home.library(cwd=home.project() / "shop")
    for typed in (
        "shop/cart.py",
        "./shop/",
        "cart.py",
        str(home.project() / "shop/cart.py"),
        "~/code/shop/shop",
    ):
        assert paths(library.diff(scribe.id, file=typed)) == ["shop/cart.py"], typed
    assert len(library.diff(scribe.id, file=str(home.project())).files) == 2
    assert paths(library.diff(scribe.id, file="shop/cart")) == []


@pytest.mark.parametrize("client", [client for client in EDITING if client != "pi"])
def test_a_subagent_s_edits_fall_between_its_parent_s(home, client):
    scribe = first_turn(home, client)
    scribe.prompt("Have the prices rounded")
    helper = scribe.subagent("Round prices", "Round them", "Rounded.")
    helper.edit("shop/cart.py", CHECKED, ROUNDED)
    scribe.wait(600)
    scribe.prompt("Rename it")
    scribe.edit("shop/cart.py", ROUNDED, ROUNDED.replace("The shopping cart", "The basket"))
    library = home.library()
    assert library.diffs.subagents_edited(scribe.id)
    whole = client != "codex"  # Its patches alone cannot show what happened elsewhere in the file.
    assert library.diff(scribe.id).files[0].changed_outside == whole
    [file] = library.diff(scribe.id, subagents=True).files
    assert (file.changed_outside, file.partial, file.turns) == (False, not whole, [1, 2, 3])
    assert file.hunks[-1].source.endswith("2 (subagent)")
    assert file.origins[1].subagent.relation == "subagent"


def test_a_rewound_subagent_is_left_out(home):
    scribe = first_turn(home)
    scribe.prompt("Delegate")
    scribe.subagent("Try", "Try it", "Tried.").edit("wrong.py", None, "no\n")
    scribe.rewind()
    scribe.prompt("Never mind")
    assert paths(home.library().diff(scribe.id, subagents=True)) == ["shop/cart.py"]


@pytest.mark.parametrize("client", EDITING)
def test_a_fork_parts_from_its_parent_where_it_was_made(home, client):
    parent, fork = two_attempts(home, client)
    comparison = home.library().compare(parent.id, fork.id)
    assert comparison.summary == "They share 1 turn and part at turn 2."
    assert comparison.b.parting.opening == "Use decimals for prices"
    assert comparison.to_json()["files"] == {
        "both": ["shop/cart.py"],
        "only_a": ["docs/cart notes.md"],
        "only_b": ["tests/test_cart.py"],
    }
    difference = comparison.files[1].difference
    changed = [line for hunk in difference.hunks for line in hunk.lines if line.mark != " "]
    assert [(line.mark, line.text) for line in changed] == [
        ("-", ROUNDED.splitlines(True)[-1]),
        ("+", EXACT.splitlines(True)[-1]),
    ]


@pytest.mark.parametrize("to", ["claude-code", "codex", "gemini", "agent-cli"])
def test_a_fork_into_another_client_shares_the_turns_that_had_no_reply(home, to):
    scribe = home.scribe("pi")
    scribe.prompt("/mode")
    scribe.prompt("Fix the prices")
    scribe.reply("Done.")
    scribe.prompt("Never mind")
    library = home.library()
    for turns in (1, 3):
        fork = library.fork(scribe.id, at=turns, to=to)
        assert library.compare(scribe.id, fork.key).common_turns == turns


def test_two_attempts_at_one_prompt_share_no_turn(home):
    scribes = [home.scribe(), home.scribe()]
    for scribe, result in zip(scribes, (ROUNDED, EXACT), strict=True):
        scribe.prompt("Fix the prices")
        scribe.edit("cart.py", CART, result)
        scribe.edit("same.txt", None, "alike\n")
        scribe.reply("Done.")
    comparison = home.library().compare(*(scribe.id for scribe in scribes))
    assert comparison.common_turns == 0
    assert [file.outcome for file in comparison.files] == ["different", "same"]


@needs_git
def test_the_difference_leads_from_one_result_to_the_other(home):
    kept, undone = first_turn(home), first_turn(home)
    undone.prompt("Undo that")
    undone.edit("shop/cart.py", CHECKED, CART)
    library = home.library()
    for a, b, start, end in ((kept, undone, CHECKED, CART), (undone, kept, CART, CHECKED)):
        patch = library.compare(a.id, b.id).files[0].difference.patch
        assert git_apply({"shop/cart.py": start}, patch) == {"shop/cart.py": end}


@needs_git
@settings(max_examples=15)
@given(st.data())
def test_it_does_so_from_patches_alone(tmp_path, data):
    home, first = FakeHome(tmp_path / f"home{next(homes)}"), data.draw(texts(CART))
    results = [data.draw(texts(first).filter(lambda text: text and text != first)) for _ in "ab"]
    scribes = [home.add_session("Change it", client="codex") for _ in results]
    for scribe, result in zip(scribes, results, strict=True):
        scribe.edit("cart.py", first, result)
    difference = home.library().compare(*(scribe.id for scribe in scribes)).files[0].difference
    assert git_apply({"cart.py": results[0]}, difference and difference.patch) == {"cart.py": results[1]}


@pytest.mark.parametrize("client", ["claude-code", "gemini", "pi"])
def test_a_fork_into_another_client_shares_the_turns_that_it_kept(home, client):
    scribe, library = cart_session(home, "codex"), home.library()
    comparison = library.compare(scribe.id, library.fork(scribe.id, at=1, to=client).id)
    assert comparison.summary == "They share 1 turn, and only A goes on."
    assert "into another client" in comparison.caveat
