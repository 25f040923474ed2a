"""Joins the values that wrappers find on a listing page into records."""

from bisect import bisect_right
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from learner.pages.outline import text_of
from learner.pages.page import Element, Page
from learner.pages.wrappers.spots import holds, lineage
from learner.pages.wrappers.wrapper import Match, Wrapper


@dataclass
class WrappedRecord:
    link: str | None
    # By field, the text and the wrapper that found it.
    values: dict[str, tuple[str, Wrapper]] = field(default_factory=dict)

    def is_shown_in(self, text: str) -> bool:
        """Sign for sign, since "$3,500" is not the "3500" of a title."""
        ink = "".join(text.split())
        return all("".join(value.split()) in ink and holds(text, value) for value, _ in self.values.values())


def read_rows(page: Page, wrappers: Mapping[str, Sequence[Wrapper]]) -> list[WrappedRecord]:
    """A record is the largest element around one value of the fullest field, so a missing value shifts nothing."""
    found: dict[str, tuple[list[Match], Wrapper]] = {}
    for name, alternatives in wrappers.items():
        if first := next(((matches, each) for each in alternatives if (matches := each.matches(page))), None):
            found[name] = first
    if not found:
        return []
    scopes = max((_scopes(matches) for matches, _ in found.values()), key=len)
    members: dict[Element, dict[str, tuple[Match, Wrapper]]] = {scope: {} for scope in scopes}
    order = {element: place for place, element in enumerate(page.root.iter())}
    starts = [order[scope] for scope in scopes]
    for name, (matches, wrapper) in found.items():
        inside = [next((e for e in lineage(match.element) if e in members), None) for match in matches]
        is_nested = any(scope is not None for scope in inside)
        leads = order[matches[0].element] < starts[0]
        for match, scope in zip(matches, inside, strict=True):
            if not is_nested:
                # A record that is a run of siblings, such as a heading and its paragraph.
                at = bisect_right(starts, order[match.element]) - (not leads)
                scope = scopes[at] if 0 <= at < len(scopes) else None
            elif scope is None:
                # A record that lacks the fullest field.
                scope = next((e for e in lineage(match.element) if e.getparent() is scopes[0].getparent()), None)
            if scope is not None:
                members.setdefault(scope, {}).setdefault(name, (match, wrapper))
    return [
        WrappedRecord(
            _link(page, [scope, *(match.element for match, _ in values.values())]),
            {name: (match.text, wrapper) for name, (match, wrapper) in values.items()},
        )
        for scope, values in sorted(members.items(), key=lambda member: order[member[0]])
    ]


def _scopes(matches: list[Match]) -> list[Element]:
    paths = [lineage(element) for element in dict.fromkeys(match.element for match in matches)]
    values_within = Counter(element for path in paths for element in path)
    return list(dict.fromkeys(next((e for e in path if values_within[e] == 1), path[-1]) for path in paths))


def _link(page: Page, elements: list[Element]) -> str | None:
    """A link on one of the values, else the record's link with the most text."""
    scope, *holders = elements
    on_values = [a for holder in holders for a in (*holder.iterancestors("a"), *holder.iter("a"))]
    for anchors in (on_values, [] if scope is page.root else scope.iter("a")):
        if links := [(len(text_of(a)), url) for a in anchors if (url := page.link(a.get("href")))]:
            return max(links, key=lambda link: link[0])[1]
    return None
