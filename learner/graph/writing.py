"""RDF out, a node at a time. rdflib's writers need the whole graph in memory, which a large database rules out."""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from decimal import Decimal
from functools import lru_cache
from json.encoder import encode_basestring
from typing import Any, NamedTuple
from urllib.parse import quote

import orjson

from learner.graph.reasoner.vocabulary import PREFIXES, TYPE

_XSD = PREFIXES["xsd"]
_NOT_IN_IRI = re.compile(r'[\x00-\x20<>"{}|^`\\\x7f-\xa0\u2028\u2029]')
_PLAIN_NAME = re.compile(r"[A-Za-z_][A-Za-z0-9_]*")
# Legal in a literal, but tools that read by lines would break there.
_LINE_BREAKS = re.compile("[\x7f-\x9f\u2028\u2029]")


class Iri(str):
    __slots__ = ()


class Typed(NamedTuple):
    text: str
    datatype: str


Term = Iri | Typed | str | int | float


class Resource(NamedTuple):
    iri: str
    properties: dict[str, list[Term]]


def source_term(address: str) -> Term:
    """A file's name is text: as a relative IRI, it would mean something else to each reader."""
    return Iri(address) if re.match(r"https?://", address, re.IGNORECASE) else address


def write(nodes: Iterable[Resource], syntax: str, prefixes: Mapping[str, str]) -> Iterator[str]:
    return _WRITERS[syntax](nodes, {**prefixes, **PREFIXES})


def _ntriples(nodes: Iterable[Resource], prefixes: Mapping[str, str]) -> Iterator[str]:
    name = lru_cache(1024)(_bracketed)
    for iri, properties in nodes:
        subject = _bracketed(iri)
        yield "".join(
            f"{subject} {name(p)} {_term(term, name)} .\n" for p, terms in properties.items() for term in terms
        )


def _turtle(nodes: Iterable[Resource], prefixes: Mapping[str, str]) -> Iterator[str]:
    @lru_cache(1024)
    def name(iri: str) -> str:
        for prefix, namespace in prefixes.items():
            if iri.startswith(namespace) and _PLAIN_NAME.fullmatch(iri, len(namespace)):
                return f"{prefix}:{iri[len(namespace) :]}"
        return _bracketed(iri)

    def term(value: Term) -> str:
        return str(value) if isinstance(value, int) else _term(value, name)

    yield "".join(f"@prefix {prefix}: {_bracketed(namespace)} .\n" for prefix, namespace in sorted(prefixes.items()))
    for iri, properties in nodes:
        lines = (f"{'a' if p == TYPE else name(p)} {', '.join(map(term, ts))}" for p, ts in properties.items() if ts)
        yield f"\n{_bracketed(iri)}\n    " + " ;\n    ".join(lines) + " .\n"


def _json_ld(nodes: Iterable[Resource], prefixes: Mapping[str, str]) -> Iterator[str]:
    """Expanded form, which needs no context."""

    def value(term: Term) -> dict[str, str]:
        if isinstance(term, Iri):
            return {"@id": _escaped(term)}
        if isinstance(term, str):
            return {"@value": term}
        return dict(zip(("@value", "@type"), _typed(term), strict=True))

    yield "["
    for number, (iri, properties) in enumerate(nodes):
        entry: dict[str, Any] = {"@id": _escaped(iri), "@type": [_escaped(str(t)) for t in properties.get(TYPE, ())]}
        entry |= {_escaped(p): list(map(value, terms)) for p, terms in properties.items() if terms and p != TYPE}
        yield ("," if number else "") + "\n" + orjson.dumps(entry).decode()
    yield "\n]\n"


def _term(term: Term, name: Callable[[str], str]) -> str:
    if isinstance(term, Iri):
        return name(term)
    if isinstance(term, str):
        return _LINE_BREAKS.sub(lambda found: f"\\u{ord(found[0]):04X}", encode_basestring(term))
    text, datatype = _typed(term)
    return f"{encode_basestring(text)}^^{name(datatype)}"


def _typed(term: Typed | int | float) -> tuple[str, str]:
    if isinstance(term, Typed):
        return term
    return (str(term), _XSD + "integer") if isinstance(term, int) else (f"{Decimal(str(term)):f}", _XSD + "decimal")


def _escaped(iri: str) -> str:
    return _NOT_IN_IRI.sub(lambda found: quote(found[0]), iri)


def _bracketed(iri: str) -> str:
    return f"<{_escaped(iri)}>"


_WRITERS = {"ttl": _turtle, "nt": _ntriples, "jsonld": _json_ld}
