"""What a field of one record has read over time, from the row and its changes."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from crawler.store.display import amount, measures_of
from crawler.store.filters.measures import factor
from crawler.store.layout import Row, StoredField, TableLayout


class Stage(NamedTuple):
    """A value, which holds from `at` on."""

    at: str
    value: Any
    measures: dict[str, str | None]

    def __str__(self) -> str:
        return amount(self.value, self.measures)

    def is_comparable(self, other: "Stage") -> bool:
        are_numbers = isinstance(self.value, int | float) and isinstance(other.value, int | float)
        return are_numbers and all(factor(k, name, other.measures.get(k)) == 1 for k, name in self.measures.items())

    def is_below(self, other: "Stage") -> bool:
        return self.is_comparable(other) and bool(self.value < other.value)


def present(row: Row, field: StoredField) -> Stage:
    return Stage(row.get("first_seen", ""), row.get(field.column), measures_of(row, field))


def price_of(row: Row, layout: TableLayout) -> Stage:
    """Its value is None where the ad, or the whole domain, has no price."""
    return present(row, layout.price) if layout.price else Stage("", None, {})


def stages(row: Row, field: StoredField, changes: Sequence[Row]) -> list[Stage]:
    """Oldest first. The last is the row as it stands, which the user may have corrected."""
    mine = [change for change in changes if change["field"] in field.columns]
    found = []
    for at in sorted({change["at"] for change in mine}, reverse=True):
        found.append(present(row, field)._replace(at=at))
        row = row | {change["field"]: change["old"] for change in mine if change["at"] == at}
    return [present(row, field), *reversed(found)]
