"""A workspace that the first release laid out and filled still opens whole."""

import json
import shutil
import sqlite3
import tarfile
from contextlib import closing

import pytest

KEPT = "select id, first_seen, gone_at, reviewed_at from {} order by id"
VALUES = "select id, make, model, year, price, price_currency, distance, transmission from cars order by id"


@pytest.fixture
def old(workspace, released):
    shutil.rmtree(workspace.path / "kb")
    with tarfile.open(released.archive) as archive:
        archive.extractall(workspace.path, filter="data")
    assert workspace.rows("pragma user_version") == [{"user_version": 1}]
    return workspace


def history(workspace):
    return [workspace.rows(sql) for sql in (KEPT.format("cars"), KEPT.format("lamps"), "select * from changes")]


def crawl_all(workspace, released):
    return "".join(workspace.crawl(spider, start, kb=kb).stderr for spider, kb, start in released.CRAWLS)


def test_the_first_unchanged_night_logs_nothing(old, released, web):
    before, lamps = history(old), old.rows("select name, colour, maker, price from lamps order by id")
    assert len(before[0]) == 30 and len(before[2]) == 5 and sum(bool(row["gone_at"]) for row in before[0]) == 5
    web.pages = released.night(1)
    assert "repaired" not in crawl_all(old, released)
    assert history(old) == before
    assert old.rows("select name, colour, maker, price from lamps order by id") == lamps
    assert old.rows("select site from cars where model = 'Fit'") == [{"site": "board.test"}]
    assert len((old.path / "kb/cars/taught/examples.jsonl").read_text().splitlines()) <= 14


def test_a_stored_secret_is_hidden_and_its_search_goes_on(old, released, web):
    start, before = "http://www.gazette.test/", history(old)
    with closing(sqlite3.connect(old.path / "framecrawl.db")) as db, db:
        for table, column in (("cars", "start_url"), ("cars", "url"), ("runs", "start_url"), ("pages", "url")):
            db.execute(f"update {table} set {column} = ?1 || '?token=hush' where {column} = ?1", [start])
    web.pages = {f"{start}?token=hush": released.night(1)[start]}
    old.crawl("text_ads", f"{start}?token=hush")
    assert history(old) == before
    assert len(old.rows("select distinct start_url from runs where site = 'gazette.test'")) == 1
    assert "hush" not in str([old.rows(f"select * from {table}") for table in ("cars", "runs", "pages", "site_memory")])


def test_a_cut_on_the_first_night_is_logged(old, released, web):
    before = history(old)
    web.pages = released.night(1, cut=500)
    crawl_all(old, released)
    assert history(old)[:2] == before[:2]
    cuts = old.rows("select site, old, new from changes join cars on id = record_id order by changes.rowid")[5:]
    assert sorted(tuple(cut.values()) for cut in cuts) == [
        ("board.test", 3200, 3000),
        ("dealer.test", 3700, 3000),
        ("gazette.test", 3200, 3000),
        ("rows.test", 3200, 3000),
        ("table.test", 3200, 3000),
    ]


def test_a_watch_tells_nothing_of_the_upgrade_and_then_of_a_cut(old, released, web):
    assert len(old.lines("find", "kb/cars", "price=3200")) == 4
    old.run("watch", "kb/cars", "all", "", "--gone")
    printed = []
    for cut in (0, 500):
        web.pages = released.night(1, cut=cut)
        printed.append("".join(old.crawl(spider, start, kb=kb).stdout for spider, kb, start in released.CRAWLS))
    assert printed[0] == ""
    assert "Cheaper: " in printed[1]
    assert "New: " not in printed[1]


def test_pages_that_fail_on_the_first_night_lose_nothing(old, released, web):
    before, values = history(old), old.rows(VALUES)
    web.pages = {url: page for url, page in released.night(1).items() if "/ad/" not in url}
    for spider, kb, start in released.CRAWLS[:2]:
        old.crawl(spider, start, kb=kb, status=1)
    assert (history(old), old.rows(VALUES)) == (before, values)


def test_stored_ads_read_again_as_they_were(old):
    before, values, lamps = history(old), old.rows(VALUES), old.rows("select name, colour, price from lamps")
    for kb in ("kb/cars", "kb/lamps"):
        old.run("learn", kb)
        old.run("reextract", kb)
    assert (history(old), old.rows(VALUES)) == (before, values)
    assert old.rows("select name, colour, price from lamps") == lamps
    sources = {found["source"] for row in old.rows() for found in json.loads(row["evidence"]).values()}
    assert sources == {"correction", "facts", "card", "frames"}


def test_its_knowledge_bases_read_as_they_did(old, released):
    page = old.write("team.jsonl", [released.TEAM_PAGE])
    assert old.run("graph", "kb/team", page, "--format", "nt").stdout == (old.path / "team.nt").read_text()
    (camry,) = [line for line in old.lines("explain", "kb/cars", "2004 Toyota Camry") if line["field"] == "model"]
    assert {"companion", "hit"} <= {reason.split()[0] for reason, _ in camry["reasons"]}


def test_merging_it_leaves_it_as_it_is(old):
    before = (old.path / "framecrawl.db").read_bytes()
    old.run("merge", "framecrawl.db", "--db", "all.db")
    assert old.rows(VALUES, "all.db") == old.rows(VALUES)
    assert (old.path / "framecrawl.db").read_bytes() == before
