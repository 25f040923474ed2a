"""Wrappers for many values a page: what the DOM paths of a few marked values share."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial

from learner.core.common import markup
from learner.core.errors import UserError
from learner.core.folding import plain
from learner.pages.markup import MAX_LABEL, is_label, split_label
from learner.pages.outline import text_of
from learner.pages.page import BLOCKS, Element, Page, raw_text
from learner.pages.wrappers.cuts import list_cut, shared_cut
from learner.pages.wrappers.profiles import Likeness
from learner.pages.wrappers.spots import PageText, Spot, block_of, common_ancestor, lineage, path_down_to, span_of
from learner.pages.wrappers.steps import MEANINGFUL, classes, is_stable, literal, normalised, position, tag_of
from learner.pages.wrappers.wrapper import Match, Wrapper

# A value's text, the element that is the value, or the text with the element that holds it.
Mark = str | Element | Match
_ITEMS = frozenset({"li", "tr", "article"})
_CELLS = frozenset({"td", "th"})
_TELLS_ROWS_APART = re.compile(rf"{markup('row')}(?![a-z])|\d$").search
MANY = 4  # This many siblings that hold a value at the same path are records, not the parts of one.
MIXED = 0.7  # Under this share of matches like the marks, the path also holds other facts.


@dataclass
class _Step:
    """One level of the marks' paths. `spare` conditions hold for every mark, but are not known to be needed."""

    text: str
    spare: list[str]


def generalise(page: Page, marks: Sequence[Mark], rejected: Sequence[Mark] = (), *, lists: bool = True) -> Wrapper:
    """A wrapper for the marks and all their like, but for the `rejected`.

    With `lists`, a mark that is one member of "Ann, Bo and Cy" stands for each member. Without, the values are
    records' fields, and a rejected one stays if shedding it would cost another record its value.
    """
    if not marks:
        raise UserError("mark at least one value")
    text = PageText(page)
    spots = [_lifted(spot) for spot in _agreeing([_spots_of(text, mark) for mark in marks])]
    holders = _list_holders(spots) if lists and not all(spot.is_whole for spot in spots) else None
    if holders and (cut := list_cut(holders)):
        spots, (pattern, split) = holders, cut
    else:
        pattern, split = shared_cut(spots), ""
    groups: dict[tuple[object, ...], list[Element]] = defaultdict(list)
    for spot in spots:
        groups[tuple(step.tag for step in lineage(spot.element))].append(spot.element)
    paths = [_shared_steps(list(dict.fromkeys(elements))) for elements in groups.values()]
    if not lists:
        _fit_to_records(page, paths, spots)
    wrapper = Wrapper(_written(paths), pattern, split)
    for mark in rejected:
        wrapper = _without(page, wrapper, paths, mark, spots, None if lists else rejected)
    return wrapper


def _spots_of(text: PageText, mark: Mark) -> list[Spot]:
    if isinstance(mark, str):
        if spots := text.find(mark):
            return spots
        raise UserError(f"{mark!r} is not on the page: {text.why_missing(mark)}")
    value, element = mark if isinstance(mark, Match) else (text_of(mark), mark)
    whole = text_of(element)
    if not value or not (span := span_of(value, whole)):
        raise UserError(f"the marked <{element.tag!s}> does not show {value!r}" if value else "a mark holds no text")
    return [Spot(element, None, whole, *span, 0)]


def _lifted(spot: Spot) -> Spot:
    """A link or emphasis around a whole value is left out of its path, since the next value may lack it."""
    spot = spot.widened(spot.element)
    while (
        spot.element.tag not in BLOCKS
        and (parent := spot.element.getparent()) is not None
        and parent.tag != "body"
        and text_of(parent) == spot.text
    ):
        spot = spot._replace(element=parent)
    return spot


def _agreeing(choices: list[list[Spot]]) -> list[Spot]:
    """One spot for each mark: in the kind of place where most marks stand, and with the least other text."""

    def kind(spot: Spot) -> tuple[object, ...]:
        block = block_of(spot.element)
        return *(step.tag for step in lineage(block)), block.get("class"), block.tag in _CELLS and position(block)

    shared = Counter(each for spots in choices for each in set(map(kind, spots)))
    chosen: list[Spot] = []
    for spots in choices:
        best = min(spots, key=lambda s: (-shared[kind(s)], not s.is_whole, s.place))
        # Two marks with the same text are two records.
        twins = (s for s in spots if s not in chosen and path_down_to(s.element) == path_down_to(best.element))
        chosen.append(next(twins, best) if best in chosen else best)
    return chosen


