"""Extraction: documents in, typed records out."""

from collections.abc import Iterable, Iterator
from itertools import chain, groupby, islice

from learner.ads.batch import in_batches
from learner.ads.reader import BATCH
from learner.core.errors import UserError
from learner.inputs.documents import Document
from learner.kb.folder import KnowledgeBase
from learner.read.columns import SAMPLE_ROWS, Columns
from learner.read.extracted import Extracted
from learner.read.page_extraction import extract_pages


def extract(kb: KnowledgeBase, documents: Iterable[Document]) -> Iterator[Extracted]:
    """Streams the records of `documents`, in order."""
    for (kind, _), group in groupby(documents, _kind):
        yield from {"ad": _from_ads, "row": _from_rows, "page": extract_pages}[kind](kb, group)


def require_frames(kb: KnowledgeBase) -> None:
    if not kb.model.frames and not kb.own_frames:
        raise UserError(f"{kb.path} has learned nothing about text yet: run a tabular crawl or `learn` first")


def _kind(document: Document) -> tuple[str, str | None]:
    if document.cells is not None:
        return "row", document.site
    return "page" if document.html is not None else "ad", None


def _from_ads(kb: KnowledgeBase, ads: Iterator[Document]) -> Iterator[Extracted]:
    require_frames(kb)
    for batch in in_batches(ads, lambda ad: len(ad.text or ""), BATCH):
        for ad, records in zip(batch, kb.reader.read_many([ad.text or "" for ad in batch]), strict=True):
            for units in records:
                yield Extracted(ad.id, ad.url, units)


def _from_rows(kb: KnowledgeBase, rows: Iterator[Document]) -> Iterator[Extracted]:
    sample = list(islice(rows, SAMPLE_ROWS))
    columns = Columns(kb.fields, [row.cells or {} for row in sample], kb.model.knowledge)
    for row in chain(sample, rows):
        yield Extracted(row.id, row.url, columns.read(row.cells or {}))
