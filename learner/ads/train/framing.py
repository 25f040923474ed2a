"""Frames that the ads' confident matches teach, and every frame's certainty as the ads measure it."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from learner.ads.batch import IS_LOWER, IS_UPPER
from learner.ads.corpus_counts import ANY_FIELD, CorpusCounts, Counts, no_counts
from learner.ads.reader import Weighed
from learner.core.arrays import Flags
from learner.core.fields import Field
from learner.core.languages import BAND_NAMES, RARE
from learner.frames.induction import Induced
from learner.frames.language import Frame, Item, Operation, Subframe

SURE = 0.7
MIN_AGREED, MIN_AGREEMENT = 3, 0.7  # Ads in which a new form gives the value that is sure anyway, and their share.
MIN_BETWEEN = 2
TABLES_WORTH = 20  # So many matches in ads count as much as a frame's certainty on the tables.
BEFORE, AFTER, BETWEEN = "before number", "after number", "before mark"


def find_forms(weighed: Weighed, fields: Sequence[Field]) -> Counts:
    """Where an ad says a number twice, the sure mention labels the other: "T3" by "3 pièces", or "64G" by "64 GB"."""
    c, batch, found = weighed.candidates, weighed.candidates.batch, no_counts()
    taken = c.covered(c.plausible)
    free = np.flatnonzero(batch.is_number & ~taken)
    is_word: Flags = (batch.shape <= IS_UPPER) & ~batch.is_function & ~batch.is_number & ~taken
    # A common word agrees by chance, as "person" does with bedrooms.
    is_short_form = is_word & ((batch.band == BAND_NAMES.index(RARE)) | (batch.size <= 2))
    sure = weighed.choice.winners[weighed.choice.certainty[weighed.choice.winners] >= SURE]
    for number, field in enumerate(fields):
        rows = sure[(c.field[sure] == number) & (c.right - c.left > c.end - c.start)[sure]]
        if field.type != "number" or not len(rows):
            continue
        amounts = np.zeros(batch.ad_count, np.int64)
        amounts[c.ad[rows]] = batch.amount[c.start[rows]]
        places = free[amounts[batch.ad[free]] > 0]
        for kind, at in (
            (AFTER, places[is_short_form[places + 1]]),
            (BEFORE, places[is_short_form[places - 1] & batch.glued[places]]),
        ):
            agreed, tried = defaultdict[str, list[int]](list), Counter[str]()
            words = batch.names.of(batch.key[at + (1 if kind == AFTER else -1)])
            for word, amount, ad in set(zip(words, batch.amount[at].tolist(), batch.ad[at].tolist(), strict=True)):
                tried[word] += 1
                agreed[word] += [amount] * int(amount == amounts[ad])
            for word, same in agreed.items():
                if len(same) >= max(MIN_AGREED, MIN_AGREEMENT * tried[word]) and len(set(same)) > 1:
                    found[field.name][kind][word] = len(same)
        # A word between a count and its mark, as in "3 spacious bedrooms".
        at = free[is_word[free + 1] & batch.is_ordinary[free + 1] & ~batch.glued[free + 1] & ~batch.glued[free]]
        at = at[batch.among(frozenset(_long_marks(field)))[batch.key[at + 2]] & (batch.shape[at + 2] == IS_LOWER)]
        between = Counter(batch.names.of(batch.key[at + 1]))
        found[field.name][BETWEEN].update({word: n for word, n in between.items() if n >= MIN_BETWEEN})
    return found


def _long_marks(field: Field) -> list[str]:
    """Short ones are too often something else, and a unit stands at its number."""
    marks = (key for key, (kind, _) in field.measure_of.items() if kind == "mark" and key.isalpha())
    return sorted(key for key in marks if len(key) > 4 and not field.measures)


def count_matches(weighed: Weighed) -> Counts:
    """How often each frame matches, and how often it then gives the value that is chosen."""
    c, counts = weighed.candidates, no_counts()
    matched, agreed = np.bincount(c.form), np.bincount(c.form, weighed.agreeing())
    for number in np.flatnonzero(matched).tolist():
        if (form := c.forms[number]).certainty:
            counts[form.field.name]["matched"][form.frame] += int(matched[number])
            counts[form.field.name]["agreed"][form.frame] += int(agreed[number])
    return counts


def framed(fields: Sequence[Field], induced: Induced, corpus: CorpusCounts) -> list[Frame]:
    """The tables' frames and those from ads, each with its certainty on both."""
    frames = []
    for field in fields:
        own, counts = [frame for frame in induced.frames if frame.field == field.name], corpus.counts[field.name]
        for frame in (*own, *_from_ads(field, own, corpus)):
            agreed = counts["agreed"][frame.name] + TABLES_WORTH * frame.certainty
            certainty = agreed / (counts["matched"][frame.name] + TABLES_WORTH)
            frames.append(replace(frame, certainty=max(0.01, round(certainty, 2))))
    return frames


def _from_ads(field: Field, frames: Sequence[Frame], corpus: CorpusCounts) -> Iterator[Frame]:
    plain = (frame for frame in frames if not isinstance(frame.value, Operation))
    if field.type != "number" or not (number := next((s for f in plain for s in f.subframes if s.patterns), None)):
        return
    words = {
        kind: Subframe("word", instances=tuple(sorted(corpus.counts[field.name][kind])))
        for kind in (BEFORE, AFTER, BETWEEN)
    }
    marks = Subframe("word", instances=tuple(filter(corpus.counts[ANY_FIELD]["uses"].get, _long_marks(field))))
    forms = {
        "word N": (words[BEFORE], number),
        "N word": (number, words[AFTER]),
        "N word mark": (number, words[BETWEEN], marks),
    }
    for form, subframes in forms.items():
        if all(subframe.instances or subframe.patterns for subframe in subframes):
            value = Item(subframes.index(number) + 1)
            yield Frame(field.name, f"{field.name}: {form}, from ads", subframes, value, MIN_AGREEMENT)
