import io
import json
import re
from datetime import datetime
from zipfile import ZipFile

import pytest
from openpyxl import Workbook

from learner.api import KnowledgeBase, UserError, extract, learn, read_documents

STOCK = [["Make", "Model", "Price"], *(["Kia", "Rio", 7000 + n] for n in range(12))]


def book(**sheets):
    made = Workbook()
    made.remove(made.active)
    for title, rows in sheets.items():
        sheet = made.create_sheet(title)
        for row in rows:
            sheet.append(row)
    return made


def saved(path, made, edit=lambda xml: xml, part="sheet1.xml"):
    made.save(whole := io.BytesIO())
    with ZipFile(whole) as source, ZipFile(path, "w") as target:
        for name in source.namelist():
            target.writestr(name, edit(source.read(name)) if name.endswith(part) else source.read(name))
    return path


def column(tmp_path, path):
    (tmp_path / "domain.toml").write_text('[fields.level]\ntype = "number"\n')
    return [record.fields.get("level") for record in extract(KnowledgeBase(tmp_path), read_documents([path]))]


def test_a_typed_number_is_read_as_it_is(tmp_path):
    numbers = [912.375, -37.81, 1.125, 12500, 0.1 + 0.2, -144.963]
    right = [912.375, -37.81, 1.125, 12500, 0.3, -144.963]
    path = saved(tmp_path / "a.xlsx", book(a=[["Name", "Level"], *(["x", number] for number in numbers)]))
    assert column(tmp_path, path) == right
    (path := tmp_path / "a.jsonl").write_text("\n".join(json.dumps({"cells": {"Level": n}}) for n in numbers))
    assert column(tmp_path, path) == right


@pytest.mark.parametrize(
    ("cells", "numbers"),
    [
        ("7.25|8.125|9.5", [7.25, 8.125, 9.5]),
        ("7,25|8,125|9,5|1.009,125|7,2534", [7.25, 8.125, 9.5, 1009.125, 7.2534]),
        ("0,125|8,125", [0.125, 8.125]),
        ("$7.25|$8.125|$1,200.50", [7.25, 8.125, 1200.5]),
        ("8.125|12.500", [8125, 12500]),
        ("8.125|7,25", [8125, 7.25]),
        ("8.125|1.5k", [8125, 1500]),
        ("8.125|9.5|1.200.000", [8125, 9.5, 1200000]),
        ("12.500|45.000|8.125|1.5", [12500, 45000, 8125, 1.5]),
        ("−37.81|-5|-$4|$-3|- 2|5-", [-37.81, -5, -4, -3, 2, 5]),
        ("1.125E+00|2.5E-02|1E+05", [1.125, 0.025, 100000]),
        ("5|#DIV/0!|#¡DIV/0!|#N/A|Err:502|#WERT!", [5, None, None, None, None, None]),
    ],
)
def test_a_column_of_numbers(tmp_path, cells, numbers):
    (tmp_path / "a.csv").write_text("Name;Level\n" + "".join(f"x;{cell}\n" for cell in cells.split("|")))
    assert column(tmp_path, tmp_path / "a.csv") == numbers


def test_a_cell_says_what_its_format_shows(shipped, tmp_path):
    made = book(a=[["Make", "Year", "Mileage", "Price"], ["Kia", datetime(2019, 3, 1), 52000, 9500.125]])
    made["a"]["C2"].number_format, made["a"]["D2"].number_format = '#,##0" mi"', "[$£-809]#,##0.00;[Red]-[$£-809]#,##0"
    (record,) = extract(shipped["cars"], read_documents([saved(tmp_path / "a.xlsx", made)]))
    assert record.fields == {"make": "Kia", "year": 2019, "distance": 52000, "price": 9500.125}
    assert (record.units["distance"].measures, record.units["price"].measures) == (
        {"unit": "miles"},
        {"currency": "GBP"},
    )


@pytest.mark.parametrize("size", [b"A1", b"A1:C5", b"A1:B13"])
def test_a_stale_size_loses_no_cell(shipped, tmp_path, size):
    path = saved(tmp_path / "a.xlsx", book(a=STOCK), lambda xml: re.sub(rb'(?<=dimension ref=")[^"]+', size, xml))
    prices = [record.fields["price"] for record in extract(shipped["cars"], read_documents([path]))]
    assert prices == list(range(7000, 7012))


@pytest.mark.parametrize("notes", [[["Notes"], ["Prices include VAT."]], [["Author", "Sales"], ["Version", 3]]])
def test_a_sheet_of_notes_is_no_table(tmp_path, caplog, notes):
    path = saved(tmp_path / "a.xlsx", book(about=notes, cars=STOCK, more=[["Make", "Price"], ["Fiat", 900]], empty=[]))
    assert learn(kb := KnowledgeBase(tmp_path / "kb", must_exist=False), read_documents([path])).rows == 13
    assert [each.name for each in kb.fields] == ["make", "model", "price"]
    assert 'the sheet "about" is taken for notes' in caplog.text


@pytest.mark.parametrize("part", ["sheet1.xml", "workbook.xml", "styles.xml", "Types].xml"])
def test_damaged_xml_is_named(tmp_path, part):
    path = saved(tmp_path / "a.xlsx", book(a=STOCK), lambda xml: xml[: len(xml) // 2], part)
    with pytest.raises(UserError, match=r"a\.xlsx: not an xlsx workbook, or a damaged one"):
        list(read_documents([path]))
