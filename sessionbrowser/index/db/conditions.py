"""What can be asked of a session, each as a `Where`."""

import math
import posixpath
from collections.abc import Iterable

from sessionbrowser.base.text import fold
from sessionbrowser.index.db.schema import QUARTER
from sessionbrowser.index.db.sessions import Where, among, any_of, where
from sessionbrowser.model import Session
from sessionbrowser.model.annotations import path_key
from sessionbrowser.model.filters import Bound

SUBAGENT = Where("relation IS 'subagent'")
PUT_AWAY = Where("archived OR hidden")
USUAL = ~(SUBAGENT | PUT_AWAY)  # What `list` shows without `--all`.

_AMOUNTS = {"turns": "turns", "cost": "cost_usd", "tokens": "tokens"}
_FLAGS = ("pinned", "kept", "archived", "hidden", "throwaway")
_LAST_CHARACTER = "\U0010ffff"


def one_of(keys: Iterable[str]) -> Where:
    """The sessions with these keys. Anything that is known outside the index becomes a filter this way."""
    return among("key", keys)


def starts(column: str, start: str) -> Where:
    return where(f"{column} >= ? AND {column} < ?", start, start + _LAST_CHARACTER)


def equals(column: str, text: str) -> Where:
    """But for case and accents, as in `holds`."""
    return where(f"fold({column}) = ?", fold(text))


def holds(column: str, part: str) -> Where:
    return where(f"instr(fold({column}), ?)", fold(part))


def in_state(name: str) -> Where:
    return Where(name) if name in _FLAGS else where("relation = ?", name)


def tagged(tag: str) -> Where:
    return where("EXISTS (SELECT 1 FROM json_each(tags) WHERE fold(value) = ?)", fold(tag))


def titled(word: str) -> Where:
    """Its title or one of its tags holds the word."""
    return where("instr(folded_title, ?)", fold(word))


def used_model(part: str) -> Where:
    return where("EXISTS (SELECT 1 FROM json_each(models) WHERE instr(fold(value), ?))", fold(part))


def compared(name: str, bound: Bound) -> Where:
    return where(f"{_AMOUNTS[name]} {bound.operator} ?", bound.amount)


def children_of(parent: Session) -> Where:
    return where("parent_key = ?", f"{parent.client}:{parent.id}")


def below(folders: Iterable[str]) -> Where:
    """It ran in or below one of these folders, or in a worktree of a repository that is there."""
    keys = set(map(path_key, folders))
    return any_of(starts(column, key) for key in keys for column in ("project_key", "repository_key"))


def in_repository(repository: str) -> Where:
    return where("repository_key = ?", path_key(repository))


def edited(paths: Iterable[str]) -> Where:
    """It changed the file at one of these absolute paths, or a file below it."""
    return _with_edit(any_of(starts("path", path_key(path)) for path in paths))


def edited_in(repository: str, relative: str) -> Where:
    """The same for a path from the top of a repository, in whichever of its worktrees."""
    inside = starts("relative", path_key(posixpath.normpath(f"/{relative}"))) & Where("relative != path")
    return in_repository(repository) & _with_edit(inside)


def edited_like(part: str) -> Where:
    """`part` is in the path of a file that it changed, taken from the top, with a slash at each end."""
    return _with_edit(where("instr(relative, ?)", part))


def edited_name(name: str) -> Where:
    """It changed a file of this name, in any folder."""
    return _with_edit(where("name = ?", path_key(name).rstrip("/")))


def _with_edit(edit: Where) -> Where:
    return Where(f"number IN (SELECT session FROM edits WHERE {edit.sql})", edit.values)


def active_between(since: float | None, until: float | None) -> Where:
    """It has a message in the period. One that spans all of it may have lain idle."""
    start, end = _period(since, until)
    sql = """updated >= ? AND created <= ? AND (updated <= ? OR created >= ? OR EXISTS (
        SELECT 1 FROM contents, json_each(seconds) WHERE session = number AND value BETWEEN ? AND ?))"""
    return where(sql, start, end, end, start, math.floor(start), end)


def requested_between(since: float | None, until: float | None) -> Where:
    """A request that counts for it falls in the period. The rollup is asked first, as it is small."""
    start, end = _period(since, until)
    sql = """EXISTS (SELECT 1 FROM usage WHERE session = number AND quarter BETWEEN ? AND ?)
        AND EXISTS (SELECT 1 FROM requests WHERE session = number AND NOT lost AND time BETWEEN ? AND ?)"""
    return where(sql, start // QUARTER, end // QUARTER, start, end)


def _period(since: float | None, until: float | None) -> tuple[float, float]:
    return (0.0 if since is None else since), (1e13 if until is None else until)
