"""The records of an RSS or Atom feed, and of a sitemap."""

import io
from collections.abc import Iterator

from lxml import etree

from learner.pages.embedded.things import as_text
from learner.pages.listing.cards import TITLE
from learner.pages.listing.record import PHOTO, Record
from learner.pages.listing.unseen import photos_in
from learner.pages.outline import text_of
from learner.pages.page import Page

DESCRIPTION = "description"
# What feedparser gives of an entry besides the site's own elements.
_PLUMBING = ("id", "link", "title", "summary", "published", "updated", "comments", "href", "author")


def feed_records(page: Page) -> list[Record]:
    import feedparser

    # Given a string, it would fetch or open one that looks like an address or a path.
    source, headers = io.BytesIO(page.html.encode(errors="replace")), {"content-type": "application/xml; charset=utf-8"}
    records = []
    for entry in feedparser.parse(source, response_headers=headers, sanitize_html=False).entries:
        body = Page(
            max([entry.get("summary", ""), *(part.value for part in entry.get("content", ()))], key=len), page.url
        )
        own = {name: as_text(text) for name, text in entry.items() if isinstance(text, str) and name not in _PLUMBING}
        cells = {TITLE: as_text(entry.get("title", "")), DESCRIPTION: text_of(body.body)} | own
        attached = [*entry.get("media_content", ()), *entry.get("media_thumbnail", ()), *entry.get("enclosures", ())]
        photos = [
            each.get("url") or each.get("href") for each in attached if each.get("type", "image").startswith("image")
        ]
        photo = next(filter(None, map(page.link, [*photos, *photos_in([body.body])])), None)
        cells = {name: text for name, text in cells.items() if text}
        records.append(
            Record(
                "\n".join(cells.values()),
                None,
                page.link(entry.get("link")),
                cells,
                data={PHOTO: photo} if photo else {},
            )
        )
    return records


def sitemap_records(page: Page) -> list[Record]:
    return [Record("", None, link) for link in _locations(page, "url")]


def further_sitemaps(page: Page) -> list[str]:
    """Those that a sitemap index lists."""
    return list(_locations(page, "sitemap")) if page.syntax == "sitemap" else []


def _locations(page: Page, tag: str) -> Iterator[str]:
    parser = etree.XMLParser(encoding="utf-8", recover=True, resolve_entities=False)
    root = etree.fromstring(page.html.lstrip().encode(errors="replace"), parser)
    found = () if root is None else root.iterfind(f"{{*}}{tag}/{{*}}loc")
    return filter(None, (page.link(location.text) for location in found))
