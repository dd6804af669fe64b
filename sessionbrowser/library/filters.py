"""Flags and `name:value` filters, as one `Where`. They mean the same, so both end up here."""

import os
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

from sessionbrowser.base import dates
from sessionbrowser.base.text import fold
from sessionbrowser.errors import UsageError
from sessionbrowser.git.checkout import project_checkout
from sessionbrowser.index.db import conditions
from sessionbrowser.index.db.sessions import EVERYTHING, Where, all_of, among, any_of, where
from sessionbrowser.library.workspace import Workspace
from sessionbrowser.model.annotations import path_key
from sessionbrowser.model.filters import AMOUNTS, LIVE_STATES, Condition, bounds
from sessionbrowser.model.search import Filters

_FLAGS = ("client", "agent", "model", "project", "tag", "file", "commit")
_ALTERNATIVES = ("client", "agent", "model", "project", "branch", "machine")  # Given twice, either will do.


class Scope(NamedTuple):
    where: Where = EVERYTHING  # For a list or a search: with dates, the sessions with a message then.
    counted: Where = EVERYTHING  # For totals, which also count a rewound request, or one past midnight.
    since: float | None = None
    until: float | None = None
    models: Sequence[str] = ()  # The `model` filters, each a lower-case part of a model's name.


def scope(workspace: Workspace, filters: Filters | None, inline: Sequence[Condition] = ()) -> Scope:
    filters = filters or Filters()
    if filters.client and (why := why_no_client(workspace, filters.client)):
        raise UsageError(why)
    flags = [Condition(name, value) for name in _FLAGS if (value := getattr(filters, name))]
    wanted = [condition for condition in inline if not condition.negated]
    parts = [_where(workspace, flag, is_flag=True) for flag in flags]
    parts += [~_where(workspace, condition) for condition in inline if condition.negated]
    parts += [_where(workspace, each) for each in wanted if each.name not in (*_ALTERNATIVES, "date")]
    for name in _ALTERNATIVES:
        if either := [_where(workspace, condition) for condition in wanted if condition.name == name]:
            parts.append(any_of(either))
    chosen = all_of(parts) if parts else EVERYTHING
    models = [condition.value.lower() for condition in (*flags, *wanted) if condition.name == "model"]
    since, until = _period(filters, [condition.value for condition in wanted if condition.name == "date"])
    if since is None and until is None:
        return Scope(chosen, chosen, models=models)
    active = conditions.active_between(since, until)
    return Scope(
        chosen & active, chosen & (active | conditions.requested_between(since, until)), since, until, models
    )


def _where(workspace: Workspace, condition: Condition, is_flag: bool = False) -> Where:
    """A new filter is a line here, and its name in `model.filters`."""
    name, value = condition.name, condition.value
    if name in AMOUNTS:
        return all_of(conditions.compared(name, bound) for bound in bounds(value))
    makers: dict[str, Callable[[], Where]] = {
        "client": lambda: among("client", _clients(workspace, value)),
        "agent": lambda: conditions.equals("agent", value),
        "model": lambda: conditions.used_model(value),
        "project": lambda: _in_project(workspace, value, is_flag),
        "branch": lambda: conditions.holds("branch", value) | conditions.equals("worktree", value),
        "machine": lambda: conditions.holds("machine", value),
        "tag": lambda: conditions.tagged(value),
        "file": lambda: _changed(workspace, value),
        "commit": lambda: conditions.one_of(workspace.keys_of_commit(value)),
        "date": lambda: conditions.active_between(*dates.date_range(value)),
        "is": lambda: _in_state(workspace, value.lower()),
    }
    return makers[name]()


def _in_state(workspace: Workspace, name: str) -> Where:
    if name not in LIVE_STATES:
        return conditions.in_state(name)
    found = [each for each in workspace.running().sessions if name == "running" or each.state.needs_you]
    return conditions.one_of(each.session.key for each in found)


def why_no_client(workspace: Workspace, typed: str) -> str | None:
    if _clients(workspace, typed):
        return None
    return f"{typed!r} is not a client. Choose from {', '.join(workspace.installed_clients())}."


def _clients(workspace: Workspace, typed: str) -> set[str]:
    names = workspace.clients
    parts = [part for part in typed.lower().split(",") if part]
    return {name for part in parts for name in ([part] if part in names else names) if name.startswith(part)}


def _in_project(workspace: Workspace, typed: str, is_flag: bool) -> Where:
    """A path takes in the folders below it. A bare word is a project's name; inline, a part of one."""
    folder = workspace.environment.path(typed)
    is_name = not typed.startswith((".", "~")) and "/" not in typed and "\\" not in typed
    if is_name and not (is_flag and folder.is_dir()):
        return where("folded_project = ?" if is_flag else "instr(folded_project, ?)", fold(typed))
    folders = {folder}
    checkout = project_checkout(folder, workspace.environment.home)
    if checkout and (typed == "." or str(checkout.root) == os.path.realpath(folder)):
        folders.update(checkout.all_roots())
    return conditions.below(_spellings(folders, typed))


def _changed(workspace: Workspace, typed: str) -> Where:
    """By absolute path, by a path from here, or by the end of one. A folder takes in its files."""
    path = workspace.environment.path(typed)
    parts, paths = [], {path}
    if checkout := project_checkout(path, workspace.environment.home):
        relative = Path(os.path.realpath(path)).relative_to(checkout.root)
        paths.update(root / relative for root in checkout.all_roots())
        parts.append(conditions.edited_in(str(checkout.repository), relative.as_posix()))
    if not (os.path.isabs(typed) or typed.startswith(("~", "../"))):
        end = path_key("/" + typed.replace(os.sep, "/").removeprefix("./"))
        is_stem = end.count("/") == 2 and "." not in end
        parts.append(conditions.edited_like(end[:-1] if is_stem else end))
    return any_of([conditions.edited(_spellings(paths, typed)), *parts])


def _spellings(paths: Iterable[Path], typed: str) -> set[str]:
    """With and without symlinks, and as typed where that is a whole path of another system."""
    whole = {typed} if typed.startswith(("/", "\\\\")) or typed[1:2] == ":" else set()
    return whole | {spelling for path in paths for spelling in (str(path), os.path.realpath(path))}


def _period(filters: Filters, inline: Sequence[str]) -> tuple[float | None, float | None]:
    since = dates.first_moment(filters.from_date) if filters.from_date else None
    until = dates.last_moment(filters.to_date) if filters.to_date else None
    if since is not None and until is not None and since > until:
        raise UsageError(f"The range starts ({filters.from_date}) after it ends ({filters.to_date}).")
    ranges = [(since, until), *map(dates.date_range, inline)]
    return (
        max((start for start, _ in ranges if start is not None), default=None),
        min((end for _, end in ranges if end is not None), default=None),
    )
