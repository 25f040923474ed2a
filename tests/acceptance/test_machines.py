"""Work spread over real Scrapyd nodes, local workers and a Dask cluster, with one worker killed midway."""

import json
import os
import shutil
import signal
import socket
import subprocess
import sys
import threading
import time
from pathlib import Path
from urllib.parse import urlencode
from urllib.request import urlopen

import psutil
import pytest

from crawler.workers import BATCH_SIZE

ROOT = Path(__file__).parents[2]
ADS = ["2004 Toyota Camry, auto, $3500", "2011 Honda Jazz manual, 96,000 kms, $7,200", "2008 Ford Focus, $2,900"]


def program(name):
    return str(Path(sys.executable).with_name(name))


def wait_for(condition):
    deadline = time.monotonic() + 240
    while not (result := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.1)
    return result


@pytest.fixture
def launch():
    started = []

    def start(*command, **options):
        options = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL} | options
        started.append(subprocess.Popen(command, start_new_session=True, **options))
        return started[-1]

    yield start
    for process in started:
        if process.poll() is None:
            os.killpg(process.pid, signal.SIGKILL)
        process.wait()


class Node:
    def __init__(self, folder, launch, kb):
        with socket.socket() as probe:
            probe.bind(("127.0.0.1", 0))
            port = probe.getsockname()[1]
        self.url, self.db = f"http://127.0.0.1:{port}/", folder / "framecrawl.db"
        shutil.copytree(kb, folder / "kb/cars")
        (folder / "scrapyd.conf").write_text(f"[scrapyd]\nhttp_port = {port}\npoll_interval = 0.2\n")
        environment = {name: value for name, value in os.environ.items() if not name.startswith("SCRAPY")}
        launch(program("scrapyd"), cwd=folder, env=environment)

    def ask(self, action, form=None):
        try:
            with urlopen(self.url + action, form and urlencode(form, doseq=True).encode(), timeout=120) as reply:
                return json.load(reply)
        except OSError:
            return None

    def schedule(self, site):
        form = {"project": "framecrawl", "spider": "text_ads", "kb": "kb/cars", "start": site.url}
        assert self.ask("schedule.json", form | {"setting": ["DOWNLOAD_DELAY=0"]})["status"] == "ok"

    def jobs(self, state):
        return self.ask("listjobs.json?project=framecrawl")[state]


def test_scrapyd_nodes_crawl_and_their_databases_merge(workspace, serve, launch, tmp_path):
    nodes = [Node(tmp_path / name, launch, workspace.path / "kb/cars") for name in ("one", "two")]
    project = tmp_path / "project"
    for package in ("crawler", "learner", "kb/common"):
        shutil.copytree(ROOT / package, project / package, ignore=shutil.ignore_patterns("__pycache__"))
    for name in ("pyproject.toml", "requirements.txt", "README.md"):
        shutil.copy(ROOT / name, project)
    for node in nodes:
        (project / "scrapy.cfg").write_text(
            (ROOT / "scrapy.cfg").read_text().replace("http://127.0.0.1:6800/", node.url)
        )
        wait_for(lambda node=node: node.ask("daemonstatus.json"))
        done = subprocess.run([program("scrapyd-deploy")], cwd=project, capture_output=True, text=True, timeout=240)
        assert '"status": "ok"' in done.stdout, done.stdout + done.stderr

    reached, page = threading.Event(), "<html><body>" + "".join(f"<p>{ad}</p>" for ad in ADS)
    steady, moved = serve({"/": page}), serve({"/": lambda _: reached.set() or time.sleep(60)})
    nodes[0].schedule(steady)
    nodes[1].schedule(moved)
    assert reached.wait(240)
    os.kill(nodes[1].jobs("running")[0]["pid"], signal.SIGKILL)
    wait_for(lambda: nodes[0].jobs("finished"))
    # The next night, each site falls to the other node.
    steady.pages, moved.pages = {"/": page.replace("3500", "3100")}, {"/": page}
    nodes[0].schedule(moved)
    nodes[1].schedule(steady)
    wait_for(lambda: all(len(node.jobs("finished")) == 2 for node in nodes))
    for _ in range(2):
        workspace.run("merge", *(node.db for node in nodes))
        assert len(workspace.rows()) == len(workspace.rows("select * from cars where gone_at is null")) == 6
        assert workspace.rows("select field, old, new from changes") == [{"field": "price", "old": 3500, "new": 3100}]
        assert sorted(run["complete"] for run in workspace.rows("select * from runs")) == [0, 1, 1, 1]


@pytest.fixture
def saved_pages(workspace):
    """Enough for eight batches, though quick to read; and what one process makes of them."""
    padding = f"<script>{' ' * (BATCH_SIZE // 15)}</script>"
    pages = [
        {
            "id": n,
            "url": f"http://site{n // 40}.test/ad/{n}",
            "html": f"<html><body><div class=top>Cars from $99</div><h1>Lot {n}</h1><p>{ADS[n % 3]}</p>{padding}",
        }
        for n in range(160)
    ]
    name = workspace.write("pages.jsonl", pages)
    expected = workspace.run("extract", "kb/cars", name).stdout
    assert [json.loads(line)["fields"]["price"] for line in expected.splitlines()] == ([3500, 7200, 2900] * 54)[:160]
    return (workspace.path / name).read_bytes(), expected


def extract_and_kill(workspace, launch, pages, options, kill):
    """The input comes through a pipe, so that the command is surely midway when the worker dies."""
    with (workspace.path / "out.jsonl").open("w") as out:
        command = workspace.command("extract", "kb/cars", "-", *options)
        process = launch(*command, cwd=workspace.path, stdin=subprocess.PIPE, stdout=out, stderr=subprocess.PIPE)
        process.stdin.write(pages[: len(pages) // 2])
        kill(process)
        errors = process.communicate(pages[len(pages) // 2 :], timeout=240)[1]
    assert process.returncode == 0, errors
    return (workspace.path / "out.jsonl").read_text()


def test_local_workers(workspace, launch, saved_pages):
    pages, expected = saved_pages

    def kill(process):
        psutil.Process(process.pid).children(recursive=True)[-1].kill()

    assert extract_and_kill(workspace, launch, pages, ["--workers", "2"], kill) == expected


def test_a_dask_cluster(workspace, launch, saved_pages, tmp_path):
    (pages, expected), file = saved_pages, tmp_path / "scheduler.json"
    place = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0", "--scheduler-file", file]
    launch(program("dask"), "scheduler", "--port", "0", *place)
    address = json.loads(wait_for(lambda: file.exists() and file.read_text()))["address"]
    # The workers' folder holds no knowledge base.
    (elsewhere := tmp_path / "elsewhere").mkdir()
    command = [program("dask"), "worker", "--nthreads", "1", "--no-nanny", *place]
    doomed = launch(*command, cwd=elsewhere)

    def kill(_):
        doomed.kill()
        launch(*command, cwd=elsewhere)

    assert extract_and_kill(workspace, launch, pages, ["--cluster", address], kill) == expected


def test_a_page_nested_too_deep_costs_no_other(workspace):
    pages = [{"id": "deep", "html": "<div>" * 5000 + "</div>" * 5000}, {"id": "fine", "html": f"<p>{ADS[0]}</p>"}]
    done = workspace.run("extract", "kb/cars", workspace.write("pages.jsonl", pages), status=1)
    assert "deep" in done.stderr
    assert [json.loads(line)["id"] for line in done.stdout.splitlines()] == ["fine"]
