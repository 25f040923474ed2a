"""A page as a flat list of lines, in which each block element is a range."""

import re
from collections.abc import Container, Iterator
from dataclasses import dataclass
from functools import lru_cache
from zlib import crc32

from learner.pages.dom import BLOCKS, Element, Page

# A text node, with the element that holds it.
Piece = tuple[Element, str]
# Of empty blocks, only these matter: they may be the description of an ad that has none.
_CONTAINERS = frozenset({"div", "section", "article"})
_NO_CHILDREN: Iterator[Element] = iter(())
_WITHOUT_PROSE = frozenset({"button", "textarea", "dialog", "title", "video", "audio", "object"})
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
        """One flat loop, as it runs for every element: a call costs as much as the rest of a step."""
        lines, blocks = self.lines, self.blocks
        block = blocks[0]
        holder = block.element
        pieces: list[Piece] = []
        link: Element | None = None
        linked = preformatted = 0
        children = iter(holder)
        outer: list[tuple[Element, Iterator[Element]]] = []

        def end_line() -> None:
            nonlocal pieces, linked
            if text := " ".join((pieces[0][1] if len(pieces) == 1 else "".join([p[1] for p in pieces])).split()):
                lines.append(Line(text, block, pieces, 2 * linked > len(text)))
            pieces, linked = [], 0

        text = holder.text
        while True:
            if text and (pieces or not text.isspace()):
                if preformatted:
                    *whole, text = text.split("\n")
                    for part in whole:
                        pieces.append((holder, part))
                        end_line()
                pieces.append((holder, text))
                if link is not None:
                    linked += len(text.strip())
            element = next(children, None)
            if element is None:
                if holder is block.element:
                    if pieces:
                        end_line()
                    block.end = len(lines)
                    if block.parent is None:
                        return
                    if block.end > block.start and _set_aside(holder):
                        block.marginal = True
                    if preformatted and block.tag == "pre":
                        preformatted -= 1
                    block = block.parent
                elif holder is link:
                    link = None
                text = holder.tail
                holder, children = outer.pop()
                continue
            tag, inner, size = element.tag, element.text, len(element)
            if tag in BLOCKS:
                if pieces:
                    end_line()
                if tag == "br" or tag == "nav" or not (size or inner or tag in _CONTAINERS):
                    text = element.tail
                    continue
                path, named, marginal, suspect = _role(block.path, tag, element.get("class"), element.get("id"))
                if path in skipped:
                    if path == stop:
                        self.stopped = True
                        for unfinished in block.lineage():
                            unfinished.end = len(lines)
                        return
                    text = element.tail
                    continue
                block = Block(element, tag, path, block, len(lines), 0, named, marginal, suspect)
                blocks.append(block)
                if tag == "pre":
                    preformatted += 1
            elif not (size or inner) or tag in _WITHOUT_PROSE:
                text = element.tail
                continue
            elif tag == "a" or tag == "span":
                if (classes := element.get("class")) and _is_button(classes):
                    text = element.tail
                    continue
                if pieces and not text and (classes or tag == "a") and _abuts(pieces[-1][1], element):
                    pieces.append((holder, " "))
                if tag == "a" and link is None and element.get("href") is not None:
                    link = element
            outer.append((holder, children))
            holder, children, text = element, iter(element) if size else _NO_CHILDREN, inner


def _abuts(last: str, element: Element) -> bool:
    """Whether only a style keeps two words apart, as in a row of tags, or a name and its value."""
    previous = element.getprevious()
    if last[-1:].isspace() or previous is None or previous.tail or previous.tag not in ("a", "span"):
        return False
    first = next(element.itertext(), "")[:1]
    return first.isalpha() or (first.isdigit() and last[-1:].isalnum())


@lru_cache(maxsize=1 << 14)
def _role(parent: int, tag: str, classes: str | None, identifier: str | None) -> tuple[int, bool, bool, bool]:
    """A block's path, and whether it is named, marginal and suspect.

    Later classes and numbers tend to tell states and records apart, not roles, so the path has neither.
    """
    if not identifier or _DIGITS.search(identifier):
        identifier = ""
    first_class = classes.split(maxsplit=1)[:1] if classes else []
    step, marginal, suspect = _step(tag, first_class[0] if first_class else "", identifier)
    return crc32(step, parent), bool(classes or identifier), marginal, suspect


@lru_cache(maxsize=1 << 14)
def _step(tag: str, first_class: str, identifier: str) -> tuple[bytes, bool, bool]:
    first_class = _DIGITS.sub("", first_class)
    names = _CAMEL_HUMP.sub("-", f"{first_class} {identifier}").lower()
    marginal = tag == "footer" or bool(_MARGINAL_NAME.search(names))
    suspect = tag == "form" or bool(_SUSPECT_NAME.search(names))
    return f"/{tag}.{first_class}#{identifier}".encode(), marginal, suspect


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
