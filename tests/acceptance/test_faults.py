"""Real processes are killed, doubled and starved. The next run must end as an undisturbed one would."""

import random
import resource
import shutil
import signal
import sqlite3
import subprocess
import threading
import time

import pytest

from learner.kb.folder import KnowledgeBase

PAGES, ROWS = 9, 100
MODELS = ["Kia<td>Rio", "Ford<td>Focus", "Tarvo<td>Brisa"]
SETTINGS = ["-s", "DOWNLOAD_DELAY=0", "-s", "AUTOTHROTTLE_ENABLED=0", "-L", "WARNING"]


@pytest.fixture(autouse=True)
def _without_the_shipped_base(workspace):
    """Learning on top of it would take most of these tests' time."""
    shutil.rmtree(workspace.path / "kb/cars/base")


def stock(cut=0):
    def page(number):
        cars = range(number * ROWS, (number + 1) * ROWS)
        rows = "".join(f"<tr><td>{MODELS[n % 3]}<td>{20_000 + n:,} km<td>${9000 - cut * (n % 2):,}" for n in cars)
        pager = f'<a rel="next" href="/{number + 1}">Next</a>' if number + 1 < PAGES else ""
        return f"<html><body><table><tr><th>Make<th>Model<th>Odometer<th>Price{rows}</table>{pager}</body></html>"

    return {f"/{number or ''}": page(number) for number in range(PAGES)}


def start(workspace, *args, **options):
    return subprocess.Popen(workspace.command(*args), cwd=workspace.path, stderr=subprocess.PIPE, text=True, **options)


def crawl(workspace, site, **options):
    return start(workspace, "crawl", "tabular_cars", "-a", f"start={site.url}", *SETTINGS, **options)


def outcome(process):
    errors = process.communicate(timeout=300)[1]
    return process.returncode, errors


def learned(workspace):
    folder = workspace.path / "kb/cars/learned"
    return {path.relative_to(folder): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def assert_whole(workspace, changes=0):
    assert workspace.rows("pragma integrity_check") == [{"integrity_check": "ok"}]
    assert workspace.rows("select count(*) as n, count(gone_at) as gone from cars") == [{"n": PAGES * ROWS, "gone": 0}]
    assert len(workspace.rows("select * from changes")) == changes
    assert len(workspace.rows("select rowid from cars_fts where cars_fts match 'tarvo'")) == PAGES * ROWS // 3


def test_crawls_killed_at_random_moments(workspace, serve):
    chance, site = random.Random(1), serve(stock())
    assert outcome(crawl(workspace, site)) == (0, "")
    pages = stock(cut=500)
    for sent in (signal.SIGKILL, signal.SIGTERM, signal.SIGKILL):
        reached, killed, at = threading.Event(), threading.Event(), chance.randrange(5, PAGES - 1)
        site.pages = pages | {
            f"/{at}": lambda _, at=at, reached=reached: reached.set() or pages[f"/{at}"],
            f"/{at + 1}": lambda _, at=at, killed=killed: killed.wait(60) and (time.sleep(1) or pages[f"/{at + 1}"]),
        }
        process = crawl(workspace, site)
        assert reached.wait(120)
        time.sleep(chance.random() / 10)
        process.send_signal(sent)
        killed.set()
        assert outcome(process) == ((-9, "") if sent == signal.SIGKILL else (1, "error: the crawl was interrupted\n"))
        assert not workspace.rows("select * from cars where gone_at is not null")
    site.pages = pages
    assert outcome(crawl(workspace, site)) == (0, "")
    assert_whole(workspace, changes=PAGES * ROWS // 2)


def test_learning_killed_while_it_writes(workspace):
    chance, kb = random.Random(2), workspace.path / "kb/cars"
    table = workspace.write("cars.csv", "Make,Model,Price\nTarvo,Brisa,$9000\nTarvo,Marlo,$7000\n")
    workspace.run("learn", "kb/cars", table)
    undisturbed, frames = learned(workspace), KnowledgeBase(kb).model.frames
    for sent in (signal.SIGKILL, signal.SIGTERM, signal.SIGKILL):
        # A write begins by making or removing a draft in the folder.
        before, process = kb.stat().st_mtime_ns, start(workspace, "learn", "kb/cars", table)
        while process.poll() is None and not ((kb / "learned.new").exists() and kb.stat().st_mtime_ns != before):
            time.sleep(0.0005)
        time.sleep(chance.random() / 200)
        process.send_signal(sent)
        assert outcome(process)[0] == -sent
        assert [frame.name for frame in KnowledgeBase(kb).model.frames] == [frame.name for frame in frames] != []
    workspace.run("learn", "kb/cars", table)
    assert learned(workspace) == undisturbed


def test_two_first_runs_at_once_and_then_a_reader_that_holds_on(workspace, serve):
    site = serve(stock())
    assert [outcome(process) for process in [crawl(workspace, site), crawl(workspace, site)]] == [(0, "")] * 2
    assert_whole(workspace)
    together = learned(workspace)
    reader = sqlite3.connect(workspace.path / "framecrawl.db")
    held = reader.execute("select * from cars")
    held.fetchone()
    assert outcome(crawl(workspace, site)) == (0, "")
    assert len(held.fetchall()) == PAGES * ROWS - 1
    reader.close()
    assert_whole(workspace)
    assert learned(workspace) == together


@pytest.mark.parametrize("room", [20_000, 500_000])
def test_a_full_disk(workspace, serve, room):
    def limit_files():
        resource.setrlimit(resource.RLIMIT_FSIZE, (room, room))

    site = serve(stock())
    status, errors = outcome(crawl(workspace, site, preexec_fn=limit_files))
    assert status == 1
    assert errors.startswith("error: cannot write the") and "Traceback" not in errors
    assert outcome(crawl(workspace, site)) == (0, "")
    assert_whole(workspace)
