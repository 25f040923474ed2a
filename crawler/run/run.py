"""One run of a spider: its knowledge base, database and sites, checked before anything is fetched."""

from dataclasses import dataclass, field, replace
from urllib.parse import unquote, urlsplit

from w3lib.http import basic_auth_header

from crawler.run.health import Health
from crawler.run.recorder import Recorder
from crawler.run.rendering import find_browser
from crawler.samples import is_sample
from crawler.store.database import DEFAULT_PATH, Store, Table
from crawler.store.layout import TableLayout
from learner.core.errors import UserError
from learner.core.urls import site_of, without_login
from learner.kb.domain import Site, SiteKind
from learner.kb.folder import KnowledgeBase
from learner.kb.taught_sites import load_sites
from learner.read.extraction import require_frames


@dataclass
class Run:
    source: SiteKind
    kb: KnowledgeBase
    store: Store
    sites: list[Site]
    health: Health
    samples: bool
    # By scope: the scheme and the `Authorization` header that a start URL's user and password gave.
    logins: dict[str, tuple[str, bytes]] = field(default_factory=dict, repr=False)
    table: Table = field(init=False)
    layout: TableLayout = field(init=False)

    def __post_init__(self) -> None:
        self.scopes = {site_of(site.url) for site in self.sites}
        self.adopt_fields()
        self.recorder = Recorder(self)

    def adopt_fields(self) -> None:
        """Give the table a column for each field that the knowledge base now has."""
        self.table = self.store.prepare(self.kb.name, self.kb.fields, self.kb.path)
        self.layout = self.table.layout


def open_run(source: SiteKind, kb: str | None, start: str | None, db: str | None) -> Run:
    if not kb:
        raise UserError("which knowledge base? Give one with -a kb=DIR, such as -a kb=kb/cars")
    knowledge = KnowledgeBase(kb, must_exist=source == "text" or not start)
    sites = _sites(source, knowledge, start)
    samples = all(is_sample(site_of(site.url)) for site in sites)
    if not samples:
        sites = [site for site in sites if not is_sample(site_of(site.url))]
    knowledge.samples = samples
    if source == "text" and not load_sites(knowledge.model.files) and not any(site.selectors for site in sites):
        require_frames(knowledge)
    if any(site.render for site in sites):
        find_browser()
    logins = {site_of(site.url): login for site in sites if (login := _login(site.url))}
    sites = [replace(site, url=without_login(site.url)) for site in sites]
    health = Health(site.url for site in sites)
    run = Run(source, knowledge, Store(db or DEFAULT_PATH), sites, health, samples, logins)
    if not samples:
        run.table.forget_samples()
    run.recorder.begin()
    return run


def _login(url: str) -> tuple[str, bytes] | None:
    parts = urlsplit(url)
    if parts.username is None:
        return None
    return parts.scheme, basic_auth_header(unquote(parts.username), unquote(parts.password or ""), "utf-8")


def _sites(source: SiteKind, kb: KnowledgeBase, start: str | None) -> list[Site]:
    declared = {site.url: site for site in kb.domain.sites if site.kind == source}
    urls = _split(start) if start else list(declared)
    if not urls:
        raise UserError(f"no {source} site to crawl: give -a start=URL, or add [[sites]] to {kb.path}/domain.toml")
    for url in urls:
        try:
            # Reading the port checks it, which catches a password with a bare "/" or "#" in it.
            usable = urlsplit(url).port != 0 and site_of(url)
        except ValueError:
            usable = None
        if not usable:
            raise UserError(f"cannot crawl {url.rpartition('@')[2]!r}: a start URL is http:// or https:// and a host")
    return [declared.get(url) or Site(url, source) for url in dict.fromkeys(urls)]


def _split(start: str) -> list[str]:
    """A comma parts two URLs only before a scheme, since queries hold commas too."""
    urls: list[str] = []
    for part in start.split(","):
        if "://" in part.partition("?")[0] or not urls:
            urls.append(part.strip())
        elif part.strip():
            urls[-1] += "," + part.strip()
    return urls
