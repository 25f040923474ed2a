"""The JSON values and JavaScript literals in a page's scripts."""

import json
import re
from collections.abc import Collection, Iterator
from contextlib import suppress
from typing import Any

import orjson

from learner.pages.page import Page

MIN_LITERAL = 150  # Characters. A shorter script sets a flag or a token.
MAX_LITERALS = 40  # Tried in one script.
MAX_ROWS = 4000  # Of Next.js's stream.
MAX_VALUES = 300_000  # Restored from one Nuxt payload, whose references could otherwise multiply without bound.

_WRAPPING = re.compile(
    r"^\s*(?:<!--|(?://|/\*)?\s*<!\[CDATA\[(?:\s*\*/)?)|(?:-->|(?://|/\*)?\s*\]\]>(?:\s*\*/)?|;)\s*$"
)
# Where a literal is assigned or handed over, perhaps as a string of JSON.
_LITERAL = re.compile(r"""[=(]\s*(?=\{\s*["'\w]|\[\s*(?:\{|null|\d,\s*\{)|["'](?:\{\\?"|\[\{\\?"))""")
_FLIGHT = re.compile(r'__next_f\.push\(\[1,\s*(?=")')
_FLIGHT_ROW = re.compile(r"[0-9a-f]:(?=[\[{])")
_NUXT_FUNCTION = re.compile(r"__NUXT__\s*=\s*\(function\s*\(([\w$,\s]*)\)\s*\{.*?return\s*(?=\{)", re.DOTALL)
_DECODER = json.JSONDecoder(strict=False)


def parse_json(source: str) -> Any:
    """None where it is broken, which costs only itself."""
    with suppress(orjson.JSONDecodeError):
        return orjson.loads(source)
    with suppress(ValueError, RecursionError):
        return json.loads(_WRAPPING.sub("", source), strict=False)
    return None


def json_ld(page: Page) -> list[Any]:
    blocks = (script for script in page.scripts if "ld+json" in script.get("type", "").lower())
    return [parse_json(script.text or "") for script in blocks]


def script_values(page: Page, words: Collection[str] = ("",)) -> Iterator[Any]:
    """All but JSON-LD, of the scripts that have one of the `words`."""
    flight = []
    for script in page.scripts:
        kind = script.get("type", "").lower()
        if "ld+json" in kind or not (source := script.text):
            continue
        if pushed := _FLIGHT.search(source, 0, 200):
            flight.append(_literal(source, pushed.end())[0] or "")
        elif len(source) < MIN_LITERAL or not any(word in source for word in words):
            continue
        elif "json" in kind:
            value = parse_json(source)
            is_nuxt = "NUXT" in str(script.items()).upper() and isinstance(value, list)
            yield _restored(value) if is_nuxt else value
        elif function := _NUXT_FUNCTION.search(source):
            yield _called(source, function)
        else:
            yield from _literals(source, _LITERAL, MAX_LITERALS)
    # Next.js cuts its stream of rows anywhere.
    rows = (row for row in "".join(flight).split("\n") if any(word in row for word in words))
    yield from _literals("\n".join(rows), _FLIGHT_ROW, MAX_ROWS)


def _literals(source: str, opening: re.Pattern[str], most: int) -> Iterator[Any]:
    at = 0
    for _ in range(most):
        if not (found := opening.search(source, at)):
            return
        value, at = _literal(source, found.end())
        yield parse_json(value) if isinstance(value, str) else value


def _literal(source: str, at: int) -> tuple[Any, int]:
    """The value that starts here, and a place from which to look for the next."""
    with suppress(ValueError, RecursionError):
        return _DECODER.raw_decode(source, at)
    if source[at] == "'":
        text = re.compile(r"(?:[^'\\]|\\.)*+").match(source, at + 1)
        assert text
        return parse_json('"' + re.sub(r"""\\(')|(?<!\\)(")""", lambda m: m[1] or '\\"', text[0]) + '"'), text.end()
    import chompjs

    with suppress(ValueError, RecursionError):
        return chompjs.parse_js_object(source[at:], loader_kwargs={"strict": False}), at + MIN_LITERAL
    return None, at + 1


def _called(source: str, function: re.Match[str]) -> Any:
    """Nuxt 2 returns its state from a function, whose arguments stand for the values that recur."""
    body, _ = _literal(source, function.end())
    call = source.rfind("}(")
    arguments, _ = _literal(f"[{source[call + 2 :].rstrip().rstrip(';)')}]".replace("void 0", "null"), 0)
    named = dict(zip(map(str.strip, function[1].split(",")), arguments or (), strict=False))

    def filled(value: Any) -> Any:
        if isinstance(value, dict):
            return {key: filled(member) for key, member in value.items()}
        return list(map(filled, value)) if isinstance(value, list) else named.get(value, value)

    with suppress(RecursionError):
        return filled(body)
    return None


def _restored(table: list[Any]) -> Any:
    """Nuxt 3 writes a flat table, in which each member of an object or a list is the number of a row."""
    left = MAX_VALUES

    def row(number: Any, above: frozenset[int]) -> Any:
        nonlocal left
        if not isinstance(number, int) or not 0 <= number < len(table) or number in above or (left := left - 1) < 0:
            return None
        value, above = table[number], above | {number}
        if isinstance(value, dict):
            return {key: row(member, above) for key, member in value.items()}
        if isinstance(value, list) and value and isinstance(value[0], str):  # ["Reactive", 4]
            return row(value[-1], above)
        return [row(member, above) for member in value] if isinstance(value, list) else value

    with suppress(RecursionError):
        return row(0, frozenset())
    return None
