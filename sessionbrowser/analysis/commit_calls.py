"""The commits that a session's shell commands made, and the pull requests that it opened."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Sequence

from sessionbrowser.analysis.shell import Step, here_documents
from sessionbrowser.analysis.shell_runs import ShellRun
from sessionbrowser.model import Kind, Transcript
from sessionbrowser.model.git.commits import Commit, PullRequest

_MAY_COMMIT = re.compile("commit|revert|cherry-pick|merge")
_PRINTED = re.compile(r"^\[[^\]\n]+ ([0-9a-f]{4,64})\] ?(.*?)\r?$", re.MULTILINE)
_NOTHING_DONE = re.compile(r"^(nothing (added )?to commit|no changes added to commit)", re.MULTILINE)
_REQUEST_URL = re.compile(r"https://[\w.:-]+(?:/[\w.~-]+)+/(?:pulls?|merge_requests|pull-requests)/\d+")
_REQUEST_TOOL = re.compile(r"(?i)create_?(pull|merge)_?request$")
_SLACK = 60  # Seconds between a transcript's clock and a commit with the very same subject.


def committing_steps(run: ShellRun) -> list[Step]:
    return [
        step
        for step in (run.steps if _MAY_COMMIT.search(run.script) else ())
        if step.program in ("git commit", "git revert", "git cherry-pick", "git merge")
        and not step.has("--dry-run", "--help", "--abort", "--no-commit", "--squash")
    ]


def commits_made(run: ShellRun, commits: Sequence[Commit]) -> list[Commit]:
    """Which of `commits` the run made, with the copies that a rebase or an amendment put in their place."""
    steps, printed = committing_steps(run), _PRINTED.findall(run.output)
    if not steps:
        return []
    made = []
    for hash, subject in printed:
        made += [each for each in commits if each.hash.startswith(hash)] or _nearest(run, commits, [subject])
    # The exit status is that of the last command, such as a push after the commit.
    has_failed = (run.failed and steps[-1] is run.steps[-1]) or _NOTHING_DONE.match(run.output)
    if len(printed) < len(steps) and not has_failed:
        for step in steps:
            if subjects := _subjects(step, run.script):
                made += _nearest(run, commits, subjects)
            elif not run.failed:
                made += _only_one_during(run, commits, merge=step.program == "git merge")
    twins = {(commit.authored, commit.subject) for commit in made}
    return [commit for commit in commits if (commit.authored, commit.subject) in twins]


def _subjects(step: Step, script: str) -> list[str]:
    """What the subject may be. Nothing if the command does not spell it out."""
    if message := step.value("-m", "--message"):
        return (
            [] if re.search(r"\$[({\w]|`", _subject(message)) and "'" not in script else [_subject(message)]
        )
    return [_subject(text) for text in here_documents(script)] if step.value("-F", "--file") == "-" else []


def _subject(message: str) -> str:
    return " ".join(line.strip() for line in re.split(r"\n\s*\n", message.strip())[0].splitlines())


def _nearest(run: ShellRun, commits: Iterable[Commit], subjects: Sequence[str]) -> list[Commit]:
    def distance(commit: Commit) -> float:
        return min(abs(time - run.started) for time in (commit.authored, commit.committed))

    slack = 2 if run.failed else _SLACK
    near = [
        commit
        for commit in commits
        if commit.subject in subjects
        and any(
            run.started - slack <= time <= run.ended + slack for time in (commit.authored, commit.committed)
        )
    ]
    return sorted(near, key=distance)[:1]


def _only_one_during(run: ShellRun, commits: Iterable[Commit], merge: bool) -> list[Commit]:
    """With nothing but the time to go by, the time must be exact."""
    start, end = run.started - 2, min(run.ended, run.started + _SLACK) + 1
    during = [each for each in commits if start <= each.committed <= end and merge <= (len(each.parents) > 1)]
    return during if len(during) == 1 else []


def pull_requests(transcript: Transcript, runs: Iterable[ShellRun]) -> Iterator[PullRequest]:
    """Those that it opened, not those that it only looked at."""
    answers = [
        run.message
        for run in runs
        if "create" in run.script
        and any(step.program in ("gh pr create", "glab mr create") for step in run.steps)
    ]
    tools = {position: transcript.peek(position).tool for position in transcript.positions([Kind.TOOL])}
    answers += transcript.load(at for at, tool in tools.items() if tool and _REQUEST_TOOL.search(tool.name))
    for message in answers:
        urls = _REQUEST_URL.findall((message.tool and message.tool.output) or "")
        pages = [url for url in urls if "//api." not in url and "/api/" not in url]
        yield from (PullRequest(url, message.turn) for url in dict.fromkeys(pages))
