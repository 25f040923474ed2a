"""The XPaths that lead to one spot, from a label, a stable attribute or the root, each with its risk."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from learner.core.folding import has_digit
from learner.pages.markup import BOLD_TAGS, COLONS, HEADINGS, is_label
from learner.pages.page import Element, raw_text
from learner.pages.wrappers.spots import PageText, Spot, TextNode, common_ancestor, lineage
from learner.pages.wrappers.steps import conditions, literal, normalised, position, tag_of

MAX_ANCHOR = 40
LABEL_REACH = 3  # Text nodes between a label and its value.
ANCHOR_REACH = 6  # Levels between an anchor and its value.
# Risks. A position breaks whenever an optional sibling is missing, and then gives a neighbour's value.
PER_LEVEL, FIRST, COUNTED, FROM_ROOT, PLAIN_LABEL, PER_TEXT_BETWEEN = 0.08, 0.1, 0.5, 1.5, 0.45, 0.45


class Route(NamedTuple):
    """`anchor` is the label or condition that the path starts from."""

    xpath: str
    risk: float
    anchor: str = ""


def routes_to(spot: Spot, page: PageText) -> Iterator[Route]:
    ends = list(_text_steps(spot.node)) if spot.node else [Route("", 0.0)]
    for route in (*_from_attributes(spot.element), *_from_labels(spot, page)):
        for end in ends:
            yield Route(route.xpath + end.xpath, route.risk + end.risk, route.anchor)
    yield from _beside_labels(spot, page)


def _text_steps(node: TextNode) -> Iterator[Route]:
    texts = [(None, node.parent.text), *((child, child.tail) for child in node.parent)]
    filled = [after for after, raw in texts if normalised(raw or "")]
    place = filled.index(node.after) + 1
    if place == 1:
        yield Route("/text()[normalize-space()][1]", FIRST)
    else:
        yield Route(f"/text()[normalize-space()][{place}]", COUNTED + 0.1 * place)
        if place == len(filled):
            yield Route("/text()[normalize-space()][last()]", COUNTED)


def _from_attributes(target: Element) -> Iterator[Route]:
    path = lineage(target)
    for up, anchor in enumerate(path[: -ANCHOR_REACH - 2 : -1]):
        tests = list(conditions(anchor))
        if anchor.tag in ("h1", "title", "address", "time") or (not up and anchor.tag in ("h2", "h3")):
            tests.append(("", {"h1": 0.3, "title": 0.8}.get(str(anchor.tag), 0.9)))
        for test, risk in tests:
            for down in _descents(path[len(path) - up :]):
                yield Route(f"//{tag_of(anchor)}{test}{down.xpath}", risk + down.risk, test or tag_of(anchor))
    for down in _descents(path[1:], direct=True):
        yield Route(f"/{tag_of(path[0])}{down.xpath}", FROM_ROOT + down.risk)


def _descents(steps: list[Element], direct: bool = False) -> Iterator[Route]:
    """Ways down through `steps`: by tags, by attributes, by positions, or straight to the last."""
    if not steps:
        yield Route("", 0.0)
        return
    length = PER_LEVEL * len(steps)
    named = [min(conditions(step), key=lambda test: test[1], default=("", 0.0))[0] for step in steps]
    places = [position(step) for step in steps]
    tags = list(map(tag_of, steps))
    yield Route("".join(f"/{tag}" for tag in tags), length + 0.25)
    for tests in (named, [""] * len(steps)):
        pins = [test or (f"[{place}]" if place > 1 else "") for test, place in zip(tests, places, strict=True)]
        counted = sum(pin[1:2].isdigit() for pin in pins)
        yield Route("".join(f"/{t}{pin}" for t, pin in zip(tags, pins, strict=True)), length + 0.1 + COUNTED * counted)
    if places[-1] > 1 and next(steps[-1].itersiblings(str(steps[-1].tag)), None) is None:
        yield Route(
            "".join(f"/{t}{n}" for t, n in zip(tags[:-1], named, strict=False)) + f"/{tags[-1]}[last()]", length + 0.7
        )
    if len(steps) > 1 and not direct:
        yield Route(f"//{tags[-1]}{named[-1]}", 0.2 if named[-1] else 0.55)
        if places[-1] > 1:
            yield Route(f"//{tags[-1]}[{places[-1]}]", 0.7 + COUNTED)


def _labels_before(spot: Spot, page: PageText) -> Iterator[tuple[TextNode, Route]]:
    """Each text shortly before the spot that may be its label, with the way to the label's text node or element."""
    for between, node in enumerate(page.nodes[max(0, spot.place - LABEL_REACH) : spot.place][::-1]):
        if len(node.text) > MAX_ANCHOR or node.parent.tag == "title":
            continue
        risk = PER_TEXT_BETWEEN * between + (0 if looks_like_label(node) else PLAIN_LABEL)
        risk += 0.3 * bool(has_digit(node.text))
        test = f"[normalize-space()={literal(normalised(node.raw))}]"
        if node.after is None and not len(node.parent):
            yield node, Route(f"//{tag_of(node.parent)}{test}", risk, node.text)
        else:
            yield node, Route(f"//{tag_of(node.parent)}/text(){test}", risk + 0.05, node.text)


