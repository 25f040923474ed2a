"""One run of a spider: its knowledge base, database and sites, checked before anything is fetched."""

from dataclasses import dataclass, field, replace
from urllib.parse import unquote, urlsplit

from w3lib.http import basic_auth_header

from crawler.addresses import scope_of, site_of, without_login
from crawler.health import Health
from crawler.recorder import Recorder
from crawler.rendering import find_browser
from crawler.samples import is_sample
from crawler.store.database import DEFAULT_PATH, Store, Table
from crawler.store.layout import Layout
from learner.domain import Site, Source
from learner.errors import UserError
from learner.extraction import require_frames
from learner.kb import KnowledgeBase
from learner.taught_sites import load_sites


@dataclass
class Job:
    source: Source
    kb: KnowledgeBase
    store: Store
    sites: list[Site]
    health: Health
    samples: bool
    # By scope: the scheme and the `Authorization` header that a start URL's user and password gave.
    logins: dict[str | None, tuple[str, bytes]] = field(default_factory=dict, repr=False)
    table: Table = field(init=False)
    layout: Layout = field(init=False)

    def __post_init__(self) -> None:
        self.scopes = {scope_of(site.url) for site in self.sites}
        self.adopt_fields()
        self.recorder = Recorder(self)

    def adopt_fields(self) -> None:
        """Give the table a column for each field that the knowledge base now has."""
        self.table = self.store.prepare(self.kb.name, self.kb.fields, self.kb.path)
        self.layout = self.table.layout


def open_job(source: Source, kb: str | None, start: str | None, db: str | None) -> Job:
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
    logins = {scope_of(site.url): login for site in sites if (login := _login(site.url))}
    sites = [replace(site, url=without_login(site.url)) for site in sites]
    health = Health(site.url for site in sites)
    job = Job(source, knowledge, Store(db or DEFAULT_PATH), sites, health, samples, logins)
    if not samples:
        job.table.forget_samples()
    job.recorder.begin()
    return job


def _login(url: str) -> tuple[str, bytes] | None:
    parts = urlsplit(url)
    if parts.username is None:
        return None
    return parts.scheme, basic_auth_header(unquote(parts.username), unquote(parts.password or ""), "utf-8")


def _sites(source: Source, kb: KnowledgeBase, start: str | None) -> list[Site]:
    declared = {site.url: site for site in kb.domain.sites if site.kind == source}
    urls = _split(start) if start else list(declared)
    if not urls:
        raise UserError(f"no {source} site to crawl: give -a start=URL, or add [[sites]] to {kb.path}/domain.toml")
    for url in urls:
        try:
            # Reading the port checks it, which catches a password with a bare "/" or "#" in it.
            usable = urlsplit(url).port != 0 and scope_of(url)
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
