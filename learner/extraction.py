"""Extraction: documents in, typed records out."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, groupby, islice
from typing import Any

from learner.columns import SAMPLE_ROWS, Columns
from learner.documents import Document
from learner.errors import UserError
from learner.frames.fields import Field, Units
from learner.frames.language import Value
from learner.kb import KnowledgeBase
from learner.pages.dom import Page
from learner.pages.offers import learn_template
from learner.pages.records import find_records


@dataclass(slots=True)
class Extracted:
    """One record. `id` repeats that of the document that it came from."""

    id: str | int
    url: str | None
    units: Units

    @property
    def fields(self) -> dict[str, Value]:
        return {name: unit.value for name, unit in self.units.items()}

    def as_line(self, fields: Sequence[Field]) -> dict[str, Any]:
        """Every field is there, null if empty. Currency, period and unit stand in the evidence."""
        values = {field.name: None for field in fields} | self.fields
        evidence = {name: unit.evidence() | unit.measures for name, unit in self.units.items()}
        return {"id": self.id, "url": self.url, "fields": values, "evidence": evidence}


def extract(kb: KnowledgeBase, documents: Iterable[Document]) -> Iterator[Extracted]:
    """Streams the records of `documents`, in order."""
    for (kind, _), group in groupby(documents, _kind):
        yield from {"ad": _from_ads, "row": _from_rows, "page": _from_pages}[kind](kb, group)


def require_frames(kb: KnowledgeBase) -> None:
    if not kb.model.frames and not kb.own_frames:
        raise UserError(f"{kb.path} has learned nothing about text yet: run a tabular crawl or `learn` first")


def _kind(document: Document) -> tuple[str, str | None]:
    if document.cells is not None:
        return "row", document.site
    return "page" if document.html is not None else "ad", None


def _from_ads(kb: KnowledgeBase, ads: Iterator[Document]) -> Iterator[Extracted]:
    require_frames(kb)
    for ad in ads:
        for units in kb.reader.read(ad.text or ""):
            yield Extracted(ad.id, ad.url, units)


def _from_rows(kb: KnowledgeBase, rows: Iterator[Document]) -> Iterator[Extracted]:
    sample = list(islice(rows, SAMPLE_ROWS))
    columns = Columns(kb.fields, [row.cells or {} for row in sample], kb.model.knowledge)
    for row in chain(sample, rows):
        yield Extracted(row.id, row.url, columns.read(row.cells or {}))


def _from_pages(kb: KnowledgeBase, documents: Iterator[Document]) -> Iterator[Extracted]:
    for document in documents:
        page = Page(document.html or "", document.url)
        records = find_records(page)
        columns = Columns(kb.fields, [record.cells for record in records], kb.model.knowledge)
        for record in records:
            for units in [columns.read(record.cells)] if record.tabular else kb.reader.read(record.text):
                yield Extracted(document.id, record.link or document.url, units)
        for units in [] if records else kb.reader.read(learn_template([page]).apply(page).text):
            yield Extracted(document.id, document.url, units)
