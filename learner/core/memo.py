from collections.abc import Callable, Hashable
from typing import TypeVar

K = TypeVar("K", bound=Hashable)


V = TypeVar("V")


class Memo(dict[K, V]):
    """A function's results as a dict, which `map` reads at C speed. It starts afresh when full."""

    def __init__(self, function: Callable[[K], V], limit: int = 200_000) -> None:
        self.function, self._limit = function, limit

    def __missing__(self, key: K) -> V:
        if len(self) >= self._limit:
            self.clear()
        value = self[key] = self.function(key)
        return value
