"""A JSON object as cells, by dotted name such as `offers.price`."""

import html
import re
from collections.abc import Container, Mapping
from itertools import takewhile
from typing import Any

from w3lib.html import remove_tags

from learner.core.common import markup, table
from learner.core.fields import Cells
from learner.core.locales import as_decimal
from learner.core.memo import Memo

MAX_CELLS = 300
MAX_NUMBERED = 5  # Members of a list of small objects, such as a card's facts, that each get cells.

Thing = dict[str, Any]
ASIDES = frozenset(table("markup")["schema"]["asides"])
_NAME_KEYS, _VALUE_KEYS, _UNIT_KEYS = (table("markup")["keys"][kind] for kind in ("name", "value", "unit"))
_IS_MONEY, _IS_AMOUNT, _IN_CENTS = (
    re.compile(markup(kind, "keys"), re.IGNORECASE).search for kind in ("money", "amount", "in_cents")
)
_NAMES_CURRENCY = Memo(re.compile(markup("currency", "keys"), re.IGNORECASE).search)
_DECIMAL = re.compile(r"\d{1,12}\.\d+").fullmatch
_NUMBER = re.compile(r"\d[\d.,]*").fullmatch


def things_in(value: Any) -> list[Thing]:
    return [each for each in (value if isinstance(value, list) else [value]) if isinstance(each, dict)]


def referred(value: Any, by_id: Mapping[str, Thing]) -> Any:
    if isinstance(value, dict) and len(value) == 1 and isinstance(key := value.get("@id") or value.get("__ref"), str):
        return by_id.get(key, value)
    return value


class Flattener:
    """`by_id` resolves references. In `is_markup`, which follows schema.org, a point in a number is always decimal.

    With `only`, no other name is given or looked under. `holders` tells, of each cell that came from a member such as
    {"name": "Colour", "value": "red"}, the name of the list that it stood in.
    """

    def __init__(self, by_id: Mapping[str, Thing], is_markup: bool, only: Container[str] | None = None) -> None:
        self._by_id, self._is_markup, self._only = by_id, is_markup, only
        self.holders: dict[str, str] = {}

    def cells(self, thing: Thing, depth: int) -> Cells:
        cells: Cells = {}
        self._add(cells, thing, "", depth, "")
        return cells

    def _add(self, cells: Cells, thing: Thing, prefix: str, depth: int, currency: str) -> None:
        """A number takes the currency and unit that its object names, and money also a currency from above."""
        codes = (code for key, code in thing.items() if _NAMES_CURRENCY[key] and isinstance(code, str))
        own, only = next((code for code in codes if len(code) <= 4), ""), self._only
        currency = own or currency
        for key, value in thing.items():
            name = prefix + key
            if (only is not None and name not in only) or value is None or key.startswith(("@", "__")) or key in ASIDES:
                continue
            if len(cells) >= MAX_CELLS:
                return
            if not isinstance(value, dict | list):
                if (text := self._text(value)) and _NUMBER(text) and (_IS_MONEY(key) or _IS_AMOUNT(key)):
                    amount = as_decimal(int(text[:15]) / 100) if text.isdecimal() and _IN_CENTS(key) else text
                    text = " ".join(filter(None, [amount, currency if _IS_MONEY(name) else own, _unit_of(thing)]))
            elif members := [referred(member, self._by_id) for member in things_in(value)]:
                self._add_members(cells, members, name, depth, currency)
                continue
            else:
                text = self._text(value)
            if text:
                cells.setdefault(name, text)

    def _add_members(self, cells: Cells, members: list[Thing], name: str, depth: int, currency: str) -> None:
        may_be_pairs = len(members) > 1 or name.endswith(("additionalProperty", "amenityFeature"))
        if may_be_pairs and len(pairs := list(takewhile(bool, map(_pair, members)))) == len(members):
            for member, (label, key) in zip(members[: MAX_CELLS - len(cells)], filter(None, pairs), strict=False):
                label = as_text(label)
                if (self._only is None or label in self._only) and (text := self._text(member[key])):
                    cells.setdefault(label, f"{text} {_unit_of(member)}".rstrip() if _NUMBER(text) else text)
                    self.holders.setdefault(label, name)
        elif text := self._text(members[0].get("@value")):
            cells.setdefault(name, text)
        elif len(members) > 1 and all("name" in each and "price" not in each and len(each) <= 4 for each in members):
            cells.setdefault(f"{name}.name", self._text([member["name"] for member in members]))
        elif depth > 1:
            is_row_of_facts = not self._is_markup and len(members) <= MAX_NUMBERED and len(members[0]) <= 3
            for number, member in enumerate(members if is_row_of_facts else members[:1], 1):
                self._add(cells, member, f"{name} ({number})." if number > 1 else f"{name}.", depth - 1, currency)

    def _text(self, value: Any, nesting: int = 3) -> str:
        if value is None or not nesting:
            return ""
        if isinstance(value, str) and not (self._is_markup and _DECIMAL(value)):
            return as_text(f"https:{value}" if value.startswith("//") else value)
        if isinstance(value, list):
            texts = filter(None, (self._text(member, nesting - 1) for member in value[:20]))
            first = next(texts, "")
            return first if "/" in first and " " not in first else ", ".join(dict.fromkeys((first, *texts)))
        if isinstance(value, dict):
            return self._text(value.get("@value") or value.get("name") or value.get("url"), nesting - 1)
        if isinstance(value, bool):
            return "yes" if value else "no"
        if isinstance(value, int):
            return str(value)
        return as_decimal(float(value)) if abs(float(value)) < 1e15 else ""


def steps_to(name: str) -> set[str]:
    """A cell's name, and those of the objects and lists that it stands in."""
    return {name, *(name[: step.start()] for step in re.finditer(r"\.| \(\d", name))}


def _pair(member: Thing) -> tuple[str, str] | None:
    """The name that it states, and the key of its value."""
    for key in _VALUE_KEYS:
        if key in member:
            return next(
                ((text, key) for each in _NAME_KEYS if isinstance(text := member.get(each), str) and text), None
            )
    return None


def _unit_of(thing: Thing) -> str:
    return next((unit for key in _UNIT_KEYS if isinstance(unit := thing.get(key), str)), "")


def as_text(source: str) -> str:
    """Without its tags and entities, on one line."""
    text = source.removeprefix("https://schema.org/").removeprefix("http://schema.org/")
    text = html.unescape(text) if "&" in text and ";" in text else text
    text = remove_tags(text.replace("<", " <")) if "</" in text or "<br" in text or "<img" in text else text
    # JSON can spell half an emoji, which no file or database takes.
    return " ".join((text if text.isascii() else text.encode(errors="replace").decode()).split())
