"""CSV, TSV and xlsx files as table rows."""

import csv
import io
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from itertools import chain, islice
from pathlib import Path
from typing import IO
from zipfile import BadZipFile

from learner.decoding import decode
from learner.documents import Document
from learner.errors import UserError
from learner.pages.tables import distinct_names

SAMPLE_ROWS = 50
DELIMITERS = ",;\t|"


def csv_rows(file: IO[bytes], path: Path, report: Callable[[str], None]) -> Iterator[Document]:
    text = decode(file.read(), str(path))
    try:
        delimiter = max(DELIMITERS, key=lambda option: _regularity(text, option))
        reader = csv.reader(io.StringIO(text, newline=""), delimiter=delimiter, skipinitialspace=delimiter != "\t")
        yield from _documents(((reader.line_num, row) for row in reader), path, path.name, report)
    except csv.Error as error:
        raise UserError(f"{path}: {error}; is a quote left open?") from None


def _regularity(text: str, delimiter: str) -> tuple[int, int]:
    """How many of the first rows this delimiter cuts into the same number of cells, and that number."""
    rows = islice(csv.reader(io.StringIO(text[:100_000], newline=""), delimiter=delimiter), SAMPLE_ROWS)
    widths = Counter(len(row) for row in rows if len(row) > 1)
    return max(((count, width) for width, count in widths.items()), default=(0, 0))


def xlsx_rows(file: IO[bytes], path: Path, report: Callable[[str], None]) -> Iterator[Document]:
    from openpyxl import load_workbook

    try:
        workbook = load_workbook(file, read_only=True, data_only=True)
    except (BadZipFile, KeyError):
        raise UserError(f"{path}: not an xlsx workbook") from None
    for index, sheet in enumerate(workbook.worksheets):
        rows = (["" if cell is None else str(cell) for cell in row] for row in sheet.iter_rows(values_only=True))
        yield from _documents(enumerate(rows, 1), path, f"{path.name}#{sheet.title}" if index else path.name, report)


def _documents(
    rows: Iterable[tuple[int, list[str]]], path: Path, table: str, report: Callable[[str], None]
) -> Iterator[Document]:
    filled = ((number, cells) for number, row in rows if any(cells := [cell.strip() for cell in row]))
    first = list(islice(filled, SAMPLE_ROWS))
    if not first:
        return
    # A title above the header fills far fewer cells than the rows do.
    sizes = [sum(map(bool, cells)) for _, cells in first]
    start = next(index for index, size in enumerate(sizes) if size > max(sizes) / 2)
    header = distinct_names(first[start][1])
    for number, cells in chain(first[start + 1 :], filled):
        if any(cells[len(header) :]):
            report(f"{path}:{number}: {len(cells)} cells under {len(header)} headers")
        elif cells != first[start][1]:
            row = {name: cell for name, cell in zip(header, cells, strict=False) if cell}
            yield Document(f"{table}:{number}", cells=row, site=table)
