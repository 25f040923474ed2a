"""Creating a domain, and adding, renaming and removing its fields."""

from typing import Any

from flask import Blueprint, abort, redirect, request, url_for
from flask.typing import ResponseReturnValue

from crawler.review.lessons import relearn, rename_in_taught
from crawler.review.project import project
from crawler.store.rereading import reextract
from crawler.store.revisions import as_read, given_values, with_corrections
from learner.core.errors import UserError
from learner.kb import editing
from learner.kb.folder import KnowledgeBase

routes = Blueprint("domain", __name__)
# What the form offers, as a field's type and settings.
KINDS: dict[str, dict[str, Any]] = {
    "text": {"kind": "text"},
    "number": {"kind": "number"},
    "money": {"kind": "number", "currency": {"$": [], "€": [], "£": []}},
    "choice": {"kind": "choice"},
}


@routes.post("/domains")
def create() -> ResponseReturnValue:
    created = project.add_domain(request.form["name"].strip())
    return redirect(url_for("mark.choose", domain=created.name), 303)


@routes.post("/fields")
def add() -> ResponseReturnValue:
    kb, key = project.own_kb(), request.form.get("key")
    editing.add_field(kb, _typed("name"), **KINDS.get(request.form["kind"]) or abort(400, "There is no such type."))
    relearn(kb)
    return redirect(url_for("mark.mark", key=key) if key else url_for("mark.choose", _anchor="fields"), 303)


@routes.post("/fields/rename")
def rename() -> ResponseReturnValue:
    kb, name, new_name = project.own_kb(), request.form["name"], _typed("new_name")
    if new_name != name:
        if any(each.name == name for each in kb.base.fields):
            raise UserError(f"{name} cannot be renamed: the shipped base knows its values and frames by that name")
        _declare(kb, name)
        editing.rename_field(kb, name, new_name)
        rename_in_taught(kb, name, new_name)
        _move_values(kb, name, new_name)
    return redirect(url_for("mark.choose", _anchor="fields"), 303)


@routes.post("/fields/remove")
def remove() -> ResponseReturnValue:
    kb, name = project.own_kb(), request.form["name"]
    _declare(kb, name)
    editing.remove_field(kb, name)
    rename_in_taught(kb, name, None)
    return redirect(url_for("mark.choose", _anchor="fields"), 303)


def _typed(name: str) -> str:
    return " ".join(request.form[name].split())


def _declare(kb: KnowledgeBase, name: str) -> None:
    """Only labels may have named the field so far."""
    if (known := kb.field_named.get(name)) and known not in kb.domain.fields:
        editing.add_field(kb, name, known.type)


def _move_values(kb: KnowledgeBase, name: str, new_name: str) -> None:
    """The new column gets the old one's corrections, and what can be read without a crawl. The old one stays."""
    if not (project.store and project.is_crawled):
        return
    table = project.store.prepare(kb.name, kb.fields, kb.path)
    for rows in table.batches("corrections is not null"):
        for row in (row for row in rows if name in row["corrections"]):
            given = given_values(row)
            moved = with_corrections(table.layout, as_read(table.layout, row), given | {new_name: given[name]})
            table.update(row["id"], moved, row)
    reextract(project.store, kb)
