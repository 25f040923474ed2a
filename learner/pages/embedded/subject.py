"""What a page says of its subject in JSON-LD and microdata."""

from functools import lru_cache

from learner.core.common import table
from learner.core.fields import Cells
from learner.pages.embedded.scripts import json_ld
from learner.pages.embedded.things import ASIDES, Flattener, Thing, as_text, referred, things_in
from learner.pages.outline import text_of
from learner.pages.page import Element, Page

MAX_DEPTH = 3  # Reaches jobLocation.address.addressLocality. Deeper things describe something else.
MAX_NESTING = 20


_FURNITURE, _PUBLISHERS = (frozenset(table("markup")["schema"][kind]) for kind in ("furniture", "publishers"))
_VALUE_ATTRIBUTES = {"a": "href", "link": "href", "img": "src", "time": "datetime", "data": "value", "meter": "value"}


def structured_data(page: Page) -> Cells:
    """The main thing's properties. JSON-LD wins over microdata."""
    found: Cells = {}
    for things in (json_ld_things(page), _microdata(page)):
        by_id = ids_of(things)
        if (subject := _subject(things, by_id)) and (
            type_of(subject) not in _PUBLISHERS or _is_headline(subject, page)
        ):
            cells = Flattener(by_id, is_markup=True).cells(subject, MAX_DEPTH)
            if picture := cells.pop("image.url", None):
                cells["image"] = picture
            # The addresses and pictures of its parts say nothing of the thing.
            found = {
                n: t for n, t in cells.items() if not n.startswith("image.") and not n.endswith((".url", ".image"))
            } | found
    return found


@lru_cache(maxsize=1)  # Several readers ask for the same page's in turn.
def json_ld_things(page: Page) -> list[Thing]:
    tops = (top for block in json_ld(page) for top in things_in(block))
    return [thing for top in tops for thing in things_in(top.get("@graph")) or [top]]


def ids_of(things: list[Thing]) -> dict[str, Thing]:
    return {thing["@id"]: thing for thing in things if isinstance(thing.get("@id"), str)}


def _microdata(page: Page) -> list[Thing]:
    if "itemscope" not in page.html and "itemScope" not in page.html:
        return []
    scopes = (each.getparent() for each in page.root.xpath("//@itemscope"))
    return [_item(scope, MAX_NESTING) for scope in scopes if scope.get("itemprop") is None]


def _item(scope: Element, nesting: int) -> Thing:
    thing: Thing = {"@type": scope.get("itemtype", "")}
    for names in scope.xpath(".//@itemprop") if nesting else ():
        element = names.getparent()
        if next(each for each in element.iterancestors() if each.get("itemscope") is not None) is scope:
            for name in set(names.split()) - ASIDES:
                value = (
                    _item(element, nesting - 1) if element.get("itemscope") is not None else _property(element, name)
                )
                thing.setdefault(name, []).append(value)
    return thing


def _property(element: Element, name: str) -> str:
    """A link's text says more than its address, unless the address is what the property is for."""
    if element.get("content") is None and element.tag == "a" and name != "url" and (text := text_of(element)):
        return text
    return element.get("content") or element.get(_VALUE_ATTRIBUTES.get(str(element.tag), "content")) or text_of(element)


def type_of(thing: Thing) -> str:
    given = thing.get("@type")
    return str(given[0] if isinstance(given, list) and given else given).rpartition("/")[2]


def _subject(things: list[Thing], by_id: dict[str, Thing]) -> Thing | None:
    """The fullest thing on offer, else the fullest. Several of one type that are about as full are a list."""
    things = [inner for each in things for inner in things_in(referred(each.get("mainEntity"), by_id))[:1] or [each]]
    things = [thing for thing in things if type_of(thing) not in _FURNITURE]
    things = [thing for thing in things if type_of(thing) not in _PUBLISHERS] or things
    best = max(things, key=lambda thing: ("offers" in thing or "price" in thing, len(thing)), default=None)
    rivals = [thing for thing in things if best and type_of(thing) == type_of(best) and len(thing) == len(best)]
    return best if best and all(rival.get("name") == best.get("name") for rival in rivals) else None


def _is_headline(thing: Thing, page: Page) -> bool:
    """An organisation is mostly the site's owner. In a directory, its name heads the page."""
    name = as_text(str(thing.get("name") or thing.get("title") or "").strip("[]'"))
    return bool(name) and any(name in text_of(heading) for heading in page.root.iter("h1"))


def offers_one_thing(page: Page) -> bool:
    return _offer(page) is not None


def is_headed_by_its_offer(page: Page) -> bool:
    """A listing may mark up its first ad alone, but does not take that ad's name for its heading."""
    return (offer := _offer(page)) is not None and _is_headline(offer, page)


def _offer(page: Page) -> Thing | None:
    """The markup's subject, if it is a job, or a thing with one price."""
    things = json_ld_things(page)
    subject = _subject(things, ids_of(things)) or {}
    offers = things_in(subject.get("offers"))
    is_priced = len(offers) == 1 and type_of(offers[0]) != "AggregateOffer" and "price" in offers[0]
    return subject if type_of(subject) == "JobPosting" or (is_priced and type_of(subject) not in _PUBLISHERS) else None
