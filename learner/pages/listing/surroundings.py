"""What stands around a list: the page's furniture, its headings, and what else it has to say."""

import re
from bisect import bisect_right
from itertools import pairwise

from learner.core.common import markup, wording
from learner.core.folding import has_alphanumeric, has_digit
from learner.pages.listing.links import has_id
from learner.pages.listing.outline import Region
from learner.pages.markup import COLONS, HEADINGS, MAX_LABEL, Furniture, furniture_of, names_of, split_label
from learner.pages.outline import Node, Outline, is_hidden

BULK = 0.5  # An element with this share of the page's text is no furniture, whatever its class says.
HEADING_REACH = 3  # Texts between a box's heading and its first record.
BOX_DEPTH = 4
MAX_NOTICE = 200  # Characters.
HEAD = 8  # Texts after the title, among which a search states its count and an ad its price.
LEAST_FACTS = 3

_CONTROLS = frozenset({"a", "button", "label", "legend", "textarea"})
# A list may well stand in a form, and a box of related ads is judged by its place too.
_SET_ASIDE = ~(Furniture.FORM | Furniture.RELATED | Furniture.SHARING | Furniture.PROMPT)
_SIMILAR = re.compile(rf"(?<![^\W\d_]){wording('similar')}").search
_PADDING = re.compile(rf"(?<![^\W\d_]){wording('padding')}").search
_NOTHING_FOUND = re.compile(rf"(?<![^\W\d_]){wording('nothing_found')}").search
_HIDING = re.compile(rf"(?<!\S){markup('hidden')}(?!\S)").search
_SMALL_NUMBER = re.compile(r"(?<![\w.,])(?<!\d\s)\d\d?(?= )")
PRICE = re.compile(
    r"(?:[$£€¥₹₽₴₺₦₱]|\b(?:Rs|R|kr|[A-Z]{3})\.?) ?\d{2}|[$£€] ?\d"
    r"|\d(?:[.,]-)?\s?(?:[$£€₽₴₺]|(?:zł|Kč|kr|lei|Ft|руб|грн|[A-Z]{3})\b)"
).search
_LONE_PRICE = re.compile(
    r"[^\d]{0,12}(?:[$£€¥₹] ?\d[\d.,' ]*|\d[\d.,' ]*-? ?(?:[$£€]|[A-Z]{3}\b))[^\d]{0,12}"
).fullmatch


def says_nothing_found(text: str) -> bool:
    return len(text) < MAX_NOTICE and bool(_NOTHING_FOUND(text.lower()))


