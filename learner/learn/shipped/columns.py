"""Fits the weights by which a column is taken for a field."""

import re
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from learner.core.fields import MEASURES, UPPER_END, Cells, Source, Unit
from learner.core.folding import words_of
from learner.core.locales import Locale
from learner.core.weights import Rivals, Weights
from learner.kb.folder import KnowledgeBase
from learner.learn.shipped.listings import LabelledListing
from learner.pages.listing.cards import STRUCK, TITLE
from learner.pages.listing.data_plan import DataPlan
from learner.pages.listing.record import PHOTO, UNSEEN
from learner.pages.listing.records import find_records
from learner.pages.locale import locale_of
from learner.read.column import columns_of
from learner.read.column_fits import Fit, fits_of
from learner.read.columns import GROUP
from learner.read.reader import settled

DEVIATION = 1.0
RIGHT, WRONG = 0.85, 0.5  # Shares of a column's values. One between the two teaches nothing.
MIN_KEYS = 8
EXTRA_WORDS = 4
NEAR_BEST = 0.9  # Of the most labels that any column gives, what a right one must.

Labels = Mapping[str, Any]


def fit_columns(choices: Sequence[Rivals]) -> Weights:
    return Weights.fit(GROUP, choices, DEVIATION)


def column_choices(listing: LabelledListing, kb: KnowledgeBase) -> Iterator[Rivals]:
    """For each labelled field, its columns: on the page, on sites that tell less, and on one that lacks the field."""
    records = [record for record in find_records(listing.page, data=DataPlan(), is_listing=True) if record.cells]
    labelled = [(record.cells | record.data, found) for record in records if (found := listing.labels_of(record))]
    if 2 * len(labelled) <= len(records):
        return
    rows, labels = zip(*labelled, strict=True)
    locale = locale_of(listing.page, " ".join(record.text for record in records))
    fields = [each.in_languages(locale.languages) for each in kb.fields if not each.lower_end]
    for variant in (rows, *_poorer(rows)):
        for name, fits in fits_of(fields, columns_of(variant), kb.model.knowledge, locale, Source.CARD).items():
            if any(name in each for each in labels) and (rivals := _rivals(name, fits, variant, labels, locale)):
                yield rivals
                if (
                    variant is rows
                    and name not in ("title", "image")
                    and (wrong := [each for each in rivals if not each[1]])
                ):
                    yield wrong


def _poorer(rows: Sequence[Cells]) -> Iterator[list[Cells]]:
    """The cards with class names that say nothing, and their data alone, as an API would give it."""
    numbers = {name: f"cell {n}" for n, name in enumerate(dict.fromkeys(name for row in rows for name in row))}
    numbers |= {name: name for name in numbers if name in (TITLE, PHOTO) or STRUCK in name}
    yield [{numbers[n]: text for n, text in row.items() if n == PHOTO or not n.startswith(UNSEEN)} for row in rows]
    data = [
        {n.removeprefix(UNSEEN): text for n, text in row.items() if n.startswith(UNSEEN) and " " not in n}
        for row in rows
    ]
    if len(data[0]) > MIN_KEYS:
        yield data


def _rivals(name: str, fits: list[Fit], rows: Sequence[Cells], labels: Sequence[Labels], locale: Locale) -> Rivals:
    """A missing label says only that the card is silent, so its data may still be right. Not so for money."""
    if all(each.get(name) is None for each in labels):
        is_card = TITLE in rows[0]
        return [(fit.features, False) for fit in fits if (is_card and not fit.column.is_unseen) or fit.field.currency]
    tallies = {}
    for fit in fits:
        pairs = ((fit.reader(row.get(fit.column.header, "")), each) for row, each in zip(rows, labels, strict=True))
        verdicts = [
            _worth(name, settled(unit, str(locale)) if fit.field.currency else unit, each)
            for unit, each in pairs
            if unit and (each.get(name) is not None or fit.field.currency)
        ]
        tallies[fit] = sum(score > 0 for score in verdicts), len(verdicts), sum(verdicts)
    best = max((worth for right, given, worth in tallies.values() if right >= RIGHT * given), default=0)
    if name == "image" and not best:  # The labels know a picture only by its addresses on the card.
        return []
    return [
        (fit.features, is_best)
        for fit, (right, given, worth) in tallies.items()
        if (is_best := right >= max(1, RIGHT * given) and worth >= NEAR_BEST * best)
        or right < WRONG * given
        or (
            best
            and worth < NEAR_BEST * best
            and fit.column.coverage > WRONG
            and fit.field.type == "number"
            and right == given > 0
        )
    ]


def _worth(name: str, unit: Unit, labels: Labels) -> float:
    """1 for the label's value, and less without the label's unit or the upper end of its range."""
    wanted = labels.get(name)
    if not isinstance(wanted, str):
        if wanted is None or isinstance(unit.value, str) or abs(unit.value - wanted) >= 1:
            return 0
        lacking = [labels.get(f"{name}_{kind}") not in (None, unit.measures.get(kind)) for kind in MEASURES]
        is_half = labels.get(name + UPPER_END) not in (None, wanted) and len(re.findall(r"\d[\d\s.,]*", unit.text)) < 2
        return WRONG if any(lacking) or is_half else 1
    if name == "image":
        return str(unit.value).partition("?")[0] in {each.partition("?")[0] for each in labels["images"]}
    given, stated = set(words_of(str(unit.value))), set(words_of(wanted))
    shared, extra = len(given & stated), len(given ^ stated)
    # A cell may add a district to the label's town, or leave it out, but is no paragraph that mentions it.
    return bool(shared) and not (given - stated and stated - given) and extra <= shared + EXTRA_WORDS
