"""Fits the weights by which a field is found on a site that nobody has labelled."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path

from learner.core.folding import plain
from learner.core.weights import Rivals, Weights
from learner.inputs.documents import Document
from learner.inputs.files import read_documents
from learner.learn.shipped.corpus import Corpus
from learner.pages.page import Page
from learner.pages.wrappers.profiles import Profile, profile_of
from learner.pages.wrappers.slots import Slot, Survey
from learner.pages.wrappers.spots import PageText
from learner.pages.wrappers.transfer import GROUP, Sought, candidates
from learner.read.wrappers import SURVEYED_PAGES

TAUGHT_PAGES = 10
DEVIATION = 2.0
RIGHT = 0.7  # The share of a field's labels that a slot must hold.


@dataclass
class _LabelledSite:
    pages: list[Document]
    survey: Survey
    profiles: dict[str, Profile]


def choices_by_domain(corpus: Corpus) -> dict[str, list[Rivals]]:
    """A folder holds the labelled sites of one domain. Each is searched for what each other one taught, and all did."""
    domains: dict[str, list[_LabelledSite]] = {}
    for path in corpus.files("series/*/*.jsonl*", "common/weights/transfer.tsv"):
        domains.setdefault(path.parent.name, []).append(_site(path))
    return {domain: list(_choices(sites)) for domain, sites in domains.items() if len(sites) > 1}


def fit_transfer(choices: Mapping[str, list[Rivals]], without: str | None = None) -> Weights:
    return Weights.fit(GROUP, [each for domain, own in choices.items() if domain != without for each in own], DEVIATION)


def _site(path: Path) -> _LabelledSite:
    pages = list(read_documents([path]))[:SURVEYED_PAGES]
    texts = [PageText(Page(page.html or "", page.url)) for page in pages]
    taught, profiles = Survey(texts[:TAUGHT_PAGES]), {}
    for name in sorted({name for page in pages for name in page.fields}):
        labels = {at: page.fields[name] for at, page in enumerate(pages[:TAUGHT_PAGES]) if name in page.fields}
        if stated := {at: str(label) for at, label in labels.items() if label is not None}:
            profiles[name] = profile_of(taught, stated, len(stated) / len(labels))
    return _LabelledSite(pages, Survey(texts), profiles)


def _choices(sites: list[_LabelledSite]) -> Iterator[Rivals]:
    for site in sites:
        others, slots = [other for other in sites if other is not site], candidates(site.survey)
        for teachers in [[other] for other in others] + [others] * (len(others) > 1):
            for name in sorted({name for other in teachers for name in other.profiles}):
                if not any(name in page.fields for page in site.pages):
                    continue
                sought = Sought([name], [other.profiles[name] for other in teachers if name in other.profiles])
                rivals = [(sought.features(slot), _holds(slot, site.pages, name)) for slot in slots]
                # A value that is only a part of some text has no slot, which says nothing about the others.
                if any(right for _, right in rivals) or name not in site.profiles:
                    yield rivals
                    # As on a site that lacks the field.
                    yield [(features, False) for features, _ in _without_it(rivals, slots, site.pages, name)]


def _holds(slot: Slot, pages: list[Document], name: str) -> bool:
    stated = sum(page.fields.get(name) is not None for page in pages)
    right = sum(plain(cell.text) in pages[cell.page].accepted(name) for cell in slot.cells)
    return right >= RIGHT * stated > 0


def _without_it(rivals: Rivals, slots: list[Slot], pages: list[Document], name: str) -> Rivals:
    def shows_it(slot: Slot) -> bool:
        return any(key in plain(cell.text) for cell in slot.cells for key in pages[cell.page].accepted(name))

    return [rival for rival, slot in zip(rivals, slots, strict=True) if not shows_it(slot)]
