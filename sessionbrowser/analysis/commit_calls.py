"""The commits that a session's shell commands made, and the pull requests that it opened."""

import re
from collections.abc import Iterable, Iterator, Sequence

from sessionbrowser.analysis.shell import Step
from sessionbrowser.analysis.shell_runs import ShellRun
from sessionbrowser.model import Transcript
from sessionbrowser.model.git.commits import Commit, PullRequest

OPENS_REQUEST = ("gh pr create", "glab mr create")
_MAY_COMMIT = re.compile("commit|revert|cherry-pick|merge")
PRINTED_COMMIT = re.compile(r"^\[[^\]\n]+ ([0-9a-f]{4,64})\] ?(.*?)\r?$", re.MULTILINE)
_NOTHING_DONE = re.compile(r"^(nothing (added )?to commit|no changes added to commit)", re.MULTILINE)
_REQUEST_URL = re.compile(r"https?://[\w.:-]+(?:/[\w.~-]+)+/(?:pulls?|merge_requests|pull-requests)/\d+")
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
    steps, printed = committing_steps(run), PRINTED_COMMIT.findall(run.message.output)
    if not steps:
        return []
    made = []
    for hash, subject in printed:
        made += [each for each in commits if each.hash.startswith(hash)] or _nearest(run, commits, subject)
    # The exit status is that of the last command, such as a push after the commit.
    has_failed = (run.message.failed and steps[-1] is run.steps[-1]) or _NOTHING_DONE.match(
        run.message.output
    )
    if len(printed) < len(steps) and not has_failed:
        for step in steps:
            subject = subject_of(step)
            if subject and not (re.search(r"\$[({\w]|`", subject) and "'" not in run.script):
                made += _nearest(run, commits, subject)
            elif not run.message.failed:
                made += _only_one_during(run, commits, merge=step.program == "git merge")
    twins = {(commit.authored, commit.subject) for commit in made}
    return [commit for commit in commits if (commit.authored, commit.subject) in twins]


def subject_of(step: Step) -> str:
    """Empty if the command does not spell it out."""
    message = step.input if step.value("-F", "--file") == "-" else step.value("-m", "--message")
    return " ".join(line.strip() for line in re.split(r"\n\s*\n", message.strip())[0].splitlines())


def _nearest(run: ShellRun, commits: Iterable[Commit], subject: str) -> list[Commit]:
    def distance(commit: Commit) -> float:
        return min(abs(time - run.started) for time in (commit.authored, commit.committed))

    slack = 2 if run.message.failed else _SLACK
    start, end = run.started - slack, run.ended + slack
    alike = (commit for commit in commits if commit.subject == subject)
    near = [each for each in alike if start <= each.authored <= end or start <= each.committed <= end]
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
        if "create" in run.script and any(step.program in OPENS_REQUEST for step in run.steps)
    ]
    calls = transcript.calls()
    answers += transcript.load(at for at in calls if _REQUEST_TOOL.search(calls[at].name))
    return (PullRequest(url, message.turn) for message in answers for url in opened_requests(message.output))


def opened_requests(output: str) -> list[str]:
    """The links that a command to open one printed. It prints one too if that was there already."""
    urls = _REQUEST_URL.findall(re.sub(r"already exists[^\n]*\s*\S+", "", output))
    return [url for url in dict.fromkeys(urls) if "//api." not in url and "/api/" not in url]
