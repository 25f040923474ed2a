"""One paragraph that advertises several things: where to cut it, and what its parts share."""

import re
from bisect import bisect_left
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace

from learner.core.common import any_of, english
from learner.core.fields import Field, Unit, Units
from learner.core.tokens import key_of

MAX_PARTS = 50
MAX_OFFER = 300  # Characters. A longer stretch is one thing described at length, with the prices of its extras.
MIN_UNITS = 3  # A price, and two more things about what it buys.
SURE = 0.7
_LINKS, _MENTIONS = any_of(sorted(english("offer_links"))), any_of(sorted(english("mention_links")))
_BREAKS = re.compile(rf"(?P<strong>\n|[.;|•](?=\s)|\s(?=(?i:{_LINKS})\b))|[,/](?=\s)")
# Before a part's first unit may stand numbering, and two words such as "Also lovely", but not "Swap for a".
_LEAD_IN = re.compile(rf"[\W\d]{{0,12}}(?:(?!(?i:{_MENTIONS})\b)[^\W\d]++\W{{1,4}}){{0,2}}")


@dataclass
class Paragraph:
    """A text with the spans of its several prices, and where likely units begin. `parts` end at `start`."""

    text: str
    prices: list[tuple[int, int]] = field(default_factory=list)
    openings: list[int] = field(default_factory=list)
    start: int = 0
    parts: list[Units] = field(default_factory=list)

    def cuts(self, index: int) -> list[tuple[int, bool]]:
        """Where an offer might end between a price and the next, and whether a sentence or line ends there too."""
        if index + 1 >= len(self.prices) or self.prices[index + 1][0] - self.start > 2 * MAX_OFFER:
            return []
        after, before = self.prices[index][1], self.prices[index + 1][0]
        breaks = [(after, False), *((m.end(), bool(m["strong"])) for m in _BREAKS.finditer(self.text, after, before))]
        return [(cut, strong) for cut, strong in breaks if self._opens_with_unit(cut)]

    def _opens_with_unit(self, cut: int) -> bool:
        at = bisect_left(self.openings, cut)
        return any(_LEAD_IN.fullmatch(self.text, cut, opening) for opening in self.openings[at : at + 1])

    def limit(self, index: int, cut: int) -> int:
        return min([cut + MAX_OFFER, *(start for start, _ in self.prices[index + 2 : index + 3])])


def split(
    paragraphs: Sequence[Paragraph], read: Callable[[list[str]], list[Units]], fields: Mapping[str, Field]
) -> None:
    """Fill in the `parts` of each paragraph that has several. `read` takes texts as ads of their own.

    Each part has a price, opens with a unit, and differs from the one before in more than price.
    A car that is only mentioned, as in "would swap for a 2010 Ranger worth $9,000", does none of that.
    """
    for index in range(max((len(paragraph.prices) for paragraph in paragraphs), default=0)):
        trials = [(paragraph, *cut) for paragraph in paragraphs for cut in paragraph.cuts(index)]
        if not trials:
            continue
        sides = read(
            [text for p, cut, _ in trials for text in (p.text[p.start : cut], p.text[cut : p.limit(index, cut)])]
        )
        best: dict[int, tuple[tuple[int, bool], Paragraph, int, Units]] = {}
        for (paragraph, cut, strong), first, second in zip(trials, sides[::2], sides[1::2], strict=True):
            merit = (len(first) + len(second), strong)
            if _are_two_offers(first, second, paragraph.text[cut:][:MAX_OFFER], fields):
                best[id(paragraph)] = max(
                    best.get(id(paragraph), entry := (merit, paragraph, cut, first)), entry, key=lambda e: e[0]
                )
        for _, paragraph, cut, first in best.values():
            paragraph.parts.append(_shifted(first, paragraph.start))
            paragraph.start = cut
    cut_up = [paragraph for paragraph in paragraphs if paragraph.parts]
    for paragraph, last in zip(cut_up, read([p.text[p.start :] for p in cut_up]) if cut_up else [], strict=True):
        paragraph.parts.append(_shifted(last, paragraph.start))


def _are_two_offers(first: Units, second: Units, second_text: str, fields: Mapping[str, Field]) -> bool:
    for part in (first, second):
        if len(part) < MIN_UNITS or not any(fields[name].currency and u.certainty >= SURE for name, u in part.items()):
            return False
    differing = [fields[n] for n in first.keys() & second.keys() if _meaning(first[n]) != _meaning(second[n])]
    opens_with_unit = _LEAD_IN.fullmatch(second_text[: min(_span(unit)[0] for unit in second.values())])
    return bool(opens_with_unit) and any(not field.currency for field in differing)


def share_heading(
    parts: list[Units], fields: Mapping[str, Field], companions: Mapping[str, Mapping[str, set[str]]]
) -> None:
    """A name that opens the paragraph holds for all of it, as the suburb does in "KEW 2 br flat ... 3 br house"."""
    name, opener = min(parts[0].items(), key=lambda entry: _span(entry[1]))
    if not fields[name].is_open or _span(opener)[0] > 0 or any(name in part for part in parts[1:]):
        return
    for part in parts[1:]:
        companions_of_part = (
            companions[other].get(_meaning(unit), ()) for other, unit in part.items() if fields[other].is_open
        )
        if all(_meaning(opener) in keys for keys in companions_of_part):
            part[name] = opener


def _meaning(unit: Unit) -> str:
    return key_of(str(unit.value))


def _span(unit: Unit) -> tuple[int, int]:
    assert unit.span
    return unit.span


def _shifted(units: Units, by: int) -> Units:
    return {name: replace(unit, span=(_span(unit)[0] + by, _span(unit)[1] + by)) for name, unit in units.items()}
