"""What a field's names are like, and the names that this adds to those of the tables."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import pairwise

import numpy as np

from learner.ads.amendments import mixture_of
from learner.ads.batch import IS_LOWER, IS_TITLE, IS_UPPER
from learner.ads.corpus_counts import ANY_FIELD, MIN_USES, CorpusCounts, Counts, no_counts
from learner.ads.dictionary import attribute_of
from learner.ads.families import first_segment, shape_of
from learner.ads.reader import Weighed
from learner.core.arrays import distinct, is_among, pair, unpair
from learner.core.common import FUNCTION_WORDS
from learner.core.fields import Field
from learner.core.folding import fold, plain
from learner.core.languages import prose_languages, spoken
from learner.core.places import is_place, places
from learner.core.tokens import DIGITS, Token, key_of, key_parts
from learner.frames.induction import Examples

# The kinds of count that are worked out afresh at each learning.
DERIVED = frozenset(
    {
        "kind",
        "mixture",
        "known",
        "family",
        "part",
        "code",
        "foreign",
        "added",
        "plural",
        "ending",
        "village",
        "town",
        "city",
    }
)
PLACE_FIELDS = frozenset({"suburb", "location"})
MIN_NAMES, MIN_VERSIONS = 5, 10
IN_TITLES, MIN_ALONE = 0.5, 0.5  # The share of titles with a value, and of a new value's titles without another.
PLACES, CODES, WORDS = 0.4, 0.4, 0.4  # The share of its names that makes a field one of places, families or words.
LOCAL_NAMES = 2.0  # Known names that put a square of the map in the market. One in several squares counts in part.


def describe_names(fields: Sequence[Field], examples: Examples, corpus: CorpusCounts, in_ads: Iterable[str]) -> Counts:
    """Each field's kind and the counts that go with it. `in_ads` are the keys of the capitalised phrases in ads."""
    counts, local = no_counts(), list(in_ads)
    for field in (field for field in fields if field.is_open and not corpus.is_open_ended(field)):
        names, own = examples.get(field.name, Counter()), counts[field.name]
        known = attribute_of(field).get("values", [])
        own["known"].update(
            dict.fromkeys([*map(key_of, known), *(field.value_of if "synonyms" in attribute_of(field) else ())], 1)
        )
        compounds = (parts for name in names if len(parts := key_parts(name)) > 1)  # Such as "black and tan".
        own["known"] |= Counter({"".join(parts): 1 for parts in compounds if all(map(own["known"].get, parts))})
        own["added"].update(dict.fromkeys(known, 1))
        if mixture := mixture_of(field, [name for name, _ in names.most_common(MIN_NAMES)]):
            own["mixture"][mixture] = 1
        if kind := "word" if own["known"] else _kind(field, names, corpus):
            own["kind"][kind] = 1
        if kind == "place":
            own["added"].update(dict.fromkeys(_short_names(names), 1))
            _add_places(own, {*map(plain, names), *local})
        elif kind == "family":
            _add_parts(own, names, (text for name, texts in examples.items() if name != field.name for text in texts))
        elif kind == "word":
            _add_forms(own, names, corpus)
    for field in filter(corpus.is_open_ended, fields):
        names = examples.get(field.name, Counter())
        endings = Counter(parts[-1] for name in names if len(parts := key_parts(name)) > 1 and parts[-1].isalpha())
        counts[field.name]["ending"].update({word: n for word, n in endings.items() if n >= MIN_USES})
    return counts


def _kind(field: Field, names: Counter[str], corpus: CorpusCounts) -> str:
    if field.concept in PLACE_FIELDS:
        return "place"
    if field.base_name or not names:
        return ""
    if attribute_of(field).get("kind"):
        return str(attribute_of(field)["kind"])
    if field.type == "text" and sum(any(map(str.isdigit, name)) for name in names) >= max(2, CODES * len(names)):
        return "family"
    language = spoken(corpus.language)
    ordinary = sum(n for name, n in names.items() if corpus.is_ordinary(fold(name.split()[-1]), language))
    if ordinary >= WORDS * names.total():
        return "word"
    return "place" if sum(map(is_place, names)) >= max(MIN_NAMES, PLACES * len(names)) else ""


def _short_names(names: Iterable[str]) -> Iterator[str]:
    """ "Mourillon" for "Le Mourillon"."""
    articles = {word for code in prose_languages() for word in spoken(code).words("articles")}
    for first, *rest in (name.replace("-", " ").split() for name in names):
        if rest and fold(first) in articles and rest[0].istitle():
            yield " ".join(rest)


def _add_places(counts: Mapping[str, Counter[str]], known: set[str]) -> None:
    """All the places of the squares in which the tables' and the ads' names lie."""
    rows, squares_of = list(places()), defaultdict(set)
    for square, key, _, _ in rows:
        if key in known:
            squares_of[key].add(square)
    votes: dict[str, float] = defaultdict(float)
    for _, squares in sorted(squares_of.items()):
        for square in squares:
            votes[square] += 1 / len(squares)
    for square, key, name, size in rows:
        if votes.get(square, 0) >= LOCAL_NAMES:
            counts["added"][name] = counts[size][key_of(name)] = 1
        elif size == "city" and key in known:
            counts[size][key_of(name)] = 1


