"""Fetched pages: those that can be asked for conditionally, and a few of each site for the user to mark."""

import zlib
from collections.abc import Iterable
from dataclasses import dataclass

from crawler.store.database import AMONG, Store, timestamp
from crawler.store.layout import Row
from learner.core.decoding import decode_page

# Some servers say "not modified" of a page that was, so no copy is trusted for longer.
TRUSTED_DAYS = 7


@dataclass
class KeptPage:
    """`kind` is "listing" or "detail" on a page that is kept for marking. `body` is compressed."""

    url: str
    site: str
    kind: str | None
    etag: str | None
    modified: str | None
    content_type: str
    fetched_at: str
    body: bytes

    @property
    def content(self) -> bytes:
        return zlib.decompress(self.body)


def keep(store: Store, pages: list[KeptPage]) -> None:
    store.insert("pages", [vars(page) for page in pages], "replace")


def with_validators(store: Store, sites: Iterable[str]) -> set[str]:
    sql = f"select url from pages where site {AMONG} and coalesce(etag, modified) is not null"
    return {row["url"] for row in store.query(sql, sorted(sites))}


def trusted_copy(store: Store, url: str) -> KeptPage | None:
    found = store.query("select * from pages where url = ? and fetched_at > ?", url, timestamp(TRUSTED_DAYS))
    return KeptPage(**found[0]) if found else None


def forget_old(store: Store) -> None:
    """A site that is no longer crawled keeps the pages for marking from its last week."""
    newer = "select 1 from pages as p where p.site = pages.site and p.kind is not null and p.fetched_at >= ?1"
    store.execute(
        f"delete from pages where fetched_at < ?1 and (kind is null or exists ({newer}))", timestamp(TRUSTED_DAYS)
    )


def pages_to_mark(store: Store) -> list[Row]:
    """The url, site, kind and fetched_at of each."""
    return store.query(
        "select url, site, kind, fetched_at from pages where kind is not null order by site, fetched_at desc"
    )


def stop_offering(store: Store, url: str) -> None:
    store.execute("update pages set kind = null where url = ?", url)


def html_of(store: Store, url: str) -> str | None:
    found = [KeptPage(**row) for row in store.query("select * from pages where url = ?", url)]
    return decode_page(found[0].content, found[0].content_type) if found else None
