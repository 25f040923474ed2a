"""What becomes of a stored row when its record is read again: the site's changes, and the user's corrections."""

import re
from collections.abc import Sequence
from typing import Any

from crawler.store.following import followed
from crawler.store.layout import Row, StoredField, TableLayout, ad_of, least_certainty
from learner.core.fields import UPPER_END, Source
from learner.core.folding import fold, plain
from learner.core.locales import signs_of
from learner.core.tokens import tokenise

# A column, with its old and its new value.
Change = tuple[str, Any, Any]
NOT_STATED: Row = {"value": None, "measures": {}, "evidence": None}
# Another grouped number may be glued on, as in "$3,500120,000 km".
_NUMBER_ENDS = r"(?:(?!\d)|(?=[1-9]\d{0,2}[,.]\d{3}))"


def as_read(layout: TableLayout, row: Row) -> Row:
    """The row as the knowledge base read it, before the user's corrections."""
    read = row | {"evidence": dict(row["evidence"]), "corrections": None}
    for name, correction in (row.get("corrections") or {}).items():
        put(read, layout.stored[name], correction["read"])
    return read


def revise(layout: TableLayout, old: Row, new: Row, baseline: Row | None = None) -> tuple[Row, list[Change]]:
    """`new` with the corrections that still hold, and what the site changed.

    `baseline` is the old content as today's knowledge base reads it. A correction follows its words, and lapses
    when the site changes that value in another way, or an accepted price would never move again.
    """
    corrections, old_ad, new_ad, changes = given_values(old), ad_of(old), ad_of(new), []
    words = old_ad.seen_like(new_ad), new_ad.seen_like(old_ad)
    moved = {name: now for name, given in corrections.items() if (now := followed(given, old_ad.text, new_ad.text))}
    uncorrected, before = new, _without_taken(layout, baseline or as_read(layout, old), corrections)
    new = _without_taken(layout, new, moved)
    for field in layout.fields:
        given, now = corrections.pop(field.name, None), moved.get(field.name)
        is_changed = _site_changed(field, before, new, *words)
        if given and now and now["value"] != given["value"]:
            changes.append((field.column, given["value"], now["value"]))
            if now["value"] != new[field.column]:
                corrections[field.name] = now
        elif given and now and (not is_changed or _is_overruled_edit(field, given, before, new)):
            corrections[field.name] = now
        elif is_changed:
            changes += _differences(field, old if given else before, new)
        elif given and not _no_longer_stated(given, *words):
            corrections[field.name] = given
        elif given and given["value"] != before.get(field.column):
            changes.append((field.column, given["value"], None))
            if new[field.column] is not None:  # The user has turned that reading down already.
                corrections[field.name] = NOT_STATED
    revised = with_corrections(layout, uncorrected, corrections)
    if changes or len(corrections) < len(old["corrections"] or {}):
        revised["reviewed_at"] = None
    return revised, changes


def given_values(row: Row) -> dict[str, Row]:
    """The user's corrections of a row, as `with_corrections` takes them."""
    return {name: correction["given"] for name, correction in (row["corrections"] or {}).items()}


def with_corrections(layout: TableLayout, uncorrected: Row, given: dict[str, Row]) -> Row:
    row = uncorrected | {"evidence": dict(uncorrected["evidence"])}
    corrections = {}
    for name, reading in (given | dict.fromkeys(taken(layout, uncorrected, given), NOT_STATED)).items():
        read = take(uncorrected, layout.stored[name])
        corrections[name] = {"given": reading, "read": read}
        if reading["value"] == read["value"] and read["evidence"]:
            # The text may have moved since the value was accepted.
            reading = reading | {"evidence": read["evidence"] | {"certainty": 1.0}}
        elif (evidence := reading["evidence"]) and evidence["span"]:
            moved = uncorrected["text"][slice(*evidence["span"])] != evidence["text"]
            reading = reading | {"evidence": evidence | {"span": None}} if moved else reading
        put(row, layout.stored[name], reading)
    return row | {"corrections": corrections or None, "certainty": least_certainty(row["evidence"])}


def taken(layout: TableLayout, row: Row, given: dict[str, Row]) -> dict[str, str]:
    """Each field whose number the user has given to another, with that other."""
    own = {name: each["evidence"] for name, each in given.items() if _is_users(each["evidence"])}
    return {
        rival: name
        for name, evidence in own.items()
        if evidence["span"] and row["text"][slice(*evidence["span"])] == evidence["text"]
        for rival in holders(layout, row, name, evidence["span"])
        if rival not in own
    }


