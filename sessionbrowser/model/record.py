"""`@record` is `@dataclass(slots=True)` for the classes that every command loads.

Importing `dataclasses` and defining eight classes with it would be a sixth of the time of `list`. Its
functions work on a record all the same: what they look for is made when they first ask.
"""

from __future__ import annotations

import sys
from operator import attrgetter
from typing import Any, TypeVar, dataclass_transform

T = TypeVar("T")


@dataclass_transform()
def record(declared: type[T]) -> type[T]:
    """A default must be immutable, as there is no `field`. The class cannot have a base."""
    return _build(declared, frozen=False)


@dataclass_transform(frozen_default=True)
def frozen_record(declared: type[T]) -> type[T]:
    return _build(declared, frozen=True)


def _build(declared: type[T], *, frozen: bool) -> type[T]:
    names = tuple(declared.__annotations__)
    members = dict(vars(declared))
    defaults = tuple(members.pop(name) for name in names if name in members)
    del members["__dict__"], members["__weakref__"]
    # Written out, as a loop would make a message take three times as long to build.
    steps = (f"object.__setattr__(self, {n!r}, {n})" if frozen else f"self.{n} = {n}" for n in names)
    made: dict[str, Any] = {}
    scope = vars(sys.modules[declared.__module__])  # Where `get_type_hints` looks for the names.
    exec(f"def __init__(self, {', '.join(names)}): {'; '.join(steps)}", scope, made)
    init = made["__init__"]
    init.__defaults__, init.__annotations__ = defaults, declared.__annotations__
    init.__qualname__ = f"{declared.__qualname__}.__init__"
    members |= {"__slots__": names, "__match_args__": names, "__init__": init, "__replace__": changed}
    members |= {"__eq__": _equal, "__hash__": None, "__repr__": _shown}
    if frozen:
        values = attrgetter(*names)
        members |= {"__setattr__": _refuse, "__delattr__": _refuse}
        members |= {"__hash__": lambda self: hash(values(self))}
        members |= {"__reduce__": lambda self: (type(self), values(self))}
    members |= {
        name: _AsInDataclass(declared, name, frozen)
        for name in ("__dataclass_fields__", "__dataclass_params__")
    }
    return type(declared.__name__, (), members)


def changed(original: T, /, **changes: Any) -> T:
    """A copy with other values, as from `dataclasses.replace`."""
    return type(original)(**_values(original) | changes)


def _values(instance: Any) -> dict[str, Any]:
    return {name: getattr(instance, name) for name in instance.__match_args__}


def _equal(one: object, other: object) -> bool:
    return _values(one) == _values(other) if type(one) is type(other) else NotImplemented


def _refuse(_: object, name: str, *__: object) -> None:
    from dataclasses import FrozenInstanceError

    raise FrozenInstanceError(f"cannot change field {name!r}")


def _shown(instance: object) -> str:
    values = ", ".join(f"{name}={value!r}" for name, value in _values(instance).items())
    return f"{type(instance).__qualname__}({values})"


class _AsInDataclass:
    def __init__(self, declared: type, name: str, frozen: bool) -> None:
        self._declared, self._name, self._frozen = declared, name, frozen

    def __get__(self, instance: object, owner: type) -> Any:
        from dataclasses import dataclass

        if self._name not in vars(self._declared):
            dataclass(frozen=self._frozen)(self._declared)
        return getattr(self._declared, self._name)
