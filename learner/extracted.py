"""What extraction gives."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from learner.frames.fields import Field, Units
from learner.frames.language import Value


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
        """Every field is there, null if empty. Currency, period and unit stand in the evidence."""
        values = {field.name: None for field in fields} | self.fields
        evidence = {name: unit.evidence() | unit.measures for name, unit in self.units.items()}
        return {"id": self.id, "url": self.url, "fields": values, "evidence": evidence}
