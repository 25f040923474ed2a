"""CSV, TSV and xlsx files as table rows."""

import csv
import io
import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from decimal import Decimal
from itertools import chain, islice
from pathlib import Path
from typing import IO
from zipfile import BadZipFile

from learner.core.common import wording
from learner.core.decoding import decode
from learner.core.errors import UserError
from learner.inputs.documents import Document, distinct_names

SAMPLE_ROWS = 50
DELIMITERS = ",;\t|"
_EXPONENT = re.compile(r"[0-9][.,][0-9]+[eE]\+?[0-9]{1,2}")
_UNIT = re.compile(r"[(\[]\D*[)\]]|\W")  # A row of these under the header gives the columns' units.
_TOTAL = re.compile(rf"(?i){wording('totals')}:?")


def csv_rows(file: IO[bytes], path: Path, report: Callable[[str], None]) -> Iterator[Document]:
    text = decode(file.read(), str(path))
    delimiter = max(DELIMITERS, key=lambda option: _regularity(text, option))
    yield from _documents(_records(text, delimiter, path, report), path, path.name, report)


def _records(text: str, delimiter: str, path: Path, report: Callable[[str], None]) -> Iterator[tuple[int, list[str]]]:
    """Each record with its line number. A quote left open would swallow the lines after it, so they are read again."""
    lines, start = io.StringIO(text, newline="").readlines(), 0
    while start < len(lines):
        rest = map(lines.__getitem__, range(start, len(lines)))
        reader, origin = csv.reader(rest, delimiter=delimiter, skipinitialspace=delimiter != "\t"), start
        with suppress(csv.Error):
            for row in reader:
                if origin + reader.line_num > start + 1 and _is_runaway(
                    lines[start : origin + reader.line_num], delimiter
                ):
                    break
                yield start + 1, row
                start = origin + reader.line_num
        if start < len(lines):
            start += 1
            report(f"{path}:{start}: a quote is left open, or a cell is over {csv.field_size_limit():,} characters")


def _is_runaway(lines: list[str], delimiter: str) -> bool:
    try:
        next(csv.reader(lines, delimiter=delimiter, skipinitialspace=delimiter != "\t", strict=True))
    except csv.Error:
        return True
    return False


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
    filled = ((number, cells) for number, row in rows if any(cells := list(map(_cleaned, row))))
    first = list(islice(filled, SAMPLE_ROWS))
    if not first:
        return
    # A title above the header fills far fewer cells than the rows do.
    sizes = [sum(map(bool, cells)) for _, cells in first]
    start = next(index for index, size in enumerate(sizes) if size > max(sizes) / 2)
    header = distinct_names(first[start][1])
    body = first[start + 1 :]
    if len(body) > 1 and all(_UNIT.fullmatch(cell) for cell in body[0][1] if cell):
        del body[0]
    for number, cells in chain(body, filled):
        if any(cells[len(header) :]):
            report(f"{path}:{number}: {len(cells)} cells under {len(header)} headers")
        elif cells != first[start][1] and not _TOTAL.fullmatch(next(filter(None, cells))):
            row = {name: cell for name, cell in zip(header, cells, strict=False) if cell}
            yield Document(f"{table}:{number}", cells=row, site=table)


def _cleaned(cell: str) -> str:
    """A spreadsheet writes a number in a narrow column as 1.25E+04."""
    cell = cell.strip().strip("\0")
    return f"{Decimal(cell.replace(',', '.')):f}" if _EXPONENT.fullmatch(cell) else cell
