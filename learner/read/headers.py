"""What a column's name says of a field."""

import re
from functools import lru_cache
from typing import NamedTuple

from learner.core.abbreviations import root
from learner.core.common import FUNCTION_WORDS, any_of, english, table
from learner.core.fields import Field
from learner.core.tokens import key_of, key_parts

# How well a header names a field. A `LAST_STEP` ends a path such as `offers.price.value`.
ALIAS, OWN_NAME, LAST_STEP, PARTIAL = 3.0, 2.5, 2.0, 1.0
MAX_ALIAS_WORDS = 4
_KEYS = table("markup")["keys"]
_UPPER_END, _LOWER_END = frozenset(_KEYS["upper_end"]), frozenset(_KEYS["lower_end"])
_PLUMBING = frozenset(map(root, (*_KEYS["plumbing"], *_LOWER_END)))
_RATE = re.compile(rf"(?i:/ ?|(?<![a-z]){any_of(english('per'))}[-_ ]?)([^\W\d_]+)|(?<=[a-z])Per([A-Z][a-z]*)").search


class Header(NamedTuple):
    """Its `words` as they are, and as roots: all joined, the last step's joined, and every run of them."""

    words: tuple[str, ...]
    whole: str
    last_step: str
    runs: frozenset[str]

    @property
    def is_upper_end(self) -> bool:
        return not _UPPER_END.isdisjoint(self.words[:1] + self.words[-2:])

    @property
    def without_end(self) -> tuple[str, ...]:
        return tuple(word for word in self.words if word not in _UPPER_END and word not in _LOWER_END)


@lru_cache(maxsize=20_000)
def parse_header(header: str) -> Header:
    words = _words(header)
    roots = list(map(root, words))
    steps = ([root(word) for word in _words(step)] for step in reversed(re.split(r"\.|: |--", header)))
    last = next(filter(None, ([word for word in step if word not in _PLUMBING] for step in steps)), [])
    runs = ("".join(roots[at : at + size]) for at in range(len(roots)) for size in range(1, MAX_ALIAS_WORDS + 1))
    return Header(tuple(words), root("".join(roots)), root("".join(last)), frozenset(runs))


def header_match(field: Field, header: str) -> float:
    name, (aliases, runs) = parse_header(header), _aliases(field)
    if name.whole in aliases:
        return aliases[name.whole]
    return LAST_STEP if name.last_step in aliases else 0.0 if runs.isdisjoint(name.runs) else PARTIAL


def is_last_resort(header: str) -> bool:
    """A list price is what a home is offered at, but beside another price it is what a thing used to cost."""
    return parse_header(header).last_step in {parse_header(name).whole for name in _KEYS["last_resort"]}


def speaks_against(field: Field, header: str) -> bool:
    """Whether it has a word that the field rules out, as a price does "deposit", or names a rate such as "Price/m²"."""
    if "--" in header and header_match(field, own := header.rpartition("--")[2]):
        header = own  # What goes before names the box that it stands in.
    if field.currency and (rate := _RATE(header)) and key_of(rate[1] or rate[2]) not in field.measure_of:
        return True
    return not ruled_out(field).isdisjoint(parse_header(header).words)


def measures_in(field: Field, header: str) -> dict[str, str]:
    """The unit, currency or period that it gives its numbers: "Area (m²)"."""
    words = parse_header(header).words
    runs = ("".join(words[at : at + size]) for size in (1, 2) for at in range(len(words)))
    found = (field.measure_of[run] for run in runs if run in field.measure_of and (len(run) > 1 or not run.isalpha()))
    return {kind: name for kind, name in found if kind != "mark"}


@lru_cache(maxsize=1000)
def ruled_out(field: Field) -> frozenset[str]:
    words = {key_of(word) for word in (*field.not_after, *field.not_before)} if field.type == "number" else set()
    return frozenset(words - FUNCTION_WORDS - field.measure_of.keys())


def _words(header: str) -> list[str]:
    """Without the number that tells two cells of one name apart."""
    return key_parts(re.sub(r"^@|_| \(\d+\)(?=\.)", " ", header).strip())


@lru_cache(maxsize=1000)
def _aliases(field: Field) -> tuple[dict[str, float], frozenset[str]]:
    joined = {"".join(map(root, _words(field.name))): OWN_NAME}
    joined |= {"".join(map(root, _words(alias))): ALIAS for alias in field.headers}
    return {root(name): match for name, match in joined.items()}, frozenset(joined)
