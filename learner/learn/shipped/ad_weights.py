"""The weights with which every domain starts to read ads, fitted across the domains of `weights/recipe.toml`."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path

from learner.ads.train.labelled import Labelled
from learner.ads.train.shared import Sample, fit_shared, sample_of
from learner.core.decoding import read_toml
from learner.core.fields import Field
from learner.core.weights import Weights
from learner.inputs.documents import Document
from learner.inputs.files import read_documents
from learner.kb.domain import read_domain
from learner.kb.folder import DOMAIN
from learner.kb.model import Model
from learner.learn.inference import fields_from_columns
from learner.learn.shipped.corpus import Corpus
from learner.learn.text import TextLearning, labelled

OUTPUT = "common/weights/ads.tsv"
PHRASINGS = "phrasings.jsonl"


@dataclass
class Market:
    """One set of ads. Its knowledge base learns from `taught`, which has no labels, on top of the `base` market's."""

    fields: list[Field]
    taught: list[Document]
    labelled: list[Labelled]
    base: str
    open_ended: list[str]


def markets(kb: Path, corpus: Corpus) -> dict[str, Market]:
    found = {}
    for name, recipe in read_toml(kb / "common/weights/recipe.toml").items():
        paths = [
            path
            for pattern in ("tables/*.csv", "unlabelled.*")
            for path in corpus.files(f"ads/{name}/{pattern}", OUTPUT)
        ]
        taught, folder = list(read_documents(paths)), kb / recipe.get("domain", "")
        fields = read_domain(folder / DOMAIN).fields if "domain" in recipe else fields_from_columns(taught)
        paths = [
            *corpus.files(f"ads/{name}/train.jsonl", OUTPUT),
            *(kb / each / PHRASINGS for each in recipe.get("phrasings", ())),
        ]
        ads, open_ended = [labelled(ad) for ad in read_documents(paths)], recipe.get("open_ended", [])
        for ad in ads:
            ad.answers = {field: answer for field, answer in ad.answers.items() if field not in open_ended}
        fields = [field for field in fields if field.name not in open_ended]
        found[name] = Market(fields, taught, ads, recipe.get("base", ""), open_ended)
    return found


def fit_ads(kb: Path, corpus: Corpus) -> Weights:
    return fit_shared([sample for samples in samples_by_market(markets(kb, corpus)).values() for sample in samples])


def samples_by_market(sets: Mapping[str, Market]) -> dict[str, list[Sample]]:
    """Each set's labelled ads as they are seen after tables alone, and after its unlabelled ads too.

    Studying ads takes weights, so it is done with those that fit the first.
    """
    first = dict(_samples(sets, None))
    second = dict(_samples(sets, fit_shared(list(first.values()))))
    return {name: [first[name], second[name]] for name in sets}


def _samples(sets: Mapping[str, Market], shared: Weights | None) -> Iterator[tuple[str, Sample]]:
    models = {"": Model()}
    for name, market in sets.items():
        learning = TextLearning(market.fields, models[market.base], market.taught, shared or Weights())
        if shared:
            learning.study(lambda stage, done: None)
        models[name] = model = learning.model(Weights())
        yield name, sample_of(market.labelled, model.reader(model.fields), learning.traits())
