"""Matches all frames in one pass over the tokens.

The frames are compiled into one automaton. Its states are built on first use and remembered, so the cost
of a token does not depend on how many frames and list values there are.
"""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import accumulate, chain, compress, pairwise, repeat, starmap
from math import inf
from typing import NamedTuple

import numpy as np

from learner.core.arrays import Ints, IntTable, expand_ranges, look_up, pair, unpair
from learner.core.memo import Memo
from learner.core.numbers import Value
from learner.core.tokens import JOINERS, Token, join, key_parts
from learner.frames.language import Frame, Item, Subframe, ValueList, evaluate, positions_used
from learner.frames.patterns import FUNCTIONS, MAX_RUN

BETWEEN_ITEMS = frozenset("-–/:")  # "4-door", "$770/week" and "Price: 800" need no subframe for the mark.
_PASSED = BETWEEN_ITEMS | {"."}
MAX_ABBREVIATION = 4  # Letters before a dot that is no full stop, as in "St. Kilda".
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


# A subframe that waits for its first token: its frame, and its place there.
_Slot = tuple[_Compiled, int]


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
        self.has_exceptions = any(exceptions for _, _, exceptions in self.checked)
        read = [item for item in used if not item.listed or frame.subframes[filled.index(item)].style in NUMERIC_STYLES]
        read += [item for subframe, item, _ in self.checked if _has_bounds(subframe) and item not in read]
        # How many of the text's tokens the value depends on: none, the one at `start`, or more.
        self.depends_on = sum(item.end - item.start + (item.start != self.start) for item in read)
        one_word = any(len(phrase) == 1 for *_, phrases in self.checked for phrase in phrases)
        self.depends_on += 2 * (self.function is None or one_word or (self.has_exceptions and len(filled) > 1))

    @property
    def bounds(self) -> tuple[float, float] | None:
        """Those of the number at `start`, if that is the value and no other constraint holds."""
        if self.depends_on != 1 or not isinstance(self.function, Item):
            return None
        subframe = self.frame.subframes[self.function.position - 1]
        is_number = subframe.style in NUMERIC_STYLES and subframe.value is None
        is_free = not (subframe.min_length or subframe.max_length) and all(each[0] is subframe for each in self.checked)
        return _bounds(subframe) if is_number and is_free else None

    def value_alone(self, token: Token) -> Value | None:
        """The value where it depends on `token` at most, and no exception is near."""
        return self.value([token] * self.length, 0)

    def value(self, tokens: list[Token], at: int) -> Value | None:
        """The knowledge unit's value for a match that starts at token `at`; None if a constraint refuses it."""
        for subframe, item, exceptions in self.checked:
            if not _allows(subframe, exceptions, tokens, at + item.start, at + item.end):
                return None
        if self.function is None:
            return join(tokens[at : at + self.length])
        items = zip(self.frame.subframes, self.filled, strict=True)
        return evaluate(self.function, [_item_value(subframe, item, tokens, at) for subframe, item in items])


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


