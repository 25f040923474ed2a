"""Typed records from pages, whether listings or detail pages."""

from collections.abc import Iterator

from learner.documents import Document
from learner.extracted import Extracted
from learner.kb import KnowledgeBase
from learner.listing_reading import read_listing
from learner.pages.dom import Page
from learner.pages.offers import learn_template


def extract_pages(kb: KnowledgeBase, documents: Iterator[Document]) -> Iterator[Extracted]:
    for document in documents:
        page = Page(document.html or "", document.url)
        records = read_listing(kb, page)
        records = records or [(None, units) for units in kb.reader.read(learn_template([page]).apply(page).text)]
        for link, units in records:
            yield Extracted(document.id, link or document.url, units)
