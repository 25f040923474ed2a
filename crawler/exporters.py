"""Rows as spreadsheets. Crawled text must not become a formula when one is opened."""

import csv
import json
from collections.abc import Iterable, Sequence
from io import TextIOWrapper
from itertools import chain
from typing import IO, Any

from scrapy.exporters import CsvItemExporter

from learner.core.errors import UserError

FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")
MAX_SHEET_ROWS = 2**20
Sheet = Iterable[Sequence[Any]]


class TextOnlyCsvExporter(CsvItemExporter):
    def serialize_field(self, field: Any, name: str, value: Any) -> Any:
        if isinstance(value, dict):
            return json.dumps(value, ensure_ascii=False)
        return _defused(value) if isinstance(value, str) else super().serialize_field(field, name, value)


def write_csv(file: IO[bytes], header: Sequence[str], rows: Sheet) -> None:
    """With the byte order mark by which Excel knows UTF-8."""
    text = TextIOWrapper(file, encoding="utf-8-sig", newline="")
    cells = ([_defused(cell) if isinstance(cell, str) else cell for cell in row] for row in chain([header], rows))
    csv.writer(text).writerows(cells)
    text.detach()


def write_xlsx(file: IO[bytes], header: Sequence[str], rows: Sheet) -> None:
    from openpyxl import Workbook
    from openpyxl.cell.cell import ILLEGAL_CHARACTERS_RE, WriteOnlyCell

    book = Workbook(write_only=True)
    sheet = book.create_sheet("ads")
    sheet.freeze_panes = "A2"

    def as_text(value: str) -> Any:
        text = ILLEGAL_CHARACTERS_RE.sub(" ", value).replace("\uffff", "").replace("\ufffe", "")
        if not text.startswith(("=", "#")):  # Only these would pass for a formula or an error, and a cell is slow.
            return text
        cell = WriteOnlyCell(sheet, text)
        cell.data_type = "s"
        return cell

    for count, row in enumerate(chain([header], rows), 1):
        if count > MAX_SHEET_ROWS:
            raise UserError(f"a sheet holds {MAX_SHEET_ROWS:,} rows: narrow the filter, or write CSV")
        sheet.append([as_text(cell) if isinstance(cell, str) else cell for cell in row])
    book.save(file)


SHEET_WRITERS = {"csv": write_csv, "xlsx": write_xlsx}


def _defused(text: str) -> str:
    return "'" + text if text.lstrip(" \n").startswith(FORMULA_STARTS) else text
