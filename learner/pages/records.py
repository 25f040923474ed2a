"""A listing page's records, each with its text, its cells and its own link."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import islice

from learner.pages.cards import STRUCK, card_cells
from learner.pages.dom import Element, Page, close_repeated_tags, text_of
from learner.pages.lists import Candidate
from learner.pages.main_list import LINKLESS, main_list
from learner.pages.outline import FORMATTING, Block, Node, Outline
from learner.pages.pager import next_page
from learner.pages.record_links import detail_links
from learner.pages.tables import read_table

RUNAWAY = 3  # Elements of one kind, each the end of the one before, that suggest a missing end tag.
_ROWS = " rows"


@dataclass
class Record:
    """`layout` names where and how the page holds its records. `link` is set only if it is this record's own.

    Table rows (`tabular`) and cards have `cells`; an ad in plain text has none.
    """

    text: str
    layout: str
    link: str | None = None
    cells: dict[str, str] = field(default_factory=dict)
    tabular: bool = False


def find_records(page: Page, layout: str | None = None) -> list[Record]:
    """The page's main list. Given the `layout` of the page before, a last page with a single record reads right."""
    if layout and layout.endswith(_ROWS) and (records := _plain_table(page, layout)):
        return records
    outline = Outline(page.body)
    if _runs_away(outline) and (mended := close_repeated_tags(page.html)) != page.html:
        outline = Outline(Page(mended, page.url).body)
    found = main_list(outline, layout, lambda: next_page(page) is not None)
    if not found:
        return []
    # One ad alone cannot show that its link is just a part of its text.
    is_linkless = layout == LINKLESS + found.layout and len(found.blocks) < 3
    links = [None] * len(found.blocks) if is_linkless else detail_links(page, outline, found.blocks)
    layout = found.layout if any(links) else LINKLESS + found.layout
    if found.cells:
        rows = zip(_table_cells(outline, found), links, strict=True)
        return [_row(cells, layout, link) for cells, link in rows if cells]
    blocks = found.blocks
    cards = card_cells(outline, blocks) if _are_cards(outline, blocks) else [{} for _ in blocks]
    return [Record(outline.text(b), layout, link, cells) for b, link, cells in zip(blocks, links, cards, strict=True)]


def _row(cells: dict[str, str], layout: str, link: str | None = None) -> Record:
    return Record(" | ".join(cells.values()), layout, link, cells, True)


def _plain_table(page: Page, layout: str) -> list[Record]:
    """The short way through a further page of a site whose only table holds nothing but text."""
    tables = list(islice(page.body.iter("table"), 2))
    if len(tables) != 1 or not layout.startswith(LINKLESS) or tables[0].xpath("boolean(.//td/*)"):
        return []
    table = read_table(tables[0])
    if not table or not table.header:
        return []
    rows = ({name: text for name, cell in row.cells.items() if (text := text_of(cell))} for row in table.rows)
    return [_row(cells, layout) for cells in rows if cells]


def _runs_away(outline: Outline) -> bool:
    """Whether elements of one kind nest, each starting after the one before and all ending together."""
    chains: dict[tuple[int, str], set[int]] = defaultdict(set)
    for node in outline.nodes:
        if node.tag in ("td", "tr", "li") and node.parent.tag in FORMATTING:
            return True  # Behind an unclosed `font`, libxml2 no longer ends a cell where the next starts.
        is_last = node.end == node.parent.end and node.start < node.end
        # Plain `div`s nest so on any page, unless each has text of its own.
        if is_last and (node.kind != "div" or outline.owners[node.start] is node):
            chains[node.end, node.kind].add(node.start)
    return max(map(len, chains.values()), default=0) >= RUNAWAY


def _are_cards(outline: Outline, blocks: Sequence[Block]) -> bool:
    """Whether markup parts most blocks' text. Lines and emphasis alone leave it prose."""
    parted = sum(len(set(outline.owners[block.start : block.end])) > 1 for block in blocks)
    return 2 * parted > len(blocks)


def _table_cells(outline: Outline, found: Candidate) -> list[dict[str, str]]:
    """A column whose cells stack several elements gives a cell for each."""
    nodes = {node.element: node for node in outline.nodes if node.tag in ("td", "th") and node.end > node.start}
    stacked: dict[str, list[Node]] = {}
    for row in found.cells:
        for name, cell in row.items():
            if (node := nodes.get(cell)) and node.children and _is_stacked(outline, node):
                stacked.setdefault(name, []).append(node)
    parts = {
        node: cells
        for column in stacked.values()
        for node, cells in zip(column, card_cells(outline, column, titled=False), strict=True)
    }
    return [_flattened(outline, row, nodes, parts) for row in found.cells]


def _is_stacked(outline: Outline, cell: Node) -> bool:
    owners = outline.owners
    return any(
        owners[at] is not owners[at - 1] and (outline.gaps[at] == "\n" or owners[at - 1].tag in ("del", "s", "strike"))
        for at in range(cell.start + 1, cell.end)
    )


def _flattened(
    outline: Outline, row: dict[str, Element], nodes: dict[Element, Node], parts: dict[Node, dict[str, str]]
) -> dict[str, str]:
    """The first part of a stacked cell keeps the column's name."""
    cells: dict[str, str] = {}
    for name, cell in row.items():
        if (node := nodes.get(cell)) is None:
            continue
        if node not in parts:
            cells[name] = outline.text(node)
        for part, text in parts.get(node, {}).items():
            cells[f"{name}: {part}" if name in cells or part.startswith(STRUCK) else name] = text
    return cells
