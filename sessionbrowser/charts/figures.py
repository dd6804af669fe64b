"""How a group's figures and name are put into words."""

from collections.abc import Callable, Sequence
from datetime import datetime
from typing import NamedTuple

from sessionbrowser.base.text import one_line, plural, short_cost, short_count
from sessionbrowser.model.totals.stats import Group
from sessionbrowser.model.usage import TOKEN_KINDS

LEFT_OUT = "*"  # Follows a cost that leaves out a model with no price.
TOKEN_LABELS = {kind: kind.replace("_", " ").capitalize() for kind in TOKEN_KINDS}
_PERIOD_FORMS = {
    "hour": "%a %Y-%m-%d %H:%M",
    "day": "%a %Y-%m-%d",
    "week": "Week of %Y-%m-%d",
    "month": "%B %Y",
}


class Measure(NamedTuple):
    """What the length of a bar stands for."""

    name: str
    of: Callable[[Group], float]
    tick: Callable[[float], str]  # A round number on an axis.
    smallest_step: float


def _count_tick(value: float) -> str:
    return short_count(round(value)).replace(".0", "")


def _cost_tick(value: float) -> str:
    return "$" + (_count_tick(value) if value >= 1_000 else f"{value:.2f}".removesuffix(".00"))


COST = Measure("Cost", lambda group: group.cost_usd or 0.0, _cost_tick, 0.01)
TOKENS = Measure("Tokens", lambda group: group.tokens.total if group.tokens else 0, _count_tick, 1)
SESSIONS = Measure("Sessions", lambda group: len(group.sessions), _count_tick, 1)
MEASURES = (COST, TOKENS, SESSIONS)


def best_measure(groups: Sequence[Group]) -> Measure:
    """Cost, unless there is none to draw."""
    return next((measure for measure in MEASURES if any(map(measure.of, groups))), SESSIONS)


def cost_text(group: Group) -> str:
    if group.cost_usd is None and group.unpriced_models:
        return "unpriced"
    return short_cost(group.cost_usd, group.cost_estimated) + (LEFT_OUT if group.unpriced_models else "")


def tokens_text(group: Group) -> str:
    return short_count(group.tokens.total if group.tokens else None)


def percent(share: float | None) -> str:
    """Never rounds to 0% or 100% what is not."""
    if share is None:
        return "–"
    return "<1%" if 0 < share < 0.01 else ">99%" if 0.99 < share < 1 else f"{share:.0%}"


def caption(group: Group) -> str:
    figures = [cost_text(group), f"{tokens_text(group)} tokens"] if group.tokens else []
    return " · ".join([*figures, plural(len(group.sessions), "session")])


def group_name(group: Group, by: str) -> str:
    if group.time is not None:
        return datetime.fromtimestamp(group.time).strftime(_PERIOD_FORMS[by])
    if group.key:
        return one_line(group.key)
    return "(this machine)" if by == "machine" else f"(no {by})"
