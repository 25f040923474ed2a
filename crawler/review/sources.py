"""The pages that can be marked: opened from a file, kept by a crawl, or taught before."""

import re
from dataclasses import dataclass
from html import unescape

from crawler.review.lessons import relearn
from crawler.review.project import Project
from crawler.store import pages, queries
from crawler.store.layout import Row
from learner.core.hashing import digest
from learner.core.urls import site_of
from learner.inputs.documents import Document
from learner.kb.taught import identity_of

FILE, TAUGHT = "file", "taught"
_TITLE = re.compile(r"<title[^<>]*>([^<]*)", re.IGNORECASE)


@dataclass
class MarkablePage:
    """`name` is its address, or its file's name. `origin` may also be the kind of page that a crawl took it for."""

    key: str
    name: str
    origin: str
    at: str | None = None
    taught: Document | None = None


def key_of(page: Document) -> str:
    return digest(page.url or page.html)


def sources_of(project: Project) -> dict[str, MarkablePage]:
    opened, taught = dict(project.opened), {key_of(page): page for page in project.kb.taught().values() if page.html}
    found = {key: MarkablePage(key, page.url or str(page.id), FILE) for key, page in opened.items()}
    for row in _crawled(project):
        key = digest(row["url"])
        if key not in opened or _is_superseded(opened[key], taught.get(key), row["fetched_at"]):
            found[key] = MarkablePage(key, row["url"], row["kind"], row["fetched_at"])
    for key, page in taught.items():
        source = found.setdefault(key, MarkablePage(key, page.url or str(page.id), TAUGHT))
        source.taught, source.at = page, source.at or page.marking.get("at")
    return found


def _is_superseded(opened: Document, taught: Document | None, fetched_at: str) -> bool:
    """Whether the opened file has been saved as it is, and a crawl has fetched the page since."""
    is_saved = taught and taught.html == opened.html and not opened.marking
    return bool(taught and is_saved and fetched_at > taught.marking.get("at", fetched_at))


def document_of(project: Project, source: MarkablePage) -> Document:
    """The latest copy: one that was opened, else crawled, else taught."""
    if source.origin == FILE:
        return project.opened[source.key]
    if source.origin == TAUGHT and source.taught:
        return source.taught
    html = project.store and pages.html_of(project.store, source.name)
    return Document(source.name, html=html or "", url=source.name)


def title_of(document: Document) -> str:
    found = _TITLE.search(document.html or "")
    return " ".join(unescape(found[1]).split()) if found else ""


def remove(project: Project, source: MarkablePage) -> None:
    """With what it taught. A later crawl may keep the page again."""
    project.opened.pop(source.key, None)
    project.marking.pop(source.key, None)
    if project.store:
        pages.stop_offering(project.store, source.name)
    if source.taught:
        (kb := project.own_kb()).drop_taught([identity_of(source.taught)])
        relearn(kb)


def _crawled(project: Project) -> list[Row]:
    """The database keeps the pages of all its domains together."""
    if not project.is_crawled:
        return []
    table = project.table
    scopes = set(map(site_of, queries.runs(table, 1)))
    return [row for row in pages.pages_to_mark(table.store) if site_of(row["url"]) in scopes]
