"""The numbers, through the library, for every client in which a case can occur."""

import json
import shutil
from datetime import datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st

from sessionbrowser.base import dates
from sessionbrowser.errors import NotFoundError, UsageError
from sessionbrowser.model import Kind, Todo, Tokens
from sessionbrowser.model.search import Filters
from sessionbrowser.model.usage import tokens_json
from tests.support.home import CLIENTS, START
from tests.support.recordings import PUBLIC_SOURCES, needs_public
from tests.support.stored import clients_that
from tests.support.totals import assert_adds_up, total_of


def at(text):
    return datetime.fromisoformat(text).timestamp()


def add_claude_lines(home, *usages, model="claude-sonnet-4-5"):
    """A Claude Code session with one request, written once for each of `usages`."""
    scribe = home.add_session("Count this", model=model)
    prompt, reply = (
        next(r for r in map(json.loads, scribe.path.read_text().splitlines()) if r["type"] == kind)
        for kind in ("user", "assistant")
    )
    scribe.path.unlink()
    scribe.append(prompt)
    for number, usage in enumerate(usages):
        scribe.append(reply | {"uuid": f"line-{number}", "message": reply["message"] | {"usage": usage}})
    return scribe


@needs_public
def test_other_people_s_sessions_add_up(home):
    for source in PUBLIC_SOURCES:
        home.add_public(source)
    library = home.library()
    assert total_of([assert_adds_up(library).total]) == total_of(library.sessions(all=True))
    assert library.stats(session="019e7583").total.tokens.total == 58_464
    assert library.stats(session="019e7584").total.tokens.total == 87_723 - 58_464


def test_a_request_on_several_lines_counts_once_with_its_last_figures(home):
    add_claude_lines(home, *({"input_tokens": 10, "output_tokens": output} for output in (1, 1, 70)))
    total = home.library().stats().total
    assert (total.requests, total.tokens) == (1, Tokens(input=10, output=70))


def test_cumulative_totals_that_repeat_or_reset_count_only_their_growth(home):
    scribe = home.scribe("codex")
    scribe.prompt("Count this")
    for last, running in ((100, 100), (100, 100), (50, 150), (50, 150), (30, 30)):
        usages = {"last_token_usage": last, "total_token_usage": running}
        info = {
            name: {"input_tokens": n, "output_tokens": 0, "total_tokens": n} for name, n in usages.items()
        }
        payload = {"type": "token_count", "info": info}
        scribe.append({"timestamp": dates.iso(scribe.tick()), "type": "event_msg", "payload": payload})
    assert home.library().stats().total.tokens == Tokens(input=180)


def test_one_hour_cache_writes_and_long_prompts_have_their_own_rates(home):
    split = {"ephemeral_5m_input_tokens": 10_000, "ephemeral_1h_input_tokens": 90_000}
    cached = add_claude_lines(home, {"cache_creation_input_tokens": 100_000, "cache_creation": split})
    long = add_claude_lines(home, {"input_tokens": 300_000, "output_tokens": 1_000})
    library = home.library()
    assert library.stats(session=cached.id).total.cost_usd == pytest.approx(0.01 * 3.75 + 0.09 * 6)
    assert library.stats(session=long.id).total.cost_usd == pytest.approx(0.3 * 6 + 0.001 * 22.5)


@pytest.mark.parametrize("client", clients_that("usage", "fork"))
def test_what_a_fork_repeats_counts_once_in_its_parent(home, client):
    parent = home.add_session("First", client=client)
    parent.prompt("Run it")
    parent.shell("make", "no", failed=True)
    parent.reply("It fails.")
    fork = parent.fork()
    fork.prompt("Another way")
    fork.shell("make -k", "ok")
    library = home.library()
    stats = assert_adds_up(library)
    assert stats.total.tokens == parent.spent + fork.spent
    assert library.stats(session=fork.id).total.tokens == fork.spent
    assert [(tool.calls, tool.failed) for tool in stats.tools] == [(2, 1)]
    assert [tool.calls for tool in library.info(fork.id).tools] == [2]
    just_after = dates.iso(library.session(parent.id).created + 0.002)
    assert [tool.calls for tool in library.stats(Filters(from_date=just_after)).tools] == [2]


@pytest.mark.parametrize("client", ["claude-code", "gemini", "pi"])
def test_what_a_fork_repeats_counts_in_the_fork_once_its_parent_is_gone(home, client):
    parent = home.add_session("First", client=client)
    fork = parent.fork()
    fork.prompt("Another way")
    fork.reply("Done.")
    library = home.library()
    before = library.stats().total
    parent.path.unlink()
    after = library.stats().total
    assert ([s.id for s in after.sessions], after.tokens) == ([fork.id], before.tokens)


