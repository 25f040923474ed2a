"""What a page says of its subject in JSON-LD and microdata."""

import html
import json
import re
from collections.abc import Iterator
from typing import Any

from w3lib.html import remove_tags

from learner.core.common import table
from learner.pages.outline import text_of
from learner.pages.page import Element, Page

MAX_DEPTH = 3  # Reaches jobLocation.address.addressLocality. Deeper things describe something else.
MAX_NESTING = 20

Thing = dict[str, Any]

_JSON_LD = re.compile(r"""ld\+json["']?[^<>]{0,500}>((?:[^<]+|<(?!/script))*+)""", re.IGNORECASE)
_WRAPPING = re.compile(
    r"^\s*(?:<!--|(?://|/\*)?\s*<!\[CDATA\[(?:\s*\*/)?)|(?:-->|(?://|/\*)?\s*\]\]>(?:\s*\*/)?|;)\s*$"
)
_FURNITURE, _PUBLISHERS, _ASIDES = (
    frozenset(table("markup")["schema"][kind]) for kind in ("furniture", "publishers", "asides")
)
_VALUE_ATTRIBUTES = {"a": "href", "link": "href", "img": "src", "time": "datetime", "data": "value", "meter": "value"}


def structured_data(page: Page) -> dict[str, str]:
    """The main thing's properties by dotted name, such as `offers.price`. JSON-LD wins over microdata."""
    found: dict[str, str] = {}
    for things in (_json_ld(page), _microdata(page)):
        if (subject := _subject(things)) and (_type(subject) not in _PUBLISHERS or _is_headline(subject, page)):
            found = dict(_flatten(subject, "", MAX_DEPTH)) | found
    return found


def _json_ld(page: Page) -> list[Thing]:
    """Read from the source, since the tree has no scripts. A broken block costs only itself."""
    things: list[Thing] = []
    at = page.html.find("ld+json")
    while at >= 0:
        if block := _JSON_LD.match(page.html, at):
            source = block[1].strip()
            try:
                data = json.loads(source if source[-1:] in "]}" else _WRAPPING.sub("", source), strict=False)
            except (ValueError, RecursionError):
                data = None
            for top in _things(data):
                things += _things(top.get("@graph")) or [top]
        at = page.html.find("ld+json", block.end() if block else at + 1)
    by_id = {thing["@id"]: thing for thing in things if isinstance(thing.get("@id"), str)}
    return [{name: _referred(value, by_id) for name, value in thing.items()} for thing in things]


def _referred(value: Any, by_id: dict[str, Thing]) -> Any:
    is_reference = isinstance(value, dict) and len(value) == 1 and isinstance(value.get("@id"), str)
    return by_id.get(value["@id"], value) if is_reference else value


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
            for name in set(names.split()) - _ASIDES:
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


def _things(value: Any) -> list[Thing]:
    return [each for each in (value if isinstance(value, list) else [value]) if isinstance(each, dict)]


def _type(thing: Thing) -> str:
    given = thing.get("@type")
    return str(given[0] if isinstance(given, list) and given else given).rpartition("/")[2]


def _subject(things: list[Thing]) -> Thing | None:
    """The fullest thing. Several of one type that are about as full are a list, and none of them is the subject."""
    things = [inner for thing in things for inner in _things(thing.get("mainEntity"))[:1] or [thing]]
    things = [thing for thing in things if _type(thing) not in _FURNITURE]
    things = [thing for thing in things if _type(thing) not in _PUBLISHERS] or things
    best = max(things, key=len, default=None)
    rivals = [thing for thing in things if best and _type(thing) == _type(best) and len(thing) == len(best)]
    return best if best and all(rival.get("name") == best.get("name") for rival in rivals) else None


def _is_headline(thing: Thing, page: Page) -> bool:
    """An organisation is mostly the site's owner. In a directory, its name heads the page."""
    name = _text(thing.get("name"))
    return bool(name) and any(name in text_of(heading) for heading in page.root.iter("h1"))


def _flatten(thing: Thing, prefix: str, depth: int) -> Iterator[tuple[str, str]]:
    for name, value in thing.items():
        if name.startswith("@") or name in _ASIDES or (prefix and name in ("url", "image")):
            continue
        members = _things(value)
        if (
            name in ("additionalProperty", "amenityFeature")
            and all("value" in member for member in members)
            and members
        ):
            named = ((_text(member.get("name")), _text(member["value"])) for member in members)
            yield from ((label, text) for label, text in named if label and text)
        elif members and name != "image" and not _text(members[0].get("@value")) and not _is_named_list(members):
            if depth > 1:
                yield from _flatten(members[0], f"{prefix}{name}.", depth - 1)
        elif text := _text(value[:1] if name == "image" and isinstance(value, list) else value):
            yield prefix + name + (".name" if members and name != "image" and "name" in members[0] else ""), text


def _is_named_list(members: list[Thing]) -> bool:
    return len(members) > 1 and all("name" in member and "price" not in member for member in members)


def _text(value: Any, nesting: int = MAX_DEPTH) -> str:
    if value is None or not nesting:
        return ""
    if isinstance(value, list):
        return ", ".join(dict.fromkeys(filter(None, (_text(member, nesting - 1) for member in value))))
    if isinstance(value, dict):
        return _text(value.get("@value") or value.get("name") or value.get("url"), nesting - 1)
    if isinstance(value, bool):
        return "yes" if value else "no"
    text = html.unescape(re.sub(r"^https?://schema\.org/", "", str(value)))
    text = remove_tags(text.replace("<", " <")) if "</" in text or "<br" in text else text
    # JSON can spell half an emoji, which no file or database takes.
    return " ".join(text.encode(errors="replace").decode().split())
