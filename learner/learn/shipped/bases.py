"""A shipped knowledge base's `base/`, from its `domain.toml` and its `recipe.toml`."""

import random
import shutil
import string
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

import msgspec

from learner.core.cells import is_placeholder, read_cell
from learner.core.decoding import read_toml
from learner.core.errors import UserError
from learner.inputs.documents import Document
from learner.inputs.files import read_documents
from learner.kb.atomic import read_folder, write_folder
from learner.kb.folder import DOMAIN, KnowledgeBase
from learner.learn.learning import learn
from learner.learn.shipped.corpus import Corpus

RECIPE = "recipe.toml"


class Composed(msgspec.Struct, forbid_unknown_fields=True):
    """Labelled ads made of the tables' cells, for fields whose values no list can hold.

    An ad takes one line from each of `parts`, where `{name}` stands for a cell of the column of that name.
    """

    count: int
    columns: list[str]  # These teach through the ads alone.
    parts: list[list[str]]
    cells: dict[str, list[str]] = {}  # In place of a column's own.


class Recipe(msgspec.Struct, forbid_unknown_fields=True):
    inputs: list[str]
    composed: Composed | None = None


def build_base(folder: Path, corpus: Corpus) -> None:
    try:
        recipe = msgspec.convert(read_toml(folder / RECIPE), Recipe)
    except msgspec.ValidationError as error:
        raise UserError(f"{folder / RECIPE}: {error}") from None
    paths = [path for pattern in recipe.inputs for path in corpus.files(pattern, f"{folder.name}/base")]
    with TemporaryDirectory() as scratch:
        shutil.copy(folder / DOMAIN, scratch)
        kb = KnowledgeBase(scratch)
        # A label that the domain lacks would give it another field.
        documents = [
            replace(each, fields={name: label for name, label in each.fields.items() if name in kb.field_named})
            for each in read_documents(paths)
        ]
        if composed := recipe.composed:
            rows = [each for each in documents if each.cells]
            documents += list(_composed(kb, composed, rows))
            for row in rows:
                row.cells = {name: cell for name, cell in (row.cells or {}).items() if name not in composed.columns}
        learn(kb, documents)
        write_folder(folder / "base", read_folder(kb.path / "learned") or {})


def _composed(kb: KnowledgeBase, composed: Composed, rows: list[Document]) -> Iterator[Document]:
    """Each value is drawn by itself, so that none is learned from the company that it keeps in a row."""
    chance, values = random.Random(0), dict(composed.cells)
    for number in range(composed.count):
        layout = "".join(chance.choice(part) for part in composed.parts)
        cells = {}
        for name in sorted({name for _, name, _, _ in string.Formatter().parse(layout) if name}):
            if name not in values:
                found = {cell for row in rows if not is_placeholder(cell := (row.cells or {}).get(name, ""))}
                values[name] = sorted(found)
            cells[name] = chance.choice(values[name])
        units = {each.name: read_cell(each, cells[each.name]) for each in kb.fields if each.name in cells}
        labels = dict.fromkeys(composed.columns) | {name: unit.value for name, unit in units.items() if unit}
        yield Document(f"composed {number}", text=layout.format(**cells).strip(), fields=labels)
