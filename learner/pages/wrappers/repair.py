"""Notices that a redesign has broken wrappers, and finds the stored values again."""

from collections import Counter
from collections.abc import Mapping, Sequence
from functools import cache

from learner.core.folding import plain
from learner.pages.page import Page
from learner.pages.wrappers.induction import Example, induce
from learner.pages.wrappers.profiles import Likeness, Profile
from learner.pages.wrappers.repeated import generalise
from learner.pages.wrappers.rows import read_rows
from learner.pages.wrappers.spots import PageText
from learner.pages.wrappers.wrapper import Wrapper, first_value

# A field that every example stated may still be optional, so a few pages without it prove nothing.
TELLING_PAGES = 8
MAX_MARKS = 5
EMPTY, UNLIKE, MOVED = "finds nothing", "gives another kind of value", "no longer gives the stored values"
STUCK = "gives the same text on most pages"
# For each page, the texts that its record was last read from, by field.
Stored = Sequence[Mapping[str, str]]


def faults(
    wrappers: Mapping[str, Sequence[Wrapper]], profiles: Mapping[str, Profile], pages: Sequence[Page], stored: Stored
) -> dict[str, str]:
    """What is wrong with each broken wrapper."""
    found: dict[str, str] = {}
    empty = []
    for name, alternatives in wrappers.items():
        profile = profiles.get(name) or Profile([])
        readings = (first_value(alternatives, page) for page in pages)
        if not any(stored):
            # One good value settles it, which spares reading the sample twice.
            first = next(filter(None, readings), None)
            if first and profile.likeness.admits(first[0]):
                continue
            values = [first, *readings]
        else:
            values = list(readings)
        texts = [value[0] for value in values if value]
        if not texts:
            empty += [name] if profile.stated > 0.5 or any(name in record for record in stored) else []
        elif len(texts) > 1 and not profile.likeness.admits_most(texts):
            found[name] = UNLIKE
        elif any(stored) and _has_moved(name, values, pages, stored):
            found[name] = MOVED
    is_redesigned = bool(found) or 2 * len(empty) >= len(wrappers)
    for name in empty:
        was_stored = sum(name in record for record in stored) > 1
        if is_redesigned or was_stored or (len(pages) >= TELLING_PAGES and profiles.get(name, Profile([])).stated == 1):
            found[name] = EMPTY
    for name in wrappers.keys() - found.keys() if found else ():
        if name in profiles and _is_stuck(name, wrappers[name], profiles[name], pages, stored):
            found[name] = STUCK
    return found


def _is_stuck(name: str, wrappers: Sequence[Wrapper], profile: Profile, pages: Sequence[Page], stored: Stored) -> bool:
    """Whether a field that varied on the taught pages now has one new text, such as that of a button."""
    texts = Counter(value[0] for page in pages if (value := first_value(wrappers, page)))
    known = {*profile.values, *(record.get(name) for record in stored)}
    is_constant = (count > max(2, texts.total() / 2) and text not in known for text, count in texts.items())
    return len(profile.values) > 1 and profile.variety > 0 and any(is_constant)


def _has_moved(name: str, values: Sequence[tuple[str, Wrapper] | None], pages: Sequence[Page], stored: Stored) -> bool:
    """A changed price is no fault, even beside the old one. Another field's value, or other words, are."""
    known = [
        (value, page, old) for value, page, old in zip(values, pages, stored, strict=True) if value and name in old
    ]
    moved, text_of_page = 0, cache(PageText)
    for (text, wrapper), page, old in known:
        if plain(text) == plain(old[name]) or plain(old[name]) in plain(text):
            continue
        is_anothers = plain(text) in map(plain, old.values())
        may_be_edit = wrapper.has_label or (Likeness([old[name]]).numeric and not wrapper.counts)
        moved += is_anothers or (not may_be_edit and bool(text_of_page(page).find(old[name], limit=1)))
    return moved > max(1, len(known) / 2)


def from_stored(name: str, pages: Sequence[PageText], stored: Stored) -> list[Wrapper]:
    """Wrappers for where the stored values stand now, if most pages agree. A value since edited is left out."""
    known = [(page, old[name]) for page, old in zip(pages, stored, strict=False) if name in old]
    examples = [Example(page, [text]) for page, text in known if page.find(text)]
    wrappers = induce(examples, name) if len(examples) >= max(2, len(known) / 2) else []
    readings = ((first_value(wrappers, example.page.page), example.values[0]) for example in examples)
    right = sum(value is not None and plain(value[0]) == plain(text) for value, text in readings)
    return wrappers if 2 * right > len(known) else []


def listing_faults(
    wrappers: Mapping[str, Sequence[Wrapper]],
    profiles: Mapping[str, Profile],
    page: Page,
    stored: Mapping[str, Mapping[str, str]],
) -> dict[str, str]:
    """What is wrong with each broken wrapper of a listing page. `stored` is by the records' links."""
    rows, found = read_rows(page, wrappers), {}
    olds = [stored.get(row.link or "", {}) for row in rows]
    for name in wrappers:
        values = [row.values.get(name) for row in rows]
        texts = [value[0] for value in values if value]
        if not texts:
            if not rows or sum(name in old for old in stored.values()) > 1:
                found[name] = EMPTY
        elif name in profiles and not profiles[name].likeness.admits_most(texts):
            found[name] = UNLIKE
        elif _has_moved(name, values, [page] * len(rows), olds):
            found[name] = MOVED
    return found


def listing_from_stored(name: str, page: Page, stored: Mapping[str, Mapping[str, str]]) -> list[Wrapper]:
    """A wrapper that gives most of the page's records their stored value again."""
    known, text = {link: old[name] for link, old in stored.items() if name in old}, PageText(page)
    marks = [value for value in dict.fromkeys(known.values()) if text.find(value, limit=1)]
    if len(marks) < 2:
        return []
    wrapper = generalise(page, marks[:MAX_MARKS], lists=False)
    rows = read_rows(page, {name: [wrapper]})
    right = sum(plain(row.values[name][0]) == plain(known.get(row.link or "", "")) for row in rows if row.values)
    return [wrapper] if 2 * right > len(known) else []
