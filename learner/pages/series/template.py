"""What a series' pages have in common, and reading a page with it."""

from collections.abc import Callable, Iterable, Iterator, Set
from dataclasses import dataclass, field
from itertools import pairwise
from typing import Any

from learner.pages.dom import Page
from learner.pages.series.horizontal import read_row
from learner.pages.series.pairs import MARKED, Pair, name_key
from learner.pages.series.texts import Placed, Texts
from learner.pages.series.vertical import NAME_TAGS, Vertical
from learner.pages.structured import structured_data

FORMAT = 1
NEAR = 2  # Texts that may stand between two rows of one block, such as a subheading or a name without a value.


@dataclass
class Series:
    """`names` gives, by slot and name, the share of pages that show it, or 0 for a text that proved to be no name.

    In an `open_slots` slot, a name that the sample never showed is an optional row.
    """

    pages: int = 0
    constants: set[Placed] = field(default_factory=set)
    names: dict[str, dict[str, float]] = field(default_factory=dict)
    open_slots: set[str] = field(default_factory=set)
    # Where names without a colon stand.
    patterns: set[str] = field(default_factory=set)

    @property
    def names_anything(self) -> bool:
        return any(any(shares.values()) for shares in self.names.values())

    def read(self, page: Page) -> dict[str, str]:
        """Values by name as shown, and then the page's structured data under names that are still free."""
        return with_structured_data(self.shown(Texts(page)), page)

    def shown(self, page: Texts) -> dict[str, str]:
        """Where a page shows a name twice, the one that the series shows more often wins."""
        pairs = list(find_pairs(page, self.constants, self.patterns))
        shares = [self.names.get(pair.slot, {}).get(pair.name) for pair in pairs]
        kept = {at for at, share in enumerate(shares) if share}
        unseen = [at for at, share in enumerate(shares) if share is None and pairs[at].slot in self.open_slots]
        kept |= {at for at in unseen if pairs[at].sign in MARKED}
        kept |= beside(pairs, kept, unseen)
        best: dict[str, int] = {}
        for at in without_nested(pairs, sorted(kept)):
            key = name_key(pairs[at].name)
            if key not in best or (shares[at] or 0) > (shares[best[key]] or 0):
                best[key] = at
        return {pairs[at].name: pairs[at].value for at in best.values()}

    def absorb(self, other: "Series") -> None:
        """Add another template of the site. Where the two differ, the one learned from more pages is right."""
        for slot, names in other.names.items():
            known = self.names.setdefault(slot, {})
            for name, share in names.items():
                if name not in known or other.pages > self.pages or (other.pages == self.pages and not known[name]):
                    known[name] = share
        self.constants |= other.constants
        self.open_slots |= other.open_slots
        self.patterns |= other.patterns
        self.pages = max(self.pages, other.pages)

    def as_json(self) -> dict[str, Any]:
        sets = {name: sorted(getattr(self, name)) for name in ("constants", "open_slots", "patterns")}
        return {"format": FORMAT, "pages": self.pages, "names": self.names, **sets}

    @classmethod
    def from_json(cls, stored: Any) -> "Series":
        """Nothing stored, or another format, gives an empty series, which is then learned afresh."""
        if not isinstance(stored, dict) or stored.get("format") != FORMAT:
            return cls()
        constants = {(pattern, text) for pattern, text in stored["constants"]}
        return cls(stored["pages"], constants, stored["names"], set(stored["open_slots"]), set(stored["patterns"]))


def with_structured_data(shown: dict[str, str], page: Page) -> dict[str, str]:
    taken = set(map(name_key, shown))
    return shown | {name: value for name, value in structured_data(page).items() if name_key(name) not in taken}


def find_pairs(page: Texts, constants: Set[Placed], patterns: Set[str]) -> Iterator[Pair]:
    """Every pair with a colon, and those without whose name stands in one of the tag `patterns`."""
    vertical, read_up_to = Vertical(page, constants), 0
    for at, (pattern, text) in enumerate(zip(page.patterns, page.texts, strict=True)):
        has_colon = ":" in text or "：" in text
        if not (has_colon or pattern in patterns) or at < read_up_to:
            continue
        if at + 1 < page.count:
            row, read_up_to = read_row(page, at, constants)
            if read_up_to:
                yield from row
                continue
        if has_colon:
            yield from vertical.marked(at)
        elif pair := vertical.with_number(at) or vertical.unmarked(at):
            yield pair
            if pair.sign == "tag":
                read_up_to = page.end_of(at, page.depth_of(at, NAME_TAGS))


def beside(
    pairs: list[Pair], sure: Set[int], doubtful: Iterable[int], belongs: Callable[[Pair, Pair], bool] = lambda *_: True
) -> set[int]:
    """The doubtful pairs that form an unbroken block with a sure one."""
    joined, order = set(sure), sorted({*sure, *doubtful})
    for run in (order, order[::-1]):
        for one, other in pairwise(run):
            earlier, later = pairs[min(one, other)], pairs[max(one, other)]
            if (
                one in joined
                and later.start - earlier.end <= NEAR
                and other not in joined
                and belongs(pairs[one], pairs[other])
            ):
                joined.add(other)
    return joined - sure


def without_nested(pairs: list[Pair], kept: list[int]) -> Iterator[int]:
    """A part of a value names nothing, unless it has a colon. A heading over pairs is no name either."""
    covered = 0
    for place, at in enumerate(kept):
        pair = pairs[at]
        is_section = pair.sign == "heading" and place + 1 < len(kept) and pairs[kept[place + 1]].start < pair.end
        if not is_section and (pair.start >= covered or pair.sign in MARKED or pair.sign == "above"):
            covered = max(covered, pair.end)
            yield at
