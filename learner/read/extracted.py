"""What extraction gives."""

from collections.abc import Sequence
from dataclasses import dataclass
from operator import attrgetter
from typing import Any

from learner.core.fields import Field, Units
from learner.core.numbers import Value

_name = attrgetter("name")


@dataclass(slots=True)
class Extracted:
    """One record. `id` repeats that of the document that it came from."""

    id: str | int
    url: str | None
    units: Units

    @property
    def fields(self) -> dict[str, Value]:
        return {name: unit.value for name, unit in self.units.items()}

    def as_line(self, fields: Sequence[Field]) -> dict[str, Any]:
        """Every field is there, null if empty."""
        values: dict[str, Value | None] = dict.fromkeys(map(_name, fields))
        evidence = {}
        for name, unit in self.units.items():
            values[name], evidence[name] = unit.value, unit.evidence()
        return {"id": self.id, "url": self.url, "fields": values, "evidence": evidence}
