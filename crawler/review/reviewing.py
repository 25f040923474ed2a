"""Review: one ad at a time, least certain first, and relearning from the verdicts."""

from typing import Any

from flask import Blueprint, abort, jsonify, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue

from crawler.review import corrections
from crawler.review.corrections import Entry
from crawler.review.highlights import stretches
from crawler.review.history import history_of
from crawler.review.paging import PAGE, offset_in
from crawler.review.project import colours, project
from crawler.review.queue import ReviewQueue, parts_of, reviewed
from crawler.store.database import Table
from crawler.store.layout import Row, ad_of

routes = Blueprint("review", __name__)
UP_NEXT = 5


@routes.context_processor
def shared_context() -> dict[str, Any]:
    run = project.relearning.latest(project.table) if project.is_crawled else None
    return {"run": run, "wanted": _wanted()}


@routes.get("/review")
def next_ad() -> ResponseReturnValue:
    table, skip = project.table, offset_in("skip")
    queue = ReviewQueue(project.kb, table, _wanted() or "")
    if not (rows := queue.rows(1, skip)):
        return render_template("reviewed.html", skip=skip, queue=queue), 400 if queue.error else 200
    return _page(table, rows[0], corrections.entries_of(project.kb, table, rows[0]), skip)


@routes.get("/ads/<record_id>")
def ad(record_id: str) -> ResponseReturnValue:
    table = project.table
    row = _stored(table, record_id)
    return _page(table, row, corrections.entries_of(project.kb, table, row), None)


@routes.post("/ads/<record_id>/reading")
def reading(record_id: str) -> ResponseReturnValue:
    """What saving the form would store, by field."""
    table = project.table
    row = _stored(table, record_id)
    entries = corrections.entries_of(project.kb, table, row)
    corrections.fill(project.kb, table, entries, row, request.form)
    parts = ("reading", "taken_by", "error", "offers")
    return jsonify({entry.field.name: {part: getattr(entry, part) for part in parts} for entry in entries})


@routes.post("/ads/<record_id>")
def judge(record_id: str) -> ResponseReturnValue:
    table, skip = project.table, offset_in("skip") if "skip" in request.args else None
    row = _stored(table, record_id)
    entries = corrections.entries_of(project.kb, table, row)
    if request.form.get("version") != corrections.version_of(row):
        corrections.fill(project.kb, table, entries, row, corrections.edits_in(request.form))
        problem = "The site changed this ad while it was open, so nothing was saved. Check it again."
        return _page(table, row, entries, skip, problem), 409
    corrections.fill(project.kb, table, entries, row, request.form)
    if any(entry.error for entry in entries):
        return _page(table, row, entries, skip), 422
    corrections.keep(project.own_kb(), table, row, entries)
    if skip is None:
        return redirect(url_for(".ad", record_id=record_id, saved=record_id), 303)
    return redirect(url_for(".next_ad", skip=skip or None, filter=_wanted(), saved=record_id), 303)


@routes.post("/ads/<record_id>/undo")
def undo(record_id: str) -> ResponseReturnValue:
    table = project.table
    corrections.undo(project.own_kb(), table, _stored(table, record_id)["id"])
    return redirect(url_for(".ad", record_id=record_id, filter=_wanted(), undone=1), 303)


@routes.get("/reviewed")
def verdicts() -> ResponseReturnValue:
    table, offset = project.table, offset_in("offset")
    rows = reviewed(table, PAGE + 1, offset)
    listed = [(row, corrections.overruled(table, row)) for row in rows[:PAGE]]
    return render_template("verdicts.html", listed=listed, older=offset + PAGE if len(rows) > PAGE else None)


@routes.post("/relearn")
def relearn() -> ResponseReturnValue:
    if project.is_crawled:
        project.relearning.start(even_if_worse="even_if_worse" in request.form)
    return redirect(url_for(".relearned"), 303)


@routes.get("/relearn")
def relearned() -> ResponseReturnValue:
    if not (run := project.relearning.latest(project.table)):
        return redirect(url_for(".next_ad"))
    return render_template("relearn.html", finished=run.finished)


@routes.get("/relearn/progress")
def progress() -> ResponseReturnValue:
    run = project.relearning.run or abort(404)
    return jsonify(stage=run.stage, done=run.done, finished=run.finished)


def _wanted() -> str | None:
    return request.args.get("filter", "").strip() or None


def _stored(table: Table, record_id: str) -> Row:
    return table.get(record_id) or abort(404, "There is no such ad in the database.")


def _page(table: Table, row: Row, entries: list[Entry], skip: int | None, problem: str | None = None) -> str:
    """`skip` is the ad's place in the queue, if it was reached that way."""
    spans = {entry.field.name: entry.evidence["span"] for entry in entries if entry.evidence.get("span")}
    return render_template(
        "ad.html",
        row=row,
        entries=entries,
        is_prose=ad_of(row).is_prose,
        # A browser would drop or merge these, and its places in the text would then differ from ours.
        stretches=stretches((row["text"] or "").replace("\r", " ").replace("\0", " "), spans),
        colours=colours([entry.field.name for entry in entries]),
        version=corrections.version_of(row),
        records=parts_of(table, row["id"]),
        skip=skip,
        problem=problem,
        queue=(queue := None if skip is None else ReviewQueue(project.kb, table, _wanted() or "")),
        up_next=queue.rows(UP_NEXT, (skip or 0) + 1) if queue else [],
        history=history_of(table, row) | ({} if skip is None else {"plot": None}),
    )
