"""Values that the user rejected in single records, and their form in the learned folder."""

from collections.abc import Iterable
from contextlib import suppress

import msgspec

from learner.core.errors import UserError
from learner.core.folding import plain
from learner.core.hashing import digest
from learner.core.urls import canonical
from learner.inputs.documents import Document
from learner.kb.migrations import Files

REJECTED = "rejected.json"


class Rejection(msgspec.Struct, frozen=True, order=True):
    """It holds while the record shows these `words`. The record is known by its link, or else by its text's digest."""

    field: str
    words: str
    link: str
    text: str

    @classmethod
    def of(cls, field: str, words: str, link: str | None, text: str) -> "Rejection":
        with suppress(ValueError):  # What is no valid address stands for itself.
            link = link and canonical(link)
        return cls(field, words, link or "", digest(plain(text)))


def rejections_of(document: Document) -> list[Rejection]:
    try:
        return msgspec.convert(document.rejected, list[Rejection])
    except msgspec.ValidationError as error:
        raise UserError(f'{document.id}: its "rejected" values are damaged ({error})') from None


def dump_rejections(pages: Iterable[Document]) -> Files:
    found = sorted({each for page in pages for each in rejections_of(page)})
    return {REJECTED: msgspec.json.format(msgspec.json.encode(found), indent=1).decode() + "\n"} if found else {}


def load_rejections(files: Files) -> list[Rejection]:
    try:
        return msgspec.json.decode(files.get(REJECTED, "[]"), type=list[Rejection])
    except msgspec.DecodeError as error:
        raise UserError(f"learned/{REJECTED} is damaged ({error}); learn again") from None
