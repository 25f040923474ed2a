"""Fits the weights that all domains share, by kind of field."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_matrix, vstack

from learner.ads.reader import TextReader
from learner.ads.train.labelled import Labelled
from learner.ads.train.labels import judged
from learner.ads.train.traits import AGAINST, EVERY_KIND, FOR, NEIGHBOURS, TRAIT, FieldTraits
from learner.core.arrays import Flags, Floats, Ints, pair, unpair
from learner.core.softmax import Bounds, most_likely
from learner.core.weights import Weights

# How far a weight may stray from 0: that for any field, and what a broad and a narrow kind add to it.
DEVIATIONS = (1.0, 0.7, 0.5)
# As a multiple of those. A trait is one weight for many words, and a neighbour only one word.
SPREAD = {TRAIT: 2.0, **dict.fromkeys(NEIGHBOURS, 0.4)}
ITERATIONS = 400
# As for traits, these features can only speak against a candidate. An ordinary word is no fault in a field of words.
DOUBTS = {
    "kind": {"ordinary", "begins ordinary", "digits", "letters", "function word", "repeats its companion"},
    "overlap": {"inside own", "inside other"},
    "edges": {"-G", "G-", "GG", "GN", "NG"},
    "place": {"opening later", "title later", "body later", "far down later"},
}
Key = tuple[str, str, str]


@dataclass
class Sample:
    """Labelled ads' candidates, as rows of shared features. `offsets` are the scores from all other weights."""

    keys: list[Key]
    deviations: list[float]
    matrix: csr_matrix
    offsets: Floats
    right: Flags
    groups: Ints


def sample_of(ads: Sequence[Labelled], reader: TextReader, traits: Mapping[str, FieldTraits]) -> Sample:
    """The `reader` has learned nothing from these ads' labels, and holds none of the shared weights."""
    weighed, fields = reader.weigh([ad.text for ad in ads]), reader.proposer.fields
    c = weighed.candidates
    asked, right = judged(ads, c, fields)
    asked &= ~c.open_ended
    column_of: dict[Key, int] = {}
    deviations: list[float] = []
    row_of, cells = np.cumsum(asked) - 1, []
    for seen in weighed.observations:
        kept = asked[seen.rows] & (seen.words > 0)
        rows, shown = seen.rows[kept], pair(c.field[seen.rows[kept]], seen.words[kept])
        for key in np.unique(shown).tolist():
            number, word_id = unpair(key)
            of_field, word = traits[fields[number].name], str(c.batch.names.values_by_id[word_id])
            parts = {(TRAIT, trait): n for trait, n in of_field.get((seen.feature, word), {}).items()}
            parts |= {(seen.feature, word): 1.0} if of_field.is_shared(seen.feature, word) else {}
            at = row_of[rows[shown == key]].tolist() if parts else []
            for (feature, what), times in parts.items():
                for kind, deviation in zip(of_field.kinds, DEVIATIONS, strict=True):
                    if (column := column_of.setdefault((kind, feature, what), len(column_of))) == len(deviations):
                        deviations.append(deviation * SPREAD.get(feature, 1.0))
                    cells += [(times, row, column) for row in at]
    values, rows, columns = np.array(cells).T
    matrix = csr_matrix((values, (rows.astype(int), columns.astype(int))), shape=(asked.sum(), len(column_of)))
    groups = np.unique(c.group[asked], return_inverse=True)[1]
    return Sample(list(column_of), deviations, matrix, weighed.scores[asked], right[asked], groups)


def _bounds(kind: str, feature: str, word: str) -> tuple[float | None, float | None]:
    is_doubt = word.startswith(AGAINST) or (word in DOUBTS.get(feature, ()) and kind != "word")
    return 0 if word.startswith(FOR) else None, 0 if is_doubt else None


def fit_shared(samples: Sequence[Sample]) -> Weights:
    deviation_of = {key: d for each in samples for key, d in zip(each.keys, each.deviations, strict=True)}
    column_of = {key: column for column, key in enumerate(sorted(deviation_of))}
    blocks, groups, first = [], [], 0
    for each in samples:
        columns, deviations = np.array([column_of[key] for key in each.keys]), np.array(each.deviations)
        own = each.matrix
        parts = own.data * deviations[own.indices], columns[own.indices], own.indptr
        blocks.append(csr_matrix(parts, shape=(own.shape[0], len(column_of))))
        groups.append(each.groups + first)
        first += each.groups.max() + 1
    offsets, right = np.concatenate([s.offsets for s in samples]), np.concatenate([s.right for s in samples])
    bounds: Bounds = [_bounds(*key) for key in column_of]
    moves = most_likely(vstack(blocks, format="csr"), offsets, right, np.concatenate(groups), ITERATIONS, bounds)
    weights = Weights({EVERY_KIND: {}})
    for key, move in zip(column_of, moves.tolist(), strict=True):
        weights.add(*key, move * deviation_of[key])
    return Weights.from_tsv(weights.as_tsv())
