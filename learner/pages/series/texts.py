"""A page as the sequence of its plain texts, each with its tag pattern."""

import re
from functools import lru_cache

from learner.core.memo import Memo
from learner.pages.outline import ABUTTING, BLOCK, NO_CONTENT, WALL, Node, Outline
from learner.pages.page import Element, Page

_MEMBERS = ("li", "dd")
_EDGES = " :：|•·;,"
_SEPARATORS = _EDGES + "/›»>"
_FIRST_CLASS = Memo[str, str](lambda classes: re.split(r"[\s\d]", classes.lstrip())[0], 20_000)

# A tag pattern and the text that stands in it.
Placed = tuple[str, str]
Tags = tuple[str, ...] | frozenset[str]


class Texts(Outline):
    """`gaps` and `joins` have a last entry for the end of the page."""

    def __init__(self, page: Page) -> None:
        super().__init__(page.body, NO_CONTENT)
        self.count = len(self.texts)
        self.patterns, self.depths = list(map(_pattern, self.owners)), [owner.depth for owner in self.owners]
        self.gaps.append(WALL)
        self.joins.append(0)

    def holder(self, at: int, depth: int) -> Element:
        """The element at `depth` that holds the text, or its own element if that is higher up."""
        node = self.owners[at]
        while node.depth > max(depth, 1):
            node = node.parent
        return node.element

    def placed(self, at: int) -> Placed:
        return self.patterns[at], self.texts[at]

    def tags(self, at: int) -> list[str]:
        return self.patterns[at].split("/")

    def is_link(self, at: int) -> bool:
        return "/a/" in f"/{self.patterns[at]}/"

    def end_of(self, at: int, depth: int) -> int:
        """The first text after the element at `depth` that holds this one."""
        joins, at = self.joins, at + 1
        while joins[at] >= depth:
            at += 1
        return at

    def depth_of(self, at: int, tags: Tags) -> int:
        """The depth of the nearest element in the text's tag pattern that has one of `tags`, or 0."""
        up = steps_up(self.patterns[at], tags)
        return 0 if up is None else self.depths[at] - up

    def style(self, at: int) -> str:
        """The tag pattern with the nearest class. A row's class often names that one row, so it is left out."""
        owner = self.owners[at].element
        name = first_class(owner)
        if not name and (parent := owner.getparent()) is not None and parent.tag not in ("tr", "li"):
            name = first_class(parent)
        return f"{self.patterns[at]}.{name}"

    def joined(self, start: int, end: int, first: str | None = None) -> str:
        """The texts as one value, with commas between the members of a list. `first` stands in for the first text."""
        value = self.texts[start] if first is None else first
        for at in range(start + 1, end):
            text = self.texts[at]
            listed = self._is_next_member(at) and value[-1:] not in _SEPARATORS and text[0] not in _SEPARATORS
            value += (", " if listed else " " if self.gaps[at] else "") + text
        return value.lstrip(_EDGES).rstrip(_EDGES + "([›»>").removesuffix(" /")

    def _is_next_member(self, at: int) -> bool:
        join = self.joins[at]
        if self.gaps[at] >= BLOCK:
            return self.depth_of(at, _MEMBERS) > join and self.depth_of(at - 1, _MEMBERS) > 0
        if self.patterns[at] != self.patterns[at - 1] or self.depths[at] <= join:
            return False
        touches = self.gaps[at] <= ABUTTING and self.texts[at][0].isalpha() and self.texts[at - 1][-1].isalpha()
        tag = self.holder(at, join + 1).tag
        return tag == "a" or (tag == "span" and touches)


@lru_cache(4096)
def steps_up(pattern: str, tags: Tags) -> int | None:
    """How far above its text the pattern has one of `tags`."""
    return next((up for up, tag in enumerate(reversed(pattern.split("/"))) if tag in tags), None)


def first_class(element: Element) -> str:
    """Up to its first digit, since numbered classes are one class."""
    return _FIRST_CLASS[element.get("class", "")]


def _pattern(node: Node) -> str:
    """Only the four nearest tags, since a page's outer wrappers come and go."""
    upper = node.parent.parent
    return f"{upper.parent.tag}/{upper.tag}/{node.parent.tag}/{node.tag}".lstrip("/")
