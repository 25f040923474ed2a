"""Finds a listing page's records: table rows, repeated blocks, or bare text between rules."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field

from learner.pages.dom import FURNITURE, Element, Page, as_lines, path_of, pieces_of, text_of
from learner.pages.tables import read_table

MIN_RECORDS = 2
MIN_AD_WORDS = 2  # Fewer is a menu entry.
ITEM_TAGS = frozenset({"li", "p", "div", "article", "section", "tr", "dl"})


@dataclass
class Record:
    """`layout` names where and how the page holds its records. `link` is set only if it is this record's own."""

    text: str
    layout: str
    link: str | None = None
    cells: dict[str, str] = field(default_factory=dict)
    tabular: bool = False


def find_records(page: Page, layout: str | None = None) -> list[Record]:
    """The page's main list. Given the `layout` of the page before, a last page with a single record reads right."""
    lists = [records for element in page.body.iter() if len(element) for records in _lists_in(element, page) if records]
    familiar = [records for records in lists if records[0].layout == layout]
    records = max(familiar or [found for found in lists if len(found) >= MIN_RECORDS], key=_weight, default=[])
    texts_by_link = Counter(link for link, _ in {(record.link, record.text) for record in records})
    for record in records:
        if texts_by_link[record.link] > 1:
            record.link = None
    return records


def _weight(records: list[Record]) -> int:
    """The text outside the longest record, so that a page's few large layout blocks do not pass for a list."""
    lengths = [len(record.text) for record in records]
    return sum(lengths) - max(lengths)


def _lists_in(parent: Element, page: Page) -> Iterator[list[Record]]:
    if parent.tag in FURNITURE or next(parent.iterancestors(*FURNITURE), None) is not None:
        return
    if parent.tag == "table":
        layout = f"{path_of(parent)} rows"
        rows = read_table(parent)
        yield [Record(" | ".join(cells.values()), layout, _link(row, page), cells, True) for row, cells in rows]
        if rows:
            return
    if parent.find("hr") is not None:
        yield _between(parent, "hr", 1)
        return
    if parent.find("br") is not None and parent.tag != "tr":
        yield _between(parent, "br", 2) or _between(parent, "br", 1)
    alike: dict[tuple[object, str], list[Element]] = defaultdict(list)
    for child in parent:
        if child.tag in ITEM_TAGS and not (child.tag == "tr" and len(child) > 1 and child.find(".//table") is None):
            alike[
                child.tag, child.get("id", "").rstrip("0123456789") + child.get("class", "").partition(" ")[0]
            ].append(child)
    for items in alike.values():
        layout = f"{path_of(items[0])} blocks"
        yield [
            Record(text, layout, _link(item, page))
            for item in items
            if _is_ad(text := text_of(item)) or item.tag == "li"
        ]


def _between(parent: Element, rule: str, repeats: int) -> list[Record]:
    """Runs of content parted by `repeats` rules in a row. Headings and runs of nothing but links are furniture."""
    runs: list[list[str]] = [[parent.text or ""]]
    prose, in_a_row = [bool(runs[0][0].strip())], 0
    for child in parent:
        in_a_row = in_a_row + 1 if child.tag == rule else 0
        if in_a_row == repeats:
            runs.append([])
            prose.append(False)
        elif child.tag not in FURNITURE and child.tag != "h1":
            runs[-1] += pieces_of(child)
            prose[-1] |= any(text.strip(" |\n") for text in child.xpath(".//text()[not(ancestor::a)]"))
        runs[-1].append((child.tail or "").replace("\n", " "))
        if (child.tail or "").strip(" |\n\t\r"):
            prose[-1], in_a_row = True, 0
    layout = f"{path_of(parent)} {rule}{repeats}"
    texts = [as_lines(run) for run, is_prose in zip(runs, prose, strict=True) if is_prose]
    return [Record(text, layout) for text in texts if text] if len(runs) > 1 else []


def _is_ad(text: str) -> bool:
    return len(text.split()) >= MIN_AD_WORDS


def _link(record: Element, page: Page) -> str | None:
    """The link with the most text."""
    links = [(len(text_of(a)), url) for a in record.iter("a") if (url := page.link(a.get("href")))]
    return max(links, key=lambda link: link[0])[1] if links else None
