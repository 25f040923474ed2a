from dataclasses import replace
from typing import Any

from crawler.addresses import id_of_part
from crawler.items import Listed
from crawler.pipelines.base import Pipeline
from crawler.pipelines.site_match import SiteMatcher


class MatchPipeline(Pipeline):
    """Turns each record into a flat row of typed values, as the database and Scrapy's feeds take it."""

    def open_spider(self) -> None:
        self._sites = {site.url: SiteMatcher(self.job, site.url) for site in self.job.sites}

    async def process_item(self, item: Listed) -> dict[str, Any]:
        first, *others = [item.units] if item.units is not None else self._sites[item.start_url].read(item)
        for place, units in enumerate(others, 1):
            # A pipeline returns one item, so the ad's other records enter from the top.
            assert self.crawler.engine
            part = replace(item, id=id_of_part(item.id, place), units=units)
            await self.crawler.engine.scraper.start_itemproc_async(part, response=None)
        return self.job.layout.row(item, first)
