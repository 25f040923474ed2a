"""The file of what the user has taught: one example a line, where a later line updates an earlier one."""

import os
from collections.abc import Iterable
from dataclasses import replace
from io import BytesIO
from pathlib import Path

import orjson

from learner.core.errors import UserError
from learner.core.hashing import digest
from learner.inputs.documents import Document
from learner.kb.atomic import write_file


def identity_of(document: Document) -> str:
    """A page goes by its address, so new labels replace the old; a text or a row goes by its content."""
    if document.identity:
        return document.identity
    return digest(document.url or document.html) if document.html else digest(document.text, document.cells)


def merged(documents: Iterable[Document]) -> dict[str, Document]:
    """By identity. What the sample sites taught counts only until the user teaches something."""
    taught: dict[str, Document] = {}
    for document in documents:
        identity = identity_of(document)
        taught[identity] = _updated(taught.get(identity), document)
    return {identity: document for identity, document in taught.items() if not document.sample} or taught


def _updated(known: Document | None, document: Document) -> Document:
    if document.wrappers:  # The review page sends all that it shows, and an empty wrapper for one that was cleared.
        return replace(document, wrappers={name: pinned for name, pinned in document.wrappers.items() if pinned})
    if not known:
        return document
    relabelled = set(document.instances).union(*document.labels)
    wrappers = {name: pinned for name, pinned in known.wrappers.items() if name not in relabelled}
    return replace(document, fields=known.fields | document.fields, also=known.also | document.also, wrappers=wrappers)


def read_taught(path: Path) -> dict[str, Document]:
    documents = []
    with path.open("rb") if path.exists() else BytesIO() as lines:
        for number, line in enumerate(lines, 1):
            try:
                documents += [Document(**orjson.loads(line))] if line.strip() else []
            except (ValueError, TypeError):
                if line.endswith(b"\n"):  # Otherwise a crash cut an append short, which was never reported as done.
                    raise UserError(f"{path}:{number}: not an example; mend or delete this line") from None
    return merged(documents)


def write_taught(path: Path, documents: Iterable[Document]) -> None:
    write_file(path, map(_line, documents))


def append_taught(path: Path, documents: Iterable[Document]) -> None:
    """The caller holds the knowledge base's lock."""
    if not _ends_whole(path):
        write_taught(path, read_taught(path).values())
    with path.open("ab") as file:
        file.writelines(map(_line, documents))
        file.flush()
        os.fsync(file.fileno())


def _ends_whole(path: Path) -> bool:
    if not path.exists() or not path.stat().st_size:
        return False
    with path.open("rb") as file:
        file.seek(-1, os.SEEK_END)
        return file.read() == b"\n"


def _line(document: Document) -> bytes:
    return orjson.dumps(document.as_line(), option=orjson.OPT_APPEND_NEWLINE)
