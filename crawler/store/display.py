"""A row's values as a person reads them: on the terminal, on the web page and in a message."""

from collections.abc import Iterable, Iterator, Mapping, Sequence

from crawler.store.layout import Row, StoredField, TableLayout
from learner.core.numbers import Value
from learner.core.urls import site_of

TITLE, IMAGE = "title", "image"
TITLE_LETTERS, VALUE_LETTERS = 120, 50


def amount(value: Value | None, measures: Mapping[str, str | None]) -> str:
    """Only a number that can have a currency or a unit is grouped, so a year is not."""
    if value is None or isinstance(value, str) or not measures:
        return "" if value is None else str(value)
    currency, unit, period = (measures.get(kind) or "" for kind in ("currency", "unit", "period"))
    return f"{currency}{' ' * currency.isalpha()}{value:,}{unit and f' {unit}'}{period and f' / {period}'}"


def measures_of(row: Row, field: StoredField) -> dict[str, str | None]:
    return {kind: row.get(column) for kind, column in field.measures.items()}


def shown(row: Row, field: StoredField, value: Value | None = None) -> str:
    """The row's value of the field, or another `value` in the row's currency."""
    return amount(row.get(field.column) if value is None else value, measures_of(row, field))


def title_of(row: Row, letters: int = TITLE_LETTERS) -> str:
    """Its title, else the start of its text."""
    return _shortened(str(row.get(TITLE) or row["text"] or row["url"]), letters)


def picture_of(row: Row) -> str | None:
    return url if isinstance(url := row.get(IMAGE), str) and site_of(url) else None


def key_fields(layout: TableLayout) -> list[StoredField]:
    """All but the title, the picture and the price."""
    return [field for field in layout.fields if field.column not in (TITLE, IMAGE) and field is not layout.price]


def sheet_of(layout: TableLayout, rows: Iterable[Row]) -> tuple[list[str], Iterator[list[object]]]:
    """The header and the rows of a spreadsheet."""
    header = [column for field in layout.fields for column in field.columns]
    header += ["url", "site", "first_seen", "last_seen", "id", "text"]
    return header, ([row[column] for column in header] for row in rows)


def table_rows(layout: TableLayout, rows: Sequence[Row]) -> list[Row]:
    """For a terminal, which has no room for a column a field."""
    price = layout.price
    return [
        {"ad": f"{title_of(row, 80)}\n{row['url']}"}
        | ({price.name: shown(row, price)} if price else {})
        | {"values": ", ".join(key_values(layout, row))}
        for row in rows
    ]


def public(row: Row) -> Row:
    """Without the program's own columns."""
    return {column: value for column, value in row.items() if column[0] != "_"}


def key_values(layout: TableLayout, row: Row) -> list[str]:
    """A value goes under its field's name where it would say nothing alone, as "4" and "yes" do."""
    found = []
    for field in key_fields(layout):
        if text := _shortened(shown(row, field), VALUE_LETTERS):
            is_mute = text in ("yes", "no") or (field.number and not any(measures_of(row, field).values()))
            found.append(f"{field.name.replace('_', ' ')} {text}" if is_mute or field.is_money else text)
    return found


def _shortened(text: str, letters: int) -> str:
    text = " ".join(text.split(maxsplit=letters))
    return text if len(text) <= letters else text[: letters - 1].rstrip() + "…"
