"""A crawl like any other, but of the first page and a few of its ads, into a database that is thrown away."""

import shutil
from contextlib import suppress
from dataclasses import dataclass
from typing import cast

from scrapy import Request
from scrapy.http import Response
from scrapy.spidermiddlewares.base import BaseSpiderMiddleware

from crawler.adding.shipped import ANY_LISTING, copy_shipped
from crawler.run.run import Run
from crawler.run.site import SiteRun
from crawler.run.walk import Step
from crawler.store.database import Store
from learner.core.errors import UserError
from learner.kb.domain import Site
from learner.kb.folder import KnowledgeBase

ADS, ADS_FOR_FIELDS = 5, 12  # A new domain's fields are proposed from these, so it gets more.
MAX_EMPTY_PAGES = 3


@dataclass
class Glimpse:
    """`linked` ads of the first page have a page that a crawl would fetch. `pace` is the seconds a request takes."""

    linked: int = 0
    following: Step | None = None
    pace: float = 0


class Trial(Run):
    def __init__(self, kb: KnowledgeBase, site: Site) -> None:
        super().__init__(kb, Store(":memory:"), [site])
        (self.site,) = self.sites.values()
        self.glimpse, self.has_proposed = Glimpse(), False
        self._allowed = ADS if kb.fields else ADS_FOR_FIELDS
        self.recorder.begin()

    def allows(self, request: Request) -> bool:
        if request.meta["kind"] == "detail":
            self.glimpse.linked += 1
            return self.glimpse.linked <= self._allowed
        if self.site.seen:
            self.glimpse.following = self.glimpse.following or request.cb_kwargs["step"]
        return not self.site.seen and self.site.health.pages < MAX_EMPTY_PAGES

    def _propose_fields(self, site: SiteRun) -> None:
        """Ads that name no values of their own get the fields of any listing. `kb` is a temporary copy."""
        if self.kb.exists:
            self.has_proposed = True
            return super()._propose_fields(site)
        with suppress(UserError):
            super()._propose_fields(site)
        # A card's cells go by the names of their styles, which make poor fields unless a price is among them.
        names_values = any(met.ad.card.is_table_row or (met.ad.page and met.ad.page.cells) for met in site.ready)
        self.has_proposed = any(names_values or field.currency for field in self.kb.fields)
        if not self.has_proposed:
            shutil.rmtree(self.kb.path, ignore_errors=True)
            with self.kb.writing():
                copy_shipped(ANY_LISTING, self.kb.path)
            self.table.layout = self._prepared().layout
            site.reader.columns.clear()


class TrialMiddleware(BaseSpiderMiddleware):
    def get_processed_request(self, request: Request, response: Response | None) -> Request | None:
        trial = cast(Trial, self.crawler.spider.run)  # type: ignore[union-attr]
        # The slot's delay has taken in the site's `Crawl-delay`, and how fast it answers.
        if response and (slot := self.crawler.engine.downloader.slots.get(trial.site.key)):
            latency = response.meta.get("download_latency", 0) / slot.concurrency
            trial.glimpse.pace = max(slot.delay, latency)
        if trial.allows(request):
            return request
        trial.site.health.awaited -= 1
        return None
