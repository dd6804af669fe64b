import csv
import io
import json

import pytest
from click.testing import CliRunner

from sessionbrowser import Filters
from sessionbrowser.base import dates
from sessionbrowser.cli.program import program
from tests.support.home import START
from tests.support.worked import KEY

DAY = 86_400


def run(*arguments):
    done = CliRunner().invoke(program, arguments, catch_exceptions=False)
    assert done.exit_code == 0, done.output
    return done.stdout


@pytest.fixture
def week(home, monkeypatch):
    """A session on Monday and Tuesday with its fork, and a second project. It is Wednesday."""
    monkeypatch.setattr(dates, "now", lambda: START + 2 * DAY)
    session = home.scribe(start=START, branch="retries")
    session.prompt(f"=Add <b>backoff</b> to the webhooks, with {KEY}")
    session.edit("hooks.py", None, "wait = 2\n")
    session.shell("pytest", "1 failed", failed=True)
    session.reply("The delay doubles now.")
    session.wait(DAY)
    session.prompt("Commit it")
    session.shell("pytest && git commit -am Backoff", "4 passed\n[retries 45ffe0a] Backoff")
    session.reply("Committed. We still need to document the limit.")
    session.fork().prompt("Try a jitter")
    home.add_session("Tidy the docs", project="site", client="codex", start=START)
    return session


def branch_of(report, name="retries"):
    return next(b for project in report["projects"] for b in project["branches"] if b["branch"] == name)


def test_small_talk_counts_but_is_not_told_as_work(week, home):
    home.add_session("Hello there!", project="site", start=START)
    text = run("report")
    assert "4 sessions" in text and "Hello there" not in text


def test_subagents_with_one_id_each_count_for_their_own_parent(week, home):
    for name in ("one", "two"):
        parent = home.add_session(f"Write part {name}", start=START, branch="parts")
        helper = parent.subagent("Write", "Write the part", "Written.")
        helper.edit(f"{name}.py", None, "1\n")
        helper.path.write_text(helper.path.read_text().replace(helper.id.removeprefix("agent-"), "a1"))
        helper.path.rename(helper.path.with_name("agent-a1.jsonl"))
    work = branch_of(json.loads(run("report", "--json")), "parts")["work"]
    assert {each["title"]: each["files_changed"] for each in work} == {
        "Write part one": ["one.py"],
        "Write part two": ["two.py"],
    }


def test_it_says_what_was_done_and_what_is_open(week):
    text = run("report")
    assert text.startswith("# Work report: Mon 2 Mar 2026 to Sun 8 Mar 2026\n\n3 sessions")
    assert "## shop\n\n`~/code/shop`" in text and "### retries" in text and "## site" in text
    assert "**Outcomes**\n\n- Tests passed: 4 passed" in text and text.count("Committed 45ffe0a") == 1
    assert "**Still open**\n\n- We still need to document the limit." in text


def test_a_day_has_only_its_own_outcomes_and_files(week):
    monday, tuesday = (branch_of(json.loads(run("report", day, "--json"))) for day in ("monday", "yesterday"))
    assert [each["text"] for each in monday["outcomes"]] == ["Tests failed: 1 failed"]
    assert [each["kind"] for each in tuesday["outcomes"]] == ["tests", "commit"]
    assert (monday["work"][0]["files_changed"], tuesday["work"][0]["files_changed"]) == (["hooks.py"], [])
    assert "No session was active" in run("report", "last", "week")


@pytest.mark.parametrize("period", ["monday", "yesterday", "2026-03"])
def test_its_totals_and_the_sums_of_its_parts_are_those_of_stats(week, period):
    report = json.loads(run("report", period, "--json"))
    stats = json.loads(run("stats", "--from", period, "--to", period, "--json"))
    assert (report["tokens"], report["cost_usd"]) == (stats["tokens"], stats["cost_usd"])
    branches = [branch for project in report["projects"] for branch in project["branches"]]
    assert sum(branch["cost_usd"] or 0 for branch in branches) == pytest.approx(stats["cost_usd"])


