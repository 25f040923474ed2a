"""Writes what the examples of each field teach as frames and value lists."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from heapq import nlargest
from itertools import accumulate

from learner.core.common import language
from learner.core.fields import NO, YES, Field
from learner.core.languages import EVERYDAY, spoken
from learner.core.locales import ENGLISH
from learner.core.numbers import Number, Value, tidy
from learner.core.tokens import key_of, key_parts, tokenise
from learner.frames.language import Frame, Item, Operation, Pattern, Subframe, ValueList
from learner.frames.matcher import Matcher
from learner.frames.names import learn_names
from learner.frames.patterns import IN_DB
from learner.frames.ranges import Range, is_calendar, range_of, with_margin
from learner.frames.trees import (
    RARE_SHARE,
    Tree,
    TreeNode,
    initialise,
    initialise_amount,
    learn_trees,
    passes_validation,
)

MAX_INSTANCES = 256  # The paper's limit; more values go to a value list.
VALIDATION_SAMPLE = 200  # The commonest examples of each field that a frame is tried on.
MAX_SHAPE_NODES = 6  # Longer texts have no form in common, and are slow to compare.
SHAPED_SHARE = 0.1  # A general form for names must cover this share of them to be worth matching.

SIGNED_SHARE = 0.02
MINUS = ("-", "−")
MULTIPLES: dict[str, tuple[int, str]] = language("en")["multiples"]

# The text of each example, with its count, by field.
Examples = Mapping[str, Counter[str]]


@dataclass
class Induced:
    frames: list[Frame] = field(default_factory=list)
    lists: dict[str, ValueList] = field(default_factory=dict)
    ranges: dict[str, Range] = field(default_factory=dict)
    counts: dict[str, dict[str, int]] = field(default_factory=dict)
    numbers: dict[str, Counter[Number]] = field(default_factory=dict)


def induce(
    fields: Sequence[Field],
    examples: Examples,
    vouched: Mapping[str, Collection[str]] | None = None,
    *,
    shapes: bool = True,
) -> Induced:
    """`vouched` holds the keys of the names that are no wrong cell, however rare and odd.

    The general `shapes` of names are slow to find, and not needed to know the values.
    """
    induced = Induced()
    samples = {
        f.name: Counter(dict(nlargest(VALIDATION_SAMPLE, examples.get(f.name, {}).items(), key=lambda e: e[::-1])))
        for f in fields
    }
    for each in fields:
        own, validator = examples.get(each.name, Counter()), _Validator(each.name, samples)
        frames = list(_dictionary_frames(each)) if not each.is_open else []
        if each.type == "number":
            frames += _number_frames(each, own, validator, induced)
        elif each.is_open:
            frames += _name_frames(each, own, validator, induced, (vouched or {}).get(each.name, ()))
            frames += _shape_frames(each, validator) if shapes else ()
        induced.frames += [_with_exceptions(frame, each) for frame in frames]
    return induced


class _Validator:
    """Tries frames on the examples. Those of every other field are this one's negatives."""

    def __init__(self, name: str, samples: Examples) -> None:
        self.name, self.positives = name, samples[name]
        self.negatives = [sample for other, sample in samples.items() if other != name and sample]

    def passing(self, frame: Frame) -> tuple[float, float]:
        """The positives and negatives that the frame matches whole. Each field weighs 1, however many its examples."""
        matcher = Matcher([frame], {})

        def share(sample: Counter[str]) -> float:
            examples = [(tokenise(text.rstrip(". ")), count) for text, count in sample.items()]
            starts = dict(
                zip(accumulate((len(tokens) + 1 for tokens, _ in examples), initial=0), examples, strict=False)
            )
            passed = {
                at: starts[at][1]
                for at, ending in matcher.match([token for tokens, _ in examples for token in (*tokens, None)])
                if at in starts and ending.length == len(starts[at][0]) and ending.value(starts[at][0], 0) is not None
            }
            return sum(passed.values()) / max(1, sample.total())

        return share(self.positives), sum(map(share, self.negatives))

    def is_valid(self, tree: Tree) -> bool:
        return passes_validation(1, *self.passing(tree.frame(self.name, "")))

    def with_certainty(self, frame: Frame) -> Frame:
        """Certainty is the frame's precision, with a little credit for one that only the dictionary attests."""
        right, wrong = self.passing(frame)
        return replace(frame, certainty=round((right + 0.05) / (right + wrong + 0.05), 2))


