"""Overview: the sites' health, and what is new, cheaper and gone."""

from flask import Blueprint, render_template, request

from crawler.review.paging import PAGE, offset_in
from crawler.review.project import project
from crawler.store import queries
from crawler.store.database import timestamp

routes = Blueprint("overview", __name__)
PERIODS = {1: "24 hours", 7: "7 days", 30: "30 days"}
USUAL_DAYS = 7
RUNS_SHOWN, LATEST = 30, 5


@routes.get("/overview")
def summary() -> str:
    table, days = project.table, _days()
    since = timestamp(days)
    return render_template(
        "overview.html",
        days=days,
        periods=PERIODS,
        counts=queries.counts(table, since),
        latest={kind: query(table, since, LATEST) for kind, query in queries.KINDS.items()},
        sites=queries.runs(table, RUNS_SHOWN),
        runs_shown=RUNS_SHOWN,
        fields=table.layout.fields,
        price=table.layout.price,
    )


@routes.get("/<any(new, cheaper, gone):kind>")
def listing(kind: str) -> str:
    table, days = project.table, _days()
    offset = offset_in("offset")
    return render_template(
        "list.html",
        title=f"{kind.capitalize()} in the last {PERIODS[days]}",
        rows=queries.KINDS[kind](table, timestamp(days), PAGE + 1, offset),
        size=PAGE,
        offset=offset,
        address={"kind": kind, "days": days},
        price=table.layout.price,
    )


def _days() -> int:
    days = request.args.get("days", type=int)
    return days if days in PERIODS else USUAL_DAYS
