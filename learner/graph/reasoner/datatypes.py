"""Data values, and whether they fall in a data range."""

import math
import operator
import re
from collections.abc import Callable, Iterator, Sequence
from datetime import UTC, date, datetime, time, timedelta
from decimal import Decimal
from fractions import Fraction
from itertools import pairwise
from typing import Any

from rdflib import XSD, Literal

from learner.graph.reasoner.expressions import And, Datatype, Datum, Exactly, Expression, Not, Or, Tagged
from learner.graph.reasoner.vocabulary import PREFIXES, local_name

_INTEGERS: dict[str, tuple[float, float]] = {
    "integer": (-math.inf, math.inf),
    "nonNegativeInteger": (0, math.inf),
    "positiveInteger": (1, math.inf),
    "nonPositiveInteger": (-math.inf, 0),
    "negativeInteger": (-math.inf, -1),
}
for _name, _bits in {"Byte": 8, "Short": 16, "Int": 32, "Long": 64}.items():
    _INTEGERS[_name.lower()] = (-(2 ** (_bits - 1)), 2 ** (_bits - 1) - 1)
    _INTEGERS["unsigned" + _name] = (0, 2**_bits - 1)
# OWL keeps floats apart from decimals. An ad's number has no such type, so here they share one line.
_NUMBERS = {*_INTEGERS, "decimal", "float", "double", "real", "rational"}
_TEXTS = {"string", "normalizedString", "token", "Name", "NCName", "NMTOKEN", "language", "anyURI", "PlainLiteral"}
_MOMENTS = {"date", "dateTime", "dateTimeStamp"}
_BOUNDS: dict[str, Callable[[Any, Any], bool]] = {
    "minInclusive": operator.ge,
    "minExclusive": operator.gt,
    "maxInclusive": operator.le,
    "maxExclusive": operator.lt,
}
_LENGTHS: dict[str, Callable[[Any, Any], bool]] = {
    "length": operator.eq,
    "minLength": operator.ge,
    "maxLength": operator.le,
}
# A private-use character, to make text that equals no constant of an ontology.
_FRESH = "\U0010fffd"
_LONGEST_SAMPLE = 100_000


def is_builtin(iri: str) -> bool:
    others = {"rdfs": ("Literal",), "rdf": ("PlainLiteral", "langString", "XMLLiteral"), "owl": ("real", "rational")}
    return iri.startswith(PREFIXES["xsd"]) or any(iri == PREFIXES[p] + name for p in others for name in others[p])


def datum_of(literal: Literal) -> Datum:
    value = literal.value
    if isinstance(value, bool):
        return Tagged("boolean", value)
    if isinstance(value, Decimal) and value.is_finite():
        return datum_of_number(value)
    if isinstance(value, int) or (isinstance(value, float) and math.isfinite(value)):
        return datum_of_number(value)
    if isinstance(value, date) and literal.datatype in (XSD.date, XSD.dateTime):
        moment = value if isinstance(value, datetime) else datetime.combine(value, time())
        return Tagged("dateTime", moment.replace(tzinfo=moment.tzinfo or UTC))
    kind = _kind(str(literal.datatype or XSD.string))
    return str(literal) if kind == "text" else Tagged(f"other {kind}", str(literal))


def datum_of_number(number: int | float | Decimal) -> Datum:
    """By its decimal spelling, so that 0.1 in a row equals 0.1 in an ontology."""
    return int(number) if number == int(number) else Fraction(str(number))


def supports(datatype: str, facet: str, bound: Datum) -> bool:
    kind = _kind(datatype)
    if facet in _BOUNDS:
        return kind in ("number", "dateTime") and _kind_of(bound) == kind
    if facet in _LENGTHS:
        return kind == "text" and isinstance(bound, int) and bound < _LONGEST_SAMPLE
    return facet == "pattern" and kind == "text" and isinstance(bound, str) and _means_the_same_in_python(bound)


