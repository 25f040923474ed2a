import logging
from collections.abc import Iterator, Set
from typing import Any

from crawler.items import Listed
from crawler.spiders.details import DetailReader, DetailSpider
from crawler.spiders.listing import Output
from learner.core.urls import site_of
from learner.inputs.documents import Document
from learner.learn.learning import learn
from learner.pages.listing.records import Record
from learner.pages.page import Page
from learner.pages.series import Series
from learner.pages.series.joining import TITLE, Cells, Joiner, proposed_columns
from learner.read.columns import Columns

logger = logging.getLogger(__name__)

MEMORY = "series template"
PROPOSAL_PAGES = 40  # Fields are proposed only once, so from enough pages to meet the optional rows.


class TabularSpider(DetailSpider):
    """Harvests table rows, and cards with their detail pages. The pipelines store them and learn from them."""

    name = "tabular"
    source = "tabular"

    def __init__(self, **arguments: Any) -> None:
        super().__init__(**arguments)
        self._columns: dict[str, Columns] = {}
        # Records without a detail page, kept until the others have given a new knowledge base its fields.
        self._early: list[Listed] = []
        if not self.run.kb.fields:
            self.template_pages = PROPOSAL_PAGES

    def handle(self, start_url: str, page: Page, records: list[Record]) -> Output:
        records = [record for record in records if record.cells or record.link]
        table = [_card(record) for record in records]
        unfollowed = []
        for item, record in self.new_items(start_url, page, records):
            item.cells, item.table = _card(record), table
            if record.link and site_of(record.link) in self.scopes and not (record.tabular and self._is_full(item)):
                yield from self.follow(item, record)
            else:
                unfollowed.append(item)
        self._early += unfollowed
        if 2 * len(unfollowed) > len(records):
            self._propose_fields(unfollowed)
        yield from self._early_items()

    def detail_reader(self, first: list[Listed]) -> DetailReader:
        site, kind, store = first[0].site, f"{MEMORY} {first[0].start_url}", self.run.store
        joiner = Joiner(
            Series.from_json(store.recall(site, kind)),
            [item.page for item in first if item.page],
            lambda series: store.remember(site, kind, series.as_json()),
        )

        def join(item: Listed) -> None:
            assert item.page
            card = item.cells or {}
            item.cells, item.table = joiner.join(card, item.page) or self._as_last_seen(item) | card, joiner.table

        # The first records are joined together, since columns and fields are worked out from all of them.
        for item in first:
            join(item)
        self._propose_fields(first, joiner.shown_names)
        return lambda item: None if item.table is joiner.table else join(item)

    def _from_card(self, item: Listed) -> Output:
        for output in super()._from_card(item):
            if output is item and not self.run.kb.fields:
                self._early.append(item)
            else:
                yield output

    def _release(self, start_url: str) -> Iterator[Listed]:
        yield from super()._release(start_url)
        if self._early and all(site.listing_ended and not site.awaited for site in self._details.values()):
            self._propose_fields(self._early)
        yield from self._early_items()

    def _early_items(self) -> list[Listed]:
        if not self.run.kb.fields:
            return []
        early, self._early = self._early, []
        return early

    def _propose_fields(self, items: list[Listed], shown: Set[str] = frozenset()) -> None:
        """If the knowledge base has no fields yet, give it one for each of these records' names, and the table too."""
        run = self.run
        if run.kb.fields:
            return
        rows = [item.cells or {} for item in items]
        columns = proposed_columns(rows, shown)
        examples = [
            Document(
                item.id, cells={name: row[name] for name in columns if name in row}, site=item.site, identity=item.id
            )
            for item, row in zip(items, rows, strict=True)
        ]
        learn(run.kb, examples, samples=run.samples, sites=run.sites)
        run.adopt_fields()
        logger.info("%s: proposed the fields %s", run.kb.path, ", ".join(each.name for each in run.kb.fields))

    def _as_last_seen(self, item: Listed) -> Cells:
        """A notice that is served in place of a detail page must not empty the stored row."""
        stored = self.run.table.get(item.id)
        return (stored and stored["cells"]) or {}

    def _is_full(self, row: Listed) -> bool:
        """Whether a table row has every field, and no selector of the user might need its detail page."""
        kb = self.run.kb
        if not kb.fields or any(site.selectors for site in self.run.sites if site.url == row.start_url):
            return False
        if row.start_url not in self._columns:
            self._columns[row.start_url] = Columns(kb.fields, row.table, kb.model.knowledge)
        return len(self._columns[row.start_url].read(row.cells or {})) == len(kb.fields)


class TabularCarsSpider(TabularSpider):
    name = "tabular_cars"
    default_kb = "kb/cars"


class TabularRealEstateSpider(TabularSpider):
    name = "tabular_realestate"
    default_kb = "kb/realestate"


def _card(record: Record) -> Cells:
    """An entry that is nothing but a link has its text for a title."""
    return record.cells or {TITLE: record.text}
