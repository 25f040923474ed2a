import re
import shutil
import subprocess
from contextlib import closing

import pytest

from crawler.review.app import create_app
from crawler.store import history
from crawler.store.database import Store, timestamp
from crawler.store.layout import content_of
from learner.core.hashing import digest
from learner.inputs.documents import Document
from learner.kb.folder import KnowledgeBase
from learner.learn.learning import learn
from learner.read.ad import Ad, Sighting

QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-quic"]


@pytest.fixture(scope="module")
def browser():
    playwright = pytest.importorskip("playwright.sync_api", reason="the browser tests need Playwright")
    if not (chromium := shutil.which("chromium") or shutil.which("chromium-browser")):
        pytest.skip("the browser tests need chromium on PATH")
    with playwright.sync_playwright() as driver:
        playwright.expect.set_options(timeout=60_000)
        yield driver.chromium.launch(executable_path=chromium, args=QUIET)


@pytest.fixture
def tab(browser):
    with browser.new_context(viewport={"width": 1280, "height": 800}) as context:
        context.set_default_timeout(120_000)
        page, errors = context.new_page(), []
        page.on("pageerror", lambda error: errors.append(error))
        yield page
        assert not errors


@pytest.fixture
def small_kb(workspace):
    """Makes kb/cars one that learns in a moment: a few rows in place of the shipped base."""
    shutil.rmtree(workspace.path / "kb/cars/base")
    cars = [
        ("Toyota", "Corolla", "2016", "$15,490"),
        ("Kia", "Rio", "2020", "$16,300"),
        ("Ford", "Focus", "2012", "$900"),
    ]
    rows = [Document(car[1], cells=dict(zip(("make", "model", "year", "price"), car, strict=True))) for car in cars]
    learn(KnowledgeBase(workspace.path / "kb/cars"), rows)


@pytest.fixture
def start_review(workspace):
    """Runs the real command, and gives its address."""
    servers = []

    def start(*arguments):
        command = workspace.command("review", *arguments, "--port", 0)
        servers.append(subprocess.Popen(command, cwd=workspace.path, stderr=subprocess.PIPE, text=True))
        line = servers[-1].stderr.readline()
        assert "The page is at" in line, line
        return re.search(r"http://127\.0\.0\.1:\d+/", line)[0]

    yield start
    for server in servers:
        server.terminate()
        assert "Traceback" not in server.communicate()[1]


@pytest.fixture
def store_ads(workspace):
    """Stores ads, given by id, as a crawl would have."""

    def store(ads, days_ago=0, site="ads.test"):
        kb = KnowledgeBase(workspace.path / "kb/cars")
        with closing(Store(workspace.path / "framecrawl.db")) as opened:
            table = opened.prepare(kb.name, kb.fields, kb.path)
            start = f"http://{site}/"
            rows = [
                {"id": key, "source": "text", "site": site, "start_url": start, "url": start + digest(key)}
                | content_of(Ad(Sighting(text), link=start + digest(key)))
                | table.layout.reading(kb.reader.read(text)[0])
                for key, text in ads.items()
            ]
            history.save(table, rows, timestamp(days_ago))

    return store


@pytest.fixture
def client(workspace):
    client = create_app([workspace.path / "kb/cars"], workspace.path / "framecrawl.db").test_client()
    client.environ_base["HTTP_ORIGIN"] = "http://localhost"
    return client
