"""The places in a site's template where a value stands, found by comparing its pages."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property, partial
from statistics import fmean
from typing import NamedTuple

from lxml import etree

from learner.core.folding import plain
from learner.pages.markup import COLONS, MARGIN_TAGS, split_label
from learner.pages.outline import role_of, text_of
from learner.pages.page import BLOCKS, Element
from learner.pages.wrappers.anchors import MAX_ANCHOR, looks_like_label
from learner.pages.wrappers.spots import PageText, holds
from learner.pages.wrappers.steps import MEANINGFUL, classes
from learner.pages.wrappers.wrapper import trim

MAX_VALUE = 250
MAX_NODES = 3000  # Text nodes read on a page. A record's own facts come long before.
MAX_JOINED = 8  # Text nodes in one value, as in a list of links.
HINT_REACH = 3  # Levels up from a value whose attributes may name it.
_WORDS = re.compile(r"[A-Z]?[a-z]+|[^\W\d_a-z]+|\d+")
_SUMMARY = etree.XPath("head/meta[contains(@name, 'escription') or contains(@name, 'eywords') or @property]/@content")
STEM = 6


def stems(text: str) -> frozenset[str]:
    """The starts of the words in a label or an attribute, so that "directedBy" meets "Director"."""
    words = (word.casefold() for word in _WORDS.findall(text))
    return frozenset((word.removesuffix("s") if len(word) > 3 else word)[:STEM] for word in words if len(word) > 1)


class SlotText(NamedTuple):
    """A text on one page. `label` is the template's text before it, and `after` that behind it."""

    text: str
    element: Element
    page: int
    place: int
    label: str
    after: str
    # Its number among the page's texts on the same path, and whether it spans several text nodes.
    ordinal: int
    joined: bool


@dataclass
class Slot:
    """One cell for each page that has it."""

    survey: "Survey"
    cells: list[SlotText] = field(default_factory=list)

    @cached_property
    def coverage(self) -> float:
        return len(self.cells) / len(self.survey.pages)

    @cached_property
    def variety(self) -> float:
        """From 0, the same text on every page, to 1, another on each."""
        return (len({cell.text for cell in self.cells}) - 1) / (len(self.cells) - 1) if len(self.cells) > 1 else 1.0

    @cached_property
    def label(self) -> str:
        return self._usual([cell.label for cell in self.cells])

    @cached_property
    def after(self) -> str:
        return self._usual([cell.after for cell in self.cells])

    @cached_property
    def hints(self) -> list[frozenset[str]]:
        """The words in the attributes of its element, then of each ancestor."""
        element = self.cells[0].element
        names = ("class", "id", "rel", *MEANINGFUL)
        near = [element, *element.iterancestors()][:HINT_REACH]
        found = [stems(" ".join(each.get(name, "") for name in names)) for each in near]
        found[0] |= stems(re.sub(r"^\w+://[^/]*|[^/?&=]*$", "", element.get("href", "")))
        return found

    @cached_property
    def in_title(self) -> float:
        """How much of it the page's title repeats."""
        return fmean(_shared(plain(cell.text), self.survey.titles[cell.page]) for cell in self.cells)

    @cached_property
    def leads_title(self) -> float:
        return fmean(self.survey.titles[cell.page].startswith(plain(cell.text)[:12]) for cell in self.cells)

    @cached_property
    def in_summary(self) -> float:
        return fmean(_shared(plain(cell.text), self.survey.summaries[cell.page]) for cell in self.cells)

    @cached_property
    def repeated(self) -> float:
        """How often the page shows the same text elsewhere too."""
        return fmean(self.survey.counts[cell.page][plain(cell.text)] > 1 for cell in self.cells)

    @cached_property
    def tags(self) -> frozenset[object]:
        element = self.cells[0].element
        return frozenset(each.tag for each in (element, *element.iterancestors()))

    @property
    def is_furniture(self) -> bool:
        return not self.tags.isdisjoint(MARGIN_TAGS)

    @property
    def is_labelled(self) -> bool:
        """Whether `label` is marked as one, and is not just the template's text before it."""
        nodes, place = self.survey.pages[self.cells[0].page].nodes, self.cells[0].place
        return bool(self.label) and (bool(split_label(nodes[place].text)) or looks_like_label(nodes[place - 1]))

    def differs_from(self, other: "Slot") -> bool:
        """Whether on most pages neither text holds the other."""
        texts = {cell.page: cell.text for cell in self.cells}
        pairs = [(texts[cell.page], cell.text) for cell in other.cells if cell.page in texts]
        return 2 * sum(not holds(a, b) and not holds(b, a) for a, b in pairs) > len(pairs)

    @staticmethod
    def _usual(texts: list[str]) -> str:
        text, count = Counter(texts).most_common(1)[0]
        return text if 2 * count > len(texts) else ""


def _shared(key: str, title: str) -> float:
    if len(key) < 3:
        return 0.0
    return 1.0 if key in title else 0.7 if len(key) > 10 and key[:10] in title else 0.0


