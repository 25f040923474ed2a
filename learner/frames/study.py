"""What unlabelled ads teach: ordinary words, abbreviations, contexts, and values that no table had."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import pairwise

from learner.frames.background import ANY_FIELD, MIN_USES, Background, Counts
from learner.frames.candidates import Candidate, Signal, by_field
from learner.frames.choice import choose
from learner.frames.fields import Field
from learner.frames.fitting import Question, fit
from learner.frames.proposer import Proposer
from learner.frames.ranges import Range
from learner.frames.reader import Reader
from learner.frames.signals import Observed, Weights, add_weights, observe, spelled_out
from learner.text.abbreviations import is_child
from learner.text.english import FUNCTION_WORDS
from learner.text.tokens import LOWER, WORD_SHAPES, Token, join

SURE, SURELY_NOT = 0.85, 0.15
# The contexts are fitted with the other signals hidden, so they overlap with them and count for less.
CONTEXT_SPREAD = dict.fromkeys(("left", "right", "before", "after", "governor", "size", "shape"), 0.3) | {"bias": 3.0}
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
    for last, token in (pair for tokens in ads for pair in pairwise(tokens) if pair[0].number is not None):
        if last.number is not None and token.shape in WORD_SHAPES and len(token.key) > 2:
            numbers[token.key].append(last.number)
    taken = FUNCTION_WORDS.union(*(field.measure_of for field in fields))
    found: Counts = defaultdict(lambda: defaultdict(Counter))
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


def count_neighbours(ads: Iterable[list[Token]], proposer: Proposer) -> Counts:
    """The words beside listed names, whatever the ad says of them. They show where such a name can stand."""
    counts: Counts = defaultdict(lambda: defaultdict(Counter))
    for ad in map(proposer.propose, ads):
        counts[ANY_FIELD]["studied"].update(ad.words)
        names = [c for c in ad.candidates if c.form.field.is_open and c.form.plausible and not c.form.open_ended]
        for field, kind, at in {
            (c.form.field, *edge) for c in names for edge in (("opens", c.left - 1), ("closes", c.right))
        }:
            counts[field.name][kind][ad.words[at]] += 1
    return {
        name: {kind: Counter({w: n for w, n in words.items() if n >= MIN_USES}) for kind, words in kinds.items()}
        for name, kinds in counts.items()
    }


def study_contexts(ads: Iterable[list[Token]], reader: Reader) -> Weights:
    """Confident matches show which words stand round a value, and confident refusals which do not."""

    def questions() -> Iterator[Question]:
        for tokens in ads:
            ad = reader.weighed(tokens)
            chosen, observed = choose(ad.candidates), dict(zip(ad.candidates, observe(ad), strict=True))
            for field, group in by_field(c for c in ad.candidates if not c.form.open_ended).items():
                winner = chosen.get(field)
                if winner and winner.certainty < SURE:
                    continue
                sure = [c for c in group if c is winner or c.certainty < SURELY_NOT]
                signals = [[("bias", ""), *_contexts(c, observed[c])] for c in sure]
                yield Question(field.name, signals, [c is winner for c in sure])

    weights = fit(questions(), {}, CONTEXT_SPREAD)
    for tables in weights.values():
        tables.pop("bias", None)
    return add_weights(weights, scale=CONTEXT_SHARE)


def _contexts(c: Candidate, observed: Observed) -> list[Signal]:
    """The usual size of a price depends on its currency, so one market's ads must not fix it for another's."""
    sized = c.form.field.type == "number" and not c.form.field.currency
    return [(name, word) for name, word in spelled_out(c, observed) if sized or name not in ("size", "shape")]


def study_names(ads: Iterable[list[Token]], reader: Reader, background: Background) -> Counts:
    """How often an ad that holds a name means it, and which unlisted names win often enough to be listed."""
    counts: Counts = defaultdict(lambda: defaultdict(Counter))
    spellings: dict[tuple[str, str], Counter[str]] = defaultdict(Counter)
    company: dict[tuple[str, str], Counter[str]] = defaultdict(Counter)
    for tokens in ads:
        ad = reader.weighed(tokens)
        chosen = choose(ad.candidates)
        named = [c for c in ad.candidates if (c.form.field.is_open or c.form.stated) and not c.form.open_ended]
        for field, key, meaning in {(c.form.field, c.form.key or str(c.meaning), c.meaning) for c in named}:
            counts[field.name]["seen"][key] += 1
            counts[field.name]["chosen"][key] += field in chosen and chosen[field].meaning == meaning
        chosen = {f: c for f, c in chosen.items() if f.is_open and not c.form.open_ended}
        for field, c in chosen.items():
            key = str(c.meaning)
            if key not in background.counts[field.name]["listed"]:
                spellings[field.name, key][join(tokens[c.start : c.end])] += 1
                company[field.name, key].update(str(o.meaning) for o in chosen.values() if o.right == c.left)
    for (name, key), texts in spellings.items():
        if texts.total() >= max(MIN_FINDS, FOUND_SHARE * counts[name]["seen"][key]):
            counts[name]["found"][max(sorted(texts), key=texts.__getitem__)] = texts.total()
            counts[name]["with"].update({f"{key} {other}": n for other, n in company[name, key].items() if n > 1})
    for kinds in counts.values():
        for key in [key for key, seen in kinds["seen"].items() if seen < MIN_USES]:
            del kinds["seen"][key], kinds["chosen"][key]
    return counts
