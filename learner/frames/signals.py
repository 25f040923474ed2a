"""What speaks for or against a candidate. Each signal shows a word, and the knowledge base holds a weight for it."""

from collections.abc import Iterator
from math import log10

from learner.frames.candidates import Candidate, Signal
from learner.frames.proposer import Ad
from learner.frames.span_signals import SPAN_SIGNALS, SPAN_WINDOWS, SpanObserver
from learner.text.english import PREPOSITIONS
from learner.text.numbers import Number
from learner.text.tokens import BREAK, DELIMITER, DIGITS, LOWER, TITLE, WORD_SHAPES, Memo, Token

SIGNALS = (
    "size",
    "shape",
    "edges",
    "overlap",
    "place",
    "company",
    "left",
    "right",
    "follows",
    "precedes",
    "governor",
    "last",
)
WINDOWS = ("before", "after")
CLAUSE_ENDS = frozenset({*".,;!?|•*", BREAK})
SENTENCE_ENDS = CLAUSE_ENDS - {","}
FILLERS = frozenset({*":-=~#*_(", "the"})  # Looked past for the word to the left, as in "Price: 800".
BEFORE, AFTER, GOVERNS = 4, 3, 10

# Weights by field, signal and what the signal showed.
Weights = dict[str, dict[str, dict[str, float]]]
# What the single signals showed, and the words in each window.
Observed = tuple[tuple[str, ...], tuple[list[str], ...]]


def add_weights(*layers: Weights, scale: float = 1.0) -> Weights:
    total: Weights = {}
    for layer in layers:
        for field, tables in layer.items():
            for signal, table in tables.items():
                summed = total.setdefault(field, {}).setdefault(signal, {})
                summed.update({word: summed.get(word, 0.0) + scale * weight for word, weight in table.items()})
    return total


def size_of(number: Number) -> str:
    """Small counts one by one, the rest in half orders of magnitude."""
    return str(number) if number < 10 else f"1e{int(2 * log10(number)) / 2}"


_size_of = Memo(size_of)


def names_of(candidate: Candidate) -> tuple[tuple[str, ...], tuple[str, ...]]:
    return (SPAN_SIGNALS, SPAN_WINDOWS) if candidate.form.open_ended else (SIGNALS, WINDOWS)


def spelled_out(candidate: Candidate, observed: Observed) -> list[Signal]:
    (signals, windows), (shown, words) = names_of(candidate), observed
    in_windows = [(window, word) for window, seen in zip(windows, words, strict=True) for word in seen]
    return [*candidate.form.signals, *(pair for pair in zip(signals, shown, strict=True) if pair[1]), *in_windows]


def observe(ad: Ad) -> Iterator[Observed]:
    """For each of the ad's candidates in turn."""
    tokens, words = ad.tokens, ad.words
    plausible = [c for c in ad.candidates if c.form.plausible]
    ending, starting = {c.right: c for c in plausible}, {c.left: c for c in plausible}
    covering: dict[int, Candidate] = {}
    for c in plausible:
        for at in range(c.left, c.right):
            if at not in covering or covering[at].right - covering[at].left < c.right - c.left:
                covering[at] = c
    present: set[object] = {c.meaning for c in plausible}
    title_end = words.index(BREAK)
    met: set[object] = set()
    spans: SpanObserver | None = None
    for c in ad.candidates:
        form, first = c.form, tokens[c.start]
        if form.open_ended:
            spans = spans or SpanObserver(tokens)
            yield spans.observe(c.start, c.end)
            continue
        left, right = c.left, c.right
        while left and words[left - 1] in FILLERS and c.left - left < 3:
            left -= 1
        previous = ending.get(left)
        following = starting.get(right) or (starting.get(right + 1) if words[right] in FILLERS else None)
        is_name = isinstance(c.value, str)
        place = ("opening" if left < 2 else "title" if left < title_end else "body") + (
            " later" if form.field in met else ""
        )
        if form.plausible:
            met.add(form.field)
        signals = (
            str(c.end - c.start) if is_name else _size_of[c.value],  # type: ignore[index]
            _shape(first) if is_name else first.word if form.plausible else f"bare {first.word}",
            _edges(tokens, c, previous is None, following is None),
            _overlap(c, covering.get(c.start)),
            place,
            _company(c, previous, following, present, words) if form.companions else "",
            words[left - 1],
            words[right],
            previous.form.field.name if previous else "",
            following.form.field.name if following else "",
            _governor(words, left) if is_name else "",
            words[c.end - 1] if c.end - c.start > 1 else "",
        )
        yield signals, (_clause_before(words, left), _clause_after(words, right))


def _shape(token: Token) -> str:
    return token.shape if token.key == token.word or token.shape == DIGITS else "misspelt"


def _edges(tokens: list[Token], c: Candidate, open_left: bool, open_right: bool) -> str:
    """Whether the candidate is cut out of a longer code or capitalised name. Another unit beside it is neither."""
    before = _bond(tokens[c.left - 1], tokens[c.left]) if c.left and open_left else "-"
    after = _bond(tokens[c.right - 1], tokens[c.right]) if c.right < len(tokens) and open_right else "-"
    return "" if before == after == "-" else before + after


def _bond(first: Token, second: Token) -> str:
    if not second.glued:
        return "N" if first.shape == TITLE and second.shape == TITLE else "-"
    if first.shape == DELIMITER or second.shape == DELIMITER or BREAK in (first.shape, second.shape):
        return "-"
    # A capitalised word glued on is a lost line break, not part of a code.
    lost_break = second.shape == TITLE or (first.shape in WORD_SHAPES and len(first.key) > 3 and second.shape != LOWER)
    return "-" if lost_break else "G"


def _overlap(c: Candidate, other: Candidate | None) -> str:
    if other is None or other is c or c.accompanies(other):
        return ""
    if other.left >= c.left and other.right <= c.right:
        return "equal" if (other.left, other.right) == (c.left, c.right) else "extends" + _whose(c, other)
    return "inside" + _whose(c, other)


def _whose(c: Candidate, other: Candidate) -> str:
    return " own" if other.form.field is c.form.field else " other"


def _company(
    c: Candidate, previous: Candidate | None, following: Candidate | None, present: set[object], words: list[str]
) -> str:
    companions = c.form.companions or set()
    if (previous and previous.meaning in companions) or (following and following.meaning in companions):
        return "beside"
    return "present" if not (companions.isdisjoint(present) and companions.isdisjoint(words)) else "absent"


def _governor(words: list[str], at: int) -> str:
    """The nearest preposition before, in the same sentence: "to" for each name in "close to Kew, Hawthorn and ..."."""
    for word in words[max(0, at - GOVERNS) : at][::-1]:
        if word in PREPOSITIONS:
            return word
        if word in SENTENCE_ENDS:
            break
    return ""


def _clause_before(words: list[str], at: int) -> list[str]:
    window = words[at - BEFORE if at > BEFORE else 0 : at]
    while not CLAUSE_ENDS.isdisjoint(window):
        del window[0]
    return window


def _clause_after(words: list[str], at: int) -> list[str]:
    window = words[at : at + AFTER]
    while not CLAUSE_ENDS.isdisjoint(window):
        window.pop()
    return window
