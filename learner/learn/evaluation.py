"""The frames paper's precision and recall, over labelled documents."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field, replace

from learner.core.errors import UserError
from learner.core.folding import plain
from learner.core.numbers import Value
from learner.inputs.documents import Document
from learner.kb.folder import KnowledgeBase
from learner.kb.taught import identity_of
from learner.learn.inference import with_typed_labels
from learner.read.extraction import extract


@dataclass
class Tally:
    right: int = 0
    given: int = 0
    wanted: int = 0

    @property
    def precision(self) -> float:
        return self.right / self.given if self.given else 0

    @property
    def recall(self) -> float:
        return self.right / self.wanted if self.wanted else 0

    @property
    def f1(self) -> float:
        return 2 * self.right / (self.given + self.wanted) if self.right else 0


@dataclass
class Miss:
    id: str | int
    field: str
    wanted: Value | None
    given: list[Value]


@dataclass
class Evaluation:
    """`seen` counts the documents that the knowledge base was taught, which flatter the score."""

    total: Tally = field(default_factory=Tally)
    by_site: dict[str, Tally] = field(default_factory=lambda: defaultdict(Tally))
    by_field: dict[str, Tally] = field(default_factory=lambda: defaultdict(Tally))
    misses: list[Miss] = field(default_factory=list)
    seen: int = 0


def evaluate(kb: KnowledgeBase, documents: Iterable[Document], result: Evaluation | None = None) -> Evaluation:
    """A document's first record is judged; values in any further record count as false. They add to `result`."""
    labelled = with_typed_labels((document for document in documents if document.fields), kb.fields)
    if not labelled:
        raise UserError('nothing to evaluate: no document has labels in "fields"')
    found = defaultdict(list)
    for record in extract(kb, (replace(document, id=index) for index, document in enumerate(labelled))):
        found[record.id].append(record.fields)
    taught = {identity for identity, document in kb.taught().items() if document.fields}
    result = result or Evaluation()
    result.seen += sum(identity_of(document) in taught for document in labelled)
    for index, document in enumerate(labelled):
        site = document.site or document.site_key or "(no site)"
        for name, label in document.fields.items():
            given = [record[name] for record in found[index] if name in record]
            right = bool(given) and name in found[index][0] and plain(given[0]) in document.accepted(name)
            for tally in (result.total, result.by_site[site], result.by_field[name]):
                tally.right += right
                tally.given += len(given)
                tally.wanted += label is not None
            if len(given) > right or (label is not None and not right):
                result.misses.append(Miss(document.id, name, label, given))
    return result
