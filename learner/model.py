"""All that has been learned, and its form as sorted text files."""

import json
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import PurePosixPath
from urllib.parse import quote, unquote

from learner.columns import Knowledge
from learner.frames.background import Background, Counts, no_counts
from learner.frames.fields import Field
from learner.frames.language import Frame, ValueList
from learner.frames.proposer import Proposer
from learner.frames.ranges import Range
from learner.frames.reader import Reader
from learner.frames.syntax import parse_frames, write_frames
from learner.frames.weights import Weights, add_weights
from learner.text.tokens import key_of

FORMAT = 1
MANIFEST, EXAMPLES = "manifest.json", "examples.tsv"
Files = dict[str, str]


@dataclass
class Model:
    fields: list[Field] = field(default_factory=list)
    frames: list[Frame] = field(default_factory=list)
    lists: dict[str, ValueList] = field(default_factory=dict)
    ranges: dict[str, Range] = field(default_factory=dict)
    # By origin: "priors", "ads" and "labels". They add up.
    weights: dict[str, Weights] = field(default_factory=dict)
    background: Background = field(default_factory=Background)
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

    def reader(self, fields: Sequence[Field], own: Sequence[Frame] = ()) -> Reader:
        proposer = Proposer(fields, self.frames, self.lists, self.ranges, self.background, own)
        return Reader(proposer, add_weights(*self.weights.values()), self.background)

    def examples(self) -> Counts:
        """The texts that the frames were learned from, by origin and field."""
        return read_counts(self.files.get(EXAMPLES, ""))


def write_counts(counts: Mapping[str, Mapping[str, Mapping[str, int]]]) -> str:
    return write_tsv(
        (a, b, key, n) for a, kinds in counts.items() for b, keys in kinds.items() for key, n in keys.items()
    )


def read_counts(text: str) -> Counts:
    counts = no_counts()
    for group, kind, key, count in read_tsv(text):
        counts[group][kind][key] = int(count)
    return counts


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
        **{f"weights/{origin}.tsv": write_weights(weights) for origin, weights in model.weights.items()},
        "counts.tsv": write_counts(model.background.counts),
        MANIFEST: json.dumps(manifest, indent=1, ensure_ascii=False) + "\n",
    }


def load(files: Files, folder: str) -> Model:
    files = dict(files)
    manifest = json.loads(files.pop(MANIFEST))

    def take(subfolder: str) -> dict[str, str]:
        names = sorted(name for name in files if name.startswith(f"{subfolder}/"))
        return {unquote(PurePosixPath(name).stem): files.pop(name) for name in names}

    lists = {name: {row[0]: row[1] for row in read_tsv(text)} for name, text in take("lists").items()}
    return Model(
        [Field(name, kind) for name, kind in manifest["fields"].items()],
        parse_frames(files.pop("frames.txt"), f"{folder}/frames.txt", manifest["fields"], lists),
        lists,
        {name: Range(**usual) for name, usual in manifest["ranges"].items()},
        {origin: read_weights(text) for origin, text in take("weights").items()},
        Background(read_counts(files.pop("counts.tsv"))),
        manifest["samples"],
        files,
    )
