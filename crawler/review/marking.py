"""Mark: choose a page, correct what is read from it, and save the lesson."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import msgspec
from flask import Blueprint, Response, abort, jsonify, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue
from werkzeug.datastructures import FileStorage
from werkzeug.utils import secure_filename

from crawler.review import domain_editing, sources
from crawler.review.clicks import Edit, Marking, read_marking
from crawler.review.formats import counted
from crawler.review.guards import CRAWLED_POLICY
from crawler.review.lessons import save_pages
from crawler.review.marks import MarkedPage, Outcome
from crawler.review.preview import repaired_wrappers, shows_one_ad
from crawler.review.project import colours, project
from crawler.review.sources import MarkablePage, document_of, key_of, sources_of, title_of
from crawler.review.typed import shown_unit
from crawler.store.database import Table
from learner.core.errors import UserError
from learner.core.fields import Field, Source
from learner.core.urls import site_of
from learner.inputs.documents import Document
from learner.inputs.files import read_documents
from learner.kb.taught_sites import DETAIL, LISTING
from learner.ontology import api as ontology
from learner.pages.page import Page

routes = Blueprint("mark", __name__)
routes.register_blueprint(domain_editing.routes)
PAGES_KEPT_OPEN = 4


@routes.get("/mark")
def choose(notes: Sequence[str] = ()) -> str:
    concepts, problems = _concepts(), list[str]()
    questions = ontology.role_questions(project.kb, problems.append) if concepts else []
    return render_template(
        "pages.html",
        notes=dict.fromkeys([*notes, *problems]),
        sources=[(source, title_of(document_of(project, source))) for source in sources_of(project).values()],
        fields=project.kb.fields,
        shipped={each.name for each in project.kb.base.fields},
        kinds=domain_editing.KINDS,
        concepts=len(concepts),
        questions=questions,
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
    page = ontology.read_marks(project.kb, page)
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
    marked, source = _marked(key), _source(key)
    is_unsaved = marked.earlier is marked.document is not source.taught and bool(
        marked.earlier.labels or marked.earlier.instances
    )
    return render_template(
        "mark.html",
        key=key,
        title=title_of(marked.document) or source.name,
        fields=marked.kb.fields,
        kinds=domain_editing.KINDS,
        concepts=ontology.concept_tree(project.kb),
        colours=colours(marked.names),
        opening=msgspec.to_builtins(marked.opening(_table(), _is_single(source, marked))),
        is_unsaved=is_unsaved,
        is_newer=source.taught and source.taught.html != marked.document.html and not is_unsaved,
    )


@routes.post("/mark/<key>/remove")
def remove(key: str) -> ResponseReturnValue:
    sources.remove(project, _source(key))
    return redirect(url_for(".choose"), 303)


@routes.get("/mark/<key>/page")
def page(key: str) -> ResponseReturnValue:
    return render_template("crawled.html", view=_marked(key).view), {"Content-Security-Policy": CRAWLED_POLICY}


@routes.post("/mark/<key>/preview")
def preview(key: str) -> ResponseReturnValue:
    marked, marking, outcome = _edited(key)
    found = {each.name: _of_field(each, marking, outcome) for each in marked.kb.fields}
    for name, wrapper in outcome.wrappers.items():
        found.setdefault(name, {"spans": marked.spans(wrapper)})["selector"] = "\n".join(wrapper.as_table().values())
    for name, error in outcome.errors.items():
        found.setdefault(name, {})["error"] = error
    rows = [
        {
            "extent": row.extent,
            "spans": row.spans,
            "values": {name: shown_unit(marked.kb.field_named[name], unit) for name, unit in row.units.items()},
        }
        for row in outcome.preview.rows
    ]
    return jsonify(found=found, rows=rows, notes=outcome.notes)


@routes.post("/mark/<key>/save")
def save(key: str) -> ResponseReturnValue:
    _, _, outcome = _edited(key, must_be_whole=True)
    notes = save_pages(project.own_kb(), [*outcome.others, outcome.example])
    document = project.marking.pop(key).document
    if key in project.opened:  # What the file held is now taught, or was taken back.
        project.opened[key] = Document(document.id, html=document.html, url=document.url, site=document.site)
    project.marking[key] = MarkedPage(project.kb, document, outcome.example, _concepts())
    return jsonify(notes=[note for note in notes if note not in outcome.notes])


@routes.post("/mark/<key>/rdfa")
def rdfa(key: str) -> ResponseReturnValue:
    if not (example := _edited(key, must_be_whole=True)[2].example).instances:
        raise UserError("RDFa holds instances of concepts: mark some first")
    # It is the page as crawled, scripts and all, so no browser may show it from here.
    headers = {"Content-Disposition": "attachment; filename=marked-page.html"}
    return Response(ontology.write_marks(project.kb, example), headers=headers, mimetype="application/octet-stream")


def _source(key: str) -> MarkablePage:
    return sources_of(project).get(key) or abort(404, "That page is no longer open. Choose it again under Mark.")


def _table() -> Table | None:
    return project.table if project.is_crawled else None


def _concepts() -> list[str]:
    return list(dict.fromkeys(concept.name for concept in _flat(ontology.concept_tree(project.kb))))


def _marked(key: str) -> MarkedPage:
    """The page stays as it was opened, even if a crawl fetches it again meanwhile."""
    if marked := project.marking.get(key):
        return marked
    source, concepts = _source(key), _concepts()
    document = document_of(project, source)
    if concepts and source.origin == sources.FILE:
        document = ontology.read_marks(project.kb, document)
    is_marked_file = source.origin == sources.FILE and document.marking
    earlier = document if is_marked_file else source.taught or document
    if earlier.html != document.html:
        page, kind = Page(document.html or "", document.url), LISTING if earlier.records else DETAIL
        repaired = repaired_wrappers(project.kb, _table(), page, kind)
        pinned = {name: repaired[name].as_table() for name in repaired.keys() & earlier.wrappers.keys()}
        earlier = replace(earlier, wrappers=earlier.wrappers | pinned)
    marked = MarkedPage(project.kb, document, earlier, concepts)
    for stale in list(project.marking)[:-PAGES_KEPT_OPEN]:
        project.marking.pop(stale, None)
    project.marking[key] = marked
    return marked


def _edited(key: str, *, must_be_whole: bool = False) -> tuple[MarkedPage, Marking, Outcome]:
    marked = _marked(key)
    if marked.kb is not project.kb:  # Another page may have been saved since, which this one must not undo.
        marked = project.marking[key] = MarkedPage(project.kb, marked.document, marked.earlier, marked.concepts)
    marking = read_marking(request.get_json(), marked.names)
    outcome = marked.outcome(_table(), marking)
    if must_be_whole and outcome.errors:
        raise UserError("; ".join(f"{name}: {error}" for name, error in outcome.errors.items()))
    return marked, marking, outcome


def _of_field(field: Field, marking: Marking, outcome: Outcome) -> dict[str, Any]:
    """Where its values stand, which source gives them, and what the user should know."""
    name, rows = field.name, outcome.preview.rows
    given_by = {row.units[name].source for row in rows if name in row.units}
    unread = [hit.text for row in rows if (hit := row.hits.get(name)) and hit.text and name not in row.units]
    warning = ""
    if unread:
        wanted = f"is one of {', '.join(field.choices)}" if field.choices else f"is a {field.type}"
        warning = (
            f"{counted(len(unread), 'text')}, such as “{unread[0][:60]}”, cannot be read, and those rows stay empty: "
            f"{name} {wanted}. Add the site's spellings to domain.toml, or mark less of the text."
        )
    elif name in outcome.preview.selected:
        warning = f"A selector in domain.toml reads {name} on this site, and goes before any mark."
    elif marking.edits.get(name, Edit()).cleared and name not in outcome.wrappers and Source.WRAPPER in given_by:
        warning = f"The labels of other pages still teach {name}. Clear it there too, or remove those pages."
    spans = list(dict.fromkeys(row.spans[name] for row in rows if name in row.spans))
    count = sum(name in row.units for row in rows)
    return {"spans": spans, "count": count, "taught": Source.WRAPPER in given_by, "warning": warning}


def _is_single(source: MarkablePage, marked: MarkedPage) -> bool:
    """As the user has said of this page, or as a crawl met it, or as the user has said of one like it."""
    if "single" in marked.earlier.marking:
        return bool(marked.earlier.marking["single"])
    if not marked.earlier.labels and source.origin in (DETAIL, LISTING):
        return source.origin == DETAIL
    like = next((each for each in (marked.earlier, *marked.alike) if each.labels), None)
    return not like.records if like else shows_one_ad(marked.page)


def _upload() -> FileStorage:
    if not (upload := request.files.get("file")):
        raise UserError("choose a file first")
    return upload


def _flat(concepts: Sequence[ontology.Concept]) -> Iterator[ontology.Concept]:
    for concept in concepts:
        yield concept
        yield from _flat(concept.children)
