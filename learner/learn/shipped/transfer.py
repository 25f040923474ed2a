"""Fits the weights by which a field is found on a site that nobody has labelled."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from math import inf
from pathlib import Path
from typing import NamedTuple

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
DEVIATION = 1.0  # The best of 1, 2, 4 and 8 with each domain left out in turn.
LACKING = 0.2  # The corpus's sites state every field. Of others, this share is taken to lack one.
RIGHT = 0.7  # The share of a field's labels that a slot must hold.


@dataclass
class _LabelledSite:
    pages: list[Document]
    survey: Survey
    profiles: dict[str, Profile]


class _Search(NamedTuple):
    rivals: Rivals
    is_stated: bool
    # The slots that do not even hold the value among other text: all that a site without the field would have.
    others: Rivals


def searches_by_domain(corpus: Corpus) -> dict[str, list[_Search]]:
    """A folder holds the labelled sites of one domain. Each is searched for what each other one taught, and all did."""
    domains: dict[str, list[_LabelledSite]] = {}
    for path in corpus.files("series/*/*.jsonl*", "common/weights/transfer.tsv"):
        domains.setdefault(path.parent.name, []).append(_site(path))
    return {domain: list(_searches(sites)) for domain, sites in domains.items() if len(sites) > 1}


def fit_transfer(by_domain: Mapping[str, list[_Search]], without: str | None = None) -> Weights:
    searches = [search for domain, own in by_domain.items() if domain != without for search in own if search.rivals]
    # A value that is only a part of some text has no slot, which says nothing against the others.
    telling = [rivals for rivals, is_stated, _ in searches if any(right for _, right in rivals) or not is_stated]
    weights = Weights.fit(GROUP, telling, DEVIATION)
    weights.add(GROUP, "bias", "", -_best_threshold(weights, searches))
    return weights


def _best_threshold(weights: Weights, searches: list[_Search]) -> float:
    """The score from which taking each search's best slot gives the highest F1."""

    def best(rivals: Rivals) -> tuple[float, bool]:
        return max(((weights.score(GROUP, features), right) for features, right in rivals), default=(-inf, False))

    found, lacking = [best(each.rivals) for each in searches], [best(each.others)[0] for each in searches]
    stated = sum(each.is_stated for each in searches)

    def f1(threshold: float) -> float:
        taken = [right for score, right in found if score >= threshold]
        invented = LACKING * sum(score >= threshold for score in lacking)
        return 2 * sum(taken) / (len(taken) + invented + stated)

    return max((tenths / 10 for tenths in range(-100, 101)), key=f1)


def _site(path: Path) -> _LabelledSite:
    pages = list(read_documents([path]))[:SURVEYED_PAGES]
    texts = [PageText(Page(page.html or "", page.url)) for page in pages]
    taught, profiles = Survey(texts[:TAUGHT_PAGES]), {}
    for name in sorted({name for page in pages for name in page.fields}):
        labels = {at: page.fields[name] for at, page in enumerate(pages[:TAUGHT_PAGES]) if name in page.fields}
        if stated := {at: str(label) for at, label in labels.items() if label is not None}:
            profiles[name] = profile_of(taught, stated, len(stated) / len(labels))
    return _LabelledSite(pages, Survey(texts), profiles)


def _searches(sites: list[_LabelledSite]) -> Iterator[_Search]:
    for site in sites:
        rest, slots = [other for other in sites if other is not site], candidates(site.survey)
        for teachers in [[other] for other in rest] + [rest] * (len(rest) > 1):
            for name in sorted({name for other in teachers for name in other.profiles}):
                if not any(name in page.fields for page in site.pages):
                    continue
                sought = Sought([name], [other.profiles[name] for other in teachers if name in other.profiles])
                rivals = [(sought.features(slot), _holds(slot, site.pages, name)) for slot in slots]
                others = [each for each, slot in zip(rivals, slots, strict=True) if not _shows(slot, site.pages, name)]
                yield _Search(rivals, name in site.profiles, others)


def _holds(slot: Slot, pages: list[Document], name: str) -> bool:
    stated = sum(page.fields.get(name) is not None for page in pages)
    right = sum(plain(cell.text) in pages[cell.page].accepted(name) for cell in slot.cells)
    return right >= RIGHT * stated > 0


def _shows(slot: Slot, pages: list[Document], name: str) -> bool:
    return any(key in plain(cell.text) for cell in slot.cells for key in pages[cell.page].accepted(name))
