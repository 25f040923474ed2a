"""The lists of objects in a page's embedded data, or in an API's answer. Any of them may be its records."""

import re
from collections import Counter, defaultdict
from collections.abc import Container, Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import islice
from typing import Any, NamedTuple

from learner.core.fields import Cells
from learner.pages.embedded.scripts import parse_json, script_values
from learner.pages.embedded.subject import ids_of, json_ld_things, type_of
from learner.pages.embedded.things import Flattener, Thing, referred, steps_to
from learner.pages.page import Page

MAX_VISITED = 200_000  # Objects and lists in one value.
RECORD_DEPTH = 5
SAMPLE = 6
_KIND_AND_ID = re.compile(r"[:_-]?\d.*|:.*")  # "Listing:17" is one of a store's listings.


class ListPlace(NamedTuple):
    """`path` is the keys down to a list. `is_markup` tells JSON-LD from other scripts."""

    path: str
    is_markup: bool


@dataclass
class ThingList:
    """With `only`, its rows have no other names."""

    path: str
    things: list[Thing]
    by_id: dict[str, Thing]
    is_markup: bool = False
    only: Container[str] | None = None

    @property
    def place(self) -> ListPlace:
        return ListPlace(self.path, self.is_markup)

    def steps_to(self, name: str) -> set[str]:
        """What `only` must hold, for the rows to have this name."""
        return steps_to(self._flattener.holders.get(name, name)) | {name}

    @cached_property
    def _flattener(self) -> Flattener:
        return Flattener(self.by_id, self.is_markup, self.only)

    @cached_property
    def sample(self) -> list[Cells]:
        return [self._cells(thing) for thing in self.things[:: max(1, len(self.things) // SAMPLE)][:SAMPLE]]

    @cached_property
    def rows(self) -> list[Cells]:
        return list(map(self._cells, self.things))

    def _cells(self, thing: Thing) -> Cells:
        # A wrapper such as {"position": 1, "item": …} would only lengthen every name.
        inner = [value for value in thing.values() if isinstance(value, dict)]
        if len(inner) == 1 and len(thing) <= 4 and len(whole := referred(inner[0], self.by_id)) > len(thing):
            thing = whole | {
                name: value for name, value in thing.items() if value is not inner[0] and name not in whole
            }
        return self._flattener.cells(thing, RECORD_DEPTH)


def thing_lists(page: Page) -> list[ThingList]:
    if page.syntax == "json":
        return list(_lists_in(parse_json(page.html.lstrip("\ufeff")), {}))
    return _in_markup(page) + [each for value in script_values(page) for each in _lists_in(value, {})]


def lists_at(page: Page, places: Mapping[ListPlace, Container[str]]) -> list[ThingList]:
    """Those in the given places, each with only the given names. Other scripts and branches are not read."""
    paths = {place.path for place in places if not place.is_markup}
    found = _in_markup(page) if len(paths) < len(places) else []
    if paths:
        words, ways = {path.rpartition(".")[2] for path in paths}, {"", *(step for p in paths for step in steps_to(p))}
        found += [each for value in script_values(page, words) for each in _lists_in(value, {}, ways=ways)]
    return [replace(each, only=places[each.place]) for each in found if each.place in places]


def _in_markup(page: Page) -> list[ThingList]:
    things = json_ld_things(page)
    by_id, by_type = ids_of(things), defaultdict[str, list[Thing]](list)
    for thing in things:
        by_type[type_of(thing)].append(thing)
    found = [ThingList(kind, alike, by_id, is_markup=True) for kind, alike in by_type.items() if len(alike) > 1]
    return found + [each for thing in things for each in _lists_in(thing, by_id, is_markup=True)]


def _lists_in(
    top: Any, by_id: dict[str, Thing], is_markup: bool = False, ways: Container[str] | None = None
) -> Iterator[ThingList]:
    """A list's own members are searched only if they are few or unlike, as the sections of a page are."""
    waiting = [("", top)] if isinstance(top, dict | list) else []
    for _ in range(MAX_VISITED):
        if not waiting:
            return
        path, value = waiting.pop()
        if ways is not None and path not in ways:
            continue
        if isinstance(value, list):
            members = [referred(member, by_id) for member in value if isinstance(member, dict)]
            if alike := _alike(members):
                yield ThingList(path, alike, by_id, is_markup)
            inside = value if len(alike) <= SAMPLE else [each for each in value if isinstance(each, list)]
            waiting += [(path, member) for member in inside if isinstance(member, dict | list)]
            continue
        inner = {key: member for key, member in value.items() if isinstance(member, dict | list)}
        if len(inner) > 2 and any(key[-1:].isdigit() or ":" in key for key in islice(inner, SAMPLE)):
            stores: dict[str, list[Thing]] = defaultdict(list)
            for key, member in inner.items():
                if isinstance(member, dict):
                    stores[_KIND_AND_ID.sub("", key)].append(by_id.setdefault(key, member))
            yield from (
                ThingList(f"{path}.{kind}", _alike(each), by_id) for kind, each in stores.items() if len(each) > 2
            )
        waiting += [(f"{path}.{_KIND_AND_ID.sub('', key)}", member) for key, member in inner.items()]


def _alike(members: list[Thing]) -> list[Thing]:
    """Without the banners among them, which lack most of the usual keys."""
    keys = Counter(key for member in members[: 5 * SAMPLE] for key in member)
    usual = {key for key, count in keys.items() if 2 * count > len(members[: 5 * SAMPLE])}
    return [member for member in members if usual and 3 * len(usual & member.keys()) > 2 * len(usual)]
