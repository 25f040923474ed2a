"""Every way in which a page repeats itself: table rows, blocks alike, headed runs, and text between rules."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import pairwise, starmap
from statistics import median
from typing import NamedTuple

from learner.core.common import wording
from learner.pages.listing.outline import FORMATTING, RULES, Region, Siblings, likeness, path_to
from learner.pages.listing.surroundings import PRICE
from learner.pages.listing.tables import HtmlTable, read_table
from learner.pages.markup import BOLD_TAGS, HEADINGS, MARGIN_TAGS
from learner.pages.outline import LINE, Node, Outline
from learner.pages.page import BLOCKS, Element

ALIKE = 0.45  # The likeness at which two siblings are of one kind.
ALIKE_IN_CLASS = 0.25  # Less will do if their classes agree too.
MAX_KINDS = 12  # Kinds kept apart among one parent's children, so that sorting them stays linear.
FOLLOWED = 0.7  # The share of leaders that need something after them, for each to start a run.
MAX_TITLE_TEXTS = 3
_BOXES = BLOCKS - RULES
_TITLE_TAGS = HEADINGS | BOLD_TAGS | {"a"}
MIN_ALONE = 8
MIN_LIST_SIZE = 50  # Characters, on a page that is not itself tiny.
_NEVER_RECORDS = frozenset("br button dd dt hr label option th".split()) | HEADINGS
# What nearly every ad has and running text mostly lacks: a price, a year, a phone number or an address.
AD_MARK = re.compile(r"\d[\d.,' ]?\d\d|\d ?[kK€£$]|[$£€¥₹] ?\d|\w@\w").search
_COPYRIGHT = re.compile(f"©|{wording('copyright')}", re.IGNORECASE).search


@dataclass
class Repetition:
    """Blocks that may be the page's records. `cells` are those of table rows, in step with `blocks`."""

    how: str
    parent: Node
    blocks: list[Region]
    header: tuple[str, ...] = ()
    cells: list[dict[str, Element]] = field(default_factory=list)

    @property
    def where(self) -> str:
        return f"{path_to(self.parent)} {self.how}"


