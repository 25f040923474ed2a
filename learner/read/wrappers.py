"""Settles which wrappers read a site's pages: taught, remembered, repaired or transferred."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from learner.core.fields import Field
from learner.core.hashing import digest
from learner.kb.taught_sites import DETAIL, Taught, TaughtSites, Wrappers, lessons
from learner.pages.page import Page
from learner.pages.shapes import ALIKE, likeness, shape_of
from learner.pages.wrappers.profiles import Profile
from learner.pages.wrappers.repair import EMPTY, Stored, faults, from_stored, listing_faults, listing_from_stored
from learner.pages.wrappers.slots import Survey
from learner.pages.wrappers.spots import PageText
from learner.pages.wrappers.transfer import Sought, find_fields
from learner.pages.wrappers.wrapper import Wrapper, first_value

SURVEYED_PAGES = 12
# By field: a digest of the taught wrappers, and any repaired ones that replace them.
Repairs = dict[str, dict[str, Any]]


@dataclass
class CheckedWrappers:
    wrappers: Wrappers = field(default_factory=dict)
    repairs: Repairs = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)
    failures: list[str] = field(default_factory=list)
    # The fields whose stored values these same wrappers read. Older values may be the very mistakes that
    # a wrapper was taught to mend.
    proven: frozenset[str] = frozenset()

    @classmethod
    def recalled(cls, taught: Taught, fields: Sequence[Field], repairs: Repairs) -> "CheckedWrappers":
        """The taught wrappers of `fields`, with the repairs that still apply to them."""
        own = {each.name: taught.wrappers[each.name] for each in fields if each.name in taught.wrappers}
        marks = {name: digest([wrapper.as_table() for wrapper in wrappers]) for name, wrappers in own.items()}
        valid = {name: known for name, known in repairs.items() if known["taught"] == marks.get(name)}
        repairs = {name: {"taught": mark, "repaired": []} for name, mark in marks.items()} | valid
        wrappers = {name: [Wrapper(**table) for table in repairs[name]["repaired"]] or own[name] for name in own}
        return cls(wrappers, repairs, proven=frozenset(valid))

    def evidence(self, record: Mapping[str, str]) -> dict[str, str]:
        return {name: text for name, text in record.items() if name in self.proven}

    def mend(self, name: str, fault: str, repaired: list[Wrapper] | None) -> None:
        """A wrapper that finds nothing may stay, since later pages may have the value; a wrong one may not."""
        if repaired:
            self.wrappers[name] = repaired
            self.repairs[name] = self.repairs[name] | {"repaired": [wrapper.as_table() for wrapper in repaired]}
            self.notes.append(f"the wrapper of {name} {fault}; repaired as {repaired[0].xpath}")
            return
        if fault != EMPTY:
            del self.wrappers[name]
        self.failures.append(f"the wrapper of {name} {fault}, and cannot be repaired: label a new page")


def taught_for(sites: TaughtSites, site: str, kind: str, page: Page) -> Taught | None:
    """The site's own lesson, else that of a site with the same template, as a subdomain or saved pages have."""
    own = lessons(sites, kind, site)
    if len(own) == 1 or not (known := own or lessons(sites, kind)):
        return next(iter(own), None)
    shape = shape_of(page)
    for taught in sorted(known, key=lambda taught: -likeness(shape, taught.shape)):
        if own:
            return taught
        if likeness(shape, taught.shape) < ALIKE:
            break
        if fits(taught, page):
            return taught
    return None


def fits(taught: Taught, page: Page) -> bool:
    """Whether the page has a plausible value for most of the fields."""
    values = ((name, first_value(wrappers, page)) for name, wrappers in taught.wrappers.items())
    plausible = (taught.profiles.get(name, Profile([])).likeness.admits(value[0]) for name, value in values if value)
    return 2 * sum(plausible) > len(taught.wrappers)


def check_details(
    sites: TaughtSites,
    fields: Sequence[Field],
    pages: Sequence[Page],
    outcome: CheckedWrappers,
    taught: Taught,
    stored: Stored,
) -> None:
    """Repairs or drops each wrapper that the pages show broken."""
    if not (broken := faults(outcome.wrappers, taught.profiles, pages, stored)):
        return
    texts = [PageText(page) for page in pages[:SURVEYED_PAGES]]
    mended = {name: found for name in broken if (found := from_stored(name, texts, stored))}
    if broken.keys() - mended.keys():
        # Every field competes, so that a broken one cannot take a healthy one's place.
        guessed = find_fields(
            Survey(texts), _sought(sites, [each for each in fields if each.name in outcome.wrappers]), taught.profiles
        )
        guessed = {name: found for name, found in guessed.items() if name in broken and name not in mended}
        still = faults(guessed, taught.profiles, pages, stored)
        mended |= {name: found for name, found in guessed.items() if name not in still}
    for name, fault in broken.items():
        outcome.mend(name, fault, mended.get(name))


def check_listing(page: Page, links: Sequence[str], outcome: CheckedWrappers, taught: Taught, stored: Stored) -> None:
    """The same for a page that lists records with these links."""
    by_link = dict(zip(links, stored, strict=False))
    for name, fault in listing_faults(outcome.wrappers, taught.profiles, page, by_link).items():
        outcome.mend(name, fault, listing_from_stored(name, page, by_link))


def transferred(sites: TaughtSites, fields: Sequence[Field], pages: Sequence[Page]) -> Wrappers:
    """For a site that nobody has labelled."""
    sought = _sought(sites, fields)
    return find_fields(Survey([PageText(page) for page in pages[:SURVEYED_PAGES]]), sought) if sought else {}


def _sought(sites: TaughtSites, fields: Sequence[Field]) -> dict[str, Sought]:
    return {
        each.name: Sought([each.name, *each.headers], profiles)
        for each in fields
        if (profiles := [t.profiles[each.name] for t in lessons(sites, DETAIL) if each.name in t.profiles])
    }
