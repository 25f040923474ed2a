"""Builds the model that reads ads: frames from tables, then what unlabelled ads add, then what labels add."""

from bisect import bisect_right
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import accumulate
from math import ceil

from learner.ads.corpus_counts import ANY_FIELD, CorpusCounts, Counts
from learner.ads.dictionary import read_in_prose
from learner.ads.train.framing import count_matches, find_forms, framed
from learner.ads.train.labelled import Labelled
from learner.ads.train.labels import count_edges, fit_labels, open_ended_fields
from learner.ads.train.lexicon import DERIVED, describe_names, find_labelled_names, find_missing_names, find_versions
from learner.ads.train.study import (
    capitalised_phrases,
    count_neighbours,
    count_words,
    find_amounts,
    find_spellings,
    study_contexts,
    study_names,
)
from learner.ads.train.traits import FieldTraits, prior_weights, traits_of
from learner.core.fields import Field
from learner.core.hashing import digest
from learner.core.languages import language_of, spoken
from learner.core.numbers import Number
from learner.core.progress import Progress
from learner.core.tokens import key_of
from learner.core.weights import Weights, shared_weights
from learner.frames.induction import Induced, induce, numbers_in
from learner.inputs.documents import Document
from learner.kb.model import EXAMPLES, Model, write_counts
from learner.learn.tables import count_cooccurrences, harvest

# Past these, more unlabelled text adds time and little else.
STUDIED_CHARACTERS = 6_000_000
OPEN_ENDED_CHARACTERS = 600_000  # Each span of an open-ended field has a hundred features to keep in memory.
DESCRIBED_CHARACTERS = 1_000_000
CONTEXT_ADS = 4000
MIN_STUDIED = 50  # Fewer ads than this would teach their accidents.
LEARNED_LENGTH = 20_000  # Characters of one ad that are learned from.
OWN_MARKET = 4  # The user's numbers count this many times the base's, once there are `MIN_STUDIED` of them.


def learn_text(
    fields: list[Field],
    base: Model,
    taught: list[Document],
    notes: list[str],
    progress: Progress,
    shared: Weights | None = None,
) -> Model:
    learning = TextLearning(fields, base, taught, shared_weights("ads") if shared is None else shared)
    notes += [f"{site}: no column matches a field; add its headers to domain.toml" for site in learning.unmatched_sites]
    learning.study(progress)
    progress("fitting weights", 0.85)
    return learning.fitted(notes)


