"""Measures a long crawl, a large database, and workers, on generated ads."""

import argparse
import json
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

from benchmarks import generated
from benchmarks.timing import Cost, crawl, framecrawl
from crawler.store import queries
from crawler.store.database import Store, timestamp
from crawler.store.history import save
from crawler.store.identity import record_id
from crawler.store.layout import content_of
from crawler.store.links import link_pending
from learner.kb.folder import KnowledgeBase
from learner.read.ad import Ad, Sighting

SAVED_TOGETHER = 20_000


def long_crawl(folder: Path, size: int = 100_000) -> None:
    site, tenth = generated.Site(size), size // 10
    cost = crawl("text_ads", site.url, folder)
    stored = queries.counts(Store(folder / "framecrawl.db").table("cars"), "")["listed"]
    rates = [tenth / (site.ad_times[at + tenth - 1] - site.ad_times[at]) for at in range(0, size, tenth)]
    print(f"{stored:,} ads in {cost.wall:.0f} s ({cost.cpu:.0f} s of CPU), {cost.megabytes:.0f} MB at most")
    print("ads a second, by tenths:", *(f"{rate:.0f}" for rate in rates))


def long_table(folder: Path, size: int = 100_000) -> None:
    site = generated.Site(size, tabular=True)
    for night in ("first", "second"):
        cost = crawl("tabular", site.url, folder)
        print(f"{night} night: {size:,} rows in {cost.wall:.0f} s ({cost.cpu:.0f} s of CPU), {cost.megabytes:.0f} MB")


def fill(folder: Path, db: str, size: int) -> None:
    """A year of other sites' ads. Their values repeat, but their ids, texts and distances do not."""
    kb = KnowledgeBase(folder / "kb/cars")
    table = Store(folder / db).prepare("cars", kb.fields)
    texts = ["\n".join(generated.ad(number)) for number in range(1000)]
    rows = [
        {"source": "text"} | content_of(Ad(Sighting(text))) | table.layout.reading(kb.reader.read(text)[0])
        for text in texts
    ]
    table.store.db.execute("pragma cache_size = -500000")
    for start in range(0, size, SAVED_TOGETHER):
        batch = []
        for n in range(start, min(start + SAVED_TOGETHER, size)):
            site, row = f"site{n % 12}.test", rows[n % 1000]
            place = {"site": site, "start_url": f"http://{site}/", "url": f"http://{site}/{n}"}
            own = {"id": record_id(site, None, n), "text": f"{row['text']} Lot {n}", "distance": n}
            batch.append(row | place | own)
        save(table, batch, timestamp(365 * (1 - start / size)))
    link_pending(table)
    table.store.close()


def nightly(folder: Path, size: int = 1_000_000) -> None:
    """3,000 ads a night, a tenth of them new, a tenth gone and a twentieth cheaper."""
    fill(folder, "full.db", size)
    site, ratios = generated.Site(3000), []
    for night in range(4):
        site.first, site.cut = 300 * night, 10 * night
        empty, full = (crawl("text_ads", site.url, folder, db) for db in ("empty.db", "full.db"))
        print(f"night {night}: {empty.wall:.1f} s on an empty database, {full.wall:.1f} s on the full one")
        ratios.append(full.wall / empty.wall)
    print(f"full over empty: {median(ratios):.2f}x")


def workers(folder: Path, size: int = 20_000) -> None:
    with (folder / "pages.jsonl").open("w") as file:
        for n in range(size):
            page = {"url": f"http://site{n // 5000}.test/{n}", "html": generated.detail(n, links=400)}
            print(json.dumps(page), file=file)
    costs: dict[int, list[Cost]] = {1: [], 2: []}
    for count in [1, 2] * 3:
        arguments = ["extract", "kb/cars", "pages.jsonl", "--workers", count]
        costs[count].append(framecrawl(*arguments, folder=folder, output=f"{count}.out"))
    if (folder / "1.out").read_bytes() != (folder / "2.out").read_bytes():
        raise SystemExit("one worker and two gave different output")
    one, two = (median(cost.wall for cost in runs) for runs in costs.values())
    print(f"{one:.1f} s on one worker, {two:.1f} s on two: {one / two:.2f}x")


def main() -> None:
    measures = {"crawl": long_crawl, "table": long_table, "nightly": nightly, "workers": workers}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("what", choices=measures)
    parser.add_argument("--size", type=int, help="ads, stored rows or pages")
    options = parser.parse_args()
    with TemporaryDirectory() as scratch:
        framecrawl("init", ".", folder=Path(scratch))
        measures[options.what](Path(scratch), *([options.size] if options.size else []))


if __name__ == "__main__":
    main()
