"""The one walk over a page: its texts in reading order, what parts them, and the elements that hold them.

Any stretch of the page is then a pair of indexes, and its size, text and links cost no further walk.
"""

import re
from collections.abc import Container
from functools import cached_property, lru_cache
from itertools import accumulate
from operator import add
from typing import NamedTuple
from zlib import crc32

from learner.pages.markup import Furniture, furniture_of, is_button
from learner.pages.page import BLOCKS, Element, is_page

# What parts a text from the one before. Only a style parts two that abut, as in a row of tags.
# No value reaches across a wall, which is a rule or a part that is left out.
TOUCHING, ABUTTING, SPACE, LINE, BLOCK, WALL = range(6)
AS_TEXT = ("", " ", " ", "\n", "\n", "\n")
# What a reader of an ad's own page passes over.
NO_CONTENT = frozenset({"nav", "footer", "button", "textarea", "dialog", "title", "video", "audio", "object"})

_GAPS = dict.fromkeys(BLOCKS, BLOCK) | {"br": LINE, "hr": WALL}
_WITHIN_WORDS = frozenset({"sub", "sup", "wbr"})  # They do not end a text: m², CO₂.
# Empty, a rule still parts records and a link leads on. A container may be the description of an ad that has none.
_KEPT_EMPTY, _CONTAINERS = frozenset({"a", "br", "hr"}), frozenset({"div", "section", "article"})
_DIGITS = re.compile(r"\d+")


class BlockRole(NamedTuple):
    """Elements in one role on pages of one template share a `path`: the tags, first classes and ids down to them."""

    path: int
    is_named: bool
    furniture: int


class Span:
    """The texts from `start` to `end`, and the links from `link_start` to `link_end`."""

    __slots__ = ("end", "link_end", "link_start", "start")

    start: int
    end: int
    link_start: int
    link_end: int


class Node(Span):
    """An element. The walk fills the slots itself, which is quicker than a constructor.

    Only a walk by paths gives `role` and `block`, and only a listing's outline the slots after them.
    """

    __slots__ = ("block", "children", "classes", "depth", "element", "kind", "parent", "role", "shape", "tag")

    element: Element
    tag: str
    depth: int
    parent: "Node"
    role: BlockRole
    block: int
    children: list["Node"]
    classes: str
    kind: str
    shape: int


_ABOVE = Node()
_ABOVE.parent, _ABOVE.tag, _ABOVE.depth = _ABOVE, "", 0


