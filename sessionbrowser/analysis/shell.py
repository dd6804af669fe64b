"""The programs that a shell command ran. It is only read, never run."""

import posixpath
import re
import shlex
from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

_MOST_READ = 200_000
_MOST_SPLIT = 20_000  # Without its here-documents.
_HEREDOC = r"""<<-?\s*(['"]?)(\w+)\1([^\n]*)\n((?:[^\n]*\n)*?)[ \t]*\2(?=[ \t\r]*(?:[\n)'"]|$))"""
_SUBSTITUTED_HEREDOC = re.compile(rf'"\$\(cat\s+{_HEREDOC}\s*\)"')
_REDIRECTION = re.compile(r"(?<=\s)\d?>&\d|(?<=\s)\d(?=>)")
_SEPARATORS = "();|&\n"
_WRAPPER = re.compile(
    r"(?:(?:\w+=\S*|then|do|else|if|[!{]) "
    r"|(?:sudo|time|env|nohup|nice(?: -n \d+)?|timeout \d+\w?|command(?! -)|npx|uvx|bunx"
    r"|(?:uv|poetry|pipenv|pdm) run|(?:bundle|pnpm) exec|\S*python[\d.]* -m) (?:-\S+ )*)*"
)
_GIT_OPTIONS_WITH_VALUE = ("-C", "-c", "--git-dir", "--work-tree")


class Step(NamedTuple):
    program: str  # With its subcommand, for git and gh: `git commit`, `gh pr create`.
    words: list[str]
    folder: str  # After any `cd` or `git -C`.
    outputs: list[str]  # The files that its output is sent to.
    appends: bool = False  # With `>>`.
    input: str = ""  # Its here-document.

    def has(self, *options: str) -> bool:
        return any(word.partition("=")[0] in options for word in self.words)

    def value(self, short: str, long: str) -> str:
        """What is given for an option: `-m x`, `-am x`, `-mx`, `--message x` or `--message=x`."""
        for word, following in zip(self.words, [*self.words[1:], ""], strict=False):
            if word == long or re.fullmatch(rf"-[a-zA-Z]*{short[1]}", word):
                return following
            if word.startswith(f"{long}="):
                return word.partition("=")[2]
            if attached := re.match(rf"-[a-z]{{0,3}}?{short[1]}(.+)", word, re.DOTALL):
                return attached[1]
        return ""

    def operands(self, *with_value: str) -> list[str]:
        """The words that are neither options nor the values of these."""
        takes_value = re.compile(
            "|".join(o if o[1] == "-" else f"-[a-zA-Z]*{o[1]}" for o in with_value) or "-"
        )
        pairs = zip(["", *self.words], self.words, strict=False)
        return [word for before, word in pairs if word[:1] != "-" and not takes_value.fullmatch(before)]


def steps(command: str, folder: str = "") -> list[Step]:
    """In order. Text in quotes or in a here-document is no step, unless it is given to `sh -c`."""
    found: list[Step] = []
    outer: list[str] = []  # A `cd` in parentheses ends with them.
    for part, separator in _parts(command):
        if step := _named(part._replace(folder=folder)):
            is_shell = step.program in ("sh", "bash", "zsh")
            script = is_shell and (step.value("-c", "--command") or step.input)
            found += steps(script, folder) if script else [step]
            if step.program in ("cd", "pushd"):
                folder = within(folder, step.words[-1] if step.words else "~")
        for mark in separator:
            if mark == "(":
                outer.append(folder)
            elif mark == ")" and outer:
                folder = outer.pop()
    return found


def _parts(command: str) -> Iterator[tuple[Step, str]]:
    """Each step with all its words and no program yet, and the separator after it."""
    documents: dict[str, str] = {}

    def set_aside(found: re.Match[str]) -> str:
        documents[name := f"here-document-{len(documents)}"] = found[4]
        return f" < {name} {found[3]}"

    text = _SUBSTITUTED_HEREDOC.sub(lambda found: shlex.quote(found[4].rstrip()), command[:_MOST_READ])
    text = re.sub(_HEREDOC, set_aside, text)[:_MOST_SPLIT].replace("\\\n", " ")
    lexer = shlex.shlex(
        _REDIRECTION.sub("", re.sub(r"(?m)^[ \t]*#.*", "", text)),
        posix=True,
        punctuation_chars=_SEPARATORS + "<>",
    )
    lexer.whitespace, lexer.whitespace_split, lexer.commenters = " \t\r", True, ""
    step = Step("", [], "", [])
    with suppress(ValueError):  # An open quote: what came before it still counts.
        for word in lexer:
            if word and not word.strip(_SEPARATORS):
                yield step, word
                step = Step("", [], "", [])
            elif word == "<":
                step = step._replace(input=documents.get(lexer.get_token() or "", ""))
            elif word in (">", ">>", "&>"):
                step.outputs.extend(filter(None, [lexer.get_token()]))
                step = step._replace(appends=word == ">>")
            else:
                step.words.append(word)
    yield step, ""


def _named(step: Step) -> Step | None:
    """With its program, past anything that only starts it: `sudo`, `timeout 60`, `uv run`."""
    wrapper = _WRAPPER.match("".join(re.sub(r"\s", "_", word) + " " for word in step.words[:20]))
    words, folder = step.words[wrapper[0].count(" ") if wrapper else 0 :], step.folder
    if not words:
        return None
    program, words = re.split(r"[/\\]", words[0])[-1].removesuffix(".exe"), words[1:]
    while program == "git" and words and words[0].startswith("-"):
        folder = within(folder, words[1]) if words[0] == "-C" and words[1:] else folder
        words = words[2 if words[0] in _GIT_OPTIONS_WITH_VALUE else 1 :]
    depth = {"git": 1, "gh": 2, "glab": 2}.get(program, 0)
    return step._replace(program=" ".join([program, *words[:depth]]), words=words[depth:], folder=folder)


def within(folder: str, path: str) -> str:
    """Where `path` leads from `folder`. A `~` or a variable in it stays as it was typed."""
    if path.startswith(("~", "$")) or path[1:2] == ":":
        return path
    return posixpath.normpath(posixpath.join(folder, path))
