"""A verdict on one ad: what the user typed becomes the row's values and a taught example."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, replace
from dataclasses import field as default
from itertools import chain

from crawler.review.highlights import CharSpan
from crawler.review.typed import UnclearError, read_typed, shown_unit
from crawler.samples import is_sample
from crawler.store import history
from crawler.store.database import Table
from crawler.store.display import shown
from crawler.store.identity import ad_and_place
from crawler.store.layout import Row, StoredField, TableLayout, ad_of, evidence_of
from crawler.store.revisions import as_read, holders, take, taken, with_corrections
from learner.ads.reader import Verdict
from learner.core.fields import Field, Source, Unit
from learner.core.hashing import digest
from learner.core.locales import parse_locale
from learner.inputs.documents import Document
from learner.kb.folder import KnowledgeBase
from learner.learn.learning import teach

MAX_RIVALS = 3
PLAUSIBLE = 0.02  # Less certain candidates are mostly the numbers of other fields.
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
    # The field to which the user has just given this one's words.
    taken_by: str | None = None
    error: str | None = None
    offers: list[str] = default(default_factory=list)

    @property
    def reading(self) -> str:
        """What saving would store, as the page shows a stored value."""
        if self.unit:
            return shown_unit(self.field, self.unit)
        return "" if self.error or self.taken_by else self.typed

    @property
    def is_accepted(self) -> bool:
        return self.typed == self.stored and not self.taken_by


def version_of(row: Row) -> str:
    """Tells whether a verdict is about the ad as the site now has it. Relearning does not change that."""
    ad = ad_of(row)
    hits = [hit.text for seen in (ad.card, ad.page) if seen for hit in seen.hits.values()]
    return digest(row["text"], row["cells"], hits)


def entries_of(kb: KnowledgeBase, table: Table, row: Row) -> list[Entry]:
    verdicts = kb.reader.explain(row["text"] or "") if ad_of(row).is_prose and kb.framed else []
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


def edits_in(form: Mapping[str, str]) -> dict[str, str]:
    """The form without the fields that the user left as they were shown."""
    left = {name.replace("shown:", "value:", 1): text for name, text in form.items() if name.startswith("shown:")}
    return {name: text for name, text in form.items() if left.get(name) != text}


def fill(kb: KnowledgeBase, table: Table, entries: list[Entry], row: Row, form: Mapping[str, str]) -> None:
    """Read the form into the entries. One that cannot be read gets an `error`."""
    for entry in entries:
        name, start = entry.field.name, form.get(f"start:{entry.field.name}", "")
        entry.typed = " ".join(form.get(f"value:{name}", entry.stored).split())
        entry.start = int(start[:9]) if start.isdecimal() else None
        if entry.typed not in ("", entry.stored):
            try:
                unit = _completed(_unit(kb, entry, row), entry, row, form.get(f"shown:{name}", entry.stored))
                entry.unit = _placed(unit, entry, table.layout, row)
            except UnclearError as error:
                entry.error, entry.offers = str(error), error.offers
    typed = {entry.field.name: {"evidence": evidence_of(entry.unit)} for entry in entries if entry.unit}
    takers = taken(table.layout, row, typed)
    for entry in entries:
        entry.taken_by = takers.get(entry.field.name) if entry.typed == entry.stored else None


def keep(kb: KnowledgeBase, table: Table, row: Row, entries: list[Entry]) -> None:
    """The row is corrected only if the example could be kept too. The same verdict twice is kept once."""
    if row["reviewed_at"] and all(entry.reading == entry.stored for entry in entries):
        return
    values = {e.field.name: row[e.column.column] if e.is_accepted else e.unit for e in entries}
    if _teaches(row):
        stated = {name: value for name, value in values.items() if kb.field_named[name].in_prose}
        labels = {name: value.value if isinstance(value, Unit) else value for name, value in stated.items()}
        example = Document(row["id"], row["text"], url=row["url"], site=row["site"], fields=labels, identity=row["id"])
        teach(kb, [example], samples=is_sample(row["site"]))
    history.correct(table, row["id"], values)


def undo(kb: KnowledgeBase, table: Table, record_id: str) -> None:
    """The row is again as it was read, and waits for review. It no longer teaches."""
    if (example := kb.taught().get(record_id)) and example.fields:
        kb.drop_taught([record_id])
    with table.store.writing():
        if row := table.get(record_id):
            restored = with_corrections(table.layout, as_read(table.layout, row), {})
            table.update(record_id, restored | {"reviewed_at": None}, row)


def overruled(table: Table, row: Row) -> list[tuple[str, str, str]]:
    """Each field that the user changed, with what was read and what stands now."""
    read = as_read(table.layout, row)
    fields = ((each.name, shown(read, each), shown(row, each)) for each in table.layout.fields)
    return [(name, was, now) for name, was, now in fields if was != now]


def _teaches(row: Row) -> bool:
    """A table row is read by its columns, and the frames are scored on an ad's first record alone."""
    return bool(row["text"]) and ad_of(row).is_prose and not ad_and_place(row["id"])[1]


def _unit(kb: KnowledgeBase, entry: Entry, row: Row) -> Unit:
    known = next((c for c in entry.candidates if c.text.split() == entry.typed.split()), None)
    try:
        return read_typed(entry.field, entry.typed, kb.model.knowledge, parse_locale(ad_of(row).locale))
    except UnclearError:
        # A frame knows spellings that the dictionary does not.
        if known and not entry.field.measures:
            return Unit(known.value, entry.typed, "corrected", 1.0, source=Source.CORRECTION)
        raise


def _completed(unit: Unit, entry: Entry, row: Row, was_shown: str) -> Unit:
    """A new amount stays in the row's currency and unit, unless it names its own. All else is as it was typed."""
    if isinstance(unit.value, str) or f"{unit.value:,}" in re.findall(r"\d[\d,.]*", was_shown)[:1]:
        return unit
    measures = take(row, entry.column)["measures"]
    kept = {kind: name for kind, name in measures.items() if name and kind != "period"}
    return replace(unit, measures=kept | unit.measures)


def _placed(unit: Unit, entry: Entry, layout: TableLayout, row: Row) -> Unit:
    """With the words that state it, by which it is followed when the site edits the ad.

    Another field's words serve only if the user selected them, or chose them among the rivals.
    """
    text, offered = row["text"] or "", [c.text for c in entry.candidates if c.value == unit.value]
    spellings = [entry.typed, *offered, *([] if isinstance(unit.value, str) else [f"{unit.value:,}", str(unit.value)])]
    spans = [span for spelling in spellings for span in _places(spelling, text, entry.start)]
    selected = (span for span in spans if entry.start is not None and span[0] - 1 <= entry.start < span[1])
    free = (span for span in spans if not holders(layout, row, entry.field.name, span))
    chosen = spans if entry.typed in entry.rivals else []
    span = next(chain(selected, free, chosen), None)
    return replace(unit, span=span, text=text[slice(*span)]) if span else unit


def _places(words: str, text: str, near: int | None) -> list[CharSpan]:
    pattern = r"\s+".join(map(re.escape, words.split()))
    spans = (found.span() for found in re.finditer(_EDGE + pattern + _EDGE, text, re.IGNORECASE))
    return sorted(spans, key=lambda span: abs(span[0] - (near or 0)))
