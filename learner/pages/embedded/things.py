"""A JSON object as cells, by dotted name such as `offers.price`."""

import html
import re
from collections.abc import Iterator, Mapping
from typing import Any

from w3lib.html import remove_tags

from learner.core.common import markup, table
from learner.core.fields import Cells
from learner.core.locales import as_decimal

MAX_CELLS = 300
MAX_NUMBERED = 5  # Members of a list of small objects, such as a card's facts, that each get cells.

Thing = dict[str, Any]
ASIDES = frozenset(table("markup")["schema"]["asides"])
_NAME_KEYS, _VALUE_KEYS, _UNIT_KEYS = (table("markup")["keys"][kind] for kind in ("name", "value", "unit"))
_IS_AMOUNT = re.compile(markup("amount", "keys"), re.IGNORECASE).search
_IS_CURRENCY = re.compile(markup("currency", "keys"), re.IGNORECASE).search
_DECIMAL = re.compile(r"\d{1,12}\.\d+").fullmatch
_NUMBER = re.compile(r"\d[\d.,]*").fullmatch


def things_in(value: Any) -> list[Thing]:
    return [each for each in (value if isinstance(value, list) else [value]) if isinstance(each, dict)]


def cells_of(thing: Thing, depth: int, by_id: Mapping[str, Thing], *, is_markup: bool) -> Cells:
    """`by_id` resolves references. In `is_markup`, which follows schema.org, a point in a number is always decimal."""
    cells: Cells = {}
    for name, text in _Flattener(by_id, is_markup).cells(thing, "", depth, ""):
        cells.setdefault(name, text)
        if len(cells) == MAX_CELLS:
            break
    return cells


def referred(value: Any, by_id: Mapping[str, Thing]) -> Any:
    if isinstance(value, dict) and len(value) == 1 and isinstance(key := value.get("@id") or value.get("__ref"), str):
        return by_id.get(key, value)
    return value


class _Flattener:
    def __init__(self, by_id: Mapping[str, Thing], is_markup: bool) -> None:
        self._by_id, self._is_markup = by_id, is_markup

    def cells(self, thing: Thing, prefix: str, depth: int, currency: str) -> Iterator[tuple[str, str]]:
        """A number takes along the currency or the unit that its object names."""
        codes = (
            code for name, code in thing.items() if isinstance(code, str) and len(code) <= 4 and _IS_CURRENCY(name)
        )
        currency = next(codes, currency)
        unit = next((each for name in _UNIT_KEYS if isinstance(each := thing.get(name), str)), "")
        for name, value in thing.items():
            if value is None or name.startswith(("@", "__")) or name in ASIDES:
                continue
            if not isinstance(value, dict | list):
                if text := self._text(value):
                    is_amount = _NUMBER(text) and _IS_AMOUNT(name)
                    yield prefix + name, f"{text} {currency or unit}".rstrip() if is_amount else text
            elif members := [referred(member, self._by_id) for member in things_in(value)]:
                yield from self._members(members, prefix, name, depth, currency)
            elif text := self._text(value):
                yield prefix + name, text

    def _members(
        self, members: list[Thing], prefix: str, name: str, depth: int, currency: str
    ) -> Iterator[tuple[str, str]]:
        pairs = list(map(self._pair, members))
        if all(pairs) and (len(pairs) > 1 or name in ("additionalProperty", "amenityFeature")):
            yield from (pair for pair in pairs if pair and pair[1])
        elif text := self._text(members[0].get("@value")):
            yield prefix + name, text
        elif len(members) > 1 and all("name" in each and "price" not in each and len(each) <= 4 for each in members):
            yield f"{prefix}{name}.name", self._text([member["name"] for member in members])
        elif depth > 1:
            is_row_of_facts = not self._is_markup and len(members) <= MAX_NUMBERED and len(members[0]) <= 3
            for number, member in enumerate(members if is_row_of_facts else members[:1], 1):
                yield from self.cells(member, f"{prefix}{name}{f' ({number})' * (number > 1)}.", depth - 1, currency)

    def _pair(self, member: Thing) -> tuple[str, str] | None:
        """A member such as {"name": "Colour", "value": "red"} is a cell of that name."""
        name = next((text for key in _NAME_KEYS if isinstance(text := member.get(key), str) and text), None)
        key = next((key for key in _VALUE_KEYS if key in member), None)
        if not name or not key:
            return None
        unit = next((each for key in _UNIT_KEYS if isinstance(each := member.get(key), str)), "")
        text = self._text(member[key])
        return self._text(name), f"{text} {unit}".rstrip() if _NUMBER(text) else text

    def _text(self, value: Any, nesting: int = 3) -> str:
        if value is None or not nesting:
            return ""
        if isinstance(value, list):
            texts = list(dict.fromkeys(filter(None, (self._text(member, nesting - 1) for member in value[:20]))))
            return texts[0] if texts and "/" in texts[0] and " " not in texts[0] else ", ".join(texts)
        if isinstance(value, dict):
            return self._text(value.get("@value") or value.get("name") or value.get("url"), nesting - 1)
        if isinstance(value, bool):
            return "yes" if value else "no"
        if isinstance(value, float) or (self._is_markup and _DECIMAL(str(value))):
            return as_decimal(float(value)) if abs(float(value)) < 1e15 else ""
        return as_text(str(value))


def as_text(source: str) -> str:
    """Without its tags and entities, on one line."""
    text = source.removeprefix("https://schema.org/").removeprefix("http://schema.org/")
    text = html.unescape(text) if "&" in text and ";" in text else text
    text = remove_tags(text.replace("<", " <")) if "</" in text or "<br" in text or "<img" in text else text
    # JSON can spell half an emoji, which no file or database takes.
    return " ".join((text if text.isascii() else text.encode(errors="replace").decode()).split())
