"""What a card says besides its text: its photo, its attributes, and the names that icons and markup give its cells."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice

from lxml import etree

from learner.core.common import field_words, markup
from learner.core.fields import Cells
from learner.core.memo import Memo
from learner.pages.listing.data_plan import DataPlan, Origin
from learner.pages.listing.outline import Region
from learner.pages.listing.record import HEADING, PHOTO, UNSEEN
from learner.pages.markup import as_words
from learner.pages.outline import Node, Outline, text_of
from learner.pages.page import Element, Page

MAX_VALUE = 200
MIN_PHOTO = 60  # Pixels wide.
SEARCHED_CARDS = 6
NAME_REACH = 4  # Elements from a text upward whose names may be the text's.
MAX_NAMED_TEXTS = 4
_NO_PHOTO = re.compile(rf"(?<![a-z]){markup('no_photo')}|\.(?:svg|gif)(?:$|\?)").search
_PICTURE_ATTRIBUTE = re.compile(r"src|image|img|original|lazy|background|bg|photo|thumb").search
_LAZY = re.compile(r"data-(?:src|original|lazy|lazy-?src)").fullmatch
_IN_STYLE = re.compile(r"""url\(\s*["']?([^"')]+)""").search
_IS_ADDRESS = re.compile(r"(?:https?:)?//\S+|[^\s:{]*/[^\s{]*|[\w-]+\.(?:jpe?g|png|webp|avif)\S*").fullmatch
_IS_MARK = re.compile(r"[A-Za-z_/.:-]{3,80}\d*").fullmatch
_SHARED_PHOTOS = etree.XPath("head/meta[@property='og:image']/@content")
_TITLE = etree.XPath("string(head/title)")
_NAMING = frozenset({"class", "id", "itemprop", "title", "aria-label", "alt", "name", "src"})
_TELLING = frozenset({"aria-label", "title", "datetime", "content"})


def unseen_cells(page: Page, outline: Outline, blocks: Sequence[Region], plan: DataPlan) -> list[Cells]:
    tops = [
        _elements(block, blocks[max(0, at - 1)], blocks[min(at + 1, len(blocks) - 1)])
        for at, block in enumerate(blocks)
    ]
    found: list[Cells] = [{} for _ in blocks]
    sources: dict[Origin, Iterator[Iterator[tuple[str, str]]]] = {
        "named texts": (_renamed(outline, block, plan) for block in blocks),
        "attributes": map(_attributes, tops),
    }
    for origin, cards in sources.items():
        for cells, named in zip(found, cards, strict=True) if plan.looks_in(origin) else ():
            for name, text in named:
                if name not in cells:
                    cells[name] = text
                    plan.note(name, origin)
    photos = _own_photos(page, tops)
    return [({PHOTO: p} if p else {}) | dict(reversed(cells.items())) for p, cells in zip(photos, found, strict=True)]


def _own_photos(page: Page, cards: list[list[Element]]) -> Iterator[str | None]:
    """A picture that many cards show stands in for a missing one, or is the site's own."""
    sources = [photos_in(elements) for elements in cards]
    # Most cards are searched only as far as their first picture, so a few show what else they all have.
    step = -(-len(cards) // SEARCHED_CARDS)
    photos = [list(dict.fromkeys(islice(each, 1 if at % step else None))) for at, each in enumerate(sources)]
    shown, in_searched = (Counter(chain.from_iterable(each)) for each in (photos, photos[::step]))
    most = max(2, len(cards) // 5)
    for first, later in zip(photos, sources, strict=True):
        own = (each for each in chain(first, later) if shown[each] <= most and in_searched[each] <= 2)
        yield next(filter(None, map(page.link, own)), None)


def own_captions(page: Page) -> Cells:
    """An ad's page's one main heading, and the photo that it offers for sharing."""
    headings = {" ".join(text_of(each).split()) for each in page.body.iter("h1")} - {""}
    if not headings and (title := " ".join(_TITLE(page.root).split())):
        lesser = (" ".join(text_of(each).split()) for each in page.body.iter("h2", "h3"))
        headings = {text for text in lesser if 2 * len(text) > len(title) and text in title}
    shared = map(str, _SHARED_PHOTOS(page.root))
    photo = next((page.link(each) for each in shared if not is_no_photo(each)), None)
    return ({HEADING: headings.pop()} if len(headings) == 1 else {}) | ({PHOTO: photo} if photo else {})


def photos_in(tops: Iterable[Element]) -> Iterator[str]:
    """In the order of the page. Of one element's, the one that a script would load goes before its stand-in."""
    for element in (each for top in tops for each in top.iter()):
        is_image = element.tag == "img" or element.tag == "source"
        names = [name for name in element.keys() if _SHOWS_PICTURE[name, is_image]]  # noqa: SIM118
        if not names or _is_decoration(element):
            continue
        for name in sorted(names, key=lambda name: (not _LAZY(name), name != "src", "srcset" in name)):
            value = element.get(name, "").strip()
            if name == "style" or value.startswith("url("):
                value = found[1].strip() if (found := _IN_STYLE(value)) else ""
            value = value.split(maxsplit=1)[0].rstrip(",") if value and "srcset" in name else value
            # A browser that saves a page puts its pictures in such a folder.
            if (
                "_files/" not in value
                and _IS_ADDRESS(value.replace(" ", "%20") if name == "src" else value)
                and not is_no_photo(value)
            ):
                yield value


def is_no_photo(address: str) -> bool:
    return bool(_NO_PHOTO(address.lower().rpartition("/")[2]))


def _shows_picture(name_and_is_image: tuple[str, bool]) -> bool:
    name, is_image = name_and_is_image
    return name == "style" or bool(_PICTURE_ATTRIBUTE(name) and (is_image or name.startswith("data-")))


_SHOWS_PICTURE = Memo(_shows_picture)


def _is_decoration(element: Element) -> bool:
    width, parent = element.get("width", ""), element.getparent()
    names = f"{element.get('class', '')} {'' if parent is None else parent.get('class', '')}"
    is_small = width.isdecimal() and 1 < int(width[:6]) < MIN_PHOTO
    return is_small or bool(_NAMES_NO_PHOTO[names])


# A lazy picture's own element is often named for its state.
_NAMES_NO_PHOTO = Memo[str, object](
    lambda names: _NO_PHOTO(re.sub(r"\S*(?:loading|placeholder)\S*", "", as_words(names)))
)


def _elements(block: Region, before: Region, after: Region) -> list[Element]:
    """A card's picture may stand beside the element that holds its text."""
    if not isinstance(block, Node):
        return [node.element for node in block.nodes]
    while (
        (parent := block.parent) is not block
        and (parent.start, parent.end) == (block.start, block.end)
        and before is not after
    ):
        block = parent
    return [block.element]


def _attributes(tops: list[Element]) -> Iterator[tuple[str, str]]:
    for element in (each for top in tops for each in top.iter()):
        for name, value in element.items():
            if name in _TELLING:
                name = f"{element.get('itemprop') or element.tag!s} {name!s}"
            elif not str(name).startswith("data-") or not _LABELS_IN[str(name)]:
                continue
            if 0 < len(value) <= MAX_VALUE and (text := " ".join(str(value).split())):
                yield f"{UNSEEN}{name!s}", text


def _renamed(outline: Outline, block: Region, plan: DataPlan) -> Iterator[tuple[str, str]]:
    """The text of each small element that markup, or an icon in or before it, names as a known label does."""
    seen, kinds = set[Node](), plan.steps_in("named texts")
    for owner in outline.owners[block.start : block.end]:
        node = owner
        for _ in range(NAME_REACH):
            if (
                node in seen
                or node.end - node.start > MAX_NAMED_TEXTS
                or node.end - node.start == block.end - block.start
            ):
                break
            seen.add(node)
            if (kinds is None or node.kind in kinds) and (labels := _labels_of(node)):
                plan.note(UNSEEN + labels, "named texts", [node.kind])
                yield UNSEEN + labels, " ".join(outline.text(node).split())
            node = node.parent


def _labels_of(node: Node) -> str:
    element = node.element
    icons = [each for each in (element.getprevious(), next(iter(element), None)) if each is not None and _is_icon(each)]
    names = [value for each in (element, *icons) for name, value in each.items() if _is_naming(name, value)]
    return _LABELS_IN[" ".join([node.tag, *map(str, names)])]


def _is_naming(attribute: object, value: object) -> bool:
    """Sites mark elements for their own tests and scripts under all sorts of `data-` names."""
    return attribute in _NAMING or (str(attribute).startswith("data-") and bool(_IS_MARK(str(value))))


def _is_icon(element: Element) -> bool:
    return not len(element) and not (element.text or "").strip()


def _labels_in(names: str) -> str:
    """With a word before one that speaks against its field, so that "old-price" is not taken for "price"."""
    words = re.findall(r"[a-z]+", as_words(names)) if len(names) < 3 * MAX_VALUE else []
    found = [
        word
        for at, label in enumerate(words)
        if field_words("headers").get(label, "image") != "image"
        for word in words[max(0, at - 1) : at + 2]
        if word == label or word in field_words("not_after")
    ]
    return " ".join(dict.fromkeys(found))


_LABELS_IN = Memo(_labels_in)
