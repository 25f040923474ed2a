import asyncio
from dataclasses import replace
from typing import Any

from crawler.items import Listed
from crawler.pipelines.base import Pipeline
from crawler.pipelines.site_match import SiteMatcher
from crawler.store.identity import id_of_part
from learner.core.fields import Units

# The frames read many texts for little more than one, so a record waits a moment for others of its site.
GATHER_SECONDS, BATCH = 0.2, 100


class MatchPipeline(Pipeline):
    """Turns each record into a flat row of typed values, as the database and Scrapy's feeds take it."""

    def open_spider(self) -> None:
        self._sites = {site.url: SiteMatcher(self.run, site.url) for site in self.run.sites}
        self._waiting: dict[str, list[tuple[Listed, asyncio.Future[list[Units]]]]] = {}

    async def process_item(self, item: Listed) -> dict[str, Any]:
        first, *others = [item.units] if item.units is not None else await self._reading(item)
        for place, units in enumerate(others, 1):
            # A pipeline returns one item, so the ad's other records enter from the top.
            assert self.crawler.engine
            part = replace(item, id=id_of_part(item.id, place), units=units)
            await self.crawler.engine.scraper.start_itemproc_async(part, response=None)
        return self.run.layout.row(item, first)

    def _reading(self, item: Listed) -> asyncio.Future[list[Units]]:
        loop, waiting = asyncio.get_running_loop(), self._waiting.setdefault(item.start_url, [])
        waiting.append((item, future := loop.create_future()))
        if len(waiting) in (1, BATCH):
            loop.call_later(GATHER_SECONDS if len(waiting) == 1 else 0, self._read_waiting, item.start_url)
        return future

    def _read_waiting(self, start_url: str) -> None:
        waiting = self._waiting.pop(start_url, [])
        try:
            readings = self._sites[start_url].read_many([item for item, _ in waiting])
        except Exception as error:
            # Raised here it would reach nobody, and the records would wait for ever.
            for _, future in waiting:
                future.set_exception(error)
        else:
            for (_, future), reading in zip(waiting, readings, strict=True):
                future.set_result(reading)
