"""CPU time of the web page, `find`, `watch` and `add`, at the usual size and at a larger one.

    python -m benchmarks.review_page [ROWS]

The ads of 12 sites arrive evenly over a year of daily runs. Over half are gone, and a third had their price cut.
`add` reads no database, so it gets a card on its page for every 200 rows. Commands include their start-up.
"""

import io
import random
import re
import shutil
import statistics
import sys
import time
from collections.abc import Callable
from contextlib import closing, redirect_stdout
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from flask.testing import FlaskClient
from werkzeug.test import TestResponse

from benchmarks import generated
from benchmarks.timing import UNTHROTTLED, framecrawl
from crawler.review.app import create_app
from crawler.store.database import Store, timestamp
from crawler.store.layout import content_of
from crawler.watches.saved import Watch
from crawler.watches.serving import Watching
from learner.core.hashing import digest
from learner.kb.folder import KnowledgeBase
from learner.read.ad import Ad, Sighting

SMALL, LARGE, SITES, DAYS, ROUNDS = 10_000, 100_000, 12, 365, 5
KINDS_OF_AD, TOWNS, ROWS_A_CARD, WATCHES = 2000, 3000, 200, 10
NARROW = "make=toyota transmission=automatic price<16000"
FILTERS = ["toyota", "stock777", NARROW, "distance<60000mi&sort=price"]
COMMANDS = [
    ["version"],
    ["find", "cars", NARROW, "--limit", "30"],
    ["find", "cars", "tow", "--sort", "price", "--limit", "30"],
    ["find", "cars"],
    ["find", "cars", "--output", "all.csv"],
    ["find", "cars", "--output", "all.xlsx"],
    ["watch", "cars", "first", NARROW],
]
SCREENS = ["", *(f"?q={text}" for text in FILTERS), "overview", "review", "new", "cheaper", "gone", "mark", "frames"]


def generate(kb: KnowledgeBase, db: Path, count: int) -> None:
    chance = random.Random(0)
    with closing(Store(db)) as store, store.writing():
        table = store.prepare(kb.name, kb.fields, kb.path)
        ads = ["\n".join(generated.ad(n)) for n in range(KINDS_OF_AD)]
        read = [
            {"source": "text", "url": ""} | content_of(Ad(Sighting(ad))) | table.layout.reading(records[0])
            for ad, records in zip(ads, kb.reader.read_many(ads), strict=True)
        ]
        places = [{"site": f"site{n}.test", "start_url": f"http://site{n}.test/"} for n in range(SITES)]
        for day in range(DAYS):
            at, later = timestamp(DAYS - day - 0.5), timestamp(max(DAYS - day - 20, 0))
            rows, cuts = [], []
            for n in range(count * day // DAYS, count * (day + 1) // DAYS):
                row: dict[str, Any] = (
                    read[n % len(read)] | places[n % SITES] | {"id": digest(n), "certainty": chance.random()}
                )
                row |= {"text": f"{row['text']} stock{n}", "first_seen": at, "last_seen": later}
                row |= {"location": f"Town {chance.randrange(TOWNS)}", "url": f"{row['start_url']}{n}"}
                rows.append(row | {"gone_at": later if chance.random() < 0.6 and day < DAYS - 20 else None})
                if n % 3 == 0 and row["price"]:
                    cut = {"field": "price", "old": row["price"] + 500, "new": row["price"], "at": later}
                    cuts.append({"domain": table.name, "record_id": row["id"]} | cut)
            store.insert(table.name, rows)
            store.insert("changes", cuts)
            run = {"domain": table.name, "started_at": at, "finished_at": at, "pages": 1, "records": count // SITES}
            store.insert("runs", [run | place | {"coverage": {"make": 1}, "notes": []} for place in places])


def accept_next(client: FlaskClient) -> TestResponse:
    page = client.get("/cars/review").text
    action, version = re.findall(r'(?:action="(?=/cars/ads)|name="version" value=")([^"]+)', page)
    return client.post(action, data={"version": version}, headers={"Origin": "http://localhost"})


def milliseconds(request: Callable[[], TestResponse]) -> tuple[float, float]:
    """The first time, and the median. Slow counts are kept until the database changes."""
    times = []
    for _ in range(ROUNDS):
        start = time.process_time()
        assert request().status_code in (200, 303)
        times.append(time.process_time() - start)
    return 1000 * times[0], 1000 * statistics.median(times)


class Cards(generated.Site):
    def html(self, path: str) -> str:
        return generated.page(generated.cards(range(self.size))) if path == "/" else super().html(path)


def command(folder: Path, *arguments: str) -> tuple[float, float]:
    times = [1000 * framecrawl(*arguments, folder=folder).cpu for _ in range(3)]
    return times[0], statistics.median(times)


def serve_watches(kb: Path, db: Path) -> tuple[float, float]:
    """First with a week's events to judge and print, then with none."""
    with closing(Store(db)) as store, redirect_stdout(io.TextIOWrapper(io.BytesIO())):
        watching, times = Watching.of(KnowledgeBase(kb), store, db), []
        for n in range(WATCHES):
            watching.file.save(kb.name, f"watch {n}", Watch(f"toyota price<{5000 + 1000 * n}"))
        watching.begin(timestamp(7))
        for _ in range(2):
            start = time.process_time()
            assert not watching.serve()
            times.append(1000 * (time.process_time() - start))
    return times[0], times[1]


def measure(count: int) -> dict[str, tuple[float, float]]:
    with TemporaryDirectory() as folder:
        kb, db = Path(folder, "cars"), Path(folder, "framecrawl.db")
        shutil.copytree(Path(__file__).parent.parent / "kb/cars", kb)
        generate(KnowledgeBase(kb), db, count)
        client = create_app([kb], db).test_client()
        times = {f"/{screen}": milliseconds(partial(client.get, f"/cars/{screen}")) for screen in SCREENS}
        times["show and accept an ad"] = milliseconds(partial(accept_next, client))
        times[f"serve {WATCHES} watches"] = serve_watches(kb, db)
        times |= {" ".join(words): command(Path(folder), *words) for words in COMMANDS}
        return times | {"add": command(Path(folder), "add", "cars", Cards(count // ROWS_A_CARD).url, *UNTHROTTLED)}


if __name__ == "__main__":
    rows = int(sys.argv[1]) if sys.argv[1:] else LARGE
    small, large = measure(SMALL), measure(rows)
    print(f"{'ms':70}{SMALL:>10,}{rows:>12,}   ratio   first time")
    for name, (first, usual) in large.items():
        print(f"{name:70}{small[name][1]:10.0f}{usual:12.0f}{usual / small[name][1]:8.1f}{first:13.0f}")
