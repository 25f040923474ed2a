"""Fits the weights by which a repetition is taken for a page's list, and a link for a record's own."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import NamedTuple

from learner.core.weights import Rivals, Weights
from learner.learn.shipped.listings import LabelledListing
from learner.pages.listing import features, links
from learner.pages.listing.main_list import FEW, weighed
from learner.pages.listing.outline import ListOutline, Region
from learner.pages.listing.repetitions import candidates_in
from learner.pages.listing.surroundings import Surroundings

DEVIATION = 2.0
RIGHT, WRONG = 0.8, 0.3  # Shares of the page's ads that a candidate leads to.
# Rules say whether a page has a list or a link at all, so these models only rank: "none" must never win.
ALWAYS = {"always": 10.0}
IN_PLAIN_TEXT = {"linked or headed": 0.0, "links with ids": 0.0, "mostly links": 0.0, "rich": 1 / features.RICH}


class ListChoices(NamedTuple):
    lists: list[Rivals]
    links: Rivals


def fit_lists(choices: Sequence[ListChoices]) -> tuple[Weights, Weights]:
    """Those of lists, and those of links."""
    return _ranking(features.GROUP, (r for each in choices for r in each.lists)), _ranking(
        links.GROUP, (c.links for c in choices)
    )


def _ranking(group: str, choices: Iterable[Rivals]) -> Weights:
    decided = [[({**each} | ALWAYS, is_right) for each, is_right in rivals] for rivals in choices]
    weights = Weights.fit(group, [each for each in decided if {right for _, right in each} == {True, False}], DEVIATION)
    del weights[group]["always"]
    return weights


def list_choices(listing: LabelledListing) -> ListChoices:
    outline = ListOutline(listing.page.body)
    around, lists, short, best = Surroundings(outline), [], [], list[Region]()

    def ads_at(hrefs: Iterable[str]) -> int:
        return len({id(found) for href in hrefs if (found := listing.labels_at(listing.page.link(href)))})

    for _, candidate in weighed(outline, candidates_in(outline, singles=False)) if listing.by_link else ():
        seen = features.ListFeatures(around, candidate)
        reached = [ads_at(outline.hrefs_in(block)) for block in candidate.blocks]
        if not seen.read_as_records():
            continue
        if reached.count(1) >= RIGHT * max(len(reached), len(listing.records)):
            lists.append((seen.features(), True))
            short.append((features.ListFeatures(around, replace(candidate, blocks=seen.blocks[:FEW])).features(), True))
            best = best or seen.blocks
        elif sum(reached) < WRONG * len(listing.records):
            lists.append((seen.features(), False))
    roles = [(role, ads_at(role.hrefs.values()) / len(best)) for role in links.roles_in(outline, best)]
    told = [
        (links.link_features(role, len(best)), share >= RIGHT) for role, share in roles if not WRONG < share < RIGHT
    ]
    # The same menus may stand beside the few ads of a narrower search, or beside ads in plain text.
    wrong = [each for each in lists if not each[1]]
    plain = [({**each, **IN_PLAIN_TEXT}, True) for each, right in lists if right]
    return ListChoices([lists, short + wrong, plain + wrong], told)
