"""What can be seen of a candidate list in a sample of its blocks."""

import re
from collections import Counter
from functools import cached_property
from itertools import pairwise
from math import exp, log, pow
from statistics import fmean, median

from learner.core.common import markup
from learner.core.folding import IDEOGRAPHS, has_digit
from learner.core.weights import shared_weights
from learner.pages.listing.links import has_id, own_hrefs, site_part
from learner.pages.listing.outline import Region, likeness
from learner.pages.listing.repetitions import AD_MARK, Repetition
from learner.pages.listing.surroundings import PRICE, Surroundings
from learner.pages.markup import HEADINGS, as_words, names_of, split_label
from learner.pages.outline import Outline

FULL_SIZE = 300  # Characters. A longer block is no more of a record, and may be a part of the page's layout.
CAPTION_SIZE = 200  # What any listing may say beside its records.
AD_FACTS = 6  # More than a firm's address, telephone and hours above its ads.
SAMPLE = 8
MOST = 0.6
NEARLY_ALL = 0.85
MAIN_PART = 0.9  # A block with this share of all blocks' text is the page's content, between its head and its foot.
RICH = 4  # Parts in a full card: a title and three facts.
EVEN = 0.72  # Cards of one template score about 0.9, and the sections of a page under 0.65.
GROUP, SIZE = "list", "log of weight"
MIN_AD_WORDS = 4
MIN_TITLE_WORDS = 3  # A bare link of fewer words is a menu's.

_EDITORIAL = re.compile(rf"(?<![a-z]){markup('editorial')}(?![a-z])").search
_UNSPACED = re.compile(f"[\u0e00-\u0e7f{IDEOGRAPHS}]").findall
_COUNTED = re.compile(r".{1,60}\((?!(?:19|20)\d\d\))[\d.,]+\)", re.DOTALL).fullmatch  # A filter's "Diesel (207)".


def weight(outline: Outline, candidate: Repetition) -> float:
    """The text outside the longest block, so that a page's few large parts do not pass for a list."""
    offsets = outline.offsets
    sizes = [min(offsets[block.end] - offsets[block.start], FULL_SIZE) for block in candidate.blocks]
    return sum(sizes) - (0 if candidate.header else max(sizes))


