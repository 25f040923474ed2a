from typing import cast

from crawler.component import Component
from crawler.job import Job


class Middleware(Component):
    @property
    def job(self) -> Job | None:
        """None under a spider that is not ours, as in `scrapy fetch`."""
        return cast(Job | None, getattr(self.crawler.spider, "job", None))
