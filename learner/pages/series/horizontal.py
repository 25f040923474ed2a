"""The horizontal layout, NⁿVⁿ: a row of names, and then a row of as many values."""

from collections.abc import Set

from learner.pages.markup import COLONS
from learner.pages.page import Element
from learner.pages.series.pairs import Pair, Sign, as_name, has_content, is_figure
from learner.pages.series.texts import Placed, Texts
from learner.pages.series.vertical import is_name_tag

MAX_COLUMNS = 40

# The texts of one cell, from the first up to the end. An empty cell has none.
TextRange = tuple[int, int]


def read_row(page: Texts, at: int, constants: Set[Placed], *, follows_a_row: bool) -> tuple[list[Pair], int]:
    """The pairs of the row of names that starts at this text, and the first text after what was read.

    The head of a list of records is read too, and gives no pairs. Anything else gives no pairs and 0.
    """
    depth = page.joins[at + 1]
    if page.patterns[at] != page.patterns[at + 1] or page.joins[at] >= depth or page.depths[at] == depth:
        return [], 0
    if page.texts[at][-1] in COLONS and page.texts[at + 1][-1] not in COLONS:
        return [], 0
    row = page.holder(at, depth)
    if len(row) > MAX_COLUMNS or not (row.tag == "tr" or _is_constant(page, at + 1, constants)):
        return [], 0
    names, head_end = _cells(page, at, row, depth)
    half, odd = divmod(len(names), 2)
    if row.tag != "tr" and half > 1 and not odd and _is_one_run(page, names[:half], names[half:], constants):
        return _pairs(page, names[:half], names[half:], head_end), head_end
    if (below := _row_at(page, head_end, row, depth)) is None:
        return [], 0
    values, end = _cells(page, head_end, below, depth)
    if not _filled(values):
        return [], 0
    if not (_are_names(page, names, constants) or (row.tag == "tr" and _are_words_over_figures(page, names, values))):
        return [], 0
    tagged = is_name_tag(page.patterns[at])
    heads, filled = _filled(names), _filled(values)
    if any(page.texts[last - 1][-1] in COLONS for _, last in filled):
        return [], 0
    if not tagged and _alike(page, heads, filled):
        above = row.getprevious()
        is_amid_rows = above is not None and (above.tag, len(above)) == (row.tag, len(row)) and not follows_a_row
        if (is_amid_rows and not len(heads) % 2) or all(_is_name(page, cell, constants) for cell in filled[::2]):
            return [], 0  # A row of a vertical table whose value is constant.
    following = _row_at(page, end, row, depth)
    if following is not None and following.getparent() is below.getparent():
        further = _cells(page, end, following, depth)[0]
        if not _are_names(page, further, constants) and (row.tag == "tr" or _alike(page, filled, _filled(further))):
            return [], head_end if tagged or len(heads) > 2 else 0
    return _pairs(page, names, values, end), end


def _pairs(page: Texts, names: list[TextRange], values: list[TextRange], end: int) -> list[Pair]:
    start = min(first for first, last in names if first < last)
    sign: Sign = "tag" if is_name_tag(page.patterns[start]) or page.texts[start].endswith(":") else "above"
    slot = f"above {page.style(start)}"
    filled = (
        (name, value) for name, value in zip(names, values, strict=True) if name[0] < name[1] and value[0] < value[1]
    )
    read = ((as_name(page.joined(*name)), page.joined(*value)) for name, value in filled)
    return [Pair(name, value, sign, slot, start, end) for name, value in read if name and has_content(value)]


def _cells(page: Texts, at: int, row: Element, depth: int) -> tuple[list[TextRange], int]:
    """A cell for each child of the row, whose first text is `at`, and the first text after the row."""
    end, filled = page.end_of(at, depth), {}
    while at < end:
        last = page.end_of(at, depth + 1)
        filled[page.holder(at, depth + 1)] = at, last
        at = last
    return [filled.get(child, (0, 0)) for child in row], end


def _filled(cells: list[TextRange]) -> list[TextRange]:
    return [cell for cell in cells if cell[0] < cell[1]]


def _row_at(page: Texts, at: int, like: Element, depth: int) -> Element | None:
    """The row that starts at this text, if it is as wide as `like` and right below it."""
    reach = 2 if like.tag == "tr" else 1  # A table's rows may be parted by thead and tbody.
    if at >= page.count or page.depths[at] <= depth or page.joins[at] < depth - reach:
        return None
    row = page.holder(at, depth)
    return row if row.tag == like.tag and len(row) == len(like) else None


def _is_constant(page: Texts, at: int, constants: Set[Placed]) -> bool:
    return is_name_tag(page.patterns[at]) or (
        (page.placed(at) in constants or page.texts[at][-1] == ":") and not page.is_link(at)
    )


def _is_name(page: Texts, cell: TextRange, constants: Set[Placed]) -> bool:
    return cell[0] < cell[1] and _is_constant(page, cell[0], constants) and bool(as_name(page.texts[cell[0]]))


def _are_names(page: Texts, cells: list[TextRange], constants: Set[Placed]) -> bool:
    """Some columns may be optional, but names in every other cell are the vertical layout."""
    filled = _filled(cells)
    named = [_is_name(page, cell, constants) for cell in filled]
    return (
        len(named) > 1
        and named[1]
        and 3 * sum(named) >= 2 * len(named)
        and all(as_name(page.texts[c[0]]) for c in filled)
    )


def _are_words_over_figures(page: Texts, names: list[TextRange], values: list[TextRange]) -> bool:
    """Shows a row of names even where each page has other columns."""
    return (
        all(first + 1 == end and page.texts[first][-1] != ":" and as_name(page.texts[first]) for first, end in names)
        and all(first < end and is_figure(page.texts[first]) for first, end in values)
        and not is_figure(page.texts[names[0][0]])
    )


def _is_one_run(page: Texts, names: list[TextRange], values: list[TextRange], constants: Set[Placed]) -> bool:
    """Names and values are all children of one element, as in a grid."""
    if not _are_names(page, names, constants):
        return False
    styles = {page.style(first) for first, _ in names}
    if len(styles) == 1 and styles.isdisjoint(page.style(first) for first, end in values if first < end):
        return True
    return all(_is_name(page, cell, constants) for cell in names) and not any(
        _is_name(page, cell, constants) for cell in values
    )


def _alike(page: Texts, one: list[TextRange], other: list[TextRange]) -> bool:
    return bool(other) and page.style(one[0][0]) == page.style(other[0][0])
