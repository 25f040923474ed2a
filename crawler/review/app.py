"""The web application: its sections, and how it answers when something is wrong."""

from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

from flask import Flask, abort, g, jsonify, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue
from werkzeug.exceptions import HTTPException

from crawler.review import browse, frames, marking, overview, reviewing, sites, watches
from crawler.review.formats import FILTERS
from crawler.review.guards import guard
from crawler.review.project import NothingCrawledError, Project
from crawler.review.sources import key_of
from crawler.samples import is_sample
from crawler.settings import DOWNLOAD_MAXSIZE
from learner.core.errors import UserError
from learner.inputs.documents import Document


def create_app(kbs: Sequence[Path], db: Path, pages: Iterable[Document] = (), pictures: bool = True) -> Flask:
    opened = {key_of(page): page for page in pages}
    projects: dict[str, Project] = {}
    for kb in kbs:
        Project(kb, db, opened, projects)
    if len(projects) < len({kb.resolve() for kb in kbs}):
        raise UserError("two of these knowledge bases have the same folder name, and so the same table")
    app = Flask(__name__, static_url_path="/_static")
    app.config["MAX_CONTENT_LENGTH"] = DOWNLOAD_MAXSIZE
    app.config["PICTURES"] = pictures
    app.jinja_env.tests["sample"] = is_sample
    app.jinja_env.filters.update(FILTERS)
    app.jinja_env.trim_blocks = app.jinja_env.lstrip_blocks = True
    guard(app)
    for section in (browse, watches, sites, overview, reviewing, marking, frames):
        app.register_blueprint(section.routes, url_prefix="/<domain>")

    @app.url_value_preprocessor
    def find_project(endpoint: str | None, values: dict[str, Any] | None) -> None:
        name = (values or {}).pop("domain", None)
        g.project, g.unknown = projects.get(name, next(iter(projects.values()))), name not in (None, *projects)

    @app.before_request
    def refuse_unknown_project() -> None:
        if g.unknown:
            abort(404)

    @app.url_defaults
    def stay_in_project(endpoint: str, values: dict[str, Any]) -> None:
        if "." in endpoint:
            values.setdefault("domain", g.project.name)

    @app.context_processor
    def shared_context() -> dict[str, Any]:
        return {"project": g.project, "domains": list(projects)}

    @app.get("/")
    def home() -> ResponseReturnValue:
        first = next((project for project in projects.values() if project.is_crawled), g.project)
        return redirect(url_for("browse.ads", domain=first.name))

    app.teardown_appcontext(_close_store)
    app.register_error_handler(NothingCrawledError, lambda error: render_template("uncrawled.html"))
    app.register_error_handler(UserError, lambda error: _problem(str(error), 400))
    app.register_error_handler(HTTPException, _http_problem)
    return app


def _close_store(error: BaseException | None) -> None:
    if store := g.pop("store", None):
        store.close()


def _http_problem(error: HTTPException) -> ResponseReturnValue:
    too_large = f"That is larger than {DOWNLOAD_MAXSIZE >> 20} MiB, the limit for a page."
    return _problem(too_large if error.code == 413 else error.description or "", error.code or 500)


def _problem(message: str, status: int) -> ResponseReturnValue:
    return jsonify(error=message) if request.is_json else render_template("problem.html", message=message), status
