"""What unlabelled ads teach: ordinary words, abbreviations, contexts, and values that no table had."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from itertools import pairwise

import numpy as np

from learner.ads.corpus_counts import ANY_FIELD, MIN_USES, CorpusCounts, Counts, no_counts
from learner.ads.features import Observation
from learner.ads.forms import FORM_FEATURES
from learner.ads.proposer import Proposer
from learner.ads.reader import TextReader
from learner.ads.train.fitting import fit
from learner.core.abbreviations import is_child
from learner.core.arrays import Ints
from learner.core.common import FUNCTION_WORDS
from learner.core.fields import Field
from learner.core.tokens import LOWER, WORD_SHAPES, Token
from learner.core.weights import Weights
from learner.frames.ranges import Range

SURE, SURELY_NOT = 0.85, 0.15
# The contexts are fitted with the other features hidden, so they overlap with them and count for less.
CONTEXT_DEVIATIONS = dict.fromkeys(("left", "right", "before", "after", "governor", "size", "shape"), 0.3) | {
    "bias": 3.0
}
CONTEXT_SHARE = 0.5
MIN_FINDS = 2  # Ads in which an unlisted name must win before it joins the list,
FOUND_SHARE = 0.5  # and the share of its chances that it must win.
AFTER_NUMBERS = 0.6  # An abbreviation of a unit follows a number in at least this share of its uses.


def count_words(ads: Iterable[list[Token]]) -> Counts:
    """Letter case is counted only after a lower-case word, where a capital marks a name."""
    uses: Counter[str] = Counter()
    in_sentence: Counter[Token] = Counter()
    for tokens in ads:
        uses.update([token.word for token in tokens])
        if any(token.shape != LOWER and token.shape in WORD_SHAPES for token in tokens):
            in_sentence.update([token for last, token in pairwise(tokens) if last.shape == LOWER and not token.glued])
    case: dict[str, Counter[str]] = {"lower": Counter(), "capital": Counter()}
    for token, count in in_sentence.items():
        if token.shape in WORD_SHAPES and uses[token.word] >= MIN_USES:
            case["lower" if token.shape == LOWER else "capital"][token.word] += count
    return {ANY_FIELD: {"uses": Counter({word: n for word, n in uses.items() if n >= MIN_USES}), **case}}


def find_spellings(ads: Sequence[list[Token]], fields: Sequence[Field], ranges: Mapping[str, Range]) -> Counts:
    """Words such as "bdrms" that follow numbers of a field's range, and abbreviate one of its marks or units."""
    uses = Counter(token.key for tokens in ads for token in tokens)
    numbers: dict[str, list[float]] = defaultdict(list)
    for last, token in (pair for tokens in ads for pair in pairwise(tokens)):
        if last.number is not None and token.shape in WORD_SHAPES and len(token.key) > 2:
            numbers[token.key].append(last.number)
    taken = FUNCTION_WORDS.union(*(field.measure_of for field in fields))
    found = no_counts()
    for field in (field for field in fields if field.name in ranges):
        usual = ranges[field.name]
        known = field.short_marks
        for word in sorted(numbers.keys() - taken):
            typical = sum(usual.low <= number <= usual.high for number in numbers[word])
            if typical >= max(2, AFTER_NUMBERS * uses[word]):
                parents = [key for key in known if is_child(word.removesuffix("s"), key) or word == key + "s"]
                if (
                    len({field.measure_of[key] for key in parents if field.measure_of[key][0] == "unit"}) < 2
                    and parents
                ):
                    found[field.name]["spelling"][f"{word} {parents[0]}"] = typical
    return found


def count_neighbours(texts: Sequence[str], proposer: Proposer) -> Counts:
    """The words beside listed names, whatever the ad says of them. They show where such a name can stand."""
    c = proposer.propose(texts)
    batch = c.batch

    def common(places: Ints) -> Counter[str]:
        words, counts = np.unique(batch.word[places], return_counts=True)
        return Counter(
            dict(zip(batch.names.of(words[counts >= MIN_USES]), counts[counts >= MIN_USES].tolist(), strict=True))
        )

    counts: Counts = {}
    for number, field in enumerate(proposer.fields):
        names = (c.field == number) & c.plausible & ~c.open_ended
        if field.is_open and names.any():
            counts[field.name] = {
                "opens": common(np.unique(c.left[names]) - 1),
                "closes": common(np.unique(c.right[names])),
            }
    edges = {word for kinds in counts.values() for words in kinds.values() for word in words}
    uses = common(np.arange(len(batch)))
    return counts | {ANY_FIELD: {"studied": Counter({word: uses[word] for word in edges})}}


