"""What tables and ads show beyond the frames, kept as counts so that new ones add to the old."""

from collections import Counter, defaultdict
from dataclasses import replace
from functools import cached_property

from learner.core.fields import Field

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
        """The field, with the abbreviations of its marks and units that ads use."""
        marks, measures = list(field.marks), {kind: dict(words) for kind, words in field.measures.items()}
        for entry in sorted(self.counts[field.name]["spelling"]):
            word, _, known = entry.partition(" ")
            kind, name = field.measure_of.get(known, ("", ""))
            if kind == "mark":
                marks.append(word)
            elif kind:
                measures[kind][name] = [*measures[kind][name], word]
        return replace(field, marks=marks, **measures)  # type: ignore[arg-type]
