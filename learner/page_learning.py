"""What labelled pages teach."""

from learner.documents import Document
from learner.frames.fields import Field
from learner.kb import KnowledgeBase
from learner.model import Files


def learn_pages(kb: KnowledgeBase, fields: list[Field], pages: list[Document], notes: list[str]) -> Files:
    """Files for the learned folder, which come back as `kb.model.files`. Things to tell the user go in `notes`."""
    if pages:
        notes.append(f"{len(pages)} pages are kept, but nothing is learned from pages yet")
    return {}
