"""The brand, model and year in a listing's titles, for a site that has no cells for them."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence

from learner.core.fields import Cells
from learner.core.folding import fold
from learner.core.languages import BANDS, spoken
from learner.core.locales import ENGLISH
from learner.read.column import is_common_word

BRAND, MODEL, YEAR = "brand", "model", "year"
MIN_TITLES = 8
BRANDED, DATED = 0.4, 0.3  # The share of titles that open as another does, and that hold a year.
MODEL_WORDS = 2
_YEAR = re.compile(r"\b(?:19|20)\d\d\b")
_OPENING = re.compile(r"\W*((?:[^\W_][\w.+-]*(?: +|$|(?=\W)))+)").match


def cells_in_titles(titles: Sequence[str]) -> list[Cells]:
    """For each title, what it says in the usual order of a product's name. Nothing, if the titles name no products."""
    openings = [found[1].split() if (found := _OPENING(_YEAR.sub("", title))) else [] for title in titles]
    # A word that other titles have in lower case is no name.
    lower = Counter(word for title in titles for word in title.split()[1:] if word.islower())
    first_words = Counter(words[0].lower() for words in openings if words)
    openings = [
        words if words[1:] and _may_be_brand(words[0]) and 2 * lower[key := words[0].lower()] < first_words[key] else []
        for words in openings
    ]
    names = Counter(name[0] for name in {tuple(map(fold, words[:3])) for words in openings if words})
    seconds: dict[str, Counter[str]] = defaultdict(Counter)
    thirds: dict[str, set[str]] = defaultdict(set)
    for first, second, *rest in filter(None, openings):
        seconds[fold(first)][fold(second)] += 1
        thirds[fold(first)].update(map(fold, rest[:1]))
    shared = sum(following.total() for first, following in seconds.items() if names[first] > 1)
    # An ordinary word that opens every title, as "Hotel" may, says what the things are.
    is_their_kind = len(seconds) == 1 and is_common_word(next(iter(seconds)))
    if len(titles) < MIN_TITLES or shared < BRANDED * len(titles) or is_their_kind:
        return [{} for _ in titles]
    years = [_YEAR.search(title) for title in titles]
    is_dated = sum(map(bool, years)) >= DATED * len(titles)
    # "Santa" is never without "Cruz", and several names follow the two. After "Samsung Galaxy" come codes.
    half_names = {
        first
        for first, later in thirds.items()
        if len(seconds[first]) == 1 and sum(map(str.isalpha, later)) > max(1, len(later) / 2)
    }
    rows = []
    for words, year in zip(openings, years, strict=True):
        row = {YEAR: year[0]} if year and is_dated else {}
        if words:
            size = 2 if fold(words[0]) in half_names and words[2:] else 1
            row |= {BRAND: " ".join(words[:size]), MODEL: " ".join(words[size : size + MODEL_WORDS])}
        rows.append(row)
    return rows


def _may_be_brand(word: str) -> bool:
    return word[0].isupper() and not spoken(ENGLISH).is_among(BANDS["top 300"], fold(word))
