"""The weights that follow from the frames, the tables and the dictionary alone, before any ad is seen.

A weight is in log-odds: a candidate whose weights sum to 0 is as likely right as wrong.
"""

from collections import Counter
from collections.abc import Sequence
from math import log

from learner.frames.background import ANY_FIELD, Background
from learner.frames.fields import Field
from learner.frames.induction import Induced
from learner.frames.language import Frame
from learner.frames.ranges import Range, is_calendar
from learner.frames.signals import size_of
from learner.frames.weights import Weights
from learner.text.abbreviations import root
from learner.text.english import NEGATORS
from learner.text.tokens import key_parts

Tables = dict[str, dict[str, float]]

# Ads say first what they offer, and a later mention is more often about something else.
PLACE = {
    "opening": 1.5,
    "title": 1.5,
    "opening later": 0.5,
    "title later": 0.5,
    "body later": -1.2,
    "far down later": -1.2,
}
OVERLAP = {"inside own": -5.0, "inside other": -4.0, "extends other": -2.0}
CUT_FROM_CODE = {a + b: -2.5 for a in "-GN" for b in "-GN" if "G" in a + b}
CUE, RIVAL, UNLISTED = 3.0, -4.0, -1.7
NAMES: Tables = {
    "kind": {
        "ordinary": -3.7,
        "digits": -4.5,
        "letters": -3.2,
        "broad": -1.5,
        "repeats its companion": -3.0,
        "begins ordinary": -1.0,
    },
    "standing": {"0": -2.5, "1": -0.7, "3": 0.7, "4": 1.2},
    "rows": {"1": -0.7, "many": 0.3},
    "company": {"beside": 4.0, "present": 1.0, "absent": -0.5},
    "shape": {"misspelt": -2.0, "a": -0.5},
    "place": {"far down": -2.0, "far down later": -2.5},
}
# A model is the shortest name that fits, and a place the longest.
BASE_NAMES: Tables = {"size": {"3": -0.5, "4": -1.0}, "overlap": {"extends own": -1.0}}
WHOLE_NAMES: Tables = {"edges": {"-N": -1.0, "NN": -1.3, "N-": -0.3}}
CHOICES: Tables = {
    "kind": {"function word": -5.5},
    "standing": {"0": -2.5, "1": -1.5, "2": -0.7},
    "shape": {"misspelt": -1.5},
    "edges": {"N-": -0.7, "NN": -0.7},  # "Albany House" is a building's name.
}
YEARS: Tables = {
    "left": {"'": 3.0, "’": 3.0, "/": -4.0},
    "right": {"'": 2.0, "’": 2.0, "/": -2.0, "%": -4.0},
    "shape": {"0,000": -6.0},
    "edges": dict.fromkeys(CUT_FROM_CODE, RIVAL),
}
# "120k" is an amount of something, as "120" need not be, and "2.0" counts nothing.
_AMOUNTS = ("00k", "000k", "0.0k", "00.0k", "0,000", "00,000", "000,000", "0,00,000", "0,000.00", "000,xxx", "000xxx")
NUMBERS: Tables = {"shape": {f"bare {shape}": 2.0 for shape in _AMOUNTS} | {"0.0": -3.0}}


def prior_weights(fields: Sequence[Field], induced: Induced, background: Background) -> Weights:
    # Names and years cluster, as in "2004 Toyota Camry".
    naming = [f.name for f in fields if f.is_open or _is_year(induced.ranges.get(f.name))]
    return {field.name: _field_weights(field, naming, induced, background) for field in fields}


