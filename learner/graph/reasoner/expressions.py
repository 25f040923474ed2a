"""Class expressions and data ranges, with negation on atoms alone."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime
from fractions import Fraction

from learner.graph.reasoner.vocabulary import local_name


@dataclass(frozen=True)
class Tagged:
    """A data value that is neither a number nor plain text."""

    datatype: str
    value: bool | datetime | str


Datum = int | float | Fraction | str | Tagged


@dataclass(frozen=True)
class Named:
    iri: str


@dataclass(frozen=True)
class Nominal:
    """The class that holds one individual."""

    iri: str


@dataclass(frozen=True)
class Datatype:
    iri: str
    facets: tuple[tuple[str, Datum], ...] = ()


@dataclass(frozen=True)
class Exactly:
    value: Datum


@dataclass(frozen=True)
class Not:
    atom: Expression


@dataclass(frozen=True)
class And:
    parts: tuple[Expression, ...]


@dataclass(frozen=True)
class Or:
    parts: tuple[Expression, ...]


@dataclass(frozen=True)
class Some:
    role: str
    filler: Expression
    data: bool = False


@dataclass(frozen=True)
class Only:
    role: str
    filler: Expression
    data: bool = False


Expression = Named | Nominal | Datatype | Exactly | Not | And | Or | Some | Only
EVERYTHING, NOTHING = And(()), Or(())
_INVERSE = "^"


def inverse(role: str) -> str:
    return role[1:] if is_inverse(role) else _INVERSE + role


def is_inverse(role: str) -> bool:
    return role.startswith(_INVERSE)


def negate(expression: Expression) -> Expression:
    match expression:
        case Not(atom):
            return atom
        case And(parts):
            return Or(tuple(map(negate, parts)))
        case Or(parts):
            return And(tuple(map(negate, parts)))
        case Some(role, filler, data):
            return Only(role, negate(filler), data)
        case Only(role, filler, data):
            return Some(role, negate(filler), data)
    return Not(expression)


def members(expression: Expression, kind: type[And] | type[Or]) -> Iterator[Expression]:
    """The parts of nested intersections, or of nested unions."""
    if isinstance(expression, kind):
        for part in expression.parts:
            yield from members(part, kind)
    else:
        yield expression


def describe(expression: Expression, nested: bool = False) -> str:
    """In the manner of the Manchester syntax."""
    match expression:
        case Named(iri):
            return local_name(iri)
        case Nominal(iri):
            return f"{{{local_name(iri)}}}"
        case Exactly(value):
            return f"{{{_shown(value)}}}"
        case Datatype(iri, facets):
            limits = ", ".join(f"{facet} {_shown(bound)}" for facet, bound in facets)
            return local_name(iri) + (f"[{limits}]" if limits else "")
        case And(()):
            return "anything"
        case Or(()):
            return "nothing"
        case And((part,)) | Or((part,)):
            return describe(part, nested)
        case Not(atom):
            text = f"not {describe(atom)}"
        case And(parts) | Or(parts):
            text = (" and " if isinstance(expression, And) else " or ").join(describe(part, True) for part in parts)
        case Some(role, filler) | Only(role, filler):
            name = ("inverse " if is_inverse(role) else "") + local_name(role)
            text = f"{name} {'some' if isinstance(expression, Some) else 'only'} {describe(filler, True)}"
    return f"({text})" if nested else text


def _shown(value: Datum) -> str:
    if isinstance(value, Tagged):
        return str(value.value)
    return f'"{value}"' if isinstance(value, str) else str(float(value) if isinstance(value, Fraction) else value)
