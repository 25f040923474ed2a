"""The frames paper's learner: examples become trees, which merge and generalise, and are validated."""

from collections import Counter
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from itertools import combinations

from learner.core.abbreviations import are_abbreviations, root
from learner.core.numbers import Number
from learner.core.tokens import BREAK, DIGITS, JOINERS, TAG, WORD_SHAPES, Token, is_currency, join, key_of, tokenise
from learner.frames.language import Frame, Pattern, Subframe
from learner.frames.patterns import FUNCTIONS, common_type
from learner.frames.ranges import range_of

EPSILON = 0.5  # The paper's threshold, for a tree's certainty and for both ratios of validation.
RARE_SHARE = 0.01  # A rarer form among many examples is a wrong cell, not a way of writing.
WELL_ATTESTED = 3  # Different examples that must share a word for it to be kept from generalising.
MAX_TREES = 400  # The commonest forms that are compared pair by pair.

# Maps a key to the name of its group of synonyms.
Synonyms = Mapping[str, str]
# Judges a generalised tree against negative examples.
Validator = Callable[["Tree"], bool]


@dataclass
class TreeNode:
    """A lexical item. `kind` is the lowest pattern function that covers it; a `general` node matches all of that."""

    kind: str
    texts: Counter[str] = field(default_factory=Counter)
    numbers: Counter[Number] = field(default_factory=Counter)
    general: bool = False
    optional: bool = False

    @property
    def certainty(self) -> float:
        return FUNCTIONS[self.kind].certainty if self.general else 1.0

    def subframe(self) -> Subframe:
        style, empty = FUNCTIONS[self.kind].style, ("",) if self.optional else ()
        if not self.general:
            spellings = {key_of(text): text for text, _ in sorted(self.texts.items(), key=lambda t: (t[1], t[0]))}
            return Subframe(style, instances=(*sorted(spellings.values()), *empty))
        patterns = (Pattern(self.kind, self.certainty),)
        if self.kind == "any_number":
            low, *_, high = range_of(self.numbers)
            return Subframe(style, instances=empty, patterns=patterns, min=low, max=high)
        shortest, longest = min(map(len, self.texts)), max(map(len, self.texts))
        return Subframe(style, instances=empty, patterns=patterns, min_length=shortest, max_length=longest)


@dataclass
class Tree:
    """`count` examples of one form, `distinct` of them different."""

    nodes: list[TreeNode]
    count: int = 1
    distinct: int = 1

    @property
    def certainty(self) -> float:
        return max((node.certainty for node in self.nodes if not node.optional), default=0)

    @property
    def anchored(self) -> bool:
        """Whether some literal item must be there."""
        return any(not node.general and not node.optional for node in self.nodes)

    def frame(self, field_name: str, name: str) -> Frame:
        return Frame(field_name, name, tuple(node.subframe() for node in self.nodes))


def initialise(example: str, count: int = 1) -> Tree:
    """Split an example at spaces, numbers and special characters. Marks inside a word ("p/week") stay in it."""
    nodes: list[TreeNode] = []
    word: list[Token] = []
    for token in [*tokenise(example), None]:
        if word and not (token and token.glued and (token.shape in WORD_SHAPES or token.key in JOINERS)):
            text, word = join(word), []
            nodes.append(TreeNode("any_word_in_capital" if text.isupper() else "any_word", Counter({text: count})))
        if token is None or token.shape == BREAK:
            continue
        if token.shape == DIGITS and token.number is not None:
            nodes.append(TreeNode("any_number", Counter({token.text: count}), Counter({token.number: count}), True))
        elif word or token.shape in WORD_SHAPES:
            word.append(token)
        else:
            nodes.append(TreeNode("any_tag" if token.shape == TAG else "any_delimiter", Counter({token.text: count})))
    return Tree(nodes, count)


def initialise_amount(example: str, count: int = 1) -> Tree:
    """As `initialise`, but the words beside a number ("per week") stay one phrase, which "pw" can abbreviate."""
    nodes: list[TreeNode] = []
    for node in initialise(example, count).nodes:
        (text,) = node.texts
        if text in JOINERS or text == ":":
            continue
        if nodes and {FUNCTIONS[n.kind].style for n in (nodes[-1], node)} <= {"word", "phrase"}:
            nodes[-1] = TreeNode("any_phrase", Counter({f"{next(iter(nodes[-1].texts))} {text}": count}))
        else:
            nodes.append(node)
    return Tree(nodes, count)


def mean_the_same(first: str, second: str, synonyms: Synonyms) -> bool:
    """The paper's four conditions: letter case, word root, synonym, abbreviation. Currency signs are synonyms."""
    a, b = key_of(first), key_of(second)
    if root(a) == root(b) or (is_currency(a) and is_currency(b)):
        return True
    if a in synonyms and b in synonyms:
        return synonyms[a] == synonyms[b]
    return a[:1] == b[:1] and are_abbreviations(first, second)