def test_work_stays_under_the_branch_that_it_was_done_on(home):
    session = home.scribe(start=START, branch="main")
    session.prompt("Add a backoff")
    session.edit("hooks.py", None, "wait = 2\n")
    session.shell("git switch -c retries && git commit -am Backoff", "[retries 45ffe0a] Backoff")
    session.branch = "retries"
    session.reply("Committed.")
    monday = run("report", "2026-03-02", "--csv")
    session.wait(DAY)
    session.branch = "docs"
    session.prompt("Document it")
    session.shell("pytest", "1 failed", failed=True)
    session.branch = "unanswered"
    session.prompt("And then?")
    assert run("report", "2026-03-02", "--csv") == monday
    report = json.loads(run("report", "all", "--json"))
    branches = {each["branch"]: each for each in report["projects"][0]["branches"]}
    told = {name: [work["files_changed"] for work in each["work"]] for name, each in branches.items()}
    assert told == {"main": [], "retries": [["hooks.py"]], "docs": [[]]}
    assert [name for name, each in branches.items() if each["open"]] == ["docs"]
    assert [name for name, each in branches.items() if "45ffe0a" in str(each["outcomes"])] == ["retries"]
    groups = json.loads(run("stats", "--by", "branch", "--json"))["groups"]
    assert {each["key"]: each["cost_usd"] for each in groups} == {
        n: b["cost_usd"] for n, b in branches.items()
    }


def test_active_time_has_no_pauses_and_counts_parallel_sessions_once(home):
    for _ in range(2):
        session = home.scribe(start=START)
        for pause in (600, 3_600, 0):
            session.prompt("Go on")
            session.wait(pause)
            session.reply("Done.")
    assert 600 < home.library().report("", Filters(from_date="2026-03")).active_s < 750


@pytest.mark.parametrize("form", [("--format", "markdown"), ("--format", "html"), ("--json",), ("--csv",)])
def test_no_form_holds_a_secret_or_the_home_folder(home, week, form):
    text = run("report", *form)
    assert "backoff" in text and KEY not in text and str(home.path) not in text
    assert "<b>" not in text or "--format" not in form


@pytest.mark.parametrize("command", ["list", "stats", "timeline", "report"])
def test_csv_adds_up_and_holds_no_formula(week, command):
    rows = list(csv.DictReader(io.StringIO(run(command, "--csv"))))
    total = json.loads(run("stats", "--json"))["cost_usd"]
    assert sum(float(row["cost_usd"] or 0) for row in rows) == pytest.approx(total)
    cells = [cell for row in rows for cell in row.values()]
    assert not any(cell.startswith("=") for cell in cells)
    assert command in ("stats", "timeline") or any(cell.startswith("'=Add") for cell in cells)


@pytest.mark.parametrize("arguments", ["today --from 3d", "someday", "--csv --json", "-o week.csv"])
def test_wrong_usage_is_refused(home, arguments):
    assert home.run("report", *arguments.split()).returncode == 2


@pytest.mark.parametrize("client", ["claude-code", "codex"])
def test_a_fork_reports_only_its_own_turns(home, client):
    session = home.scribe(client, start=START, branch="retries")
    session.prompt("Add backoff")
    session.edit("hooks.py", None, "wait = 2\n")
    session.shell("git commit -qam Backoff", "")
    session.shell("pytest", "1 failed", failed=True)
    session.reply("The delay doubles now.")
    session.wait(7 * DAY)
    fork = session.fork()
    fork.prompt("Explain jitter")
    fork.reply("It spreads the retries.")
    branch = branch_of(json.loads(run("report", "2026-03-09", "--json")))
    assert (branch["outcomes"], branch["open"]) == ([], [])


def test_info_has_a_session_s_outcomes(week):
    outcomes = json.loads(run("info", week.id, "--json"))["outcomes"]
    assert {each["text"] for each in outcomes} == {"Tests passed: 4 passed", "Committed 45ffe0a: Backoff"}
    assert "Committed 45ffe0a: Backoff · turn 2" in run("info", week.id)
