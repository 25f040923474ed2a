import json
import shutil
import sqlite3
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest
from hypothesis import settings

from learner.kb.folder import KnowledgeBase

ROOT = Path(__file__).parent.parent
UNTHROTTLED = ["-s", "DOWNLOAD_DELAY=0", "-s", "AUTOTHROTTLE_ENABLED=0"]

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=150, database=None)
settings.load_profile("seeded")


def copy_shipped(source, target):
    """Without whatever the developer has taught their own checkout."""
    shutil.copytree(source, target, ignore=shutil.ignore_patterns("learned*", "taught*", ".lock"))


class Workspace:
    """A folder like a fresh clone, in which the real program runs."""

    def __init__(self, path):
        self.path = path
        shutil.copy(ROOT / "scrapy.cfg", path)
        copy_shipped(ROOT / "kb", path / "kb")

    def command(self, *args):
        return [str(Path(sys.executable).with_name("scrapy")), *map(str, args)]

    def run(self, *args, status=0, stdin=None):
        done = subprocess.run(
            self.command(*args), cwd=self.path, input=stdin, capture_output=True, text=True, timeout=300
        )
        assert done.returncode == status, done.stderr
        assert "Traceback" not in done.stderr
        return done

    def lines(self, *args, **options):
        return [json.loads(line) for line in self.run(*args, **options).stdout.splitlines()]

    def crawl(self, spider, *start, kb="kb/cars", extra=(), status=0):
        sites = ["-a", f"start={','.join(start)}"] if start else []
        return self.run("crawl", spider, "-a", f"kb={kb}", *sites, *UNTHROTTLED, *extra, status=status)

    def rows(self, sql="select * from cars", db="framecrawl.db"):
        connection = sqlite3.connect(self.path / db)
        connection.row_factory = sqlite3.Row
        try:
            return [dict(row) for row in connection.execute(sql)]
        finally:
            connection.close()

    def write(self, name, content):
        """`content` is text, bytes, or a list of JSON lines."""
        if isinstance(content, list):
            content = "".join(json.dumps(line) + "\n" for line in content)
        path = self.path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return name


@pytest.fixture
def workspace(tmp_path):
    return Workspace(tmp_path)


class Site:
    """A loopback site. A page is HTML, a status, (status, headers, body), or a function of the request handler.

    The function returns one of the others, or None if it has answered by itself. Changes to `pages` show at once.
    """

    def __init__(self, pages):
        self.pages, self.requests = pages, []
        site = self

        class Handler(BaseHTTPRequestHandler):
            protocol_version = "HTTP/1.1"
            disable_nagle_algorithm = True

            def do_GET(self):
                site.requests.append(self.path)
                page = site.pages.get(self.path, 404)
                if callable(page) and (page := page(self)) is None:
                    return
                if not isinstance(page, tuple):
                    page = (page, {}, "") if isinstance(page, int) else (200, {}, page)
                status, headers, body = page
                body = body if isinstance(body, bytes) else body.encode()
                self.send_response(status)
                defaults = {"Content-Type": "text/html; charset=utf-8", "Content-Length": len(body)}
                for name, value in (defaults | headers).items():
                    self.send_header(name, str(value))
                self.end_headers()
                self.wfile.write(body)

            def log_message(self, *args):
                pass

        self.server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server.server_port}/"
        threading.Thread(target=self.server.serve_forever, args=(0.02,), daemon=True).start()

    def stop(self):
        self.server.shutdown()
        self.server.server_close()


@pytest.fixture
def serve():
    sites = []

    def start(pages):
        sites.append(Site(pages))
        return sites[-1]

    yield start
    for site in sites:
        site.stop()


@pytest.fixture(scope="session")
def shipped(tmp_path_factory):
    """The shipped knowledge bases by name, for reading only."""
    folder = tmp_path_factory.mktemp("shipped") / "kb"
    copy_shipped(ROOT / "kb", folder)
    return {path.parent.name: KnowledgeBase(path.parent) for path in folder.glob("*/domain.toml")}
