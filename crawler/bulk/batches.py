"""Cuts documents into batches that are read independently.

The cuts depend on the input alone, so the output is the same however many workers read them, and wherever.
"""

from collections import Counter, OrderedDict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace

from learner.core.errors import UserError
from learner.inputs.documents import Document
from learner.kb.folder import KnowledgeBase
from learner.pages.page import Page
from learner.pages.sampling import SAMPLE_PAGES
from learner.read.extraction import extract

# In characters of HTML. A batch ends where its site does, or at twice this. Each learns its sites' templates anew.
BATCH_SIZE = 8_000_000
DOCUMENT_SIZE = 1_000  # What even an empty document costs.
TEXT_WEIGHT = 10  # Text is this much slower to read than HTML.
REMEMBERED_SIZE = 32_000_000


@dataclass
class Batch:
    """`context` are earlier pages of the sites that have too few here to learn from. They give no output."""

    documents: list[Document]
    context: list[Document] = field(default_factory=list)


@dataclass
class Outcome:
    lines: list[dict[str, object]]
    problems: list[str]


def batches(documents: Iterable[Document]) -> Iterator[Batch]:
    earlier: OrderedDict[str, list[Document]] = OrderedDict()
    for cut in _cuts(documents):
        sites = [(document.site_key, document) for document in cut if document.html is not None]
        counts = Counter(site for site, _ in sites)
        context = [page for site, n in counts.items() for page in earlier.get(site, [])[: max(0, SAMPLE_PAGES - n)]]
        yield Batch(cut, context)
        for site, document in sites:
            if len(pages := earlier.setdefault(site, [])) < SAMPLE_PAGES:
                pages.append(document)
            earlier.move_to_end(site)
        size = sum(_size(page) for pages in earlier.values() for page in pages)
        while size > REMEMBERED_SIZE:
            size -= sum(map(_size, earlier.popitem(last=False)[1]))


def read_batch(kb: KnowledgeBase, batch: Batch) -> Outcome:
    try:
        return Outcome(_lines(kb, batch), [])
    except UserError:
        # One page that cannot be parsed must not cost the others.
        refusals = {id(page): cause for page in batch.context + batch.documents if (cause := _refusal(page))}
        if not refusals:
            raise
    rest = ([page for page in pages if id(page) not in refusals] for pages in (batch.documents, batch.context))
    problems = [f"{page.id}: {refusals[id(page)]}" for page in batch.documents if id(page) in refusals]
    return Outcome(_lines(kb, Batch(*rest)), problems)


def _lines(kb: KnowledgeBase, batch: Batch) -> list[dict[str, object]]:
    unwanted = "\0context"
    documents = [replace(page, id=unwanted) for page in batch.context] + batch.documents
    return [record.as_line(kb.fields) for record in extract(kb, documents) if record.id != unwanted]


def _refusal(document: Document) -> str | None:
    try:
        _ = Page(document.html or "").root
    except UserError as error:
        return str(error)
    return None


def _cuts(documents: Iterable[Document]) -> Iterator[list[Document]]:
    cut: list[Document] = []
    size = 0
    for document in documents:
        if size >= BATCH_SIZE and (size >= 2 * BATCH_SIZE or not _continues(cut[-1], document)):
            yield cut
            cut, size = [], 0
        cut.append(document)
        size += _size(document)
    if cut:
        yield cut


def _continues(last: Document, document: Document) -> bool:
    return document.html is not None and document.site_key == last.site_key


def _size(document: Document) -> int:
    return DOCUMENT_SIZE + len(document.html or "") + TEXT_WEIGHT * len(document.text or "")
