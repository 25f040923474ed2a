"""A page as a flat list of lines, in which each block element is a range."""

import re
from collections.abc import Container, Iterator
from dataclasses import dataclass
from functools import lru_cache
from zlib import crc32

from lxml import etree

from learner.pages.dom import BLOCKS, Element, Page

# A text node, with the element that holds it.
Piece = tuple[Element, str]
_CONTROLS = frozenset({"nav", "button", "textarea", "dialog", "title", "video", "audio", "object"})
_MARGINAL_ROLES = frozenset({"dialog", "alertdialog", "navigation", "contentinfo", "search", "menu", "tooltip"})
# The words by which web authors name what surrounds a page's content. The second kind also names tabs and wrappers.
_MARGINAL_NAME = re.compile(
    r"(?<![a-z])(?:modal|popup|popover|overlay|tooltip|dropdown|cookies?|consent|gdpr|related|similar|recommend[a-z]*"
    r"|reviews|breadcrumbs?|newsletter|subscribe|signup|login|foot|footer)(?![a-z])"
)
_SUSPECT_NAME = re.compile(r"(?<![a-z])(?:share|sharing|social|menu|nav|navbar|navigation|print|toolbar)(?![a-z])")
_BUTTON_NAME = re.compile(r"(?<![a-z])(?:btn|button|cta|sr-only|visually-?hidden|screen-reader)(?![a-z])")
_CAMEL_HUMP = re.compile(r"(?<=[a-z])(?=[A-Z])")
_DIGITS = re.compile(r"\d+")


@dataclass(slots=True, eq=False)
class Block:
    """Holds the lines from `start` to before `end`. Blocks in one role on pages of one template share a `path`."""

    element: Element
    tag: str
    path: int
    parent: "Block | None"
    start: int
    end: int = 0
    named: bool = False
    marginal: bool = False
    # Marginal too, unless it turns out to hold much prose.
    suspect: bool = False

    def lineage(self) -> Iterator["Block"]:
        """This block, then each one around it."""
        block: Block | None = self
        while block:
            yield block
            block = block.parent

    def holds(self, other: "Block") -> bool:
        return self.start <= other.start and other.end <= self.end


@dataclass(slots=True, eq=False)
class Line:
    text: str
    block: Block
    pieces: list[Piece]
    linked: bool


class Outline:
    """Reads a page in one pass, without entering the blocks whose path is `skipped`, up to the path `stop`."""

    def __init__(self, page: Page, skipped: Container[int] = (), stop: int | None = None) -> None:
        self.page = page
        self.stopped = False
        self.lines: list[Line] = []
        # In document order, so a block comes after its parent.
        self.blocks = [Block(page.body, "body", 0, None, 0)]
        self._read(skipped, stop)

    def _read(self, skipped: Container[int], stop: int | None) -> None:
        lines, blocks = self.lines, self.blocks
        block = blocks[0]
        holders = [block.element]
        pieces: list[Piece] = []
        link: Element | None = None
        linked = preformatted = 0

        def end_line() -> None:
            nonlocal pieces, linked
            if text := " ".join((pieces[0][1] if len(pieces) == 1 else "".join([p[1] for p in pieces])).split()):
                lines.append(Line(text, block, pieces, 2 * linked > len(text)))
            pieces, linked = [], 0

        walk = etree.iterwalk(block.element, events=("start", "end"))
        for event, element in walk:
            tag = element.tag
            if event == "start":
                holders.append(element)
                if tag in BLOCKS:
                    if pieces:
                        end_line()
                    if tag == "br":
                        continue
                    step, named, marginal, suspect = _role(tag, element.get("class"), element.get("id"))
                    path = crc32(step, block.path)
                    if path == stop:
                        self.stopped = True
                        for unfinished in block.lineage():
                            unfinished.end = len(lines)
                        return
                    if path in skipped or tag == "nav":
                        walk.skip_subtree()
                        continue
                    block = Block(element, tag, path, block, len(lines), 0, named, marginal, suspect)
                    blocks.append(block)
                    preformatted += tag == "pre"
                elif tag == "a" or tag == "span":
                    if classes := element.get("class"):
                        if _is_button(classes):
                            walk.skip_subtree()
                            continue
                        # Styles set such neighbours apart, as in a row of tags, or a name and its value.
                        if pieces and pieces[-1][0] is element.getprevious() and pieces[-1][1][-1:].isalnum():
                            pieces.append((holders[-2], " " if (element.text or "")[:1].isalnum() else ""))
                    if tag == "a" and link is None and element.get("href") is not None:
                        link = element
                elif tag in _CONTROLS:
                    walk.skip_subtree()
                    continue
                text = element.text
            else:
                holders.pop()
                if element is block.element:
                    if pieces:
                        end_line()
                    block.end = len(lines)
                    if block.end > block.start and _set_aside(element):
                        block.marginal = True
                    if block.parent is None:
                        return
                    block = block.parent
                    preformatted -= tag == "pre"
                elif element is link:
                    link = None
                text = element.tail
            if text and (pieces or not text.isspace()):
                if preformatted:
                    *whole, text = text.split("\n")
                    for part in whole:
                        pieces.append((holders[-1], part))
                        end_line()
                pieces.append((holders[-1], text))
                if link is not None:
                    linked += len(text.strip())


@lru_cache(maxsize=1 << 14)
def _role(tag: str, classes: str | None, identifier: str | None) -> tuple[bytes, bool, bool, bool]:
    """A block's step in a path, and whether it is named, marginal and suspect.

    Later classes and numbers tend to tell states and records apart, not roles, so the step has neither.
    """
    if not identifier or _DIGITS.search(identifier):
        identifier = ""
    first_class = _DIGITS.sub("", "".join((classes or "").split()[:1]))
    names = _CAMEL_HUMP.sub("-", f"{first_class} {identifier}").lower()
    marginal = tag == "footer" or bool(_MARGINAL_NAME.search(names))
    suspect = tag == "form" or bool(_SUSPECT_NAME.search(names))
    return f"/{tag}.{first_class}#{identifier}".encode(), bool(classes or identifier), marginal, suspect


@lru_cache(maxsize=1 << 12)
def _is_button(classes: str) -> bool:
    return bool(_BUTTON_NAME.search(classes.lower()))


def _set_aside(element: Element) -> bool:
    for name in element.keys():  # noqa: SIM118
        if name == "style":
            if "display:none" in element.get(name, "").replace(" ", ""):
                return True
        elif name == "hidden" or (name == "role" and element.get(name) in _MARGINAL_ROLES):
            return True
    return False
