"""CPU time of each screen of the web page, on a small generated database and on a large one.

    python benchmarks/review_page.py [ROWS]

The ads of 12 sites arrive evenly over a year of daily runs. Over half are gone, and a third had their price cut.
"""

import random
import re
import shutil
import statistics
import sys
import time
from collections.abc import Callable
from contextlib import closing
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from flask.testing import FlaskClient
from werkzeug.test import TestResponse

from crawler.review.app import create_app
from crawler.store.database import Store, timestamp
from crawler.store.layout import content_of
from learner.core.hashing import digest
from learner.kb.folder import KnowledgeBase
from learner.read.ad import Ad, Sighting

SMALL, LARGE, SITES, DAYS, ROUNDS = 1000, 1_000_000, 12, 365, 5
ADS = [
    "2016 Toyota Corolla hatchback, automatic, 88,200 km, air con, two owners and a full service book. $15,490",
    "Ford Ranger ute 2015, manual, 4 door, 172,400 km. Tow bar, new tyres, sold with a roadworthy. $21,750 ono",
]
FILTERS = ["toyota", "stock777", "make=toyota transmission=automatic price<16000", "distance<60000mi&sort=price"]
SCREENS = ["", *(f"?q={text}" for text in FILTERS), "overview", "review", "new", "cheaper", "gone", "mark", "frames"]


def generate(kb: KnowledgeBase, db: Path, count: int) -> None:
    chance = random.Random(0)
    with closing(Store(db)) as store, store.writing():
        table = store.prepare(kb.name, kb.fields, kb.path)
        read = [
            {"source": "text", "url": ""} | content_of(Ad(Sighting(ad))) | table.layout.reading(kb.reader.read(ad)[0])
            for ad in ADS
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
                rows.append(row | {"gone_at": later if chance.random() < 0.6 and day < DAYS - 20 else None})
                if n % 3 == 0:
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


def measure(count: int) -> dict[str, tuple[float, float]]:
    with TemporaryDirectory() as folder:
        kb, db = Path(folder, "cars"), Path(folder, "ads.db")
        shutil.copytree(Path(__file__).parent.parent / "kb/cars", kb)
        generate(KnowledgeBase(kb), db, count)
        client = create_app([kb], db).test_client()
        times = {f"/{screen}": milliseconds(partial(client.get, f"/cars/{screen}")) for screen in SCREENS}
        return times | {"show and accept an ad": milliseconds(partial(accept_next, client))}


if __name__ == "__main__":
    rows = int(sys.argv[1]) if sys.argv[1:] else LARGE
    small, large = measure(SMALL), measure(rows)
    print(f"{'ms':56}{SMALL:>10,}{rows:>12,}   ratio   first time")
    for name, (first, usual) in large.items():
        print(f"{name:56}{small[name][1]:10.0f}{usual:12.0f}{usual / small[name][1]:8.1f}{first:13.0f}")
