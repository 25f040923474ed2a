"""A page's embedded lists: as more about its cards, or as its records where it shows none."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from urllib.parse import unquote, urlsplit

from learner.core.common import field_words, markup, wording
from learner.core.fields import Cells
from learner.core.folding import has_digit, plain
from learner.core.memo import Memo
from learner.pages.embedded.lists import ListPlace, ThingList, lists_at, thing_lists
from learner.pages.listing.cards import TITLE
from learner.pages.listing.data_plan import DataPlan
from learner.pages.listing.layout import ListLayout
from learner.pages.listing.links import is_aside
from learner.pages.listing.record import UNSEEN, Record
from learner.pages.markup import as_words
from learner.pages.page import Page, is_page

EMBEDDED = "data "  # Opens the `where` of such a list's layout.
MAX_MERGED, MAX_LISTS = 3, 100
MAX_TEXT = 300  # Characters in a value that may be a field's.
MOST = 0.7
_FACTS = ("title", "price", "salary", "location", "company", "image", "distance", "year", "area", "rooms", "bedrooms")
_ID = re.compile(r"[a-z]*\d[a-z\d]{3,}").findall
_NAMES_LINK = re.compile(rf"(?<![a-z]){markup('link', 'keys')}$").search
_SIMILAR = re.compile(wording("similar")).search


def attach(page: Page, records: Sequence[Record], plan: DataPlan) -> None:
    """Gives each record the data of the objects that have its link, its id or its title."""
    places = {place: steps for place, steps in (plan.steps or {}).items() if isinstance(place, ListPlace)}
    if plan.steps is not None and not places:
        return
    index = _index(records)
    lists = _matching(lists_at(page, places), index, len(records)) if places else []
    for found in lists or _matching(thing_lists(page), index, len(records)):
        keys, names = set[str](), set[str]()
        for row in found.rows:
            if match := _match(row, index):
                cells = {UNSEEN + name: text for name, text in row.items() if len(text) <= MAX_TEXT}
                records[match[0]].data = cells | records[match[0]].data
                keys.update(match[1])
                names.update(row)
        if plan.steps is None:
            to_keys = {step for key in keys for step in found.steps_to(key)}
            for name in names:
                plan.note(UNSEEN + name, found.place, found.steps_to(name) | to_keys)


def _matching(lists: list[ThingList], index: dict[str, int], records: int) -> list[ThingList]:
    long = (each for each in lists if 3 * len(each.things) >= records)
    found = (each for each in long if 2 * sum(bool(_match(row, index)) for row in each.sample) >= len(each.sample) > 0)
    return sorted(found, key=lambda each: -len(each.things) * len(each.sample[0]))[:MAX_MERGED]


def is_embedded(layout: ListLayout | None) -> bool:
    return layout is not None and layout.where.startswith(EMBEDDED)


def are_ads(found: ThingList) -> bool:
    """Whether most of its objects name what they offer, and give an amount or say who offers it where."""
    facts = _facts(found)
    is_told = "price" in facts or "salary" in facts or {"title", "location"} <= facts or {"title", "company"} <= facts
    is_beside = _SIMILAR(found.path.lower()) or is_aside(as_words(found.path.rpartition(".")[2]))
    return is_told and len(facts) > 1 and not is_beside


def embedded_records(page: Page, lists: list[ThingList], known: ListLayout | None) -> list[Record]:
    """The fullest list of ads. An API's answer is its list, whatever that holds."""
    least = 1 if page.syntax == "json" else 2
    # A short list inside the members of a longer one holds one record's parts, such as its offers.
    lists = [a for a in lists if not any(_is_inside(a, b) for b in lists[:MAX_LISTS])]
    familiar = [each for each in lists if known and known.where == EMBEDDED + each.path]
    lists = familiar or [each for each in lists if len(each.things) >= least and are_ads(each)] or lists * (least == 1)
    if not lists:
        return []
    best = max(lists, key=lambda each: len(each.things) * (1 + len(_facts(each))) ** 2)
    links = _links(page, best.rows)
    layout = ListLayout(EMBEDDED + best.path, any(links), frozenset())
    records = []
    for row, link in zip(best.rows, links, strict=True):
        words = dict.fromkeys(text for text in row.values() if " " in text and "://" not in text)
        records.append(Record("\n".join(words), layout, link, row, tabular=True))
    return records


def _is_inside(inner: ThingList, outer: ThingList) -> bool:
    return inner.path.startswith(f"{outer.path}.") and len(inner.things) < min(3, len(outer.things))


def _index(records: Sequence[Record]) -> dict[str, int]:
    keys = [{plain(record.cells.get(TITLE, "")), *_link_keys(record.link or "")} - {""} for record in records]
    # A promoted ad stands in the list twice.
    shown = Counter(
        key for each in {record.link or n: keys[n] for n, record in enumerate(records)}.values() for key in each
    )
    return {key: number for number, each in reversed(list(enumerate(keys))) for key in each if shown[key] == 1}


def _link_keys(link: str) -> Iterator[str]:
    yield _last_step(link)
    yield from _ID(link.lower().partition("//")[2].partition("/")[2])


def _last_step(address: str) -> str:
    return unquote(address.partition("#")[0].partition("?")[0].rstrip("/").rpartition("/")[2]).lower()


def _match(row: Cells, index: dict[str, int]) -> tuple[int, list[str]] | None:
    """Of several records that its values name, the one that most do, with these. A price may look like an id."""
    votes: dict[int, list[str]] = {}
    for name, text in row.items():
        if 3 < len(text) <= MAX_TEXT and (" " in text or not _FACTS_IN[name] - {"title"}):
            key = plain(text) if " " in text else _last_step(text)
            if key in index:
                votes.setdefault(index[key], []).append(name)
    return max(votes.items(), key=lambda vote: len(vote[1]), default=None)


def _facts(found: ThingList) -> set[str]:
    stated = Counter(
        fact
        for row in found.sample
        for fact in {
            f for name, text in row.items() for f in _FACTS_IN[name] if f not in ("price", "salary") or has_digit(text)
        }
    )
    return {fact for fact, count in stated.items() if 2 * count >= len(found.sample)}


def _facts_in(name: str) -> frozenset[str]:
    return frozenset(_FACTS).intersection(map(field_words("headers").get, re.findall(r"[a-z]+", as_words(name))))


_FACTS_IN = Memo(_facts_in)


def _links(page: Page, rows: list[Cells]) -> list[str | None]:
    """From the plainest key under which most objects have an address of their own."""
    addresses: dict[str, set[str]] = {}
    for row in rows:
        for name, text in row.items():
            if "/" in text and " " not in text and is_page(text) and "image" not in _FACTS_IN[name]:
                addresses.setdefault(name, set()).add(text)
    names = [name for name, found in addresses.items() if len(found) >= MOST * len(rows) and _is_link(name, found)]
    if not names:
        return [None] * len(rows)
    name = min(names, key=lambda n: (is_aside(as_words(n)), not _NAMES_LINK(as_words(n)), n.count("."), len(n)))
    return [_joined(page, row.get(name, "")) for row in rows]


def _is_link(name: str, found: set[str]) -> bool:
    return bool(_NAMES_LINK(as_words(name))) or all(text.startswith(("http://", "https://", "/")) for text in found)


def _joined(page: Page, href: str) -> str | None:
    """A script joins a path without a slash to the site's root, or to the part of this page's path before its own."""
    if not href or href.startswith(("/", ".")) or "://" in href:
        return page.link(href)
    root, found, _ = urlsplit(page.url or "").path.partition(f"/{href.partition('/')[0]}/")
    return page.link(f"{root if found else ''}/{href}")
