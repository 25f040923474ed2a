"""The one kind of input that learning and extraction take."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field, fields
from typing import Any

from learner.core.folding import plain
from learner.core.numbers import Value
from learner.core.urls import site_of


@dataclass(slots=True)
class Document:
    """A table row (`cells`), a page (`html`) or an ad (`text`), perhaps with labels.

    In `fields`, None means "not stated", and a missing name "unknown". Rows of one table share a `site`.
    """

    id: str | int
    text: str | None = None
    html: str | None = None
    cells: dict[str, str] | None = None
    url: str | None = None
    site: str | None = None
    fields: dict[str, Value | None] = field(default_factory=dict)
    also: dict[str, list[Value]] = field(default_factory=dict)
    instances: dict[str, list[str]] = field(default_factory=dict)
    # The labels of two or three records of a listing page.
    records: list[dict[str, Value | None]] = field(default_factory=list)
    # A wrapper pinned on the review page, by field or concept.
    wrappers: dict[str, dict[str, str]] = field(default_factory=dict)
    # The values of single records that the user rejected there, each with its field, words, link and text.
    rejected: list[dict[str, str]] = field(default_factory=list)
    # What the user clicked there, so that the page opens again as it was left.
    marking: dict[str, Any] = field(default_factory=dict)
    # Set where the document's record has an identity of its own, as a crawled one has.
    identity: str | None = None
    # Set on what the sample sites taught.
    sample: bool | None = None

    @property
    def labels(self) -> list[dict[str, Value | None]]:
        """Those of the document as a whole, then those of its records."""
        return [labels for labels in (self.fields, *self.records) if labels]

    @property
    def site_key(self) -> str:
        """That of its address, else its `site`."""
        return site_of(self.url) or self.site or ""

    def accepted(self, name: str) -> set[str]:
        """The right values of a field, folded."""
        label = self.fields.get(name)
        return set() if label is None else set(map(plain, [label, *self.also.get(name, [])]))

    def as_line(self) -> dict[str, Any]:
        return {slot.name: value for slot in fields(self) if (value := getattr(self, slot.name)) not in (None, {}, [])}


def distinct_names(headers: Iterable[str]) -> list[str]:
    """Empty and repeated headers get a number, so that no cell hides another."""
    seen: Counter[str] = Counter()
    names = []
    for position, header in enumerate(headers, 1):
        name = " ".join(header.split()) or f"column {position}"
        seen[name] += 1
        names.append(name if seen[name] == 1 else f"{name} ({seen[name]})")
    return names
