"""Times every feature through every interface, on generated input of the usual size and of ten times that."""

import argparse
import csv
import json
import re
import subprocess
import sys
import time
from collections.abc import Iterable, Iterator
from functools import partial
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from urllib.request import ProxyHandler, build_opener

import psutil

from benchmarks import generated
from benchmarks.timing import FRAMECRAWL, Cost, crawl, framecrawl, measure

USUAL = 1000  # Ads or rows. There are a fifth as many pages.
ONTOLOGY = """@prefix : <http://bench.example/#> . @prefix owl: <http://www.w3.org/2002/07/owl#> .
:Car a owl:Class ."""
IN_PYTHON = """import sys
from learner import api
kb, documents = api.KnowledgeBase(sys.argv[2], must_exist=False), api.read_documents(sys.argv[3:])
result = getattr(api, sys.argv[1])(kb, documents)
if sys.argv[1] == "extract":
    sum(1 for _ in result)
"""


def write_inputs(folder: Path, size: int) -> None:
    def write(name: str, lines: Iterable[dict[str, object]]) -> None:
        with (folder / name).open("w") as file:
            file.writelines(json.dumps(line) + "\n" for line in lines)

    def text(number: int) -> dict[str, object]:
        return {"text": "\n".join(generated.ad(number))}

    def labels(number: int, *names: str) -> dict[str, object]:
        return {"fields": {name.lower(): generated.facts(number)[name] for name in names}}

    def detail(number: int) -> dict[str, object]:
        return {"url": f"http://a.example/ad/{number}", "html": generated.detail(number, links=300, with_facts=True)}

    def listing(number: int) -> dict[str, object]:
        html = generated.page(generated.cards(range(25 * number, 25 * number + 25)), links=300)
        return {"url": f"http://a.example/?page={number}", "html": html}

    write("ads.jsonl", map(text, range(size)))
    write("labelled.jsonl", (text(n) | labels(n, "Make", "Model") for n in range(size // 10)))
    write("details.jsonl", map(detail, range(size // 5)))
    write("listings.jsonl", map(listing, range(size // 25)))
    write("examples.jsonl", (detail(n) | labels(n, "Price", "Mileage") for n in range(3)))
    write("marked.jsonl", [listing(0) | {"instances": {"Car": [generated.ad(n)[0] for n in range(3)]}}])
    (folder / "cars.ttl").write_text(ONTOLOGY)
    with (folder / "table.csv").open("w", newline="") as file:
        csv.writer(file).writerows([list(generated.facts(0)), *(generated.facts(n).values() for n in range(size))])


def features(folder: Path, size: int) -> Iterator[tuple[str, Cost]]:
    """In an order in which each finds what it needs."""
    run, python = partial(framecrawl, folder=folder), partial(measure, sys.executable, "-c", IN_PYTHON, folder=folder)
    write_inputs(folder, size)
    yield "command: init", run("init", ".")
    yield "command: version (Scrapy's start-up)", min(run("version") for _ in range(3))
    yield "command: explain one ad", min(run("explain", "kb/cars", " ".join(generated.ad(1))) for _ in range(3))
    for name in ("ads.jsonl", "table.csv", "listings.jsonl", "details.jsonl"):
        yield f"command: extract {name}", run("extract", "kb/cars", name)
        yield f"Python: extract {name}", python("extract", "kb/cars", name)
    yield "command: evaluate", run("evaluate", "kb/cars", "labelled.jsonl")
    yield "Python: evaluate", python("evaluate", "kb/cars", "labelled.jsonl")
    yield "command: records", run("records", "listings.jsonl")
    yield "command: series", run("series", "details.jsonl")
    yield "command: content", run("content", "details.jsonl")
    yield "command: content --html", run("content", "details.jsonl", "--html")
    for method in ("chfr", "lsa", "rsa", "gpr"):
        yield f"command: content --method {method}", run("content", "details.jsonl", "--method", method)
    yield "command: learn wrappers", run("learn", "kb/shop", "examples.jsonl")
    yield "command: extract by wrappers", run("extract", "kb/shop", "details.jsonl")
    yield "command: learn concepts", run("learn", "kb/marked", "marked.jsonl", "--ontology", "cars.ttl")
    yield "command: graph of pages", run("graph", "kb/marked", "listings.jsonl")
    yield "command: learn open-ended fields", run("learn", "kb/open", "labelled.jsonl")
    yield "command: extract open-ended fields", run("extract", "kb/open", "labelled.jsonl")
    yield "Python: learn a table and ads", python("learn", "kb/new", "table.csv", "ads.jsonl")
    board = generated.Site(size)
    yield "crawl: text_ads, first night", crawl("text_ads", board.url, folder)
    board.first, board.cut = size // 10, 100
    yield "crawl: text_ads, second night", crawl("text_ads", board.url, folder)
    yield "command: status", run("status")
    yield "command: reextract", run("reextract", "kb/cars")
    yield "command: merge", run("merge", "framecrawl.db", "--db", "merged.db")
    yield "command: graph of the database", run("graph", "kb/cars", "framecrawl.db")
    yield from web_page(folder)
    yield "crawl: tabular_cars", crawl("tabular_cars", generated.Site(size, tabular=True).url, folder)
    yield "command: learn ads and labels", run("learn", "kb/cars", "ads.jsonl", "labelled.jsonl")


def web_page(folder: Path) -> Iterator[tuple[str, Cost]]:
    """The start-up, then the median of five requests for each screen."""
    began, fetch = time.monotonic(), build_opener(ProxyHandler({})).open
    command = [str(FRAMECRAWL), "review", "--port", "0", "--no-browser"]
    with subprocess.Popen(command, cwd=folder, stderr=subprocess.PIPE, text=True) as server:
        try:
            assert server.stderr
            url = next(found[0] for line in server.stderr if (found := re.search(r"http://\S+/", line)))
            memory = psutil.Process(server.pid).memory_info
            yield "web page: start-up", Cost(time.monotonic() - began, 0, memory().rss / 2**20)
            for screen in ("", "review", "cheaper", "overview", "?q=camry+tow", "frames", "mark"):
                seconds = []
                for _ in range(5):
                    began = time.monotonic()
                    fetch(f"{url}cars/{screen}").read()
                    seconds.append(time.monotonic() - began)
                yield f"web page: /{screen}", Cost(median(seconds), 0, memory().rss / 2**20)
        finally:
            server.terminate()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--size", type=int, default=USUAL, help="the usual number of ads")
    size = parser.parse_args().size
    print(f"| Wall seconds and peak MB | {size:,} ads | {10 * size:,} ads | Growth |\n|---|---|---|---|")
    with TemporaryDirectory() as small, TemporaryDirectory() as large:
        both = zip(features(Path(small), size), features(Path(large), 10 * size), strict=True)
        for (name, usual), (_, tenfold) in both:
            costs = " | ".join(f"{cost.wall:.2g} s, {cost.megabytes:.0f} MB" for cost in (usual, tenfold))
            print(f"| {name} | {costs} | {tenfold.wall / usual.wall:.1f}x |", flush=True)


if __name__ == "__main__":
    main()
