"""Which instances on a page share a record in its tree."""

from collections.abc import Iterator
from functools import partial
from itertools import combinations, groupby, pairwise, product
from typing import NamedTuple

from lxml import etree

from learner.pages.outline import text_of
from learner.pages.page import Element, Page
from learner.pages.wrappers.spots import lineage
from learner.pages.wrappers.wrapper import Match


class Instance(NamedTuple):
    concept: str
    name: str


class _Mention(NamedTuple):
    instance: Instance
    path: list[Element]
    place: int


# What one child of an element holds.
_Branch = list[_Mention]
# Neighbouring branches that hold instances of one concept and nothing else.
_Run = list[_Branch]


def related(page: Page, found: dict[str, list[Match]]) -> list[tuple[Instance, Instance]]:
    events = etree.iterwalk(page.root, events=("start", "end"))
    places: dict[tuple[str, Element], int] = {event: place for place, event in enumerate(events)}
    by_concept = {concept: list(_mentions(concept, matches, places)) for concept, matches in found.items()}
    pairs = []
    for one, other in combinations(sorted(found), 2):
        mentions = sorted(by_concept[one] + by_concept[other], key=lambda mention: mention.place)
        records = list(_records(mentions))
        # A list of people beside a list of projects is no record, unless the page repeats the pattern.
        if len(records) > 1 or all(min(map(len, sides)) == 1 for sides in records):
            pairs += [(min(pair), max(pair)) for sides in records for pair in product(*sides)]
    return list(dict.fromkeys(pairs))


def _mentions(concept: str, matches: list[Match], places: dict[tuple[str, Element], int]) -> Iterator[_Mention]:
    """A value that is part of an element's text takes its place among that element's children."""
    for element, group in groupby(matches, lambda match: match.element):
        texts = [(element.text, ("start", element))]
        for child in element:
            texts += [(text_of(child), ("start", child)), (child.tail, ("end", child))]
        own = [(" ".join(text.split()), places[event]) for text, event in texts if text]
        path, place, at, offset = lineage(element), places["start", element], 0, 0
        for match in group:
            for ahead in range(at, len(own)):
                if (start := own[ahead][0].find(match.text, offset if ahead == at else 0)) >= 0:
                    place, at, offset = own[ahead][1], ahead, start + len(match.text)
                    break
            yield _Mention(Instance(concept, match.text), path, place)


def _records(mentions: list[_Mention]) -> Iterator[tuple[list[Instance], list[Instance]]]:
    """A record is the lowest element that holds both concepts, or a stretch of its children where they alternate."""
    stretches: list[list[_Run]] = []
    waiting = [(mentions, 0)]
    while waiting:
        inside, depth = waiting.pop()
        branches = [list(group) for _, group in groupby(inside, partial(_child, depth=depth))]
        whole = [branch for branch in branches if _concept(branch) is None]
        waiting += [(branch, depth + 1) for branch in reversed(whole)]
        stretches += _stretches(branches, {_tag(branch, depth) for branch in whole}, depth)
    head = _head([run for runs in stretches for run in runs])
    for runs in stretches:
        for first, second in list(pairwise(runs))[::2]:
            # Of two headings in a row, only the one next to the members has any.
            sides = (first[-1:], second) if _concept(first[0]) == head else (first, second[:1])
            yield _instances(sides[0]), _instances(sides[1])


def _stretches(branches: list[_Branch], record_tags: set[object], depth: int) -> Iterator[list[_Run]]:
    """A sibling of whole records that lacks a concept is a record too, with nothing to relate."""
    for is_record, stretch in groupby(branches, lambda branch: _tag(branch, depth) in record_tags):
        if not is_record:
            yield [list(run) for _, run in groupby(stretch, _concept)]


def _head(runs: list[_Run]) -> str | None:
    """The concept that does not come in lists, else the rarer one, else the one that comes first."""
    sizes: dict[str | None, list[int]] = {}
    for run in runs:
        sizes.setdefault(_concept(run[0]), []).extend(map(len, run))
    return min(sizes, key=lambda concept: (max(sizes[concept]), sum(sizes[concept])), default=None)


def _child(mention: _Mention, depth: int) -> object:
    """Text directly in an element makes a branch for each concept."""
    return mention.path[depth] if depth < len(mention.path) else mention.instance.concept


def _tag(branch: _Branch, depth: int) -> object:
    return branch[0].path[depth].tag if depth < len(branch[0].path) else None


def _concept(branch: _Branch) -> str | None:
    concept = branch[0].instance.concept
    return concept if all(mention.instance.concept == concept for mention in branch) else None


def _instances(run: _Run) -> list[Instance]:
    return list(dict.fromkeys(mention.instance for branch in run for mention in branch))
