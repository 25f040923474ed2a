from collections.abc import Callable, Hashable
from typing import TypeVar

K = TypeVar("K", bound=Hashable)


V = TypeVar("V")


class Memo(dict[K, V]):
    """A function's results as a dict, which `map` reads at C speed. It starts afresh when full."""

    LIMIT = 200_000

    def __init__(self, function: Callable[[K], V]) -> None:
        self.function = function

    def __missing__(self, key: K) -> V:
        if len(self) >= self.LIMIT:
            self.clear()
        value = self[key] = self.function(key)
        return value
