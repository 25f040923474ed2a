"""Sites: those in `domain.toml`, and adding and removing them."""

import subprocess
import sys

import orjson
from flask import Blueprint, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue

from crawler.review.project import project
from crawler.samples import is_sample
from crawler.store import queries
from learner.core.errors import UserError
from learner.core.secrets import stored_url
from learner.core.urls import site_of
from learner.kb.editing import remove_site

routes = Blueprint("sites", __name__)
TRIAL_SECONDS = 300
_PROGRAM = [sys.executable, "-c", "from crawler.main import main; main()"]


@routes.get("/sites")
def show() -> str:
    return _page()


@routes.post("/sites")
def add() -> ResponseReturnValue:
    """Runs `add` in a process of its own, since a process can crawl only once."""
    if not (url := request.form.get("url", "").strip()) or not url.isprintable():
        raise UserError("Give the address of a page of search results.")
    options = [f"--{name}" for name in ("render", "tabular") if request.form.get(name)]
    command = [*_PROGRAM, "add", *options, "--", str(project.path), url]
    try:
        done = subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, timeout=TRIAL_SECONDS)
    except subprocess.TimeoutExpired:
        return _page(problem=f"The site took more than {TRIAL_SECONDS} s, and was not added."), 504
    said = done.stderr.decode(errors="replace").splitlines()
    if done.returncode:
        return _page(problem="".join(said[-1:]).removeprefix("error: ")), 422
    return _page(tried=orjson.loads(done.stdout.splitlines()[-1]), said=said)


@routes.post("/sites/remove")
def remove() -> ResponseReturnValue:
    remove_site(project.own_kb(), request.form["url"])
    return redirect(url_for(".show"), 303)


def _page(**outcome: object) -> str:
    runs = queries.runs(project.table, 1) if project.is_crawled else {}
    sites = [
        {"url": (url := stored_url(site.url)), "name": site.name, "kind": site.kind}
        | {"sample": is_sample(site_of(url)), "run": runs.get(url, [None])[0]}
        for site in project.kb.domain.sites
    ]
    return render_template("sites.html", sites=sites, **outcome)
