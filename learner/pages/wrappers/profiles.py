"""What a field looked like on a labelled site, apart from any path to it."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from statistics import fmean

from learner.core.common import FUNCTION_WORDS
from learner.core.folding import plain
from learner.pages.wrappers.slots import Slot, Survey
from learner.pages.wrappers.spots import holds

MAX_VALUES = 40


@dataclass
class Profile:
    """Shares are of the example pages: `stated` have a value, and `in_title` repeat it in their title."""

    values: list[str]
    stated: float = 1.0
    labels: list[str] = field(default_factory=list)
    after: str = ""
    hints: list[str] = field(default_factory=list)
    in_title: float = 0.0
    leads_title: float = 0.0
    headline: bool = False
    # Whether the pages had no other number of its kind, such as a list price beside the price.
    alone: bool = False

    @cached_property
    def likeness(self) -> "Likeness":
        return Likeness(self.values)

    @property
    def variety(self) -> float:
        return (len(set(self.values)) - 1) / (len(self.values) - 1) if len(self.values) > 1 else 1.0


def profile_of(survey: Survey, values: Mapping[int, str], stated: float) -> Profile:
    """`values` are by page number."""
    keys = {page: plain(value) for page, value in values.items()}

    def agreement(slot: Slot) -> float:
        holding = (cell for cell in slot.cells if keys.get(cell.page) and holds(cell.text, values[cell.page]))
        return sum(len(keys[cell.page]) / len(plain(cell.text)) for cell in holding) / len(keys)

    shares = [(agreement(slot), slot) for slot in survey.slots]
    best = max((share for share, _ in shares), default=0)
    slots = [slot for share, slot in shares if share and share >= 0.8 * best]
    likeness = Likeness(list(values.values()))
    return Profile(
        sorted(" ".join(value.split()) for value in list(values.values())[:MAX_VALUES]),
        round(stated, 2),
        sorted({slot.label for slot in slots} - {""}),
        next((slot.after for slot in slots), ""),
        sorted({word for slot in slots for word in slot.hints[0] or slot.hints[-1]}),
        round(max((slot.in_title for slot in slots if "title" not in slot.tags), default=0), 2),
        round(max((slot.leads_title for slot in slots if "title" not in slot.tags), default=0), 2),
        any("h1" in slot.tags for slot in slots),
        bool(slots) and is_alone(slots[0], likeness),
    )


def is_alone(slot: Slot, likeness: "Likeness") -> bool:
    """Whether no other place in the template has varying values of this kind."""
    rivals = (other for other in slot.survey.slots if other.variety and other.differs_from(slot))
    return not any(likeness.admits_most([cell.text for cell in other.cells]) for other in rivals)


def digit_share(text: str) -> float:
    return len(re.findall(r"\d", text)) / max(1, len(plain(text)))


class Likeness:
    """A coarse test of whether a text is the same kind of thing as the examples."""

    def __init__(self, examples: Sequence[str]) -> None:
        shares = [digit_share(example) for example in examples] or [0.25]
        # Where a value is missing, a wrapper may find the "and" or "by" that stood beside it.
        self._glue = FUNCTION_WORDS.difference(examples)
        self.numeric, self.wordy = min(shares) > 0.3, fmean(shares) < 0.05
        self.longest = 4 * max(map(len, examples), default=10**6) + 40
        marks = [_marks(example) for example in examples]
        self.marks = frozenset.intersection(*marks) if self.numeric and len(marks) > 1 else frozenset()

    def admits(self, text: str) -> bool:
        share = digit_share(text)
        if len(text) > self.longest or (self.numeric and not share) or (self.wordy and share > 0.5):
            return False
        if text in self._glue:
            return False
        return not self.marks or not self.marks.isdisjoint(_marks(text))

    def admits_most(self, texts: Sequence[str]) -> bool:
        return 2 * sum(map(self.admits, texts)) >= len(texts)


def _marks(text: str) -> frozenset[str]:
    """The signs and units around the numbers."""
    return frozenset(re.findall(r"[^\W\d_]+|[^\w\s.,()-]", text.casefold()))
