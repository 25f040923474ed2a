"""The features of open-ended fields. With no list to lean on, they look further round a span, and inside it."""

from array import array
from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterator, Mapping
from itertools import accumulate, chain, groupby, islice, pairwise

import numpy as np

from learner.ads.candidates import Candidates
from learner.ads.open_ended import classes_of, edge_views
from learner.core.abbreviations import root
from learner.core.arrays import Ints, expand_ranges, pair, unpair
from learner.core.common import FUNCTION_WORDS, PREPOSITIONS
from learner.core.languages import RARE, Language, spoken
from learner.core.places import size_of_place
from learner.core.tokens import BREAK, LOWER, TITLE, UPPER, WORD_SHAPES, Token

SPAN_FEATURES = (
    *("first", "last", "ending", "pattern", "length", "start", "end", "left", "right", "left pair", "right pair"),
    *("sentence", "order", "mentions", "line", "verb before", "verb after", "governor"),
    *("gazetteer", "rarity", "endings", "extent", "repeated"),
)
SPAN_WINDOWS = ("inside", "before", "after", "far before", "far after", "opening", "elsewhere", "outline")
CAPITALS = (TITLE, UPPER)
PLACE_TOKENS = 5
COUNTED = 5000  # Characters in which a name's mentions are counted.
NEAR, FAR, OTHER_MENTIONS = 4, 16, 4


def observe_spans(c: Candidates, endings: Mapping[str, str]) -> Iterator[tuple[str, Ints, Ints]]:
    """Each feature with its candidates and words. Fields often propose the same span, which is looked at once.

    `endings` gives, for a word with which many names end, their field.
    """
    rows, batch = np.flatnonzero(c.open_ended), c.batch
    if not len(rows):
        return
    spans, span_of = np.unique(pair(c.start[rows], c.end[rows]), return_inverse=True)
    # Numbered ad by ad, in four bytes each: the words of a whole batch would take ten times the room.
    words, sizes, number = array("i"), array("i"), batch.names.__getitem__
    in_windows = [array("i") for _ in SPAN_WINDOWS]
    for ad, in_ad in groupby(map(unpair, spans.tolist()), key=lambda span: batch.ad[span[0]]):
        at = int(batch.openings[ad]) + 1
        observer = _SpanObserver(batch.tokens(at, int(batch.openings[ad + 1])), spoken(batch.languages[ad]), endings)
        features, windows = zip(*(observer.observe(start - at, end - at) for start, end in in_ad), strict=True)
        words.extend(map(number, chain.from_iterable(features)))
        sizes.extend(map(len, chain.from_iterable(windows)))
        for numbered, window in zip(in_windows, zip(*windows, strict=True), strict=True):
            numbered.extend(map(number, chain.from_iterable(window)))
    for feature, shown in zip(SPAN_FEATURES, np.asarray(words).reshape(len(spans), -1).T, strict=True):
        yield feature, rows, shown[span_of]
    counts = np.asarray(sizes).reshape(len(spans), -1).T
    for feature, numbered, count in zip(SPAN_WINDOWS, in_windows, counts, strict=True):
        places, owners = expand_ranges((np.cumsum(count) - count)[span_of], count[span_of])
        yield feature, rows[owners].astype(np.int32), np.asarray(numbered)[places]


