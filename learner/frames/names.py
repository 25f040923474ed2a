"""From the cells of an open field to its value list, leaving out what is no value."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Mapping
from itertools import takewhile

from learner.core.abbreviations import is_child, is_marked_short
from learner.core.cells import is_placeholder
from learner.core.common import FUNCTION_WORDS, any_of, english
from learner.core.fields import Field
from learner.core.tokens import key_of

MAX_WORDS = 8
ODD_SHAPE = 0.02  # A lone value is a wrong cell if fewer of the repeated values than this look like it.
ENOUGH_REPEATED = 20  # Repeated values needed before their shapes say what is odd.
TRIM_OF = 3  # A word that follows this many different names is a trim level.
STANDS_ALONE = 0.25
_ARTICLE = re.compile(rf"(?i)^{any_of(english('articles'))} ")
_ALTERNATIVES = re.compile(r"\s+[/–-]\s+|\s*[;|]\s*")


def names_in(field: Field, cell: str) -> list[str]:
    """ "SOMA / South Beach" names two places; in "Ajax, ON" and "Golf (Mk7)" the rest only qualifies the first."""
    parts = [_ARTICLE.sub("", re.split(r",\s|\s?\(", part)[0].strip(" ,")) for part in _ALTERNATIVES.split(cell)]
    return [part for part in parts if not is_placeholder(part) and len(part.split()) <= MAX_WORDS]


def learn_names(
    field: Field, examples: Counter[str], negatives: Mapping[str, int], vouched: Collection[str] = ()
) -> dict[str, tuple[str, int]]:
    """Each spelling worth matching, with the value that it stands for and its count.

    `negatives` counts, by key, the examples of the other fields.
    """
    spellings: dict[str, Counter[str]] = defaultdict(Counter)
    bases = base_names(examples) if field.base_name else {}
    for text, count in examples.items():
        name = bases.get(text, text)
        spellings[key_of(name)][name] += count
    counts = {key: texts.total() for key, texts in spellings.items()}
    shown = {key: max(texts, key=lambda t: (t != t.lower(), texts[t], t)) for key, texts in spellings.items()}
    shapes = Counter(_shape(shown[key]) for key, count in counts.items() if count > 1)

    def is_odd(key: str) -> bool:
        rare_shape = shapes.total() >= ENOUGH_REPEATED and shapes[_shape(shown[key])] < ODD_SHAPE * shapes.total()
        return key in FUNCTION_WORDS or (
            key not in vouched and ((counts[key] == 1 and rare_shape) or negatives.get(key, 0) > 3 * counts[key])
        )

    names: dict[str, tuple[str, int]] = {}
    for key, texts in spellings.items():
        if not is_odd(key):
            value = field.value_of.get(key) or _in_full(shown[key], shown) or shown[key]
            names |= dict.fromkeys(texts, (str(value), counts[key]))
    for text, stated in field.spellings.items():
        names[text] = (str(stated), max(counts.get(key_of(text), 0), counts.get(key_of(str(stated)), 1)))
    return names


def _shape(name: str) -> tuple[int, bool]:
    words = name.split()
    return min(len(words), 4), len(words) > 1 and words[0].isdigit()


def _in_full(name: str, shown: Mapping[str, str]) -> str | None:
    """The one value that a marked abbreviation can stand for. Unmarked, "Kew" need not be short for "Kewdale"."""
    if not is_marked_short(name):
        return None
    words, ending = len(name.split()), key_of(re.split(r"['’/]", name)[-1])
    parents = [
        other
        for key, other in shown.items()
        if (key.startswith(ending) if name.endswith(".") and words == 1 else name.endswith(".") or key.endswith(ending))
        and len(other.split()) == words
        and not is_marked_short(other)
        and is_child(name, other)
    ]
    return parents[0] if len(parents) == 1 else None


def base_names(cells: Collection[str]) -> dict[str, str]:
    """Cut trim levels off: the base of "Tundra SR" is "Tundra", but "Grand Cherokee" keeps both words.

    A trim word follows many different names. Without them, a base is the shortest beginning that often stands alone.
    """
    followed: dict[str, set[str]] = defaultdict(set)
    openings: Counter[tuple[str, ...]] = Counter()
    # "Clase A" and "Clase C" show that "Clase GLA" needs its second word too.
    lettered: Counter[str] = Counter()
    for first, *rest in (cell.casefold().split() for cell in cells):
        openings.update({(first,), (first, *rest[:1])})
        lettered[first] += bool(rest) and len(rest[0]) == 1
        for word in rest:
            followed[word].add(first)

    def is_name_word(word: str) -> bool:
        return word.istitle() and word.isalpha() and len(followed[word.casefold()]) < TRIM_OF

    def untrimmed(cell: str) -> list[str]:
        first, *rest = cell.split()
        pair = tuple(cell.casefold().split()[:2])
        # "Santa Fe" and "3 Series" need their second word, however many other names it follows.
        bound = rest and rest[0].isalpha() and openings[pair] > max(1, openings[pair[:1]] / 2)
        bound = bound or (rest and 2 * lettered[pair[0]] > max(2, openings[pair[:1]]))
        if bound or (rest and min(len(key_of(first)), len(rest[0])) < 2):
            return [first, rest[0], *takewhile(is_name_word, rest[1:])] if rest[0] != "&" else [first, *rest[:2]]
        return [first, *takewhile(is_name_word, rest)]

    names = {cell: untrimmed(cell) for cell in cells}
    alone = Counter(key_of(" ".join(words)) for words in names.values())
    begun = Counter(key_of(beginning) for words in names.values() for beginning in _beginnings(words))

    def base(cell: str) -> str:
        options = _beginnings(names[cell])
        if options[-1] == cell and len(options) == 2 and alone[key_of(cell)] > 1:
            return cell  # A name with trims of its own, as "Transit Connect" beside "Transit".
        return next(b for b in options if alone[key_of(b)] >= STANDS_ALONE * begun[key_of(b)] or b is options[-1])

    return {cell: base(cell) for cell in cells}


def _beginnings(words: list[str]) -> list[str]:
    return [" ".join(words[:size]) for size in range(1, len(words) + 1)]
