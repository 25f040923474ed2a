"""The weights that follow from the frames, the tables and the dictionary alone, before any ad is seen.

A weight is in log-odds: a candidate whose weights sum to 0 is as likely right as wrong.
"""

from collections import Counter
from collections.abc import Sequence
from math import log

from learner.ads.corpus_counts import ANY_FIELD, CorpusCounts
from learner.ads.features import size_of
from learner.core.abbreviations import root
from learner.core.common import NEGATORS, table
from learner.core.fields import Field
from learner.core.tokens import key_parts
from learner.core.weights import Weights
from learner.frames.induction import Induced
from learner.frames.language import Frame
from learner.frames.ranges import Range, is_calendar

Tables = dict[str, dict[str, float]]
BY_HAND = table("weights/priors")
CUE, RIVAL = BY_HAND["context"]["cue"], BY_HAND["context"]["rival"]
FRAMES, WORDS = BY_HAND["frames"], BY_HAND["words"]


def prior_weights(fields: Sequence[Field], induced: Induced, corpus: CorpusCounts) -> Weights:
    # Names and years cluster, as in "2004 Toyota Camry".
    naming = [f.name for f in fields if f.is_open or _is_year(induced.ranges.get(f.name))]
    return Weights({field.name: _field_weights(field, naming, induced, corpus) for field in fields})


def _field_weights(field: Field, naming: list[str], induced: Induced, corpus: CorpusCounts) -> Tables:
    frames = [frame for frame in induced.frames if frame.field == field.name]
    if corpus.is_open_ended(field):
        return _of_open_ended(field, frames)
    usual = induced.ranges.get(field.name)
    tables = _context(field) | BY_HAND["all"]
    tables["frame"] = {frame.name: _frame_weight(frame, field, usual) for frame in frames}
    if field.name in naming:
        beside = {
            name: WORDS["name_beside_name" if field.is_open else "year_beside_name"]
            for name in naming
            if name != field.name
        }
        tables |= {"follows": beside, "precedes": beside}
    if field.is_open:
        return _overlaid(_from_usage(field, induced, corpus), tables, BY_HAND["names"], _of_name(field))
    if field.choices:
        return _overlaid(tables, BY_HAND["choices"], {"words": _plain_words(field)})
    if _is_year(usual):
        return _overlaid(tables, BY_HAND["years"])
    sizes = _plausible_sizes(field, induced.numbers.get(field.name, Counter()))
    # A bare number that another field reads as well is that field's.
    return _overlaid(
        tables, BY_HAND["numbers"], {"size": sizes, "overlap": {"equal": RIVAL if field.measures else 0.0}}
    )


def _overlaid(*layers: Tables) -> Tables:
    """A later weight replaces an earlier one for the same word."""
    tables: Tables = {}
    for layer in layers:
        for feature, weights in layer.items():
            tables[feature] = tables.get(feature, {}) | weights
    return tables


def _of_open_ended(field: Field, frames: list[Frame]) -> Tables:
    """Nearly every span is wrong, unless its label stands before it, as in "Location: Leeds"."""
    labels = [text for text in (field.name, *field.headers, *field.cues) if text.isalpha()]
    return {
        "frame": {f"{field.name}: by context": FRAMES["open_ended_span"]}
        | {frame.name: FRAMES["open_ended_frame"] for frame in frames},
        "left pair": {f"{root(label)} :": 2 * CUE for label in labels},
    }


def _of_name(field: Field) -> Tables:
    return BY_HAND["base_names" if field.base_name else "whole_names"] | {
        "frame": {f"{field.name}: unlisted": FRAMES["unlisted_name"]}
    }


def _from_usage(field: Field, induced: Induced, corpus: CorpusCounts) -> Tables:
    left, right = (_telling_neighbours(field, kind, corpus) for kind in ("opens", "closes"))
    return {"left": left, "right": right, "last": _usual_endings(field, induced)}


def _is_year(usual: Range | None) -> bool:
    return usual is not None and is_calendar(usual.low, usual.high)


