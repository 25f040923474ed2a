"""HTML tables as a browser shows them: a grid, its header, and the rows that make up each record."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import islice, pairwise
from operator import eq

from learner.core.folding import has_digit
from learner.inputs.documents import distinct_names
from learner.pages.outline import is_hidden, text_of
from learner.pages.page import Element, raw_text

MAX_COLUMNS = 1000  # The widest span that browsers take.
MAX_CARRIED = 64  # Cells that reach down from rows above. More would make a small page a huge grid.
HEADER_WITHIN = 6  # Rows of title and filters that may stand above the header.
MAX_HEADER_SIZE = 60
MAX_RECORD_ROWS = 4
REGULAR = 0.85  # The share of rows that must keep to a rhythm.
MIN_NOTE_WORDS = 4  # A shorter row across the table is a section's heading.
_ROWS = "tr|*[not(self::tfoot or self::table)]/tr|*/form/tr|*/font/tr"
_CELLS = "td|th|*/td|*/th"


@dataclass(slots=True)
class _Line:
    """One `tr`, with its cells by the column that each starts in, those from the rows above included."""

    element: Element
    cells: dict[int, Element]


@dataclass(slots=True)
class TableRecord:
    """One record: its `tr` elements, and its cells by name."""

    elements: list[Element]
    cells: dict[str, Element]


@dataclass
class HtmlTable:
    """`header` is empty if the table has none."""

    header: tuple[str, ...]
    rows: list[TableRecord]


def read_table(table: Element) -> HtmlTable | None:
    """None for a table of one column, which is page layout."""
    lines = _grid(table)
    widths = Counter(len(line.cells) for line in lines if len(line.cells) > 1)
    if not widths or widths.total() * (MAX_RECORD_ROWS + 1) < len(lines):
        return None
    width = max(widths, key=lambda width: widths[width] * width)
    head, body = _split_header(lines, width)
    columns = max(max(line.cells) for line in lines) + 1
    if _keeps_to_header(head, body):
        headers = [text for line in head for text in _stacked([line], columns)]
        groups = [body[at : at + len(head)] for at in range(0, len(body), len(head))]
    else:
        headers, groups = _stacked(head, columns), _taking_turns(body) or _grouped(body, width)
    names = distinct_names(headers + [""] * (columns * MAX_RECORD_ROWS - len(headers)))
    return HtmlTable(tuple(filter(None, headers)), [_row(group, names, columns) for group in groups])


def _row(group: list[_Line], names: list[str], columns: int) -> TableRecord:
    cells = {names[column]: cell for column, cell in group[0].cells.items()}
    for level, line in enumerate(group[1:], 1):
        above = set(cells.values())
        cells |= {names[level * columns + column]: cell for column, cell in line.cells.items() if cell not in above}
    return TableRecord([line.element for line in group], cells)


def _grid(table: Element) -> list[_Line]:
    has_spans = table.xpath("boolean((tr|*/tr)/*[@colspan or @rowspan])")
    lines, section = [], None
    carried: dict[int, tuple[Element, int, int]] = {}
    is_odd = table.xpath("boolean((tr|*/tr)[@hidden or @style or *[@hidden or @style or td]])")
    for row in (row for row in table.xpath(_ROWS) if not (is_odd and is_hidden(row))):
        # libxml2 keeps a form or a font round a row's cells, where a browser has none.
        own = (
            [cell for cell in row.xpath(_CELLS) if not is_hidden(cell)]
            if is_odd
            else list(row.iterchildren("td", "th"))
        )
        if not has_spans:
            cells = dict(enumerate(own))
        else:
            if row.getparent() is not section:
                section, carried = row.getparent(), {}
            cells, carried = _placed(own, carried)
        if own:
            lines.append(_Line(row, cells))
    return lines


def _placed(
    own: list[Element], carried: dict[int, tuple[Element, int, int]]
) -> tuple[dict[int, Element], dict[int, tuple[Element, int, int]]]:
    """A row's cells by column, and those that reach into the next row, each with its width and rows left."""
    placed, column = dict(carried), 0
    for cell in own:
        while column in carried:
            column += carried[column][1]
        width = min(_span(cell, "colspan") or 1, max(1, MAX_COLUMNS - column))
        placed[column] = cell, width, _span(cell, "rowspan") or -1  # Zero means all the rest.
        column += width
    onward = ((column, (cell, width, left - 1)) for column, (cell, width, left) in placed.items() if left != 1)
    return {column: placed[column][0] for column in sorted(placed)}, dict(islice(onward, MAX_CARRIED))


def _span(cell: Element, attribute: str) -> int:
    digits = re.match(r"\s*([0-9]{1,5})", value) if (value := cell.get(attribute)) else None
    return int(digits[1]) if digits else 1


def _split_header(lines: list[_Line], width: int) -> tuple[list[_Line], list[_Line]]:
    """The header's lines, and those below it that do not repeat it."""
    top = lines[:HEADER_WITHIN]
    first = next((at for at, line in enumerate(top) if _is_marked_header(line)), None)
    if first is not None:
        last = first + 1
        while last < len(top) and _is_marked_header(top[last]) and last - first < MAX_RECORD_ROWS:
            last += 1
    else:
        first = next((at for at, line in enumerate(top) if len(line.cells) >= width), len(top))
        last = first + 1
        if first == len(top) or not _reads_as_header(lines[first], lines[last : last + 2 * HEADER_WITHIN]):
            return [], lines
    head = lines[first:last]
    openings = {_opening(line): _texts(line) for line in head}
    return head, [line for line in lines[last:] if (o := _opening(line)) not in openings or openings[o] != _texts(line)]