@pytest.mark.parametrize("client", clients_that("usage"))
def test_a_synced_copy_counts_once(home, client):
    scribe = home.add_session("Run it", client=client)
    scribe.shell("make", "ok")
    shutil.copytree(home.path, home.path.with_name("laptop"))
    home.configure(f"homes = [{json.dumps(str(home.path.with_name('laptop')))}]")
    library = home.library()
    stats = library.stats()
    assert any("laptop" in root.parts for _, root in library.workspace.locations())
    assert (len(stats.total.sessions), stats.total.tokens, stats.tools[0].calls) == (1, scribe.spent, 1)


@pytest.mark.parametrize("client", clients_that("usage", "rewind"))
def test_a_rewound_turn_was_paid_for_but_its_tools_and_edits_are_gone(home, client):
    scribe = home.add_session("First", client=client)
    scribe.prompt("Try this")
    scribe.edit("a.py", "old\n", "new\n")
    scribe.rewind()
    scribe.prompt("No, this")
    scribe.reply("Done.")
    info = home.library().info(scribe.id)
    assert (info.own.tokens, info.tools, list(info.session.files_changed)) == (scribe.spent, [], [])


@pytest.mark.parametrize("client", clients_that("edit"))
def test_a_failed_edit_is_a_failed_call_and_no_file_change(home, client):
    scribe = home.add_session("Edit", client=client)
    scribe.edit("good.py", "old\n", "new\n")
    scribe.edit("bad.py", "old\n", "new\n", failed=True)
    info = home.library().info(scribe.id)
    assert list(info.session.files_changed) == ["good.py"]
    assert [tool.failure_rate for tool in info.tools] == [0 if client == "opencode" else 0.5]  # Declined.


@pytest.mark.parametrize("client", ["claude-code", "codex", "gemini"])
def test_a_model_without_a_price_is_named_and_never_free(home, client):
    priced = home.add_session("Known", client=client)
    home.add_session("Unknown", client=client, model="home-made")
    library = home.library()
    stats = library.stats(by="model")
    assert (stats.total.cost_usd, stats.total.unpriced_models) == (
        library.session(priced.id).cost_usd,
        ["home-made"],
    )
    assert [(group.cost_usd is None, group.cost_estimated) for group in stats.groups] == [
        (False, True),
        (True, False),
    ]
    home.configure("[prices.home-made]\ninput = 1\noutput = 1")
    unknown = library.stats(Filters(model="home-made")).total
    assert (unknown.cost_usd, unknown.unpriced_models) == (pytest.approx(unknown.tokens.total / 1e6), [])


@pytest.mark.parametrize("client", ["opencode", "pi"])
def test_a_client_s_own_cost_is_no_estimate(home, client):
    home.add_session("Hello", client=client)
    total = home.library().stats().total
    assert total.cost_usd > 0 and not total.cost_estimated


@pytest.mark.parametrize("client", clients_that("usage"))
@pytest.mark.parametrize(
    ("zone", "midnight"),
    [
        ("UTC", "2026-03-03T00:00Z"),
        ("Asia/Kathmandu", "2026-03-03T00:00+05:45"),
        ("America/New_York", "2026-03-09T00:00-04:00"),  # After a day of 23 hours.
        ("Europe/Berlin", "2026-10-26T00:00+01:00"),  # After one of 25.
        ("America/Santiago", "2026-09-06T01:00-03:00"),  # This day has no midnight.
    ],
)
def test_each_request_falls_on_its_own_local_day(home, time_zone, client, zone, midnight):
    time_zone(zone)
    scribe = home.add_session("Late", client=client, start=at(midnight) - 120)
    before = scribe.spent
    scribe.now = at(midnight)
    scribe.prompt("Later")
    scribe.reply("Done.")
    library = home.library()
    evening, morning = library.timeline()
    assert (evening.tokens, morning.key, morning.time) == (before, midnight[:10], at(midnight))
    assert evening.tokens + morning.tokens == scribe.spent
    for day in (evening, morning):
        assert library.stats(Filters(from_date=day.key, to_date=day.key)).total.tokens == day.tokens


def test_the_hour_that_repeats_is_two_hours(home, time_zone):
    time_zone("Europe/Berlin")
    for offset in ("+02:00", "+01:00"):
        home.add_session("Twice", start=at(f"2026-10-25T02:10{offset}"))
    keys = [hour.key for hour in home.library().timeline(by="hour")]
    assert keys == ["2026-10-25T02:00+02:00", "2026-10-25T02:00+01:00"]


