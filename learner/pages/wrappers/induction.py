"""Wrappers for one value a page, from a few example pages."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import NamedTuple

from learner.core.folding import plain
from learner.pages.outline import text_of
from learner.pages.page import BLOCKS, Element
from learner.pages.wrappers.anchors import Route, routes_to
from learner.pages.wrappers.cuts import cuts_for
from learner.pages.wrappers.spots import PageText, Spot, lineage
from learner.pages.wrappers.steps import literal
from learner.pages.wrappers.wrapper import Wrapper

MAX_SPOTS = 12  # A value that stands in more places, such as "new", is looked for in the likeliest.
MAX_SOURCES = 4  # Examples that propose wrappers; all of them test the proposals.
MAX_TRIED = 600  # Proposals that are right somewhere, safest first.
MAX_NODES = 30
MAX_CUTS = 5
MAX_HOLDER = 600  # Characters in an element that a value is cut from.
MAX_WRAPPERS = 4
SAFE = 1.0  # Up to this risk a wrapper rests on a label or a stable attribute, and may stand in for another.
AMBIGUOUS, NAMED, CUT, SECOND_SPELLING, IN_METADATA = 0.35, -0.3, 0.25, 0.2, 0.9  # Risks.


class Example(NamedTuple):
    """`values` are the right spellings, or none where the page states no value. `element` says where, if known."""

    page: PageText
    values: Sequence[str]
    element: Element | None = None


@dataclass
class _Trial:
    wrapper: Wrapper
    route: Route
    risk: float
    # Whether it selects other values too, after the right one.
    ambiguous: bool
    # By example: True if right, False if wrong, None if it gave nothing.
    verdicts: list[bool | None]


def induce(examples: Sequence[Example], name: str = "") -> list[Wrapper]:
    """Wrappers to be tried in order: the safest that fits the examples, then those for pages that it leaves empty."""
    trials = _trials(examples, name)
    open_cases = set(range(len(examples)))
    chosen: list[_Trial] = []

    def gain(trial: _Trial) -> float:
        # People leave stated values unlabelled more often than they mislabel them.
        worth = (
            1 if verdict else -1 if examples[at].values else -0.5
            for at in open_cases
            if (verdict := trial.verdicts[at]) is not None
        )
        return sum(worth)

    while trials and len(chosen) < MAX_WRAPPERS:
        best = max(trials, key=lambda trial: (gain(trial), -trial.risk))
        if gain(best) <= 0:
            break
        chosen.append(best)
        open_cases = {at for at in open_cases if best.verdicts[at] is None}
    for trial in sorted(trials, key=lambda trial: trial.risk) if chosen else ():
        if len(chosen) < MAX_WRAPPERS and _may_stand_in(trial, chosen):
            chosen.append(trial)
    return [trial.wrapper for trial in chosen]


def _may_stand_in(trial: _Trial, chosen: list[_Trial]) -> bool:
    """Only a wrapper that would not give a neighbour's value on a page that lacks its own."""
    if trial.risk > SAFE or False in trial.verdicts or trial.verdicts.count(True) < chosen[0].verdicts.count(True):
        return False
    same_anchor = [each for each in chosen if each.route.anchor == trial.route.anchor]
    if same_anchor:
        return (
            len(same_anchor) == 1
            and trial.wrapper.xpath != same_anchor[0].wrapper.xpath
            and "following::" in trial.wrapper.xpath
        )
    return not trial.wrapper.counts and trial.risk <= chosen[0].risk + 0.5 and not trial.ambiguous


def _trials(examples: Sequence[Example], name: str) -> list[_Trial]:
    proposals: dict[Wrapper, tuple[float, Route]] = {}
    words = [word[:5] for word in re.findall(r"[^\W\d_]{3,}", name.casefold())]
    for example in [example for example in examples if example.values][:MAX_SOURCES]:
        for wrapper, route, risk in _proposals(example):
            risk += NAMED * any(word in route.xpath.casefold() for word in words)
            if wrapper not in proposals or risk < proposals[wrapper][0]:
                proposals[wrapper] = risk, route
    right = [set(map(plain, example.values)) for example in examples]
    texts: dict[tuple[str, int], list[str]] = {}
    trials: list[_Trial] = []
    flawless = 0
    for wrapper, (risk, route) in sorted(proposals.items(), key=lambda item: (item[1][0], item[0].xpath)):
        if (flawless and risk > SAFE + AMBIGUOUS) or len(trials) > MAX_TRIED:
            break
        verdicts: list[bool | None] = []
        ambiguous = False
        for at, example in enumerate(examples):
            if (wrapper.xpath, at) not in texts:
                texts[wrapper.xpath, at] = [
                    node.text for node in islice(wrapper.nodes(example.page.page.root), MAX_NODES)
                ]
            values = [plain(value) for text in texts[wrapper.xpath, at] for value in wrapper.values_in(text)]
            verdicts.append(values[0] in right[at] if values else None)
            ambiguous |= not right[at].issuperset(values)
        if any(verdicts):
            trials.append(_Trial(wrapper, route, risk + AMBIGUOUS * ambiguous, ambiguous, verdicts))
            flawless += all(
                verdict or (verdict is None and not keys) for verdict, keys in zip(verdicts, right, strict=True)
            )
    return trials


def _proposals(example: Example) -> Iterator[tuple[Wrapper, Route, float]]:
    for number, value in enumerate(example.values):
        spots = example.page.find(value)
        if example.element is not None:
            around = lineage(example.element)
            spots = [
                spot for spot in spots if example.element in lineage(spot.element) or spot.element in around[-2:]
            ] or spots
        spots.sort(key=lambda spot: (not spot.is_whole, len(spot.text) > MAX_HOLDER))
        for spot in spots[:MAX_SPOTS]:
            for view, view_risk in _views(spot):
                cuts = cuts_for(view)[:MAX_CUTS]
                for route in routes_to(view, example.page) if cuts else ():
                    for pattern, cut_risk in cuts:
                        risk = route.risk + view_risk + cut_risk + CUT * bool(pattern) + SECOND_SPELLING * bool(number)
                        yield Wrapper(route.xpath, pattern), route, risk
        for attribute, kind in example.page.metadata(value):
            route = Route(f"//meta[@{attribute}={literal(kind)}]/@content", IN_METADATA, kind)
            yield Wrapper(route.xpath), route, route.risk


def _views(spot: Spot) -> Iterator[tuple[Spot, float]]:
    """The spot as a text node, as an element, and as part of the elements around it."""
    element = spot.element
    if spot.node and len(element):
        yield spot, 0.0
    for up, holder in enumerate(lineage(element)[:-4:-1]):
        text = text_of(holder)
        if holder.tag in ("body", "html", "head") or (len(text) > MAX_HOLDER and text != spot.text):
            return
        wide = spot.widened(holder)
        yield wide, 0.15 * up + (0 if wide.is_whole else 0.2)
        if holder.tag in BLOCKS and not wide.is_whole:
            return