def _opening(line: _Line) -> str | None:
    return next(iter(line.cells.values())).text


def _texts(line: _Line) -> list[str]:
    return [_brief(cell) for cell in line.cells.values()]


def _brief(cell: Element) -> str:
    """The start of the cell's text, since a layout cell may hold the whole page."""
    return " ".join(raw_text(cell, " ", 12).split())


def _is_marked_header(line: _Line) -> bool:
    filled = [cell for cell in line.cells.values() if _brief(cell)]
    in_head = next(line.element.iterancestors()).tag == "thead"
    return len(filled) > 1 and (in_head or all(cell.tag == "th" for cell in filled))


def _reads_as_header(line: _Line, below: list[_Line]) -> bool:
    """Short words, either in bold or above a column of numbers, unlike the rows below."""
    texts = {column: text for column, cell in line.cells.items() if (text := _brief(cell))}
    below = [other for other in below if len(other.cells) == len(line.cells)]
    if len(texts) < 2 or not below or any(len(text) > MAX_HEADER_SIZE or has_digit(text) for text in texts.values()):
        return False
    if _is_bold(line) and not _is_bold(below[0]):
        return True
    columns = ([_brief(other.cells[column]) for other in below if column in other.cells] for column in texts)
    return any(2 * sum(bool(has_digit(text)) for text in column) > len(below) for column in columns)


def _is_bold(line: _Line) -> bool:
    return all(next(cell.iter("b", "strong", "th"), None) is not None for cell in line.cells.values() if _brief(cell))


def _stacked(head: list[_Line], columns: int) -> list[str]:
    """Each column's lowest header. Where those repeat, as "Min" does under "Price" and "Size", the upper ones too."""
    stacks: list[list[str]] = [[] for _ in range(columns)]
    for line in head:
        for start, cell in line.cells.items():
            text = text_of(cell).strip(" ▲▼△▽↑↓↕⇅")
            for stack in stacks[start : start + (_span(cell, "colspan") or 1)]:
                if text and text not in stack:
                    stack.append(text)
    lowest = Counter(stack[-1] for stack in stacks if stack)
    return [" ".join(stack if stack and lowest[stack[-1]] > 1 else stack[-1:]) for stack in stacks]


def _keeps_to_header(head: list[_Line], body: list[_Line]) -> bool:
    """Whether a header of several lines names the lines of each record, one by one."""
    if len(head) < 2 or any(cell.getparent() is not line.element for line in head for cell in line.cells.values()):
        return False
    patterns = [tuple(line.cells) for line in head] * (len(body) // len(head))
    return [tuple(line.cells) for line in body] == patterns and not _same_kind(body[:2])


def _taking_turns(body: list[_Line]) -> list[list[_Line]]:
    """Records of several lines, where the lines' cell patterns alternate. Odd lines between them are banners."""
    patterns = [tuple(line.cells) for line in body]
    counts = Counter(patterns)
    usual = {pattern for pattern, count in counts.items() if count > 1 and 2 * count >= max(counts.values())}
    leader = next((pattern for pattern in patterns if pattern in usual), ())
    followed = sum(one == leader and other != leader and other in usual for one, other in pairwise(patterns))
    if len(leader) < 2 or followed < REGULAR * counts[leader] or len(body) > MAX_RECORD_ROWS * (counts[leader] + 1):
        return []
    groups: list[list[_Line]] = []
    for line, pattern in zip(body, patterns, strict=True):
        if pattern == leader:
            groups.append([line])
        elif groups and len(groups[-1]) < MAX_RECORD_ROWS and (pattern in usual or _is_beside_picture(line)):
            groups[-1].append(line)
    return groups


def _same_kind(lines: Sequence[_Line]) -> bool:
    """Whether two lines have their numbers in the same columns."""
    numeric = [[bool(has_digit(text)) for text in _texts(line)] for line in lines]
    return len(numeric) == 2 and len(numeric[0]) == len(numeric[1]) and all(map(eq, *numeric))


def _grouped(body: list[_Line], width: int) -> list[list[_Line]]:
    """Full lines are records. A thin one belongs to its neighbour, unless it heads a section or closes the table."""
    full = [len(line.cells) > 1 and 2 * len(line.cells) >= width for line in body]
    if len(body) > 1 and any(_is_beside_picture(line) for line in body[: 2 * MAX_RECORD_ROWS]):
        full = [not _is_beside_picture(line) and len(line.cells) > 1 for line in body]
    if all(full):
        return [[line] for line in body]
    leads = not full[0] and full[-1]
    beside = sum(here and not after for here, after in pairwise(full))
    regular = beside + leads >= REGULAR * sum(full)
    groups: list[list[_Line]] = []
    for at, line in enumerate(body):
        if full[at]:
            groups.append([line, body[at - 1]] if regular and leads and at and not full[at - 1] else [line])
        elif (
            groups
            and not leads
            and len(groups[-1]) < MAX_RECORD_ROWS
            and _continues(line, regular, at + 1 == len(body))
        ):
            groups[-1].append(line)
    return groups


def _is_beside_picture(line: _Line) -> bool:
    """A cell with no text that reaches down from above holds a record's lines together."""
    first = next(iter(line.cells.values()))
    return first.getparent() is not line.element and not _brief(first)


def _continues(line: _Line, regular: bool, is_last: bool) -> bool:
    if _is_beside_picture(line):
        return True
    if line.element.find("td") is None or (is_last and not regular):
        return False
    return regular or len(" ".join(_texts(line)).split()) >= MIN_NOTE_WORDS
