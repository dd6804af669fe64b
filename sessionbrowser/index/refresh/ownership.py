"""What can be known of a session only beside the others.

Which of two copies is shown, whose a repeated request or tool call is, and so what a session cost.
The result depends on what the stores hold, never on the order in which they were read.
"""

from collections import Counter
from collections.abc import Iterable
from dataclasses import replace
from functools import cache, lru_cache
from sqlite3 import Connection

from sessionbrowser.base.text import one_line
from sessionbrowser.index.db.blobs import unpack
from sessionbrowser.index.db.database import meta, raise_meta, set_meta
from sessionbrowser.index.db.schema import QUARTER
from sessionbrowser.index.db.sessions import as_json
from sessionbrowser.index.db.usage import Pricing, counted_requests, roll_up
from sessionbrowser.index.refresh import listing
from sessionbrowser.index.refresh.places import Places
from sessionbrowser.index.refresh.read import Facts
from sessionbrowser.index.text import names
from sessionbrowser.model import Session, Tokens

Call = tuple[str, str, bool, float]  # As in `Outline.live_calls`.


def settle(connection: Connection, pricing: Pricing, places: Places) -> None:
    """Bring the list in line with the outlines that have changed."""
    if meta(connection, "prices") != pricing.fingerprint:
        connection.execute("UPDATE outlines SET settled = 0")
        set_meta(connection, "prices", pricing.fingerprint)
    others = _Outlines(connection, places)
    changed = others.numbers("SELECT number FROM outlines WHERE NOT settled")
    if not changed:
        return
    affected = others.sharing_requests(others.copies(changed))
    shown = {number for number in affected if others.is_shown(number)}
    for number in sorted(shown):
        facts = others.facts(number)
        session = _with_title(connection, _claim_requests(connection, others, number), facts)
        session = _with_totals(connection, session, facts, pricing)
        listing.publish(connection, session, facts.root, places)
    for number in affected - shown:
        listing.unlist(connection, number)
    names.update(connection, affected)
    for number in others.with_forks(affected):
        if others.is_shown(number):
            _count_calls(connection, others, number)
    sessions = (others.facts(number).session for number in shown)
    listing.add_up_subagents(connection, {(session.client, session.id) for session in sessions})
    connection.execute("UPDATE outlines SET settled = 1 WHERE NOT settled")
    raise_meta(connection, "revision")


class _Outlines:
    """Every copy of every session, by number, and how they are related."""

    def __init__(self, connection: Connection, places: Places) -> None:
        self._run = connection.execute
        self.facts, self.shown_copy = cache(self._facts), cache(self._shown_copy)
        self.calls, self._machines = lru_cache(256)(self._calls), places.machines

    def numbers(self, sql: str, *values: object) -> set[int]:
        return {number for (number,) in self._run(sql, values)}

    def _facts(self, number: int) -> Facts:
        facts: Facts = unpack(*self._run("SELECT facts FROM outlines WHERE number = ?", (number,)).fetchone())
        facts.session.number = number
        return facts

    def _calls(self, number: int) -> list[Call]:
        return list(unpack(*self._run("SELECT calls FROM contents WHERE session = ?", (number,)).fetchone()))

    def _shown_copy(self, key: str) -> int | None:
        return max(
            self.numbers("SELECT number FROM outlines WHERE key = ?", key), key=self._fullness, default=None
        )

    def _fullness(self, number: int) -> tuple[object, ...]:
        facts = self.facts(number)
        session, is_ours = facts.session, facts.root not in self._machines
        fuller = (facts.precedence, session.updated, session.messages)
        # Of equal copies, one outside a synced or backup folder usually has the shorter path.
        return (not session.kept, *fuller, is_ours, -len(session.path), session.path)

    def is_shown(self, number: int) -> bool:
        return self.shown_copy(self.facts(number).session.key) == number

    def copies(self, numbers: Iterable[int]) -> set[int]:
        sql = """SELECT b.number FROM outlines a JOIN outlines b USING (key)
            WHERE a.number IN (SELECT value FROM json_each(?))"""
        return self.numbers(sql, as_json(numbers))

    def sharing_requests(self, numbers: set[int]) -> set[int]:
        sql = """SELECT DISTINCT b.session FROM requests a JOIN requests b USING (key)
            WHERE a.session IN (SELECT value FROM json_each(?)) AND b.session != a.session"""
        return numbers | self.numbers(sql, as_json(numbers))

    def fork_of(self, number: int) -> str | None:
        key: str | None = self._run("SELECT fork_of FROM outlines WHERE number = ?", (number,)).fetchone()[0]
        return key

    def forks(self, key: str) -> set[int]:
        return self.numbers("SELECT number FROM outlines WHERE fork_of = ?", key)

    def with_forks(self, numbers: set[int]) -> set[int]:
        """These sessions, their forks and their sibling forks, and theirs in turn."""
        found, waiting = set(numbers), list(numbers)
        while waiting:
            number = waiting.pop()
            for key in filter(None, (self.facts(number).session.key, self.fork_of(number))):
                new = self.forks(key) - found
                found |= new
                waiting += new
        return found

    def elders(self, number: int) -> set[int]:
        """The sessions whose tool calls this one may have copied: ancestors, and their earlier forks."""

        def age(number: int) -> tuple[float, str]:
            return self.facts(number).session.created, self.facts(number).session.key

        found, child = set[int](), number
        while key := self.fork_of(child):
            found |= {fork for fork in self.forks(key) if self.is_shown(fork) and age(fork) < age(child)}
            parent = self.shown_copy(key)
            if parent is None or parent in found or parent == number:
                break
            found.add(child := parent)
        return found


