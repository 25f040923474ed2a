"""A shipped knowledge base's `base/`, from its `domain.toml` and its `recipe.toml`."""

import random
import re
import shutil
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
from learner.kb.atomic import read_folder, write_file, write_folder
from learner.kb.folder import DOMAIN, KnowledgeBase
from learner.kb.migrations import Files
from learner.learn.learning import learn
from learner.learn.shipped.ad_weights import PHRASINGS, fit_ads
from learner.learn.shipped.corpus import Corpus
from learner.learn.shipped.word_lists import write_word_lists

RECIPE = "recipe.toml"
SHOUTED = 0.1  # The share of composed ads whose first line is in capitals.


class Composed(msgspec.Struct, forbid_unknown_fields=True):
    """Labelled ads made of the tables' cells, for fields whose values no list can hold.

    An ad takes one line from each of `parts`, where `{name}` stands for a cell of the column of that name.
    """

    count: int
    columns: list[str]  # These teach through the ads alone.
    parts: list[list[str]]
    tidy: str = ".*"
    cells: dict[str, list[str]] = {}


class Recipe(msgspec.Struct, forbid_unknown_fields=True):
    inputs: list[str]
    composed: Composed | None = None


def build_bases(kb: Path, corpus: Corpus) -> None:
    """With all that they rest on: the word lists, then the shared weights."""
    write_word_lists(kb / "common")
    write_file(kb / "common/weights/ads.tsv", [fit_ads(kb, corpus).as_tsv().encode()])
    for recipe in sorted(kb.glob(f"*/{RECIPE}")):
        write_folder(recipe.parent / "base", learned_base(recipe.parent, corpus))


def learned_base(folder: Path, corpus: Corpus, without: str = "") -> Files:
    """`without` names one of the recipe's inputs to leave out."""
    try:
        recipe = msgspec.convert(read_toml(folder / RECIPE), Recipe)
    except msgspec.ValidationError as error:
        raise UserError(f"{folder / RECIPE}: {error}") from None
    patterns = (pattern for pattern in recipe.inputs if pattern != without)
    paths = [path for pattern in patterns for path in corpus.files(pattern, f"{folder.name}/base")]
    paths += folder.glob(PHRASINGS)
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
            real, made_up = [each for each in documents if each.fields], list(_composed(kb, composed, rows))
            for row in rows:
                row.cells = {name: cell for name, cell in (row.cells or {}).items() if name not in composed.columns}
            # The composed ads are only the prior for the real ones, which they would outnumber.
            learn(kb, [each for each in documents if not each.fields] + made_up, every_row=True)
            (kb.path / "learned").rename(kb.path / "base")
            shutil.rmtree(kb.path / "taught")
            kb, documents = KnowledgeBase(scratch), real
        learn(kb, documents, every_row=True)
        return read_folder(kb.path / "learned") or {}


def _composed(kb: KnowledgeBase, composed: Composed, rows: list[Document]) -> Iterator[Document]:
    """Each value is drawn by itself, so that none is learned from the company that it keeps in a row."""
    chance, columns = random.Random(0), dict[str, list[str]]()

    def drawn(name: str) -> str:
        layout = chance.choice(composed.cells.get(name, ["{table}"]))
        if layout != "{table}":
            return re.sub(r"{(\w+)}", lambda slot: drawn(slot[1]), layout)
        if name not in columns:
            found = {cell for row in rows if not is_placeholder(cell := (row.cells or {}).get(name, ""))}
            is_name = name in composed.columns
            columns[name] = sorted(cell for cell in found if not is_name or re.fullmatch(composed.tidy, cell))
        return chance.choice(columns[name])

    for number in range(composed.count):
        layout = "".join(chance.choice(part) for part in composed.parts)
        cells = {name: drawn(name) for name in sorted(set(re.findall(r"{(\w+)}", layout)))}
        units = {each.name: read_cell(each, cells[each.name]) for each in kb.fields if each.name in cells}
        labels = dict.fromkeys(composed.columns) | {name: unit.value for name, unit in units.items() if unit}
        first, _, rest = layout.format(**cells).strip().partition("\n")
        first = first.upper() if rest and chance.random() < SHOUTED else first
        yield Document(f"composed {number}", text=f"{first}\n{rest}".strip(), fields=labels)
