"""One run of a spider: its knowledge base, database and sites, checked before anything is fetched."""

import logging
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from time import monotonic
from urllib.parse import urlsplit

from crawler.run.access import accesses
from crawler.run.known import KnownAds
from crawler.run.own_pages import Met
from crawler.run.recorder import Recorder
from crawler.run.rendering import find_browser
from crawler.run.site import RowItem, SiteRun
from crawler.run.teaching import example_of, teach_listed_rows
from crawler.samples import is_sample
from crawler.settings import DEFAULT_DB
from crawler.store.database import Store, Table
from learner.core.errors import UserError
from learner.core.secrets import stored_url, with_variables
from learner.core.urls import site_of, without_login
from learner.kb.domain import Site, SiteKind
from learner.kb.folder import KnowledgeBase
from learner.learn.inference import proposed_cells
from learner.learn.learning import learn

logger = logging.getLogger(__name__)
# The frames read many ads for little more than one, so in a quick crawl an ad waits a moment for others.
GATHER_SECONDS, GATHER_ADS = 1, 500


class Run:
    """`sites` are by start URL. `problems` are those of the run as a whole, such as a failed write."""

    def __init__(self, kb: KnowledgeBase, store: Store, sites: list[Site]) -> None:
        self.kb, self.store, self.problems = kb, store, list[str]()
        self.accesses = accesses(sites)
        self._entries = [replace(site, url=without_login(site.url)) for site in sites]
        self.table = self._prepared()
        known: dict[str, KnownAds] = {}
        stored = (replace(site, url=stored_url(site.url)) for site in sites)
        self.sites = {
            site.url: SiteRun(site, kb, self.table, known, self.accesses[site_of(site.url)].secrets) for site in stored
        }
        self.scopes = {site.key for site in self.sites.values()}
        self.recorder = Recorder(kb, self.table, list(self.sites.values()), self.problems)

    def rows(self, site: SiteRun, gather: bool = True) -> Iterator[RowItem]:
        """Those that are due now that a response of this site has been dealt with."""
        if is_done := not site.health.awaited:
            site.pages.release()
        if is_due := is_done or not gather or not self.kb.fields or monotonic() - site.read_at > GATHER_SECONDS:
            site.read_at = monotonic()
            site.pages.read()
        if not self.kb.fields:
            if site.can_propose_fields:
                with site.health.blaming():
                    self._propose_fields(site)
                    yield from (row for each in self.sites.values() for row in each.rows())
        elif site.ready and (is_due or len(site.ready) >= GATHER_ADS):
            yield from site.rows()

    def left_over(self, key: str) -> Iterator[tuple[SiteRun, Met]]:
        """Once a site's listings are done: the ads that change their search, and the unlisted ones to ask after."""
        sites, others = [site for site in self.sites.values() if site.key == key], self.recorder.others
        if any(site.health.awaited or site.has_asked_after_unlisted for site in sites):
            return
        for site in sites:
            site.has_asked_after_unlisted = True
            moving = [met for met in site.lent if met.id not in site.known.taken and not others.keeps(met, site)]
            yield from ((site, met) for met in site.take_on(moving))
        sites[0].known.unite_doubles()
        asked = set[str]()
        for site in sites:
            if site.health.is_walked and not site.shortfall:
                for url in sorted({site.url, *others.lapsed(site)} - asked):
                    asked.add(url)
                    yield from ((site, met) for met in site.unlisted(url))

    def finish(self, ran_out: bool) -> None:
        """`ran_out` says that the crawl ended because nothing was left to fetch. If not, ads may still be waiting."""
        for site in self.sites.values() if self.kb.fields and not self.recorder.failed else ():
            site.pages.release()
            for row in site.rows():
                self.recorder.add_row(row)
        self.recorder.finish(ran_out)
        self.store.db.execute("pragma shrink_memory")  # Learning has a use for it.
        try:
            teach_listed_rows(self.kb, list(self.sites.values()))
        except UserError as error:
            self.problems.append(str(error))

    def troubles(self) -> list[str]:
        """A site with several start URLs goes by those."""
        starts = Counter(site.key for site in self.sites.values())
        lines = [
            f"{site.url if starts[site.key] > 1 else site.key}: {trouble}"
            for site in self.sites.values()
            if (trouble := site.health.trouble())
        ]
        return [*dict.fromkeys(self.problems), *lines]

    def without_secrets(self, text: str) -> str:
        for access in self.accesses.values():
            text = access.secrets.hidden(text)
        return text

    def _prepared(self) -> Table:
        return self.store.prepare(self.kb.name, self.kb.fields, self.kb.path)

    def _propose_fields(self, site: SiteRun) -> None:
        rows = zip(site.ready, proposed_cells([met.ad for met in site.ready]), strict=True)
        examples = [example_of(met.id, site.key, cells) for met, cells in rows]
        learn(self.kb, examples, samples=self.kb.samples, sites=self._entries)
        self.table.layout = self._prepared().layout
        for each in self.sites.values():
            each.reader.columns.clear()
        for url in {with_variables(site.url) for site in self._entries} - {site.url for site in self._entries}:
            logger.warning("warning: %s/domain.toml has %s: set that variable for later crawls", self.kb.path, url)
        logger.info("%s: proposed the fields %s", self.kb.path, ", ".join(self.kb.field_named))


def open_run(source: SiteKind, kb: str | None, start: str | None, db: str | None) -> Run:
    if not kb:
        raise UserError("which knowledge base? Give one with -a kb=DIR, such as -a kb=kb/cars")
    knowledge = KnowledgeBase(kb, must_exist=source == "text" or not start)
    sites = _sites(source, knowledge, start)
    own = [site for site in sites if not is_sample(site_of(site.url))]
    knowledge.samples = not own
    if source == "text" and not knowledge.taught_sites and not any(site.selectors for site in sites):
        knowledge.require_frames()
    if any(site.render for site in own):
        find_browser()
    run = Run(knowledge, Store(db or DEFAULT_DB), own or sites)
    if own:
        run.table.forget_samples()
    run.recorder.begin()
    return run


def check_start_url(url: str) -> None:
    try:
        # Reading the port checks it, which catches a password with a bare "/" or "#" in it.
        usable = urlsplit(url).port != 0 and site_of(url)
    except ValueError:
        usable = None
    if not usable:
        shown = stored_url(url.rpartition("@")[2])
        raise UserError(f"cannot crawl {shown!r}: a start URL is http:// or https:// and a host")


def _sites(source: SiteKind, kb: KnowledgeBase, start: str | None) -> list[Site]:
    declared = {site.url: site for site in kb.domain.sites if site.kind == source}
    urls = _split(start) if start else list(declared)
    if not urls:
        raise UserError(f"no {source} site to crawl: give -a start=URL, or add [[sites]] to {kb.path}/domain.toml")
    for url in urls:
        check_start_url(url)
    # A site's settings hold for whichever spider is started on its URL.
    entries = {site.url: replace(site, kind=source) for site in kb.domain.sites} | declared
    return [entries.get(url) or Site(url, source) for url in dict.fromkeys(urls)]


def _split(start: str) -> list[str]:
    """A comma parts two URLs only before a scheme, since queries hold commas too."""
    urls: list[str] = []
    for part in start.split(","):
        if "://" in part.partition("?")[0] or not urls:
            urls.append(part.strip())
        elif part.strip():
            urls[-1] += "," + part.strip()
    return urls