def holders(layout: TableLayout, row: Row, name: str, span: Sequence[int]) -> list[str]:
    """The other fields whose number was read where this field's would be. A range serves both its ends."""
    if not layout.stored[name].number:
        return []
    own = name, name + UPPER_END, name.removesuffix(UPPER_END)
    rivals = (each for each in layout.fields if each.number and each.name not in own)
    return [each.name for each in rivals if _was_read_at(take(row, each), row["text"], span)]


def _was_read_at(reading: Row, text: str, span: Sequence[int]) -> bool:
    """A cell has no span, and may hold other numbers too."""
    if not (evidence := reading["evidence"]):
        return False
    if not (held := evidence["span"]):
        numbers = [token.number for token in tokenise(text[slice(*span)])]
        if text.count(evidence["text"]) != 1 or reading["value"] not in numbers:
            return False
        held = (start := text.index(evidence["text"])), start + len(evidence["text"])
    return bool(held[0] < span[1] and span[0] < held[1])


def _is_users(evidence: Row | None) -> bool:
    return evidence is not None and evidence["source"] == Source.CORRECTION


def _without_taken(layout: TableLayout, row: Row, given: dict[str, Row]) -> Row:
    left = row | {"evidence": dict(row["evidence"])}
    for name in taken(layout, row, given):
        put(left, layout.stored[name], NOT_STATED)
    return left


def take(row: Row, field: StoredField) -> Row:
    """All that a row says of one field."""
    measures = {kind: row.get(column) for kind, column in field.measures.items()}
    return {"value": row.get(field.column), "measures": measures, "evidence": row["evidence"].get(field.name)}


def put(row: Row, field: StoredField, reading: Row) -> None:
    row[field.column] = reading["value"]
    row.update({column: reading["measures"].get(kind) for kind, column in field.measures.items()})
    if reading["evidence"]:
        row["evidence"][field.name] = reading["evidence"]
    else:
        row["evidence"].pop(field.name, None)


def _differences(field: StoredField, old: Row, new: Row) -> list[Change]:
    was, now = old.get(field.column), new[field.column]
    reformatted = isinstance(was, str) and isinstance(now, str) and plain(was) == plain(now)
    found = [] if was == now or reformatted else [(field.column, was, now)]
    # A currency sign that is added or left out is formatting too.
    measures = [(column, old.get(column), new[column]) for column in field.measures.values()]
    came_or_went = (was is None) != (now is None)  # Then its measures are logged too, so that an old price keeps them.
    return found + [(column, a, b) for column, a, b in measures if a != b and (came_or_went or _differ(a, b))]


def _differ(one: str | None, other: str | None) -> bool:
    """A sign and a code that it may stand for do not."""
    return bool(one and other and one.casefold() not in signs_of(other) and other.casefold() not in signs_of(one))


def _site_changed(field: StoredField, old: Row, new: Row, old_words: str, new_words: str) -> bool:
    """Whether the value differs because its words left the ad or came into it, and not because it is read otherwise."""
    if not _differences(field, old, new):
        return False
    was, now = old["evidence"].get(field.name), new["evidence"].get(field.name)
    if was and now and was["frame"] == now["frame"] and was["source"] != Source.FRAMES:
        # The same column or wrapper, whose place on the page may lie outside the stored text.
        return plain(was["text"]) != plain(now["text"])
    left = was and _mentions(new_words, was["text"]) < _mentions(old_words, was["text"])
    return bool(left or (now and _mentions(old_words, now["text"]) < _mentions(new_words, now["text"])))


def _is_overruled_edit(field: StoredField, given: Row, before: Row, new: Row) -> bool:
    """Whether the site edited only the number that the user had turned down, such as a deposit."""
    overruled = take(before, field)
    now = followed(overruled, before["text"], new["text"]) if overruled["value"] != given["value"] else None
    return now is not None and now["value"] == new[field.column]


def _no_longer_stated(given: Row, old_words: str, new_words: str) -> bool:
    spellings = [] if given["value"] is None else [given["value"], (given["evidence"] or {}).get("text", "")]
    was, now = (any(_mentions(words, each) for each in spellings) for words in (old_words, new_words))
    return was and not now


def _mentions(content: str, words: object) -> int:
    """How often the content holds these words, however they are spaced and punctuated."""
    gap = max([2, *map(len, re.findall(r"[\W_]+", str(words)))])
    letters = rf"[\W_]{{0,{gap}}}".join(map(re.escape, plain(str(words))))
    return len(re.findall(rf"(?<!\d){letters}{_NUMBER_ENDS}", fold(content))) if letters else 0