def candidates_in(outline: Outline, singles: bool, where: str | None = None) -> list[Repetition]:
    """Lists in containers of one kind at one depth count as one. With `singles`, a lone block is a list too.

    Given `where` a list is sought, containers of other kinds are passed over.
    """
    offsets = outline.offsets
    least = 1 if singles else min(MIN_LIST_SIZE, offsets[-1] // 100 + 1)
    siblings: dict[tuple[int, str, str, str], list[Node]] = defaultdict(list)
    joined: dict[object, Repetition] = {}
    in_grids: set[Element] = set()
    for parent in reversed(outline.nodes):
        children, depth = parent.children, parent.depth
        if not children or (where and f"{parent.kind} " not in where and parent.tag != "table"):
            continue
        if offsets[parent.end] - offsets[parent.start] < least:
            continue
        if len(children) == 1 and not singles and parent.tag != "table" and children[0].tag not in RULES:
            continue
        found: list[Repetition] = []
        if parent.tag == "table" and (grid := _grid(outline, parent)):
            in_grids.update(parent.element.xpath(".|tbody|thead|tfoot|form"))
            found.append(grid)
        elif parent.element not in in_grids:
            by_tag: dict[str, list[Node]] = defaultdict(list)
            for child in children:
                if child.end > child.start or child.tag in RULES:
                    by_tag[child.tag].append(child)
            for tag, nodes in by_tag.items():
                if (len(nodes) > 1 or singles) and tag not in _NEVER_RECORDS:
                    if tag in FORMATTING:
                        nodes = [node for node in nodes if _fills_lines(outline, node)]
                    siblings[depth, parent.parent.kind, parent.kind, tag] += reversed(nodes)
            found += _runs_in(outline, parent, by_tag, singles)
        for each in found:
            key = each.header or (depth, parent.kind, each.how)
            if (known := joined.setdefault(key, each)) is not each:
                known.blocks += each.blocks
                known.cells += each.cells
    alike = [
        Repetition(f"{tag} blocks", nodes[0].parent, _paired(outline, nodes))
        for (*_, tag), cousins in siblings.items()
        for kind in _kinds(cousins[::-1])
        for nodes in _with_largest_container(kind)
        if len(nodes) > (0 if singles else 1)
    ]
    return [each for each in (*alike, *joined.values()) if each.blocks and (singles or _repeats(each))]


def _with_largest_container(nodes: list[Node]) -> Iterator[list[Node]]:
    """Where markup says little, unrelated containers look alike, so the fullest one also stands alone."""
    yield nodes
    if len(nodes) > MIN_ALONE and nodes[0].parent is not nodes[-1].parent:
        parent, count = Counter(node.parent for node in nodes).most_common(1)[0]
        if count >= MIN_ALONE and not parent.classes:
            yield [node for node in nodes if node.parent is parent]


def _fills_lines(outline: Outline, node: Node) -> bool:
    """Old pages wrap each ad in `font` or `b`."""
    return outline.gaps[node.start] >= LINE and min(outline.gaps[node.end : node.end + 1], default=LINE) >= LINE


def _repeats(candidate: Repetition) -> bool:
    """Blocks that each have a container to themselves are parts of the records, and the containers the list."""
    return bool(candidate.header) or len({block.parent for block in candidate.blocks}) < len(candidate.blocks)


def _paired(outline: Outline, nodes: list[Node]) -> list[Region]:
    """Where neighbours lead to one address two by two, or titles and texts take turns, each pair is a record."""
    pairs, before = list(zip(nodes[::2], nodes[1::2], strict=False)), set[str]()
    if len(nodes) in (1, 3):
        return list(nodes)
    for pair in () if _take_turns(outline, pairs) else pairs[:MAX_KINDS]:
        one, other = map(outline.hrefs_in, pair)
        shared = one & other
        if (
            not shared - before
            or (len(nodes) == 2 and one != other)
            or pair[0].end != pair[1].start
            or pair[0].parent is not pair[1].parent
        ):
            return list(nodes)
        before |= shared
    return [*(Siblings(pair[0].parent, pair) for pair in pairs), *nodes[2 * len(pairs) :]]


def _take_turns(outline: Outline, pairs: list[tuple[Node, Node]]) -> bool:
    def is_pair(title: Node, rest: Node) -> bool:
        is_short = title.end - title.start <= MAX_TITLE_TEXTS and not PRICE(outline.text(title))
        return (
            title.end == rest.start and title.parent is rest.parent and is_short and _is_title(title) > _is_title(rest)
        )

    return len(pairs) > 2 and all(starmap(is_pair, pairs))


def _grid(outline: Outline, node: Node) -> Repetition | None:
    """Without a header, rows that take turns are no grid's."""
    if not (table := read_table(node.element)):
        return None
    found = _rows(node, table)
    rows = [row for row in found.blocks if isinstance(row, Node) and not table.header]
    return None if _take_turns(outline, list(zip(rows[::2], rows[1::2], strict=False))) else found


def _rows(node: Node, table: HtmlTable) -> Repetition:
    nodes = {row.element: row for part in node.children for row in (part, *part.children) if row.tag == "tr"}
    found = Repetition("rows", node, [], table.header)
    for row in table.rows:
        lines = sorted((nodes[each] for each in row.elements if each in nodes), key=lambda line: line.start)
        if lines and lines[-1].end > lines[0].start:
            found.blocks.append(lines[0] if len(lines) == 1 else Siblings(node, lines))
            found.cells.append(row.cells)
    return found


class _Make(NamedTuple):
    shape: int
    kind: str
    bulk: int

    def is_like(self, other: "_Make") -> bool:
        needed = ALIKE_IN_CLASS if self.kind == other.kind else ALIKE
        is_as_large = min(self.bulk, other.bulk) < 0 or abs(self.bulk - other.bulk) <= 1
        return is_as_large and likeness(self.shape, other.shape) >= needed


def _makes(nodes: list[Node]) -> list[tuple[int, str, int]]:
    if len(nodes) > MIN_ALONE and 2 * len({node.kind for node in nodes}) > len(nodes):
        # Each has a class of its own, such as its id, so only their insides can tell.
        return [(Siblings(node, node.children, node.start, node.end).shape, node.tag, 0) for node in nodes]
    # Nests of plain `div`s all have one shape, so the order of their size has to tell them apart.
    return [(node.shape, node.kind, _bulk(node) if node.kind == "div" else -1) for node in nodes]


def _bulk(node: Node) -> int:
    """One for a plain `div` of prose, however many lines it has."""
    return (node.end - node.start).bit_length() if any(child.tag in _BOXES for child in node.children[:3]) else 1


def _kinds(nodes: list[Node]) -> list[list[Node]]:
    """Sorts nodes by their make. The commonest makes found the kinds, so that an odd first node does not."""
    makes = _makes(nodes) if len(nodes) > 1 else []
    if len(set(makes)) < 2:
        return [nodes]
    founders: list[_Make] = []
    kind_of = {}
    for found, _ in Counter(makes).most_common():
        make = _Make(*found)
        number = next((number for number, other in enumerate(founders) if make.is_like(other)), len(founders))
        if number == len(founders) < MAX_KINDS:
            founders.append(make)
        kind_of[found] = number
    kinds: list[list[Node]] = [[] for _ in range(len(founders) + 1)]
    for node, found in zip(nodes, makes, strict=True):
        kinds[kind_of[found]].append(node)
    return kinds[:-1]


def _runs_in(outline: Outline, parent: Node, by_tag: dict[str, list[Node]], singles: bool) -> Iterator[Repetition]:
    ruled = _between(outline, parent, "hr", 1) if "hr" in by_tag else []
    if ruled:
        yield Repetition("hr", parent, ruled)
    if len(ruled) > 1:
        return
    if "br" in by_tag and (singles or len(by_tag["br"]) > 1):
        spaced = _between(outline, parent, "br", 2)
        yield Repetition("br br", parent, spaced)
        if len(spaced) < 2:
            yield Repetition("br", parent, _between(outline, parent, "br", 1))
    for tag, nodes in by_tag.items():
        is_title = tag in HEADINGS or tag == "dt"
        if is_title and (len(nodes) > 1 or singles):
            yield Repetition(f"{tag} headed", parent, _led_by(parent, nodes))
        elif (singles or (len(nodes) > 1 and parent.end - parent.start >= 4)) and tag not in RULES and tag != "td":
            short = [n for n in nodes if n.end - n.start <= MAX_TITLE_TEXTS and outline.gaps[n.start] >= LINE]
            for kind in _kinds(list(filter(_is_title, short))) if singles or len(short) > 1 else ():
                if len(kind) > (0 if singles else 1):
                    yield Repetition(f"{kind[0].kind} led", parent, _led_by(parent, kind))


def _is_title(node: Node) -> bool:
    """Linked, bold, a heading or named so."""
    while len(node.children) == 1 and node.tag not in _TITLE_TAGS:
        node = node.children[0]
    is_linked = node.link_end > node.link_start
    return is_linked or node.tag in _TITLE_TAGS or "title" in node.classes


def _led_by(parent: Node, leaders: list[Node]) -> list[Region]:
    """Each leader with what follows it. The last run takes only the kinds of element that the others hold."""
    if sum(after.start > leader.end for leader, after in pairwise(leaders)) < FOLLOWED * (len(leaders) - 1):
        return []
    starts, usual = set(leaders), set[str]()
    runs: list[Siblings] = []
    nodes: list[Node] = []
    for child in parent.children:
        is_end = child.tag in HEADINGS and leaders[0].tag in HEADINGS and child.tag < leaders[0].tag
        if nodes and nodes[0] is leaders[-1] and runs and child.kind not in usual and child.tag in BLOCKS:
            is_end = len(nodes) > 1 or child.start > nodes[0].end
        if nodes and (is_end or child in starts):
            runs.append(Siblings(parent, nodes, end=child.start))
            usual.update(node.kind for node in nodes)
            nodes = []
        if nodes or child in starts:
            nodes.append(child)
    return [*runs, *([Siblings(parent, nodes, end=parent.end)] if nodes else [])]


def _between(outline: Outline, parent: Node, rule: str, repeats: int) -> list[Region]:
    """Runs parted by `repeats` rules in a row. The page's heading and furniture part them too, and are left out."""
    runs: list[Siblings] = []
    nodes: list[Node] = []
    start, previous, in_a_row, rules = parent.start, parent.start, 0, []
    for child in parent.children:
        in_a_row = (in_a_row if child.start == previous else 0) + 1 if child.tag == rule else 0
        previous = child.end
        if in_a_row >= repeats or child.tag in ("hr", "h1") or child.tag in MARGIN_TAGS:
            runs.append(Siblings(parent, nodes, start, child.start))
            rules += [child.start] if in_a_row >= repeats else []
            start, nodes = child.end, []
        else:
            nodes.append(child)
    if not rules:
        return []
    runs.append(Siblings(parent, nodes, start, parent.end))
    runs = [run for run in runs if run.end > run.start and not _is_menu(outline, run)]
    inner = [run for run in runs if rules[0] <= run.start and run.end <= rules[-1]]
    inside = set(inner)
    return [run for run in runs if run in inside or _is_like(outline, run, inner, rule)]


def _is_menu(outline: Outline, run: Siblings) -> bool:
    """Nothing but short links and the marks between them."""
    links = outline.links_in(run)
    unlinked = outline.size(run) - outline.link_size(run)
    if not links or unlinked > 2 * len(links) + (10 if len(links) > 2 else 0):
        return False
    return all(len(outline.text(link).split()) < 3 or not link.element.get("href") for link in links) or (
        run.end >= run.parent.end and not AD_MARK(outline.text(run))
    )


def _is_like(outline: Outline, edge: Siblings, inner: Sequence[Siblings], rule: str) -> bool:
    """Whether what stands before the first rule or after the last is one more ad, and not the page's head or foot."""
    text, sample = outline.text(edge), inner[:20]
    if _COPYRIGHT(text) or (edge.nodes and all(node.tag in HEADINGS for node in edge.nodes) and "\n" not in text):
        return False
    if not sample:
        return rule == "br" or bool(AD_MARK(text))
    if 2 * sum(bool(AD_MARK(outline.text(run))) for run in sample) > len(sample) and not AD_MARK(text):
        return False
    has_own_markup = edge.shape and all(likeness(edge.shape, run.shape) < ALIKE_IN_CLASS for run in sample)
    is_boxed = any(node.tag in BLOCKS and node.end > node.start for node in edge.nodes)
    return not (has_own_markup and is_boxed) and 6 * outline.size(edge) >= median(map(outline.size, sample))