class TextLearning:
    """It starts with the tables. `model` is what has been learned so far."""

    def __init__(self, fields: list[Field], base: Model, taught: list[Document], shared: Weights) -> None:
        self._fields = fields = read_in_prose(fields)
        self._base, self._shared, self._weights = base, shared, dict(base.weights)
        # Headers alone name enough columns to teach what the others hold, so the tables are read twice.
        self._from_base = from_base = base.examples()
        first = induce(
            fields, _sum(from_base["tables"], harvest(fields, taught, base.knowledge).examples), shapes=False
        )
        found = harvest(fields, taught, Model(fields, first.frames, first.lists, first.ranges).knowledge)
        self.unmatched_sites, self._own, self._ranges = found.unmatched_sites, found.examples, first.ranges
        self._examples = {"tables": _sum(from_base["tables"], found.examples), "ads": from_base["ads"]}
        from_tables = induce([each for each in fields if each.is_open], self._examples["tables"], shapes=False).counts
        self._known = {name: {*keys, *base.corpus.counts[name]["listed"]} for name, keys in from_tables.items()}

        ads = [document for document in taught if document.text and document.html is None and not document.cells]
        # Labels that the base has learned would count twice, and teach that every value is a known one.
        fitted = base.corpus.counts[ANY_FIELD]["fitted"]
        self._labelled = [ad for ad in (labelled(ad) for ad in ads if ad.fields) if _mark(ad) not in fitted]
        self._described = sorted(found.described, key=lambda ad: digest(ad.text))
        self._texts = _studied([*(ad.text or "" for ad in ads), *(ad.text for ad in found.described)])
        self._examples["labels"] = _sum(from_base["labels"], _label_examples(self._labelled))
        self._open_ended = open_ended_fields(fields, self._labelled, from_tables, base.corpus)
        self._counts: list[Counts] = [
            {name: {k: n for k, n in kinds.items() if k not in DERIVED} for name, kinds in base.corpus.counts.items()},
            count_cooccurrences(fields, found, self._examples["tables"]),
            count_edges(self._labelled, self._open_ended),
            {ANY_FIELD: {"fitted": Counter(map(_mark, self._labelled))}},
        ]
        self._names: Counts = {}
        self._induced = Induced()
        self._is_described = False

    def study(self, progress: Progress) -> None:
        if len(texts := self._texts) < MIN_STUDIED:
            return
        progress("studying words", 0.2)
        languages = list(map(language_of, texts))
        tokenised = [spoken(code).tokenise(text) for code, text in zip(languages, texts, strict=True)]
        self._counts[0].get(ANY_FIELD, {}).pop("language", None)
        self._counts += [{ANY_FIELD: {"language": Counter(languages)}}, count_words(tokenised)]
        self._counts.append(find_spellings(tokenised, self._fields, self._ranges))
        self._counts.append(find_versions(tokenised, self._fields, self._examples["tables"]))
        amounts = find_amounts(tokenised, self._fields, self._own)
        self._own, self._examples["ads"] = self._own | amounts, _sum(self._examples["ads"], amounts)
        self._describe(capitalised_phrases(tokenised, CorpusCounts(*self._counts)))
        # Open-ended fields learn from labels alone, and their many candidates would only cost time here.
        if not (listed := [each for each in self._fields if each not in self._open_ended]):
            return
        progress("studying contexts", 0.35)
        reader = self.model().reader(listed)
        weighed = reader.weigh(texts)
        self._counts += [count_neighbours(weighed.candidates, listed), find_forms(weighed, reader.proposer.fields)]
        self._counts.append(named := find_labelled_names(texts, weighed, listed))
        if any(kinds["added"] for kinds in named.values()):
            self._induce()
        contexts = study_contexts(texts[:CONTEXT_ADS], self.model().reader(listed))
        # The base has seen ads of its own, so the two views are blended rather than added.
        share = min(len(texts), CONTEXT_ADS) / (2 * CONTEXT_ADS) if self._weights.get("ads") else 1.0
        kept = Weights.sum_of(self._weights.get("ads", Weights()), scale=1 - share)
        self._weights["ads"] = Weights.sum_of(kept, Weights.sum_of(contexts, scale=share))
        progress("studying names", 0.6)
        model = self.model()
        weighed = model.reader(listed).weigh(texts)
        self._counts += [study_names(texts, weighed, listed, model.corpus), count_matches(weighed)]
        self._counts.append(find_missing_names(weighed, listed, model.corpus))
        self._induce()

    def model(self, shared: Weights | None = None) -> Model:
        fields, induced, corpus = self._state()
        layers = self._weights | {
            "priors": prior_weights(fields, induced, corpus, self._shared if shared is None else shared)
        }
        model = Model(self._fields, induced.frames, induced.lists, induced.ranges, layers, corpus)
        model.files[EXAMPLES] = write_counts(self._examples)
        return model

    def traits(self) -> dict[str, FieldTraits]:
        return traits_of(*self._state())

    def fitted(self, notes: list[str]) -> Model:
        model = self.model()
        room = OPEN_ENDED_CHARACTERS if self._open_ended else STUDIED_CHARACTERS
        if len(ads := _within(self._labelled, room)) < len(self._labelled):
            notes.append(f"the weights are fitted on {len(ads):,} of the {len(self._labelled):,} labelled ads")
        described = self._described if len(self._described) >= MIN_STUDIED else []
        # Cells are only a guess at what a text says, so the labels have the last word.
        for each in filter(None, (_within(described, min(DESCRIBED_CHARACTERS, room)), ads)):
            fitted = fit_labels(each, model.reader(self._fields), self._known)
            model.weights["labels"] = Weights.sum_of(model.weights.get("labels", Weights()), fitted)
        return model

    def _describe(self, phrases: Sequence[str]) -> None:
        corpus = CorpusCounts(*self._counts)
        in_base = {name: kinds["added"] for name, kinds in self._base.corpus.counts.items() if "added" in kinds}
        examples = _sum(self._examples["tables"], self._examples["labels"])
        self._names, self._is_described = describe_names(self._fields, examples, corpus, phrases), True
        for name, added in in_base.items():
            self._names[name]["added"] |= added
        for name, kinds in self._names.items():
            self._known.setdefault(name, set()).update(map(key_of, kinds["added"]))
        self._induce()

    def _induce(self) -> None:
        corpus = CorpusCounts(*self._counts, self._names)
        examples = _sum(*self._examples.values())
        for each in self._fields:
            keys = set(map(key_of, examples[each.name])) if each.is_open else set()
            more = (text for kind in ("found", "added", "missing") for text in corpus.counts[each.name][kind])
            examples[each.name].update({text: 1 for text in more if key_of(text) not in keys})
        vouched = {name: set(map(key_of, kinds["added"])) for name, kinds in self._names.items()}
        self._induced = induce(list(map(corpus.with_spellings, self._fields)), examples, vouched)
        for each in self._fields:
            if (own := numbers_in(each, self._own.get(each.name, Counter()))).total() >= MIN_STUDIED:
                self._induced.numbers[each.name] = _favouring(
                    own, self._induced.numbers[each.name], each.name in self._from_base["tables"]
                )

    def _state(self) -> tuple[list[Field], Induced, CorpusCounts]:
        if not self._is_described:
            self._describe([])
        corpus = CorpusCounts(*self._counts, self._names)
        for name, listed in self._induced.counts.items():
            corpus.counts[name]["listed"] = Counter(listed)
        fields = list(map(corpus.with_spellings, self._fields))
        return fields, replace(self._induced, frames=framed(fields, self._induced, corpus)), corpus


