"""A field's words in every language, and which of them count in an ad of one language."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import lru_cache
from typing import Any

from learner.core.common import language
from learner.core.fields import Dictionary, Field
from learner.core.languages import COMMON_WORDS, prose_languages, spoken
from learner.core.locales import ENGLISH
from learner.core.tokens import is_currency, key_of

UNITS: Dictionary = language(ENGLISH)["units"]
CONVERSIONS: dict[str, tuple[float, str]] = language(ENGLISH)["conversions"]
SHORT = 3  # A word of so few letters means something in every language.
FALSE_FRIEND = 1000  # A word so common in a language has a meaning of its own there.


@lru_cache(maxsize=256)
def in_all_languages(field: Field) -> Field:
    worded = field.in_languages(prose_languages())
    return replace(worded, currency=field.currency and _currencies(field, worded.currency))


def _currencies(field: Field, known: Dictionary) -> Dictionary:
    """Prose has "try", "10 ft" and "a $500 deposit", none of which is a currency as it may be in a cell."""
    english = field.in_languages([ENGLISH]).measure_of

    def is_safe(text: str) -> bool:
        key = key_of(text)
        is_code = key.isalpha() and len(key) >= SHORT and not spoken(ENGLISH).is_among(COMMON_WORDS, key)
        is_sign = is_currency(text) or (key.isalpha() and not text.isascii())
        return key not in field.measure_of and (is_sign or is_code or (key not in english and key.isalpha()))

    found = dict(field.currency)
    for name, others in known.items():
        if safe := list(filter(is_safe, (name, *others))):
            shown = name if name in found or name in safe else safe[0]
            found[shown] = [*found.get(shown, ()), *(text for text in safe if text != shown)]
    return found


def barred_words(field: Field, code: str) -> frozenset[str]:
    """The keys that do not state the field in this language: Polish "dom" in English, and "van" in Dutch."""
    own = set(map(key_of, words_in(field, code)))
    everywhere, declared = in_all_languages(field), field.in_languages([ENGLISH])
    theirs, is_common = declared.value_of.keys() | declared.measure_of.keys(), spoken(code).is_among
    foreign = (everywhere.value_of.keys() | everywhere.measure_of.keys()) - theirs
    barred = {key for key in foreign if (len(key) < SHORT and key.isascii()) or is_common(COMMON_WORDS, key)}
    if code != ENGLISH:
        english = (key for key in theirs if declared.measure_of.get(key, ("mark",))[0] == "mark")
        barred |= {key for key in english if is_common(FALSE_FRIEND, key) and key in spoken(ENGLISH).rank}
    barred -= own
    return frozenset(barred | ({f"{key}s" for key in barred} - own - theirs))


def words_in(field: Field, code: str, only: Sequence[str] = ()) -> Iterator[str]:
    """All that a language's files give for the field, or `only` in these settings."""
    data = language(code)
    settings = data.get("fields", {}).get(field.concept, {}) | data.get("measures", {})
    for setting in (words for name, words in settings.items() if not only or name in only):
        for words in setting.values() if isinstance(setting, dict) else [setting]:
            yield from words


def read_in_prose(fields: Sequence[Field]) -> list[Field]:
    """Those that have candidates. A range's upper end follows from its lower."""
    names = {field.name for field in fields}
    return [field for field in fields if field.in_prose and field.lower_end not in names]


def attribute_of(field: Field) -> dict[str, Any]:
    """What `kb/common` knows of a field with this name or header, such as the colours."""
    names = set(map(key_of, (field.name.replace("_", " "), *field.headers)))
    attributes = language(ENGLISH)["attributes"].values()
    return next((each for each in attributes if not names.isdisjoint(map(key_of, each["headers"]))), {})
