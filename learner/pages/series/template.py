"""What a series' pages have in common, and reading a page with it."""

from collections.abc import Callable, Iterable, Iterator, Set
from dataclasses import dataclass, field
from itertools import compress, pairwise

from learner.core.folding import plain
from learner.pages.embedded.subject import structured_data
from learner.pages.page import Page
from learner.pages.series.horizontal import read_row
from learner.pages.series.pairs import MARKED, MAX_NAME, Pair
from learner.pages.series.texts import Placed, Texts
from learner.pages.series.vertical import NAME_CELLS, Vertical

NEAR = 2  # Texts that may stand between two rows of one block, such as a subheading or a name without a value.


@dataclass
class Places:
    """Where to look for names: any text in `patterns`, texts with a colon in `colons`, and the very `texts`."""

    patterns: set[str] = field(default_factory=set)
    colons: set[str] = field(default_factory=set)
    texts: set[Placed] = field(default_factory=set)

    def absorb(self, other: "Places") -> None:
        self.patterns |= other.patterns
        self.colons |= other.colons
        self.texts |= other.texts


@dataclass
class Series:
    """`names` gives, by slot and name, the share of pages that show it, or 0 for a text that proved to be no name.

    In an `open_slots` slot, a name that the sample never showed is an optional row.
    """

    pages: int = 0
    constants: set[Placed] = field(default_factory=set)
    names: dict[str, dict[str, float]] = field(default_factory=dict)
    open_slots: set[str] = field(default_factory=set)
    places: Places = field(default_factory=Places)

    def read(self, page: Page) -> dict[str, str]:
        """Values by name as shown, and then the page's structured data under names that are still free."""
        return with_structured_data(self.shown(Texts(page)), page)

    def shown(self, page: Texts) -> dict[str, str]:
        """Where a page shows a name twice, the one that the series shows more often wins."""
        # Where a value is missing, the next name may seem to be it.
        found = find_pairs(page, self.constants, self.places)
        pairs = [pair for pair in found if pair.sign != "before" or not self.names.get(pair.slot, {}).get(pair.value)]
        shares = [self.names.get(pair.slot, {}).get(pair.name) for pair in pairs]
        kept = {at for at, share in enumerate(shares) if share}
        unseen = [at for at, share in enumerate(shares) if share is None and pairs[at].slot in self.open_slots]
        kept |= {at for at in unseen if pairs[at].sign in MARKED}
        kept |= beside(pairs, kept, unseen)
        best: dict[str, int] = {}
        for at in without_nested(pairs, sorted(kept)):
            key = plain(pairs[at].name)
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
        self.places.absorb(other.places)
        self.pages = max(self.pages, other.pages)


def with_structured_data(shown: dict[str, str], page: Page) -> dict[str, str]:
    taken = set(map(plain, shown))
    return shown | {name: value for name, value in structured_data(page).items() if plain(name) not in taken}


def find_pairs(page: Texts, constants: Set[Placed], places: Places) -> Iterator[Pair]:
    """Every pair, in either layout, whose name stands in one of the `places`."""
    vertical, read_up_to = Vertical(page, constants), 0
    wanted = places.patterns | places.colons | {pattern for pattern, _ in places.texts}
    for at in compress(range(page.count), map(wanted.__contains__, page.patterns)):
        pattern, text = placed = page.placed(at)
        has_colon = ":" in text or "：" in text
        is_short = len(text) <= MAX_NAME
        if at < read_up_to or not (has_colon or (is_short and (pattern in places.patterns or placed in places.texts))):
            continue
        if is_short and at + 1 < page.count:
            row, read_up_to = read_row(page, at, constants, follows_a_row=at == read_up_to)
            if read_up_to:
                yield from row
                continue
        if has_colon:
            yield from vertical.marked(at)
        elif pair := vertical.in_one_text(at) or vertical.unmarked(at):
            yield pair
            if pair.sign == "tag":
                read_up_to = page.end_of(at, page.depth_of(at, NAME_CELLS))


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
