import logging
from argparse import Namespace

from scrapy.commands import crawl
from scrapy.exceptions import UsageError

from crawler.command import YOUNG_WITH_REQUESTS, collect_less_often
from crawler.logs import quieten_twisted
from learner.core.errors import UserError

logger = logging.getLogger(__name__)


class Command(crawl.Command):
    """Scrapy's crawl, which would exit 0 whatever happened, with a summary and an honest exit status."""

    def long_desc(self) -> str:
        return (
            "Run a spider: tabular_cars, tabular_realestate, tabular or text_ads. Each takes -a kb=DIR, "
            "-a start=URL[,URL] (default: the sites in domain.toml) and -a db=FILE (default: framecrawl.db)."
        )

    def process_options(self, args: list[str], opts: Namespace) -> None:
        super().process_options(args, opts)
        if self.settings and self.settings["LOG_LEVEL"] == "DEBUG":
            self.settings.set("LOG_LEVELS", {}, "cmdline")
        else:
            quieten_twisted()

    def run(self, args: list[str], opts: Namespace) -> None:
        if len(args) != 1:
            raise UsageError("name one spider")
        try:
            troubles = self._crawl(args[0], opts)
        except UserError as error:
            troubles = [str(error)]
        for trouble in troubles:
            logger.error("error: %s", trouble)
        self.exitcode = self.exitcode or int(bool(troubles))

    def _crawl(self, name: str, opts: Namespace) -> list[str]:
        from crawler.spiders.listing import ListingSpider
        from crawler.watches.serving import Watching

        assert self.crawler_process
        loader = self.crawler_process.spider_loader
        spider = loader.load(name) if name in loader.list() else None
        if not spider or not issubclass(spider, ListingSpider):
            raise UserError(f"no spider {name!r}; there are {', '.join(sorted(loader.list()))}")
        if unknown := opts.spargs.keys() - {"kb", "start", "db", "_job", "_version"}:
            raise UserError(f"unknown argument -a {min(unknown)}; a spider takes kb, start and db")
        run = spider.open_run(**opts.spargs)
        if run.kb.samples:
            logger.info("This is a run on the sample sites. Your first real crawl removes all that it leaves.")
        watching = Watching(run.table, run.kb)
        watching.begin(run.recorder.started_at)
        crawler = self.crawler_process.create_crawler(spider)
        self.crawler_process.crawl(crawler, run=run)
        collect_less_often(YOUNG_WITH_REQUESTS)
        self.crawler_process.start()
        for site in (each.health for each in run.sites.values()):
            if site.records:
                logger.info("%s", site.summary([field.name for field in run.kb.fields]))
            for note in site.notes:
                logger.info("%s: %s", site.site, note)
        if self.crawler_process.bootstrap_failed or crawler.stats.get_value("log_count/ERROR"):
            run.problems.append("the crawl met the errors above")
        elif not crawler.stats.get_value("finish_reason"):
            run.problems.append("the crawl was interrupted")
        return run.troubles() + watching.serve()
