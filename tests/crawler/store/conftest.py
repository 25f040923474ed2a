from itertools import count

import pytest

from crawler.run import recorder
from crawler.run.run import Run
from crawler.store.database import Store
from learner.kb.domain import Site
from learner.pages.listing.records import Record, table_row
from learner.pages.page import Page


def record_of(ad, url):
    if isinstance(ad, dict):
        return table_row(ad)
    return Record(ad[1], None, url + ad[0]) if isinstance(ad, tuple) else Record(ad)


class Node:
    """A database, and crawls of it without the network. An ad is its text, its link and text, or cells."""

    def __init__(self, path, kb):
        self.store, self.kb = Store(path), kb

    @property
    def table(self):
        return self.store.table("cars")

    def crawl(self, *ads, url="http://a.test/", ran_out=True, blind_to=()):
        run = Run(self.kb, self.store, [Site(url)])
        run.recorder.begin()
        site = run.sites[url]
        for met in site.unmet(site.reader.cards([record_of(ad, url) for ad in ads]), Page("", url)):
            site.add(met)
        for _, met in run.left_over(site.key):
            site.add(met)
        for row in site.rows():
            evidence = {name: found for name, found in row["evidence"].items() if name not in blind_to}
            row.update(dict.fromkeys(blind_to), evidence=evidence)
            run.recorder.add_row(row)
        run.finish(ran_out)
        return run.troubles()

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
