"""The Python interface. docs/python.md shows it in use."""

from learner.ads.reader import Verdict
from learner.core.errors import UserError
from learner.core.fields import Unit
from learner.inputs.documents import Document
from learner.inputs.files import read_documents
from learner.kb.folder import KnowledgeBase
from learner.learn.evaluation import Evaluation, evaluate
from learner.learn.learning import Lesson, learn
from learner.read.extraction import Extracted, extract

__all__ = [
    "Document",
    "Evaluation",
    "Extracted",
    "KnowledgeBase",
    "Lesson",
    "Unit",
    "UserError",
    "Verdict",
    "evaluate",
    "explain",
    "extract",
    "learn",
    "read_documents",
]


def explain(kb: KnowledgeBase, text: str) -> list[Verdict]:
    """Every candidate that the frames found in `text`, with why it won or lost."""
    kb.require_frames()
    return kb.reader.explain(text)
