"""What tables and ads show beyond the frames, kept as counts so that new ones add to the old."""

from collections import Counter, defaultdict
from dataclasses import replace
from functools import cached_property

from learner.ads.dictionary import in_all_languages
from learner.core.fields import Field
from learner.core.languages import EVERYDAY, Language
from learner.core.locales import ENGLISH

# Counts by field, kind and key. docs/kb.md lists the kinds.
Counts = dict[str, dict[str, Counter[str]]]
ANY_FIELD = "*"
ORDINARY_SHARE = 0.7  # Of its uses in mid-sentence, an ordinary word has this share in lower case.
MIN_USES = 3


def no_counts() -> Counts:
    return defaultdict(lambda: defaultdict(Counter))


class CorpusCounts:
    def __init__(self, *parts: Counts) -> None:
        self.counts = no_counts()
        for part in parts:
            for name, kinds in part.items():
                for kind, counts in kinds.items():
                    self.counts[name][kind].update(counts)

    @cached_property
    def ordinary(self) -> frozenset[str]:
        lower, capital = self.counts[ANY_FIELD]["lower"], self.counts[ANY_FIELD]["capital"]
        return frozenset(
            word for word, n in lower.items() if n >= MIN_USES and n >= ORDINARY_SHARE * (n + capital.get(word, 0))
        )

    def is_ordinary(self, key: str, language: Language) -> bool:
        """By its letter case in the ads, or if they seldom hold it, by how common it is in the language."""
        return key in self.ordinary or (key not in self._cased and language.is_among(EVERYDAY, key))

    @cached_property
    def _cased(self) -> frozenset[str]:
        return frozenset(word for word, n in self.counts[ANY_FIELD]["capital"].items() if n >= MIN_USES)

    @cached_property
    def language(self) -> str:
        """That of most ads."""
        ads = self.counts[ANY_FIELD]["language"]
        return max(sorted(ads), key=ads.__getitem__, default=ENGLISH)

    def kind(self, field: Field) -> str:
        """Of a field of names: "place", "family", "word", "brand", or "" for any other."""
        return next(iter(self.counts[field.name]["kind"]), "")

    @cached_property
    def companions(self) -> dict[str, dict[str, set[str]]]:
        """For each field and value, the keys that go with it: a model's make, a suburb's city."""
        found: dict[str, dict[str, set[str]]] = defaultdict(dict)
        for name, kinds in list(self.counts.items()):
            for pair in kinds.get("with", ()):
                key, _, other = pair.partition(" ")
                found[name].setdefault(key, set()).add(other)
        return found

    def is_open_ended(self, field: Field) -> bool:
        """Whether labels showed that a list cannot hold the field's values, so that any span may be one."""
        return bool(self.counts[field.name]["length"])

    def with_spellings(self, field: Field) -> Field:
        """The field in all languages, with the other forms of its marks, units and choices that ads use."""
        field = in_all_languages(field)
        marks, measures = list(field.marks), {kind: dict(words) for kind, words in field.measures.items()}
        choices = dict(field.choices)
        for entry in sorted(self.counts[field.name]["spelling"]):
            word, _, known = entry.partition(" ")
            kind, name = field.measure_of.get(known, ("", ""))
            if kind == "mark":
                marks.append(word)
            elif kind:
                measures[kind][name] = [*measures[kind][name], word]
            elif (choice := str(field.value_of.get(known))) in choices:
                choices[choice] = [*choices[choice], word]
        synonyms = dict(field.synonyms)
        for entry in sorted((*self.counts[field.name]["synonym"], *self.counts[field.name]["plural"])):
            word, _, value = entry.partition("=")
            synonyms[value] = [*synonyms.get(value, ()), word]
        return replace(field, marks=marks, choices=choices, synonyms=synonyms, **measures)  # type: ignore[arg-type]
