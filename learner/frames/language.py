"""Knowledge unit frames as data. docs/kb.md describes each slot."""

import operator
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from learner.core.numbers import Number, Value, full_year, tidy

# A value list: each spelling, as its key parts joined by spaces, with the value that it stands for.
ValueList = dict[str, str]

OPERATIONS: dict[str, Callable[..., Any]] = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "/": operator.truediv,
    "year": full_year,
}


@dataclass(frozen=True)
class Item:
    """`v(n)`: what the nth subframe extracted, counting from 1."""

    position: int


@dataclass(frozen=True)
class Operation:
    name: str
    arguments: tuple["ValueFunction", ...]


ValueFunction = Item | Operation | Value


@dataclass(frozen=True)
class Pattern:
    function: str
    certainty: float
    database: str | None = None


@dataclass(frozen=True)
class Subframe:
    """One lexical item. The instance "" is the paper's empty node: it makes the item optional."""

    style: str
    value: Value | None = None
    instances: tuple[str, ...] = ()
    exceptions: tuple[str, ...] = ()
    patterns: tuple[Pattern, ...] = ()
    min_length: int | None = None
    max_length: int | None = None
    min: Number | None = None
    max: Number | None = None

    @property
    def optional(self) -> bool:
        return "" in self.instances


@dataclass(frozen=True)
class Frame:
    """With no `value` function, the value is that of the only subframe, or else the whole text matched."""

    field: str
    name: str
    subframes: tuple[Subframe, ...]
    value: ValueFunction | None = None
    certainty: float = 1.0


def positions_used(function: ValueFunction | None) -> set[int]:
    if isinstance(function, Operation):
        return set().union(*map(positions_used, function.arguments))
    return {function.position} if isinstance(function, Item) else set()


def evaluate(function: ValueFunction, items: Sequence[Value | None]) -> Value | None:
    """The value of a knowledge unit, or None where the arithmetic has no answer. "+" also joins texts."""
    if isinstance(function, Item):
        return items[function.position - 1]
    if not isinstance(function, Operation):
        return function
    arguments = [evaluate(argument, items) for argument in function.arguments]
    if any(isinstance(argument, str) for argument in arguments):
        return "".join(str(a) for a in arguments if a is not None) if function.name == "+" else None
    if None in arguments or (function.name == "/" and not arguments[1]):
        return None
    return tidy(OPERATIONS[function.name](*arguments))
