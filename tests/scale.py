"""Times long crawls, large databases and workers on generated ads: python -m tests.scale crawl|nightly|workers."""

import argparse
import json
import os
import random
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from statistics import median

from crawler.addresses import record_id
from crawler.items import Listed
from crawler.store import queries
from crawler.store.database import Store, timestamp
from crawler.store.history import save
from crawler.store.links import link_pending
from learner.kb import KnowledgeBase
from tests.conftest import ROOT, UNTHROTTLED, Site

PER_PAGE = 25
CARS = ["Toyota Camry", "Honda Jazz", "Ford Focus", "Mazda 3", "Kia Rio", "Subaru Outback", "Nissan Navara"]
WORDS = "tidy serviced garaged tyres owner books tow bar alloys cruise rego inspection welcome reliable quiet".split()


def ad(number, cut=0):
    chance = random.Random(number)
    title = f"{chance.randrange(1998, 2024)} {chance.choice(CARS)}"
    facts = f"{chance.choice(['Auto', 'Manual'])}, {chance.randrange(9_000, 280_000):,} km"
    price = chance.randrange(20, 400) * 100 - cut * (number % 20 == 0)
    return title, f"{facts}, {' '.join(chance.choices(WORDS, k=50))}. Asking ${price:,}."


def page(body, links=8):
    menu = "".join(f'<li class="entry"><a href="/section/{n}">Section {n}</a></li>' for n in range(links))
    return (
        f'<html><body><nav><ul>{menu}</ul></nav><div class="main">{body}</div><footer>Since 1998</footer></body></html>'
    )


def detail(number, cut=0, links=8):
    return page("<h1>{}</h1><p>{}</p>".format(*ad(number, cut)), links)


class Board:
    """A site's pages, made as they are asked for."""

    def __init__(self, ads):
        self.ads, self.first, self.cut, self.times = ads, 0, 0, []

    def get(self, path, default):
        if path.startswith("/ad/"):
            self.times.append(time.monotonic())
            return detail(int(path[4:]), self.cut)
        if not (path[1:] or "0").isdigit():
            return default
        at = int(path[1:] or 0)
        numbers = range(self.first + at, self.first + min(at + PER_PAGE, self.ads))
        rows = "".join(f'<li class="row"><a href="/ad/{n}">{ad(n)[0]}</a></li>' for n in numbers)
        return page(f"<ul>{rows}</ul>" + f'<a rel="next" href="/{at + PER_PAGE}">Next</a>' * (at + PER_PAGE < self.ads))


def scrapy(*args, **options):
    """Wall seconds, CPU seconds and peak MB."""
    began = time.monotonic()
    process = subprocess.Popen([Path(sys.executable).with_name("scrapy"), *map(str, args)], cwd=ROOT, **options)
    _, status, usage = os.wait4(process.pid, 0)
    assert status == 0
    return time.monotonic() - began, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024


def crawl_into(db, site):
    places = ["-a", "kb=kb/cars", "-a", f"start={site.url}", "-a", f"db={db}"]
    return scrapy("crawl", "text_ads", *places, *UNTHROTTLED, "-s", "CONCURRENT_REQUESTS_PER_DOMAIN=8", "-L", "WARNING")


def crawl(folder, size):
    site, tenth = Site(board := Board(size := size or 100_000)), size // 10
    wall, cpu, peak = crawl_into(folder / "crawl.db", site)
    stored = queries.counts(Store(folder / "crawl.db").table("cars"), "")["listed"]
    rates = [tenth / (board.times[at + tenth - 1] - board.times[at]) for at in range(0, size, tenth)]
    print(f"{stored:,} ads in {wall:.0f} s ({cpu:.0f} s of CPU), {peak:.0f} MB at most")
    print("ads a second, by tenths:", *(f"{rate:.0f}" for rate in rates))


def fill(db, size):
    """A year of other sites' ads. Their values repeat, but their ids, texts and distances do not."""
    kb = KnowledgeBase(ROOT / "kb/cars")
    table = Store(db).prepare("cars", kb.fields)
    texts = ["\n".join(ad(number)) for number in range(1000)]
    readings = zip(texts, kb.reader.read_many(texts), strict=True)
    rows = [table.layout.row(Listed("", "text", "", "", "", text), units[0]) for text, units in readings]
    table.store.db.execute("pragma cache_size = -500000")
    for start in range(0, size, 20_000):
        batch = []
        for n in range(start, min(start + 20_000, size)):
            site, row = f"site{n % 12}.test", rows[n % 1000]
            place = {"site": site, "start_url": f"http://{site}/", "url": f"http://{site}/{n}"}
            own = {"id": record_id(site, None, n), "text": f"{row['text']} Lot {n}", "distance": n}
            batch.append(row | place | own)
        save(table, batch, timestamp(365 * (1 - start / size)))
    link_pending(table)
    table.store.close()


def nightly(folder, size):
    """3,000 ads a night, a tenth of them new, a tenth gone and a twentieth cheaper."""
    fill(folder / "full.db", size or 1_000_000)
    site, ratios = Site(board := Board(3000)), []
    for night in range(4):
        board.first, board.cut = 300 * night, 10 * night
        empty, full = (crawl_into(folder / name, site) for name in ("empty.db", "full.db"))
        print(f"night {night}: wall {empty[0]:.1f} s and {full[0]:.1f} s, CPU {empty[1]:.1f} s and {full[1]:.1f} s")
        ratios.append((full[0] / empty[0], full[1] / empty[1]))
    print("full over empty: wall {:.2f}, CPU {:.2f}".format(*map(median, zip(*ratios, strict=True))))
    table, week = Store(folder / "full.db").table("cars"), timestamp(7)
    asked = {queries.least_certain: [], queries.search: ["camry tow"], queries.runs: []}
    for query, given in (
        asked | {q: [week] for q in (queries.new, queries.cheaper, queries.gone, queries.counts)}
    ).items():
        began = time.process_time()
        query(table, *given)
        print(f"{query.__name__}: {1000 * (time.process_time() - began):.0f} ms of CPU")


def workers(folder, size):
    with (folder / "pages.jsonl").open("w") as file:
        for n in range(size or 20_000):
            print(json.dumps({"url": f"http://site{n // 5000}.test/{n}", "html": detail(n, links=400)}), file=file)
    seconds = {1: [], 2: []}
    for count in [1, 2] * 3:
        with (folder / f"{count}.out").open("w") as out:
            seconds[count].append(scrapy("extract", "kb/cars", folder / "pages.jsonl", "--workers", count, stdout=out))
    assert (folder / "1.out").read_bytes() == (folder / "2.out").read_bytes()
    for column, name in enumerate(["wall", "CPU"]):
        one, two = (median(run[column] for run in runs) for runs in seconds.values())
        print(f"{name}: {one:.1f} s on one worker, {two:.1f} s on two: {one / two:.2f}x")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("what", choices=["crawl", "nightly", "workers"])
    parser.add_argument("--size", type=int, help="ads, stored rows or pages")
    options, scratch = parser.parse_args(), Path(tempfile.mkdtemp())
    try:
        globals()[options.what](scratch, options.size)
    finally:
        shutil.rmtree(scratch)
