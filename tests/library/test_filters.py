import subprocess
from datetime import datetime

import pytest

from sessionbrowser import Filters
from sessionbrowser.base import dates
from sessionbrowser.errors import UsageError


def listed(home, cwd=None, **filters):
    return {session.title for session in home.library(cwd).sessions(Filters(**filters))}


def searched(home, query, cwd=None):
    return {hit.session.title for hit in home.library(cwd).search(query)}


def at(text):
    return datetime.fromisoformat(text).timestamp()


def test_inline_filters(home):
    home.add_session("one", branch="fix/login", model="claude-opus-4-5")
    home.add_session("two", client="codex", project="blog")
    home.add_session("three", client="opencode", project="blog-api")
    assert searched(home, "client:claude") == searched(home, "branch:login") == {"one"}
    assert searched(home, "model:opus") == listed(home, model="opus") == {"one"}
    assert (
        searched(home, "client:codex client:opencode") == searched(home, "-client:claude") == {"two", "three"}
    )
    assert searched(home, "project:blog") == {"two", "three"}
    assert searched(home, "agent:build") == listed(home, agent="build") == {"three"}
    assert searched(home, "client:") == {"one", "two", "three"}
    assert searched(home, "client:nobody") == set()
    with pytest.raises(UsageError, match="'nobody' is not a client"):
        listed(home, client="nobody")


def test_a_project_takes_in_its_subfolders_and_worktrees_but_no_neighbour(home):
    def git(*words):
        subprocess.run(["git", "-c", "user.name=t", "-c", "user.email=t@t", *words], cwd=shop, check=True)

    shop = home.project("shop")
    git("init", "-q")
    git("commit", "-q", "--allow-empty", "-m", "start")
    git("worktree", "add", "-q", "../elsewhere")
    for project in ("shop", "shop/api", "elsewhere", "shop2"):
        home.add_session(project, project=project)
    together = {"shop", "shop/api", "elsewhere"}
    assert listed(home, project=str(shop)) == together
    assert listed(home, shop / "api", project=".") == together
    assert listed(home, home.project("elsewhere"), project=".") == together
    assert listed(home, project="~/code/shop/api") == {"shop/api"}
    assert listed(home, project="shop2") == {"shop2"}


def test_a_file_is_named_by_any_of_its_paths_and_only_a_successful_edit_counts(home):
    home.add_session("changed").edit("src/app.js", "a\n", "b\n")
    home.add_session("refused").edit("src/app.js", "a\n", "b\n", failed=True)
    home.add_session("similar").edit("src/app.json", "a\n", "b\n")
    source = home.project() / "src"
    for path in ("src/app.js", "app.js", str(source / "app.js"), "~/code/shop/src/app.js"):
        assert listed(home, file=path) == searched(home, f"file:{path}") == {"changed"}
    assert listed(home, source, file="./app.js") == listed(home, source, file="../src/app.js") == {"changed"}
    assert listed(home, file="src/") == searched(home, "file:app") == {"changed", "similar"}
    assert listed(home, file="pp.js") == set()


def test_dates_select_sessions_with_a_message_in_the_range(home, time_zone):
    time_zone("Asia/Kolkata")
    long = home.add_session("long", start=at("2026-03-01T10:00+05:30"))
    long.wait(4 * 86_400)
    long.prompt("Again")
    home.add_session("late", start=at("2026-03-03T23:50+05:30"))
    assert listed(home, from_date="2026-03-03", to_date="2026-03-03") == {"late"}
    assert listed(home, from_date="2026-03-04") == searched(home, "date:>2026-03-03") == {"long"}
    assert searched(home, "date:2026-03-02..2026-03-04") == {"late"}
    with pytest.raises(UsageError, match="after it ends"):
        listed(home, from_date="2026-03-04", to_date="2026-03-01")


@pytest.mark.parametrize(
    "typed",
    [
        "2026-01-24",
        "2026/1/24",
        "2026.01.24",
        "20260124",
        " 2026‑01‑24 ",
        "２０２６-０１-２４",
        "2026年1月24日",
        "24/01/2026",
        "1/24/2026",
        "24.1.2026",
        "24 Jan 2026",
        "January 24, 2026",
        "24th January 2026",
        "Yesterday",
        "1d",
        "1 day ago",
    ],
)
def test_a_day_is_the_same_however_it_is_written(typed, monkeypatch):
    monkeypatch.setattr(dates, "now", lambda: at("2026-01-25T15:00Z"))
    assert dates.first_moment(typed) == at("2026-01-24T00:00Z")
    assert dates.last_moment(typed) == pytest.approx(at("2026-01-25T00:00Z"), abs=0.001)


@pytest.mark.parametrize(
    ("typed", "cause"),
    [("01/02/2026", "day first or month first"), ("2026-02-30", "not a date"), ("soon", "not a date")],
)
def test_a_date_that_is_unclear_is_refused_with_the_cause(typed, cause):
    with pytest.raises(UsageError, match=cause):
        dates.first_moment(typed)


def test_a_day_on_which_the_clocks_change_has_23_hours(time_zone):
    time_zone("Europe/Berlin")
    assert round(dates.last_moment("2026-03-29") - dates.first_moment("2026-03-29")) == 23 * 3_600
    assert dates.first_moment("2026-03-29T12:00:00+00:00") == at("2026-03-29T14:00+02:00")
