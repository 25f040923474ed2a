"""The one way in which a tabular site differs: its rows teach the knowledge base."""

import logging
from collections.abc import Sequence

from crawler.run.site import SiteRun
from crawler.store.identity import IS_FIRST
from crawler.store.layout import Row, ad_of
from learner.core.fields import Cells
from learner.inputs.documents import Document
from learner.kb.folder import KnowledgeBase
from learner.learn.learning import follow
from learner.read.versions import counts_in_column

logger = logging.getLogger(__name__)
MAX_CELL = 300  # A longer cell is a description. It teaches no value, and would be kept for every row.
MAX_DESCRIPTION = 2000
SITE_ROWS = 10_000


def teach_listed_rows(kb: KnowledgeBase, sites: Sequence[SiteRun]) -> None:
    """A site teaches what it lists now, in place of what it taught before, so no night weighs more than once."""
    examples = {}
    for site in (site for site in sites if site.kind == "tabular" and site.health.records):
        listed = f"site = ? and source = 'tabular' and gone_at is null and cells is not null and {IS_FIRST}"
        sample = f"id in (select id from {site.table.sql_name} where {listed} order by id limit {SITE_ROWS})"
        counters = set[str]().union(*(each.reader.model.counters for each in sites if each.key == site.key))
        examples[site.key] = [_of_row(row, counters) for rows in site.table.batches(sample, site.key) for row in rows]
    if any(examples.values()) and (lesson := follow(kb, examples, samples=kb.samples)):
        for note in lesson.notes:
            logger.info("%s", note)
        logger.info("%s: %d frames, with %d rows taught", kb.path, lesson.frames, lesson.rows)


def example_of(identity: str, site: str, cells: Cells, description: str = "") -> Document:
    short = {name: cell for name, cell in cells.items() if len(cell) <= MAX_CELL}
    text = description or "\n".join(cell for cell in cells.values() if len(cell) > MAX_CELL)
    return Document(identity, text[:MAX_DESCRIPTION] or None, cells=short, site=site, identity=identity)


def _of_row(row: Row, counters: set[str]) -> Document:
    cells = {name: cell for name, cell in row["cells"].items() if not counts_in_column(name, counters)}
    page = ad_of(row).page
    return example_of(row["id"], row["site"], cells, page.text if page else "")
