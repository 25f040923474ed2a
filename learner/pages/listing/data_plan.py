"""Which of a site's unseen data is gathered: all of it on the first page, and after that only what is read."""

from collections import defaultdict
from collections.abc import Iterable
from typing import Literal

from learner.pages.embedded.lists import ListPlace

Origin = ListPlace | Literal["attributes", "named texts"]


class DataPlan:
    """A new one gathers everything, and notes where each name came from."""

    def __init__(self, steps: dict[Origin, set[str]] | None = None, where: str = "") -> None:
        # By origin, the names to look for and under.
        self.steps, self._where = steps, where
        self._origins: dict[str, dict[Origin, set[str]]] = defaultdict(dict)

    def for_list(self, where: str) -> "DataPlan":
        """A list in another place is of another template, which keeps its data elsewhere."""
        if self.steps is None:
            self._where = where
        return self if where == self._where else DataPlan()

    def looks_in(self, origin: Origin) -> bool:
        return self.steps is None or origin in self.steps

    def steps_in(self, origin: Origin) -> set[str] | None:
        return None if self.steps is None else self.steps.get(origin)

    def note(self, name: str, origin: Origin, steps: Iterable[str] = ()) -> None:
        if self.steps is None:
            self._origins[name].setdefault(origin, set()).update(steps)

    def narrowed(self, names: Iterable[str]) -> "DataPlan":
        steps: dict[Origin, set[str]] = defaultdict(set)
        for name in names:
            for origin, own in self._origins.get(name, {}).items():
                steps[origin] |= own
        return DataPlan(dict(steps), self._where)
