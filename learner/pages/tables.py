"""HTML tables as rows of named cells."""

from collections import Counter
from collections.abc import Iterable

from learner.pages.dom import Element, text_of


def distinct_names(headers: Iterable[str]) -> list[str]:
    """Empty and repeated headers get a number, so that no cell hides another."""
    seen: Counter[str] = Counter()
    names = []
    for position, header in enumerate(headers, 1):
        name = " ".join(header.split()) or f"column {position}"
        seen[name] += 1
        names.append(name if seen[name] == 1 else f"{name} ({seen[name]})")
    return names


def read_table(table: Element) -> list[tuple[Element, dict[str, str]]]:
    """Each data row with its cells by header. A table of one column is page layout, and gives none."""
    rows = [(row, [cell for cell in row if cell.tag in ("td", "th")]) for row in table.iterfind(".//tr")]
    width = Counter(len(cells) for _, cells in rows).most_common(1)[0][0] if rows else 0
    if width < 2 or table.find(".//table") is not None:
        return []
    texts = [(row, [text_of(cell) for cell in cells]) for row, cells in rows if len(cells) == width]
    first, first_texts = texts[0]
    has_header = first.find("td") is None or (
        not any(map(_has_digit, first_texts)) and all(any(map(_has_digit, cells)) for _, cells in texts[1:4])
    )
    names = distinct_names(first_texts if has_header else [""] * width)
    return [
        (row, {name: cell for name, cell in zip(names, cells, strict=True) if cell})
        for row, cells in texts
        if any(cells) and not (has_header and cells == first_texts)
    ]


def _has_digit(text: str) -> bool:
    return any(character.isdigit() for character in text)
