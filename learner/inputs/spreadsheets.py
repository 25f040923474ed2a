"""CSV, TSV and xlsx files as table rows."""

import csv
import io
import logging
import re
import warnings
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from datetime import datetime
from decimal import Decimal
from functools import cache
from itertools import chain, islice, zip_longest
from pathlib import Path
from typing import IO, Any, cast
from zipfile import BadZipFile

from learner.core.common import wording
from learner.core.decoding import decode
from learner.core.errors import UserError
from learner.core.fields import NO, YES
from learner.core.folding import has_alphanumeric
from learner.core.numbers import unmistakable
from learner.inputs.documents import Document, distinct_names

logger = logging.getLogger(__name__)
NumberedRow = tuple[int, list[str]]
SAMPLE_ROWS = 50  # These settle the delimiter and the header,
MARK_ROWS = 1000  # and these each column's decimal mark.
MIN_SHEET_COLUMNS = 3
DELIMITERS = ",;\t|"
_EXPONENT = re.compile(r"-?[0-9](?:[.,][0-9]+[eE][+-]?|[eE][+-])[0-9]{1,2}")
_ERROR = re.compile(r"#[¡¿]?[^\W\d][\w/]*[!?]|#N[/.]?[ABDV]|#{3,}|Err:\d{3}")
# With a sign or a unit, but no multiplier: "1.5k" says nothing of "12.500".
_LONE_NUMBER = re.compile(r"(\D{0,4})([0-9]+(?:[.,'’\s][0-9]+)*)((?!\s?[kK]\b|[mM]\b)(?:[^\d.,]\D{0,7}[23]?)?)")
_GROUP = re.compile(r"[1-9][0-9]{0,2}")
# Of a number format, what is shown as it stands: [$€-407], "km", \€ and a bare sign. Colours and padding are not.
_FORMAT_PART = re.compile(r'\[\$([^\]-]*)[^\]]*\]|\[[^\]]*\]|[_*].|"([^"]*)"|\\(.)|([$€£¥%])')
_UNIT = re.compile(r"[(\[]\D*[)\]]|\W")  # A row of these under the header gives the columns' units.
_TOTAL = re.compile(rf"(?i){wording('totals')}:?")


def csv_rows(file: IO[bytes], path: Path, report: Callable[[str], None]) -> Iterator[Document]:
    text = decode(file.read(), str(path))
    delimiter = max(DELIMITERS, key=lambda option: _regularity(text, option))
    yield from _documents(_filled(_records(text, delimiter, path, report)), path, path.name, report)


def _records(text: str, delimiter: str, path: Path, report: Callable[[str], None]) -> Iterator[NumberedRow]:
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
    """Each sheet is a table, except a narrow one, such as notes, that has no header in common with the widest."""
    sheets = _sheets(file, path)
    headers = {title: set(_header(rows)[1]) - {""} for title, rows in sheets.items() if rows}
    widest = max(headers.values(), key=len, default=set())
    for index, (title, rows) in enumerate(sheets.items()):
        if rows and len(headers[title]) < min(len(widest), MIN_SHEET_COLUMNS) and headers[title].isdisjoint(widest):
            logger.warning('%s: the sheet "%s" is taken for notes, and left out', path, title)
        else:
            yield from _documents(iter(rows), path, f"{path.name}#{title}" if index else path.name, report)


def _sheets(file: IO[bytes], path: Path) -> dict[str, list[NumberedRow]]:
    from openpyxl import load_workbook

    sheets = {}
    try:
        with warnings.catch_warnings(action="ignore"):  # Of styles and extensions, which hold no data.
            for sheet in load_workbook(file, read_only=True, data_only=True).worksheets:
                cast(Any, sheet).reset_dimensions()  # Some exporters state a stale size.
                rows = list(_filled(enumerate((list(map(_shown, row)) for row in sheet.iter_rows()), 1)))
                width = max((len(cells) for _, cells in rows), default=0)
                sheets[sheet.title] = [(number, cells + [""] * (width - len(cells))) for number, cells in rows]
    except (BadZipFile, LookupError, SyntaxError, TypeError, ValueError):
        raise UserError(f"{path}: not an xlsx workbook, or a damaged one") from None
    return sheets