def _add_parts(counts: Mapping[str, Counter[str]], names: Iterable[str], others: Iterable[str]) -> None:
    for first, *rest in (fold(name).split() for name in names):
        if (family := first_segment(first)).isalpha() and len(family) > 1:
            counts["family"][family] += 1
        counts["part"].update(filter(None, map(first_segment, rest)))
        counts["code"].update(shape_of(word) for word in (first, *rest) if not word.isalpha())
    counts["foreign"].update(
        s for text in others for word in fold(text).split() if (s := first_segment(word)).strip("0123456789")
    )


def _add_forms(counts: Mapping[str, Counter[str]], names: Counter[str], corpus: CorpusCounts) -> None:
    """The singular or plural that ads use, and the noun that several names end with: "table" for "End Tables"."""
    uses, heads = corpus.counts[ANY_FIELD]["uses"], Counter[str]()
    for name in names:
        *rest, last = words = name.split()
        other = last[:-1] if last.endswith("s") else last + "s"
        if uses[fold(other)] >= MIN_USES and FUNCTION_WORDS.isdisjoint([*map(fold, words), fold(other)]):
            usual, rare = (" ".join([*rest, word]) for word in sorted((last, other), key=lambda w: -uses[fold(w)]))
            counts["added"][usual] = counts["plural"][f"{rare}={usual}"] = 1
        if rest and FUNCTION_WORDS.isdisjoint(map(fold, words)):
            heads[max((last, other), key=lambda word: uses[fold(word)]).lower()] += 1
    counts["added"].update(
        {head: 1 for head, n in heads.items() if n > 1 and head.isalpha() and uses[head] >= MIN_USES}
    )


def find_versions(ads: Sequence[list[Token]], fields: Sequence[Field], examples: Examples) -> Counts:
    """For a choice such as "Windows 10": the versions that no table had, and short forms such as "Win 10" and "W11"."""
    pairs = Counter((a.key, b.text) for tokens in ads for a, b in pairwise(tokens) if b.shape == DIGITS)
    found = no_counts()
    for field in (field for field in fields if field.is_open and field.type == "choice"):
        names = [parts for name in examples.get(field.name, ()) if len(parts := name.split()) == 2]
        for family in sorted({word for word, version in names if word.isalpha() and version.isdigit()}):
            key = fold(family)
            versions = {version for (word, version), n in pairs.items() if word == key and n >= MIN_VERSIONS}
            shortened = Counter({pair: n for pair, n in pairs.items() if pair[0] and key.startswith(pair[0])})
            for (word, version), n in shortened.items():
                # A letter before a number may be any code, so most numbers after it must be versions.
                others = sum(m for (w, v), m in shortened.items() if w == word and v not in versions)
                if version in versions and n >= MIN_USES and others <= n * len(versions):
                    found[field.name]["synonym"][f"{word} {version}={family} {version}"] = n
    return found


def find_missing_names(weighed: Weighed, fields: Sequence[Field], corpus: CorpusCounts) -> Counts:
    """Where nearly every title has a value, a word that comes only in those without one is a value too: "couch"."""
    c, batch, found = weighed.candidates, weighed.candidates.batch, no_counts()
    title_end, taken = batch.title_ends, c.covered(weighed.choice.winners)
    words = np.flatnonzero((batch.shape <= IS_UPPER) & ~batch.is_function & (batch.size > 3))
    in_title = words < title_end[batch.ad[words]]
    in_body, words = distinct(pair(batch.ad[words], batch.key[words])[~in_title]), words[in_title]
    for number, field in enumerate(fields):
        has_value = np.zeros(batch.ad_count, bool)
        has_value[c.ad[(c.field == number) & c.plausible & (c.start < title_end[c.ad])]] = True
        if corpus.kind(field) != "word" or field.type != "text" or has_value.mean() < IN_TITLES:
            continue
        ads, keys = unpair(mentions := distinct(pair(batch.ad[words], batch.key[words])[~taken[words]]))
        alone, beside = np.bincount(keys, ~has_value[ads]), np.bincount(keys, has_value[ads])
        # The body names the thing again, as it does not the title's "moving" or "sale".
        again = np.bincount(keys, ~has_value[ads] & is_among(mentions, in_body))
        least = max(MIN_ALONE, 2 * (1 - has_value.mean()))
        for key in np.flatnonzero((again >= MIN_USES) & (3 * again >= alone) & (alone >= least * (alone + beside))):
            found[field.name]["missing"][str(batch.names.values_by_id[key])] = int(alone[key])
    return found


def find_labelled_names(texts: Sequence[str], weighed: Weighed, fields: Sequence[Field]) -> Counts:
    """Names in no list that several ads give straight after the field's own label: "quartier Cap Brun"."""
    c, batch, found = weighed.candidates, weighed.candidates.batch, no_counts()
    for number, field in enumerate(fields):
        labels = frozenset(map(key_of, field.in_languages(prose_languages()).headers))
        rows = np.flatnonzero((c.field == number) & ~c.plausible & batch.among(labels)[batch.key[c.start - 1]])
        rows = rows[(batch.shape[c.start[rows]] == IS_TITLE) & (batch.shape[c.end[rows]] != IS_TITLE)]
        rows = rows[(batch.shape[c.start[rows] - 1] == IS_LOWER) & (field.type == "text")]
        spans = zip(c.ad[rows].tolist(), *batch.span(c.start[rows], c.end[rows]), strict=True)
        names = Counter(name for _, name in {(ad, " ".join(texts[ad][start:end].split())) for ad, start, end in spans})
        found[field.name]["added"].update({name: n for name, n in names.items() if n > 1})
    return found
