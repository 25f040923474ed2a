"""Follows a value's place in an ad's text through the site's edits."""

from difflib import SequenceMatcher
from itertools import accumulate

from crawler.store.layout import Row
from learner.core.tokens import DIGITS, Token, tokenise

CONTEXT = 300  # Characters on either side of a value that are compared to find it again.


def followed(reading: Row, old_text: str, new_text: str) -> Row | None:
    """The reading as its place now stands: the same words, or the same but for a new number.

    None if it had no place, or if that is gone or says something else.
    """
    evidence = reading["evidence"]
    if not (evidence and evidence["span"]) or old_text[slice(*evidence["span"])] != evidence["text"]:
        return None
    if old_text == new_text:
        return reading
    start, end = evidence["span"]
    (old, old_spans), (new, new_spans) = _tokens(old_text), _tokens(new_text)
    near = [at for at, (first, last) in enumerate(old_spans) if start - CONTEXT < last and first < end + CONTEXT]
    old, old_spans = [old[at] for at in near], [old_spans[at] for at in near]
    twins = _twins(old, new)
    own = [at for at, (first, last) in enumerate(old_spans) if start < last and first < end]
    if not own or any(twins.get(at) != twins.get(own[0], -1) + at - own[0] for at in own):
        return None
    edited = [(old[at].number, new[twins[at]].number) for at in own if old[at].key != new[twins[at]].key]
    if edited and [was for was, _ in edited] != [reading["value"]]:
        return None
    span = [new_spans[twins[own[0]]][0], new_spans[twins[own[-1]]][1]]
    placed = evidence | {"span": span, "text": new_text[slice(*span)]}
    return reading | {"value": edited[0][1] if edited else reading["value"], "evidence": placed}


def _tokens(text: str) -> tuple[list[Token], list[tuple[int, int]]]:
    tokens = tokenise(text)
    ends = accumulate(len(token.piece) for token in tokens)
    return tokens, [(end - len(token.text), end) for token, end in zip(tokens, ends, strict=True)]


def _twins(old: list[Token], new: list[Token]) -> dict[int, int]:
    """Each old token's place among the new. A number's twin may be the one number that has taken its place."""
    twins: dict[int, int] = {}
    edits = SequenceMatcher(None, [t.key for t in old], [t.key for t in new], autojunk=False).get_opcodes()
    for kind, old_start, old_end, new_start, new_end in edits:
        if kind == "equal":
            twins |= zip(range(old_start, old_end), range(new_start, new_end), strict=True)
        elif kind == "replace":
            were, are = _numbers(old, old_start, old_end), _numbers(new, new_start, new_end)
            if len(were) == len(are) == 1 and _is_like(old[were[0]], new[are[0]]):
                twins[were[0]] = are[0]
    return twins


def _numbers(tokens: list[Token], start: int, end: int) -> list[int]:
    return [at for at in range(start, end) if tokens[at].shape == DIGITS]


def _is_like(old: Token, new: Token) -> bool:
    """A number of another order, such as a phone number where the price stood, is another thing."""
    return bool(old.number and new.number and old.number / 10 < new.number < old.number * 10)