def holds(data_range: Expression, value: Datum) -> bool:
    match data_range:
        case Exactly(constant):
            return value == constant
        case Datatype(iri, facets):
            return _has_type(value, iri) and all(_meets(value, *facet) for facet in facets)
        case Not(atom):
            return not holds(atom, value)
        case And(parts):
            return all(holds(part, value) for part in parts)
        case Or(parts):
            return any(holds(part, value) for part in parts)
    raise TypeError(f"not a data range: {data_range}")


def can_hold(ranges: Sequence[Expression]) -> bool:
    """Whether one value can fall in all of `ranges`. It tries a value at, and between, each of their bounds."""
    together = And(tuple(ranges))
    atoms = list(_atoms(together))
    if any(facet == "pattern" for atom in atoms if isinstance(atom, Datatype) for facet, _ in atom.facets):
        return True
    return any(holds(together, value) for value in _samples(atoms))


def _atoms(data_range: Expression) -> Iterator[Datatype | Exactly]:
    match data_range:
        case Datatype() | Exactly():
            yield data_range
        case Not(atom):
            yield from _atoms(atom)
        case And(parts) | Or(parts):
            for part in parts:
                yield from _atoms(part)


def _samples(atoms: list[Datatype | Exactly]) -> Iterator[Datum]:
    constants: list[Datum] = [0, Tagged("dateTime", datetime(2000, 1, 1, tzinfo=UTC))]
    yield from (_FRESH, Tagged("boolean", True), Tagged("boolean", False))
    for atom in atoms:
        if isinstance(atom, Exactly):
            constants.append(atom.value)
            continue
        yield Tagged(f"other {_kind(atom.iri)}", _FRESH)
        constants += [int(limit) for limit in _INTEGERS.get(local_name(atom.iri), ()) if math.isfinite(limit)]
        for facet, bound in atom.facets:
            constants.append(bound)
            if facet in _LENGTHS and isinstance(bound, int):
                yield from (_FRESH * (bound + step) for step in (-1, 0, 1))
    yield from constants
    numbers = {Fraction(each) for each in constants if not isinstance(each, str | Tagged)}
    numbers |= {Fraction(math.floor(number) + step) for number in numbers for step in (-1, 0, 1)}
    yield from numbers
    yield from ((low + high) / 2 for low, high in pairwise(sorted(numbers)))
    for each in constants:
        if isinstance(each, Tagged) and isinstance(each.value, datetime) and 1 < each.value.year < 9999:
            yield from (Tagged(each.datatype, each.value + timedelta(microseconds=step)) for step in (-1, 1))


def _kind(datatype: str) -> str:
    name = local_name(datatype)
    if name in _NUMBERS:
        return "number"
    return "text" if name in _TEXTS or name == "langString" else "dateTime" if name in _MOMENTS else name


def _kind_of(value: Datum) -> str:
    if isinstance(value, Tagged):
        return value.datatype
    return "text" if isinstance(value, str) else "number"


def _has_type(value: Datum, datatype: str) -> bool:
    name, kind = local_name(datatype), _kind(datatype)
    if name == "Literal":
        return True
    if isinstance(value, Tagged):
        return value.datatype == (kind if kind in ("number", "text", "dateTime", "boolean") else f"other {kind}")
    if name in _INTEGERS and not isinstance(value, str):
        low, high = _INTEGERS[name]
        return value == int(value) and low <= value <= high
    return _kind_of(value) == kind


def _meets(value: Any, facet: str, bound: Any) -> bool:
    if facet == "pattern":
        return re.fullmatch(bound, value) is not None
    if facet in _LENGTHS:
        return _LENGTHS[facet](len(value), bound)
    return _BOUNDS[facet](value.value, bound.value) if isinstance(value, Tagged) else _BOUNDS[facet](value, bound)


def _means_the_same_in_python(pattern: str) -> bool:
    """XML Schema has no anchors, and has class subtraction and escapes that Python lacks."""
    if re.search(r"(?<![\[\\])\^|(?<!\\)\$|-\[", pattern):
        return False
    try:
        re.compile(pattern)
    except re.error:
        return False
    return True
