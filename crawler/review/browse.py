"""Browse: every listed ad, with a filter and an order that are kept in the address."""

from tempfile import TemporaryFile
from typing import Any

from flask import Blueprint, make_response, redirect, render_template, request, send_file, url_for
from flask.typing import ResponseReturnValue

from crawler.exporters import SHEET_WRITERS
from crawler.review import pictures
from crawler.review.controls import controls_of, filter_from
from crawler.review.guards import allow_pictures
from crawler.review.paging import PAGE, offset_in
from crawler.review.project import project
from crawler.store import queries
from crawler.store.database import Table
from crawler.store.display import key_fields, sheet_of
from crawler.store.filters.conditions import Finder
from crawler.store.filters.results import Results
from crawler.store.layout import Row
from crawler.store.timeline import Stage, stages
from learner.core.errors import UserError

routes = Blueprint("browse", __name__)
YEAR_SECONDS = 365 * 86400


@routes.get("/")
def ads() -> ResponseReturnValue:
    table, address, offset = project.table, _address(), offset_in("offset")
    finder, text, gone = Finder(table, project.kb), address.get("q", ""), "gone" in address
    shared = {"address": address, "orders": _orders(table), "has_pictures": "image" in table.layout.stored}
    try:
        results = Results(finder, text, address.get("sort", ""), gone)
        notes = list(finder.notes)
    except UserError as error:
        return render_template("browse.html", problem=str(error), **shared), 400
    controls, rest = controls_of(finder, text, gone)
    rows = results.folded(list(results.rows(PAGE, offset)))
    for row in rows:
        row["_picture"] = pictures.address_of(row) if pictures.are_on() else None
        row["_was"] = _price_before_cut(table, row)
    page = render_template(
        "browse.html",
        rows=rows,
        total=results.count(),
        notes=notes,
        controls=controls,
        rest=rest,
        offset=offset,
        size=PAGE,
        price=table.layout.price,
        fields=key_fields(table.layout),
        pictures=pictures,
        **shared,
    )
    return allow_pictures(
        make_response(page), pictures.origins_of([row["_picture"] for row in rows if row["_picture"]])
    )


@routes.get("/filter")
def apply() -> ResponseReturnValue:
    address = _address()
    address["q"] = filter_from(request.args) or None
    return redirect(url_for(".ads", **address))


@routes.get("/ads.<any(csv, xlsx):kind>")
def export(kind: str) -> ResponseReturnValue:
    table, address = project.table, _address()
    results = Results(Finder(table, project.kb), address.get("q", ""), address.get("sort", ""), "gone" in address)
    file = TemporaryFile()  # noqa: SIM115 (the response closes it)
    SHEET_WRITERS[kind](file, *sheet_of(table.layout, results.rows()))
    file.seek(0)
    return send_file(file, as_attachment=True, download_name=f"{table.name}.{kind}")


@routes.post("/pictures")
def switch_pictures() -> ResponseReturnValue:
    response = redirect(url_for(".ads", **_address()), 303)
    response.set_cookie(pictures.COOKIE, "off" if pictures.are_on() else "on", YEAR_SECONDS, httponly=True)
    return response


def _address() -> dict[str, Any]:
    return {name: value for name in ("q", "sort", "gone") if (value := request.args.get(name, "").strip())}


def _orders(table: Table) -> dict[str, str]:
    orders = {"": "Newest first", "first_seen": "Oldest first"}
    for field in sorted(table.layout.fields, key=lambda field: (not field.is_money, not field.number)):
        label = field.name.replace("_", " ").capitalize()
        if field.number:
            orders |= {field.name: f"{label}, lowest first", f"-{field.name}": f"{label}, highest first"}
        elif field.column != "image":
            orders[field.name] = f"{label}, A to Z"
    return orders


def _price_before_cut(table: Table, row: Row) -> Stage | None:
    """The last price, if the present one is below it. Its `at` is when the cut came."""
    if not (price := table.layout.price):
        return None
    *earlier, now = stages(row, price, queries.changes_of(table, row["id"]))
    was = next((stage for stage in reversed(earlier) if stage.value is not None), None)
    return was._replace(at=now.at) if was and now.is_below(was) else None
