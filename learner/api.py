"""The Python interface. docs/python.md shows it in use."""

from learner.documents import Document
from learner.errors import UserError
from learner.evaluation import Evaluation, evaluate
from learner.extracted import Extracted
from learner.extraction import extract, require_frames
from learner.frames.fields import Unit
from learner.frames.reader import Verdict
from learner.inputs import read_documents
from learner.kb import KnowledgeBase
from learner.learning import Lesson, learn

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
    require_frames(kb)
    return kb.reader.explain(text)
