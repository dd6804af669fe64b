"""What can be known of a session only beside the others.

Which of two copies is shown, whose a repeated request or tool call is, and so what a session cost.
The result depends on what the stores hold, never on the order in which they were read.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from math import fsum
from sqlite3 import Connection
from typing import Protocol

from sessionbrowser.base.text import one_line
from sessionbrowser.index.db import schema
from sessionbrowser.index.db.database import meta, set_meta
from sessionbrowser.index.db.packing import (
    pack_heading,
    pack_names,
    pack_session,
    unpack_plain,
    unpack_session,
)
from sessionbrowser.index.db.requests import (
    AGENT,
    COST,
    COUNTS,
    INHERITED,
    MODEL,
    TIME,
    TOKENS,
    Fields,
    held_requests,
    other_holders,
    set_lost,
)
from sessionbrowser.index.refresh.read import count_calls, stored_reader
from sessionbrowser.index.refresh.write import set_tool_use
from sessionbrowser.model import Session, Tokens


class Pricing(Protocol):
    @property
    def fingerprint(self) -> str: ...

    def price(
        self,
        model: str,
        time: float,
        input: int,
        output: int,
        reasoning: int,
        cache_read: int,
        cache_write: int,
        cache_write_1h: int,
        /,
    ) -> float | None: ...


@dataclass(slots=True)
class _Facts:
    session: Session
    precedence: int
    records_usage: bool
    title_is_open: bool
    shown: bool
    source: int
    slot: int
    parent_key: str | None
    calls_were_cut: bool  # `tool_use` may lack some of its calls.
    parent_is_inferred: bool = False


def settle(connection: Connection, pricing: Pricing) -> None:
    if meta(connection, "prices") != pricing.fingerprint:
        connection.execute("UPDATE sessions SET settled = 0")
        set_meta(connection, "prices", pricing.fingerprint)
    waiting = {number for (number,) in connection.execute("SELECT number FROM sessions WHERE NOT settled")}
    if waiting:
        _Settling(connection, pricing).settle(waiting)


class _Settling:
    def __init__(self, connection: Connection, pricing: Pricing) -> None:
        self.connection, self.run, self.pricing = connection, connection.execute, pricing
        self._facts: dict[int, _Facts] = {}
        self._inherited: dict[int, set[int]] = {}  # The keys of the requests that a session copied.
        self._calls: dict[int, list[tuple[str, str, bool, float]]] = {}

    def settle(self, waiting: set[int]) -> None:
        for number in list(waiting):
            waiting |= self.choose_copy(number)
        shared = {number: self.shared_requests(number) for number in waiting}
        neighbours = {other for held in shared.values() for holders in held.values() for other in holders}
        shared |= {number: self.shared_requests(number) for number in neighbours - waiting}
        revision = meta(self.connection, "revision") + 1
        for number, requests in shared.items():
            self.total(number, lost=self.claim_requests(number, requests))
            self.publish(number, revision)
        for number in self.with_forks(set(shared)):
            facts = self.facts(number)
            if facts.calls_were_cut or facts.parent_key or not facts.shown:
                self.count_own_calls(number)
        set_meta(self.connection, "revision", revision)

    def facts(self, number: int) -> _Facts:
        if number not in self._facts:
            sql = """SELECT facts, shown, source, slot, parent_key,
                    parent_key IS NOT NULL OR (summary IS NOT NULL AND NOT shown)
                FROM sessions JOIN outlines ON session = number WHERE number = ?"""
            blob, shown, *place = self.run(sql, (number,)).fetchone()
            packed, precedence, records_usage, title_is_open = unpack_plain(blob)
            session = unpack_session(packed, number)
            self._facts[number] = _Facts(session, precedence, records_usage, title_is_open, shown, *place)
        return self._facts[number]

    def numbers(self, condition: str, value: str | None) -> list[int]:
        return [number for (number,) in self.run(f"SELECT number FROM sessions WHERE {condition}", (value,))]

    def choose_copy(self, number: int) -> set[int]:
        """Show the fullest copy of a session. Returns all the copies."""
        copies = [self.facts(other) for other in self.numbers("key = ?", self.facts(number).session.key)]

        def fullness(facts: _Facts) -> tuple[object, ...]:
            session = facts.session
            # Of equal copies, one outside a synced or backup folder usually has the shorter path.
            fuller = (facts.precedence, session.updated, session.messages)
            return (not session.kept, *fuller, -len(session.path), session.path)

        best = max(copies, key=fullness)
        for facts in copies:
            facts.shown = facts is best
        return {facts.session.number for facts in copies}

    def shared_requests(self, number: int) -> dict[int, dict[int, tuple[float, bool]]]:
        """For each request that another session holds too: its time and whether it is inherited, in each."""
        shared: dict[int, dict[int, tuple[float, bool]]] = defaultdict(dict)
        own = held_requests(self.connection, number)
        for key, other in other_holders(self.connection, number, own):
            if other not in self._inherited:
                theirs = held_requests(self.connection, other)
                self._inherited[other] = {key for key, fields in theirs.items() if fields[INHERITED]}
            time, inherited = own[key][TIME], bool(own[key][INHERITED])
            shared[key] |= {number: (time, inherited), other: (time, key in self._inherited[other])}
        return shared

    def claim_requests(self, number: int, shared: dict[int, dict[int, tuple[float, bool]]]) -> set[int]:
        """Count here only what no session with a better claim holds. Returns the keys of the rest."""
        facts = self.facts(number)
        session = facts.session
        lost = []
        for key, holders in shared.items() if facts.shown else ():
            rivals = {other: held for other, held in holders.items() if self.facts(other).shown}
            ids = {self.facts(other).session.id for other in rivals}
            owner = min(rivals, key=lambda other: self.claim(other, rivals[other][1], ids))
            if owner != number:
                lost.append((holders[number][0], key, owner))
        lost_keys = {key for _, key, _ in lost}
        set_lost(self.connection, number, lost_keys)
        if lost and not session.parent_id:  # A copy that its client did not mark.
            parent = self.facts(max(lost)[2]).session
            if parent.relation != "subagent" and parent.client == session.client:
                session.parent_id, session.relation = parent.id, "fork"
                facts.parent_is_inferred = True
        facts.parent_key = f"{session.client}:{session.parent_id}" if session.relation == "fork" else None
        return lost_keys

    def claim(self, number: int, inherited: bool, rival_ids: set[str]) -> tuple[object, ...]:
        """The lowest is the best: the session that made the request, else the one nearest to that."""
        session = self.facts(number).session
        has_parent = session.parent_id in rival_ids and not self.facts(number).parent_is_inferred
        return (inherited, has_parent, session.created, session.updated, session.key)

    def total(self, number: int, lost: set[int]) -> None:
        facts = self.facts(number)
        session = facts.session
        self.run("DELETE FROM usage WHERE session = ?", (number,))
        held = held_requests(self.connection, number) if facts.shown else {}
        self.connection.executemany(
            f"INSERT INTO usage VALUES (?{', ?' * 12})",
            [
                (number, *row)
                for row in _roll_up((held[key] for key in held if key not in lost), self.pricing)
            ],
        )
        sql = """SELECT model, sum(input), sum(output), sum(reasoning), sum(cache_read), sum(cache_write),
            sum(cost), sum(estimated), sum(unpriced) FROM usage WHERE session = ? GROUP BY model"""
        models = self.run(sql, (number,)).fetchall()
        if models or facts.records_usage:
            costs = [row[6] for row in models if row[6] is not None]
            session.tokens = sum((Tokens(*row[1:6]) for row in models), Tokens())
            session.cost_usd = round(sum(costs, 0.0), 10) if costs or not models else None
            session.cost_estimated = any(row[7] for row in models)
            session.unpriced_models = [row[0] or "unknown" for row in models if row[8]]

    def publish(self, number: int, revision: int) -> None:
        facts = self.facts(number)
        if facts.title_is_open:
            sql = """SELECT title FROM anchors JOIN titles USING (anchor)
                WHERE session = ? ORDER BY place DESC, title LIMIT 1"""
            for (title,) in self.run(sql, (number,)).fetchall():
                facts.session.title = one_line(title, 300) or facts.session.title
        session = facts.session
        listed = (session.updated, pack_heading(session), pack_names(session), pack_session(session))
        self.run(
            """UPDATE sessions SET settled = 1, shown = ?, parent_key = ?, revision = ?,
            updated = ?, heading = ?, names = ?, summary = ? WHERE number = ?""",
            (facts.shown, facts.parent_key, revision, *listed, number),
        )

    def with_forks(self, numbers: set[int]) -> set[int]:
        """These sessions, their forks and their sibling forks, and theirs in turn."""
        waiting = list(numbers)
        while waiting:
            facts = self.facts(waiting.pop())
            for key in filter(None, (facts.session.key, facts.parent_key)):
                found = set(self.numbers("parent_key = ?", key)) - numbers
                numbers |= found
                waiting += found
        return numbers

    def count_own_calls(self, number: int) -> None:
        facts = self.facts(number)
        own = []
        if facts.shown:
            inherited = {call[:2] for elder in self.elders(number) for call in self.calls(elder)}
            own = [call for call in self.calls(number) if call[:2] not in inherited]
        set_tool_use(self.connection, number, count_calls(own, facts.session.created))

    def elders(self, number: int) -> set[int]:
        """The sessions whose tool calls this one may have copied: ancestors, and their earlier forks."""
        found: set[int] = set()
        facts: _Facts | None = self.facts(number)
        while facts and facts.parent_key:
            age = (facts.session.created, facts.session.key)
            for sibling in self.numbers("parent_key = ? AND shown", facts.parent_key):
                if (self.facts(sibling).session.created, self.facts(sibling).session.key) < age:
                    found.add(sibling)
            parents = set(self.numbers("key = ? AND shown", facts.parent_key)) - found - {number}
            found |= parents
            facts = self.facts(parents.pop()) if parents else None
        return found

    def calls(self, number: int) -> list[tuple[str, str, bool, float]]:
        if number not in self._calls:
            facts = self.facts(number)
            reader = stored_reader(self.connection, facts.source)
            self._calls[number] = reader.outlines[facts.slot].live_calls() if reader else []
        return self._calls[number]


def _roll_up(requests: Iterable[Fields], pricing: Pricing) -> Iterator[tuple[object, ...]]:
    """Rows of `usage`, but for the session."""
    groups: dict[tuple[int, str, str], list[Fields]] = defaultdict(list)
    for fields in requests:
        if fields[COST] or any(fields[TOKENS]):
            groups[int(fields[TIME] / schema.QUARTER), fields[MODEL], fields[AGENT] or ""].append(fields)
    for group, members in groups.items():
        columns = list(zip(*members, strict=True))
        counts, stated = columns[TOKENS], [usd for usd in columns[COST] if usd is not None]
        if stated:
            columns = list(zip(*(fields for fields in members if fields[COST] is None), strict=True))
        prices = list(map(pricing.price, columns[MODEL], columns[TIME], *columns[COUNTS])) if columns else []
        estimates = [usd for usd in prices if usd is not None]
        cost = fsum(stated + estimates) if stated or estimates else None  # The same in any order.
        yield *group, len(members), *map(sum, counts), cost, len(estimates), len(prices) - len(estimates)