def _claim_requests(connection: Connection, others: _Outlines, number: int) -> Session:
    """Mark the requests to which another has a better claim. They may tell whose fork it is."""

    @cache
    def owner_among(holders: str) -> int:
        """The session that made the request, else the one nearest to that."""
        pairs = (map(int, holder.split()) for holder in holders.split(","))
        rivals = [(others.facts(n).session, inherited) for n, inherited in pairs if others.is_shown(n)]
        ids = {rival.id for rival, _ in rivals}
        claims = [
            (inherited, s.parent_id in ids, s.created, s.updated, s.key, s.number) for s, inherited in rivals
        ]
        return min(claims)[-1]

    sql = """SELECT a.time, a.key, group_concat(b.session || ' ' || b.inherited)
        FROM requests a JOIN requests b USING (key) WHERE a.session = ?
        AND EXISTS (SELECT 1 FROM requests WHERE key = a.key AND session != a.session) GROUP BY a.key"""
    shared = [(time, key, owner_among(holders)) for time, key, holders in connection.execute(sql, (number,))]
    lost = [(time, key, owner) for time, key, owner in shared if owner != number]
    sql = """UPDATE requests SET lost = NOT lost
        WHERE session = ? AND lost != (requests.key IN (SELECT value FROM json_each(?)))"""
    connection.execute(sql, (number, as_json(key for _, key, _ in lost)))
    session = others.facts(number).session
    if lost and not session.parent_id:  # A copy that its client did not mark.
        parent = others.facts(max(lost)[2]).session
        if parent.relation != "subagent" and parent.client == session.client:
            session = replace(session, parent_id=parent.id, relation="fork")
    fork_of = session.parent_key if session.relation == "fork" else None
    connection.execute("UPDATE outlines SET fork_of = ? WHERE number = ?", (fork_of, number))
    return session


def _with_title(connection: Connection, session: Session, facts: Facts) -> Session:
    """A client may store a session's title in another's file."""
    sql = """SELECT title FROM anchors JOIN titles USING (anchor)
        WHERE session = ? ORDER BY place DESC, title LIMIT 1"""
    stored = connection.execute(sql, (session.number,)).fetchone() if facts.title_is_open else None
    return replace(session, title=one_line(stored[0], 300) or session.title) if stored else session


def _with_totals(connection: Connection, session: Session, facts: Facts, pricing: Pricing) -> Session:
    number = session.number
    connection.execute("DELETE FROM usage WHERE session = ?", (number,))
    rollup = roll_up(counted_requests(connection, number), pricing)
    connection.executemany(f"INSERT INTO usage VALUES (?{', ?' * 13})", [(number, *row) for row in rollup])
    sql = """SELECT model, sum(input), sum(output), sum(reasoning), sum(cache_read), sum(cache_write),
        sum(cost), sum(estimated), sum(unpriced) FROM usage WHERE session = ? GROUP BY model"""
    models = connection.execute(sql, (number,)).fetchall()
    if not (models or facts.records_usage):
        return session
    costs = [row[6] for row in models if row[6] is not None]
    return replace(
        session,
        tokens=sum((Tokens(*row[1:6]) for row in models), Tokens()) if facts.records_usage else None,
        cost_usd=round(sum(costs, 0.0), 10) if costs or not models else None,
        cost_estimated=any(row[7] for row in models),
        unpriced_models=[row[0] or "unknown" for row in models if row[8]],
    )


def _count_calls(connection: Connection, others: _Outlines, number: int) -> None:
    inherited = {call[:2] for elder in others.elders(number) for call in others.calls(elder)}
    created = others.facts(number).session.created
    calls, failures = Counter[tuple[int, str]](), Counter[tuple[int, str]]()
    for id, name, failed, moment in others.calls(number):
        if (id, name) not in inherited:
            group = int((moment or created) // QUARTER), name
            calls[group] += 1
            failures[group] += failed
    connection.execute("DELETE FROM tool_use WHERE session = ?", (number,))
    counts = [(number, *group, made, failures[group]) for group, made in calls.items()]
    connection.executemany("INSERT INTO tool_use VALUES (?, ?, ?, ?, ?)", counts)