def test_any_range_counts_exactly_the_requests_and_calls_inside_it(home):
    scribe = home.scribe(start=START + 500)
    scribe.prompt("Work")
    running = [scribe.spent]
    for number in range(24):
        scribe.shell(f"step {number}", "out", failed=number % 3 == 0)
        scribe.wait(100)
        running.append(scribe.spent)
    library = home.library()
    calls = list(library.transcript(scribe.id).messages([Kind.TOOL]))
    moments = st.one_of(
        st.sampled_from([call.time for call in calls]), st.integers(int(START), int(START) + 3_600)
    )

    @given(moments, moments)
    def check(one, other):
        since, until = sorted((one, other))
        inside = [number for number, call in enumerate(calls) if since <= call.time <= until]
        stats = assert_adds_up(library, Filters(from_date=dates.iso(since), to_date=dates.iso(until)))
        assert stats.total.requests == len(inside)
        assert stats.total.tokens.total == sum(running[n + 1].total - running[n].total for n in inside)
        assert sum(tool.calls for tool in stats.tools) == len(inside)
        assert sum(tool.failed for tool in stats.tools) == sum(number % 3 == 0 for number in inside)

    check()


def test_a_range_cut_inside_a_quarter_hour_has_the_same_cost(home):
    for client in CLIENTS:
        home.add_session("Hello", client=client, start=START + 60)
    home.add_session("Unknown", model="home-made", start=START + 60)
    library = home.library()
    cut = library.stats(Filters(from_date="2026-03-02T09:00:30", to_date="2026-03-02T09:10"), by="model")
    assert cut.to_json()["groups"] == library.stats(by="model").to_json()["groups"]


def test_a_model_filter_counts_only_that_model_s_requests(home):
    scribe = home.add_session("Start", model="claude-opus-4-6")
    first = scribe.spent
    scribe.model = "claude-haiku-4-5"
    scribe.reply("Cheaper.")
    library = home.library()
    assert library.stats(query="model:OPUS").total.tokens == first
    assert [group.key for group in library.info(scribe.id).models] == ["claude-opus-4-6", "claude-haiku-4-5"]


def test_a_query_selects_what_is_counted(home):
    wanted = home.add_session("Fix the webhook")
    home.add_session("Tidy the docs")
    assert home.library().stats(query="webhook").total.tokens == wanted.spent


def test_a_store_without_usage_gives_null_and_still_has_its_days(home):
    scribe = home.add_session("Hello", client="agent-cli")
    for _ in range(2):
        scribe.wait(2 * 86_400)
        scribe.prompt("Again")
    library = home.library()
    found = library.stats().to_json()
    assert (found["sessions"], found["tokens"], found["cost_usd"]) == (1, tokens_json(None), None)
    assert [(g["key"], g["cost_usd"]) for g in found["groups"]] == [
        ("2026-03-02", None),
        ("2026-03-06", None),
    ]
    middle = library.timeline(Filters(from_date="2026-03-03", to_date="2026-03-05"))
    assert [day.key for day in middle] == ["2026-03-04"]


def test_no_sessions_have_no_durations(home):
    found = home.library().stats().to_json()
    assert (found["sessions"], found["groups"], found["tools"]) == (0, [], {})
    assert found["duration_s"] == {"min": None, "mean": None, "max": None}


def test_durations_run_from_the_start_to_the_last_message(home):
    for seconds in (100, 200, 900):
        scribe = home.scribe()
        scribe.prompt("Wait")
        scribe.tick = lambda scribe=scribe, seconds=seconds: scribe.now + seconds
        scribe.reply("Done.")
    assert home.library().stats().durations == pytest.approx((100, 400, 900))


@pytest.mark.parametrize("client", clients_that("usage", "subagent", "fork", "todos"))
def test_info_has_the_cost_with_subagents_the_lineage_and_the_todos(home, client):
    parent = home.add_session("Plan", client=client)
    helper = parent.subagent("Look around", "Find the tests", "In tests/")
    helper.reply("In tests/")
    parent.todos([Todo("Write it", "completed"), Todo("Test it", "pending")])
    parent.reply("Half done.")
    fork = parent.fork()
    fork.prompt("Otherwise")
    fork.reply("Done.")
    library = home.library()
    info = library.info(parent.id)
    assert (info.own.tokens, info.with_subagents.tokens) == (parent.spent, parent.spent + helper.spent)
    assert [todo.status for todo in info.todos] == ["completed", "pending"]
    assert [child.relation for child in info.children] == ["subagent", "fork"]
    assert [ancestor.id for ancestor in library.info(fork.id).ancestors] == [parent.id]
    assert library.stats().total.tokens == parent.spent + helper.spent + fork.spent


def test_a_wrong_grouping_or_id_says_so(home):
    with pytest.raises(UsageError, match="Cannot group by 'colour'"):
        home.library().stats(by="colour")
    with pytest.raises(NotFoundError, match="nope"):
        home.library().stats(session="nope")
