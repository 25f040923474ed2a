"""Where on a page a given value stands."""

import re
from bisect import bisect_right
from functools import cached_property, reduce
from itertools import accumulate
from typing import NamedTuple

from learner.core.folding import NOT_ALPHANUMERIC, plain
from learner.pages.outline import Outline, role_of, text_of
from learner.pages.page import BLOCKS, Element, Page

# Chinese and Japanese have no spaces, so only other scripts need a boundary around a value.
_LETTER = r"[^\W\d_\u2e80-\u9fff]"
NEARLY = 60  # Percent likeness from which a text is worth suggesting.


class TextNode(NamedTuple):
    """Text directly inside `parent`, after its child `after` or else at its start."""

    text: str
    parent: Element
    after: Element | None

    @property
    def raw(self) -> str:
        return (self.parent.text if self.after is None else self.after.tail) or ""


class Spot(NamedTuple):
    """`text[start:end]` is the value. `text` is that of `node` if there is one, else all that of `element`."""

    element: Element
    node: TextNode | None
    text: str
    start: int
    end: int
    # The number of the page's text node in which the value starts.
    place: int

    @property
    def is_whole(self) -> bool:
        return not plain(self.text[: self.start] + self.text[self.end :])

    def widened(self, element: Element) -> "Spot":
        """The same value within all the text of `element`."""
        text, value = text_of(element), self.text[self.start : self.end]
        start = max(0, text.find(self.text)) + self.start if self.text in text else max(0, text.find(value))
        return Spot(element, None, text, start, start + len(value), self.place)


class PageText:
    """A page's text nodes that hold a letter or digit, in reading order."""

    def __init__(self, page: Page) -> None:
        self.page = page
        self.nodes: list[TextNode] = []
        self.keys: list[str] = []
        outline = Outline(page.root)
        for text, owner, source in zip(outline.texts, outline.owners, outline.sources, strict=True):
            if key := plain(text):
                self.nodes.append(TextNode(text, owner.element, None if source is owner.element else source))
                self.keys.append(key)

    @cached_property
    def key_set(self) -> frozenset[str]:
        return frozenset(self.keys)

    @cached_property
    def _joined(self) -> tuple[str, list[int]]:
        return "".join(self.keys), [0, *accumulate(map(len, self.keys))]

    def find(self, value: str, limit: int = 200) -> list[Spot]:
        """Each place that shows `value`, whatever its case, spacing and punctuation."""
        key, (joined, starts), spots = plain(value), self._joined, list[Spot]()
        at = joined.find(key) if key else -1
        while at >= 0 and len(spots) < limit:
            first, last = bisect_right(starts, at) - 1, bisect_right(starts, at + len(key) - 1) - 1
            node = self.nodes[first] if first == last else None
            element = common_ancestor(self.nodes[first].parent, self.nodes[last].parent)
            text = node.text if node else text_of(element)
            if span := span_of(value, text):
                spots.append(Spot(element, node, text, *span, first))
            at = joined.find(key, starts[first + 1])
        return spots

    def metadata(self, value: str) -> list[tuple[str, str]]:
        """The attribute that names each `<meta>` whose content is `value`, and that name."""
        metas = [meta for meta in self.page.root.iter("meta") if plain(meta.get("content", "")) == plain(value) != ""]
        return [(key, name) for meta in metas for key in ("itemprop", "property", "name") if (name := meta.get(key))]

    def why_missing(self, value: str) -> str:
        """For a value that `find` does not find."""
        from html import unescape

        from rapidfuzz import fuzz, process

        if not plain(value):
            return "it has no letter or digit"
        if not self.nodes:
            return "the page shows no text; if scripts build it, save it from a browser or set render = true"
        if span_of(value, unescape(self.page.html)):
            return "it stands only in a script, an attribute or a form control, not in the text that the page shows"
        texts = [node.text for node in self.nodes]
        near = process.extractOne(value, texts, scorer=fuzz.ratio, processor=str.casefold, score_cutoff=NEARLY)
        return f"the nearest text is {near[0]!r}" if near else "no text there is like it"


def span_of(value: str, text: str) -> tuple[int, int] | None:
    """Where `text` shows `value` as words of their own."""
    value = " ".join(value.split())
    if plain(value) == plain(text):
        start = text.find(value)
        return (start, start + len(value)) if start >= 0 else (0, len(text))
    characters = NOT_ALPHANUMERIC.sub("", value)
    if not characters:
        return None
    before = r"(?<!\d)(?<!\d[.,])" if characters[0].isdigit() else f"(?<!{_LETTER})"
    after = r"(?![.,]?\d)" if characters[-1].isdigit() else f"(?!{_LETTER})"
    for body in (re.escape(value), r"[\W_]*".join(map(re.escape, characters))):
        if found := re.search(before + body + after, text, re.IGNORECASE):
            return found.span()
    return None


def holds(text: str, value: str) -> bool:
    """As words of their own: "$112.50" does not hold "$12.50"."""
    return plain(value) in plain(text) and span_of(value, text) is not None


def lineage(element: Element) -> list[Element]:
    """From the root down to the element."""
    return [element, *element.iterancestors()][::-1]


def common_ancestor(one: Element, other: Element) -> Element:
    if one is other:
        return one
    return [a for a, b in zip(lineage(one), lineage(other), strict=False) if a is b][-1]


def block_of(element: Element) -> Element:
    return next((step for step in lineage(element)[::-1] if step.tag in BLOCKS or step.tag == "body"), element)


def path_down_to(element: Element) -> int:
    return reduce(lambda path, step: role_of(path, str(step.tag), step.get("class"), None).path, lineage(element), 0)
