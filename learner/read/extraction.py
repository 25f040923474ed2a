"""Documents in, typed records out."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import chain, groupby, islice
from operator import attrgetter
from typing import Any

from learner.ads.batch import in_batches
from learner.ads.reader import BATCH
from learner.core.fields import Field, Source, Units
from learner.core.numbers import Value
from learner.inputs.documents import Document
from learner.inputs.files import Report, refuse
from learner.kb.folder import KnowledgeBase
from learner.pages.listing.records import table_row
from learner.pages.sampling import read_by_site
from learner.read.ad import Ad, Sighting
from learner.read.columns import SAMPLE_ROWS
from learner.read.reader import read
from learner.read.site_columns import SiteColumns
from learner.read.site_reader import SAMPLE_PAGES
from learner.read.template_reader import PageAds, TemplateReader

_name = attrgetter("name")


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
        """Every field is there, null if empty."""
        values: dict[str, Value | None] = dict.fromkeys(map(_name, fields))
        evidence = {}
        for name, unit in self.units.items():
            values[name], evidence[name] = unit.value, unit.evidence()
        return {"id": self.id, "url": self.url, "fields": values, "evidence": evidence}


def extract(kb: KnowledgeBase, documents: Iterable[Document], report: Report = refuse) -> Iterator[Extracted]:
    """Streams the records of `documents`, in order."""
    for table, group in groupby(documents, table_of):
        if table is None:
            pages = read_by_site(group, partial(TemplateReader, kb), report, sample=SAMPLE_PAGES, by_template=True)
            yield from records_of(kb, pages)
        else:
            yield from records_of(kb, _table_rows(kb, group))


def table_of(document: Document) -> str | None:
    return None if document.cells is None else document.site or ""


def records_of(kb: KnowledgeBase, found: Iterable[tuple[Document, PageAds | None]]) -> Iterator[Extracted]:
    """A document without ads of its own is a plain text."""
    of_no_site = SiteColumns(kb)
    # A page's tree and source are let go before its ads wait for the batch to fill.
    entries = (
        (document.id, document.url, ad, page.columns if page else of_no_site)
        for document, page in found
        for ad in (page.ads if page else (Ad(Sighting(document.text or "")),))
    )
    for batch in in_batches(entries, _size, BATCH):
        for columns, group in groupby(batch, lambda entry: id(entry[3])):
            together = list(group)
            if columns == id(of_no_site):
                kb.require_frames()
            readings = read([entry[2] for entry in together], together[0][3])
            for (id_, url, ad, _), records in zip(together, readings, strict=True):
                for units in records:
                    yield Extracted(id_, ad.link or url, units)


def _size(entry: tuple[Any, Any, Ad, Any]) -> int:
    """Cells and hits take far more memory than their characters."""
    ad = entry[2]
    return len(ad.card.text) + (2000 + len(ad.text) if ad.page or ad.card.cells else 0)


def _table_rows(kb: KnowledgeBase, rows: Iterator[Document]) -> Iterator[tuple[Document, PageAds]]:
    first, columns = list(islice(rows, SAMPLE_ROWS)), SiteColumns(kb)
    key = columns.key_for([row.cells or {} for row in first], Source.CARD)
    for row in chain(first, rows):
        record = table_row(row.cells or {})
        yield row, PageAds([Ad(Sighting(record.text, record.cells, key, is_table_row=True))], columns)
