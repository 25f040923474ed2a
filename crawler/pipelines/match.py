from dataclasses import replace
from typing import Any

from crawler.addresses import id_of_part
from crawler.items import Listed
from crawler.pipelines.base import Pipeline
from learner.columns import Columns
from learner.frames.fields import Units


class MatchPipeline(Pipeline):
    """Turns each record into a flat row of typed values, as the database and Scrapy's feeds take it."""

    def open_spider(self) -> None:
        self._columns: dict[str, tuple[set[str], Columns]] = {}

    async def process_item(self, item: Listed) -> dict[str, Any]:
        first, *others = self._read(item)
        for place, units in enumerate(others, 1):
            # A pipeline returns one item, so the ad's other records enter from the top.
            assert self.crawler.engine
            part = replace(item, id=id_of_part(item.id, place), units=units)
            await self.crawler.engine.scraper.start_itemproc_async(part, response=None)
        return self.job.layout.row(item, first)

    def _read(self, item: Listed) -> list[Units]:
        kb = self.job.kb
        if item.units is not None:
            return [item.units]
        if item.cells is None:
            return kb.reader.read(item.text)
        # A site's columns are worked out once, and again only if a page brings new ones.
        known = self._columns.get(item.start_url)
        if not known or not known[0].issuperset(item.cells):
            headers = {header for row in item.table for header in row}
            known = self._columns[item.start_url] = headers, Columns(kb.fields, item.table, kb.model.knowledge)
        return [known[1].read(item.cells)]