class Surroundings:
    def __init__(self, outline: Outline) -> None:
        self.outline = outline
        self._headings = [node for node in outline.nodes if node.tag in HEADINGS and node.end > node.start]
        self._heading_ends = [heading.end for heading in self._headings]
        titles = [node for node in self._headings if node.tag == "h1"]
        self.title = titles[0] if titles else None
        self.has_one_title = len(titles) == 1
        self._furniture: dict[Node, bool] = {outline.top: False}
        self._lead_ins: dict[int, list[str]] = {}

    def holds_title(self, block: Region) -> bool:
        return self.title is not None and block.start <= self.title.start < block.end

    def is_under_title(self, block: Region) -> bool:
        return self.title is not None and self.title.end <= block.start

    def is_furniture(self, node: Node) -> bool:
        """Whether the node is, or is in, a menu, sidebar, filter or the like."""
        unknown = []
        while node not in self._furniture:
            unknown.append(node)
            node = node.parent
        verdict = self._furniture[node]
        for node in reversed(unknown):
            verdict = self._furniture[node] = verdict or self._is_marked_furniture(node)
        return verdict

    def _is_marked_furniture(self, node: Node) -> bool:
        if not furniture_of(node.tag, names_of(node.element)) & _SET_ASIDE:
            return False
        is_bulk = self.holds_title(node) or self.outline.size(node) >= BULK * self.outline.size(self.outline.top)
        return node.tag in ("nav", "footer") or not is_bulk

    def heading_above(self, block: Region) -> str:
        """The subheading that stands right before the block, if any."""
        heading = self._subheading(block)
        return self.outline.text(heading).lower() if heading else ""

    def _subheading(self, block: Region) -> Node | None:
        at = bisect_right(self._heading_ends, block.start)
        heading = self._headings[at - 1] if at else None
        return heading if heading and heading.tag != "h1" and heading.end >= block.start - HEADING_REACH else None

    def opens_similar_box(self, block: Region) -> bool:
        """Whether the heading above the block, or a near container's name, says "similar" or the like."""
        if _SIMILAR(self.heading_above(block)):
            return True
        box = block.parent
        for _ in range(BOX_DEPTH):
            if box is self.outline.top or self.holds_title(box):
                break
            if _SIMILAR(names_of(box.element).lower()):
                return True
            box = box.parent
        return False

    def opens_others(self, block: Region) -> bool:
        """Whether the heading above the block says "nearby" or the like."""
        return bool(_PADDING(self.heading_above(block)))

    def opens_padding(self, before: Region, block: Region, hits: int) -> bool:
        """Whether the words between two blocks say that the search's own `hits` end there."""
        if not 0 < block.start - before.end <= 2 * HEADING_REACH:
            return False
        words = " ".join(self.prose(before.end, block.start)).lower()
        is_counted = self.title is not None and str(hits) in self.outline.text(self.title).split()
        return bool(_PADDING(words) or (is_counted and _SIMILAR(words)))

    def linked_headings(self) -> list[Node]:
        return [node for node in self._headings if node.link_end > node.link_start or node.parent.tag == "a"]

    def prose(self, start: int, end: int) -> list[str]:
        """The texts that are in no link, control or furniture."""
        return [
            text
            for text, owner in zip(self.outline.texts[start:end], self.outline.owners[start:end], strict=True)
            if owner.tag not in _CONTROLS and owner.parent.tag not in _CONTROLS and not self.is_furniture(owner)
        ]

    def content_size(self) -> int:
        texts = zip(self.outline.texts, self.outline.owners, strict=True)
        return sum(len(text) for text, owner in texts if not self.is_furniture(owner))

    def lead_in(self, block: Region) -> list[str]:
        """The prose between the page's title and the block. Each sign of an ad's own page asks for it."""
        if (end := block.start) not in self._lead_ins:
            self._lead_ins[end] = self.prose(self.title.end if self.title and self.title.end <= end else 0, end)
        return self._lead_ins[end]

    def follows_an_offer(self, block: Region) -> bool:
        """A title, one price, and only then a subheading with the block: the order of a detail page."""
        heading = self.heading_above(block)
        if not self.title or not heading or has_digit(heading):
            return False
        if 1 <= len({text for text in self.lead_in(block) if _LONE_PRICE(text)}) <= 3:
            return True
        # A shop's page has more amounts, but names them: the list price, and its own.
        return sum(bool(PRICE(value)) for value in self.named_facts(block)) > 1

    def follows_an_ad(self, block: Region) -> bool:
        """A title, its one price, and facts. A featured ad above a listing has a link of its own before these."""
        if not self.title or self.title.end > block.start:
            return False
        lead, start = self.lead_in(block), self.title.end
        prices = {text for text in lead if _LONE_PRICE(text)}
        if len(prices) != 1 or prices.isdisjoint(lead[:HEAD]):
            return False
        end = self.outline.texts.index(min(prices), start)
        if any(start <= link.start <= end and has_id(link.element.get("href", "")) for link in self.outline.links):
            return False
        facts = [text for text in lead if text not in prices and len(text) <= MAX_LABEL and has_digit(text)]
        named = sum(owner.tag == "dt" for owner in self.outline.owners[start : block.start])
        return max(len(facts), named) >= LEAST_FACTS

    def named_facts(self, block: Region) -> list[str]:
        """The values that the page names between its title and the block, as in "Colour: red"."""
        labelled = ((split_label(text), after) for text, after in pairwise([*self.lead_in(block), ""]))
        facts = {pair[0]: pair[1] or after for pair, after in labelled if pair}
        return [
            value
            for value in facts.values()
            if has_alphanumeric(value) and len(value) < MAX_NOTICE and not value.endswith(COLONS)
        ]

    def follows_nothing_found(self, block: Region) -> bool:
        """A notice that the search is empty, and then a heading of the list's own: "You may like"."""
        if not (heading := self._subheading(block)):
            return False
        texts, owners = self.outline.texts, self.outline.owners
        notices = (
            owners[at] for at in range(max(0, heading.start - HEAD), heading.start) if says_nothing_found(texts[at])
        )
        return any(self._is_shown_over(notice, heading, block) for notice in notices)

    def _is_shown_over(self, notice: Node, heading: Node, block: Region) -> bool:
        """Many a page holds such a notice ready, hidden, and perhaps with a heading in its box."""
        while notice.end < heading.end:
            if is_hidden(notice.element) or _HIDING(notice.classes) or self.is_furniture(notice):
                return False
            notice = notice.parent
        return notice.end >= block.end

    def stated_hits(self) -> int | None:
        """A small count of results near the title. It is worded as no results would be."""
        start = self.title.start if self.title else 0
        for text in self.outline.texts[start : start + HEAD]:
            if (count := _SMALL_NUMBER.search(text)) and says_nothing_found(_SMALL_NUMBER.sub("0", text, 1)):
                return None if says_nothing_found(text) else int(count[0])
        return None
