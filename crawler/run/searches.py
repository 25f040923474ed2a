"""The start URLs that earlier runs crawled and this one does not, and what becomes of their ads."""

from collections.abc import Collection, Sequence

from crawler.run.own_pages import Met
from crawler.run.site import SiteRun
from crawler.store.database import Table, timestamp
from crawler.store.gone import ABANDONED_DAYS, settle_orphans
from crawler.store.layout import ad_of
from crawler.store.prices import version_in
from learner.core.secrets import stored_url
from learner.core.urls import canonical, site_of
from learner.kb.folder import KnowledgeBase


class OtherSearches:
    def __init__(self, table: Table, sites: Sequence[SiteRun], kb: KnowledgeBase) -> None:
        self._table, self._sites = table, {site.url: site for site in sites}
        self._declared = {stored_url(site.url) for site in kb.domain.sites}
        self._kind = next((site.kind for site in sites), "")
        sql = "select start_url, max(started_at) as at from runs where domain = ? group by 1"
        self._last_run = {row["start_url"]: row["at"] for row in table.store.query(sql, table.name)}
        self._memory = f"declared {table.name} {self._kind} {kb.path.resolve()}"
        self._once_declared = table.store.recall("", self._memory, set[str]) or set()
        absent = self._last_run.keys() - self._sites.keys() - self._declared
        long_ago = timestamp(ABANDONED_DAYS)
        if all(self._last_run.get(url, "") < long_ago for url in self._sites):
            long_ago = ""  # The machine may only have been off.
        # Taken out of `domain.toml`, or given up long ago.
        self._retired = {url for url in absent if url in self._once_declared or self._last_run[url] < long_ago}
        self._absent = absent - self._retired

    def lapsed(self, site: SiteRun) -> list[str]:
        """Those of its site that have not run since it last did. Their ads' own pages are asked."""
        own = (url for url in sorted(self._absent) if site_of(url) == site.key)
        return [url for url in own if self._last_run[url] < self._last_run.get(site.url, "")]

    def keeps(self, met: Met, site: SiteRun) -> bool:
        """Whether an ad that `site` lists stays with the search that has its row, which may ask another price."""
        assert met.row
        if (owner := met.row["start_url"]) in self._sites:
            return met.id in site.known.taken or not self._sites[owner].health.is_walked
        if owner in self._retired or owner in self.lapsed(site) or canonical(owner) == canonical(site.url):
            return False
        was, now = (version_in(self._table.layout, met.row, ad.card) for ad in (ad_of(met.row), met.ad))
        return was.prices != now.prices

    def settle(self, started_at: str, trusted: Collection[str]) -> int:
        """Returns how many ads are gone. `trusted` are the start URLs whose listings were walked to the end."""
        gone, waiting = 0, set()
        for url in self._retired:
            # An edited search takes over what it still lists, so it must have been seen whole.
            if all(site.url in trusted for site in self._sites.values() if site.key == site_of(url)):
                gone += settle_orphans(self._table, url, self._kind, started_at, None)
            else:
                waiting.add(url)
        for site in (self._sites[url] for url in trusted):
            gone += sum(
                settle_orphans(self._table, url, self._kind, started_at, site.pages.ended) for url in self.lapsed(site)
            )
        self._table.store.remember("", self._memory, self._declared | (waiting & self._once_declared))
        return gone