def _dictionary_frames(each: Field) -> Iterator[Frame]:
    by_value: dict[Value, list[str]] = defaultdict(list)
    for text, value in each.spellings.items():
        if not (each.is_flag and text in (YES, NO)):
            by_value[value].append(text)
    for value, texts in by_value.items():
        plurals = [f"{text}s" for text in texts if len(text) > 3 and f"{text}s" not in texts and not each.is_flag]
        yield _listing_frame(each, f"{each.name}={value}", texts + plurals, value)


def _listing_frame(each: Field, name: str, texts: list[str], value: Value | None = None) -> Frame:
    return Frame(each.name, name, (Subframe("phrase", value, tuple(sorted(texts))),))


def numbers_in(each: Field, examples: Counter[str]) -> Counter[Number]:
    return _numbers(_amount_trees(each, examples)) if each.type == "number" else Counter()


def _numbers(trees: list[Tree]) -> Counter[Number]:
    numbers: Counter[Number] = Counter()
    for tree in trees:
        numbers.update(next(node.numbers for node in tree.nodes if node.numbers))
    return numbers


def _amount_trees(each: Field, examples: Counter[str]) -> list[Tree]:
    trees = []
    for text, count in sorted(examples.items()):
        for larger, (times, unit) in _multiples(each).items():
            text = re.sub(rf"(?i)(\d+(?:\.\d+)?) ?{larger}\b", partial(_multiplied, times, unit), text)
        trees.append(initialise_amount(text, count))
    return [tree for tree in trees if sum(node.general for node in tree.nodes) == 1 or _is_sum(tree)]


def _multiples(each: Field) -> dict[str, tuple[int, str]]:
    return {larger: times for larger, times in MULTIPLES.items() if {larger, times[1]} <= each.unit.keys()}


def _multiplied(times: int, unit: str, amount: re.Match[str]) -> str:
    return f"{tidy(float(amount[1]) * times)} {unit}"


def _number_frames(each: Field, examples: Counter[str], validator: _Validator, induced: Induced) -> Iterator[Frame]:
    frames = list(_unsigned_frames(each, examples, validator, induced))
    yield from frames
    if sum(n for text, n in examples.items() if text.startswith(MINUS)) > SIGNED_SHARE * examples.total():
        for frame in (frame for frame in frames if frame.value == Item(1)):
            subframes = Subframe("character", instances=MINUS), *frame.subframes
            yield replace(
                frame, name=f"{frame.name}, negative", subframes=subframes, value=Operation("-", (0, Item(2)))
            )


