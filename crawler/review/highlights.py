"""An ad's text, cut where its values stand."""

from collections.abc import Mapping
from dataclasses import dataclass
from itertools import pairwise

CharSpan = tuple[int, int]


def overlap(one: CharSpan, other: CharSpan) -> bool:
    return one[0] < other[1] and other[0] < one[1]


@dataclass
class Stretch:
    text: str
    fields: list[str]


def stretches(text: str, spans: Mapping[str, CharSpan]) -> list[Stretch]:
    """The whole text in order. Where spans overlap, a stretch names several fields, the narrowest first."""
    usable = {name: span for name, span in spans.items() if 0 <= span[0] < span[1] <= len(text)}
    narrowest = sorted(usable, key=lambda name: usable[name][1] - usable[name][0])
    cuts = sorted({0, len(text), *(edge for span in usable.values() for edge in span)})
    return [
        Stretch(text[start:end], [name for name in narrowest if usable[name][0] <= start < usable[name][1]])
        for start, end in pairwise(cuts)
    ]
