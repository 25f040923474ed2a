from typing import cast

from crawler.component import Component
from crawler.run.run import Run


class Middleware(Component):
    @property
    def run(self) -> Run | None:
        """None under a spider that is not ours, as in `scrapy fetch`."""
        return cast(Run | None, getattr(self.crawler.spider, "job", None))
