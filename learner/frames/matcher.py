"""Matches all frames in one pass over the tokens.

The frames are compiled into one automaton. Its states are built on first use and remembered, so a token
costs one dict lookup however many frames and list values there are.
"""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import accumulate
from math import inf
from typing import NamedTuple

from learner.frames.language import Frame, Item, Subframe, Value, ValueList, evaluate, positions_used
from learner.frames.patterns import FUNCTIONS, MAX_RUN
from learner.text.tokens import JOINERS, Memo, Token, join, key_parts

BETWEEN_ITEMS = frozenset("-–/:")  # "4-door", "$770/week" and "Price: 800" need no subframe for the mark.
MAX_ABBREVIATION = 4  # Letters before a dot that is no full stop, as in "St. Kilda".
MAX_STATES = 300_000
NUMERIC_STYLES = ("number", "digit")


class Lexicon:
    """Spellings by key. A name matches token by token, so the keys of its beginnings are kept too."""

    def __init__(self, spellings: Iterable[tuple[list[str], str]]) -> None:
        self.values: dict[str, str] = {}
        self.beginnings: set[str] = set()
        self.parts: set[str] = set()
        for parts, value in spellings:
            self.values.setdefault("".join(parts), value)
            if len(parts) > 1:
                self.beginnings.update(accumulate(parts[:-1]))
                self.parts.update(parts)

    def knows(self, key: str) -> bool:
        return key in self.values or key in self.parts


class Filled(NamedTuple):
    """A matched subframe: its tokens, counted from the start of the match, and the listed value that they spell."""

    start: int
    end: int
    certainty: float
    key: str | None = None
    listed: str | None = None


class _Option(NamedTuple):
    """One way to fill a subframe: a lexicon, or else a pattern function."""

    certainty: float
    lexicon: Lexicon | None
    function: str = ""


@dataclass(eq=False)
class _Compiled:
    frame: Frame
    options: list[list[_Option]]
    exceptions: list[list[list[str]]]


class _Thread(NamedTuple):
    """A frame matched so far. `option` is None between items; `spelled` and `last` are the open item's progress."""

    compiled: _Compiled
    filled: tuple[Filled, ...]
    option: _Option | None = None
    start: int = 0
    spelled: str = ""
    last: Token | None = None


class Ending:
    """A way in which a frame can match: all that holds wherever in a text it does."""

    def __init__(self, compiled: _Compiled, filled: tuple[Filled, ...]) -> None:
        self.frame = frame = compiled.frame
        self.filled = filled
        present = [item for item in filled if item.end > item.start]
        self.length = present[-1].end
        # As for a tree in the paper, one confident item vouches for the whole.
        self.certainty = frame.certainty * max(item.certainty for item in present)
        used = [filled[position - 1] for position in sorted(positions_used(frame.value))]
        used = [item for item in used if item.end > item.start] or present
        self.start, self.end = used[0].start, used[-1].end
        self.function = Item(1) if frame.value is None and len(filled) == 1 else frame.value
        self.checked = [
            (subframe, item, exceptions)
            for subframe, item, exceptions in zip(frame.subframes, filled, compiled.exceptions, strict=True)
            if item in present and (exceptions or _has_bounds(subframe))
        ]
        # Nearly all matches are a listed word or a number in range, which need no general evaluation.
        self._constant: Value | None = None
        self._bounds: tuple[float, float] | None = None
        if isinstance(self.function, Item):
            subframe, item = frame.subframes[self.function.position - 1], filled[self.function.position - 1]
            if not self.checked and item.listed and subframe.style not in NUMERIC_STYLES:
                self._constant = item.listed if subframe.value is None else subframe.value
            elif item in present and _is_plain_number(subframe) and all(c[1] is item for c in self.checked):
                self._bounds = _bounds(subframe)

    def value(self, tokens: list[Token], at: int) -> Value | None:
        """The knowledge unit's value for a match that starts at token `at`; None if a constraint refuses it."""
        if self._bounds:
            number = tokens[at + self.start].number
            return number if number is not None and self._bounds[0] <= number <= self._bounds[1] else None
        if self._constant is not None:
            return self._constant
        for subframe, item, exceptions in self.checked:
            if not _allows(subframe, exceptions, tokens, at + item.start, at + item.end):
                return None
        if self.function is None:
            return join(tokens[at : at + self.length])
        items = zip(self.frame.subframes, self.filled, strict=True)
        return evaluate(self.function, [_item_value(subframe, item, tokens, at) for subframe, item in items])


