"""How a site holds its records, which a crawl hands from each page to the next."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from learner.pages.listing.outline import Region
from learner.pages.outline import Outline

MAX_KINDS = 12
SAMPLE = 10
USUAL = 0.8  # The share of records that must hold a kind of element, for it to be part of their make.
# A kind of element, and how many texts in that kind come before in the card.
TextPlace = tuple[str, int]


class ListLayout(NamedTuple):
    """`where` is the container's path and the way it repeats; `make` the kinds of element that a record holds."""

    where: str
    is_linked: bool
    make: frozenset[str]
    title_place: TextPlace | None = None

    def fits(self, outline: Outline, blocks: Sequence[Region]) -> bool:
        """Whether the blocks are of this make, and not just in the place where the records were."""
        return 2 * len(self.make & _kinds_in(outline, blocks).keys()) >= len(self.make)


def make_of(outline: Outline, blocks: Sequence[Region]) -> frozenset[str]:
    usual = [kind for kind, count in _kinds_in(outline, blocks).items() if count >= USUAL * len(blocks[:SAMPLE])]
    return frozenset(usual[:MAX_KINDS])


def _kinds_in(outline: Outline, blocks: Sequence[Region]) -> Counter[str]:
    """How many of the first blocks have text in each kind of element that has a class."""
    found = (dict.fromkeys(owner.kind for owner in outline.owners[b.start : b.end]) for b in blocks[:SAMPLE])
    return Counter(kind for kinds in found for kind in kinds if "." in kind)
