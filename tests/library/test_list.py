"""What a list holds, and what it costs."""

import json

import pytest


def found(library, query):
    return sorted(hit.session.title for hit in library.search(query))


def test_the_costs_in_a_list_add_up_to_the_total(home):
    home.add_recording("claude-code-2.1.358")
    home.add_recording("opencode-2.2.5")
    listed, everything, stats = (
        json.loads(home.run(*command, "--json").stdout)
        for command in (["list"], ["list", "--all"], ["stats"])
    )
    total = pytest.approx(stats["cost_usd"])
    assert sum(session["cost_usd"] or 0 for session in listed) != total
    assert sum(session["cost_usd"] or 0 for session in everything) == total
    listed += [session for session in everything if session["archived"] and session["relation"] != "subagent"]
    assert sum(session["cost_with_subagents_usd"] or 0 for session in listed) == total
    assert "With subs" in home.run("list").stdout


def test_a_deleted_subagent_no_longer_adds_to_its_parent(home):
    home.add_recording("claude-code-2.1.358")
    library = home.library()
    (parent, *_) = [session for session in library.sessions() if session.has_subagent_costs]
    for file in home.path.glob(f".claude/projects/*/{parent.id}/subagents/*"):
        file.unlink()
    assert library.session(parent.id).cost_with_subagents_usd == parent.cost_usd


def test_hidden_sessions_leave_the_list_and_stay_in_searches_and_totals(home):
    ids = [home.add_session(title).id for title in ("Mend the kettle", "Mend the door", "Paint")]
    library = home.library()
    before = library.stats().to_json()
    assert home.run("hide", *ids[:2]).stdout == "Hidden: Mend the kettle\nHidden: Mend the door\n"
    assert [session.title for session in library.sessions()] == ["Paint"]
    assert [session.hidden for session in library.sessions(all=True)] == [False, True, True]
    assert found(library, "mend") == found(library, "is:hidden") == ["Mend the door", "Mend the kettle"]
    assert library.stats().to_json() == before
    library.unhide(ids[0])
    library.update_index(rebuild=True)
    assert [session.title for session in library.sessions()] == ["Paint", "Mend the kettle"]


def test_last_passes_over_an_empty_session_and_unhide_says_what_was_not_hidden(home):
    real = home.add_session("Mend the kettle")
    home.add_session("hi")
    assert home.library().session("last").id == real.id
    answer = home.run("unhide", "last")
    assert not answer.stdout and "was not hidden" in answer.stderr


def test_only_small_talk_is_thrown_away(home):
    for prompt in ("hi", "Hello there!", "你好", "什么是闭包", "why?", "hi, is CI down?"):
        home.add_session(prompt)
    home.add_session("test").shell("pytest", "ok")
    home.add_session("hey").prompt("Why is CI slow?")
    pinned, library = home.add_session("ping"), home.library()
    library.pin(pinned.id)
    assert found(library, "is:throwaway") == ["Hello there!", "hi", "你好"]


def test_amounts_are_compared(home):
    home.add_session("Short")
    long = home.add_session("Long")
    for _ in range(5):
        long.prompt("Go on")
        long.reply("Done.")
    home.add_session("Unknown", client="agent-cli")
    library = home.library()
    session = library.session(long.id)
    for query in (
        "turns:>5",
        "turns:6",
        "turns:2..",
        f"tokens:>={session.tokens.total / 1000}k",
        f"cost:>=${session.cost_usd:.9f}",
    ):
        assert found(library, query) == ["Long"], query
    assert (
        found(library, "turns:<=1")
        == found(library, f"-tokens:>={session.tokens.total}")
        == ["Short", "Unknown"]
    )
    assert found(library, "cost:<1M") == ["Long", "Short"]
    assert "searched for as text" in library.finder.query_notes("cost:high")[0]
