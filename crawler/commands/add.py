import re
import shlex
import sys
from argparse import ArgumentParser, Namespace
from pathlib import Path
from typing import TYPE_CHECKING

from scrapy.commands import ScrapyCommand

from crawler.command import KB, Command
from crawler.logs import quieten_twisted
from crawler.terminal import emit, print_table, say
from learner.core.errors import UserError

if TYPE_CHECKING:
    from crawler.adding.trial import Trial
    from learner.kb.domain import Site
    from learner.kb.folder import KnowledgeBase

SHOWN = 12


class Add(Command):
    """Try a site: show the rows that a crawl would store, and add it to the knowledge base.

    It fetches the first page and a few ads. A knowledge base that does not exist is started.
    Piped, it writes a JSON line a row, and then one whose "kind" is "summary".
    """

    requires_crawler_process = True
    usage = "KB URL [--tabular] [--render] [--dry-run]"
    arguments = (KB, ("url", {"metavar": "URL", "help": "a page of search results, in quotes"}))

    def add_options(self, parser: ArgumentParser) -> None:
        super().add_options(parser)
        parser.add_argument("--tabular", action="store_true", help="its rows also teach the knowledge base")
        parser.add_argument("--render", action="store_true", help="load its pages in a browser")
        parser.add_argument("--dry-run", action="store_true", help="only show; add nothing")
        ScrapyCommand.add_options(self, parser)

    def process_options(self, args: list[str], opts: Namespace) -> None:
        super().process_options(args, opts)
        ScrapyCommand.process_options(self, args, opts)
        assert self.settings
        self.settings["SPIDER_MIDDLEWARES"]["crawler.adding.trial.TrialMiddleware"] = 950
        self.settings.set("LOG_LEVEL", opts.loglevel or "ERROR", "cmdline")
        quieten_twisted()

    def execute(self, options: Namespace) -> None:
        import shutil
        from dataclasses import replace
        from tempfile import TemporaryDirectory

        from crawler.adding.shipped import copy_shipped, shipped_names
        from crawler.samples import is_sample
        from learner.core.secrets import with_variables
        from learner.core.urls import site_of
        from learner.kb.editing import add_site
        from learner.kb.folder import KnowledgeBase

        kb = tried = KnowledgeBase(options.kb, must_exist=False, samples=False)
        site, is_new = _site(kb, options), not kb.exists
        with TemporaryDirectory() as folder:
            # A knowledge base that has yet to get its fields gets them in a copy.
            if not kb.fields:
                tried = KnowledgeBase(Path(folder, kb.name), must_exist=False, samples=False)
                if kb.exists:
                    shutil.copytree(kb.path, tried.path)
                elif kb.name in shipped_names():
                    copy_shipped(kb.name, tried.path)
            # Tried as a text site, which teaches nothing.
            trial = self._crawl(tried, replace(site, kind="text"))
            self._show(trial)
            if options.dry_run:
                return
            if trial.has_proposed or not (tried.framed or tried.taught_sites or site.selectors):
                site.kind = "tabular"
            if tried is not kb:
                shutil.copytree(tried.path, kb.path, dirs_exist_ok=True)
                say(f"Started {kb.path}, with the fields {', '.join(tried.field_named)}.")
        if is_new or all(site.url != each.url for each in kb.domain.sites):
            typed, site.url = site.url, with_variables(site.url)
            for variable in re.findall(r"=\$\{(\w+)", site.url) if site.url != typed else ():
                say(f"The URL's secret stays out of domain.toml. Before you crawl, set {variable} to it.")
        add_site(kb, site, in_place_of=lambda url: is_new or is_sample(site_of(url)))
        spider = "tabular" if site.kind == "tabular" else "text_ads"
        say(f"Added to {kb.path}/domain.toml. To read every ad: scrapy crawl {spider} -a kb={shlex.quote(options.kb)}")

    def _crawl(self, kb: "KnowledgeBase", site: "Site") -> "Trial":
        from crawler.adding.trial import Trial
        from crawler.run.rendering import find_browser
        from crawler.spiders.listing import TextAdsSpider

        if site.render:
            find_browser()
        assert self.crawler_process
        trial, crawler = Trial(kb, site), self.crawler_process.create_crawler(TextAdsSpider)
        self.crawler_process.crawl(crawler, run=trial)
        self.crawler_process.start()
        if not crawler.stats.get_value("finish_reason"):
            trial.problems.append("the crawl was interrupted")
        return trial

    def _show(self, trial: "Trial") -> None:
        from crawler.adding.findings import findings, sentences, why_no_rows
        from crawler.store.display import public, table_rows

        if not (rows := trial.table.where("true order by rowid")) or trial.problems:
            raise UserError(why_no_rows(trial))
        found, shown = findings(trial, rows), table_rows(trial.table.layout, rows[:SHOWN])
        if sys.stdout.isatty():
            print_table(shown)
        else:
            emit([*({"kind": "row"} | public(row) for row in rows), {"kind": "summary", "shown": shown} | found])
        for sentence in sentences(found):
            say(sentence)


def _site(kb: "KnowledgeBase", options: Namespace) -> "Site":
    """With the settings that it has in domain.toml, if it is there."""
    from dataclasses import replace

    from crawler.run.run import check_start_url
    from learner.core.secrets import stored_url
    from learner.kb.domain import Site
    from learner.kb.editing import is_same_page

    url = options.url.strip()
    check_start_url(url := url if "://" in url else f"https://{url}")
    site = next((site for site in kb.domain.sites if is_same_page(site.url, url)), Site(url))
    url = site.url if stored_url(url) == url else url
    return replace(
        site, url=url, kind="tabular" if options.tabular else site.kind, render=options.render or site.render
    )
