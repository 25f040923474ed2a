"""A page as the sequence of its plain texts, each with its tag pattern."""

import re
from functools import lru_cache
from itertools import islice

from lxml import etree

from learner.pages.dom import BLOCKS, Element, Page

# What parts a text from the one before. A form control or a rule is a wall: no pair reaches across it.
TOUCHING, SPACE, LINE, BLOCK, WALL = range(5)
PATTERN_TAGS = 4  # Only the nearest tags, since a page's outer wrappers come and go.
HEADINGS = frozenset({"h1", "h2", "h3", "h4", "h5", "h6"})

_GAPS = dict.fromkeys(BLOCKS, BLOCK) | {"br": LINE} | dict.fromkeys(("hr", "textarea", "button", "nav"), WALL)
_SKIPPED = frozenset({"nav", "footer", "button", "textarea"})
_WITHIN_WORDS = frozenset({"sub", "sup", "wbr"})  # They do not end a text: m², CO₂.
_MEMBERS = ("li", "dd")
_EDGES = " :：|•·;,"
_SEPARATORS = _EDGES + "/›»>"
_FIRST_CLASS = re.compile(r"\s*([^\s\d]*)")

# A tag pattern and the text that stands in it.
Placed = tuple[str, str]
Tags = tuple[str, ...] | frozenset[str]


class Texts:
    """Parallel lists, one entry a text.

    `joins[i]` is the depth of the element that holds both text i and the one before.
    `gaps` and `joins` have a last entry for the end of the page.
    """

    def __init__(self, page: Page) -> None:
        found = _walk(page.body)
        self.texts: tuple[str, ...]
        self.patterns: tuple[str, ...]
        self.owners: tuple[Element, ...]
        self.depths: tuple[int, ...]
        self.texts, self.patterns, self.owners, self.depths, gaps, joins = (
            zip(*found, strict=True) if found else [()] * 6
        )
        self.gaps: tuple[int, ...] = (*gaps, WALL)
        self.joins: tuple[int, ...] = (*joins, 0)
        self.count = len(found)

    def placed(self, at: int) -> Placed:
        return self.patterns[at], self.texts[at]

    def tags(self, at: int) -> list[str]:
        return self.patterns[at].split("/")

    def is_link(self, at: int) -> bool:
        return "/a/" in f"/{self.patterns[at]}/"

    def holder(self, at: int, depth: int) -> Element:
        """The element at `depth` that holds the text, or its own element if that is higher up."""
        above = self.depths[at] - depth
        return self.owners[at] if above <= 0 else next(islice(self.owners[at].iterancestors(), above - 1, None))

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
        owner = self.owners[at]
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
        touches = self.gaps[at] == TOUCHING and self.texts[at][0].isalpha() and self.texts[at - 1][-1].isalpha()
        tag = self.holder(at, join + 1).tag
        return tag == "a" or (tag == "span" and touches)


@lru_cache(4096)
def steps_up(pattern: str, tags: Tags) -> int | None:
    """How far above its text the pattern has one of `tags`."""
    return next((up for up, tag in enumerate(reversed(pattern.split("/"))) if tag in tags), None)


def first_class(element: Element) -> str:
    """Up to its first digit, since numbered classes are one class."""
    found = _FIRST_CLASS.match(element.get("class", ""))
    return found[1] if found else ""


def _walk(body: Element) -> list[tuple[str, str, Element, int, int, int]]:
    """Every element of every page passes through this loop, so it calls nothing that it can do without."""
    found: list[tuple[str, str, Element, int, int, int]] = []
    tags: list[str] = []
    elements: list[Element] = []
    gap, join, depth = WALL, 0, 0
    walker = etree.iterwalk(body, events=("start", "end"))
    for event, element in walker:
        if event == "start":
            tag: str = element.tag  # type: ignore[assignment]
            tags.append(tag)
            elements.append(element)
            depth += 1
            if tag in _SKIPPED and not (tag == "footer" and "article" in tags):
                walker.skip_subtree()
                continue
            text = element.text
        else:
            tag = tags.pop()
            elements.pop()
            depth -= 1
            if depth < join:
                join = depth
            text = element.tail
        if tag in _GAPS and _GAPS[tag] > gap:
            gap = _GAPS[tag]
        if not text:
            continue
        if text.isspace():
            gap = gap or SPACE
        elif tag in _WITHIN_WORDS and gap < LINE and found and depth - found[-1][3] in (0, 1):
            before = found[-1][0]
            apart = gap or text[0].isspace() or (before[-1].isdigit() and text[0].isdigit())
            found[-1] = (before + " " * apart + " ".join(text.split()), *found[-1][1:])
            gap, join = text[-1].isspace(), depth - (event == "start")
        elif depth:
            pattern = "/".join(tags[-PATTERN_TAGS:])
            found.append((" ".join(text.split()), pattern, elements[-1], depth, gap or text[0].isspace(), join))
            gap, join = text[-1].isspace(), depth
    return found
