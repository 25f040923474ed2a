"""What the web's specifications and Scrapy's own settings promise."""

import os
import shutil
import sqlite3
import time
import zlib
from urllib.parse import quote

import pytest

from crawler.store.database import Store
from learner.core.errors import UserError

CARS = ["2004 Toyota Camry", "2011 Honda Jazz", "2008 Ford Focus"]
QUIET = ["-L", "WARNING"]


def board(count=3, href="/ad/{}", head=""):
    pages = {
        f"/ad/{n}": f"<h1>{CARS[n % 3]}</h1><p>Lot {n} is tidy and suits a family. Asking ${3000 + n:,}.</p>"
        for n in range(count)
    }
    links = "".join(f"<li><a href='{href.format(n)}'>{CARS[n % 3]}, lot {n}</a>" for n in range(count))
    return pages | {"/": f"<html><head>{head}</head><body><ul>{links}</ul></body></html>"}


def prices(workspace):
    return [row["price"] for row in workspace.rows("select price from cars order by price")]


def declare(workspace, settings):
    with (workspace.path / "kb/cars/domain.toml").open("a") as domain:
        domain.write(f"\n[[sites]]\n{settings}\n")


def test_robots_txt_is_read_as_rfc_9309_says(workspace, serve):
    def hang_up(handler):
        handler.close_connection = True

    keeper = serve({"/rules": "User-agent: *\nDisallow: /"})
    unreachable = serve(board() | {"/robots.txt": hang_up})
    moved = serve(board() | {"/robots.txt": (301, {"Location": keeper.url + "rules"}, "")})
    for_others = serve(board() | {"/robots.txt": "User-agent: crawler\nDisallow: /"})
    said = workspace.crawl("text_ads", unreachable.url, moved.url, for_others.url, extra=QUIET, status=1).stderr
    assert ["unreachable" in said, "Forbidden by robots.txt" in said, len(said.splitlines())] == [True, True, 2]
    assert set(unreachable.requests + moved.requests) == {"/robots.txt"}
    assert {row["start_url"] for row in workspace.rows()} == {for_others.url}


@pytest.mark.parametrize("refusal", [(403, {}, "<p>Checking your browser</p>"), (429, {"Retry-After": 9000}, "")])
def test_nothing_that_was_queued_goes_out_after_a_refusal(workspace, serve, refusal):
    site = serve(dict.fromkeys(board(30), refusal) | {"/": board(30)["/"]})
    workspace.crawl("text_ads", site.url, extra=["-s", "DOWNLOAD_DELAY=0.5"], status=1)
    assert len(site.requests) <= 4


def test_a_retry_after_date_counts_from_the_responses_own(workspace, serve):
    times = []

    def busy(handler):
        times.append(time.monotonic())
        if len(times) > 1:
            return board()["/"]
        dates = "Date: Mon, 01 Jan 2001 00:00:00 GMT\r\nRetry-After: Mon, 01 Jan 2001 00:00:02 GMT"
        handler.wfile.write(f"HTTP/1.1 503 Busy\r\n{dates}\r\nContent-Length: 0\r\n\r\n".encode())

    workspace.crawl("text_ads", serve(board() | {"/": busy}).url)
    assert times[1] - times[0] > 1.9


def test_pages_are_read_as_a_browser_reads_them(workspace, web):
    legacy = board(href="/ad/{}?город=Тверь")["/"].encode("cp1251")
    query = f"?{quote('город', encoding='cp1251')}={quote('Тверь', encoding='cp1251')}"
    sites = {
        "xn--bcher-kva.test": board(href="http://bücher.test/ad/{}"),
        "refresh.test": board(head="<meta http-equiv=refresh content='30; url=/timeout'>"),
        "base.test": board(href="{}", head="<img src=pixel.gif><base href='/ad/'>"),
        "legacy.test": {path + query: page for path, page in board().items()}
        | {"/": (200, {"Content-Type": "text/html; charset=windows-1251"}, legacy)},
    }
    web.pages = {f"http://{host}{path}": page for host, pages in sites.items() for path, page in pages.items()}
    workspace.crawl("text_ads", "http://bücher.test/", *(f"http://{host}/" for host in list(sites)[1:]))
    assert prices(workspace) == sorted([3000, 3001, 3002] * 4)


def test_a_job_is_resumed_without_its_pages_being_fetched_again(workspace, serve):
    site, job = serve(board(60)), ["-s", "JOBDIR=job"]
    workspace.crawl("text_ads", site.url, extra=[*job, "-s", "CLOSESPIDER_PAGECOUNT=15"])
    read = len(workspace.rows("select * from cars where price"))
    site.requests.clear()
    workspace.crawl("text_ads", site.url, extra=job)
    assert prices(workspace) == list(range(3000, 3060))
    assert 0 < read < 60 and len(site.requests) == 2 + 60 - read


