"""A verdict on one ad: what the user typed becomes the row's values and a taught example."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, replace

from crawler.review.formats import shown
from crawler.review.highlights import CharSpan
from crawler.samples import is_sample
from crawler.store import history
from crawler.store.database import Table
from crawler.store.layout import Row, StoredField, ad_of
from learner.ads.reader import Verdict
from learner.core.cells import read_cell
from learner.core.fields import Field, Unit
from learner.core.hashing import digest
from learner.inputs.documents import Document
from learner.kb.folder import KnowledgeBase
from learner.learn.learning import teach

MAX_RIVALS = 3
PLAUSIBLE = 0.02  # Less certain candidates are mostly the numbers of other fields.
MAX_TYPED = 2000
# Not inside a number, nor inside a word.
_EDGE = r"(?!(?<=\d)\d|(?<=[^\W\d])[^\W\d])"


@dataclass
class Entry:
    """One field of the form. `rivals` are other readings that the frames found in the ad."""

    field: Field
    column: StoredField
    stored: str
    typed: str
    evidence: Row
    candidates: list[Verdict]
    rivals: list[str]
    start: int | None = None
    unit: Unit | None = None
    error: str | None = None


def version_of(table: Table, row: Row) -> str:
    """Tells whether a verdict is about the ad as it now stands."""
    return digest(row["text"], [shown(row, column) for column in table.layout.fields])


def entries_of(kb: KnowledgeBase, table: Table, row: Row) -> list[Entry]:
    verdicts = kb.reader.explain(row["text"] or "") if ad_of(row).is_prose else []
    entries = []
    for each in kb.fields:
        if column := table.layout.stored.get(each.name):
            candidates = sorted((v for v in verdicts if v.field == each.name), key=lambda v: -v.certainty)
            stored, evidence = " ".join(shown(row, column).split()), row["evidence"].get(each.name, {})
            rivals: dict[object, str] = {}
            for candidate in (c for c in candidates if c.value != row[column.column] and c.certainty >= PLAUSIBLE):
                rivals.setdefault(candidate.value, " ".join(candidate.text.split()))
            entries.append(
                Entry(each, column, stored, stored, evidence, candidates, list(rivals.values())[:MAX_RIVALS])
            )
    return entries


def fill(kb: KnowledgeBase, entries: list[Entry], text: str, form: Mapping[str, str]) -> None:
    """Read the form into the entries. One that cannot be read gets an `error`."""
    for entry in entries:
        name, start = entry.field.name, form.get(f"start:{entry.field.name}", "")
        entry.typed = " ".join(form.get(f"value:{name}", entry.stored).split())
        entry.start = int(start[:9]) if start.isdecimal() else None
        if len(entry.typed) > MAX_TYPED and entry.typed != entry.stored:
            entry.error = f"A value has at most {MAX_TYPED:,} characters."
        elif entry.typed not in ("", entry.stored):
            entry.unit = _unit(kb, entry, text)
            entry.error = None if entry.unit else f"“{entry.typed}” is not {_expected(entry.field)}."


def keep(kb: KnowledgeBase, table: Table, row: Row, entries: list[Entry]) -> None:
    """The row is corrected only if the example could be kept too."""
    values = {e.field.name: row[e.column.column] if e.typed == e.stored else e.unit for e in entries}
    # A table row is read by its columns, and the frames are scored on an ad's first record alone.
    if row["text"] and ad_of(row).is_prose and "-" not in row["id"]:
        labels = {name: value.value if isinstance(value, Unit) else value for name, value in values.items()}
        example = Document(row["id"], row["text"], url=row["url"], site=row["site"], fields=labels, identity=row["id"])
        teach(kb, [example], samples=is_sample(row["site"]))
    history.correct(table, row["id"], values)


def _unit(kb: KnowledgeBase, entry: Entry, text: str) -> Unit | None:
    unit = read_cell(entry.field, entry.typed, "corrected", kb.model.knowledge.values.get(entry.field.name))
    # A frame knows what a cell does not, such as that "04" is the year 2004.
    known = next((c for c in entry.candidates if c.text.split() == entry.typed.split()), None)
    if known and (unit is None or entry.field.type == "number"):
        unit = replace(unit or Unit(known.value, entry.typed, "corrected", 1.0), value=known.value)
    if unit is None:
        return None
    spellings = [entry.typed, *(c.text for c in entry.candidates if c.value == unit.value)]
    span = next(filter(None, (_place(spelling, text, entry.start) for spelling in spellings)), None)
    return replace(unit, span=span, text=text[slice(*span)]) if span else unit


def _place(words: str, text: str, near: int | None) -> CharSpan | None:
    pattern = r"\s+".join(map(re.escape, words.split()))
    spans = (found.span() for found in re.finditer(_EDGE + pattern + _EDGE, text, re.IGNORECASE))
    return min(spans, key=lambda span: abs(span[0] - (near or 0)), default=None)


def _expected(field: Field) -> str:
    if field.choices:
        return f"one of {', '.join(field.choices)}"
    return "one number" if field.type == "number" else "a value; leave it empty if the ad states none"