def _unsigned_frames(each: Field, examples: Counter[str], validator: _Validator, induced: Induced) -> Iterator[Frame]:
    numbers = _numbers(trees := _amount_trees(each, examples))
    for larger, (times, _) in (multiples := _multiples(each)).items():
        number = Subframe("number", patterns=(Pattern("any_number", 0.8),), max=times // 10)
        subframes = number, Subframe("word", instances=(larger, *each.unit[larger]))
        yield Frame(each.name, f"{each.name}: N {larger}", subframes, Operation("*", (Item(1), times)))
    each = replace(each, unit={unit: others for unit, others in each.unit.items() if unit not in multiples})
    low = high = None
    if numbers:
        induced.numbers[each.name] = numbers
        induced.ranges[each.name] = usual = range_of(numbers)
        low, high = with_margin(usual.low, usual.high)
    trees += _dictionary_trees(each, numbers)
    synonyms = {key: kind for key, (kind, _) in each.measure_of.items()}
    named: Counter[str] = Counter()
    for tree in learn_trees(trees, synonyms, validator.is_valid):
        at = next(index for index, node in enumerate(tree.nodes) if node.numbers)
        items = [_without_strays(node.subframe(), synonyms) for node in tree.nodes]
        form = " ".join(_describe(node, synonyms) for node in tree.nodes if not node.optional)
        # A currency may be any market's.
        items[at] = replace(items[at], min=2, max=None) if "currency" in form else replace(items[at], min=low, max=high)
        named[form] += 1
        name = f"{each.name}: {form}" + (f" ({named[form]})" if named[form] > 1 else "")
        yield validator.with_certainty(Frame(each.name, name, tuple(items), Item(at + 1)))
    if numbers and is_calendar(usual.low, usual.high):
        short = Subframe("number", patterns=(Pattern("any_number", 0.8),), min_length=2, max_length=2)
        yield Frame(each.name, f"{each.name}: two digits", (short,), Operation("year", (Item(1),)), 0.3)


def _without_strays(subframe: Subframe, kinds: Mapping[str, str]) -> Subframe:
    """A cell's "From" or "Year" may stand where others have a currency, but makes no number in an ad a sum of money."""
    if "currency" not in (kinds.get(key_of(text)) for text in subframe.instances):
        return subframe
    is_known = spoken(ENGLISH).is_among
    kept = (t for t in subframe.instances if kinds.get(key_of(t)) == "currency" or not is_known(EVERYDAY, key_of(t)))
    return replace(subframe, instances=tuple(kept))


def _is_sum(tree: Tree) -> bool:
    """ "3 + 1" states 3, and an extra."""
    return [node.general or "+" in node.texts for node in tree.nodes] == [True] * 3 and not tree.nodes[1].general


def _dictionary_trees(each: Field, numbers: Counter[Number]) -> Iterator[Tree]:
    """The forms that the dictionary vouches for, whether or not a table shows them."""
    weight = 1 + int(2 * RARE_SHARE * numbers.total())
    words = {kind: [t for n, others in words.items() for t in (n, *others)] for kind, words in each.measures.items()}
    words |= {"mark": each.marks} if each.marks else {}
    forms = [["", kind] for kind in words] + [[""]]
    forms += [["", "unit", "mark"]] if each.unit and each.marks else []
    for kind in (kind for kind in words if each.currency and kind != "currency"):
        forms += [["currency", "", kind], ["", "currency", kind]]
    forms += [["currency", ""]] if each.currency else []
    typical = numbers.most_common(1)[0][0] if numbers else 1
    for form in forms:
        nodes = [
            TreeNode("any_phrase", Counter(words[kind]))
            if kind
            else TreeNode("any_number", Counter([str(typical)]), Counter([typical]), general=True)
            for kind in form
        ]
        yield Tree(nodes, weight, distinct=len(nodes) + 1)


def _describe(node: TreeNode, synonyms: Mapping[str, str]) -> str:
    """A name that stays the same as examples are added, because the learned weights refer to it."""
    kinds = sorted(synonyms[key] for text in node.texts if (key := key_of(text)) in synonyms)
    return "N" if node.numbers else node.kind if node.general else kinds[0] if kinds else key_of(min(node.texts))


def _name_frames(
    each: Field, examples: Counter[str], validator: _Validator, induced: Induced, vouched: Collection[str]
) -> Iterator[Frame]:
    negatives: Counter[str] = Counter()
    for text, count in (example for sample in validator.negatives for example in sample.items()):
        negatives[key_of(text)] += 0 if text.isdigit() else count  # A model may well be called "3".
    names = learn_names(each, examples, negatives, vouched)
    induced.counts[each.name] = {key_of(text): count for text, (_, count) in names.items()}
    if len(induced.counts[each.name]) > MAX_INSTANCES:
        induced.lists[each.name] = {" ".join(key_parts(text)): value for text, (value, _) in sorted(names.items())}
        listed = Subframe("phrase", patterns=(Pattern(IN_DB, 1.0, each.name),))
        yield Frame(each.name, f"{each.name}: listed", (listed,))
    else:
        by_value: dict[str, dict[str, str]] = defaultdict(dict)
        for text, (value, _) in sorted(names.items()):
            by_value[value][" ".join(key_parts(text))] = text
        isolated = [value for value, texts in by_value.items() if list(texts) == [" ".join(key_parts(value))]]
        if isolated:
            yield _listing_frame(each, f"{each.name}: listed", isolated)
        for value in sorted(by_value.keys() - set(isolated)):
            yield _listing_frame(each, f"{each.name}={value}", list(by_value[value].values()), value)


def _shape_frames(each: Field, validator: _Validator) -> Iterator[Frame]:
    """General forms, such as a word before "Corp". Forms that did not generalise are in the list already."""
    short = [tree for text in sorted(validator.positives) if len((tree := initialise(text)).nodes) <= MAX_SHAPE_NODES]
    trees = learn_trees(short, {}, validator.is_valid)
    for tree in trees:
        general = any(node.general for node in tree.nodes) and len(tree.nodes) > 1
        if general and tree.distinct >= max(2, SHAPED_SHARE * len(validator.positives)):
            form = " ".join(_describe(node, {}) for node in tree.nodes)
            yield validator.with_certainty(tree.frame(each.name, f"{each.name}: {form}"))


def _with_exceptions(frame: Frame, each: Field) -> Frame:
    """Give each subframe that lists words the field's exceptions that hold one of them."""

    def guarded(subframe: Subframe) -> Subframe:
        keys = {key_of(text) for text in subframe.instances if text}
        from_list = any(pattern.database for pattern in subframe.patterns)
        held = [phrase for phrase in each.exceptions if from_list or keys & _runs(key_parts(phrase))]
        return replace(subframe, exceptions=tuple(sorted(held)))

    return replace(frame, subframes=tuple(map(guarded, frame.subframes)))


def _runs(parts: list[str]) -> set[str]:
    return {"".join(parts[start:end]) for start in range(len(parts)) for end in range(start + 1, len(parts) + 1)}