class Matcher:
    """States, symbols and endings are numbers. State 0 is the dead end, and symbol 0 a boundary that leads there."""

    def __init__(self, frames: Sequence[Frame], lists: Mapping[str, ValueList]) -> None:
        self._lists = {
            name: Lexicon((spelling.split(" "), value) for spelling, value in values.items())
            for name, values in lists.items()
        }
        self._frames = [self._compile(frame) for frame in frames]
        options = [option for frame in self._frames for options in frame.options for option in options]
        lexicons = {*self._lists.values(), *(option.lexicon for option in options if option.lexicon)}
        known = JOINERS.union(BETWEEN_ITEMS, *(x.values for x in lexicons), *(x.parts for x in lexicons))
        self.knows = known.__contains__
        # The slots that a key, a long list or a pattern function can begin to fill.
        self._slots_of_key: dict[str, list[_Slot]] = {}
        self._slots_of_list: dict[Lexicon, list[_Slot]] = {lexicon: [] for lexicon in self._lists.values()}
        self._slots_of_function: dict[str, list[_Slot]] = {}
        for frame in self._frames:
            for place, options in enumerate(frame.options):
                for option in options:
                    self._note(option, (frame, place))
        self._fits = [FUNCTIONS[name].fits for name in self._slots_of_function]
        self._has_runs = any(FUNCTIONS[name].inside for name in self._slots_of_function)
        self._symbols: dict[tuple[object, ...], int] = {}
        # For each symbol, a token that has it, and the slots that it may begin to fill.
        self._examples: list[tuple[Token, set[_Slot | None]]] = [(Token("\n"), set())]
        self.endings: list[Ending] = []
        first = [thread for frame in self._frames for thread in _onward(_Thread(frame, ()), 0)]
        self._states = [_state([], 0), _state(first, 0)]
        self._state_of: dict[tuple[object, ...], int] = {}
        self._first_ending: dict[tuple[object, ...], int] = {}
        # For each state, the range of `endings` that it reaches, and whether it goes on.
        self._reached, self._first = IntTable(3), IntTable(1)
        self._reached.append([0] * 6)
        self._first.append([0])
        self._next = Memo[int, int](lambda key: self._step(*unpair(key)))

    @property
    def exception_pairs(self) -> set[tuple[str, str]]:
        """Where an exception reaches beyond a match, one of these pairs of keys lies across the match's edge."""
        phrases = [phrase for frame in self._frames for phrases in frame.exceptions for phrase in phrases]
        pairs = {words for phrase in phrases for words in pairwise(phrase)}
        return pairs | {half for a, b in pairs for mark in JOINERS for half in ((a, mark), (mark, b))}

    def symbol(self, token: Token) -> int:
        """All that the frames can tell about a token. Words in no lexicon share a few symbols."""
        traits = (
            token.key if self.knows(token.key) else "",
            self._has_runs and (token.glued, token.shape),
            *[fits(token) for fits in self._fits],
        )
        if (symbol := self._symbols.get(traits)) is None:
            symbol = self._symbols[traits] = len(self._examples)
            key, slots = token.key, {None, *self._slots_of_key.get(token.key, ())}
            slots.update(*compress(self._slots_of_function.values(), traits[2:]))
            slots.update(*[its for x, its in self._slots_of_list.items() if key in x.values or key in x.beginnings])
            self._examples.append((token, slots))
            self._first.append([self._step(1, symbol)])
        return symbol

    def scan(self, symbols: Ints) -> tuple[Ints, Ints]:
        """Where matches begin, and their endings. `symbols` ends in a boundary; `Ending.value` checks constraints."""
        (states,) = self._first.columns(symbols)
        starts = np.flatnonzero(states)
        states, found, depth = states[starts], [(starts[:0], starts[:0])], 1
        while len(starts):
            first, count, goes_on = self._reached.columns(states)
            endings, owners = expand_ranges(first, count)
            found.append((starts[owners], endings))
            starts, states = starts[goes_on == 1], states[goes_on == 1]
            states = look_up(self._next, pair(states, symbols[starts + depth]))
            starts, states, depth = starts[states > 0], states[states > 0], depth + 1
        return np.concatenate([starts for starts, _ in found]), np.concatenate([endings for _, endings in found])

    def match(self, tokens: Sequence[Token | None]) -> list[tuple[int, Ending]]:
        """`scan` for a list of tokens, in the order of the text. No match crosses a None."""
        starts, endings = self.scan(np.array([self.symbol(token) if token else 0 for token in (*tokens, None)]))
        return [(starts[row].item(), self.endings[endings[row]]) for row in np.argsort(starts, kind="stable")]

    def name_parts(self, field: str) -> set[str]:
        """The words of the field's longer names."""
        options = (o for c in self._frames if c.frame.field == field for options in c.options for o in options)
        return set().union(*(option.lexicon.parts for option in options if option.lexicon))

    def _note(self, option: _Option, slot: _Slot) -> None:
        if not option.lexicon:
            self._slots_of_function.setdefault(option.function, []).append(slot)
        elif option.lexicon in self._slots_of_list:
            self._slots_of_list[option.lexicon].append(slot)
        else:
            for key in (*option.lexicon.values, *option.lexicon.beginnings):
                self._slots_of_key.setdefault(key, []).append(slot)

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

    def _step(self, state: int, symbol: int) -> int:
        (current, waiting, depth), (token, slots) = self._states[state], self._examples[symbol]
        if not depth or token.key not in _PASSED:
            if slots.isdisjoint(waiting):
                return 0
            current = [current[n] for n in sorted(chain.from_iterable(map(waiting.get, slots, repeat(()))))]
        # Of threads with the same future the first is kept, so ambiguous frames cannot multiply them.
        threads: dict[object, _Thread] = {}
        endings: dict[_Compiled, tuple[Filled, ...]] = {}
        for thread in current:
            for moved in _advance(thread, token, depth):
                if len(moved.filled) < len(moved.compiled.options):
                    future = (moved.compiled, len(moved.filled), moved.option, moved.spelled, moved.last is None)
                    threads.setdefault(future, moved)
                elif moved.compiled not in endings:
                    endings[moved.compiled] = moved.filled
        if not threads and not endings:
            return 0
        # Many tokens lead to the same state, as numbers do that are also part of some name.
        ended = tuple(endings.items())
        same = (depth, ended, *[(future, t.filled, t.start) for future, t in threads.items()], self._has_runs and token)
        if same not in self._state_of:
            self._state_of[same] = len(self._states)
            if (first := self._first_ending.setdefault(ended, len(self.endings))) == len(self.endings):
                self.endings += starmap(Ending, ended)
            self._reached.append((first, len(ended), bool(threads)))
            self._states.append(_state(list(threads.values()), depth + 1))
        return self._state_of[same]


def _state(threads: list[_Thread], depth: int) -> tuple[list[_Thread], dict[_Slot | None, list[int]], int]:
    """With the threads' numbers by the slot that each waits at. Those inside an item are under None."""
    waiting: dict[_Slot | None, list[int]] = {}
    for number, thread in enumerate(threads):
        waiting.setdefault(None if thread.option else (thread.compiled, len(thread.filled)), []).append(number)
    return threads, waiting, depth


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
        if not option.lexicon or token.key in option.lexicon.values or token.key in option.lexicon.beginnings:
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
        if spelled and token.key in JOINERS and spelled + token.key not in option.lexicon.values:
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
