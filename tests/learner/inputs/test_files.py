import gzip
import io
import json
import lzma
import unicodedata

import pytest
from openpyxl import Workbook

from learner.api import KnowledgeBase, UserError, extract, read_documents

TABLE = "Make,Model,Mileage,Price\nCitroën,C3,52000,9500.5\nŠkoda,Fabia,81000,12400\nKia,Rio,15000,7000\n"
ROWS = [
    {"make": "Citroen", "model": "C3", "distance": 52000, "price": 9500.5},
    {"make": "Skoda", "model": "Fabia", "distance": 81000, "price": 12400},
    {"make": "Kia", "model": "Rio", "distance": 15000, "price": 7000},
]
AD = "2004 Citroën Xsara\n€3500"
LINE = json.dumps({"id": 7, "text": AD}, ensure_ascii=False) + "\n"


def workbook():
    book, saved = Workbook(), io.BytesIO()
    for row in [["Stock list"], [], *(line.split(",") for line in TABLE.splitlines())]:
        book.active.append([float(cell) if cell[0].isdigit() else cell for cell in row])
    book.save(saved)
    return saved.getvalue()


def extracted(kb, path, report=None):
    documents = read_documents([path], report) if report else read_documents([path])
    return [record.fields for record in extract(kb, documents)]


TABLES = {
    "byte order mark.csv": TABLE.encode("utf-8-sig"),
    "windows.CSV": TABLE.replace("\n", "\r\n").encode("cp1252"),
    "unicode text.tsv": TABLE.replace(",", "\t").encode("utf-16"),
    "semicolons.csv": TABLE.replace(",", ";").replace(".", ",").encode(),
    "excel hint.csv": ("sep=;\n" + TABLE.replace(",", ";")).encode(),
    "upper case.csv": TABLE.replace("Make,Model,Mileage,Price", " MAKE , model,MILEAGE,price").encode(),
    "title.csv": ("Our stock, March,,\n,,,\n" + TABLE).encode(),
    "empty rows.csv": TABLE.replace("\n", "\n\n,,,\n").encode(),
    "units and total.csv": (TABLE.replace("Price\n", "Price\n,,(km),(EUR)\n") + "Total,,148000,28900.5\n").encode(),
    "fenced.csv": f"```csv\n{TABLE}---,---\n```\n".encode(),
    "exponent.csv": TABLE.replace("12400", "1.24E+04").encode(),
    "wide digits.csv": TABLE.replace("7000", "７０００").encode(),
    "split accents.csv": unicodedata.normalize("NFD", TABLE).encode(),
    "packed.csv.gz": gzip.compress(TABLE.encode()),
    "book.xlsx": workbook(),
}
ADS = {
    "windows.txt": AD.replace("\n", "\r\n").encode("cp1252"),
    "notepad.txt": AD.encode("utf-16"),
    "split accents.txt": unicodedata.normalize("NFD", AD).encode(),
    "marked.jsonl": ("\r\n" + LINE.replace("\n", "\r\n")).lstrip().encode("utf-8-sig"),
    "blank lines.jsonl": f"\n{LINE}\n \n".encode(),
    "powershell.jsonl": LINE.replace("\n", "\r\n").encode("utf-16"),
    "half an emoji.jsonl": json.dumps({"text": AD + " \ud83d"}).encode(),
    "packed.jsonl.xz": lzma.compress(LINE.encode()),
    "latin.html": f'<meta charset="windows-1252"><h1>{AD.replace(chr(10), "</h1><p>")}</p>'.encode("cp1252"),
}


@pytest.mark.parametrize("name", TABLES)
def test_tables_as_people_save_them(shipped, tmp_path, name):
    (tmp_path / name).write_bytes(TABLES[name])
    assert extracted(shipped["cars"], tmp_path / name) == ROWS


@pytest.mark.parametrize("name", ADS)
def test_ads_as_people_save_them(shipped, tmp_path, name):
    (tmp_path / name).write_bytes(ADS[name])
    (found,) = extracted(shipped["cars"], tmp_path / name)
    assert found.pop("title", None) == ("2004 Citroën Xsara" if name.endswith(".html") else None)
    assert found == {"year": 2004, "make": "Citroen", "model": "Xsara", "price": 3500}


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_domain_toml_as_windows_saves_it(tmp_path, encoding):
    (tmp_path / "domain.toml").write_bytes('[fields.prix]\r\nheaders = ["Coût €"]\r\n'.encode(encoding))
    assert KnowledgeBase(tmp_path).fields[0].headers == ["Coût €"]


@pytest.mark.parametrize(
    ("name", "content", "good", "problem"),
    [
        ("a.csv", TABLE.replace("81000", "81,000"), 2, "a.csv:3: 5 cells under 4 headers"),
        ("a.csv", TABLE.replace("Fabia", '"Fabia'), 2, "a.csv:3: a quote is left open"),
        ("a.jsonl", f"{LINE}[1]\n{LINE}", 2, 'a.jsonl:2: expected an object with "text"'),
        ("a.jsonl", f'{LINE}{{"text": 5}}\n', 1, 'a.jsonl:2: "text" must be text'),
        ("a.jsonl", f'{{"text": "a", "fields": {{"x": [1]}}}}\n{LINE}', 1, 'a.jsonl:1: the label of "x"'),
        ("a.jsonl", f"{LINE}{'[' * 100_000}\n", 1, "a.jsonl:2: "),
        ("a.jsonl", LINE + json.dumps({"text": "a" * 1_000_001}), 1, "a.jsonl:2: a text of 1,000,001 characters"),
        ("a.jsonl.gz", LINE, 0, "a.jsonl.gz: Not a gzipped file"),
        ("a.json", '{"items": [\n{"title": "Kia Rio",}]}', 0, "a.json:2: not JSON"),
        ("a.json", LINE * 2, 0, "on each line is called .jsonl"),
        ("a.xml", "<rss><channel><item><title>2016 Kia Rio $64", 0, "a.xml: the file is cut off"),
        ("a.xlsx", TABLE, 0, "a.xlsx: not an xlsx workbook"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_a_bad_line_is_named_and_the_rest_is_read(shipped, tmp_path, name, content, good, problem):
    (tmp_path / name).write_text(content)
    problems = []
    assert len(extracted(shipped["cars"], tmp_path / name, problems.append)) == good
    assert [problem in found for found in problems] == [True]


def test_a_missing_or_unknown_file_is_refused_before_any_work(tmp_path):
    (tmp_path / "a.pdf").touch()
    for name, cause in [("b.csv", "no such file"), ("a.pdf", "unknown kind of file")]:
        with pytest.raises(UserError, match=cause):
            read_documents([tmp_path / name])
