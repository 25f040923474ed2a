import asyncio
from dataclasses import replace
from typing import Any

from crawler.addresses import id_of_part
from crawler.items import Listed
from crawler.pipelines.base import Pipeline
from crawler.pipelines.site_match import SiteMatcher
from learner.frames.fields import Units
from learner.site_reading import read_prose

GATHER_SECONDS = 0.03


class MatchPipeline(Pipeline):
    """Turns each record into a flat row of typed values, as the database and Scrapy's feeds take it."""

    def open_spider(self) -> None:
        self._sites = {site.url: SiteMatcher(self.job, site.url) for site in self.job.sites}
        self._waiting: list[tuple[str, asyncio.Future[list[Units]]]] = []

    async def process_item(self, item: Listed) -> dict[str, Any]:
        first, *others = [item.units] if item.units is not None else await self._read(item)
        for place, units in enumerate(others, 1):
            # A pipeline returns one item, so the ad's other records enter from the top.
            assert self.crawler.engine
            part = replace(item, id=id_of_part(item.id, place), units=units)
            await self.crawler.engine.scraper.start_itemproc_async(part, response=None)
        return self.job.layout.row(item, first)

    async def _read(self, item: Listed) -> list[Units]:
        matcher = self._sites[item.start_url]
        return matcher.read(item, await self._prose(item.text) if item.cells is None and matcher.site.framed else [])

    def _prose(self, text: str) -> asyncio.Future[list[Units]]:
        """The frames read many texts for little more than one, so a text waits a moment for others."""
        loop = asyncio.get_running_loop()
        if not self._waiting:
            loop.call_later(GATHER_SECONDS, self._read_waiting)
        self._waiting.append((text, reading := loop.create_future()))
        return reading

    def _read_waiting(self) -> None:
        waiting, self._waiting = self._waiting, []
        try:
            readings = read_prose(self.job.kb, [text for text, _ in waiting])
        except Exception as error:
            # Raised here it would reach nobody, and the items would wait for ever.
            for _, future in waiting:
                future.set_exception(error)
        else:
            for (_, future), reading in zip(waiting, readings, strict=True):
                future.set_result(reading)
