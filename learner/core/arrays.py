"""Small tools for reading many ads at once as columns of numbers, which is several times faster than one by one."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any, TypeVar

import numpy as np
from numpy.typing import DTypeLike, NDArray

from learner.core.numbers import Value

Ints = NDArray[np.int64]
Floats = NDArray[np.float64]
Flags = NDArray[np.bool_]
Keys = TypeVar("Keys", int, Ints)
MAX_SCORE = 30.0


class Numbering(dict[Value, int]):
    """Numbers each word or value on first sight. The empty word is 0."""

    def __init__(self) -> None:
        super().__init__({"": 0})
        self.values_by_id: list[Value] = [""]

    def __missing__(self, name: Value) -> int:
        number = self[name] = len(self.values_by_id)
        self.values_by_id.append(name)
        return number

    def ids(self, names: Iterable[Value]) -> Ints:
        return column(self.__getitem__, names)

    def of(self, ids: Ints) -> list[Any]:
        return list(map(self.values_by_id.__getitem__, ids.tolist()))


class IntTable:
    """A table of integers that grows by rows and is read by columns."""

    def __init__(self, width: int, kind: DTypeLike = np.int64) -> None:
        self._columns, self._size, self._new = np.zeros((width, 0), kind), 0, list[int]()
        self.append: Callable[[Iterable[int]], None] = self._new.extend

    def __len__(self) -> int:
        return self._size + len(self._new) // len(self._columns)

    def extend(self, columns: Sequence[Ints]) -> None:
        self._settle()
        self._write(np.array(columns))

    def columns(self, rows: Ints) -> list[NDArray[Any]]:
        self._settle()
        return [each.take(rows) for each in self._columns]

    def _settle(self) -> None:
        if self._new:
            self._write(np.array(self._new, np.int64).reshape(-1, len(self._columns)).T)
            self._new.clear()

    def _write(self, columns: Ints) -> None:
        size = self._size + columns.shape[1]
        if size > self._columns.shape[1]:
            self._columns = np.pad(self._columns, ((0, 0), (0, size)))
        self._columns[:, self._size : size], self._size = columns, size


def column(function: Callable[..., object], *arguments: Iterable[object]) -> Ints:
    return np.fromiter(map(function, *arguments), np.int64)


def look_up(memo: Mapping[int, int], keys: Ints) -> Ints:
    return np.fromiter(map(memo.__getitem__, keys.tolist()), np.int64, len(keys))


def look_up_small(memo: Mapping[int, int], keys: Ints) -> Ints:
    """For keys that are small numbers, and often the same."""
    table = np.bincount(keys)
    present = np.flatnonzero(table)
    table[present] = look_up(memo, present)
    return table[keys]


def pair(first: Ints, second: Ints) -> Ints:
    """One key for two numbers. `unpair` gives them back."""
    return first << 32 | second


def unpair(key: Keys) -> tuple[Keys, Keys]:
    return key >> 32, key & 0xFFFFFFFF


def expand_ranges(starts: Ints, counts: Ints) -> tuple[Ints, Ints]:
    """Each range's numbers, and beside each the index of its range."""
    owners = np.repeat(np.arange(len(counts)), counts)
    return np.arange(len(owners)) + (starts - np.cumsum(counts) + counts)[owners], owners


def firsts(sorted_keys: Ints) -> Flags:
    """Marks where each run of equal keys begins."""
    marks = np.ones(len(sorted_keys), bool)
    marks[1:] = sorted_keys[1:] != sorted_keys[:-1]
    return marks


def distinct(keys: Ints) -> Ints:
    """Sorted. On arrays of our size, several times faster than `np.unique`, which hashes."""
    keys = np.sort(keys)
    return keys[firsts(keys)]


def is_among(keys: Ints, others: Ints) -> Flags:
    """As `np.isin`, for keys that are not negative, at a fraction of its fixed cost."""
    return is_in_sorted(keys, np.sort(np.append(others, -1)))


def is_in_sorted(keys: Ints, others: Ints) -> Flags:
    """The first of `others` is below all the keys."""
    return others[np.searchsorted(others, keys, side="right") - 1] == keys


def odds_of(scores: Floats) -> Floats:
    return np.exp(np.clip(scores, -MAX_SCORE, MAX_SCORE))
