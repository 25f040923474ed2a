"""Regular expressions that cut a value out of a longer text, or part a list."""

import re
from collections.abc import Iterator, Sequence
from itertools import product

from learner.core.common import wording
from learner.core.folding import has_digit, plain
from learner.pages.wrappers.spots import Spot
from learner.pages.wrappers.wrapper import Wrapper

# A piece of a pattern, and how much it risks on a page that was not an example.
Costed = tuple[str, float]
_SEPARATORS = (",", ";", "，", "；", "、", r"\|", "·", "•", r"\s/\s", r"\s&\s", rf"\s{wording('and')}\s", r"\n")
_FOOTNOTES = rf"[*†‡]+|\b{wording('and_others')}\b\.?"
_LABEL = re.compile(r"[^\W\d_][^\n\d:：,;|()]{0,30}[:：]\s*$")
MAX_CONTEXT = 40


def escape(text: str) -> str:
    """Like `re.escape`, but readable, and with any number standing for every number."""
    escaped = re.sub(r"[.^$*+?{}\[\]\\|()]", r"\\\g<0>", text)
    return re.sub(r"\s+", r"\\s*", re.sub(r"\d+(?:(?:,|\\\.)\d+)*", r"\\d[\\d.,]*", escaped))


def label_before(spot: Spot) -> str:
    """The "Price:" of "Price: $5"."""
    found = _LABEL.search(spot.text[max(0, spot.start - MAX_CONTEXT) : spot.start])
    return found[0].strip() if found else ""


def cuts_for(spot: Spot) -> list[Costed]:
    """Patterns that give this spot's value, safest first. The empty pattern takes the whole text."""
    value = spot.text[spot.start : spot.end]
    bare = Wrapper("").values_in(spot.text)
    if spot.is_whole and (bare == [value] or len(spot.text) - len(value) < 2):
        return [("", 0.0)]
    cuts = {"": 0.6} if spot.is_whole else {}
    for (left, a), (body, b) in product(_lefts(spot), _bodies(spot)):
        if [plain(v) for v in Wrapper("", left + body).values_in(spot.text)] == [plain(value)]:
            cuts.setdefault(left + body, a + b)
    return sorted(cuts.items(), key=lambda cut: cut[1])


def _lefts(spot: Spot) -> Iterator[Costed]:
    above, _, before = spot.text[: spot.start].rpartition("\n")
    line = r"^(?:.*\n)" + f"{{{above.count(chr(10)) + 1}}}" if above else "^"
    if label := label_before(spot):
        yield escape(label) + r"\s*", 0.1
    if not before.strip():
        yield line, 0.6 if above else 0.0
    else:
        if len(before) <= MAX_CONTEXT:
            yield line + escape(before), 0.3 + 0.5 * bool(above)
        mark = before.rstrip()[-1]
        if mark.isalnum():
            yield r"\b" + escape(before.split()[-1]) + r"\s*", 0.5
        else:
            yield f"{line}(?:.*?{escape(mark)}){{{before.count(mark)}}}\\s*", 0.6 + 0.1 * before.count(mark)
            yield f"{line}.*{escape(mark)}\\s*", 0.65
        yield f"{line}(?:\\S+ ){{{len(before.split())}}}", 1.0 + 0.1 * len(before.split())
    yield "", 0.7


def _bodies(spot: Spot) -> Iterator[Costed]:
    """The group, and what ends it."""
    value, after = spot.text[spot.start : spot.end], spot.text[spot.end :].partition("\n")[0]
    if "\n" in value:
        yield r"((?s:.+))", 0.2
    elif not after.strip():
        yield "(.+)", 0.0
    else:
        mark = after.lstrip()[0]
        if mark.isalnum():
            yield f"(.+?)\\s*{escape(after.split()[0])}", 0.4
        else:
            gap = r"\s" if after[0] == " " else ""
            yield f"(.+?)(?:{gap}{escape(mark)}|\\n|$)", 0.3
            yield f"(.+){gap}{escape(mark)}", 0.45
        if len(after) <= MAX_CONTEXT:
            yield f"(.+?){escape(after)}(?:\\n|$)", 0.25
        yield (r"(\S+)" if " " not in value else f"(\\S+(?: \\S+){{{value.count(' ')}}})"), 0.9
    if has_digit(value) and len(value) <= MAX_CONTEXT:
        yield f"({escape(value)})", 0.35
        yield "(" + r"[^\W\d_]+".join(map(escape, re.split(r"[^\W\d_]+", value))) + ")", 0.5


def shared_cut(spots: Sequence[Spot]) -> str:
    """The safest pattern that gives the most of these values."""

    def misses(cut: Costed) -> tuple[int, float]:
        cutter = Wrapper("", cut[0])
        wrong = (list(map(plain, cutter.values_in(s.text))) != [plain(s.text[s.start : s.end])] for s in spots)
        return sum(wrong), cut[1]

    return min((cut for spot in spots for cut in cuts_for(spot)), key=misses, default=("", 0.0))[0]


def list_cut(spots: Sequence[Spot]) -> tuple[str, str] | None:
    """The pattern and split that give these values as members of lists, or None if they are not that."""
    values = [spot.text[spot.start : spot.end] for spot in spots]
    separators = [each for each in _SEPARATORS if not any(re.search(each, value) for value in values)]
    split = "|".join([*separators, _FOOTNOTES])
    lines = {spot.text.count("\n", 0, spot.start) for spot in spots}
    line = ""
    if len(lines) == 1 and any("\n" in spot.text for spot in spots):
        line = rf"^(?:.*\n){{{lines.pop()}}}"
    patterns = [rf"{line}[^\n:：]*[:：](.+)", f"{line}(.+)"] if line else [r"^(?:[^\n:：]{1,40}[:：])?+((?s:.+))"]
    for pattern in patterns:
        members = [list(map(plain, Wrapper("", pattern, split).values_in(spot.text))) for spot in spots]
        if all(plain(value) in found for value, found in zip(values, members, strict=True)):
            return (pattern, split) if any(len(found) > 1 for found in members) else None
    return None
