"""A page surveyed in one pass: its texts in reading order, and the elements that hold them.

Any stretch of the page is then two pairs of indexes, and its size, text and links cost no further walk.
"""

import re
from collections.abc import Sequence
from itertools import accumulate
from operator import add

from lxml import etree

from learner.pages.dom import BLOCKS, Element, as_lines, is_page
from learner.text.tokens import Memo

HEADINGS = frozenset({"h1", "h2", "h3", "h4", "h5", "h6"})
FORMATTING = frozenset("abbr b big em font i mark nobr small strong sub sup tt u".split())
RULES = frozenset({"br", "hr"})
_KEPT_EMPTY = RULES | {"a"}
SHAPE_BITS = 1024  # Kinds of element beyond this many share bits, so that a shape has a bounded size.
# What tells one row of a list from the next, and says nothing of its role.
_ROW_MARKS = re.compile(r"[-_]*(?:odd|even|alt|first|last)(?![a-z])|\d+")


class Span:
    """The texts from `start` to `end`, and the links from `link_start` to `link_end`."""

    __slots__ = ("end", "link_end", "link_start", "start")
    start: int
    end: int
    link_start: int
    link_end: int


class Node(Span):
    """An element with text, or a link or rule. `shape` has a bit for each kind of element in it.

    The survey fills the slots itself, which is quicker than a constructor.
    """

    __slots__ = ("children", "classes", "element", "kind", "parent", "shape", "tag")
    children: list["Node"]
    classes: str
    element: Element
    kind: str
    parent: "Node"
    shape: int
    tag: str

    def ancestors(self) -> list["Node"]:
        """From the parent up. The top node is its own parent."""
        found, node = [], self
        while node.parent is not node:
            found.append(node := node.parent)
        return found


def _kind(tag_and_classes: tuple[str, str]) -> str:
    tag, classes = tag_and_classes
    stem = next(iter(_ROW_MARKS.sub("", classes.lower()).split()), "")
    return f"{tag}.{stem}" if stem else tag


_KINDS = Memo(_kind)


class _Bits(dict[str, int]):
    """A kind's bits: one for its tag, and one for its class. Bare formatting comes and goes, so it has none."""

    def __missing__(self, kind: str) -> int:
        tag, _, stem = kind.partition(".")
        bits = self[tag] if stem else 0
        bits = self[kind] = 0 if kind in FORMATTING or kind == "br" else bits | 1 << len(self) % SHAPE_BITS
        return bits


class Outline:
    """`gaps[i]` is what a reader sees before `texts[i]`: a line break, a space or nothing. `owners[i]` holds it."""

    def __init__(self, top: Element) -> None:
        self.texts: list[str] = []
        self.gaps: list[str] = []
        self.owners: list[Node] = []
        self.links: list[Node] = []
        self.nodes: list[Node] = []  # Children before their parent.
        self._survey(top)
        self.top = self.nodes[-1]
        self.offsets = [0, *accumulate(map(len, self.texts))]

    def size(self, span: Span) -> int:
        return self.offsets[span.end] - self.offsets[span.start]

    def link_size(self, span: Span) -> int:
        return sum(map(self.size, self.links_in(span)))

    def links_in(self, span: Span) -> list[Node]:
        return self.links[span.link_start : span.link_end]

    def hrefs_in(self, span: Span) -> set[str]:
        return set(filter(is_page, {link.element.get("href", "") for link in self.links_in(span)}))

    def text(self, span: Span) -> str:
        return "".join(map(add, self.gaps[span.start : span.end], self.texts[span.start : span.end])).lstrip()

    def close(self) -> None:
        """Unties the nodes, so that they and the page's tree are freed now and not by a later garbage collection."""
        for node in self.nodes:
            del node.parent

    def _survey(self, top: Element) -> None:
        """The one loop that every element passes through, so it calls nothing that it need not."""
        texts, gaps, owners, links, nodes, bits = self.texts, self.gaps, self.owners, self.links, self.nodes, _Bits()
        node = Node()
        node.children, node.shape = [], 0
        gap, text_count, link_count = "", 0, 0
        for event, element in etree.iterwalk(top, events=("start", "end")):
            if event == "start":
                parent, node = node, Node()
                node.tag = tag = element.tag  # type: ignore[assignment]
                node.parent, node.children, node.shape = parent, [], 0
                node.start, node.link_start = text_count, link_count
                if tag == "a":
                    links.append(node)
                    link_count += 1
                raw = element.text
            else:
                tag, parent = node.tag, node.parent
                if text_count > node.start or node.children or tag in _KEPT_EMPTY or element is top:
                    node.end, node.link_end, node.element = text_count, link_count, element
                    node.classes = classes = element.get("class") or ""
                    node.kind = kind = _KINDS[tag, classes] if classes else tag
                    if text_count > node.start:
                        node.shape = shape = node.shape | bits[kind]
                        parent.shape |= shape
                    parent.children.append(node)
                    nodes.append(node)
                node, raw = parent, None if element is top else element.tail
            if tag in BLOCKS:
                gap = "\n"
            if not raw:
                continue
            if raw.isspace():
                gap = gap or " "
                continue
            texts.append(as_lines([raw]) if node.tag == "pre" else " ".join(raw.split()))
            gaps.append(gap or (" " if raw[0].isspace() else ""))
            owners.append(node)
            text_count += 1
            gap = " " if raw[-1].isspace() else ""
        nodes[-1].parent = nodes[-1]


class Run(Span):
    """Neighbouring children of `parent`, with the bare text among them."""

    __slots__ = ("nodes", "parent")

    def __init__(self, parent: Node, nodes: Sequence[Node], start: int | None = None, end: int | None = None) -> None:
        self.parent, self.nodes = parent, nodes
        self.start = nodes[0].start if start is None else start
        self.end = nodes[-1].end if end is None else end
        self.link_start, self.link_end = (nodes[0].link_start, nodes[-1].link_end) if nodes else (0, 0)

    @property
    def shape(self) -> int:
        shape = 0
        for node in self.nodes:
            shape |= node.shape
        return shape


# What may be one record.
Block = Node | Run


def likeness(one: int, other: int) -> float:
    """The share of two shapes' kinds that both have."""
    return 1.0 if one == other else (one & other).bit_count() / (one | other).bit_count()


def path_to(node: Node) -> str:
    """Tags from the top down, and the node's own kind. Outer classes often change from one page to the next."""
    return "/".join([*(step.tag for step in reversed(node.ancestors())), node.kind])