def test_scrapys_cache_answers_a_second_crawl(workspace, serve):
    site = serve({path: (200, {"ETag": '"1"'}, page) for path, page in board().items()})
    for _ in range(2):
        site.requests.clear()
        workspace.crawl("text_ads", site.url, extra=["-s", "HTTPCACHE_ENABLED=1"])
    assert not site.requests and prices(workspace) == [3000, 3001, 3002]


def test_a_pipeline_that_is_added_to_the_settings_gets_every_row(workspace, serve, monkeypatch):
    own = "class Own:\n    def process_item(self, item):\n        print(item['price'])\n        return item\n"
    workspace.write("own.py", f"from crawler.settings import *\nITEM_PIPELINES['own.Own'] = 100\n{own}")
    monkeypatch.setenv("SCRAPY_SETTINGS_MODULE", "own")
    printed = workspace.crawl("text_ads", serve(board()).url).stdout
    assert sorted(map(int, printed.split())) == prices(workspace) == [3000, 3001, 3002]


def test_scrapyd_may_name_a_version(workspace, serve):
    workspace.crawl("text_ads", serve(board()).url, extra=["-a", "_version=r7", "-a", "_job=1"])
    assert len(workspace.rows()) == 3


def test_a_restored_backup_lets_readers_be(workspace, serve):
    site = serve(board())
    workspace.crawl("text_ads", site.url)
    workspace.rows(f"vacuum into '{workspace.path / 'copy.db'}'")
    workspace.crawl("text_ads", site.url, extra=["-a", "db=copy.db"])
    assert workspace.rows("pragma journal_mode", "copy.db") == [{"journal_mode": "wal"}]


def test_a_database_in_a_read_only_folder_is_read_without_a_file_beside_it(workspace, serve, monkeypatch):
    workspace.crawl("text_ads", serve(board()).url)
    (folder := workspace.path / "read only").mkdir()
    Store(workspace.path / "framecrawl.db").close()
    shutil.copy(workspace.path / "framecrawl.db", folder)
    monkeypatch.setattr(os, "access", lambda path, mode: False)  # No permission holds root back.
    store = Store(folder / "framecrawl.db", must_exist=True)
    assert len(store.table("cars").where("true")) == 3
    assert [path.name for path in folder.iterdir()] == ["framecrawl.db"]


def test_an_old_sqlite_is_named(tmp_path, monkeypatch):
    monkeypatch.setattr(sqlite3, "sqlite_version_info", (3, 31, 1))
    with pytest.raises(UserError, match=r"needs SQLite 3\.35"):
        Store(tmp_path / "any.db")


@pytest.mark.parametrize("place", ["card", "page"])
def test_an_oversized_ad_costs_no_other(workspace, serve, place):
    pages, huge = board(15), "word " * 250_000
    if place == "card":
        card = "<div class=card><h3><a href=/ad/{}>{}</a></h3><p>Seller says {}</p></div>"
        pages["/"] = "".join(
            card.format(n, CARS[n % 3], huge if n == 4 else "it is a very tidy car") for n in range(15)
        )
    else:
        pages["/ad/4"] += f"<p>{huge}</p>"
    assert "too long" in workspace.crawl("text_ads", serve(pages).url, status=1).stderr
    assert list(filter(None, prices(workspace))) == [3000 + n for n in range(15) if n != 4]


def test_a_sites_headers_cookies_and_proxy_go_to_it_alone(workspace, serve, monkeypatch):
    def guarded(page):
        return lambda h: page if (h.headers["X-Key"], h.headers["Cookie"]) == ("k3y-v4l", "member=c00kie") else 403

    elsewhere = []
    other = serve(board() | {"/x": lambda handler: elsewhere.append(str(handler.headers)) or 404})
    pages = {f"http://club.test{path}": guarded(page) for path, page in board().items()}
    proxy = serve(pages)
    secrets = 'headers = { X-Key = "${KEY}" }\ncookies = { member = "${MEMBER}" }'
    declare(workspace, f'url = "http://club.test/"\nproxy = "{proxy.url}"\n{secrets}')
    declare(workspace, f'url = "{other.url}"')
    monkeypatch.setenv("KEY", "k3y-v4l")
    assert "environment variable MEMBER" in workspace.crawl("text_ads", status=1).stderr
    monkeypatch.setenv("MEMBER", "c00kie")
    proxy.pages["http://club.test/ad/2"] = (302, {"Location": other.url + "x"}, "")
    log = workspace.crawl("text_ads", extra=["-L", "DEBUG"], status=1).stderr
    assert prices(workspace) == [None, 3000, 3000, 3001, 3001, 3002]
    everything = log + str(elsewhere) + str([path.read_bytes() for path in workspace.path.glob("framecrawl.db*")])
    assert elsewhere and "k3y-v4l" not in everything and "c00kie" not in everything


