"""The ExPoS methods, which see a page as a string of words and remove the patterns that a site's pages share."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import replace

from learner.pages.offers.lines import Line, Lines
from learner.pages.offers.offer import Offer
from learner.pages.page import Page

# The paper's l: the fewest words in a pattern.
PATTERN_WORDS = 3
# The paper asks for every document. A share lets a site have optional parts.
FREQUENT = 0.9

Words = Sequence[str]
# One byte a word, set where the word is part of a pattern.
Mask = bytearray


class FrequencyIndex:
    """In how many documents of a batch each string of `PATTERN_WORDS` words occurs."""

    def __init__(self, batch: Sequence[Words]) -> None:
        documents = set(map(tuple, batch))
        self.size = len(documents)
        self.least = max(2, FREQUENT * self.size)
        self._counts = Counter(string for words in documents for string in set(_strings(words)))

    def frequencies(self, words: Words) -> list[int]:
        """For the string that starts at each word. A longer string's frequency is the least of those within it."""
        return [self._counts.get(string, 0) for string in _strings(words)]


Method = Callable[[Words, FrequencyIndex], Mask]


def _strings(words: Words) -> "zip[tuple[str, ...]]":
    return zip(*(words[offset:] for offset in range(PATTERN_WORDS)), strict=False)


def _mark(mask: Mask, start: int, end: int) -> None:
    mask[start:end] = b"\1" * (end - start)


def recursive_substrings(words: Words, index: FrequencyIndex) -> Mask:
    """RSA: halve the text until a part is frequent, then extend that part at both ends, as halving cuts patterns."""
    frequencies, mask = index.frequencies(words), Mask(len(words))
    pending, reached = [(0, len(frequencies))] if frequencies else [], 0
    while pending:
        start, end = pending.pop()
        if end <= reached:
            continue
        if min(frequencies[start:end]) >= index.least:
            while start and frequencies[start - 1] >= index.least:
                start -= 1
            while end < len(frequencies) and frequencies[end] >= index.least:
                end += 1
            _mark(mask, start, end + PATTERN_WORDS - 1)
            reached = end
        elif max(frequencies[start:end]) >= index.least:
            pending += [((start + end) // 2, end), (start, (start + end) // 2)]
    return mask


def linear_substrings(words: Words, index: FrequencyIndex) -> Mask:
    """LSA: test the string that starts at each word. Overlapping patterns merge in the mask."""
    mask = Mask(len(words))
    for start, frequency in enumerate(index.frequencies(words)):
        if frequency >= index.least:
            _mark(mask, start, start + PATTERN_WORDS)
    return mask


def header_and_footer(words: Words, index: FrequencyIndex) -> Mask:
    """CHFR: keep the stretch in which changed words are furthest ahead of common ones.

    So a header or footer goes on past a date or a counter, as long as common words make up for it.
    """
    lead = best = start = 0
    kept = 0, 0
    for end, common in enumerate(linear_substrings(words, index), 1):
        lead += -1 if common else 1
        if lead <= 0:
            lead, start = 0, end
        elif lead > best:
            best, kept = lead, (start, end)
    mask = Mask(len(words))
    _mark(mask, 0, kept[0])
    _mark(mask, kept[1], len(words))
    return mask


def prefiltered(method: Method) -> Method:
    """Gives `method` only what lies between header and footer."""

    def filtered(words: Words, index: FrequencyIndex) -> Mask:
        mask = header_and_footer(words, index)
        start, end = mask.find(0), mask.rfind(0) + 1
        if end:
            mask[start:end] = method(words[start:end], index)
        return mask

    return filtered


def pattern_remover(method: Method, batch: Sequence[Page]) -> Callable[[Page], Offer]:
    """Indexes the batch, and gives the function that filters any page of the same source."""
    index = FrequencyIndex([_words(Lines(page).lines) for page in batch])

    def read(page: Page) -> Offer:
        lines, kept, start = Lines(page).lines, [], 0
        mask = method(_words(lines), index)
        for line in lines:
            removed = mask[start : (start := start + line.text.count(" ") + 1)]
            if not all(removed):
                kept.append(_without(line, removed) if any(removed) else line)
        return Offer(page, kept)

    return read


def _words(lines: list[Line]) -> list[str]:
    return [word for line in lines for word in line.text.split(" ")]


def _without(line: Line, removed: Mask) -> Line:
    """A word may run across elements, so the pieces are filtered by character."""
    words = list(zip(line.text.split(" "), removed, strict=True))
    dropped = (gone for word, gone in words for _ in word)
    pieces = [
        (holder, "".join(character for character in text if character.isspace() or not next(dropped)))
        for holder, text in line.pieces
    ]
    return replace(line, text=" ".join(word for word, gone in words if not gone), trimmed=pieces)
