"""Typed values from a listing page's records."""

from learner.columns import Columns
from learner.frames.fields import Units
from learner.kb import KnowledgeBase
from learner.pages.dom import Page
from learner.pages.records import find_records


def read_listing(kb: KnowledgeBase, page: Page) -> list[tuple[str | None, Units]]:
    """Each record's link and units. Empty if the page is no listing, as a detail page with "similar ads" is not."""
    records = find_records(page)
    columns = Columns(kb.fields, [record.cells for record in records], kb.model.knowledge)
    return [
        (record.link, units)
        for record in records
        for units in ([columns.read(record.cells)] if record.tabular else kb.reader.read(record.text))
    ]