def learn_trees(trees: list[Tree], synonyms: Synonyms, is_valid: Validator) -> list[Tree]:
    """Fold the examples' trees together: first losing nothing, then with empty nodes, then by generalising."""
    trees = _group_identical(trees)[:MAX_TREES]
    trees = _fold(trees, lambda a, b: _combine(a, b, synonyms, generalise=False))
    floor = RARE_SHARE * sum(tree.count for tree in trees)

    def with_empty_nodes(first: Tree, second: Tree) -> Tree | None:
        tree = _combine_unequal(first, second, synonyms) if min(first.count, second.count) >= floor else None
        return tree if tree and tree.anchored and is_valid(tree) else None

    def generalised(first: Tree, second: Tree) -> Tree | None:
        if any(t.distinct >= WELL_ATTESTED and not _has_open_words(t) for t in (first, second)):
            return None
        tree = _combine(first, second, synonyms, generalise=True)
        return tree if tree and tree.certainty > EPSILON and is_valid(tree) else None

    return [tree for tree in _fold(_fold(trees, with_empty_nodes), generalised) if tree.count >= floor]


def passes_validation(positives: float, true_positives: float, false_positives: float) -> bool:
    """A tree that lets negatives through must cover half of the positives, and be right half of the time."""
    if not false_positives:
        return True
    return min(true_positives / positives, true_positives / (true_positives + false_positives)) >= EPSILON


def _has_open_words(tree: Tree) -> bool:
    return any(node.general and node.kind != "any_number" for node in tree.nodes)


def _group_identical(trees: list[Tree]) -> list[Tree]:
    """Trees that differ in numbers and letter case alone, which is most of a table, merge in linear time."""
    groups: dict[tuple[str, ...], Tree] = {}
    for tree in trees:
        form = tuple("" if node.general else "|".join(map(key_of, node.texts)) for node in tree.nodes)
        if (group := groups.setdefault(form, tree)) is not tree:
            group.count += tree.count
            group.distinct += tree.distinct
            for kept, node in zip(group.nodes, tree.nodes, strict=True):
                kept.kind = common_type(kept.kind, node.kind)
                kept.texts.update(node.texts)
                kept.numbers.update(node.numbers)
    return [groups[form] for form in sorted(groups, key=lambda form: (-groups[form].count, form)) if form]


def _fold(trees: list[Tree], combine: Callable[[Tree, Tree], Tree | None]) -> list[Tree]:
    kept: list[Tree] = []
    for tree in trees:
        for index, other in enumerate(kept):
            if combined := combine(other, tree):
                kept[index] = combined
                break
        else:
            kept.append(tree)
    return kept


def _merges(first: TreeNode, second: TreeNode, synonyms: Synonyms) -> bool:
    if first.general or second.general:
        return first.general and second.general and first.kind == second.kind
    return any(mean_the_same(a, b, synonyms) for a in first.texts for b in second.texts)


def _combine(first: Tree, second: Tree, synonyms: Synonyms, generalise: bool) -> Tree | None:
    if len(first.nodes) != len(second.nodes):
        return None
    pairs = list(zip(first.nodes, second.nodes, strict=True))
    merging = [_merges(a, b, synonyms) for a, b in pairs]
    if not generalise and not all(merging):
        return None
    nodes = [
        TreeNode(
            common_type(a.kind, b.kind),
            a.texts + b.texts,
            a.numbers + b.numbers,
            general=a.general or not merges,
            optional=a.optional or b.optional,
        )
        for (a, b), merges in zip(pairs, merging, strict=True)
    ]
    if any(node.general and node.kind == "any_string" for node in nodes):
        return None  # The top of the tree says nothing about an item.
    return Tree(nodes, first.count + second.count, first.distinct + second.distinct)


def _combine_unequal(first: Tree, second: Tree, synonyms: Synonyms) -> Tree | None:
    """Merge the literal nodes that only the longer tree has with the empty node."""
    short, long = sorted((first, second), key=lambda tree: len(tree.nodes))
    surplus = len(long.nodes) - len(short.nodes)
    literal = [index for index, node in enumerate(long.nodes) if not node.general]
    for unmatched in combinations(literal, surplus) if 0 < surplus <= 2 else ():
        padded = list(short.nodes)
        for index in unmatched:
            padded.insert(index, TreeNode(long.nodes[index].kind, long.nodes[index].texts, optional=True))
        if tree := _combine(long, Tree(padded, short.count, short.distinct), synonyms, generalise=False):
            return tree
    return None
