"""Forms: all that is known of a candidate before its place is."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from dataclasses import field as slot
from itertools import chain

from learner.ads.corpus_counts import CorpusCounts
from learner.core.arrays import IntTable, Numbering
from learner.core.common import FUNCTION_WORDS
from learner.core.fields import Field
from learner.core.places import SIZES
from learner.core.tokens import key_of
from learner.frames.induction import MULTIPLES
from learner.frames.language import Frame, Operation
from learner.frames.matcher import Ending
from learner.frames.ranges import Range, is_calendar

FORM_FEATURES = ("frame", "kind", "hit rate", "rows", "words", "certainty", "known as")
MIN_SIGHTINGS = 4
LONGEST = 1000  # Above any match's number of tokens.
CERTAINTY_STEPS = (0.01, 0.03, 0.1, 0.2, 0.35, 0.5, 0.65, 0.8, 0.9, 0.97)


def certainty_step(certainty: float) -> str:
    return str(min(CERTAINTY_STEPS, key=lambda step: abs(step - certainty)))


@dataclass(slots=True)
class Form:
    """One frame's way of matching, or a way of being in no list. The slots from `kind` on are its features."""

    field: Field
    frame: str
    # Evidence by itself, as "$ N" or a distinctive name is, and "N" or "Turbo" is not.
    plausible: bool = False
    # A hand-written frame's certainty.
    own: float | None = None
    # Of a field's candidates on the same tokens, the highest rank stands.
    rank: int = 0
    # From the dictionary; such a word may state two fields, as "studio" does.
    stated: bool = False
    is_listed: bool = False
    open_ended: bool = False
    has_companion: bool = False
    measures: dict[str, str] = slot(default_factory=dict)
    kind: str = ""
    hit_rate: str = ""
    rows: str = ""
    words: str = ""
    certainty: str = ""
    known_as: str = ""
    # The dictionary words that it rests on.
    worded: tuple[str, ...] = ()


class Forms(list[Form]):
    """The forms met so far, by number, and their columns."""

    def __init__(
        self,
        fields: Sequence[Field],
        ranges: Mapping[str, Range],
        corpus: CorpusCounts,
        own: Sequence[Frame],
        names: Numbering,
    ) -> None:
        self._fields = {field.name: (number, field) for number, field in enumerate(fields)}
        self.field_count = len(fields)
        self._ranges, self._corpus, self._own, self._names = ranges, corpus, own, names
        # A city has many suburbs as companions, and is itself a poor answer for a suburb.
        companions = {name: Counter(chain.from_iterable(corpus.companions[name].values())) for name in self._fields}
        self._broad = {
            name: {key for key, n in keys.items() if n >= MIN_SIGHTINGS} for name, keys in companions.items()
        }
        self.ranks, self.flags, self.features = IntTable(2), IntTable(5, bool), IntTable(len(FORM_FEATURES))

    def add(self, form: Form) -> int:
        number = self._fields[form.field.name][0]
        own = form.own is not None
        self.ranks.append((number, form.rank))
        self.flags.append((form.plausible, own, form.stated, form.open_ended, form.has_companion))
        shown = form.frame, form.kind, form.hit_rate, form.rows, form.words, form.certainty, form.known_as
        self.features.append(map(self._names.__getitem__, shown))
        self.append(form)
        return len(self) - 1

    def add_ending(self, ending: Ending) -> int:
        frame = ending.frame
        field, literal = self._fields[frame.field][1], [item.key for item in ending.filled if item.key]
        kinds = [field.measure_of[key] for key in literal if key in field.measure_of]
        form = Form(field, frame.name, plausible=bool(literal), rank=(1 + bool(literal)) * LONGEST + ending.length)
        form.measures = {kind: name for kind, name in kinds if kind != "mark"}
        if form.measures.get("unit") in MULTIPLES and isinstance(frame.value, Operation):
            form.measures["unit"] = MULTIPLES[form.measures["unit"]][1]
        form.certainty = certainty_step(frame.certainty)
        form.open_ended, form.words = self._corpus.is_open_ended(field), " ".join(literal)
        if frame in self._own:
            form.own = ending.certainty
            form.rank += (3 + round(100 * ending.certainty)) * 3 * LONGEST
        elif literal and len(frame.subframes) == 1:
            (self._describe_name if field.is_open else self._describe_word)(form, ending)
        elif (usual := self._ranges.get(field.name)) and is_calendar(usual.low, usual.high):
            form.plausible = bool(literal) or not isinstance(frame.value, Operation)
        elif literal:
            form.hit_rate = self._hit_rate(form)
        if form.own is None and not field.is_open:
            form.worded = tuple(literal)
        return self.add(form)

    def _describe_name(self, form: Form, ending: Ending) -> None:
        """How distinctive a listed name is, and how common in tables and ads."""
        key, name, form.is_listed = form.words, form.field.name, True
        listed = ending.frame.subframes[0].value or ending.filled[0].listed
        meaning, hit_rate = key_of(str(listed)), self._hit_rate(form)
        parents = self._broad[name].intersection(self._corpus.companions[name].get(meaning, ()))
        if key.isdigit():
            form.kind, hit_rate = "digits", ""  # Only its companion can tell what a number is.
        elif key in FUNCTION_WORDS or (key in self._corpus.ordinary and hit_rate not in ("3", "4")):
            form.kind = "ordinary"
        elif any(key.startswith(parent) and key != parent for parent in parents):
            form.kind = "repeats its companion"
        elif meaning in self._broad[name]:
            form.kind = "broad"
        else:
            form.kind = "code" if not key.isalpha() else "name" if len(key) > 2 else "letters"
        form.plausible = form.kind in ("name", "code", "broad") and hit_rate != "0"
        if not form.open_ended:
            rows = self._corpus.counts[name]["listed"][meaning]
            form.hit_rate, form.rows = hit_rate, "1" if rows < 2 else "few" if rows < 6 else "many"
            if (form.kind, form.rows, hit_rate) == ("name", "many", "0"):
                form.hit_rate = "1"  # The tables vouch for it, and the ads may only be from another market.
            form.has_companion = meaning in self._corpus.companions[name]
            form.known_as = self._known_as(form.field, key)

    def _known_as(self, field: Field, key: str) -> str:
        """What more than tables says of a name: the gazetteer, or the dictionary if it has words for the field."""
        counts = self._corpus.counts[field.name]
        if key in counts["known"]:
            return "dictionary word"
        if key in counts["missing"]:
            return "found in titles"
        if size := next((size for size in SIZES if key in counts[size]), ""):
            return size
        return "no dictionary word" if counts["known"] else ""

    def _describe_word(self, form: Form, ending: Ending) -> None:
        """ "at" is no "a/t"."""
        form.stated, form.hit_rate = True, self._hit_rate(form)
        if form.words in FUNCTION_WORDS and ending.length == 1:
            form.kind, form.plausible, form.hit_rate, form.words = "function word", False, "", ""

    def _hit_rate(self, form: Form) -> str:
        """In fifths, how often an ad that holds these words means them as the field's value."""
        counts = self._corpus.counts[form.field.name]
        seen = counts["seen"][form.words]
        return str(min(4, 5 * counts["chosen"][form.words] // seen)) if seen >= MIN_SIGHTINGS else ""
