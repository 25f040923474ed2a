"""Which lines make the offer, once its title and description are found."""

import re
from collections.abc import Iterator, Set

from learner.pages.offers.outline import Block, Line, Outline
from learner.pages.offers.signals import LABEL, PARAGRAPH, heading_rank, is_bookkeeping, margins, weight

# A link beside the description is a fact, such as the seller's name, only if it is this short.
LINKED_FACT_WORDS = 4
LEAST_FACTS = 2
# In characters of prose.
LEAST_SECTION = 100
_LISTS = frozenset({"dl", "table", "ul"})
_PAIR = re.compile(r"[^:：]{2,30}[:：]\s*\S")
_AMOUNT = re.compile(r"[$€£¥₹]\s?\d|\d\s?[$€£¥₹]")
_WORD = re.compile(r"\w")


def select(
    outline: Outline, title: int | None, description: Block | None, shared: Set[str], fixed: Set[int]
) -> list[Line]:
    """The title, then the description and the facts around it in page order.

    `fixed` are the paths of the site's own blocks inside the description.
    """
    lines = outline.lines
    heading = [] if title is None else [lines[title]]
    anchors = [line.block for line in heading] + ([description] if description else [])
    if not anchors:
        return []
    marginal = margins(outline, anchors)
    start = end = 0 if title is None else title + 1
    kept: set[int] = set()
    if description:
        start, end = description.start, description.end
        if title is not None and start <= title < end and description is not lines[title].block:
            start = title + 1
        for part in (description, *_further_sections(outline, description, shared, marginal)):
            kept.update(
                index
                for index in range(start if part is description else part.start, part.end)
                if not _is_the_sites(lines[index], part, marginal[index], shared, fixed)
            )
    facts, around = _Facts(lines, shared, marginal, anchors), block_around(anchors)
    opening = start if title is None else min(start, title + 1)
    beside = [
        *facts.boxed(range(around.start, opening)),
        *facts.leading(range(opening, start)),
        *facts.boxed(range(end, _wider(around, end).end)),
    ]
    kept.update(index for index in beside if not (heading and lines[index].text == heading[0].text))
    return heading + [lines[index] for index in sorted(kept) if index != title]


def _further_sections(outline: Outline, description: Block, shared: Set[str], marginal: bytearray) -> Iterator[Block]:
    """Blocks of prose right after the description, such as benefits that only some ads list."""
    while (parent := description.parent) and parent.parent and description.holds(parent):
        description = parent
    for block in outline.blocks:
        if block.parent is description.parent and block.start >= description.end and block.tag != "aside":
            lines = outline.lines
            score = sum(weight(lines[i], lines[i].text in shared, marginal[i]) for i in range(block.start, block.end))
            if score >= LEAST_SECTION:
                yield block


def _is_the_sites(line: Line, description: Block, marginal: int, shared: Set[str], fixed: Set[int]) -> bool:
    block = line.block
    if marginal:
        # A paragraph that is merely hidden is the part behind "read more".
        return len(line.text) < PARAGRAPH or line.linked or (block.named and not block.marginal)
    if block.path in fixed and (line.linked or line.text in shared):
        return True
    if block is description or not block.named:
        return False
    return (line.linked and line.text in shared) or is_bookkeeping(line.text)


def block_around(anchors: list[Block]) -> Block:
    block = anchors[0]
    while block.parent and not all(map(block.holds, anchors)):
        block = block.parent
    return block


def _wider(block: Block, end: int) -> Block:
    """The block, or if nothing in it follows the description, the next one out, where a side column may be."""
    while block.end <= end and block.parent and block.parent.parent:
        block = block.parent
    return block


class _Facts:
    """Tells the ad's own facts from the furniture among them."""

    def __init__(self, lines: list[Line], shared: Set[str], marginal: bytearray, anchors: list[Block]) -> None:
        self.lines, self.shared, self.marginal, self.anchors = lines, shared, marginal, anchors
        self._varies: dict[Block, bool] = {}
        self._tabular: dict[Block, bool] = {}

    def leading(self, indices: range) -> Iterator[int]:
        """Between title and description, whatever belongs to this ad alone is a fact."""
        for index in filter(self._may_be_fact, indices):
            line = self.lines[index]
            if (
                line.text not in self.shared
                or self._states_a_fact(line)
                or ((box := self._box(line)) and (self._box_varies(box) or self._is_table(box)))
            ):
                yield index

    def boxed(self, indices: range) -> Iterator[int]:
        """Elsewhere it takes a price, or a box of names and values."""
        for index in filter(self._may_be_fact, indices):
            line = self.lines[index]
            if len(line.text) < PARAGRAPH:
                is_price = line.text not in self.shared and not line.linked and _AMOUNT.search(line.text)
                if (is_price and len(line.text) < LABEL) or (
                    (box := self._box(line)) and self._is_table(box) and self._box_varies(box)
                ):
                    yield index

    def _may_be_fact(self, index: int) -> bool:
        line = self.lines[index]
        text = line.text
        if self.marginal[index] or (line.linked and (text in self.shared or text.count(" ") >= LINKED_FACT_WORDS)):
            return False
        return bool(_WORD.search(text)) and not is_bookkeeping(text)

    def _states_a_fact(self, line: Line) -> bool:
        return len(line.text) < PARAGRAPH / 2 and bool(_PAIR.match(line.text) or _AMOUNT.search(line.text))

    def _box(self, line: Line) -> Block | None:
        """The list or table that the line is in, else the smallest block that it shares with other lines."""
        box, steps = None, 0
        block: Block | None = line.block
        while block and steps < 5 and not any(map(block.holds, self.anchors)):
            if block.tag in _LISTS:
                return block
            if block.end - block.start > 1 and (box is None or box.end - box.start == 2):
                box = block
            block, steps = block.parent, steps + 1
        return box

    def _own(self, box: Block) -> list[Line]:
        return [self.lines[index] for index in range(box.start, box.end) if self._may_be_fact(index)]

    def _box_varies(self, box: Block) -> bool:
        if box not in self._varies:
            self._varies[box] = any(line.text not in self.shared for line in self._own(box))
        return self._varies[box]

    def _is_table(self, box: Block) -> bool:
        if box not in self._tabular:
            own = self._own(box)
            inline = sum(bool(_PAIR.match(line.text)) for line in own)
            labels = sum(self._is_label(line) for line in own)
            pairs = inline + min(labels, len(own) - inline - labels)
            self._tabular[box] = pairs >= max(LEAST_FACTS, (box.end - box.start) / 3)
        return self._tabular[box]

    def _is_label(self, line: Line) -> bool:
        block = line.block
        opens_a_pair = block.parent is not None and (block.parent.start, block.parent.end) == (
            block.start,
            block.start + 2,
        )
        return (
            not _PAIR.match(line.text)
            and not line.linked
            and (
                block.tag in ("dt", "th") or line.text.endswith(":") or (opens_a_pair and not heading_rank(line) > 0.5)
            )
        )