def _field_weights(field: Field, naming: list[str], induced: Induced, background: Background) -> Tables:
    frames = [frame for frame in induced.frames if frame.field == field.name]
    if background.is_open_ended(field):
        return _of_open_ended(field, frames)
    usual = induced.ranges.get(field.name)
    tables = _context(field) | {"place": PLACE, "overlap": OVERLAP, "edges": CUT_FROM_CODE}
    tables["frame"] = {frame.name: _frame_weight(frame, field, usual) for frame in frames}
    if field.name in naming:
        beside = {name: 1.0 if field.is_open else 2.0 for name in naming if name != field.name}
        tables |= {"follows": beside, "precedes": beside}
    if field.is_open:
        return _overlaid(_from_usage(field, induced, background), tables, NAMES, _of_name(field))
    if field.choices:
        return _overlaid(tables, CHOICES, {"words": _plain_words(field)})
    if _is_year(usual):
        return _overlaid(tables, YEARS)
    sizes = _plausible_sizes(field, induced.numbers.get(field.name, Counter()))
    # A bare number that another field reads as well is that field's.
    return _overlaid(tables, NUMBERS, {"size": sizes, "overlap": {"equal": RIVAL if field.measures else 0.0}})


def _overlaid(*layers: Tables) -> Tables:
    """A later weight replaces an earlier one for the same word."""
    tables: Tables = {}
    for layer in layers:
        for signal, table in layer.items():
            tables[signal] = tables.get(signal, {}) | table
    return tables


def _of_open_ended(field: Field, frames: list[Frame]) -> Tables:
    """Nearly every span is wrong, unless its label stands before it, as in "Location: Leeds"."""
    labels = [text for text in (field.name, *field.headers, *field.cues) if text.isalpha()]
    return {
        "frame": {f"{field.name}: by context": -5.0} | {frame.name: -4.0 for frame in frames},
        "left pair": {f"{root(label)} :": 2 * CUE for label in labels},
    }


def _of_name(field: Field) -> Tables:
    return (BASE_NAMES if field.base_name else WHOLE_NAMES) | {"frame": {f"{field.name}: unlisted": UNLISTED}}


def _from_usage(field: Field, induced: Induced, background: Background) -> Tables:
    left, right = (_telling_neighbours(field, kind, background) for kind in ("opens", "closes"))
    return {"left": left, "right": right, "last": _usual_endings(field, induced)}


def _is_year(usual: Range | None) -> bool:
    return usual is not None and is_calendar(usual.low, usual.high)


def _frame_weight(frame: Frame, field: Field, usual: Range | None) -> float:
    if field.is_open:
        return 1.2 if len(frame.subframes) == 1 else -3.0
    if any(subframe.instances and not subframe.optional for subframe in frame.subframes):
        return 2.5
    if _is_year(usual):
        return 0.5 if frame.certainty > 0.5 else -2.5
    return -3.5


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


def _telling_neighbours(field: Field, kind: str, background: Background) -> dict[str, float]:
    """Words that mostly stand beside one of the field's names, as a state does after a suburb."""
    uses, beside = background.counts[ANY_FIELD]["studied"], background.counts[field.name][kind]
    named = set().union(*background.companions[field.name].values())  # These count as company already.
    common = (
        word
        for word, count in beside.items()
        if count >= max(10, 0.01 * beside.total()) and word.isalpha() and word not in named
    )
    return {word: 5 * share for word in common if (share := beside[word] / (uses[word] + 10)) > 0.3}


def _usual_endings(field: Field, induced: Induced) -> dict[str, float]:
    """Last words that many listed names share, such as "Heights", vouch for an unlisted one."""
    endings = Counter(spelling.rpartition(" ")[2] for spelling in induced.lists.get(field.name, ()) if " " in spelling)
    return {word: 1.0 for word, count in endings.items() if count >= 4 and word.isalpha() and not field.base_name}


def _plain_words(field: Field) -> dict[str, float]:
    """A synonym is weaker evidence than the choice's own name, and a plural is seldom what is offered."""
    synonyms = {key: -0.5 for key, value in field.value_of.items() if key != value}
    return synonyms | {key + "s": -2.0 for key in field.value_of if key + "s" not in field.value_of}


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