class _SpanObserver:
    def __init__(self, tokens: list[Token], language: Language, endings: Mapping[str, str]) -> None:
        self.tokens = tokens
        self.keys = [token.key for token in tokens]
        self.joined = f" {' '.join(self.keys)} "
        self.bands = [language.band(token.key) if token.shape in WORD_SHAPES else "" for token in tokens]
        self.endings = [*(endings.get(key, "") for key in self.keys), ""]
        self.words = words = edge_views(tokens)[0]
        self.roots = list(map(root, words))
        self.classes = [*map(classes_of, tokens), BREAK]
        self.lines = [0, *(at + 1 for at, word in enumerate(words) if word == BREAK)]
        self.sentences = sorted({*self.lines, *(at + 1 for at in range(len(tokens) - 1) if self._is_full_stop(at))})
        capital = [kind in CAPITALS for kind in self.classes]
        self.names = [at for at, is_capital in enumerate(capital) if is_capital and not capital[at - 1]]
        self.places: dict[str, list[int]] = defaultdict(list)
        for at in self.names:
            self.places[words[at]].append(at)

    def observe(self, start: int, end: int) -> tuple[tuple[str, ...], tuple[list[str], ...]]:
        words, roots, classes = self.words, self.roots, self.classes
        sentence = bisect_right(self.sentences, start) - 1
        opening = max(self.sentences[sentence], start - FAR)
        closing = min(self.sentences[min(bisect_right(self.sentences, end), len(self.sentences) - 1)], end + FAR)
        line = self.lines[bisect_right(self.lines, start) - 1]
        mentions, order = self.places.get(words[start], []), bisect_left(self.names, start)
        verbs_before, verbs_after = self._content(opening, start), self._content(end, closing)
        governor = next((word for word in reversed(words[opening:start]) if word in PREPOSITIONS), "")
        features = (
            words[start],
            words[end - 1],
            words[end - 1][-3:],
            " ".join(kind for kind, _ in groupby(classes[start:end])),
            str(min(end - start, 9)),
            f"{classes[start - 1]} {classes[start]}",
            f"{classes[end - 1]} {classes[end]}",
            words[start - 1],
            words[end],
            " ".join(roots[max(0, start - 2) : start]),
            " ".join(roots[end : end + 2]),
            str(min(sentence, 5)),
            str(min(order, 6)),
            f"{min(len(mentions), 3)} {'first' if not mentions or mentions[0] >= start else 'again'}",
            words[line] if line < start else "",
            verbs_before[-1] if verbs_before else "",
            verbs_after[0] if verbs_after else "",
            f"{verbs_before[-1] if verbs_before else ''} {governor}",
            *self._of_name(start, end, line),
        )
        others = [at for at in mentions[:OTHER_MENTIONS] if at != start]
        windows = (
            roots[start:end],
            roots[max(opening, start - NEAR) : start],
            roots[end : min(closing, end + NEAR)],
            verbs_before,
            verbs_after,
            # What the text's first name does is told by the rest of its sentence, however far on.
            [] if order else self._pairs(end, min(len(words), end + FAR)),
            [word for at in others for word in (f"{roots[at - 1]} _", f"_ {self._after_name(at)}")],
            [
                *self._outlines("<", classes[max(0, start - FAR) : start][::-1]),
                *self._outlines(">", classes[end : end + FAR]),
            ],
        )
        return features, windows

    def _of_name(self, start: int, end: int, line: int) -> tuple[str, ...]:
        """What holds of a name whatever its words are."""
        classes, keys, endings = self.classes, self.keys[start:end], self.endings
        opens, closes = classes[start - 1] not in CAPITALS, classes[end] not in CAPITALS
        size = size_of_place("".join(keys)) if classes[start] in CAPITALS and len(keys) <= PLACE_TOKENS else ""
        bands = self.bands[start:end]
        rarest = RARE if RARE in bands else max(bands, key=len)
        inside = next(filter(None, endings[start : end - 1]), "")
        mentions = self.joined.count(f" {' '.join(keys)} ", 0, COUNTED)
        is_line = start == line and self.words[end] == BREAK
        return (
            size and f"{size}, {rarest}, {'whole' if opens and closes else 'part'}",
            f"{bands[0]} / {rarest}",
            f"{inside} / {endings[end - 1]} / {'' if closes else endings[end]}",
            f"{'first' if not line else 'later'} line, {'all' if is_line else 'head' if start == line else 'part'}",
            f"{min(mentions, 3)} {'whole' if opens and closes else 'part'}",
        )

    def _outlines(self, side: str, classes: list[str]) -> list[str]:
        """What comes next on one side, with a whole name as one word: "> of Aa ," for "of Birch Tools,"."""
        runs = (kind for kind, _ in groupby(TITLE if kind == UPPER else kind for kind in classes))
        return list(accumulate(islice(runs, NEAR), "{} {}".format, initial=side))[2:]

    def _content(self, start: int, end: int) -> list[str]:
        return [self.roots[at] for at in range(start, end) if self.classes[at] == LOWER]

    def _pairs(self, start: int, end: int) -> list[str]:
        kept = [
            self.roots[at] for at in range(start, end) if self.classes[at] == LOWER or self.words[at] in FUNCTION_WORDS
        ]
        return [*kept, *(f"{a} {b}" for a, b in pairwise(kept))]

    def _after_name(self, at: int) -> str:
        stop = min(at + FAR, len(self.tokens))
        return self.roots[next((i for i in range(at, stop) if self.classes[i] not in CAPITALS), stop)]

    def _is_full_stop(self, at: int) -> bool:
        tokens = self.tokens
        ends = tokens[at].key in ".!?" and not tokens[at + 1].glued and tokens[at + 1].shape in CAPITALS
        return ends and (len(tokens[at - 1].key) > 2 or tokens[at - 1].shape == LOWER)
