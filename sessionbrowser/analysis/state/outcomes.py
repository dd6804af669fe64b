"""What came of a shell call: a commit, push, tag, pull request or release, or a run of the tests.

A pipe hides a failure, and a failed call may have got half way, so the output has the last word.
"""

import re
from collections.abc import Callable, Iterator

from sessionbrowser.analysis.commit_calls import OPENS_REQUEST, PRINTED_COMMIT, opened_requests, subject_of
from sessionbrowser.analysis.shell import Step, steps
from sessionbrowser.analysis.state.prose import hide_secrets, safe_text
from sessionbrowser.model import Message
from sessionbrowser.model.state.working_state import Outcome

MAY_HAVE_OUTCOME = re.compile(r"\b(?:commit|push|tag|gh|glab|publish|upload|version)\b")
_NOT_COMMITTED = re.compile(
    r"nothing (?:added )?to commit|no changes added|(?:hook|script) failed|(?m:^fatal: )"
)
_PUSHED = re.compile(
    r"(?m)^[ *+]*(?:\[new (?:tag|branch|reference)\]|[0-9a-f]{7,}\.\.+[0-9a-f]{7,}) +\S+ +-> +(\S+)"
)
_NOT_PUSHED = re.compile(r"rejected\]|Everything up-to-date|(?m:^(?:fatal|error): )")
_ERROR = re.compile(r"(?im)^(?:fatal|error)\b|^npm (?:ERR!|error)|already exists|\bfailed\b")
_TEST_COUNT = re.compile(r"\b(\d+) (passed|passing|failed|failing|errors?|failures?|skipped)\b")
_PUBLISHERS = ("npm", "pnpm", "yarn", "bun", "cargo", "uv", "poetry", "hatch", "twine")
_LENGTH = 160

# A step, the call's output, and whether the call succeeded, to a sentence for each thing that it did.
_Rule = Callable[[Step, str, bool], list[str]]


def of_command(command: str, message: Message) -> Iterator[Outcome]:
    output, succeeded = message.output, not message.failed
    found: list[tuple[str, str]] = []
    for step in reversed(steps(command)):
        kind, rule = _RULES.get(step.program, ("", None))
        if rule and not step.has("--dry-run", "--help", "-h"):
            texts = rule(step, output, succeeded)
            found[:0] = [(kind, text) for text in texts]
            if texts and ";" not in command:  # The steps before it worked, or it would not have run.
                succeeded = True
    for kind, text in dict.fromkeys(found):
        yield Outcome(safe_text(text, _LENGTH), message.turn, kind=kind, time=message.time)


def of_tests(subject: str, message: Message, failed: bool) -> Outcome:
    output = hide_secrets(message.output[-4_000:])
    counts = next(filter(None, map(_TEST_COUNT.findall, reversed(output.split("\n")))), [])
    summary = ", ".join(f"{count} {what}" for count, what in counts if int(count))
    failed = failed or bool(re.search("fail|error", summary))
    text = f"Tests {'failed' if failed else 'passed'}{f': {summary}' * bool(summary)}"
    return Outcome(text, message.turn, subject, kind="tests", time=message.time)


def _commit(step: Step, output: str, succeeded: bool) -> list[str]:
    subject = subject_of(step)
    verb = "Amended" if step.has("--amend") else "Committed"
    printed = PRINTED_COMMIT.findall(output)
    if own := [each for each in printed if each[1].strip() == subject] or printed[:1]:
        return [f"{verb} {hash[:7]}: {line.strip()}" for hash, line in own]
    return [f"{verb}: {subject}".rstrip(": ")] * (succeeded and not _NOT_COMMITTED.search(output))


def _push(step: Step, output: str, succeeded: bool) -> list[str]:
    remote, *named = step.operands("-o", "--push-option") or [""]
    if step.has("-n", "-d", "--delete"):
        return []
    pushed = _PUSHED.findall(output)
    if not pushed and (not succeeded or _NOT_PUSHED.search(output)):
        return []
    names = ", ".join(pushed or named or ["tags"] * step.has("--tags"))
    verb = "Force-pushed" if step.has("-f", "--force", "--force-with-lease") else "Pushed"
    return [" ".join(filter(None, (verb, names, remote and f"to {remote}")))]


def _tag(step: Step, output: str, succeeded: bool) -> list[str]:
    names = step.operands("-m", "--message", "-F", "-u", "--sort", "--format")
    only_reads = step.has("-l", "--list", "-n", "-v", "--contains", "--points-at", "--merged", "--no-merged")
    if not names or only_reads or not succeeded or f"tag '{names[0]}' already exists" in output:
        return []
    return [f"{'Deleted the tag' if step.has('-d', '--delete') else 'Tagged'} {names[0]}"]


def _opened(step: Step, output: str, succeeded: bool) -> list[str]:
    links = opened_requests(output)[-1:]
    title = step.value("-t", "--title")
    return [f"Opened {link}{f': {title}' * bool(title)}" for link in links]


def _merged(step: Step, output: str, succeeded: bool) -> list[str]:
    if not succeeded or step.has("--auto", "--disable-auto") or _ERROR.search(output):
        return []
    named = step.operands("-b", "-t", "-R", "--body", "--subject", "--repo")[:1]
    return [" ".join(["Merged the pull request", *named])]


def _released(step: Step, output: str, succeeded: bool) -> list[str]:
    names = step.operands("-t", "-n", "-F", "-R", "--title", "--notes", "--notes-file", "--repo")
    return [f"Released {name}" for name in names[:1] if succeeded and not _ERROR.search(output)]


def _published(step: Step, output: str, succeeded: bool) -> list[str]:
    action = [word for word in step.operands() if word != "run"][:1]
    if not succeeded or _ERROR.search(output):
        return []
    if action in (["publish"], ["upload"]):
        return [f"Published with {step.program}"]
    tags = (step.program, action) == ("npm", ["version"]) and not step.has("--no-git-tag-version")
    return [f"Set the version {version}" for version in re.findall(r"(?m)^v\d+\.\S+$", output)[:1] if tags]


_RULES: dict[str, tuple[str, _Rule]] = {
    "git commit": ("commit", _commit),
    "git push": ("push", _push),
    "git tag": ("tag", _tag),
    **dict.fromkeys(OPENS_REQUEST, ("pull_request", _opened)),
    **dict.fromkeys(("gh pr merge", "glab mr merge"), ("pull_request", _merged)),
    **dict.fromkeys(("gh release create", "glab release create"), ("release", _released)),
    **dict.fromkeys(_PUBLISHERS, ("release", _published)),
}
