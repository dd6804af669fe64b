"""Which failures are still open. Most failed calls are an agent feeling its way, and never count."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from sessionbrowser.analysis.shell import steps
from sessionbrowser.analysis.state.prose import hide_secrets, shorten
from sessionbrowser.model import Message
from sessionbrowser.model.tools.failures import error_line

# How many more turns a failure of each kind stays open if nothing settles it.
_LIFE = {"check": 25, "command": 5, "edit": 1, "request": 1}
_MOST_OPEN = 8
_PROBES = re.compile(
    r"cd|ls|cat|head|tail|[ef]?grep|rg|ag|find|fd|which|type|command|test|\[+|diff|cmp|echo|printf|sleep"
    r"|wc|sed|awk|stat|file|pgrep|pkill|kill|lsof|ps|true|false|sort|uniq|tee|tr|cut|xargs|jq|pwd|export"
    r"|source|set|tree|nl|exit"
    r"|for|do|done|if|then|else|fi|git (?:diff|grep|log|show|status|rev-parse|check-ignore|ls-files|add)"
)
_WITH_SUBCOMMANDS = re.compile(
    r"go|cargo|npm|pnpm|yarn|bun|make|just|docker|dotnet|mvn|gradlew?|swift|uv|pip|python[\d.]*|node|(?:ba)?sh"
)
_TESTS = re.compile(r"\b(?:pytest|unittest|jest|vitest|mocha|rspec|phpunit|tox|ctest|tests?)\b")
_CHECKS = re.compile(
    r"\b(?:build|check|lint|typecheck|compile|vet|clippy|tsc|tsgo|mypy|pyright|ty|ruff"
    r"|eslint|flake8|make|gcc|javac)\b"
)
_NO_FAULT = re.compile(
    r"(?i)doesn't want to proceed"
    r"|(?:rejected|denied|cancell?ed|aborted|interrupted|declined) by (?:the )?user"
    r"|user (?:rejected|denied|cancell?ed|declined|dismissed)|request interrupted"
    r"|(?:command|operation|execution) (?:was )?(?:aborted|cancell?ed)"
    r"|<tool_use_error>(?:Blocked|Cancelled|Sibling)|requires approval|approval policy"
    r"|permission to use|requested permissions"
)
_FAILED_ANYWAY = re.compile(
    r"(?m)^(?:FAILED |--- FAIL|FAIL\b)|\b[1-9]\d* failed\b|\berror(?: TS\d+|\[E\d+\]):"
)


@dataclass(slots=True)
class Failure:
    kind: str
    text: str
    turn: int
    subject: str = ""  # The command, or the file.
    programs: Sequence[str] = ()
    targets: Sequence[str] = ()
    edited_since: bool = False


@dataclass(frozen=True, slots=True)
class Command:
    text: str
    programs: list[str]  # Every way of running tests is `test`.
    targets: list[str]

    @property
    def checks(self) -> bool:
        return any(program == "test" or _CHECKS.search(program) for program in self.programs)

    @property
    def subject(self) -> str:
        return shorten(re.sub(r"^cd \S+ && | 2>&1", "", hide_secrets(self.text)), 100)


def went_wrong(message: Message) -> bool:
    return message.failed or bool(_FAILED_ANYWAY.search(message.output[-4_000:]))


def was_refused(message: Message) -> bool:
    return went_wrong(message) and bool(_NO_FAULT.search(message.output[:400] + message.output[-200:]))


def read_command(text: str) -> Command:
    programs, targets = list[str](), list[str]()
    for step in steps(text):
        program = step.program
        arguments = [word for word in step.operands("-c", "-e") if word != "run" and len(word.split()) == 1]
        if arguments and _WITH_SUBCOMMANDS.fullmatch(program):
            program = f"{program.rstrip('0123456789.')} {arguments.pop(0).rpartition('/')[2]}"
        if re.search(r"\w", program) and not _PROBES.fullmatch(program):
            programs.append("test" if _TESTS.search(program.replace("_", " ")) else program)
            targets += (word.removeprefix("./") for word in arguments if re.search(r"\w/|\w\.[a-z]", word))
    return Command(text, programs, targets[:10])


def after_command(open_: list[Failure], command: Command, message: Message) -> list[Failure]:
    """`message` needs its output only if the call failed, or if a pipe may hide that a check did."""
    others = [failure for failure in open_ if not _runs_again(command, failure)]
    if not went_wrong(message):
        return others
    known = read_command(hide_secrets(command.text))
    kind = "check" if command.checks else "command"
    cause = cause_in(message.output) or "Failed"
    failure = Failure(kind, cause, message.turn, command.subject, known.programs, known.targets)
    return [*(other for other in others if other.text != failure.text), failure][-_MOST_OPEN:]


def _runs_again(command: Command, failure: Failure) -> bool:
    if not set(command.programs) & set(failure.programs):
        return False
    pairs = [(new, old) for new in command.targets for old in failure.targets]
    return not pairs or any(new.rstrip("./") in old or old.rstrip("./") in new for new, old in pairs)


def after_failed_edit(open_: list[Failure], path: str, message: Message) -> list[Failure]:
    if _NO_FAULT.search(message.output[:400]):
        return open_
    failure = Failure("edit", cause_in(message.output) or "The edit failed", message.turn, hide_secrets(path))
    return [*(each for each in open_ if each.subject != failure.subject), failure][-_MOST_OPEN:]


def after_edit(open_: list[Failure], paths: list[str]) -> list[Failure]:
    """A check stays open until it passes. A one-off command is closed by an edit to a file that it names."""
    for failure in open_:
        failure.edited_since = True
    names = {path.rpartition("/")[2] for path in paths}
    return [failure for failure in open_ if not any(_is_closed_by_edit(failure, name) for name in names)]


def _is_closed_by_edit(failure: Failure, name: str) -> bool:
    if failure.kind == "edit":
        return failure.subject.rpartition("/")[2] == name
    return failure.kind == "command" and (name.rpartition(".")[0] or name) in failure.subject + failure.text


def still_open(open_: list[Failure], turn: int, *, said_fixed: bool) -> list[Failure]:
    """At the end of a turn. A claim of a fix counts only if something was done about the failure."""
    return [
        failure
        for failure in open_
        if turn - failure.turn <= _LIFE[failure.kind]
        and not (said_fixed and (failure.edited_since or failure.kind == "edit"))
    ]


def cause_in(output: str) -> str:
    return shorten(error_line(hide_secrets(output[-200_000:])), 200)
