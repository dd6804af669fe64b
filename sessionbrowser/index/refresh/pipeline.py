"""A refresh: scan, read, write, settle. Tool text is a later stage, with a backlog of its own.

Most refreshes end with the scan, so the later steps load only when there is something for them.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, NamedTuple

from sessionbrowser.index.db.database import SESSIONS, Cancelled, Database, Interrupted
from sessionbrowser.index.refresh.scan import scan
from sessionbrowser.model import Problem
from sessionbrowser.model.search import Progress
from sessionbrowser.repository.store import Store

if TYPE_CHECKING:
    from sessionbrowser.index.db.usage import Pricing
    from sessionbrowser.index.refresh.listing import Annotations


class Inputs(NamedTuple):
    """All that the index is made from."""

    stores: Sequence[Store]
    kept_stores: Callable[[], Sequence[Store]]
    excluded: Sequence[str]
    pricing: Pricing
    annotations: Annotations


def refresh(
    database: Database, inputs: Inputs, progress: Callable[[Progress], None], cancelled: Cancelled
) -> dict[str, list[Problem]]:
    """Returns the scan's problems, by store. Each batch is committed, so an interruption loses little."""
    annotate(database, inputs)
    _tell_of_projects(database, inputs.stores)
    problems = _catch_up(database, inputs, progress, cancelled)
    if _tell_of_projects(database, inputs.stores):
        problems = _catch_up(database, inputs, progress, cancelled)
    return problems


def _catch_up(
    database: Database, inputs: Inputs, progress: Callable[[Progress], None], cancelled: Cancelled
) -> dict[str, list[Problem]]:
    def wait() -> None:
        if cancelled():
            raise Interrupted

    writes = database.meta("writes")
    found = scan(database, inputs.stores, inputs.kept_stores())
    if not found and _is_settled(database, inputs.pricing):
        return found.problems
    from sessionbrowser.index.refresh.intake import take_in

    with database.lock(SESSIONS, wait):
        if database.meta("writes") != writes:  # Another program got there first.
            found = scan(database, inputs.stores, inputs.kept_stores())
        take_in(
            database, found, inputs.excluded, inputs.pricing, inputs.annotations.places(), progress, cancelled
        )
    return found.problems


def _tell_of_projects(database: Database, stores: Sequence[Store]) -> bool:
    """Some clients save inside each project. Returns whether their stores have more to look in."""
    if not (looking := [store for store in stores if store.project_files]):
        return False
    projects = {project for (project,) in database.rows("SELECT DISTINCT project FROM sessions") if project}
    are_new = not projects.issubset(looking[0].known_projects)
    for store in looking:
        store.known_projects = projects
    return are_new


def annotate(database: Database, inputs: Inputs) -> None:
    """Take in what a person changed. It takes no lock, so that a tag never waits for a long refresh."""
    if inputs.annotations.version() not in (None, database.meta("annotations")):
        from sessionbrowser.index.refresh.listing import copy_annotations
        from sessionbrowser.index.refresh.ownership import settle

        with database.transaction() as connection:
            copy_annotations(connection, inputs.annotations, inputs.excluded)
            settle(connection, inputs.pricing, inputs.annotations.places())


def _is_settled(database: Database, pricing: Pricing) -> bool:
    waiting = database.rows("SELECT 1 FROM outlines WHERE NOT settled LIMIT 1")
    return not waiting and database.meta("prices") == pricing.fingerprint