def _list_holders(spots: list[Spot]) -> list[Spot]:
    """Each spot within the element that holds its whole list, though some members have markup of their own."""
    holders = []
    for spot in spots:
        holder = spot.element
        for other in spots:
            if block_of(other.element) is block_of(holder):
                holder = common_ancestor(holder, other.element)
        if holder.tag not in BLOCKS and text_of(holder).strip(" ,;*") == spot.text[spot.start : spot.end]:
            holder = next(holder.iterancestors(), holder)
        holders.append(spot.widened(holder))
    return holders


def _shared_steps(elements: list[Element]) -> list[_Step]:
    levels = list(zip(*map(lineage, elements), strict=True))
    # Where the paths part, each mark enters its own record.
    parting = next((depth for depth, level in enumerate(levels) if len(set(level)) > 1), len(levels))
    steps = [_step(level, depth > parting) for depth, level in enumerate(levels)]
    if len(elements) == 1 and len(_selected(elements[0], steps)) == 1:
        steps[-1] = _step(levels[-1], in_record=False, may_pin=False)
    return steps


def _fit_to_records(page: Page, paths: list[list[_Step]], spots: list[Spot]) -> None:
    """Drops conditions that only the marked records meet, and adds the unit that sets a value apart in its record."""
    likeness = Likeness([spot.text for spot in spots])
    for steps in paths:
        found = _selected(page.root, steps)
        for depth, step in enumerate(steps[:-1]):
            before, step.text = step.text, step.text if step.text[0] == "*" else step.text.partition("[")[0]
            more = _selected(page.root, steps) if step.text != before else found
            branches = Counter(branch.getparent() for branch in {lineage(match.element)[depth] for match in more})
            is_list = max(branches.values(), default=0) >= MANY and step.text not in _CELLS
            is_short = len(found) < MANY or len(steps) - depth > 2
            if len(more) > len(found) and is_list and is_short and likeness.admits_most([m.text for m in more]):
                found = more
            else:
                step.text = before
        units = [unit for unit in sorted(likeness.marks) if all(unit in spot.text.casefold() for spot in spots)]
        if units and sum(likeness.admits(match.text) for match in found) < MIXED * len(found):
            at = spots[0].text.casefold().index(units[0])
            steps[-1].text += f"[contains(., {literal(spots[0].text[at : at + len(units[0])])})]"


def _selected(element: Element, steps: list[_Step]) -> list[Match]:
    return list(Wrapper(_written([steps])).nodes(element))


def _step(level: Sequence[Element], in_record: bool, may_pin: bool = True) -> _Step:
    first = level[0]
    if first.tag in ("html", "body"):
        return _Step(tag_of(first), [])
    siblings = [each for element in level for each in next(element.iterancestors(), element) if each.tag == first.tag]
    usage = Counter(name for sibling in siblings for name in classes(sibling))
    is_part = in_record or (
        first.tag not in _ITEMS and not any(each.tag in BLOCKS - {"br"} for each in first.iterdescendants())
    )
    # A part of a record goes by the class that sets it apart; a record by the one that its fellows have too.
    names = sorted(set.intersection(*(set(classes(e)) for e in level)), key=lambda n: (usage[n] * (is_part or -1), n))
    if not is_part and first.tag in _ITEMS | {"div"}:
        names = [name for name in names if not _TELLS_ROWS_APART(name)]
    tests = [
        f"[@{name}={literal(value)}]"
        for name in MEANINGFUL
        if (value := first.get(name)) and is_stable(value) and all(element.get(name) == value for element in level)
    ] + [_has_class(name, usage) for name in names]
    text, spare = tag_of(first) + "".join(tests[:1]), tests[1:]
    pins = [pin for pin in _pins(first) if all(pin in _pins(element) for element in level)]
    if not tests and not any(element.get("class") for element in level):
        if is_part and usage:
            text += "[not(@class)]"
        else:
            spare.append("[not(@class)]")
    has_rivals = any(len(element.xpath(f"../{text}")) > 1 for element in level)
    if may_pin and pins and (first.tag in _CELLS or is_part) and (has_rivals or not tests):
        return _Step(_pinned(text, pins[0]), spare + pins[1:])
    return _Step(text, spare + pins)


