"""All that has been learned, and its form as sorted text files."""

import json
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from urllib.parse import quote, unquote

from learner.columns import Knowledge
from learner.frames.fields import Field
from learner.frames.language import Frame, ValueList
from learner.frames.ranges import Range
from learner.frames.signals import Weights
from learner.frames.syntax import parse_frames, write_frames
from learner.text.tokens import key_of

FORMAT = 1
MANIFEST = "manifest.json"
Files = dict[str, str]


@dataclass
class Model:
    fields: list[Field] = field(default_factory=list)
    frames: list[Frame] = field(default_factory=list)
    lists: dict[str, ValueList] = field(default_factory=dict)
    ranges: dict[str, Range] = field(default_factory=dict)
    weights: Weights = field(default_factory=dict)
    # Learned from the sample sites, and from nothing of the user's.
    samples: bool = False
    # Parts that are read only when needed, and those of learners with formats of their own, by file name.
    files: Files = field(default_factory=dict)

    @cached_property
    def knowledge(self) -> Knowledge:
        values = {name: {s.replace(" ", ""): v for s, v in listed.items()} for name, listed in self.lists.items()}
        for frame in self.frames:
            for subframe in frame.subframes if len(frame.subframes) == 1 else ():
                spelled = {key_of(text): str(subframe.value or text) for text in subframe.instances}
                values.setdefault(frame.field, {}).update(spelled)
        return Knowledge(self.ranges, values)

    def counts(self, file: str) -> dict[str, Counter[str]]:
        """A file of counts that `write_counts` wrote."""
        counts: dict[str, Counter[str]] = {}
        for group, text, count in read_tsv(self.files.get(file, "")):
            counts.setdefault(group, Counter())[text] = int(count)
        return counts


def write_counts(counts: Mapping[str, Mapping[str, int]]) -> str:
    return write_tsv((group, text, count) for group, texts in counts.items() for text, count in texts.items())


def write_tsv(rows: Iterable[Iterable[object]]) -> str:
    """No cell holds a tab or a line break: all text here has had its white space folded."""
    return "".join(sorted("\t".join(map(str, row)) + "\n" for row in rows))


def read_tsv(text: str) -> Iterator[list[str]]:
    return (line.split("\t") for line in text.split("\n") if line)


def write_weights(weights: Weights) -> str:
    return write_tsv(
        (name, signal, word, round(weight, 2))
        for name, signals in weights.items()
        for signal, table in signals.items()
        for word, weight in table.items()
        if round(weight, 2)
    )


def read_weights(text: str) -> Weights:
    weights: Weights = {}
    for name, signal, word, weight in read_tsv(text):
        weights.setdefault(name, {}).setdefault(signal, {})[word] = float(weight)
    return weights


def dump(model: Model) -> Files:
    manifest = {
        "format": FORMAT,
        "fields": {each.name: each.type for each in model.fields},
        "ranges": {name: usual._asdict() for name, usual in model.ranges.items()},
        "samples": model.samples,
    }
    return {
        **model.files,
        **{f"lists/{quote(name, safe='')}.tsv": write_tsv(listed.items()) for name, listed in model.lists.items()},
        "frames.txt": write_frames(model.frames),
        "weights.tsv": write_weights(model.weights),
        MANIFEST: json.dumps(manifest, indent=1, ensure_ascii=False) + "\n",
    }


def load(files: Files, folder: str) -> Model:
    files = dict(files)
    manifest = json.loads(files.pop(MANIFEST))
    lists = {
        unquote(name[len("lists/") : -len(".tsv")]): {spelling: value for spelling, value in read_tsv(files.pop(name))}  # noqa: C416
        for name in list(files)
        if name.startswith("lists/")
    }
    return Model(
        [Field(name, kind) for name, kind in manifest["fields"].items()],
        parse_frames(files.pop("frames.txt"), f"{folder}/frames.txt", manifest["fields"], lists),
        lists,
        {name: Range(**usual) for name, usual in manifest["ranges"].items()},
        read_weights(files.pop("weights.tsv")),
        manifest["samples"],
        files,
    )