def _from_labels(spot: Spot, page: PageText) -> Iterator[Route]:
    """To the spot's element, from a label in an earlier sibling, an earlier cousin or the column's head."""
    target = lineage(spot.element)
    for node, label in _labels_before(spot, page):
        shared = len(lineage(common_ancestor(node.parent, spot.element)))
        source = lineage(node.parent)[shared:]
        ups = len(source) - (0 if "/text()" in label.xpath else 1)
        if shared == len(target) or ups > ANCHOR_REACH or len(target) - shared > ANCHOR_REACH:
            continue
        branch, start = target[shared], source[0] if source else node.after
        later = list(target[shared - 1] if start is None else start.itersiblings())
        if branch not in later:
            continue
        place = [each for each in later if each.tag == branch.tag].index(branch) + 1
        across = f"{label.xpath}{'/..' * ups}/following-sibling::"
        # The very next sibling, if of the right tag: where a label has no value, a later one is another's.
        across += (
            f"*[1]/self::{tag_of(branch)}" if later[0] is branch and branch.tag == "a" else f"{tag_of(branch)}[{place}]"
        )
        for down in _descents(target[shared + 1 :]):
            risk = label.risk + PER_LEVEL * ups + 0.3 * (place - 1) + down.risk / 2
            yield Route(across + down.xpath, risk, label.anchor)
    yield from _from_column_head(target)


def _from_column_head(target: list[Element]) -> Iterator[Route]:
    depth = next((at for at in range(len(target) - 1, 0, -1) if target[at].tag == "td"), 0)
    table = next(target[depth].iterancestors("table"), None)
    if not depth or table is None or (heads := next(table.iter("tr"), None)) is None or heads is target[depth - 1]:
        return
    column = target[depth - 1].index(target[depth])
    if column >= len(heads) or len(heads) != len(target[depth - 1]) or len(heads) < 2:
        return
    name = normalised(raw_text(heads[column]))
    if 0 < len(name) <= MAX_ANCHOR:
        head = f"//{tag_of(heads[column])}[normalize-space()={literal(name)}]"
        row = list(table.iter("tr")).index(target[depth - 1])
        cell = f"({head})[1]/following::tr[{row}]/*[count(({head})[1]/preceding-sibling::*) + 1]"
        for down in _descents(target[depth + 1 :]):
            yield Route(
                cell + down.xpath, (0.3 if heads[column].tag == "th" else 0.7) + 0.3 * (row - 1) + down.risk, name
            )


def _beside_labels(spot: Spot, page: PageText) -> Iterator[Route]:
    """Routes that need no path: the text after a label, or the text or element that starts with one."""
    for node, label in _labels_before(spot, page):
        if node is not page.nodes[spot.place - 1] or not (spot.node or not len(spot.element)):
            continue
        yield Route(f"{label.xpath}/following::text()[normalize-space()][1]", label.risk + 0.35, label.anchor)
        if spot.node and (spot.node.after is node.parent or spot.element is node.parent):
            yield Route(f"{label.xpath}/following-sibling::text()[1]", label.risk + 0.05, label.anchor)
    before = spot.text[: spot.start].rpartition("\n")[2]
    if words := re.search(r"[^\W\d_][^\d\n:：,;|()]{1,30}(?=[:：]\s*$)|^[^\W\d_][^\d\n]{1,30}(?=\s$)", before):
        name, tag = words[0].strip(), tag_of(spot.element)
        risk = 0.1 if before.rstrip().endswith(COLONS) else PLAIN_LABEL
        subject = f"//{tag}/text()" if spot.node else f"//{tag}"
        if spot.text.startswith(name):
            yield Route(f"{subject}[starts-with(normalize-space(), {literal(name)})]", risk, name)
        yield Route(f"{subject}[contains(., {literal(name)})]", risk + 0.3, name)


def looks_like_label(node: TextNode) -> bool:
    parent, tag = node.parent, str(node.parent.tag) if node.after is None else ""
    is_set_off = tag in BOLD_TAGS or tag in HEADINGS - {"h1"} or (parent.tail or "").lstrip().startswith(COLONS)
    return is_set_off or is_label(node.text, tag, f"{parent.get('class', '')} {parent.get('id', '')}")
