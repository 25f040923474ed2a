"""Mark: choose a page, click values in it, save the wrappers."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

from flask import Blueprint, Response, abort, jsonify, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue
from werkzeug.datastructures import FileStorage
from werkzeug.utils import secure_filename

from crawler.review.guards import CRAWLED_POLICY
from crawler.review.marks import MarkedPage, Outcome, read_edits
from crawler.review.project import colours, project
from crawler.review.sources import document_of, key_of, sources_of
from crawler.samples import is_sample
from learner.core.errors import UserError
from learner.core.urls import site_of
from learner.inputs.files import read_documents
from learner.learn.learning import learn
from learner.ontology import api as ontology
from learner.pages.listing.records import find_records

routes = Blueprint("mark", __name__)
PAGES_KEPT_OPEN = 4


@routes.get("/mark")
def choose(notes: Sequence[str] = ()) -> str:
    concepts = ontology.concept_tree(project.kb)
    return render_template(
        "pages.html",
        notes=notes,
        sources=sources_of(project).values(),
        concepts=len({concept.name for concept in _flat(concepts)}),
        questions=ontology.role_questions(project.kb) if concepts else [],
    )


@routes.post("/mark")
def open_file() -> ResponseReturnValue:
    url = request.form.get("url", "").strip()
    if url and not site_of(url):
        raise UserError("a page's address begins with http:// or https://")
    upload = _upload()
    if Path(upload.filename or "").suffix.lower() not in (".html", ".htm"):
        raise UserError(f"{upload.filename} is not a saved web page: choose an .html file")
    with TemporaryDirectory() as folder:
        upload.save(path := Path(folder, "page.html"))
        page = replace(next(read_documents([path])), id=upload.filename or "", url=url or None, site=None)
    project.opened[key := key_of(page)] = page
    return redirect(url_for(".mark", key=key), 303)


@routes.post("/ontology")
def load_ontology() -> ResponseReturnValue:
    upload = _upload()
    with TemporaryDirectory() as folder:
        upload.save(path := Path(folder, secure_filename(upload.filename or "") or "ontology"))
        try:
            lesson = ontology.teach(project.own_kb(), [], ontology=path)
        except UserError as error:
            raise UserError(str(error).replace(str(path), path.name)) from None
    return choose(lesson.notes) if lesson.notes else redirect(url_for(".choose"), 303)


@routes.post("/roles")
def settle_role() -> ResponseReturnValue:
    form = request.form
    if "role" in form:
        ontology.settle_role(project.own_kb(), ontology.Role(form["subject"], form["role"], form["object"]))
    else:
        ontology.unsettle_role(project.own_kb(), form["subject"], form["object"])
    return redirect(url_for(".choose", _anchor="roles"), 303)


@routes.get("/mark/<key>")
def mark(key: str) -> str:
    project.marking.pop(key, None)
    marked, concepts = _marked(key), ontology.concept_tree(project.kb)
    if not marked.names:
        raise UserError(
            f"{project.path} has no fields and no ontology: load an ontology on the Mark page, or declare fields"
        )
    return render_template(
        "mark.html",
        key=key,
        title=marked.document.url or str(marked.document.id),
        fields=project.kb.fields,
        concepts=concepts,
        colours=colours(marked.names),
        single=_shows_one_ad(key, marked),
    )


@routes.get("/mark/<key>/page")
def page(key: str) -> ResponseReturnValue:
    return render_template("crawled.html", view=_marked(key).view), {"Content-Security-Policy": CRAWLED_POLICY}


@routes.post("/mark/<key>/preview")
def preview(key: str) -> ResponseReturnValue:
    marked, outcome, single = _edited(key)
    found = {
        name: {"spans": marked.spans(name, wrapper, single), "selector": "\n".join(wrapper.as_table().values())}
        for name, wrapper in outcome.wrappers.items()
    }
    return jsonify(found | {name: {"error": error} for name, error in outcome.errors.items()})


@routes.post("/mark/<key>/save")
def save(key: str) -> ResponseReturnValue:
    marked, outcome, single = _edited(key)
    example, kb = marked.example(outcome, single), project.own_kb()
    samples = is_sample(site_of(example.url or "")) and all(taught.sample for taught in kb.taught().values())
    lesson = learn(kb, [example], samples=samples)
    marked.saved, marked.earlier = outcome.wrappers, example
    return jsonify(notes=lesson.notes)


@routes.post("/mark/<key>/rdfa")
def rdfa(key: str) -> ResponseReturnValue:
    marked, outcome, single = _edited(key)
    if not (example := marked.example(outcome, single)).instances:
        raise UserError("RDFa holds instances of concepts: mark some first")
    # It is the page as crawled, scripts and all, so no browser may show it from here.
    headers = {"Content-Disposition": "attachment; filename=marked-page.html"}
    return Response(ontology.write_marks(project.kb, example), headers=headers, mimetype="application/octet-stream")


def _marked(key: str) -> MarkedPage:
    """The page stays as it was opened, even if a crawl fetches it again meanwhile."""
    if marked := project.marking.get(key):
        return marked
    source = sources_of(project).get(key) or abort(404, "That page is no longer open. Choose it again under Mark.")
    kb, document = project.kb, document_of(project, source)
    concepts = [concept.name for concept in _flat(ontology.concept_tree(kb))]
    if concepts:
        document = ontology.read_marks(kb, document)
    marked = MarkedPage(document, source.taught or document, [field.name for field in kb.fields], concepts)
    for stale in list(project.marking)[:-PAGES_KEPT_OPEN]:
        project.marking.pop(stale, None)
    project.marking[key] = marked
    return marked


def _edited(key: str) -> tuple[MarkedPage, Outcome, bool]:
    marked, given = _marked(key), request.get_json()
    edits, single = read_edits(given, marked.names), bool(given.get("single"))
    return marked, marked.outcome(edits, single), single


def _shows_one_ad(key: str, marked: MarkedPage) -> bool:
    if marked.earlier.records or marked.earlier.fields:
        return not marked.earlier.records
    origin = sources_of(project)[key].origin
    return origin == "detail" if origin in ("detail", "listing") else not find_records(marked.page)


def _upload() -> FileStorage:
    if not (upload := request.files.get("file")):
        raise UserError("choose a file first")
    return upload


def _flat(concepts: Sequence[ontology.Concept]) -> Iterator[ontology.Concept]:
    for concept in concepts:
        yield concept
        yield from _flat(concept.children)
