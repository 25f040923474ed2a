"""Fits all the weights by which a listing page is read, each on what those before it find."""

from collections.abc import Iterator
from functools import cache
from pathlib import Path

from learner.core.weights import Weights
from learner.kb.folder import KnowledgeBase
from learner.learn.shipped.columns import column_choices, fit_columns
from learner.learn.shipped.corpus import Corpus
from learner.learn.shipped.listings import labelled_listings
from learner.learn.shipped.lists import fit_lists, list_choices


def listing_weights(corpus: Corpus, kb: Path) -> Iterator[tuple[str, Weights]]:
    """By name. Columns are told by the bases' values too, so these are built first."""
    choices = [list_choices(each) for each in labelled_listings(corpus, "common/weights/lists.tsv")]
    yield from zip(("lists", "links"), fit_lists(choices), strict=True)
    base = cache(lambda domain: KnowledgeBase(kb / domain, samples=False))
    listings = labelled_listings(corpus, "common/weights/columns.tsv")
    yield "columns", fit_columns([rivals for each in listings for rivals in column_choices(each, base(each.domain))])