def test_a_page_template_reaches_what_no_link_does(workspace, serve):
    ads = [f"<p>{CARS[n % 3]}, a tidy car, ${3000 + n:,}</p>" for n in range(9)]
    site = serve({"/": "".join(ads[:3]), "/list-2.html": "".join(ads[3:6]), "/list-3.html": "".join(ads[6:])})
    declare(workspace, f'url = "{site.url}"\npages = "/list-{{page}}.html"')
    assert workspace.crawl("text_ads", extra=QUIET).stderr == ""
    assert prices(workspace) == list(range(3000, 3009))


@pytest.mark.parametrize("address", ["/more?sort=1&batch={}", "/rest/{}/", None])
def test_a_more_button_leads_on_by_its_own_address_or_the_run_says_that_it_saw_a_part(workspace, serve, address):
    def cards(start):
        card = "<article class=card><h2><a href=/ad/{}>{}</a></h2><b class=price>${:,}</b></article>"
        return "".join(card.format(n, CARS[n % 3], 3000 + n) for n in range(start, min(start + 10, 24)))

    first = f"<main>{cards(0)}</main><button hx-get='{(address or '/').format(2)}'>Load more</button>"
    site = serve(board(24) | {(address or "/").format(n + 1): cards(10 * n) for n in (1, 2)} | {"/": first})
    said = [workspace.crawl("text_ads", site.url, extra=QUIET).stderr for _ in range(2)]
    assert prices(workspace) == list(range(3000, 3024 if address else 3010))
    assert ("saw only the first page" in said[0]) == ("saw only" in workspace.run("status").stdout) == (not address)
    assert not said[1]


@pytest.mark.parametrize(("written", "secret"), [("hush", "hush"), ("${KEY}", "hush"), ("${KEY}", "s3cr%2Bt-k3y")])
def test_a_secret_in_the_query_is_neither_stored_nor_logged(workspace, serve, monkeypatch, written, secret):
    def listing(*lots):
        cards = (f"<li><a href='/ad/{n}?token={secret}'>{CARS[n % 3]}, lot {n}</a>" for n in lots)
        return f"<h1>6 cars</h1><ul>{''.join(cards)}</ul><button>Next</button>"

    pages = {f"{path}?token={secret}": page for path, page in board(6).items()}
    site = serve(pages | {f"/?token={secret}": listing(0, 1, 2), f"/?token={secret}&page=2": listing(3, 4, 5)})
    declare(workspace, f'url = "{site.url}?token={written}"')
    monkeypatch.setenv("KEY", secret)
    said = workspace.crawl("text_ads", extra=["-L", "DEBUG", "-o", "feed.csv"]).stderr
    site.pages[f"/?token={secret}&page=2"] = listing(3, 4)
    said += workspace.crawl("text_ads", extra=["-L", "DEBUG"]).stderr + workspace.run("status").stdout
    assert prices(workspace) == list(range(3000, 3006)) and not workspace.rows("select * from cars where gone_at")
    kept = [zlib.decompress(page["body"]) for page in workspace.rows("select body from pages")]
    files = [path.read_bytes() for path in workspace.path.glob("f*.*")]
    assert kept and "token=hidden-" in said and secret[:4] not in f"{said}{kept}{files}"


def test_a_token_stays_out_of_a_new_domain(workspace, serve, monkeypatch):
    table = "<table><tr><th>Hotel<th>Rooms" + "".join(f"<tr><td>Hotel {c}<td>{ord(c)}" for c in "ABCD")
    site = serve({"/?city=Faro&api_token=hush": table})
    workspace.crawl("tabular", site.url + "?city=Faro&api_token=hush", kb="kb/hotels")
    assert not any(b"hush" in path.read_bytes() for path in workspace.path.glob("kb/hotels/**/*.*"))
    monkeypatch.setenv(f"FRAMECRAWL_127_0_0_1_{site.server.server_port}_API_TOKEN", "hush")
    workspace.crawl("tabular", kb="kb/hotels")
    assert len(workspace.rows("select * from hotels where gone_at is null")) == 4
