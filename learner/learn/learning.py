"""Learning: the model is a pure function of the domain, the base and the taught examples."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace

from learner.core.errors import UserError
from learner.core.progress import Progress
from learner.inputs.documents import Document
from learner.kb.domain import Domain, Site
from learner.kb.folder import KnowledgeBase
from learner.kb.taught import merged
from learner.learn.inference import fields_from_columns, fields_from_labels, with_typed_labels
from learner.learn.pages import learn_pages
from learner.learn.sampling import within_bounds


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
    every_row: bool = False,
    progress: Progress = lambda stage, done: None,
) -> Lesson:
    """Add `documents` to the taught examples and learn afresh. A new `domain.toml` lists `sites`.

    The sample sites teach only a knowledge base that the user has not, and are forgotten once the user does.
    Of very many table rows all are kept, but a sample is learned from, unless `every_row` is set.
    """
    given = list(documents)
    if not given and not kb.exists:
        raise UserError(f"nothing to learn from, and no knowledge base at {kb.path}")
    with kb.writing():
        taught = merged([*kb.taught().values(), *_marked(given, samples)])
        return _learn(kb, taught, sites, every_row, progress)


def follow(kb: KnowledgeBase, rows: Mapping[str, Sequence[Document]], *, samples: bool = False) -> Lesson | None:
    """Put each crawled site's `rows` in place of those that it taught before. None if there is nothing to learn."""
    with kb.writing():
        before = kb.taught()
        kept = (each for each in before.values() if not (each.identity and each.site in rows and _is_only_a_row(each)))
        taught = merged([*kept, *_marked((row for some in rows.values() for row in some), samples)])
        return None if taught == before and kb.is_learned else _learn(kb, taught, (), False, lambda stage, done: None)


def _is_only_a_row(example: Document) -> bool:
    return example.cells is not None and not example.labels


def _learn(
    kb: KnowledgeBase, taught: Mapping[str, Document], sites: Sequence[Site], every_row: bool, progress: Progress
) -> Lesson:
    from learner.learn.text import learn_text

    examples = [taught[identity] for identity in sorted(taught)]
    # A new domain's fields keep the order in which they were given.
    declared = kb.domain.fields or fields_from_columns(examples if kb.exists else list(taught.values()))
    names = {each.name for each in declared}
    fields = declared + [each for each in fields_from_labels(examples) if each.name not in names]
    if not fields and not any(document.instances for document in examples):
        raise UserError(f"no fields to learn: give tables or labelled examples, or declare them in {kb.path}")
    lesson = Lesson(
        rows=sum(document.cells is not None for document in examples),
        ads=sum(document.text is not None and document.cells is None for document in examples),
        pages=sum(document.html is not None for document in examples),
        labelled=sum(bool(document.labels or document.instances) for document in examples),
    )
    typed = with_typed_labels(examples, fields)
    model = learn_text(fields, kb.base, typed if every_row else within_bounds(typed), lesson.notes, progress)
    if lesson.pages and not (lesson.rows or lesson.ads or kb.base.frames):
        # Only pages have taught a name such as "color". Its common words must not be sought on every other site.
        names = {each.name for each in fields if each.is_open}
        model.frames = [frame for frame in model.frames if frame.field not in names]
    model.files |= learn_pages(kb, fields, [document for document in typed if document.html], lesson.notes)
    model.samples, lesson.frames = any(document.sample for document in examples), len(model.frames)
    kb.save(Domain(fields, list(sites)), examples, model)
    return lesson


def teach(kb: KnowledgeBase, documents: Iterable[Document], *, samples: bool = False) -> None:
    """Keep examples for the next `learn`, without the wait for it."""
    kb.add_taught(_marked(documents, samples))


def _marked(documents: Iterable[Document], samples: bool) -> Iterable[Document]:
    return (replace(document, sample=True) for document in documents) if samples else documents