def _pinned(step: str, condition: str) -> str:
    """A position counts among all siblings of the tag, so it goes before the other conditions."""
    tag, bracket, rest = step.partition("[")
    return tag + condition + bracket + rest if condition[1].isdigit() and tag != "*" else step + condition


def _has_class(name: str, usage: Counter[str]) -> str:
    if any(name in other and name != other for other in usage):
        return f"[contains(concat(' ', normalize-space(@class), ' '), {literal(f' {name} ')})]"
    return f"[contains(@class, {literal(name)})]"


def _pins(element: Element) -> Iterator[str]:
    """What tells an element from siblings like it: its label, its neighbour, and last its position."""
    if label := split_label(normalised(raw_text(element))):
        yield f"[starts-with(normalize-space(), {literal(label[0])})]"
    before = element.getprevious()
    if before is not None and element.tag not in _CELLS:
        label_text = normalised(raw_text(before))
        if is_label(label_text, str(before.tag)) and len(label_text) <= MAX_LABEL:
            yield f"[preceding-sibling::*[1][normalize-space()={literal(label_text)}]]"
        elif names := [name for name in classes(before) if name not in classes(element)]:
            yield f"[preceding-sibling::*[1][contains(@class, {literal(names[0])})]]"
    yield f"[{position(element)}]"


def _written(paths: list[list[_Step]]) -> str:
    return " | ".join("/" + "/".join(step.text for step in steps) for steps in paths)


def _is_marked(mark: Mark, match: Match) -> bool:
    if isinstance(mark, str):
        return plain(match.text) == plain(mark)
    element = mark.element if isinstance(mark, Match) else mark
    related = match.element in lineage(element) or element in lineage(match.element)
    return related and (not isinstance(mark, Match) or plain(match.text) == plain(mark.text))


def _empties_a_record(found: list[Match], left: list[Match], rejected: Sequence[Mark]) -> bool:
    """A record that keeps a value is an element round the lost one that held a few, and now holds one."""
    before, within = (Counter(element for m in each for element in lineage(m.element)) for each in (found, left))
    keeping = {element for element, count in within.items() if count == 1 and before[element] < min(MANY, len(found))}
    lost = (m for m in found if m.element not in within and not any(_is_marked(mark, m) for mark in rejected))
    return any(keeping.isdisjoint(lineage(match.element)) for match in lost)


def _without(
    page: Page, wrapper: Wrapper, paths: list[list[_Step]], mark: Mark, kept: list[Spot], spare: Sequence[Mark] | None
) -> Wrapper:
    """Narrows `paths` by the one condition that sheds the mark and the fewest other values.

    With `spare`, these are the only values that records may lose, and no wording is excluded for good.
    """
    is_rejected, found = partial(_is_marked, mark), wrapper.matches(page)
    wrong = [match for match in found if is_rejected(match)]
    if not wrong:
        return wrapper
    needed = {spot.element for spot in kept} & {match.element for match in found}
    stray = lineage(wrong[0].element)
    best: tuple[float, _Step, str] | None = None
    for steps in paths:
        for step, element in zip(steps, stray, strict=False):
            before = step.text
            unlike = [f"[not(contains(@class, {literal(name)}))]" for name in classes(element)]
            for condition in step.spare + unlike:
                step.text = _pinned(before, condition)
                left = replace(wrapper, xpath=_written(paths)).matches(page)
                if spare is not None and _empties_a_record(found, left, spare):
                    continue
                if needed <= {match.element for match in left} and not any(map(is_rejected, left)):
                    # A position explains less than a class or a label does.
                    merit = len(left) / (2 if condition[1].isdigit() else 1)
                    if not best or merit > best[0]:
                        best = merit, step, step.text
            step.text = before
    in_list = wrapper.split and sum(match.element is wrong[0].element for match in found) > 1
    is_enough = best and (spare is not None or best[0] > len(needed) / 2 or len(found) < 2 * len(kept))
    if best and is_enough and (not in_list or best[0] > len(found) / 2):
        best[1].text = best[2]
    elif wrapper.split:
        return replace(wrapper, split=rf"{wrapper.split}|(?<!\w){re.escape(wrong[0].text)}(?!\w)")
    elif spare is None:
        for steps in paths:
            for match in wrong:
                whole = normalised(raw_text(match.element))
                steps[-1].text += f"[normalize-space()!={literal(whole)}]"
    return replace(wrapper, xpath=_written(paths))