class Outline:
    """Parallel lists, an entry a text.

    `gaps[i]` is what stands before `texts[i]`, and `owners[i]` holds it. `joins[i]` is the depth of the element that
    also holds the text before. `sources[i]` is the owner's element, or the child of it that the text follows.

    Elements with a tag in `without` are left out. With `skipped`, the walk goes by paths: it leaves out the blocks on
    these paths, and links that are drawn as buttons, and ends at the path `stop`.
    """

    with_classes = False

    def __init__(
        self, top: Element, without: Container[str] = (), skipped: Container[int] | None = None, stop: int | None = None
    ) -> None:
        self.texts: list[str] = []
        self.gaps: list[int] = []
        self.owners: list[Node] = []
        self.joins: list[int] = []
        self.sources: list[Element] = []
        self.links: list[Node] = []
        self.top = node = Node()
        node.element, node.tag, node.parent, node.depth = top, str(top.tag), _ABOVE, 1
        node.start = node.link_start = node.block = 0
        node.role = BlockRole(0, False, Furniture.NONE)
        self.nodes: list[Node] = []  # Children before their parent.
        self.blocks = [node]  # Parents before their children.
        self.stopped = False
        self._walk(without, skipped, stop)

    @cached_property
    def offsets(self) -> list[int]:
        return [0, *accumulate(map(len, self.texts))]

    def size(self, span: Span) -> int:
        return self.offsets[span.end] - self.offsets[span.start]

    def link_size(self, span: Span) -> int:
        return sum(map(self.size, self.links_in(span)))

    def links_in(self, span: Span) -> list[Node]:
        return self.links[span.link_start : span.link_end]

    def hrefs_in(self, span: Span) -> set[str]:
        return set(filter(is_page, {link.element.get("href", "") for link in self.links_in(span)}))

    def text(self, span: Span) -> str:
        gaps = map(AS_TEXT.__getitem__, self.gaps[span.start : span.end])
        return "".join(map(add, gaps, self.texts[span.start : span.end])).lstrip()

    def _walk(self, without: Container[str], skipped: Container[int] | None, stop: int | None) -> None:
        """One flat loop, as it runs for every element of every page: a call costs as much as the rest of a step."""
        texts, gaps, owners, joins, sources = self.texts, self.gaps, self.owners, self.joins, self.sources
        links, nodes, blocks, node, gap_of = self.links, self.nodes, self.blocks, self.top, _GAPS.get
        source, kept_empty = node.element, _KEPT_EMPTY if skipped is None else _CONTAINERS
        element, raw = next(iter(source), None), source.text
        gap, join, depth, count, link_count, preformatted = WALL, 0, 1, 0, 0, int(node.tag == "pre")
        is_stopped, with_classes = False, self.with_classes
        while True:
            if raw:
                if preformatted:
                    raw, is_broken, rest = raw.partition("\n")
                if raw and not raw.isspace():
                    if gap < SPACE:
                        gap = SPACE if raw[0].isspace() else gap and _abuts(texts[-1], raw)
                    texts.append(" ".join(raw.split()))
                    gaps.append(gap)
                    owners.append(node)
                    joins.append(join)
                    sources.append(source)
                    gap, join, count = SPACE if raw[-1].isspace() else TOUCHING, depth, count + 1
                elif gap < SPACE:
                    gap = SPACE
                if preformatted and is_broken:
                    raw, gap = rest, max(gap, LINE)
                    continue

            if element is None:
                node.end, node.link_end = count, link_count
                nodes.append(node)
                if depth == 1:
                    return
                tag, source = node.tag, node.element
                if gap < BLOCK and (edge := gap_of(tag, 0)) > gap:
                    gap = edge
                if preformatted and tag == "pre":
                    preformatted -= 1
                if (depth := depth - 1) < join:
                    join = depth
                node = node.parent
                element, raw = (None, None) if is_stopped else (source.getnext(), source.tail)
                continue

            tag, inner, size = element.tag, element.text, len(element)  # type: ignore[assignment]
            if tag in without and not (tag == "footer" and _is_in_article(element)):
                gap, source, raw, element = WALL, element, element.tail, element.getnext()
                continue
            if (edge := gap_of(tag, 0)) > gap:
                gap = edge
            elif tag in _WITHIN_WORDS and not size and gap < LINE and owners[-1] is node:
                texts[-1], gap = _with_raised(texts[-1], gap, inner or "", element.tail or "")
                raw, element = None, element.getnext()
                continue
            if not (size or inner or tag in kept_empty):
                source, raw, element = element, element.tail, element.getnext()
                continue

            if skipped is None:
                child = Node()
                if with_classes:  # A later pass would find the element gone from the processor's cache.
                    child.classes = element.get(b"class") or ""
            elif edge:
                role = role_of(node.role.path, tag, element.get("class"), element.get("id"))
                if role.path in skipped:
                    source, raw, element = element, element.tail, element.getnext()
                    if role.path == stop:
                        self.stopped = is_stopped = True
                        element = raw = None
                    continue
                child = Node()
                child.role, child.block = role, len(blocks)
                blocks.append(child)
            elif (tag == "a" or tag == "span") and (classes := element.get("class")) and is_button(classes):
                source, raw, element = element, element.tail, element.getnext()
                continue
            else:
                child = Node()
                child.role, child.block = node.role, node.block
            child.element, child.tag, child.parent = element, tag, node
            child.start, child.link_start, child.depth = count, link_count, (depth := depth + 1)
            if not gap and not raw and source is not node.element and _is_set_apart(source, element):
                gap = ABUTTING
            if tag == "a":
                links.append(child)
                link_count += 1
            elif tag == "pre":
                preformatted += 1
            node, source, raw = child, element, inner
            element = element[0] if size else None


def text_of(element: Element) -> str:
    """As a browser lays it out: white space is folded, and each block is a line."""
    if not len(element) and element.tag != "pre":
        return " ".join((element.text or "").split())
    outline = Outline(element)
    return outline.text(outline.top)


@lru_cache(maxsize=1 << 14)
def role_of(parent: int, tag: str, classes: str | None, identifier: str | None) -> BlockRole:
    """Later classes and numbers tend to tell states and records apart, not roles."""
    first_class = _DIGITS.sub("", "".join((classes or "").split(maxsplit=1)[:1]))
    identifier = identifier if identifier and not _DIGITS.search(identifier) else ""
    path = crc32(f"/{tag}.{first_class}#{identifier}".encode(), parent)
    return BlockRole(path, bool(classes or identifier), int(furniture_of(tag, f"{first_class} {identifier}")))


def _is_in_article(element: Element) -> bool:
    return next(element.iterancestors("article"), None) is not None


def _is_set_apart(before: Element, element: Element) -> bool:
    return before.tag in ("a", "span") and (element.tag == "a" or (element.tag == "span" and "class" in element.attrib))


def _abuts(last: str, text: str) -> int:
    return ABUTTING if text[0].isalpha() or (text[0].isdigit() and last[-1].isalnum()) else TOUCHING


def _with_raised(text: str, gap: int, raised: str, tail: str) -> tuple[str, int]:
    """The text with a subscript or superscript and what follows that, and the gap after them."""
    between = " " * bool(gap)
    if text[-1].isdigit() and raised[:1].isdigit():
        between = "." if len(raised.strip()) == 2 else " "  # Two raised digits after an amount are its cents.
    whole = text + between + raised + tail
    return " ".join(whole.split()), SPACE if whole[-1].isspace() else TOUCHING


def is_hidden(element: Element) -> bool:
    return element.get("hidden") is not None or "display:none" in element.get("style", "").replace(" ", "").lower()