def _favouring(own: Counter[Number], everything: Counter[Number], has_base: bool) -> Counter[Number]:
    times = ceil(OWN_MARKET * everything.total() / own.total())
    return everything + Counter({number: times * count for number, count in own.items()}) if has_base else own


def _sum(*parts: Mapping[str, Counter[str]]) -> dict[str, Counter[str]]:
    total: dict[str, Counter[str]] = defaultdict(Counter)
    for part in parts:
        for name, counts in part.items():
            total[name].update(counts)
    return total


def labelled(ad: Document) -> Labelled:
    answers = {name: [] if label is None else [label, *ad.also.get(name, [])] for name, label in ad.fields.items()}
    return Labelled((ad.text or "")[:LEARNED_LENGTH], answers)


def _mark(ad: Labelled) -> str:
    """A correction of any answer makes the ad a new one."""
    return digest(ad.text, {name: answer for name, answer in ad.answers.items() if answer})


def _label_examples(ads: Sequence[Labelled]) -> dict[str, Counter[str]]:
    examples: dict[str, Counter[str]] = defaultdict(Counter)
    for name, answer in (entry for ad in ads for entry in ad.answers.items()):
        examples[name].update(filter(None, (" ".join(str(value).split()) for value in answer[:1])))
    return examples


def _studied(texts: Sequence[str]) -> list[str]:
    """A fair sample that does not depend on the order of the input."""
    distinct = sorted({text[:LEARNED_LENGTH] for text in texts}, key=digest)
    return [ad.text for ad in _within([Labelled(text, {}) for text in distinct], STUDIED_CHARACTERS)]


def _within(ads: list[Labelled], characters: int) -> list[Labelled]:
    return ads[: bisect_right(list(accumulate(len(ad.text) for ad in ads)), characters)]