def study_contexts(texts: Sequence[str], reader: TextReader) -> Weights:
    """Confident matches show which words stand round a value, and confident refusals which do not."""
    weighed, fields = reader.weigh(texts), reader.proposer.fields
    c, choice = weighed.candidates, weighed.choice
    group, right = c.group, np.isin(np.arange(len(c)), choice.winners)
    doubtful = np.isin(group, group[right & (choice.certainty < SURE)])
    asked = ~c.open_ended & ~doubtful & (right | (choice.certainty < SURELY_NOT))
    # The usual size of a price depends on its currency, so one market's ads must not fix it for another's.
    sized = np.array([field.type == "number" and not field.currency for field in fields])[c.field]
    seen = [
        o._replace(words=o.words * sized[o.rows]) if o.feature in ("size", "shape") else o for o in weighed.observations
    ]
    seen.append(Observation("bias", np.arange(len(c)), np.ones(len(c), np.int64)))
    weights = fit(fields, c, seen, asked=asked, right=right, scores=np.zeros(len(c)), deviations=CONTEXT_DEVIATIONS)
    for tables in weights.values():
        tables.pop("bias", None)
    return Weights.sum_of(weights, scale=CONTEXT_SHARE)


def study_names(texts: Sequence[str], reader: TextReader, corpus: CorpusCounts) -> Counts:
    """How often an ad that holds a name means it, and which unlisted names win often enough to be listed."""
    weighed, fields = reader.weigh(texts), reader.proposer.fields
    c, winners, names = weighed.candidates, weighed.choice.winners, reader.proposer.names
    is_name = np.array([field.is_open for field in fields])[c.field] & ~c.open_ended
    chosen = np.zeros((len(texts), len(fields)), np.int64)
    chosen[c.ad[winners], c.field[winners]] = c.meaning[winners]
    words = c.forms.features.columns(c.form)[FORM_FEATURES.index("words")]
    sightings = np.stack([c.ad, c.field, np.where(words > 0, words, c.meaning), chosen[c.ad, c.field] == c.meaning])
    counts = no_counts()
    for _, number, key, won in set(map(tuple, sightings[:, is_name | (c.stated & c.plausible)].T.tolist())):
        counts[fields[number].name]["seen"][word := str(names.values_by_id[key])] += 1
        counts[fields[number].name]["chosen"][word] += won

    winners = winners[is_name[winners]]
    leader_at = dict(zip(c.right[winners].tolist(), names.of(c.meaning[winners]), strict=True))
    finds: dict[tuple[str, str], list[tuple[str, str | None]]] = defaultdict(list)
    for row, start, end in zip(winners.tolist(), *c.batch.span(c.start[winners], c.end[winners]), strict=True):
        name, key = fields[c.field[row]].name, str(names.values_by_id[c.meaning[row]])
        if key not in corpus.counts[name]["listed"]:
            finds[name, key].append((" ".join(texts[c.ad[row]][start:end].split()), leader_at.get(c.left[row])))
    for (name, key), found in finds.items():
        if len(found) >= max(MIN_FINDS, FOUND_SHARE * counts[name]["seen"][key]):
            spellings, leaders = Counter(text for text, _ in found), Counter(leader for _, leader in found if leader)
            counts[name]["found"][max(sorted(spellings), key=spellings.__getitem__)] = len(found)
            counts[name]["with"].update({f"{key} {leader}": n for leader, n in leaders.items() if n > 1})
    for kinds in counts.values():
        for key in [key for key, seen in kinds["seen"].items() if seen < MIN_USES]:
            del kinds["seen"][key], kinds["chosen"][key]
    return counts
