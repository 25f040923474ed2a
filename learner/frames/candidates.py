"""Candidates: the places in an ad that might state a field's value."""

from collections.abc import Iterable
from dataclasses import dataclass
from dataclasses import field as slot

from learner.frames.fields import Field
from learner.frames.language import Value
from learner.text.tokens import Memo, Token, join, key_of

# A signal's name, and what it showed.
Signal = tuple[str, str]


@dataclass(slots=True, eq=False)
class Form:
    """All that is known of a candidate before its place is: one frame's way of matching, or an unlisted name.

    A `plausible` form is evidence by itself, as "$ N" or a distinctive name is, and "N" or "Turbo" is not.
    """

    field: Field
    source: str
    signals: list[Signal]
    plausible: bool = False
    own: bool = False
    rank: tuple[float, ...] = ()
    measures: dict[str, str] = slot(default_factory=dict)
    companions: set[str] | None = None
    # A dictionary word may state two fields, as "studio" does.
    stated: bool = False
    open_ended: bool = False
    # Sightings are counted under this, or else under the meaning.
    key: str = ""


class Candidate:
    """The value lies in tokens `start` to `end`, and the whole match in `left` to `right`."""

    __slots__ = ("certainty", "end", "form", "left", "meaning", "right", "score", "start", "value")

    def __init__(self, form: Form, value: Value, left: int, start: int, end: int, right: int) -> None:
        self.form, self.value = form, value
        self.left, self.start, self.end, self.right = left, start, end, right
        # Candidates with one meaning are one answer.
        self.meaning: Value = _key_of(value) if isinstance(value, str) else value
        self.score = self.certainty = 0.0

    def accompanies(self, other: "Candidate") -> bool:
        """Whether the two go together, as a make and its model do, even in one word such as "Mazda6"."""
        return other.meaning != self.meaning and other.meaning in (self.form.companions or ())


_key_of = Memo(key_of).__getitem__


def span_candidate(form: Form, tokens: list[Token], start: int, end: int) -> Candidate:
    return Candidate(form, join(tokens[start:end]), start, start, end, end)


def by_field(candidates: Iterable[Candidate]) -> dict[Field, list[Candidate]]:
    groups: dict[Field, list[Candidate]] = {}
    for candidate in candidates:
        groups.setdefault(candidate.form.field, []).append(candidate)
    return groups
