"""Tells an ad's own facts, such as its price and distance, from the furniture around the description."""

import re
from collections.abc import Iterator, Set
from functools import lru_cache

from learner.pages.markup import is_label, split_label
from learner.pages.offers.features import LABEL, PARAGRAPH, is_bookkeeping
from learner.pages.offers.lines import Block, Line

# A link is a fact, such as the seller's name, only if it is this short.
LINKED_FACT_WORDS = 4
# A table of facts has this many pairs at least, and they make up this share of its lines.
LEAST_PAIRS, PAIRS_A_LINE = 2, 1 / 3
# From a value up to its table: a wrapper, cell, row, and row group.
BOX_DEPTH = 5
_LISTS = frozenset({"dl", "table", "ul"})
_AMOUNT = re.compile(r"[$€£¥₹]\s?\d|\d\s?[$€£¥₹]")
_WORD = re.compile(r"\w")


class FactLines:
    def __init__(self, lines: list[Line], shared: Set[str], marginal: bytearray, anchors: list[Block]) -> None:
        self.lines, self.shared, self.marginal = lines, shared, marginal
        self._outer = {block for anchor in anchors for block in anchor.lineage() if block.tag != "dl"}
        self._verdicts: dict[Block, tuple[bool, bool]] = {}

    def leading(self, start: int, end: int) -> Iterator[int]:
        """Between title and description: what belongs to this ad alone, what reads as a fact, and their labels."""
        for index in self._candidates(start, end):
            text = self.lines[index].text
            if text not in self.shared or _states_a_fact(text) or any(self._judge_box(self.lines[index])):
                yield index

    def boxed(self, start: int, end: int) -> Iterator[int]:
        """Elsewhere it takes a price, or a table of names and values."""
        for index in self._candidates(start, end):
            line = self.lines[index]
            text = line.text
            is_price = len(text) < LABEL and text not in self.shared and not line.linked and _AMOUNT.search(text)
            if is_price or (len(text) < PARAGRAPH and all(self._judge_box(line))):
                yield index

    def labels(self, index: int) -> bool:
        """Whether the line names the value after it. Without its name, a monthly payment would pass for a price."""
        line, value = self.lines[index : index + 2]
        is_named = _names_a_value(line) or line.block.tag == value.block.tag == "td"
        return (
            is_named and max(len(line.text), len(value.text)) < 2 * LABEL and bool(self._candidates(index, index + 1))
        )

    def _candidates(self, start: int, end: int) -> list[int]:
        marginal, shared = self.marginal, self.shared
        return [
            index
            for index, line in enumerate(self.lines[start:end], start)
            if not marginal[index]
            and not (line.linked and (line.text in shared or _is_long_link(line)))
            and _says_something(line.text)
        ]

    def _judge_box(self, line: Line) -> tuple[bool, bool]:
        """Whether the line's box holds anything of this ad alone, and whether it is a table of facts."""
        box = self._box(line)
        if box is None:
            return False, False
        if box not in self._verdicts:
            own = [self.lines[index] for index in self._candidates(box.start, box.end)]
            unpaired = [line for line in own if not _is_pair(line.text)]
            labels = sum(map(_names_a_value, unpaired))
            pairs = len(own) - len(unpaired) + min(labels, len(unpaired) - labels)
            varies = not self.shared >= {line.text for line in own}
            self._verdicts[box] = varies, pairs >= max(LEAST_PAIRS, PAIRS_A_LINE * (box.end - box.start))
        return self._verdicts[box]

    def _box(self, line: Line) -> Block | None:
        """The list or table that the line is in, else the smallest block that holds more than one pair."""
        box, size, block = None, 1, line.block
        for _ in range(BOX_DEPTH):
            if block.parent is None or block in self._outer:
                break
            if block.tag in _LISTS:
                return block
            if size <= 2 and block.end - block.start > size:
                box, size = block, block.end - block.start
            block = block.parent
        return box


def _is_long_link(line: Line) -> bool:
    return line.text.count(" ") >= LINKED_FACT_WORDS and any(
        len(text.split()) > LINKED_FACT_WORDS for _, text in line.pieces
    )


@lru_cache(maxsize=1 << 12)
def _says_something(text: str) -> bool:
    return bool(_WORD.search(text)) and not is_bookkeeping(text)


def _states_a_fact(text: str) -> bool:
    """A name with its value, or a bare price. An amount in a sentence is the site's promotion."""
    return len(text) < 2 * LABEL and bool(_is_pair(text) or (text.count(" ") < 2 and _AMOUNT.search(text)))


def _names_a_value(line: Line) -> bool:
    block, parent = line.block, line.block.parent
    opens_a_pair = parent is not None and parent.start == block.start == parent.end - 2 and block.tag != "h2"
    return not line.linked and (opens_a_pair or is_label(line.text, block.tag))


def _is_pair(text: str) -> bool:
    return bool((found := split_label(text)) and found[1])