def _frame_weight(frame: Frame, field: Field, usual: Range | None) -> float:
    if field.is_open:
        return FRAMES["listed_name" if len(frame.subframes) == 1 else "shaped_name"]
    if any(subframe.instances and not subframe.optional for subframe in frame.subframes):
        return FRAMES["marked_number"]
    if _is_year(usual):
        return FRAMES["year" if frame.certainty > 0.5 else "short_year"]
    return FRAMES["bare_number"]


def _context(field: Field) -> Tables:
    labels = {parts[-1] for text in (field.name.replace("_", " "), *field.headers) if (parts := key_parts(text))}
    cues = {part for cue in field.cues for part in key_parts(cue)}
    not_after = {part for word in field.not_after for part in key_parts(word)}
    not_before = {part for word in field.not_before for part in key_parts(word)}
    negators = {} if field.is_flag or field.type == "number" else dict.fromkeys(NEGATORS, RIVAL)
    cue = CUE if field.type == "number" else CUE / 2
    return {
        "left": dict.fromkeys(labels | cues, cue) | dict.fromkeys(not_after, RIVAL / 2) | negators,
        "before": dict.fromkeys(labels | cues, cue / 2) | dict.fromkeys(not_after, RIVAL * 0.7),
        "past comma": dict.fromkeys(labels | cues, cue),
        "governor": dict.fromkeys(cues, 0.5) | dict.fromkeys(not_after, RIVAL * 0.6),
        "right": dict.fromkeys(not_before, RIVAL)
        | dict.fromkeys(() if field.type == "number" else (*labels, *field.marks), cue),
        "after": dict.fromkeys(not_before, RIVAL / 4) | dict.fromkeys(field.marks, CUE / 2),
        "last": dict.fromkeys(not_before if field.is_open else (), RIVAL),
    }


def _telling_neighbours(field: Field, kind: str, corpus: CorpusCounts) -> dict[str, float]:
    """Words that mostly stand beside one of the field's names, as a state does after a suburb."""
    uses, beside = corpus.counts[ANY_FIELD]["studied"], corpus.counts[field.name][kind]
    named = set().union(*corpus.companions[field.name].values())  # These count as companions already.
    common = (
        word
        for word, count in beside.items()
        if count >= max(10, 0.01 * beside.total()) and word.isalpha() and word not in named
    )
    return {word: 5 * share for word in common if (share := beside[word] / (uses[word] + 10)) > 0.3}


def _usual_endings(field: Field, induced: Induced) -> dict[str, float]:
    """Last words that many listed names share, such as "Heights", vouch for an unlisted one."""
    endings = Counter(spelling.rpartition(" ")[2] for spelling in induced.lists.get(field.name, ()) if " " in spelling)
    return {
        word: WORDS["usual_ending"]
        for word, count in endings.items()
        if count >= 4 and word.isalpha() and not field.base_name
    }


def _plain_words(field: Field) -> dict[str, float]:
    """A synonym is weaker evidence than the choice's own name, and a plural is seldom what is offered."""
    synonyms = {key: WORDS["synonym"] for key, value in field.value_of.items() if key != value}
    return synonyms | {key + "s": WORDS["plural"] for key in field.value_of if key + "s" not in field.value_of}


def _plausible_sizes(field: Field, numbers: Counter[int | float]) -> dict[str, float]:
    """Sizes that tables rarely show are suspect. A large price is only a little so: it may be in another currency."""
    sizes: Counter[str] = Counter()
    for number, count in numbers.items():
        sizes[size_of(number)] += count
    steps = [*map(str, range(10)), *(f"1e{half / 2}" for half in range(2, 25))]
    commonest = max(range(len(steps)), key=lambda index: sizes[steps[index]])
    floors = [-0.5 if field.currency and index > commonest else -3.0 for index in range(len(steps))]
    rarity = [0.8 * log((sizes[step] + 1) / (0.1 * sizes.total() + 1)) for step in steps]
    return {step: max(floor, min(0.0, rare)) for step, floor, rare in zip(steps, floors, rarity, strict=True)}