class ListFeatures:
    def __init__(self, around: Surroundings, candidate: Repetition) -> None:
        self.candidate, self.outline, self._around = candidate, around.outline, around
        self.blocks = blocks = sorted(candidate.blocks, key=lambda block: block.start)
        self.sample = blocks[:: max(1, len(blocks) // SAMPLE)]
        self.texts = [self.outline.text(block) for block in self.sample]

    @cached_property
    def size(self) -> int:
        return sum(map(self.outline.size, self.blocks))

    @cached_property
    def linked(self) -> float:
        """The share of blocks with a link of their own."""
        return len(self._hrefs) / len(self.sample)

    @cached_property
    def coherent(self) -> float:
        """The share of links that go to one part of one site, as detail links do."""
        parts = Counter(site_part(href) for href in self._hrefs)
        return max(parts.values()) / len(self._hrefs) if parts else 0

    @cached_property
    def marked(self) -> float:
        """The share of blocks with a price, a year or the like."""
        return fmean([bool(AD_MARK(text)) for text in self.texts])

    @cached_property
    def priced(self) -> float:
        return fmean([bool(PRICE(text)) for text in self.texts])

    @cached_property
    def before(self) -> int:
        """Characters of prose between the page's title and the list."""
        return sum(map(len, self._around.lead_in(self.blocks[0])))

    @cached_property
    def after(self) -> int:
        return sum(map(len, self._around.prose(self.blocks[-1].end, len(self.outline.texts))))

    @property
    def beside(self) -> int:
        return self.before + self.after

    @property
    def is_outweighed(self) -> bool:
        return self.beside >= 2 * self.size + CAPTION_SIZE

    @property
    def is_unpriced_under_facts(self) -> bool:
        around, first = self._around, self.blocks[0]
        return around.is_under_title(first) and self.priced < MOST and len(around.named_facts(first)) >= AD_FACTS

    @cached_property
    def parts(self) -> float:
        """Elements with text to a block, counting its links as one: a menu's column is a heading and many links."""
        links = (sum(link.end > link.start for link in self.outline.links_in(block)) for block in self.sample)
        return median(count - max(0, worded - 1) for count, worded in zip(self._owners, links, strict=True))

    @cached_property
    def words(self) -> float:
        """Words to a block. In a script without spaces, a word is about two characters."""
        return median(len(text.split()) + len(_UNSPACED(text)) // 2 for text in self.texts)

    @cached_property
    def regular(self) -> float:
        """How alike the blocks' markup is."""
        return fmean([likeness(one.shape, other.shape) for one, other in pairwise(self.sample)] or [1])

    @cached_property
    def even(self) -> float:
        """How alike the blocks' numbers of parts are."""
        usual = median(self._owners)
        return fmean([pow((min(count, usual) + 2) / (max(count, usual) + 2), 1.5) for count in self._owners])

    @cached_property
    def in_furniture(self) -> bool:
        return 2 * sum(self._around.is_furniture(block.parent) for block in self.sample) > len(self.sample)

    @cached_property
    def _hrefs(self) -> set[str]:
        return set(filter(None, own_hrefs(self.outline, self.sample)))

    @cached_property
    def _owners(self) -> list[int]:
        return [len(set(self.outline.owners[block.start : block.end])) for block in self.sample]

    @property
    def are_linked_cards(self) -> bool:
        return self.linked >= MOST and self.parts >= RICH - 1

    def features(self) -> dict[str, float]:
        """The log of the weight, and shares."""
        first, hrefs = self.blocks[0], self._hrefs
        boxes = " ".join(as_words(names_of(box.element)) for box in (first.parent, first.parent.parent))
        return {
            SIZE: log(max(1, weight(self.outline, self.candidate))),
            "linked or headed": 1 if self.candidate.header else self.linked,
            "links with ids": sum(map(has_id, hrefs)) / len(self.sample),
            "rich": min(self.parts, RICH) / RICH,
            "marked": self.marked,
            "priced": self.priced,
            "regular": self.regular,
            "varied": max(len(set(self.texts)) / len(self.texts), self.linked),
            "mostly links": float(
                sum(len(self.outline.links_in(block)) for block in self.sample) > 0.8 * sum(self._owners)
            ),
            "in furniture": self.in_furniture,
            "editorial": bool(_EDITORIAL(boxes)),
        }

    def score(self) -> float:
        """The model's odds, on a scale where a list that lacks nothing scores its weight. So that is its ceiling."""
        weights = shared_weights("lists")
        ideal = sum(max(0, table[""]) for name, table in weights[GROUP].items() if name != SIZE)
        return exp((weights.score(GROUP, self.features()) - ideal) / weights[GROUP][SIZE][""])

    def read_as_records(self) -> bool:
        """Not a menu, questions, one thing's properties, a page's sections, running text or "similar ads"."""
        if self.are_beside_the_point():
            return False
        if self.candidate.header:
            return True
        if self._are_properties() or self._are_sections():
            return False
        if self.linked >= MOST:
            is_uniform = self.regular > EVEN and self.even > NEARLY_ALL and len(self.blocks) > 2
            is_one_kind = is_uniform or self.coherent > EVEN or len(self.blocks) >= 2 * SAMPLE
            return is_one_kind and not self._are_menu()
        if self.candidate.how == "hr":
            return self.words >= MIN_TITLE_WORDS
        return self._are_linkless_cards() or (self.marked >= MOST and self.words >= MIN_AD_WORDS)

    def are_beside_the_point(self) -> bool:
        """Questions, "similar ads" or furniture."""
        if 2 * sum(text.partition("\n")[0].endswith(("?", "？")) for text in self.texts) > len(self.texts) > 1:
            return True
        firsts = {block.parent: block for block in reversed(self.blocks)}
        is_bulk = len(self.blocks) > 2 * SAMPLE and 2 * self.size > self.outline.size(self.outline.top)
        if not is_bulk and all(map(self._around.opens_similar_box, firsts.values())):
            return True
        return self.in_furniture and not (self.linked >= MOST and self.parts >= RICH and len(self.blocks) >= SAMPLE)

    def _are_properties(self) -> bool:
        """Names, each with its value: "Colour: red"."""
        names = [self.outline.texts[block.start] for block in self.sample]
        if len(set(names)) < MOST * len(names) or self.words >= 3 * MIN_AD_WORDS:
            return False
        pairs = zip(names, self.sample, strict=True)
        short = [len(name.split()) <= 3 and not has_digit(name) and not self._opens_linked(b) for name, b in pairs]
        labelled = fmean([bool(split_label(text)) for text in self.texts])
        return fmean(short) > MOST and (labelled > MOST or (self.parts <= 2 and self.words < 2 * MIN_AD_WORDS))

    def _opens_linked(self, block: Region) -> bool:
        return any(link.start <= block.start < link.end for link in self.outline.links_in(block))

    def _are_sections(self) -> bool:
        """The parts of one page differ in markup and in length, and one of them has the page's title."""
        if len(self.blocks) < SAMPLE and max(map(self.outline.size, self.blocks)) > MAIN_PART * self.size > FULL_SIZE:
            return True
        if len(self.blocks) > SAMPLE and min(self.linked, self.coherent, self.even / EVEN) > NEARLY_ALL:
            return False
        if self._around.has_one_title and any(map(self._around.holds_title, self.blocks)):
            return True
        if median(self._owners) < RICH:
            return False
        openings = {self.outline.owners[block.start].tag for block in self.sample}
        if len(openings) == 1 and self.marked == 1 and len(self.blocks) > 2 and openings <= HEADINGS:
            return self.regular < MOST / 2
        needed = MOST if len(self.blocks) > 2 else EVEN
        return self.regular < needed or (self.even < EVEN and len(self.blocks) < 2 * SAMPLE) or self.even < 0.5

    def _are_menu(self) -> bool:
        if self.parts <= 2 and all(map(_COUNTED, self.texts)):
            return True
        if self.candidate.how == "a blocks" and self.parts < 2 and len(self.blocks) < SAMPLE:
            return self.marked < 1
        if self.marked >= MOST:
            return False
        if len(self.blocks) < RICH and self.words < MIN_AD_WORDS and self.parts > 1:
            return True
        return (self.parts < 2 and self.words < MIN_TITLE_WORDS) or all(map(self._is_link_group, self.sample[:4]))

    def _is_link_group(self, block: Region) -> bool:
        return len(self.outline.hrefs_in(block)) > 2 and self.outline.link_size(block) > NEARLY_ALL * self.outline.size(
            block
        )

    def _are_linkless_cards(self) -> bool:
        is_boxed = self.candidate.how == "rows" or self.candidate.how.endswith("blocks")
        is_uniform = self.regular > NEARLY_ALL and self.even > NEARLY_ALL
        return is_boxed and is_uniform and self.parts >= RICH - 1 and len(self.blocks) > 2
