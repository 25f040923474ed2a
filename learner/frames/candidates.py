"""The frames' matches in one ad, as candidates for its fields."""

from collections.abc import Mapping, Sequence

from learner.frames.fields import Field
from learner.frames.language import Frame, Value, ValueList
from learner.frames.matcher import Ending, Matcher
from learner.text.tokens import Memo, Token, join, key_of


class Form:
    """What candidates from one ending of a frame have in common."""

    def __init__(self, ending: Ending, field: Field, own: bool) -> None:
        self.field, self.own, self.frame = field, own, ending.frame
        literal = [item.key for item in ending.filled if item.key]
        self.key = " ".join(literal)
        self.anchored = bool(literal)
        self.rank = (own, ending.certainty if own else self.anchored, ending.length)
        kinds = [field.measure_of[key] for key in literal if key in field.measure_of]
        self.measures = {kind: name for kind, name in kinds if kind != "mark"}


class Candidate:
    """The value lies in tokens `start` to `end`, and the whole match in `left` to `right`."""

    __slots__ = ("certainty", "end", "form", "left", "meaning", "right", "score", "start", "value")

    def __init__(self, form: Form, value: Value, left: int, start: int, end: int, right: int) -> None:
        self.form, self.value = form, value
        self.left, self.start, self.end, self.right = left, start, end, right
        self.meaning = meaning_of(value)
        self.score = self.certainty = 0.0


# Values are one answer if their meanings are equal.
meaning_of = Memo[Value, Value](lambda value: key_of(value) if isinstance(value, str) else value).__getitem__


class Proposer:
    def __init__(
        self, fields: Sequence[Field], frames: Sequence[Frame], own: Sequence[Frame], lists: Mapping[str, ValueList]
    ) -> None:
        by_name = {field.name: field for field in fields}
        self._matcher = Matcher([frame for frame in (*own, *frames) if frame.field in by_name], lists)
        self._forms = Memo[Ending, Form](lambda e: Form(e, by_name[e.frame.field], e.frame in own))

    def propose(self, tokens: list[Token]) -> list[Candidate]:
        """In the order of the text. Where frames of a field read the same tokens, the most telling one stands."""
        best: dict[tuple[Field, int, int], Candidate] = {}
        for at, ending in self._matcher.match(tokens):
            form = self._forms[ending]
            place = (form.field, at + ending.start, at + ending.end)
            if place in best and best[place].form.rank >= form.rank:
                continue
            value = ending.value(tokens, at)
            if value is not None and (form.field.type != "number" or not isinstance(value, str)):
                best[place] = candidate = Candidate(form, value, at, place[1], place[2], at + ending.length)
                candidate.certainty = ending.certainty
        return list(best.values())


def shown(candidate: Candidate, tokens: list[Token]) -> Value:
    """The value that comes out. Text is as displayed, unless a hand-written frame says otherwise."""
    if candidate.form.field.type == "text" and not candidate.form.own:
        return join(tokens[candidate.start : candidate.end])
    return candidate.value
