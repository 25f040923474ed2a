"""Builds the model that reads ads: frames from tables, then what unlabelled ads add, then what labels add."""

from bisect import bisect_right
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from itertools import accumulate

from learner.ads.corpus_counts import CorpusCounts
from learner.ads.train.labels import Labelled, count_edges, fit_labels, open_ended_fields
from learner.ads.train.priors import prior_weights
from learner.ads.train.study import count_neighbours, count_words, find_spellings, study_contexts, study_names
from learner.core.fields import Field
from learner.core.hashing import digest
from learner.core.progress import Progress
from learner.core.tokens import tokenise
from learner.core.weights import Weights
from learner.frames.induction import induce
from learner.inputs.documents import Document
from learner.kb.model import EXAMPLES, Model, write_counts
from learner.learn.tables import count_cooccurrences, harvest

# Past these, more unlabelled text adds time and little else.
STUDIED_CHARACTERS = 6_000_000
OPEN_ENDED_CHARACTERS = 600_000  # Each span of an open-ended field has a hundred features to keep in memory.
CONTEXT_ADS = 4000
MIN_STUDIED = 50  # Fewer ads than this would teach their accidents.
LEARNED_LENGTH = 20_000  # Characters of one ad that are learned from.


def learn_text(fields: list[Field], base: Model, taught: list[Document], notes: list[str], progress: Progress) -> Model:
    progress("reading tables", 0)
    fields = [each for each in fields if each.in_prose and not each.lower_end]
    # Headers alone name enough columns to teach what the others hold, so the tables are read twice.
    from_base = base.examples()
    first = induce(fields, _sum(from_base["tables"], harvest(fields, taught, base.knowledge).examples))
    found = harvest(fields, taught, Model(fields, first.frames, first.lists, first.ranges).knowledge)
    notes += [f"{site}: no column matches a field; add its headers to domain.toml" for site in found.unmatched_sites]
    examples = {"tables": _sum(from_base["tables"], found.examples)}
    from_tables = induce(fields, examples["tables"]).counts

    ads = [document for document in taught if document.text and document.html is None]
    labelled = [_labelled(ad) for ad in ads if ad.fields]
    examples["labels"] = _sum(from_base["labels"], _label_examples(labelled))
    open_ended = open_ended_fields(fields, labelled, from_tables, base.corpus)
    counts = [
        base.corpus.counts,
        count_cooccurrences(fields, found, examples["tables"]),
        count_edges(labelled, open_ended),
    ]
    weights = dict(base.weights)

    def current() -> Model:
        corpus = CorpusCounts(*counts)
        by_ads = {each.name: Counter(dict.fromkeys(corpus.counts[each.name]["found"], 1)) for each in fields}
        induced = induce([corpus.with_spellings(each) for each in fields], _sum(*examples.values(), by_ads))
        for name, listed in induced.counts.items():
            corpus.counts[name]["listed"] = Counter(listed)
        layers = weights | {"priors": prior_weights(fields, induced, corpus)}
        return Model(fields, induced.frames, induced.lists, induced.ranges, layers, corpus)

    if len(texts := _studied(ads)) >= MIN_STUDIED:
        progress("studying words", 0.2)
        tokenised = list(map(tokenise, texts))
        counts += [count_words(tokenised), find_spellings(tokenised, fields, first.ranges)]
        if len(open_ended) < len(fields):
            progress("studying contexts", 0.35)
            # Open-ended fields learn from labels alone, and their many candidates would only cost time here.
            listed = [each for each in fields if each not in open_ended]
            counts.append(count_neighbours(texts, current().reader(listed).proposer))
            contexts = study_contexts(texts[:CONTEXT_ADS], current().reader(listed))
            # The base has seen ads of its own, so the two views are blended rather than added.
            share = min(len(texts), CONTEXT_ADS) / (2 * CONTEXT_ADS) if weights.get("ads") else 1.0
            kept = Weights.sum_of(weights.get("ads", Weights()), scale=1 - share)
            weights["ads"] = Weights.sum_of(kept, Weights.sum_of(contexts, scale=share))
            progress("studying names", 0.6)
            model = current()
            counts.append(study_names(texts, model.reader(listed), model.corpus))

    progress("fitting weights", 0.85)
    model = current()
    if labelled:
        known = {name: {*keys, *base.corpus.counts[name]["listed"]} for name, keys in from_tables.items()}
        fitted_on = _within(labelled, OPEN_ENDED_CHARACTERS if open_ended else STUDIED_CHARACTERS)
        if len(fitted_on) < len(labelled):
            notes.append(f"the weights are fitted on {len(fitted_on):,} of the {len(labelled):,} labelled ads")
        fitted = fit_labels(fitted_on, model.reader(fields), known)
        model.weights["labels"] = Weights.sum_of(weights.get("labels", Weights()), fitted)
    model.files[EXAMPLES] = write_counts(examples)
    return model


def _sum(*parts: Mapping[str, Counter[str]]) -> dict[str, Counter[str]]:
    total: dict[str, Counter[str]] = defaultdict(Counter)
    for part in parts:
        for name, counts in part.items():
            total[name].update(counts)
    return total


def _labelled(ad: Document) -> Labelled:
    answers = {name: [] if label is None else [label, *ad.also.get(name, [])] for name, label in ad.fields.items()}
    return Labelled((ad.text or "")[:LEARNED_LENGTH], answers)


def _label_examples(ads: Sequence[Labelled]) -> dict[str, Counter[str]]:
    examples: dict[str, Counter[str]] = defaultdict(Counter)
    for name, answer in (entry for ad in ads for entry in ad.answers.items()):
        examples[name].update(filter(None, (" ".join(str(value).split()) for value in answer[:1])))
    return examples


def _studied(ads: Sequence[Document]) -> list[str]:
    """A fair sample that does not depend on the order of the input."""
    texts = sorted({(ad.text or "")[:LEARNED_LENGTH] for ad in ads}, key=digest)
    return [ad.text for ad in _within([Labelled(text, {}) for text in texts], STUDIED_CHARACTERS)]


def _within(ads: list[Labelled], characters: int) -> list[Labelled]:
    return ads[: bisect_right(list(accumulate(len(ad.text) for ad in ads)), characters)]