def _is_plain_number(subframe: Subframe) -> bool:
    extras = (subframe.value is not None, subframe.exceptions, subframe.min_length, subframe.max_length)
    return subframe.style in NUMERIC_STYLES and not any(extras)


def _bounds(subframe: Subframe) -> tuple[float, float]:
    return -inf if subframe.min is None else subframe.min, inf if subframe.max is None else subframe.max


def _has_bounds(subframe: Subframe) -> bool:
    return (subframe.min, subframe.max, subframe.min_length, subframe.max_length) != (None,) * 4


def _item_value(subframe: Subframe, item: Filled, tokens: list[Token], at: int) -> Value | None:
    if item.start == item.end:
        return None
    if subframe.value is not None:
        return subframe.value
    if subframe.style in NUMERIC_STYLES:
        return tokens[at + item.start].number
    return item.listed or join(tokens[at + item.start : at + item.end])


def _allows(subframe: Subframe, exceptions: list[list[str]], tokens: list[Token], start: int, end: int) -> bool:
    if subframe.min is not None or subframe.max is not None:
        number = tokens[start].number
        low, high = _bounds(subframe)
        if number is None or not low <= number <= high:
            return False
    if subframe.min_length or subframe.max_length:
        length = len(join(tokens[start:end]))
        if not (subframe.min_length or 0) <= length <= (subframe.max_length or inf):
            return False
    return not any(_overlaps(phrase, tokens, start, end) for phrase in exceptions)


def _overlaps(phrase: list[str], tokens: list[Token], start: int, end: int) -> bool:
    """Whether `phrase` stands in the text and shares a token with the item, as "android auto" does with "auto"."""
    reach = len(phrase) - 1
    keys = [token.key for token in tokens[max(0, start - reach) : end + reach] if token.key not in JOINERS]
    return any(keys[i : i + len(phrase)] == phrase for i in range(len(keys)))


class _State(dict[str, "_State | None"]):
    """The next state for each symbol seen here so far."""

    __slots__ = ("depth", "endings", "threads")

    def __init__(self, threads: list[_Thread], endings: list[Ending], depth: int) -> None:
        self.threads, self.endings, self.depth = threads, endings, depth


