"""What unlabelled ads teach: ordinary words, abbreviations, contexts, and values that no table had."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from itertools import pairwise

import numpy as np

from learner.ads.candidates import Candidates
from learner.ads.corpus_counts import ANY_FIELD, MIN_USES, CorpusCounts, Counts, no_counts
from learner.ads.features import Observation
from learner.ads.forms import FORM_FEATURES
from learner.ads.reader import TextReader, Weighed
from learner.ads.train.fitting import fit
from learner.core.abbreviations import is_child
from learner.core.arrays import Ints
from learner.core.common import FUNCTION_WORDS
from learner.core.fields import Field
from learner.core.languages import spoken
from learner.core.places import SIZES
from learner.core.tokens import DIGITS, LOWER, TITLE, WORD_SHAPES, Token, is_currency, key_of
from learner.core.weights import Weights
from learner.frames.induction import Examples, numbers_in
from learner.frames.ranges import Range, range_of

SURE, SURELY_NOT = 0.85, 0.15
# The contexts are fitted with the other features hidden, so they overlap with them and count for less.
CONTEXT_DEVIATIONS = dict.fromkeys(("left", "right", "before", "after", "governor", "shape"), 0.3) | {"bias": 3.0}
CONTEXT_SHARE = 0.5
MIN_FINDS = 2  # Ads in which an unlisted name must win before it joins the list,
FOUND_SHARE = 0.5  # and the share of its chances that it must win.
MIN_AMOUNTS, SAME_MARKET = 50, 0.15  # Of the ads' sums, this share is like a table's from their market.
MIN_STEM = 7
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
    for field in (field for field in fields if field.is_flag):
        for key in (key for key in field.value_of if len(key) > MIN_STEM and key == key_of(field.name)):
            # "Microchipped" is also written "microchip" and "chipped".
            stem = key[: max(MIN_STEM, len(key) - 3)]
            forms = (word for word in uses if word.startswith(stem) or (len(word) >= MIN_STEM and key.endswith(word)))
            found[field.name]["spelling"].update(
                {f"{w} {key}": uses[w] for w in forms if w != key and uses[w] >= MIN_USES}
            )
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


def find_amounts(ads: Sequence[list[Token]], fields: Sequence[Field], tables: Examples) -> dict[str, Counter[str]]:
    """The ads' sums of money, for each field whose tables are of another market, or that has none."""
    amounts: Counter[str] = Counter()
    for tokens in ads:
        beside = (
            b if is_currency(a.text) else a for a, b in pairwise(tokens) if is_currency(a.text) != is_currency(b.text)
        )
        amounts.update([str(token.number) for token in beside if token.number and token.shape == DIGITS][:1])
    found = {}
    for field in (field for field in fields if field.currency and amounts.total() >= MIN_AMOUNTS):
        if numbers := numbers_in(field, tables.get(field.name, Counter())):
            usual = range_of(numbers)
            if (
                sum(n for a, n in amounts.items() if usual.lower / 2 <= float(a) <= 2 * usual.upper)
                >= SAME_MARKET * amounts.total()
            ):
                continue
        found[field.name] = amounts
    return found


def capitalised_phrases(ads: Sequence[list[Token]], corpus: CorpusCounts) -> list[str]:
    """The keys of the names of one or two words that ads hold."""
    found = set()
    for token, following in (pair for tokens in ads for pair in pairwise(tokens)):
        if token.shape == TITLE and not corpus.is_ordinary(token.key, spoken(corpus.language)):
            found.add(token.key + following.key if following.shape == TITLE else token.key)
    return sorted(found)


def count_neighbours(c: Candidates, fields: Sequence[Field]) -> Counts:
    """The words beside listed names, whatever the ad says of them. They show where such a name can stand."""
    batch = c.batch

    def common(places: Ints) -> Counter[str]:
        words, counts = np.unique(batch.word[places], return_counts=True)
        return Counter(
            dict(zip(batch.names.of(words[counts >= MIN_USES]), counts[counts >= MIN_USES].tolist(), strict=True))
        )

    counts: Counts = {}
    for number, field in enumerate(fields):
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
    # The usual shape of a price depends on its currency, so one market's ads must not fix it for another's.
    sized = np.array([field.type == "number" and not field.currency for field in fields])[c.field]
    seen = [o._replace(words=o.words * sized[o.rows]) if o.feature == "shape" else o for o in weighed.observations]
    seen.append(Observation("bias", np.arange(len(c)), np.ones(len(c), np.int64)))
    weights = fit(fields, c, seen, asked=asked, right=right, scores=np.zeros(len(c)), deviations=CONTEXT_DEVIATIONS)
    for tables in weights.values():
        tables.pop("bias", None)
    return Weights.sum_of(weights, scale=CONTEXT_SHARE)


def study_names(texts: Sequence[str], weighed: Weighed, fields: Sequence[Field], corpus: CorpusCounts) -> Counts:
    """How often an ad that holds a name means it, and which unlisted names win often enough to be listed."""
    c, winners, names = weighed.candidates, weighed.choice.winners, weighed.candidates.batch.names
    is_name = np.array([field.is_open for field in fields])[c.field] & ~c.open_ended
    words = c.forms.features.columns(c.form)[FORM_FEATURES.index("words")]
    sightings = np.stack([c.ad, c.field, np.where(words > 0, words, c.meaning), weighed.agreeing()])
    counts = no_counts()
    for _, number, key, won in set(
        map(tuple, sightings[:, is_name | (c.plausible & (words > 0) & ~c.open_ended)].T.tolist())
    ):
        counts[fields[number].name]["seen"][word := str(names.values_by_id[key])] += 1
        counts[fields[number].name]["chosen"][word] += won

    winners = winners[is_name[winners]]
    leader_at = dict(zip(c.right[winners].tolist(), names.of(c.meaning[winners]), strict=True))
    finds: dict[tuple[str, str], list[tuple[str, str | None]]] = defaultdict(list)
    for row, start, end in zip(winners.tolist(), *c.batch.span(c.start[winners], c.end[winners]), strict=True):
        name, key = fields[c.field[row]].name, str(names.values_by_id[c.meaning[row]])
        is_new = key not in corpus.counts[name]["listed"] and c.forms[c.form[row]].known_as not in SIZES
        if is_new and corpus.kind(fields[c.field[row]]) != "family":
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
