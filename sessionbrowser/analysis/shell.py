"""The programs that a shell command ran. It is only read, never run."""

import posixpath
import re
import shlex
from contextlib import suppress
from typing import NamedTuple

_MOST_READ = 20_000
_HEREDOC = r"""<<-?\s*(['"]?)(\w+)\1([^\n]*)\n(.*?)\n\s*\2\b"""
_SUBSTITUTED_HEREDOC = re.compile(rf'"\$\(cat\s+{_HEREDOC}\s*\)"', re.DOTALL)
_REDIRECTION = re.compile(r"(?<=\s)\d?>&\d|(?<=\s)\d(?=>)")
_SEPARATORS = "();|&\n"
_PREFIX = re.compile(r"\w+=.*|sudo|time|env|command|then|do|else|if|[!{]", re.DOTALL)
_GIT_OPTIONS_WITH_VALUE = ("-C", "-c", "--git-dir", "--work-tree")


class Step(NamedTuple):
    program: str  # With its subcommand, for git and gh: `git commit`, `gh pr create`.
    words: list[str]
    folder: str  # After any `cd` or `git -C`.
    outputs: list[str]  # The files that its output is sent to.

    def has(self, *options: str) -> bool:
        return any(word.partition("=")[0] in options for word in self.words)

    def value(self, short: str, long: str) -> str:
        """What is given for an option: `-m x`, `-am x`, `--message x` or `--message=x`."""
        for word, following in zip(self.words, [*self.words[1:], ""], strict=False):
            if word == long or re.fullmatch(rf"-[a-zA-Z]*{short[1]}", word):
                return following
            if word.startswith(f"{long}="):
                return word.partition("=")[2]
        return ""

    def operands(self, *with_value: str) -> list[str]:
        """The words that are neither options nor the values of these."""
        takes_value = re.compile(
            "|".join(o if o[1] == "-" else f"-[a-zA-Z]*{o[1]}" for o in with_value) or "-"
        )
        pairs = zip(["", *self.words], self.words, strict=False)
        return [word for before, word in pairs if word[:1] != "-" and not takes_value.fullmatch(before)]


def steps(command: str, folder: str = "") -> list[Step]:
    """In order. Text in quotes or in a here-document is no step."""
    text = _SUBSTITUTED_HEREDOC.sub(lambda found: shlex.quote(found[4]), command[:_MOST_READ])
    text = re.sub(_HEREDOC, r"\3", text, flags=re.DOTALL).replace("\\\n", " ")
    lexer = shlex.shlex(
        _REDIRECTION.sub("", re.sub(r"(?m)^\s*#.*", "", text)),
        posix=True,
        punctuation_chars=_SEPARATORS + "<>",
    )
    lexer.whitespace, lexer.whitespace_split, lexer.commenters = " \t\r", True, ""
    parts: list[tuple[list[str], list[str]]] = [([], [])]
    with suppress(ValueError):  # An open quote: what came before it still counts.
        for word in lexer:
            words, outputs = parts[-1]
            if word and not word.strip(_SEPARATORS):
                parts.append(([], []))
            elif word in (">", ">>", "<", "&>"):
                if (target := lexer.get_token()) and word != "<":
                    outputs.append(target)
            elif words or not _PREFIX.fullmatch(word):
                words.append(word)
    found = []
    for words, outputs in parts:
        if words:
            found.append(_step(words, folder, outputs))
            if words[0] in ("cd", "pushd"):
                folder = within(folder, words[-1] if words[1:] else "~")
    return found


def here_documents(command: str) -> list[str]:
    return [found[4] for found in re.finditer(_HEREDOC, command[:_MOST_READ], re.DOTALL)]


def within(folder: str, path: str) -> str:
    """Where `path` leads from `folder`. A `~` or a variable in it stays as it was typed."""
    if path.startswith(("~", "$")) or path[1:2] == ":":
        return path
    return posixpath.normpath(posixpath.join(folder, path))


def _step(words: list[str], folder: str, outputs: list[str]) -> Step:
    program, words = re.split(r"[/\\]", words[0])[-1].removesuffix(".exe"), words[1:]
    while program == "git" and words and words[0].startswith("-"):
        folder = within(folder, words[1]) if words[0] == "-C" and words[1:] else folder
        words = words[2 if words[0] in _GIT_OPTIONS_WITH_VALUE else 1 :]
    depth = {"git": 1, "gh": 2, "glab": 2}.get(program, 0)
    return Step(" ".join([program, *words[:depth]]), words[depth:], folder, outputs)
