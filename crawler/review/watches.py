"""Watches: listing, adding, testing and removing them. A notify URL is taken here, and never shown."""

from flask import Blueprint, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue

from crawler.review.project import project
from crawler.store.layout import Row
from crawler.watches.delivery import service_name
from crawler.watches.saved import Watch
from crawler.watches.serving import Watching
from learner.core.errors import UserError

routes = Blueprint("watches", __name__)


@routes.get("/watches")
def show() -> str:
    return _page()


@routes.post("/watches")
def add() -> ResponseReturnValue:
    form, watching = request.form, _watching()
    name = form.get("name", "").strip()
    try:
        if name in watching.watches():
            raise UserError(f"There is a watch named {name} already.")
        watching.save(name, Watch(form.get("q", "").strip(), form.get("notify", "").split(), "gone" in form))
    except UserError as error:
        return _page(str(error)), 422
    return redirect(url_for(".show", saved=name), 303)


@routes.post("/watches/test")
def test() -> ResponseReturnValue:
    try:
        _watching().test(request.form["watch"])
    except UserError as error:
        return _page(str(error)), 502
    return redirect(url_for(".show", tested=request.form["watch"]), 303)


@routes.post("/watches/remove")
def remove() -> ResponseReturnValue:
    _watching().remove(request.form["watch"])
    return redirect(url_for(".show"), 303)


def _watching() -> Watching:
    return Watching.of(project.kb, project.store, project.db)


def _page(problem: str | None = None) -> str:
    watching = _watching()
    watches = [_described(watching, name, watch) for name, watch in watching.watches().items()]
    return render_template("watches.html", watches=watches, problem=problem)


def _described(watching: Watching, name: str, watch: Watch) -> Row:
    described = {"name": name, "filter": watch.filter, "gone": watch.gone, "pending": watching.pending(name)}
    described["services"] = list(map(service_name, watch.notify))
    try:
        return described | {"matches": watching.results(name, watch).count()}
    except UserError as error:
        return described | {"problem": str(error)}
