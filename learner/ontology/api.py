"""What commands and the web page call. docs/ontologies.md shows it in use."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import chain, islice
from pathlib import Path
from typing import Any, NamedTuple

from learner.core.errors import UserError
from learner.core.progress import Progress
from learner.graph import rdfa
from learner.graph.abduction import Abducer, End, Hypothesis, Role
from learner.graph.ontology import Concept, Ontology
from learner.graph.page_graph import PageGraph
from learner.graph.refinement import Warn
from learner.graph.roles import by_ends, checked, read_roles, settled_roles, write_roles
from learner.graph.row_graph import row_nodes
from learner.graph.writing import write
from learner.inputs.documents import Document
from learner.kb.atomic import write_file
from learner.kb.concepts import read_templates, template_of
from learner.kb.domain import Domain, write_domain
from learner.kb.folder import DOMAIN, KnowledgeBase
from learner.learn.learning import Lesson, learn
from learner.pages.page import Page

__all__ = [
    "Concept",
    "Hypothesis",
    "Question",
    "Role",
    "StoredRows",
    "concept_tree",
    "graph",
    "preview",
    "read_marks",
    "role_questions",
    "settle_role",
    "teach",
    "unsettle_role",
    "write_marks",
]


@dataclass
class Question:
    """Which role joins two concepts that the taught pages relate?"""

    concepts: tuple[str, str]
    settled: Role | None
    hypotheses: list[Hypothesis]


class StoredRows(NamedTuple):
    """Rows of the domain's table. `columns` are those of the fields and their measures."""

    columns: Sequence[str]
    rows: Iterable[Mapping[str, Any]]


def teach(
    kb: KnowledgeBase,
    documents: Iterable[Document] = (),
    ontology: str | Path | None = None,
    *,
    progress: Progress = lambda stage, done: None,
) -> Lesson:
    """`learn`, for pages marked with concepts. The `ontology` file becomes the KB's. A bad mark changes nothing."""
    chosen = Ontology.of(kb) if ontology is None else Ontology.read(Path(ontology))
    given = [_checked(chosen, rdfa.extract(chosen, document)) for document in documents]
    tallies = [_tally(document) for document in given if document.instances]
    lesson = learn(kb, given, progress=progress) if given or ontology is None else Lesson()
    lesson.notes += tallies
    if ontology is not None:
        with kb.writing():
            chosen.save(kb)
            if not kb.exists:
                write_file(kb.path / DOMAIN, [write_domain(Domain()).encode()])
        lesson.notes += chosen.problems()
        settled_roles(kb, chosen, lesson.notes.append)
        if any(each.html for each in given) and not any(each.instances or each.fields for each in given):
            lesson.notes.append('no page marks a concept of this ontology, either in RDFa or as "instances"')
    return lesson


def concept_tree(kb: KnowledgeBase) -> list[Concept]:
    return Ontology.of(kb).tree()


def preview(kb: KnowledgeBase, document: Document) -> dict[str, list[str]]:
    """Every name, by concept, that the document's marks would find on its page."""
    return _names(_checked(Ontology.of(kb), document))


def write_marks(kb: KnowledgeBase, document: Document) -> str:
    """The page, with its `instances` embedded as RDFa."""
    return rdfa.embed(Ontology.of(kb), document)


def read_marks(kb: KnowledgeBase, document: Document) -> Document:
    """The page without its RDFa marks, and with them as `instances`."""
    return rdfa.extract(Ontology.of(kb), document)


def role_questions(kb: KnowledgeBase, warn: Warn = lambda problem: None) -> list[Question]:
    """`warn` hears of settled roles and marked concepts that the ontology does not have."""
    ontology, questions, pairs = Ontology.of(kb), [], set()
    settled, abducer = settled_roles(kb, ontology, warn), Abducer(ontology)
    for pair in sorted({tuple(pair) for each in read_templates(kb.model.files) for pair in each.related}):
        try:
            pairs.add(tuple(map(ontology.concepts.iri, pair)))
        except UserError as error:
            warn(f"a marked page relates {' and '.join(pair)}, but {error}")
    for one, other in sorted(pairs):
        names = ontology.concepts.of[one], ontology.concepts.of[other]
        hypotheses = abducer.hypotheses(End(one, (one,)), End(other, (other,)))
        questions.append(Question(names, settled.get(frozenset(names)), hypotheses))
    return questions


def settle_role(kb: KnowledgeBase, role: Role) -> Role:
    """It replaces any other role between the two concepts. Returns it as the ontology spells it."""
    role = checked(Ontology.of(kb), role)
    with kb.writing():
        write_roles(kb, by_ends([*read_roles(kb), role]).values())
    return role


def unsettle_role(kb: KnowledgeBase, one: str, other: str) -> None:
    with kb.writing():
        write_roles(kb, [role for role in read_roles(kb) if {role.subject, role.object} != {one, other}])


def graph(
    kb: KnowledgeBase,
    pages: Iterable[Document] = (),
    tables: Iterable[StoredRows] = (),
    *,
    syntax: str = "ttl",
    warn: Warn = lambda problem: None,
) -> Iterator[str]:
    """RDF in pieces, as "ttl", "nt" or "jsonld". `warn` hears of unsupported axioms and inconsistencies."""
    ontology, pages = Ontology.of(kb), iter(pages)
    # The learned model is slow to load, and only pages need it.
    first = list(islice(pages, 1))
    templates = read_templates(kb.model.files) if first else []
    if first and not templates:
        raise UserError(f"{kb.path} has no marked page to go by; teach it one with `learn KB PAGE --ontology FILE`")
    for problem in ontology.problems():
        warn(problem)
    found = PageGraph(ontology, templates, settled_roles(kb, ontology, warn), warn)
    for page in chain(first, pages):
        found.add(page)
    stored = (node for table in tables for node in row_nodes(ontology, kb.name, *table, warn))
    return write(chain(found.nodes(), stored), syntax, ontology.prefixes())


def _checked(ontology: Ontology, document: Document) -> Document:
    """With its concepts as the ontology spells them."""
    if not document.instances:
        return document
    if not ontology.axioms.classes:
        raise UserError(f"{document.id} marks concepts, but the knowledge base has no ontology; give --ontology FILE")
    if not document.html or not all(isinstance(name, str) for names in document.instances.values() for name in names):
        raise UserError(f'{document.id}: "instances" needs "html", and lists of names that it shows')
    instances: dict[str, list[str]] = {}
    for concept, names in document.instances.items():
        try:
            instances.setdefault(ontology.concepts.of[ontology.concepts.iri(concept)], []).extend(names)
        except UserError as error:
            raise UserError(f"{document.id}: {error}") from None
    return replace(document, instances=instances)


def _names(document: Document) -> dict[str, list[str]]:
    found = template_of(document).apply(Page(document.html or "", document.url))
    return {concept: list(dict.fromkeys(match.text for match in matches)) for concept, matches in found.items()}


def _tally(document: Document) -> str:
    counts = ", ".join(f"{len(names)} {concept}" for concept, names in _names(document).items())
    return f"{document.id}: its marks find {counts or 'nothing'}"
