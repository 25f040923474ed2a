"""The pages that can be marked: opened from a file, kept by a crawl, or taught before."""

from dataclasses import dataclass

from crawler.review.project import Project
from crawler.store import pages, queries
from crawler.store.layout import Row
from learner.core.hashing import digest
from learner.core.urls import site_of
from learner.inputs.documents import Document


@dataclass
class MarkablePage:
    key: str
    title: str
    origin: str
    taught: Document | None = None


def key_of(page: Document) -> str:
    return digest(page.url or page.html)


def sources_of(project: Project) -> dict[str, MarkablePage]:
    found = {key: MarkablePage(key, page.url or str(page.id), "file") for key, page in list(project.opened.items())}
    for row in _crawled(project):
        key = digest(row["url"])
        found.setdefault(key, MarkablePage(key, row["url"], row["kind"]))
    for page in project.kb.taught().values():
        if page.html:
            key = key_of(page)
            found.setdefault(key, MarkablePage(key, page.url or str(page.id), "taught")).taught = page
    return found


def document_of(project: Project, source: MarkablePage) -> Document:
    if source.origin == "file":
        return project.opened[source.key]
    if source.taught:
        return source.taught
    html = project.store and pages.html_of(project.store, source.title)
    return Document(source.title, html=html or "", url=source.title)


def _crawled(project: Project) -> list[Row]:
    """The database keeps the pages of all its domains together."""
    if not project.is_crawled:
        return []
    table = project.table
    scopes = set(map(site_of, queries.runs(table, 1)))
    return [row for row in pages.pages_to_mark(table.store) if site_of(row["url"]) in scopes]
