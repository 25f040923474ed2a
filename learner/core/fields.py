"""What a domain says about one field, and the typed value that comes out for it."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from enum import StrEnum, auto
from functools import cached_property
from typing import Any, Literal

from learner.core.common import joined, language
from learner.core.locales import standard_measures
from learner.core.numbers import Value, read_number
from learner.core.tokens import key_of

FieldType = Literal["number", "choice", "text"]
MEASURES = ("currency", "period", "unit")
YES, NO = "yes", "no"
UPPER_END = "_max"
_WORDED = ("headers", "choices", "synonyms", *MEASURES, "marks", "cues", "not_after", "not_before", "exceptions")
# Canonical word to its other spellings.
Dictionary = dict[str, list[str]]


@dataclass(eq=False)
class Field:
    """docs/kb.md describes each setting. A choice without `choices` learns them."""

    name: str
    type: FieldType = "text"
    headers: list[str] = field(default_factory=list)
    choices: Dictionary = field(default_factory=dict)
    synonyms: Dictionary = field(default_factory=dict)
    currency: Dictionary = field(default_factory=dict)
    period: Dictionary = field(default_factory=dict)
    unit: Dictionary = field(default_factory=dict)
    marks: list[str] = field(default_factory=list)
    cues: list[str] = field(default_factory=list)
    not_after: list[str] = field(default_factory=list)
    not_before: list[str] = field(default_factory=list)
    exceptions: list[str] = field(default_factory=list)
    base_name: bool = False
    min_certainty: float = 0.0
    words: str = ""
    in_prose: bool = True

    @property
    def concept(self) -> str:
        """The name under which `kb/common` knows the field."""
        return self.words or self.name

    @property
    def lower_end(self) -> str | None:
        """For the upper end of a range, the name of the field that holds the lower."""
        return self.name.removesuffix(UPPER_END) if self.type == "number" and self.name.endswith(UPPER_END) else None

    def in_languages(self, codes: Sequence[str]) -> "Field":
        """With these languages' labels, and their spellings of the choices and measures that the field declares."""
        if (key := tuple(codes)) not in self._translations:
            settings = {name: getattr(self, name) for name in _WORDED}
            for code in codes:
                words = language(code)
                shared = words.get("fields", {}).get(self.concept, {}) | (
                    words.get("measures", {}) if words else standard_measures(code)
                )
                for name in shared.keys() & settings.keys():
                    more = shared[name]
                    if name in ("choices", "period", "unit"):
                        more = {value: more[value] for value in more if value in settings[name]}
                    if name != "currency" or self.currency:
                        settings[name] = joined(settings[name], more)
            self._translations[key] = replace(self, **settings)
        return self._translations[key]

    @cached_property
    def _translations(self) -> dict[tuple[str, ...], "Field"]:
        return {}

    @property
    def is_open(self) -> bool:
        """Whether the values are names that have to be learned."""
        return self.type != "number" and not self.choices

    @property
    def is_flag(self) -> bool:
        return YES in self.choices

    @cached_property
    def measures(self) -> dict[str, Dictionary]:
        return {measure: getattr(self, measure) for measure in MEASURES if getattr(self, measure)}

    @cached_property
    def measure_of(self) -> dict[str, tuple[str, str]]:
        """The key of each word that can stand beside the number, with its kind and canonical form."""
        found = {key_of(mark): ("mark", mark) for mark in self.marks}
        for measure, dictionary in self.measures.items():
            found |= {key_of(text): (measure, name) for text, name in _spellings(dictionary).items()}
        return found

    @cached_property
    def short_marks(self) -> list[str]:
        """The keys of the one-word marks and units, which writers abbreviate at will."""
        texts = (*self.marks, *_spellings(self.unit)) if self.type == "number" else ()
        return sorted({key_of(text) for text in texts if " " not in text})

    @cached_property
    def spellings(self) -> dict[str, Value]:
        """Each spelling in the dictionary, with the value that it states."""
        found = _spellings(self.choices) | _spellings(self.synonyms)
        if self.type != "number":
            return dict(found)
        numbers = {text: read_number(name) for text, name in found.items() if text != name}
        return {text: number for text, number in numbers.items() if number is not None}

    @cached_property
    def value_of(self) -> dict[str, Value]:
        return {key_of(text): value for text, value in self.spellings.items()}


def _spellings(dictionary: Dictionary) -> dict[str, str]:
    return {text: name for name, others in dictionary.items() for text in (name, *others)}


class Source(StrEnum):
    """Where a value came from. The order is the precedence."""

    CORRECTION = auto()
    SELECTOR = auto()
    WRAPPER = auto()
    FACTS = auto()  # The names and values on the ad's own page.
    CARD = auto()
    TRANSFER = auto()
    FRAMES = auto()


@dataclass(slots=True)
class Unit:
    """A knowledge unit: a typed value with its evidence. `frame` names the frame, column or XPath that gave it."""

    value: Value
    text: str
    frame: str
    certainty: float
    span: tuple[int, int] | None = None
    measures: dict[str, str] = field(default_factory=dict)
    source: Source = Source.FRAMES

    def evidence(self) -> dict[str, Any]:
        return {
            "text": self.text,
            "span": self.span,
            "source": self.source,
            "frame": self.frame,
            "certainty": int(1000 * self.certainty + 0.5) / 1000,  # Several times faster than round().
            **self.measures,
        }


Units = dict[str, Unit]
# A table's row, a card or a page's facts: texts by name.
Cells = dict[str, str]
