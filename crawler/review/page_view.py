"""A crawled page as the Mark flow shows it, and the places in it that browser and server both understand.

A place counts the page's characters other than white space, so it is the same however the text is folded.
"""

import re
from collections.abc import Iterable, Iterator
from html import escape

import nh3
from lxml import etree

from crawler.review.highlights import CharSpan
from learner.core.errors import UserError
from learner.pages.outline import is_hidden, text_of
from learner.pages.page import BLOCKS, Element, Page, raw_text
from learner.pages.wrappers.wrapper import Match

_SHOWN_TAGS = (BLOCKS - {"details", "fieldset", "form", "summary"}) | {"a", "b", "em", "i", "small", "span", "strong"}
_CELL_SPANS = {"colspan", "rowspan"}
_CLEANER = nh3.Cleaner(
    tags=set(_SHOWN_TAGS),
    attributes={"*": {"hidden"}, "span": {"data-at"}, "td": _CELL_SPANS, "th": _CELL_SPANS},
    link_rel=None,
)


class PageView:
    def __init__(self, page: Page) -> None:
        self.page = page
        self._extents: dict[Element, CharSpan] = {}
        self._ink, self._edges = "", {0}
        self._hidden = _hidden_in(page.body)
        self.html = _CLEANER.clean("".join(self._numbered()))
        self.whole = 0, len(self._ink)
        visible = list(self._ink)
        for start, end in map(self._extents.__getitem__, self._hidden):
            visible[start:end] = " " * (end - start)
        self._visible = "".join(visible)

    def _numbered(self) -> Iterator[str]:
        """The page's structure, with each run of text in a span that tells its place."""
        inks, starts, at = [], [], 0
        for event, node in etree.iterwalk(self.page.body, events=("start", "end")):
            tag = node.tag if node.tag in _SHOWN_TAGS else "div" if node.tag in BLOCKS else "span"
            if event == "start":
                starts.append(at)
                spans = "".join(f' {name}="{escape(node.get(name, ""))}"' for name in _CELL_SPANS if node.get(name))
                yield f"<{tag!s}{spans}{' hidden' * (node in self._hidden)}>"
            else:
                self._extents[node] = starts.pop(), at
                yield "" if tag == "br" else f"</{tag!s}>"
            raw = node.text if event == "start" else node.tail if starts else None
            text = re.sub(r"\s+", " ", raw or "")
            if ink := text.replace(" ", ""):
                text = f'<span data-at="{at}">{escape(text)}</span>'
                inks.append(ink)
                self._edges.add(at := at + len(ink))
            yield text
        self._ink = "".join(inks)

    def match_at(self, span: CharSpan) -> Match:
        """The text at `span`, with the smallest element that holds it."""
        start, end = span
        if not 0 <= start < end <= len(self._ink):
            raise UserError("that place is not on the page; load the page again")
        # Children end before their parents, so the first holder is the smallest.
        element, (first, _) = next(item for item in self._extents.items() if item[1][0] <= start and end <= item[1][1])
        text = text_of(element)
        offsets = [found.start() for found in re.finditer(r"\S", text)]
        return Match(text[offsets[start - first] : offsets[end - first - 1] + 1], element)

    def extent_of(self, element: Element) -> CharSpan:
        return self._extents[element]

    def find(self, words: str, within: CharSpan, near: int | None = None) -> CharSpan | None:
        """The likeliest place of the words: visible, a text of its own, in no longer number, and first or `near`."""
        ink = re.escape("".join(words.split()))
        for text in (self._visible, self._ink) if ink else ():
            if spans := [found.span() for found in re.compile(ink).finditer(text, *within)]:
                return min(spans, key=lambda span: (self._flaws(span), abs(span[0] - (near or 0))))
        return None

    def _flaws(self, span: CharSpan) -> int:
        inner = [edge for edge in span if edge not in self._edges]
        return bool(inner) + sum(self._ink[edge - 1 : edge + 1].isdigit() for edge in inner)

    def spans_of(self, matches: Iterable[Match]) -> list[CharSpan]:
        """Where the matches stand. One that no reader sees, such as an attribute's value, is left out."""
        spans: list[CharSpan] = []
        resume: dict[Element, int] = {}
        for text, element in matches:
            start, end = self._extents.get(element, (0, 0))
            ink = "".join(text.split())
            if (at := self._ink.find(ink, resume.get(element, start), end)) >= 0:
                spans.append((at, at + len(ink)))
                resume[element] = at + len(ink)
        return spans


def _hidden_in(body: Element) -> set[Element]:
    """A part that holds most of the page is one that a script would have shown."""
    size = len(raw_text(body))
    marked = (each for each in body.xpath(".//*[@hidden or @style]") if is_hidden(each))
    return {each for each in marked if 2 * len(raw_text(each)) < size}
