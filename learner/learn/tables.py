"""What tables teach: each field's examples, and which values go together."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field

from learner.ads.corpus_counts import Counts, no_counts
from learner.ads.train.labelled import Labelled
from learner.core.abbreviations import root
from learner.core.fields import Field, Units
from learner.core.folding import plain
from learner.core.numbers import Value
from learner.core.tokens import key_of, key_parts
from learner.frames.names import base_names, names_in
from learner.inputs.documents import Document
from learner.kb.model import Knowledge
from learner.learn.titles import BRAND, MODEL, YEAR, cells_in_titles
from learner.pages.listing.cards import TITLE
from learner.read.columns import Columns

DETERMINED = 0.93  # The share of rows in which a value has its usual companion, as a model has its make.
ALIKE = 0.2  # Two columns that have a word in common in this share of the rows may rest on the same words.
PROSE_WORDS = 15  # A cell of more words is a description,
DESCRIPTION = 2000  # of which so many characters are learned from.
LOPSIDED = 0.7  # A column that mostly holds one value goes with everything, and so with nothing.


@dataclass
class Harvest:
    examples: dict[str, Counter[str]] = field(default_factory=lambda: defaultdict(Counter))
    # For each name field and other column, how often two texts share a row.
    pairs: dict[tuple[str, str], Counter[tuple[str, str]]] = field(default_factory=lambda: defaultdict(Counter))
    # The rows' own descriptions, labelled by their sure cells.
    described: list[Labelled] = field(default_factory=list)
    unmatched_sites: list[str] = field(default_factory=list)


def harvest(fields: list[Field], documents: Iterable[Document], knowledge: Knowledge) -> Harvest:
    tables: dict[str, list[Document]] = defaultdict(list)
    for document in documents:
        if document.cells:
            tables[document.site or ""].append(document)
    found, by_name = Harvest(), {each.name: each for each in fields}
    for site, table in sorted(tables.items()):
        rows = [document.cells or {} for document in table]
        if wanted := {BRAND, MODEL, YEAR}.intersection(by_name) - {key_of(header) for row in rows for header in row}:
            in_titles = (
                cells_in_titles([row.get(TITLE, "") for row in rows]) if {BRAND, MODEL} <= by_name.keys() else []
            )
            rows = [
                row | {n: cell for n, cell in more.items() if n in wanted}
                for row, more in zip(rows, in_titles, strict=False)
            ] or rows
        columns = Columns(fields, rows, knowledge, sure_only=True)
        if not columns.of:
            found.unmatched_sites.append(site)
        taken = set(columns.of.values())
        for row, document in zip(rows, table, strict=True):
            names: dict[str, str] = {}
            units = columns.read(row)
            prose = (cell for header, cell in row.items() if header not in taken and cell.count(" ") >= PROSE_WORDS)
            if text := (document.text or "\n".join(prose))[:DESCRIPTION]:
                found.described.append(_described("\n".join(filter(None, [row.get(TITLE), text])), units, by_name))
            for name, unit in units.items():
                if by_name[name].is_open:
                    found.examples[name].update(texts := names_in(by_name[name], unit.text))
                    names |= {name: texts[0] if by_name[name].type == "text" else str(unit.value)} if texts else {}
                else:
                    found.examples[name][unit.text if by_name[name].type == "number" else str(unit.value)] += 1
            others = {
                f"{site} {header}": cell for header, cell in row.items() if header not in taken and cell.istitle()
            }
            for name, text in names.items():
                for column, other in (others | names).items():
                    if column != name:
                        found.pairs[name, column][text, other] += 1
    return found


def _described(text: str, units: Units, fields: Mapping[str, Field]) -> Labelled:
    """A name may be written otherwise in the text, so it is a label only where it stands there as it is."""
    spelled = plain(text)
    answers: dict[str, list[Value]] = {}
    for name, unit in units.items():
        if not fields[name].is_open:
            answers[name] = [unit.value]
        elif len(key := plain(unit.value)) > 2 and key in spelled and not fields[name].base_name:
            answers[name] = [unit.value, *names_in(fields[name], unit.text)]
    return Labelled(text, answers, from_cells=True)


def count_cooccurrences(fields: list[Field], found: Harvest, examples: Mapping[str, Counter[str]]) -> Counts:
    """Pairs of keys, for each column that a name field determines. Between two fields, they are kept both ways."""
    counts = no_counts()
    bases = {each.name: base_names(examples.get(each.name, ())) if each.base_name else {} for each in fields}
    for (name, column), texts in found.pairs.items():
        alike = sum(n for (text, other), n in texts.items() if _share_words(text, other))
        if column in bases and alike >= max(2, ALIKE * texts.total()):
            counts[name]["shares"][column] += alike
        pairs: Counter[tuple[str, str]] = Counter()
        for (text, other), count in texts.items():
            pairs[key_of(bases[name].get(text, text)), key_of(other)] += count
        for key, other in _determined(pairs):
            counts[name]["with"][f"{key} {other}"] += pairs[key, other]
            if column in bases:
                counts[column]["with"][f"{other} {key}"] += pairs[key, other]
    return counts


def _share_words(text: str, other: str) -> bool:
    return not {root(key) for key in key_parts(text) if len(key) > 2}.isdisjoint(map(root, key_parts(other)))


def _determined(pairs: Counter[tuple[str, str]]) -> Iterator[tuple[str, str]]:
    companions: dict[str, list[int]] = defaultdict(list)
    overall: Counter[str] = Counter()
    for (key, other), count in pairs.items():
        companions[key].append(count)
        overall[other] += count
    # A value's first row shows nothing about whether its companion is fixed.
    agreeing, repeats = (sum(pick(counts) - 1 for counts in companions.values()) for pick in (max, sum))
    fixed = repeats and agreeing >= DETERMINED * repeats and len(overall) < len(companions)
    if fixed and max(overall.values()) <= LOPSIDED * overall.total():
        yield from (pair for pair in pairs if all(pair))
