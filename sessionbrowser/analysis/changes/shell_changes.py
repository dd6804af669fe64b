"""Shell commands that change files. No client records them as edits, so no diff shows them."""

import re
from collections.abc import Iterable, Iterator

from sessionbrowser.analysis.shell import Step, within
from sessionbrowser.analysis.shell_runs import ShellRun
from sessionbrowser.analysis.state.failures import was_refused
from sessionbrowser.base.text import one_line
from sessionbrowser.model import FileEdit
from sessionbrowser.model.git.snapshot import ShellChange
from sessionbrowser.model.transcript import project_path

# Most commands only look, and need no parsing.
_MAY_CHANGE = re.compile(
    r">(?!&|\s*/dev/)|\s-[\w-]*i|\b(rm|mv|cp|ln|rmdir|unlink|touch|tee|truncate|rsync|install|i|patch|unzip"
    r"|black|isort|chmod|format|\w*fmt|fix|write\w*|open|delete|add|remove|uninstall|update|apply|clean|stash"
    r"|restore|reset|checkout)\b"
)
_ON_NAMED_FILES = re.compile(r"(git )?(rm|mv) |(rmdir|unlink|touch|tee|truncate|cp|ln|rsync|install) ")
_ON_OTHER_FILES = re.compile(
    r"(g?sed|perl|clang-format) (.* )?(-[Eanprsuz0-9]*i|--in-place)"
    r"|(patch|unzip|black|isort|rustfmt|chmod|ruff format) "
    r"|xargs (.* )?(rm|sed -i)|(cargo|go|terraform|deno) fmt "
    r"|.* --(fix|write) |gofmt (.* )?-w |find .* -(delete|exec (rm|mv|sed -i)) "
    r"|(npm|pnpm|yarn|bun|uv|poetry|cargo) (add|remove|uninstall|update|(install|i) [^-])"
    r"|git (apply|clean|stash (?!list|show)|restore (?!--staged )|reset .*--hard|checkout (.* )?(--|\.) )"
)
_WRITING_CODE = re.compile(r"""write_(text|bytes)\(|writeFile|open\([^)\n]*,\s*['"][wa]""")
_INTERPRETERS = re.compile(r"python[\d.]*|node|ruby")


def shell_changes(runs: Iterable[tuple[ShellRun, int]], project: str | None) -> Iterator[ShellChange]:
    """Each run comes with the turn to report. A change that stays outside the project is left out."""
    for run, turn in runs:
        if not _MAY_CHANGE.search(run.script) or (run.message.failed and len(run.steps) == 1):
            continue
        for step in run.steps:
            named, others = _targets(step)
            paths = [
                project_path(whole, project) for p in named if (whole := within(step.folder, p))[0] != "~"
            ]
            inside = [path for path in paths if not path.startswith("/") or path == project]
            if inside or others:
                words = [step.program, *step.words, *(f"> {path}" for path in step.outputs)]
                yield ShellChange(one_line(" ".join(words), 200), turn, run.started, () if others else inside)


def here_document_edits(run: ShellRun) -> Iterator[FileEdit]:
    """What `cat > file <<EOF` or `tee` wrote."""
    for step in run.steps if "<<" in run.script else ():
        is_refused = run.message.failed and (len(run.steps) == 1 or was_refused(run.message))
        is_plain = step.program == "tee" or (step.program == "cat" and not step.words)
        for target in (*step.operands(), *step.outputs) if step.input and is_plain and not is_refused else ():
            path = within(step.folder, target)
            if step.appends or step.has("-a", "--append"):
                patch = "".join(f"+{line}\n" for line in step.input.splitlines())
                yield FileEdit(path, "update", patch=f"@@\n{patch}", exact=False)
            else:
                yield FileEdit(path, "write", after=step.input)


def _targets(step: Step) -> tuple[list[str], bool]:
    """The files that it names as those to change, and whether it may change others."""
    line = " ".join([step.program, *step.words, ""])[:2_000].replace("\n", " ")
    if step.has("--check", "--diff", "--dry-run", "--help", "--version", "--cached"):
        return step.outputs, False
    if _ON_NAMED_FILES.match(line):
        named = step.operands()
        is_copy = step.program in ("cp", "ln", "rsync", "install")
        return [*(named[-1:] if is_copy else named), *step.outputs], not named
    if _INTERPRETERS.fullmatch(step.program):
        return step.outputs, any(map(_WRITING_CODE.search, [line, step.input]))
    return step.outputs, bool(_ON_OTHER_FILES.match(line))
