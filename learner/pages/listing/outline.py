"""A page's outline with what finding a list needs of each element: its kind, its shape and its children."""

import re
from collections.abc import Sequence

from learner.core.common import markup
from learner.core.memo import Memo
from learner.pages.outline import Node, Outline, Span
from learner.pages.page import Element

FORMATTING = frozenset("abbr b big em font i mark nobr small strong sub sup tt u".split())
RULES = frozenset({"br", "hr"})
_KEPT_EMPTY = RULES | {"a"}
SHAPE_BITS = 1024  # Kinds of element beyond this many share bits, so that a shape has a bounded size.
_ROW_MARKS = re.compile(rf"[-_]*{markup('row')}(?![a-z])|\d+")


class ListOutline(Outline):
    """`nodes` are the elements with text, links and rules. A `shape` has a bit for each kind of element with text."""

    with_classes = True

    def __init__(self, top: Element) -> None:
        super().__init__(top)
        self.top.classes = top.get("class") or ""
        bits, kept = _Bits(), list[Node]()
        # By depth, the children of the element that is yet to end there, and their shape.
        deepest = 2 + max(node.depth for node in self.nodes)
        children, shapes = [list[Node]() for _ in range(deepest)], [0] * deepest
        for node in self.nodes:
            depth, tag, has_text = node.depth, node.tag, node.end > node.start
            if has_text or children[depth] or tag in _KEPT_EMPTY or depth == 1:
                node.kind = kind = _KINDS[tag, classes] if (classes := node.classes) else tag
                node.children, children[depth] = children[depth], []
                node.shape, shapes[depth] = shapes[depth] | bits[kind] if has_text else 0, 0
                shapes[depth - 1] |= node.shape
                children[depth - 1].append(node)
                kept.append(node)
        self.nodes, self.top.parent = kept, self.top

    def close(self) -> None:
        """Unties the nodes, so that they and the page's tree are freed now and not by a later garbage collection."""
        for node in self.nodes:
            del node.parent


def likeness(one: int, other: int) -> float:
    """The share of two shapes' kinds that both have."""
    return 1.0 if one == other else (one & other).bit_count() / (one | other).bit_count()


def path_to(node: Node) -> str:
    """Tags from the top down, and the node's own kind. Outer classes often change from one page to the next."""
    return "/".join([*[str(step.tag) for step in node.element.iterancestors()][-2::-1], node.kind])


class Siblings(Span):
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
Region = Node | Siblings


class _Bits(dict[str, int]):
    """A kind's bits: one for its tag, and one for its class. Bare formatting comes and goes, so it has none."""

    def __missing__(self, kind: str) -> int:
        tag, _, stem = kind.partition(".")
        bits = self[tag] if stem else 0
        bits = self[kind] = 0 if kind in FORMATTING or kind == "br" else bits | 1 << len(self) % SHAPE_BITS
        return bits


def _kind(tag_and_classes: tuple[str, str]) -> str:
    tag, classes = tag_and_classes
    stem = next(iter(_ROW_MARKS.sub("", classes.lower()).split()), "")
    return f"{tag}.{stem}" if stem else tag


_KINDS = Memo(_kind)
