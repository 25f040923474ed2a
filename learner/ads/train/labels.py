"""What labelled ads teach: where their values stand, and how much each feature is worth."""

from collections import Counter
from collections.abc import Collection, Iterator, Mapping, Sequence
from functools import partial

import numpy as np

from learner.ads.candidates import Candidates
from learner.ads.corpus_counts import ANY_FIELD, CorpusCounts, Counts, no_counts
from learner.ads.features import FEATURES
from learner.ads.forms import FORM_FEATURES
from learner.ads.open_ended import MAX_TOKENS, edge_views, unwrap
from learner.ads.reader import TextReader
from learner.ads.span_features import SPAN_FEATURES, SPAN_WINDOWS
from learner.ads.train.fitting import fit
from learner.ads.train.labelled import Labelled
from learner.core.arrays import Flags
from learner.core.fields import Field
from learner.core.folding import plain
from learner.core.numbers import Value
from learner.core.tokens import Token, key_of, tokenise
from learner.core.weights import Weights

# How far labels may move a weight from its prior. Features with few outcomes are seen often, and move furthest.
DEVIATIONS = dict.fromkeys((*FEATURES, *FORM_FEATURES), 0.5) | {"frame": 0.7}
# Open-ended fields have no prior worth keeping.
OPEN_ENDED_DEVIATIONS = (
    dict.fromkeys((*SPAN_FEATURES, "words", "kind"), 1.1) | dict.fromkeys(SPAN_WINDOWS, 0.65) | {"frame": 2.0}
)
FEW_LABELS, MANY_LABELS = 10, 50  # To outweigh a table of mostly one-off values, and any table.


def open_ended_fields(
    fields: Sequence[Field], ads: Sequence[Labelled], listed: Mapping[str, Mapping[str, int]], base: CorpusCounts
) -> list[Field]:
    """The labelled name fields that no list can cover."""

    def is_open_ended(field: Field) -> bool:
        answers = [answer for ad in ads if (answer := ad.answers.get(field.name))]
        counts = listed.get(field.name, {})
        unknown = sum(all(key_of(str(value)) not in counts for value in answer) for answer in answers)
        # A few corrections are mostly of unknown names, and must not cost a field its list.
        one_off = sum(count == 1 for count in counts.values()) > sum(counts.values()) / 2
        enough = 1 if not counts else FEW_LABELS if one_off else MANY_LABELS
        return base.is_open_ended(field) or (len(answers) >= enough and 2 * unknown > len(answers))

    return [field for field in fields if field.is_open and is_open_ended(field)]


def count_edges(ads: Sequence[Labelled], fields: Sequence[Field]) -> Counts:
    """The words and classes at the edges of each labelled value, beside their counts in the texts as a whole."""
    counts = no_counts()
    for ad in ads if fields else ():
        tokens = tokenise(unwrap(ad.text))
        words, gaps = edge_views(tokens)
        counts[ANY_FIELD]["labelled"].update(words)
        counts[ANY_FIELD]["gaps"].update(gaps)
        for field in fields:
            for start, end in [span for value in ad.answers.get(field.name, ()) for span in _places(tokens, value)]:
                edges = {"start": gaps[start], "opens": words[start - 1], "first": words[start]}
                edges |= {"end": gaps[end], "last": words[end - 1], "closes": words[end], "length": str(end - start)}
                counts[field.name]["inner"].update(gaps[start + 1 : end])
                for kind, key in edges.items():
                    counts[field.name][kind][key] += 1
    return counts


def _places(tokens: list[Token], value: Value) -> Iterator[tuple[int, int]]:
    wanted, keys = plain(value), [plain(token.key) for token in tokens]
    signed = not str(value)[:1].isalnum()
    for start in (at for at, key in enumerate(keys) if key and wanted.startswith(key)):
        spelled = ""
        for end in range(start + 1, min(len(keys), start + MAX_TOKENS) + 1):
            spelled += keys[end - 1]
            if spelled == wanted:
                yield start - (signed and start > 0 and tokens[start - 1].text == str(value)[0]), end
            if len(spelled) >= len(wanted):
                break


def fit_labels(ads: Sequence[Labelled], reader: TextReader, listed: Mapping[str, Collection[str]]) -> Weights:
    """What to add to the reader's weights. `listed` holds the keys that are known without these labels."""
    taught_by = Counter(entry for ad in ads for entry in _entries(ad))
    # A value that only one ad taught would not be in the list when a new ad comes.
    lone = {(name, key) for (name, key), count in taught_by.items() if count == 1 and key not in listed.get(name, ())}
    weighed = reader.weigh([ad.text for ad in ads], [_entries(ad) & lone for ad in ads])
    c, fields = weighed.candidates, reader.proposer.fields
    asked, right = judged(ads, c, fields)
    fit_on = partial(fit, fields, c, weighed.observations, right=right, scores=weighed.scores, tuned=True)
    of_lists = fit_on(asked=asked & ~c.open_ended, deviations=DEVIATIONS)
    of_spans = fit_on(asked=asked & c.open_ended, deviations=OPEN_ENDED_DEVIATIONS, together=True)
    return Weights.sum_of(of_lists, of_spans)


def judged(ads: Sequence[Labelled], c: Candidates, fields: Sequence[Field]) -> tuple[Flags, Flags]:
    """Which candidates the labels speak of, and which are right."""
    accepted = [{name: set(map(plain, answer)) for name, answer in ad.answers.items()} for ad in ads]
    asked, right = np.zeros((2, len(c)), bool)
    columns = c.ad.tolist(), c.field.tolist(), c.batch.names.of(c.value), *c.batch.span(c.start, c.end)
    for row, (ad, number, value, start, end) in enumerate(zip(*columns, strict=True)):
        field = fields[number]
        if (answer := accepted[ad].get(field.name)) is not None:
            spellings = {plain(value), plain(ads[ad].text[start:end]) if field.type == "text" else plain(value)}
            # A denied feature is found like any other; only then is it read as "no".
            asked[row], right[row] = True, bool(answer) if field.is_flag else not answer.isdisjoint(spellings)
    # The "4" of "4 wheel drive" agrees with a cell of doors by chance.
    return asked & ~(c.is_bare_count & np.array([ad.from_cells for ad in ads], bool)[c.ad]), right


def _entries(ad: Labelled) -> set[tuple[str, str]]:
    return {(name, key_of(value)) for name, values in ad.answers.items() for value in values if isinstance(value, str)}
