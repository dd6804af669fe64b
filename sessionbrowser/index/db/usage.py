"""Usage and tool use: from the rollups, and from single requests where a range cuts a quarter hour."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from math import fsum
from operator import attrgetter
from sqlite3 import Connection
from typing import Any, Protocol

import orjson

from sessionbrowser.index.db.schema import QUARTER, REQUEST_COLUMNS
from sessionbrowser.model import Request
from sessionbrowser.model.totals.stats import Switch, ToolRow, UsageRow
from sessionbrowser.model.usage import ESTIMATE, TOKEN_KINDS

_FOREVER = 10**13


class Pricing(Protocol):
    @property
    def fingerprint(self) -> str: ...

    def price(self, request: Request, /) -> float | None: ...


def counted_requests(connection: Connection, session: int) -> Iterator[Request]:
    """Those that used anything, and to which no other session has a better claim."""
    sql = f"""SELECT {REQUEST_COLUMNS} FROM requests
        WHERE session = ? AND NOT lost AND (cost OR {" OR ".join(TOKEN_KINDS)})"""
    return map(Request._make, connection.execute(sql, (session,)).fetchall())


def roll_up(requests: Iterable[Request], pricing: Pricing) -> Iterator[tuple[Any, ...]]:
    """Rows of `usage`, but for the session."""
    groups: dict[tuple[int, str, str, str], list[Request]] = defaultdict(list)
    for request in requests:
        quarter = int(request.time // QUARTER)
        groups[quarter, request.model, request.agent or "", request.branch or ""].append(request)
    for group, members in groups.items():
        stated = [request.cost for request in members if request.cost is not None]
        prices = [pricing.price(request) for request in members if request.cost is None]
        estimates = [usd for usd in prices if usd is not None]
        cost = fsum(stated + estimates) if stated or estimates else None  # The same in any order.
        counts = [sum(map(attrgetter(kind), members)) for kind in TOKEN_KINDS]
        estimated = len(estimates) + sum(request.tier == ESTIMATE for request in members)
        yield *group, len(members), *counts, cost, estimated, len(prices) - len(estimates)


class UsageQueries:
    """About some sessions, by their numbers, from `since` to `until`. Both ends are included."""

    def __init__(
        self, connection: Connection, numbers: Collection[int], since: float | None, until: float | None
    ) -> None:
        self._connection = connection
        self._sessions = f"session IN ({','.join(map(str, sorted(numbers)))})"
        self._since = -_FOREVER if since is None else since
        self._until = _FOREVER if until is None else until
        # Stores count in milliseconds, so a day that ends within one of midnight leaves nothing out.
        first, last = int(-(-self._since // QUARTER)), int((self._until + 0.00075) // QUARTER) - 1
        self._whole = "1" if since is until is None else f"quarter BETWEEN {first} AND {last}"
        ends = {int(end // QUARTER) for end in (since, until) if end is not None}
        self._cut = ",".join(str(quarter) for quarter in ends if not first <= quarter <= last)

    def _rows(self, sql: str) -> list[Any]:
        return self._connection.execute(sql).fetchall()

    def usage(self, pricing: Pricing) -> list[UsageRow]:
        rows = self._rows(
            f"""SELECT session, quarter * {QUARTER}, model, agent, branch, requests,
                input, output, reasoning, cache_read, cache_write, cost, estimated, unpriced
            FROM usage WHERE {self._sessions} AND {self._whole}"""
        )
        if self._cut:
            rows += self._cut_usage(pricing)
        return rows

    def _cut_usage(self, pricing: Pricing) -> Iterator[Any]:
        """The same rows for the quarter hours that lie partly in the range."""
        sql = (
            f"SELECT DISTINCT session, quarter FROM usage WHERE {self._sessions} AND quarter IN ({self._cut})"
        )
        for session, quarter in self._rows(sql):
            inside = [
                request
                for request in counted_requests(self._connection, session)
                if request.time // QUARTER == quarter and self._since <= request.time <= self._until
            ]
            for _, *row in roll_up(inside, pricing):
                yield session, max(quarter * QUARTER, self._since), *row

    def switches(self) -> list[Switch]:
        """Of branch, in order and whatever the range."""
        sql = f"""SELECT session, time, earlier, branch FROM (
            SELECT session, time, branch, lag(branch) OVER (PARTITION BY session ORDER BY time) AS earlier
            FROM requests WHERE {self._sessions} AND NOT lost AND branch NOT NULL
        ) WHERE branch != earlier ORDER BY time"""
        return list(map(Switch._make, self._rows(sql)))

    def tool_use(self) -> list[ToolRow]:
        """In the quarter hours that lie wholly in the range."""
        sql = f"""SELECT name, sum(calls), sum(failures), json_group_array(session)
            FROM tool_use WHERE {self._sessions} AND {self._whole} GROUP BY name"""
        return [(name, calls, failed, orjson.loads(users)) for name, calls, failed, users in self._rows(sql)]

    def cut_tool_use(self) -> list[tuple[int, float, float, str, int]]:
        """Session, start, end, tool and calls of each quarter hour that lies partly in the range."""
        sql = f"""SELECT session, quarter * {QUARTER}, (quarter + 1) * {QUARTER}, name, calls
            FROM tool_use WHERE {self._sessions} AND quarter IN ({self._cut})"""
        return self._rows(sql) if self._cut else []
