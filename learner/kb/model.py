"""All that has been learned, and its form as sorted text files."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import PurePosixPath
from urllib.parse import quote, unquote

from learner.ads.corpus_counts import CorpusCounts, Counts, no_counts
from learner.ads.proposer import Proposer
from learner.ads.reader import TextReader
from learner.core.fields import Field
from learner.core.tokens import key_of
from learner.core.tsv import read_tsv, write_tsv
from learner.core.weights import Weights
from learner.frames.language import Frame, ValueList
from learner.frames.ranges import Range
from learner.frames.syntax import parse_frames, write_frames
from learner.kb.migrations import FORMAT, Files, migrated

MANIFEST, EXAMPLES = "manifest.json", "examples.tsv"


@dataclass
class Knowledge:
    """What is known of the fields' contents: ranges, and the values of names by key."""

    ranges: Mapping[str, Range]
    values: Mapping[str, Mapping[str, str]]


@dataclass
class Model:
    fields: list[Field] = field(default_factory=list)
    frames: list[Frame] = field(default_factory=list)
    lists: dict[str, ValueList] = field(default_factory=dict)
    ranges: dict[str, Range] = field(default_factory=dict)
    # By origin: "priors", "ads" and "labels". They add up.
    weights: dict[str, Weights] = field(default_factory=dict)
    corpus: CorpusCounts = field(default_factory=CorpusCounts)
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

    def reader(self, fields: Sequence[Field], own: Sequence[Frame] = ()) -> TextReader:
        proposer = Proposer(fields, self.frames, self.lists, self.ranges, self.corpus, own)
        return TextReader(proposer, Weights.sum_of(*self.weights.values()), self.corpus)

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
        **{f"weights/{origin}.tsv": weights.as_tsv() for origin, weights in model.weights.items()},
        "counts.tsv": write_counts(model.corpus.counts),
        MANIFEST: json.dumps(manifest, indent=1, ensure_ascii=False) + "\n",
    }


def load(files: Files, folder: str) -> Model:
    manifest = json.loads(files[MANIFEST])
    files = {name: text for name, text in migrated(files, manifest["format"], folder).items() if name != MANIFEST}

    def take(subfolder: str) -> dict[str, str]:
        names = sorted(name for name in files if name.startswith(f"{subfolder}/"))
        return {unquote(PurePosixPath(name).stem): files.pop(name) for name in names}

    lists = {name: {row[0]: row[1] for row in read_tsv(text)} for name, text in take("lists").items()}
    return Model(
        [Field(name, kind) for name, kind in manifest["fields"].items()],
        parse_frames(files.pop("frames.txt"), f"{folder}/frames.txt", manifest["fields"], lists),
        lists,
        {name: Range(**usual) for name, usual in manifest["ranges"].items()},
        {origin: Weights.from_tsv(text) for origin, text in take("weights").items()},
        CorpusCounts(read_counts(files.pop("counts.tsv"))),
        manifest["samples"],
        files,
    )
