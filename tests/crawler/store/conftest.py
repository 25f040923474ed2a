from itertools import count

import pytest

from crawler.items import Listed
from crawler.run import recorder
from crawler.run.health import Health
from crawler.run.run import Run
from crawler.store.database import Store
from crawler.store.identity import id_of_part, record_id
from learner.core.urls import site_of
from learner.kb.domain import Site


class Node:
    """A database, and crawls of it without the network. An ad is its text, or its link and its text."""

    def __init__(self, path, kb):
        self.store, self.kb = Store(path), kb

    @property
    def table(self):
        return self.store.table("cars")

    def crawl(self, *ads, url="http://a.test/", ran_out=True, blind_to=()):
        run = Run("text", self.kb, self.store, [Site(url)], Health([url]), samples=False)
        run.recorder.begin()
        for ad in ads:
            link, text = (url + ad[0], ad[1]) if isinstance(ad, tuple) else (None, ad)
            for place, units in enumerate(self.kb.reader.read(text)):
                identity = id_of_part(record_id(site_of(url), link, text), place)
                item = Listed(identity, "text", site_of(url), url, link or url, text, linkless=not link)
                run.recorder.add_row(run.layout.row(item, {n: u for n, u in units.items() if n not in blind_to}))
        run.recorder.finish(ran_out)
        return run.health.troubles()

    def rows(self, condition="true"):
        return self.table.where(f"{condition} order by first_seen, text")

    def changes(self):
        return [tuple(row.values()) for row in self.store.query("select field, old, new from changes order by at, 1")]


@pytest.fixture
def nodes(tmp_path, shipped, monkeypatch):
    ticks, names = count(), count()
    monkeypatch.setattr(recorder, "timestamp", lambda: f"2030-{next(ticks):06}")
    return lambda: Node(tmp_path / f"{next(names)}.db", shipped["cars"])


@pytest.fixture
def node(nodes):
    return nodes()
