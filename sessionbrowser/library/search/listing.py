"""The rows of the browser's list: running sessions and pins first, and each family as a tree."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import NamedTuple

from sessionbrowser.model import Session

# A tree would hide the order that the other sorts are chosen for.
TREE_SORTS = ("best", "recent", "oldest")


class Row(NamedTuple):
    session: Session
    branches: tuple[bool, ...] = ()  # For each level of the tree: whether more rows follow on it.
    subagents: int = 0  # How many are listed under it when it is unfolded.
    unfolded: bool = False
    found: bool = True  # False for a parent that is listed only because its subagent was found.


class Listing(NamedTuple):
    rows: Sequence[Row]
    first: int  # The row of the session that came first, which need not be the root of its tree.
    total: int  # Sessions, without the subagents that are under a parent.
    subagents: int = 0  # Those that `total` leaves out.
    for_context: int = 0  # Of `total`, the parents that are listed only for their subagents.
    hidden: int = 0  # Folded away, like the next, and so not in `total`.
    throwaway: int = 0

    def place_of(self, key: str) -> int | None:
        return next(
            (
                place
                for place, row in enumerate(self.rows)
                if key.endswith(row.session.id) and row.session.key == key
            ),
            None,
        )


def arrange(
    sessions: Sequence[Session],
    *,
    sort: str = "best",
    searching: bool = False,
    unfolded: Mapping[str, bool] | None = None,
    find_parent: Callable[[Session], Session | None] = lambda session: None,
    with_hidden: bool = True,
    with_throwaway: bool = True,
    running: Sequence[str] = (),
) -> Listing:
    """Rows for `sessions`, which are in order. Each tree stands where its first member would.

    In a search, relevance beats pins and a subagent that outranks its parent is shown. `unfolded`
    holds what a person folded or unfolded, by key. `find_parent` is asked for parents that are not listed.
    """
    sessions, folded = _fold_away(sessions, with_hidden, with_throwaway, find_parent, running)
    if not searching:
        sessions = sorted(sessions, key=lambda session: not session.pinned)
        if running and sort in ("best", "recent"):
            places = {key: place for place, key in enumerate(running)}
            sessions.sort(key=lambda session: places.get(session.key, len(places)))
    family = _Family(sessions, sort in TREE_SORTS, searching, unfolded or {}, find_parent, running)
    rows: list[Row] = []
    by_relevance, leader = searching and sort == "best", None
    for session in sessions:
        if id(session) not in family.members:
            rows.append(Row(session))
        elif id(session) not in family.listed and (by_relevance or not family.follows_parent(session)):
            rows.extend(family.rows(session))
        else:
            continue
        leader = leader or session
    first = next((place for place, row in enumerate(rows) if row.session is leader), 0)
    subagents, for_context = family.subagent_count, len(family.unfound)
    total, hidden = len(sessions) + for_context - subagents, sum(session.hidden for session in folded)
    return Listing(rows, first, total, subagents, for_context, hidden, len(folded) - hidden)


def _fold_away(
    sessions: Sequence[Session],
    with_hidden: bool,
    with_throwaway: bool,
    find_parent: Callable[[Session], Session | None],
    running: Sequence[str],
) -> tuple[list[Session], list[Session]]:
    """Those to show, and those to count as folded away. A subagent goes with the session that started it."""
    listed = {(session.client, session.id): session for session in sessions}
    shown, folded = [], {}
    for session in sessions:
        line = [session]
        while line[-1].relation == "subagent":
            parent = listed.get((session.client, line[-1].parent_id or "")) or find_parent(line[-1])
            if parent is None or parent in line:
                break
            line.append(parent)
        hidden = [] if with_hidden else [each for each in line if each.hidden]
        if hidden or (line[-1].throwaway and not with_throwaway and line[-1].key not in running):
            cause = (hidden or line)[-1]
            folded[cause.key] = cause
        else:
            shown.append(session)
    return shown, list(folded.values())


class _Family:
    """Who is under whom. Sessions are told apart by `id()`, which costs less than their keys."""

    def __init__(
        self,
        sessions: Sequence[Session],
        as_tree: bool,
        searching: bool,
        unfolded: Mapping[str, bool],
        find_parent: Callable[[Session], Session | None],
        running: Sequence[str],
    ) -> None:
        self.members: set[int] = set()
        self.listed: set[int] = set()
        self.unfound: set[int] = set()
        self.subagent_count = 0
        self._unfolded = unfolded
        self._parents: dict[int, Session] = {}
        self._subagents: dict[int, list[Session]] = {}
        self._forks: dict[int, list[Session]] = {}
        self._outranked: set[int] = set()

        wanted = {session.parent_id for session in sessions}
        known: dict[tuple[str, str], tuple[int, Session | None]] = {
            (session.client, session.id): (rank, session)
            for rank, session in enumerate(sessions)
            if session.id in wanted
        }
        for rank, session in enumerate(sessions):
            subagent = session.relation == "subagent"
            if not session.parent_id or not (subagent or as_tree):
                continue
            if not searching and (session.pinned or session.key in running):
                continue
            name = (session.parent_client or session.client, session.parent_id)
            if subagent and name not in known:
                absent = find_parent(session)
                known[name] = (len(sessions), absent)
                if absent:
                    self.unfound.add(id(absent))
            parent_rank, parent = known.get(name, (0, None))
            if parent is None or self._root(parent) is session:  # The second would close a cycle.
                continue
            self._parents[id(session)] = parent
            self.members.update((id(session), id(parent)))
            (self._subagents if subagent else self._forks).setdefault(id(parent), []).append(session)
            self.subagent_count += subagent
            if subagent and ((searching and rank < parent_rank) or id(parent) in self.unfound):
                self._outranked.update(map(id, self._ancestors(session)))

    def follows_parent(self, session: Session) -> bool:
        """A subagent's age or cost must not move its parent's row out of order."""
        parent = self._parents.get(id(session))
        return session.relation == "subagent" and parent is not None and id(parent) not in self.unfound

    def _ancestors(self, session: Session) -> Iterator[Session]:
        """Those that must be unfolded for a subagent to be seen."""
        while session.relation == "subagent" and (parent := self._parents.get(id(session))):
            yield parent
            session = parent

    def _root(self, session: Session) -> Session:
        while parent := self._parents.get(id(session)):
            session = parent
        return session

    def rows(self, member: Session) -> Iterator[Row]:
        """The whole tree that `member` is in."""
        waiting: list[tuple[Session, tuple[bool, ...], bool]] = [(self._root(member), (), True)]
        while waiting:
            session, branches, shown = waiting.pop()
            self.listed.add(id(session))
            subagents = self._subagents.get(id(session), [])
            unfolded = bool(subagents) and self._unfolded.get(session.key, id(session) in self._outranked)
            if shown:
                yield Row(session, branches, len(subagents), unfolded, id(session) not in self.unfound)
            forks = self._forks.get(id(session), [])
            children = subagents + forks
            for place in reversed(range(len(children))):
                # A fork stays in sight even where the subagent that it came from is folded away.
                visible = place >= len(subagents) or (shown and unfolded)
                waiting.append((children[place], (*branches, place < len(children) - 1), visible))
