import csv
import json
import subprocess
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import openpyxl
import pytest

TOKEN = "s3cr3tt0k3n"
FAST = ["-s", "DOWNLOAD_DELAY=0", "-s", "AUTOTHROTTLE_ENABLED=0"]
STOCK = {
    "camry": ("2004 Toyota Camry, automatic, 181,234 km", 3500),
    "hilux": ("2012 Toyota Hilux, manual, 150,321 km", 9500),
    "jazz": ("2011 Honda Jazz, manual, 96,412 km", 7200),
    "focus": ("2009 Ford Focus, manual, 120,777 km", 2900),
}
YARIS = ("2010 Toyota Yaris, automatic, 88,123 km", 5200)


class Receiver:
    """A loopback webhook. `status` is its answer, and while `stalls`, it gives none."""

    def __init__(self):
        self.messages, self.status, self.stalls, self.reached = [], 200, False, threading.Event()
        receiver = self

        class Handler(BaseHTTPRequestHandler):
            def do_POST(self):
                message = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
                receiver.reached.set()
                if receiver.stalls:
                    self.rfile.read()
                    return
                receiver.messages += [message["message"]] * (receiver.status == 200)
                self.send_response(receiver.status)
                self.end_headers()

            def log_message(self, *args):
                pass

        self.server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        self.url = f"json://127.0.0.1:{self.server.server_port}/{TOKEN}"
        threading.Thread(target=self.server.serve_forever, args=(0.02,), daemon=True).start()

    def take(self):
        taken, self.messages = self.messages, []
        return taken


@pytest.fixture
def receivers():
    made = [Receiver(), Receiver()]
    yield made
    for each in made:
        each.server.shutdown()
        each.server.server_close()


@pytest.fixture
def receiver(receivers):
    return receivers[0]


def pages_of(ads):
    def priced(price):
        return f"${price:,}" if price else "Price on application"

    cards = "".join(
        f'<li class="ad"><img src="/{key}.jpg"><h2><a href="/ad/{key}">{text}</a></h2>'
        f'<p class="price">{priced(price)}</li>'
        for key, (text, price) in ads.items()
    )
    own = {f"/ad/{key}": f"<h1>{text}</h1><p>{text}. {priced(price)}</p>" for key, (text, price) in ads.items()}
    return {"/": f"<h1>Cars</h1><ul>{cards}</ul>", **own}


@pytest.fixture
def site(serve):
    site = serve(pages_of(STOCK))

    def show(ads):
        site.pages.clear()
        site.pages.update(pages_of(ads))

    site.show = show
    return site


def watch(workspace, *arguments):
    workspace.run("watch", "kb/cars", "cheap", "make=toyota price<8000", *arguments)


def crawling(workspace, site):
    command = workspace.command("crawl", "text_ads", "-a", "kb=kb/cars", "-a", f"start={site.url}", *FAST)
    return subprocess.Popen(command, cwd=workspace.path, stderr=subprocess.DEVNULL)


def test_a_watch_tells_once_of_what_is_new_cut_and_gone(workspace, site, receiver):
    watch(workspace, "--notify", receiver.url, "--gone")
    workspace.crawl("text_ads", site.url)
    assert receiver.take() == []

    ads = STOCK | {"yaris": YARIS, "hilux": (STOCK["hilux"][0], 7900), "jazz": (STOCK["jazz"][0], 6000)}
    site.show(ads)
    workspace.crawl("text_ads", site.url)
    new, cut = receiver.take()
    assert new.startswith(f"New: {YARIS[0]}")
    assert all(part in new for part in ("5,200", "88,123 km", f"{site.url}ad/yaris"))
    assert f"Picture: {site.url}yaris.jpg" in new
    assert cut.startswith("Cheaper: 2012 Toyota Hilux")
    assert "7,900, was " in cut
    assert "9,500" in cut
    assert not [path for path in site.requests if path.endswith(".jpg")]

    site.show(ads := ads | {"yaris": (YARIS[0], 5400), "camry": (STOCK["camry"][0], None)})
    workspace.crawl("text_ads", site.url)
    assert receiver.take() == []

    del ads["hilux"]
    site.show(ads | {"camry": (STOCK["camry"][0], 3300)})
    workspace.crawl("text_ads", site.url)
    cut, gone = receiver.take()
    assert "3,300, was " in cut
    assert gone.startswith("Gone: 2012 Toyota Hilux")


def test_an_outage_fails_the_run_and_the_next_delivers_without_repeats_or_leaks(workspace, site, receivers):
    down, up = receivers
    watch(workspace, "--notify", down.url, "--notify", up.url)
    workspace.crawl("text_ads", site.url)
    site.show(STOCK | {"yaris": YARIS})
    down.status = 503
    failed = workspace.crawl("text_ads", site.url, extra=["-L", "WARNING"], status=1).stderr
    assert failed == "error: watch cheap: cannot deliver to json://…: HTTP 503. The next crawl tries again\n"
    down.status = 200
    log = workspace.crawl("text_ads", site.url, extra=["-L", "DEBUG"]).stderr
    workspace.crawl("text_ads", site.url)
    assert (len(down.messages), len(up.messages)) == (1, 1)
    assert TOKEN not in log + workspace.run("watch").stdout
    (holder,) = [path for path in workspace.path.rglob("*") if path.is_file() and TOKEN.encode() in path.read_bytes()]
    assert (holder.name, holder.stat().st_mode & 0o777) == ("framecrawl.db.watches.toml", 0o600)


