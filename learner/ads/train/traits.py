"""What a field's features mean in terms that know no field, such as "a cue stands on the left".

The shared weights are for these traits and for the features that are the same in every domain. A field starts with
those of its kinds.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from itertools import product
from math import log

from learner.ads.corpus_counts import ANY_FIELD, CorpusCounts
from learner.ads.dictionary import CONVERSIONS, UNITS, words_in
from learner.ads.families import FAMILY_FEATURES
from learner.ads.features import WORD, size_of
from learner.ads.forms import CERTAINTY_STEPS
from learner.ads.open_ended import SPANS_KEPT
from learner.core.abbreviations import root
from learner.core.common import FUNCTION_WORDS
from learner.core.fields import Field
from learner.core.languages import EVERYDAY, prose_languages, spoken
from learner.core.numbers import Number
from learner.core.tokens import key_of, key_parts
from learner.core.weights import Weights
from learner.frames.induction import Induced
from learner.frames.language import Frame, Operation
from learner.frames.ranges import LARGEST_COUNT, is_calendar

TRAIT, EVERY_KIND = "trait", "any"
# A trait whose name opens so can only speak one way, however few the examples.
FOR, AGAINST = "for: ", "against: "
# These show the same words in every domain.
UNIVERSAL = frozenset(
    {"place", "overlap", "edges", "kind", "hit rate", "rows", "companion", "known as", "common", "range"}
).union(FAMILY_FEATURES)
OF_NAMES = frozenset({"size", "shape"})
# So do these, where the word is a mark or a function word.
NEIGHBOURS = frozenset({"left", "right", "governor"})

SIZES = [*map(str, range(10)), *(f"1e{half / 2}" for half in range(2, 25))]
USUAL_SHARE, RAREST = 0.1, 6.0  # A size with this share of a table is no surprise; no surprise is above this.
NEXT_SIZE, NEXT_PRICE = 0.1, 0.3  # What a row says for the size beside its own, and so on from there.
OTHER_UNIT = 0.1  # What it says for the same measure in another unit.
FEW_VALUES = 60
_GROUPED = [f"{'0' * n}{f'{mark}000' * times}" for n, mark, times in product((1, 2, 3), ",. ", (1, 2))]
_AMOUNTS = [
    *_GROUPED,
    *(f"{'0' * n}{end}" for n, end in product((1, 2, 3), (",000.00", ".000,00", ",000k"))),
    *(f"{'0' * n}{end}" for n, end in product((1, 2, 3), ("k", " k", ".0k", ",xxx", "xxx", ",00,000"))),
]
_DECIMALS = [f"{'0' * n}{mark}{'0' * m}" for n, mark, m in product((1, 2, 3), ",.", (1, 2))]


class FieldTraits(dict[tuple[str, str], dict[str, float]]):
    """For a feature and its word, the traits that it stands for, each with how strongly."""

    def __init__(self, kinds: Sequence[str]) -> None:
        super().__init__()
        self.kinds = (EVERY_KIND, *kinds)

    def add(self, trait: str, feature: str, words: Iterable[str] | Mapping[str, float]) -> None:
        for word in words:
            self.setdefault((feature, word), {})[trait] = words[word] if isinstance(words, Mapping) else 1.0

    def is_shared(self, feature: str, word: str) -> bool:
        """Whether the shared weights know this feature and word as they are."""
        if feature == "magnitude":
            return "year" not in self.kinds
        if feature in NEIGHBOURS:
            return word in FUNCTION_WORDS or (len(word) == 1 and not word.isalnum())
        return feature in UNIVERSAL or (feature in OF_NAMES and "numbers" not in self.kinds)

    def weigh(self, name: str, shared: Weights, weights: Weights) -> None:
        for tables in (shared.get(kind, {}) for kind in self.kinds):
            for feature, table in tables.items():
                for word in (word for word in table if self.is_shared(feature, word)):
                    weights.add(name, feature, word, table[word])
            for (feature, word), traits in self.items():
                weights.add(name, feature, word, sum(tables.get(TRAIT, {}).get(t, 0) * n for t, n in traits.items()))


def prior_weights(fields: Sequence[Field], induced: Induced, corpus: CorpusCounts, shared: Weights) -> Weights:
    weights = Weights()
    for name, traits in traits_of(fields, induced, corpus).items():
        # A frame's certainty multiplies the odds of all that it matches.
        weights[name] = {"certainty": {str(step): log(step) for step in CERTAINTY_STEPS}}
        traits.weigh(name, shared, weights)
    for field in filter(corpus.is_open_ended, fields):
        # All spans together are as likely as "not stated", unless a label stands before one, as in "Location: Leeds".
        frames = [f"{field.name}: by context", *(frame.name for frame in induced.frames if frame.field == field.name)]
        cue = shared.get(EVERY_KIND, {}).get(TRAIT, {}).get(FOR + "cue on the left", 0) + log(SPANS_KEPT)
        labels = [text for text in (field.name, *field.headers, *field.cues) if text.isalpha()]
        weights[field.name] = {
            "frame": dict.fromkeys(frames, -log(SPANS_KEPT)),
            "left pair": {f"{root(label)} :": cue for label in labels},
        }
    return weights


def traits_of(fields: Sequence[Field], induced: Induced, corpus: CorpusCounts) -> dict[str, FieldTraits]:
    listed = [field for field in fields if not corpus.is_open_ended(field)]
    found = {field.name: FieldTraits(_kinds(field, induced, corpus)) for field in listed}
    # Names and years cluster, as in "2004 Toyota Camry".
    naming = {
        name for name, traits in found.items() if {"names", "year"} & set(traits.kinds) and "word" not in traits.kinds
    }
    words = {field.name: _Words(field, corpus) for field in listed}
    heads = Counter(word for each in words.values() for word in each.head)
    for field in (field for field in listed if any(heads[word] > 1 for word in words[field.name].head)):
        # Of "front travel" and "rear travel", it is the first word that tells.
        words[field.name].labels |= set(key_parts(field.name.replace("_", " "))) - words[field.name].small
    for field in listed:
        traits, others = found[field.name], found.keys() - {field.name}
        _add_frames(traits, field, induced)
        _add_context(traits, words[field.name], field)
        for feature in ("follows", "precedes"):
            traits.add(FOR + "beside a name", feature, naming & others)
            traits.add("beside another value", feature, others - naming)
        if field.type == "number":
            theirs = {word for other in listed if other.type == "number" for word in words[other.name].labels}
            theirs -= words[field.name].labels | words[field.name].cues | field.measure_of.keys()
            traits.add(AGAINST + "another field's label on the left", "left", theirs)
            traits.add(AGAINST + "another field's label on the right", "right", theirs)
            units = {key for unit, others in UNITS.items() for text in (unit, *others) for key in key_parts(text)}
            traits.add(AGAINST + "another unit on the right", "right", units - field.measure_of.keys() - FUNCTION_WORDS)
            if any(field.unit.keys() & other.unit.keys() for other in listed if other is not field):
                traits.add(AGAINST + "others have its unit, and a word follows", "next", [WORD])
                traits.add(FOR + "others have its unit, and its label follows", "right", words[field.name].labels)
            _add_numbers(traits, induced.numbers.get(field.name, Counter()), field)
        elif field.is_open:
            _add_usage(traits, field, induced, corpus)
        else:
            traits.add("synonym", "words", (key for key, value in field.value_of.items() if key != key_of(str(value))))
            traits.add(
                AGAINST + "plural", "words", (key + "s" for key in field.value_of if key + "s" not in field.value_of)
            )
    return found


def _kinds(field: Field, induced: Induced, corpus: CorpusCounts) -> tuple[str, str]:
    if field.is_open:
        return "names", "product" if field.base_name else corpus.kind(field) or "name"
    if field.choices:
        return "choices", "flag" if field.is_flag else "choice"
    usual = induced.ranges.get(field.name)
    if field.currency:
        return "numbers", "money"
    if usual and is_calendar(usual.low, usual.high):
        return "numbers", "year"
    return "numbers", "count" if not field.unit and (not usual or usual.high <= LARGEST_COUNT) else "measure"


def _add_frames(traits: FieldTraits, field: Field, induced: Induced) -> None:
    for frame in induced.frames:
        if frame.field == field.name:
            traits.add(_frame_trait(frame, field, traits.kinds), "frame", [frame.name])
    for way in ("unlisted", "family and parts", "gazetteer", "opening name") if field.is_open else ():
        traits.add(way, "frame", [f"{field.name}: {way}"])


def _frame_trait(frame: Frame, field: Field, kinds: Sequence[str]) -> str:
    if field.is_open:
        return "listed" if len(frame.subframes) == 1 else "shaped like a name"
    if any(subframe.instances and not subframe.optional for subframe in frame.subframes):
        return "dictionary word" if len(frame.subframes) == 1 else "number with a mark"
    if "year" in kinds:
        return "two-digit year" if isinstance(frame.value, Operation) else "whole year"
    return "bare number"


class _Words:
    """The words that speak for and against a field. A phrase counts by its last word that is no function word."""

    def __init__(self, field: Field, corpus: CorpusCounts) -> None:
        usual = spoken(corpus.language)
        own = {part for code in {corpus.language, "en"} for text in words_in(field, code) for part in key_parts(text)}
        foreign = {part for code in prose_languages() for text in words_in(field, code) for part in key_parts(text)}
        false_friends = {key for key in foreign - own if usual.is_among(EVERYDAY, key) or len(key) < 3}
        self.small = frozenset().union(*(spoken(code).words("function") for code in {corpus.language, "en"}))
        self.negators = {
            key
            for code in prose_languages()
            for key in spoken(code).words("negators")
            if code in (corpus.language, "en") or not usual.is_among(EVERYDAY, key)
        }

        def keys(texts: Iterable[str]) -> set[str]:
            phrases = (parts for text in texts if (parts := key_parts(text.replace("_", " "))))
            return {
                next((p for p in reversed(parts) if p not in self.small), parts[-1]) for parts in phrases
            } - false_friends

        self.labels, self.cues, self.marks = keys((field.name, *field.headers)), keys(field.cues), keys(field.marks)
        self.head = keys([field.name])
        self.not_after, self.not_before = keys(field.not_after), keys(field.not_before)
        # A place follows "Avenue" in English, and is the avenue's name in French.
        rivals = keys(words_in(field, corpus.language, ["not_after"]))
        self.not_after, self.cues = self.not_after - (self.cues - rivals), self.cues - rivals


def _add_context(traits: FieldTraits, words: _Words, field: Field) -> None:
    sides = {"left": "on the left", "before": "before", "past comma": "past a comma", "governor": "governs"}
    for feature, side in sides.items():
        cues = (words.labels - words.not_after) | words.cues
        for way, role, keys in ((FOR, "cue", cues), (AGAINST, "rival word", words.not_after)):
            traits.add(f"{way}{role} {side}", feature, keys - words.small)
            traits.add(f"{way}small {role} {side}", feature, keys & words.small)
    traits.add(FOR + "its label before a colon", "label", words.labels - words.small)
    for feature, side in {"right": "on the right", "after": "after"}.items():
        traits.add(AGAINST + f"rival word {side}", feature, words.not_before - words.small)
        traits.add(AGAINST + f"small rival word {side}", feature, words.not_before & words.small)
        traits.add(FOR + f"label {side}", feature, (words.labels | words.marks) - words.not_before - words.small)
    if field.type == "number":
        traits.add(FOR + "ends with a mark", "last", (k for k, (kind, _) in field.measure_of.items() if kind == "mark"))
    elif not field.is_flag:
        traits.add(AGAINST + "denied", "left", words.negators)


def _add_numbers(traits: FieldTraits, numbers: Counter[Number], field: Field) -> None:
    traits.add(FOR + "bare, but written as an amount", "shape", (f"bare {shape}" for shape in _AMOUNTS))
    traits.add(FOR + "bare, but in thousands", "shape", (f"bare {shape}" for shape in _AMOUNTS if shape[-1] in "kx"))
    traits.add("has decimals", "shape", (bare + shape for shape in _DECIMALS for bare in ("", "bare ")))
    spelled = {word for code in prose_languages() for word in spoken(code).number_words}
    traits.add("number word", "shape", (bare + word for word in spelled for bare in ("", "bare ")))
    if not (total := numbers.total()):
        return
    sizes: dict[str, float] = defaultdict(float)
    # A table in square feet says what is usual in square metres too.
    ratios = [times for unit, (times, other) in CONVERSIONS.items() if {unit, other} <= field.unit.keys()]
    for number, count in numbers.items():
        sizes[size_of(number)] += count
        for converted in (each for times in ratios for each in (number * times, number / times)):
            sizes[size_of(round(converted))] += OTHER_UNIT * count
    commonest = max(range(len(SIZES)), key=lambda index: sizes[SIZES[index]])
    fading = 0 if "count" in traits.kinds else NEXT_PRICE if "money" in traits.kinds else NEXT_SIZE
    rows = [sizes[size] for size in SIZES]
    sizes = {size: sum(n * fading ** abs(at - index) for at, n in enumerate(rows)) for index, size in enumerate(SIZES)}
    surprise = [min(RAREST, max(0.0, log((USUAL_SHARE * total + 1) / (sizes[size] + 1)))) for size in SIZES]
    traits.add(AGAINST + "smaller than in tables", "size", dict(zip(SIZES[:commonest], surprise, strict=False)))
    traits.add(
        AGAINST + "larger than in tables", "size", dict(zip(SIZES[commonest:], surprise[commonest:], strict=True))
    )
    if len(numbers) <= min(FEW_VALUES, total / 5) and not {"year", "count"} & set(traits.kinds):
        usual = log(1 + USUAL_SHARE * total)
        traits.add(
            FOR + "usual value", "value", {str(n): min(1, log(1 + count) / usual) for n, count in numbers.items()}
        )


def _add_usage(traits: FieldTraits, field: Field, induced: Induced, corpus: CorpusCounts) -> None:
    """Words that mostly stand beside the field's names, as a state does after a suburb, or end many of them."""
    uses, named = corpus.counts[ANY_FIELD]["studied"], set().union(*corpus.companions[field.name].values())
    for kind, feature in (("opens", "left"), ("closes", "right")):
        beside = corpus.counts[field.name][kind]
        least = max(10, 0.01 * beside.total())
        shares = {w: n / (uses[w] + 10) for w, n in beside.items() if n >= least and w.isalpha() and w not in named}
        traits.add(FOR + "telling neighbour", feature, {word: share for word, share in shares.items() if share > 0.3})
    endings = Counter(spelling.rpartition(" ")[2] for spelling in induced.lists.get(field.name, ()) if " " in spelling)
    traits.add(FOR + "usual ending", "last", (word for word, count in endings.items() if count >= 4 and word.isalpha()))
