"""Learning: the model is a pure function of the domain, the base and the taught examples."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace

from learner.columns import Columns, Knowledge, Row
from learner.documents import Document
from learner.domain import Domain, Site
from learner.errors import UserError
from learner.frames.fields import Field
from learner.frames.induction import induce
from learner.frames.names import names_in
from learner.frames.priors import prior_weights
from learner.inference import fields_from_columns, fields_from_labels
from learner.kb import KnowledgeBase, identity_of
from learner.model import Model, write_counts
from learner.page_learning import learn_pages

EXAMPLES = "examples.tsv"
# Told the name of each stage as it starts, and the share of the work done.
Progress = Callable[[str, float], None]


@dataclass
class Lesson:
    """What the knowledge base now holds. `notes` are things that the user should know."""

    rows: int = 0
    ads: int = 0
    pages: int = 0
    labelled: int = 0
    frames: int = 0
    notes: list[str] = field(default_factory=list)


def learn(
    kb: KnowledgeBase,
    documents: Iterable[Document] = (),
    *,
    samples: bool = False,
    sites: Sequence[Site] = (),
    progress: Progress = lambda stage, done: None,
) -> Lesson:
    """Add `documents` to the taught examples and learn afresh. A new `domain.toml` lists `sites`.

    The sample sites teach only a knowledge base that the user has not, and are forgotten once the user does.
    """
    given = list(documents)
    if not given and not kb.exists:
        raise UserError(f"nothing to learn from, and no knowledge base at {kb.path}")
    with kb.writing():
        examples, samples = _with_taught(kb, given, samples)
        declared = kb.domain.fields or fields_from_columns(given if not kb.exists else examples)
        names = {each.name for each in declared}
        fields = declared + [each for each in fields_from_labels(examples) if each.name not in names]
        if not fields and not any(document.instances for document in examples):
            raise UserError(f"no fields to learn: give tables or labelled examples, or declare them in {kb.path}")
        lesson = Lesson(
            rows=sum(document.cells is not None for document in examples),
            ads=sum(document.text is not None for document in examples),
            pages=sum(document.html is not None for document in examples),
            labelled=sum(bool(document.fields) for document in examples),
        )
        model = build_model(fields, kb.base, examples, lesson, progress)
        model.files |= learn_pages(kb, fields, [document for document in examples if document.html], lesson.notes)
        model.samples, lesson.frames = samples, len(model.frames)
        kb.save(Domain(fields, list(sites)), examples, model)
    return lesson


def teach(kb: KnowledgeBase, documents: Iterable[Document]) -> None:
    """Keep examples for the next `learn`, without the wait for it."""
    with kb.writing():
        kb.save_taught(_with_taught(kb, list(documents), samples=False)[0])


def _with_taught(kb: KnowledgeBase, given: list[Document], samples: bool) -> tuple[list[Document], bool]:
    """The old examples and the new, and whether they come from the sample sites."""
    taught = kb.taught()
    own = {identity: document for identity, document in taught.items() if not document.sample}
    if own and samples:
        given = []
    if own or (given and not samples):
        taught = own
    for document in given:
        known = taught.get(identity := identity_of(document), document)
        labels, also = known.fields | document.fields, known.also | document.also
        taught[identity] = replace(document, fields=labels, also=also, sample=samples or None)
    return [taught[identity] for identity in sorted(taught)], any(document.sample for document in taught.values())


def build_model(fields: list[Field], base: Model, taught: list[Document], lesson: Lesson, progress: Progress) -> Model:
    tables: dict[str, list[Row]] = defaultdict(list)
    for document in taught:
        if document.cells:
            tables[document.site or ""].append(document.cells)
    model = base
    # Headers alone name enough columns to teach what the others hold, so the tables are read twice.
    for done in (0.0, 0.2):
        progress("reading tables", done)
        examples = defaultdict(Counter, base.counts(EXAMPLES))
        for name, text in _table_examples(fields, tables, model.knowledge, lesson if done else Lesson()):
            examples[name][text] += 1
        for document in (document for document in taught if document.text is not None):
            for name, label in document.fields.items():
                if label is not None:
                    examples[name][" ".join(str(label).split())] += 1
        induced = induce(fields, examples)
        model = Model(fields, induced.frames, induced.lists, induced.ranges, prior_weights(fields, induced))
    model.files[EXAMPLES] = write_counts(examples)
    return model


def _table_examples(
    fields: list[Field], tables: dict[str, list[Row]], knowledge: Knowledge, lesson: Lesson
) -> Iterator[tuple[str, str]]:
    by_name = {each.name: each for each in fields}
    for site, rows in sorted(tables.items()):
        columns = Columns(fields, rows, knowledge)
        if not columns.of:
            lesson.notes.append(f"{site}: no column matches a field; add its headers to domain.toml")
        for name, unit in (unit for row in rows for unit in columns.read(row).items()):
            if by_name[name].is_open:
                yield from ((name, text) for text in names_in(by_name[name], unit.text))
            elif by_name[name].type == "number":
                yield name, unit.text
            else:
                yield name, str(unit.value)