class Survey:
    """A sample of one template's pages."""

    def __init__(self, pages: Sequence[PageText]) -> None:
        self.pages = pages
        self.titles = [plain(page.page.root.findtext(".//title") or "") for page in pages]
        self.summaries = [plain(" ".join(_SUMMARY(page.page.root))) for page in pages]
        self.counts = [Counter(page.keys) for page in pages]
        self.pages_with = Counter(key for page in pages for key in page.key_set)

    @cached_property
    def slots(self) -> list[Slot]:
        """Cells are grouped both by path and by label, since either may change from page to page."""
        groups: dict[tuple[object, ...], list[SlotText]] = defaultdict(list)
        for number, page in enumerate(self.pages):
            for path, cell in self._cells(number, page):
                keys: list[tuple[object, ...]] = [(path, cell.joined, cell.ordinal)]
                keys += [(cell.label, cell.joined), (cell.label, cell.joined, path)] if cell.label else []
                for key in keys:
                    if not groups[key] or groups[key][-1].page != number:
                        groups[key].append(cell)
        distinct = {tuple((c.page, c.place, c.text) for c in cells): cells for cells in groups.values()}
        return [Slot(self, cells) for cells in distinct.values()]

    @cached_property
    def subjects(self) -> list[int]:
        """Where each page names what it is about: the text that best repeats its title, a headline if there is one."""

        def merit(page: PageText, title: str, place: int) -> float:
            key, parent = page.keys[place], page.nodes[place].parent
            if parent.tag == "title" or self.pages_with[key] > max(1, len(self.pages) / 2):
                return 0
            is_headline = parent.tag == "h1" or next(parent.iterancestors("h1"), None) is not None
            return _shared(key, title) * min(1, len(key) / 15) + is_headline

        return [
            max(range(len(page.nodes[:MAX_NODES])), key=partial(merit, page, title), default=0)
            for page, title in zip(self.pages, self.titles, strict=True)
        ]

    def _is_template(self, page: PageText, place: int) -> bool:
        if not 0 <= place < len(page.nodes) or len(page.nodes[place].text) > MAX_ANCHOR:
            return False
        pages = self.pages_with[page.keys[place]]
        if looks_like_label(page.nodes[place]):
            return pages >= min(2, len(self.pages))
        return 2 * pages > len(self.pages)

    def _cells(self, number: int, page: PageText) -> Iterator[tuple[int, SlotText]]:
        paths: dict[Element, int] = {}
        seen: Counter[tuple[int, bool]] = Counter()
        for place, node in enumerate(page.nodes[:MAX_NODES]):
            if len(node.text) > MAX_VALUE or node.text.endswith(COLONS):
                continue
            label = trim(page.nodes[place - 1].text) if self._is_template(page, place - 1) else ""
            after = trim(page.nodes[place + 1].text) if self._is_template(page, place + 1) else ""
            readings = [(trim(node.text), node.parent, False)]
            inline = split_label(node.text)
            if inline and inline[1] and self._recurs(inline[0]):
                label, readings = inline[0], [(inline[1], node.parent, False)]
            elif (holder := _run_from(page, place)) is not None:
                readings.append((" ".join(text_of(holder).split()), holder, True))
            for text, element, joined in readings:
                path = _path(element, paths)
                yield path, SlotText(text, element, number, place, label, after, seen[path, joined], joined)
                seen[path, joined] += 1

    def _recurs(self, label: str) -> bool:
        return 2 * self._inline_labels[label] > len(self.pages) or self._inline_labels[label] > 2

    @cached_property
    def _inline_labels(self) -> Counter[str]:
        found = (
            {pair[0] for node in page.nodes if (pair := split_label(node.text)) and pair[1]} for page in self.pages
        )
        return Counter(label for labels in found for label in labels)


def _run_from(page: PageText, place: int) -> Element | None:
    """The element, if any, that starts with this text node and holds a few more, with no block between."""
    for holder in (parent := page.nodes[place].parent, parent.getparent()):
        if holder is None or not 0 < len(holder) <= MAX_JOINED:
            continue
        inside = set(holder.iter())
        if any(each.tag in BLOCKS and each.tag != "br" for each in inside - {holder}):
            return None
        if place and page.nodes[place - 1].parent in inside:
            return None
        if any(node.parent in inside for node in page.nodes[place + 1 : place + 2]):
            return holder if len(text_of(holder)) <= MAX_VALUE and not looks_like_label(page.nodes[place]) else None
    return None


def _path(element: Element, known: dict[Element, int]) -> int:
    """A number for the tags and first classes from the body down."""
    pending = []
    step: Element | None = element
    while step is not None and step not in known:
        pending.append(step)
        step = step.getparent()
    path = 0 if step is None else known[step]
    for each in reversed(pending):
        name = "" if each.tag in ("html", "body") else each.get("itemprop") or "".join(classes(each)[:1])
        path = known[each] = role_of(path, str(each.tag), name, None).path
    return path