class Matcher:
    def __init__(self, frames: Sequence[Frame], lists: Mapping[str, ValueList]) -> None:
        self._lists = {
            name: Lexicon((spelling.split(" "), value) for spelling, value in values.items())
            for name, values in lists.items()
        }
        self._frames = [self._compile(frame) for frame in frames]
        instances = [o.lexicon for frame in self._frames for options in frame.options for o in options if o.lexicon]
        own = [lexicon for lexicon in instances if lexicon not in self._lists.values()]
        self._instance_keys = JOINERS.union(BETWEEN_ITEMS, *(x.values for x in own), *(x.parts for x in own))
        self._symbol_of = Memo(self._symbol).__getitem__
        self._reset()

    def match(self, tokens: list[Token]) -> list[tuple[int, Ending]]:
        """Each place where a frame's items follow one another. `Ending.value` checks the constraints."""
        if self._states > MAX_STATES:
            self._reset()
        symbols = list(map(self._symbol_of, tokens))
        root, count, found = self._root, len(tokens), []
        for start in range(count):
            state, position = root, start
            while position < count:
                try:
                    following = state[symbols[position]]
                except KeyError:
                    following = state[symbols[position]] = self._step(state, tokens[position])
                if following is None:
                    break
                for ending in following.endings:
                    found.append((start, ending))
                state = following
                position += 1
        return found

    def knows(self, key: str) -> bool:
        return key in self._instance_keys or any(lexicon.knows(key) for lexicon in self._lists.values())

    def name_parts(self, field: str) -> set[str]:
        """The words of the field's longer names."""
        options = (o for c in self._frames if c.frame.field == field for options in c.options for o in options)
        return set().union(*(option.lexicon.parts for option in options if option.lexicon))

    def _reset(self) -> None:
        threads = [thread for compiled in self._frames for thread in _onward(_Thread(compiled, ()), 0)]
        self._root, self._states = _State(threads, [], 0), 0

    def _compile(self, frame: Frame) -> _Compiled:
        exceptions = [[key_parts(phrase) for phrase in subframe.exceptions] for subframe in frame.subframes]
        return _Compiled(frame, [self._options(subframe) for subframe in frame.subframes], exceptions)

    def _options(self, subframe: Subframe) -> list[_Option]:
        options = [
            _Option(pattern.certainty, self._lists[pattern.database] if pattern.database else None, pattern.function)
            for pattern in subframe.patterns
        ]
        if any(subframe.instances):
            spellings = [(key_parts(text), text) for text in subframe.instances if text]
            # An initialism may come with dots, as "o.n.o" does.
            dotted = [(list(parts[0]), text) for parts, text in spellings if len(parts) == 1 and len(parts[0]) == 3]
            options.append(_Option(1.0, Lexicon(spellings + dotted)))
        return sorted(options, key=lambda option: -option.certainty)

    def _symbol(self, token: Token) -> str:
        """All that the automaton can tell about a token. Words in no lexicon share a few symbols."""
        known = self.knows(token.key)
        return f"{token.shape} {token.glued:d}{token.number is None:d}{len(token.text) == 1:d} {known * token.key}"

    def _step(self, state: _State, token: Token) -> _State | None:
        self._states += 1
        # Of threads with the same future the first is kept, so ambiguous frames cannot multiply them.
        threads: dict[object, _Thread] = {}
        endings: dict[_Compiled, Ending] = {}
        for thread in state.threads:
            for moved in _advance(thread, token, state.depth):
                if len(moved.filled) < len(moved.compiled.options):
                    future = (moved.compiled, len(moved.filled), moved.option, moved.spelled, moved.last is None)
                    threads.setdefault(future, moved)
                elif moved.compiled not in endings:
                    endings[moved.compiled] = Ending(moved.compiled, moved.filled)
        return _State(list(threads.values()), list(endings.values()), state.depth + 1) if threads or endings else None


def _onward(thread: _Thread, position: int) -> Iterator[_Thread]:
    """The thread at its next subframe, and past each optional one."""
    yield thread
    subframes = thread.compiled.frame.subframes
    if len(thread.filled) < len(subframes) and subframes[len(thread.filled)].optional:
        yield from _onward(_Thread(thread.compiled, (*thread.filled, Filled(position, position, 0))), position)


def _advance(thread: _Thread, token: Token, position: int) -> Iterator[_Thread]:
    if thread.option:
        yield from _extend(thread, thread.option, token, position)
        return
    for option in thread.compiled.options[len(thread.filled)]:
        yield from _extend(_Thread(thread.compiled, thread.filled, option, position), option, token, position)
    if position and thread.last is None and (token.key in BETWEEN_ITEMS or _ends_abbreviation(thread, token)):
        yield thread._replace(last=token)


def _ends_abbreviation(thread: _Thread, token: Token) -> bool:
    """The dot in "Rs. 500"."""
    key = thread.filled[-1].key or ""
    return token.key == "." and key.isalpha() and len(key) < MAX_ABBREVIATION


def _extend(thread: _Thread, option: _Option, token: Token, position: int) -> Iterator[_Thread]:
    """Add a token to the open item, which may go on, end here, or both."""
    spelled, listed = thread.spelled, None
    if option.lexicon:
        if spelled and token.key in JOINERS:
            if position - thread.start < MAX_RUN and (token.key != "." or len(spelled) <= MAX_ABBREVIATION):
                yield thread
            return
        spelled += token.key
        goes_on, listed = spelled in option.lexicon.beginnings, option.lexicon.values.get(spelled)
        complete = listed is not None
    else:
        function = FUNCTIONS[option.function]
        complete = function.fits(token)
        if not (function.inside and function.inside(thread.last, token) if thread.last else complete):
            return
        goes_on = function.inside is not None and position - thread.start + 1 < MAX_RUN
    if goes_on:
        yield thread._replace(spelled=spelled, last=token)
    if complete:
        item = Filled(thread.start, position + 1, option.certainty, spelled or None, listed)
        yield from _onward(_Thread(thread.compiled, (*thread.filled, item)), position + 1)
