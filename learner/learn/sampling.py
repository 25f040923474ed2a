"""Which table rows are learned from, where there are more than would teach anything."""

from collections import Counter, defaultdict
from collections.abc import Sequence

from learner.inputs.documents import Document

MOST_ROWS = 4000  # As a fair sample of all tables, and as many again for their rare names.
LEAST_ROWS = 100  # Of each table.
NAME_LETTERS = 30
SHOWN_TWICE = 2
OPEN_COLUMN = 0.2  # A column with more different cells than this share of the rows holds titles or codes.


def within_bounds(examples: Sequence[Document], most: int = MOST_ROWS) -> list[Document]:
    """`examples` are in the order of their identities, which are hashes, so the first ones are a fair sample."""
    tables: dict[str, list[Document]] = defaultdict(list)
    for example in examples:
        if example.cells and not example.labels:
            tables[example.site or ""].append(example)
    if sum(map(len, tables.values())) <= 2 * most:
        return list(examples)
    share, spare = max(LEAST_ROWS, most // len(tables)), set[int]()
    for rows in tables.values():
        spare |= set(map(id, rows[share:])) - set(map(id, _with_rare_names(rows, share)[:share]))
    return [example for example in examples if id(example) not in spare]


def _with_rare_names(rows: list[Document], share: int) -> list[Document]:
    """The rows past the sample that bring a name which it lacks."""
    counts = Counter(cell for row in rows[:share] for cell in (row.cells or {}).items())
    kinds = Counter(column for column, _ in counts)
    columns = {column for column, text in counts if not text[:1].isdigit() and kinds[column] <= OPEN_COLUMN * share}
    found = []
    for row in rows[share:]:
        cells = row.cells or {}
        names = [(c, text) for c in columns if (text := cells.get(c)) and counts[c, text] < SHOWN_TWICE]
        if names := [name for name in names if len(name[1]) <= NAME_LETTERS]:
            counts.update(names)
            found.append(row)
    return found