def _shown(cell: Any) -> str:
    """A number has the currency, unit or percent sign that its format shows."""
    if type(cell.value) not in (int, float):
        return cell_text(cell.value)
    mark = _mark_in(cell.number_format)
    return f"{cell_text(cell.value * (100 if mark == '%' else 1))} {mark}"


@cache
def _mark_in(number_format: str) -> str:
    parts = _FORMAT_PART.findall(number_format.partition(";")[0])
    return "".join(chain.from_iterable(parts)).strip(" ()-")


def cell_text(value: object) -> str:
    """A typed value, as a text that can be read only one way."""
    if isinstance(value, bool):
        return YES if value else NO
    if isinstance(value, float):
        return unmistakable(f"{Decimal(f'{value:.15g}'):f}")  # A spreadsheet keeps 15 digits.
    if isinstance(value, datetime):
        return value.isoformat().removesuffix("T00:00:00")
    return "" if value is None else str(value)


def _filled(rows: Iterable[NumberedRow]) -> Iterator[NumberedRow]:
    """Without empty rows, and rules of dashes."""
    return ((number, cells) for number, row in rows if any(map(has_alphanumeric, cells := list(map(_cleaned, row)))))


def _header(rows: list[NumberedRow]) -> NumberedRow:
    """A title above the header fills far fewer cells than the rows do."""
    sizes = [sum(map(bool, cells)) for _, cells in rows[:SAMPLE_ROWS]]
    return next(row for row, size in zip(rows, sizes, strict=False) if size > max(sizes) / 2)


def _documents(
    rows: Iterator[NumberedRow], path: Path, table: str, report: Callable[[str], None]
) -> Iterator[Document]:
    if not (first := list(islice(rows, MARK_ROWS))):
        return
    line, titles = _header(first)
    header, body = distinct_names(titles), [row for row in first if row[0] > line]
    if len(body) > 1 and all(_UNIT.fullmatch(cell) for cell in body[0][1] if cell):
        del body[0]
    marks = list(map(_decimal_mark, zip_longest(*(cells for _, cells in body), header, fillvalue="")))
    for number, cells in chain(body, rows):
        if any(cells[len(header) :]):
            report(f"{path}:{number}: {len(cells)} cells under {len(header)} headers")
        elif cells != titles and not _TOTAL.fullmatch(next(filter(None, cells))):
            row = {name: _settled(cell, mark) for name, cell, mark in zip(header, cells, marks, strict=False) if cell}
            yield Document(f"{table}:{number}", cells=row, site=table)


def _decimal_mark(column: Iterable[str]) -> str:
    """The mark that the column's numbers show to be decimal, if any: 7.25 does, and 8.125 alone does not.

    Thousands tend to be round, so each number such as 12.500 speaks against its mark.
    """
    numbers = [found[2] for cell in column if (found := _LONE_NUMBER.fullmatch(cell))]
    for mark in ".,":
        parts = [number.split(mark) for number in numbers if mark in number]
        if any(len(each) > 2 or not each[1].isdigit() for each in parts):
            continue
        unclear = [decimals for whole, decimals in parts if len(decimals) == 3 and _GROUP.fullmatch(whole)]
        if len(parts) - len(unclear) >= max(1, sum(decimals.endswith("0") for decimals in unclear)):
            return mark
    return ""


def _settled(cell: str, mark: str) -> str:
    if not (mark and mark in cell and (found := _LONE_NUMBER.fullmatch(cell))) or found[2].count(mark) > 1:
        return cell
    whole, _, decimals = found[2].partition(mark)
    if len(decimals) < 3 or not decimals.isdigit():
        return cell
    return f"{found[1]}{unmistakable(re.sub('[^0-9]', '', whole) + '.' + decimals)}{found[3]}"


def _cleaned(cell: str) -> str:
    """A spreadsheet writes a number in a narrow column as 1.25E+04, and a failed formula as #DIV/0!."""
    cell = cell.strip().strip("\0")
    if _EXPONENT.fullmatch(cell):
        return cell_text(float(cell.replace(",", ".")))
    return "" if _ERROR.fullmatch(cell) else cell
