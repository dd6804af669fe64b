"""Which projects `exclude_projects` hides."""

import hashlib
import os
import posixpath
import re
from collections.abc import Sequence
from fnmatch import fnmatchcase
from string import Template

from sessionbrowser.base.config import Environment, Settings, comparable, is_windows_path
from sessionbrowser.errors import ConfigError
from sessionbrowser.git.checkout import find_checkout

_NOT_UNDERSTOOD = {
    r"\s*$": "it is empty",
    r"(?:.*/)?\.\.?(?:/|$)": "it would depend on the current folder, or leads out of one",
    r"~[^/]": "only ~/ stands for the home folder",
    r"!": "a rule cannot take another back",
    r".*\{.*,.*\}": "braces are not expanded, so give each folder its own rule",
    r"\^|\.\*|.*\$$": "it looks like a regular expression",
    r"[a-z]+://": "it is an address",
    r".*\0": "it holds a null character",
}


def read_rules(settings: Settings, environment: Environment) -> dict[str, list[str]]:
    """Each rule as it was typed, and the patterns that it stands for."""
    settings.refuse_strays("exclude_projects", like="exclud")  # A slip would show what is to be hidden.
    rules = {}
    for typed in settings.strings("exclude_projects"):
        try:
            rules[typed] = _patterns(typed, environment)
        except ValueError as why:
            raise ConfigError(
                f"{settings.file}: the rule {typed!r} in exclude_projects cannot be used: {why}."
                ' Write a folder, like "~/clients/acme", or a pattern, like "*/acme".'
            ) from None
    return rules


def _patterns(typed: str, environment: Environment) -> list[str]:
    rule = Template(typed.strip().replace("\\", "/")).safe_substitute(environment.variables)
    if unset := re.match(r"\$\{?\w+\}?|%\w+%", rule):
        raise ValueError(f"{unset[0]} has no value here")
    rule = rule.replace("\\", "/")  # A variable's value has them too.
    if rule.startswith("~/") or rule == "~":
        rule = environment.path(rule).as_posix()
    elif rule.startswith("/"):  # On Windows it gets no drive, as it may be another machine's folder.
        rule = posixpath.normpath(rule)
    for shape, why in _NOT_UNDERSTOOD.items():
        if re.match(shape, rule):
            raise ValueError(why)
    # A folder is hidden with all that is below it, so `acme/`, `acme/*` and `acme/**` say the same.
    rule = re.sub(r"(?<=[^/*])(?:/\**)+$", "", rule)
    if not re.match(r"[/*]|[A-Za-z]:", rule):
        rule = f"*/{rule}"  # Wherever it is.
    # Clients record a project's real path, and a person may name it through a symlink.
    spellings = [rule, os.path.realpath(rule)] if os.path.isabs(rule) else [rule]
    return list(dict.fromkeys([*spellings, *(each.replace("/**/", "/") for each in spellings)]))


def is_excluded(project: str | None, excluded: Sequence[str]) -> bool:
    """`excluded` are patterns from `read_rules`."""
    if not project or not excluded:
        return False
    folders = {_plain(project), _plain(os.path.realpath(project) if os.path.isabs(project) else project)}
    if checkout := find_checkout(project):  # Its worktrees are the same project, wherever they are.
        folders.add(_plain(str(checkout.repository)))
    patterns = [_plain(each.lower() if is_windows_path(project) else each) for each in excluded]
    return any(
        folder.startswith(pattern) or fnmatchcase(folder, f"{pattern}*")
        for pattern in patterns
        for folder in folders
    )


def rule_named_in(store_path: str, excluded: Sequence[str]) -> str | None:
    """For a session that records no folder. Clients name theirs after its path, with dashes or by a hash."""
    names = [_dashed(name) for name in re.split(r"[/\\]", store_path)[:-1]]
    for rule in excluded:
        hashes = (hashlib.new(kind, os.fsencode(rule), usedforsecurity=False) for kind in ("md5", "sha256"))
        spellings = [_dashed(rule), *(each.hexdigest() for each in hashes)]
        if any(fnmatchcase(name, f"{each}*") for each in spellings for name in names):
            return rule
    return None


def _dashed(path: str) -> str:
    return re.sub(r"(?:[^\w*?]|_)+", "-", f"{path.lower()}/").lstrip("-")


def _plain(path: str) -> str:
    return comparable(path).replace("\\", "/").rstrip("/") + "/"