def test_a_kill_during_delivery_loses_nothing_and_overlapping_runs_tell_once(workspace, site, receiver):
    watch(workspace, "--notify", receiver.url)
    workspace.crawl("text_ads", site.url)
    site.show(STOCK | {"yaris": YARIS})
    receiver.stalls = True
    with crawling(workspace, site) as run:
        assert receiver.reached.wait(120)
        run.kill()
    receiver.stalls = False
    site.show(STOCK | {"yaris": YARIS, "echo": ("2003 Toyota Echo, manual, 201,555 km", 1900)})
    assert [run.wait(120) for run in [crawling(workspace, site) for _ in range(3)]] == [0, 0, 0]
    assert [message.split(",")[0] for message in receiver.messages] == [
        "New: 2010 Toyota Yaris",
        "New: 2003 Toyota Echo",
    ]


def test_twins_count_once_and_many_ads_are_printed_as_a_digest(workspace, site, serve):
    other = serve(pages_of({key: (text.replace(" 20", " 19"), price) for key, (text, price) in STOCK.items()}))
    watch(workspace)
    assert workspace.crawl("text_ads", site.url, other.url).stdout == ""
    more = {f"echo{n}": (f"200{n} Toyota Echo, manual, 20{n},555 km", 2000 + n) for n in range(4)}
    site.show(STOCK | more | {"yaris": YARIS})
    other.pages.update(pages_of(STOCK | {"yaris": (YARIS[0], 4900)}))
    printed = workspace.crawl("text_ads", site.url, other.url).stdout
    assert printed.startswith("cheap: 5 ads\n")
    assert printed.count("New: 2010 Toyota Yaris") == 1
    assert f"{other.url}ad/yaris\nAlso at {site.url}ad/yaris" in printed


def test_an_ad_that_matches_only_since_it_is_read_otherwise_is_no_news(workspace, site):
    watch(workspace)
    workspace.crawl("text_ads", site.url)
    site.show(STOCK | {"odd": ("2010 Yoda, automatic, 88,123 km", 5200)})
    assert workspace.crawl("text_ads", site.url).stdout == ""
    workspace.write(
        "kb/cars/own-frames.txt", 'frame("make", subframes=[subframe(style=word, value="Toyota", instances=["yoda"])])'
    )
    assert workspace.crawl("text_ads", site.url).stdout == ""
    assert len(workspace.lines("find", "kb/cars", "make=toyota price<8000")) == 2


def test_watches_are_listed_tested_and_removed(workspace, receiver):
    watch(workspace, "--notify", receiver.url)
    listed = {"domain": "cars", "name": "cheap", "filter": "make=toyota price<8000", "gone": False}
    assert workspace.lines("watch") == [listed | {"notify": ["json://…"]}]
    workspace.run("watch", "kb/cars", "cheap", "--test")
    assert receiver.take() == ["Test: no ad matches yet"]
    assert "did you mean price?" in workspace.run("watch", "kb/cars", "b", "prise<1", status=1).stderr
    assert TOKEN not in workspace.run("watch", "kb/cars", "b", "", "--notify", f"nope://{TOKEN}", status=1).stderr
    workspace.run("watch", "kb/cars", "cheap", "--remove")
    assert workspace.lines("watch", "kb/cars") == []
    assert not (workspace.path / "framecrawl.db").exists()


def test_find_sorts_and_writes_no_formula(workspace, site):
    site.show(STOCK | {"odd": ("=1+1 Toyota Echo, 240,000 km", 1000)})
    workspace.crawl("text_ads", site.url)
    rows = workspace.lines("find", "kb/cars", "make=toyota", "distance<113000mi", "--sort", "price", "--reverse")
    assert [(row["model"], row["price"]) for row in rows] == [("Hilux", 9500), ("Camry", 3500)]
    assert len(workspace.lines("find", "kb/cars", "--limit", 9, "toyota", "-echo")) == 2
    assert not [column for column in rows[0] if column.startswith("_")]
    for name in ("echo.csv", "echo.xlsx"):
        workspace.run("find", "kb/cars", "echo", "--output", name)
    (row,) = csv.DictReader((workspace.path / "echo.csv").read_text("utf-8-sig").splitlines(True))
    assert (row["title"][:5], row["price"]) == ("'=1+1", "1000")
    header, cells = openpyxl.load_workbook(workspace.path / "echo.xlsx").active.rows
    sheet = {name.value: (cell.data_type, cell.value) for name, cell in zip(header, cells, strict=True)}
    assert (sheet["title"], sheet["price"]) == (("s", "=1+1 Toyota Echo, 240,000 km"), ("n", 1000))
