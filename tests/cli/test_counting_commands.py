import json

import pytest

from sessionbrowser.model.usage import TOKEN_KINDS
from tests.support.counted import add_busy_weeks, add_family


def output(home, *arguments, **options):
    result = home.run(*arguments, **options)
    assert result.returncode == 0, result.stderr
    return result.stdout


def test_stats_and_timeline_have_the_promised_fields(home):
    scribe = home.add_session("Run it")
    scribe.shell("make", "no", failed=True)
    stats = json.loads(output(home, "stats", "--json"))
    tokens = {kind: getattr(scribe.spent, kind) for kind in TOKEN_KINDS}
    figures = {"sessions": 1, "tokens": tokens, "cost_usd": home.library().session(scribe.id).cost_usd}
    assert stats.items() >= (figures | {"unpriced_models": [], "tools": {"Bash": 1}}).items()
    assert stats["models"][scribe.model].items() >= figures.items()
    assert list(stats["duration_s"]) == ["min", "mean", "max"]
    assert stats["groups"][0].items() >= (figures | {"key": "2026-03-02"}).items()
    (hour,) = json.loads(output(home, "timeline", "--by", "hour", "--json", variables={"TZ": "Asia/Kolkata"}))
    assert hour.items() >= (figures | {"time": "2026-03-02T15:00:00.000+05:30"}).items()


def test_info_adds_to_the_session(home):
    parent = add_family(home)
    info = json.loads(output(home, "info", parent.id, "--json"))
    assert info.items() >= home.library().session(parent.id).to_json().items()
    assert (info["tools"]["apply_patch"], info["share_url"], len(info["todos"])) == (2, None, 3)
    assert [child["relation"] for child in info["children"]] == ["fork", "subagent"]
    assert info["with_subagents"]["cost_usd"] > info["cost_usd"]
    shown = output(home, "info", parent.id)
    for text in (
        "Fix the [/login]",
        "With subagents",
        "Todos: 1 of 3 done",
        "[bold]cookie",
        "test_[login].py",
    ):
        assert text in shown


def test_people_get_charts_with_what_they_leave_out(home):
    add_busy_weeks(home)
    home.add_session("Red \x1b[31malert", model="odd\x1b[2Jname", project="[bold]")
    stats = output(home, "stats", "--by", "project")
    for text in (
        "* no price for home-made, oddname",
        "~ estimated",
        "[bold]",
        "Fail rate",
        "the top 5 of 27",
    ):
        assert text in stats
    timeline = output(home, "timeline", "--by", "week", "--measure", "tokens")
    for text in ("Tokens by week", "┤", "Tokens calendar", "Week of 2026-02-23"):
        assert text in timeline
    assert "\x1b" not in stats + timeline


def test_nothing_to_count_is_no_failure(home):
    assert json.loads(output(home, "timeline", "--json")) == []
    result = home.run("stats")
    assert (result.returncode, result.stdout) == (0, "")
    assert "no sessions to count" in result.stderr


@pytest.mark.parametrize(
    ("arguments", "status", "cause"),
    [
        (["stats", "--from", "soon"], 2, "not a date"),
        (["timeline", "--by", "model"], 2, "--by"),
        (["info", "nope"], 1, "nope"),
    ],
)
def test_bad_arguments_name_their_cause(home, arguments, status, cause):
    result = home.run(*arguments)
    assert (result.returncode, result.stdout) == (status, "")
    assert cause in result.stderr
