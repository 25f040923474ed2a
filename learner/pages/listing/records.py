"""A listing page's records, each with its text, its cells and its own link."""

import re
from collections.abc import Iterator, Sequence
from contextlib import closing
from functools import cache
from itertools import islice

from learner.core.fields import Cells
from learner.pages.embedded.lists import thing_lists
from learner.pages.embedded.subject import is_headed_by_its_offer, offers_one_thing
from learner.pages.listing.cards import STRIKING, STRUCK, read_cards
from learner.pages.listing.data_plan import DataPlan
from learner.pages.listing.embedded import attach, embedded_records
from learner.pages.listing.feeds import feed_records, sitemap_records
from learner.pages.listing.layout import ListLayout, make_of
from learner.pages.listing.links import detail_links
from learner.pages.listing.main_list import main_list
from learner.pages.listing.outline import FORMATTING, ListOutline, Region
from learner.pages.listing.own_page import is_part_of_an_ad
from learner.pages.listing.pager import next_page
from learner.pages.listing.record import Record
from learner.pages.listing.repetitions import Repetition
from learner.pages.listing.surroundings import Surroundings
from learner.pages.listing.tables import read_table
from learner.pages.listing.unseen import unseen_cells
from learner.pages.outline import AS_TEXT, LINE, Node, Outline, text_of
from learner.pages.page import Element, Page, close_repeated_tags

RUNAWAY = 3  # Elements of one kind, each the end of the one before, that suggest a missing end tag.


def find_records(
    page: Page, known: ListLayout | None = None, *, data: DataPlan | None = None, is_listing: bool = False
) -> list[Record]:
    """The page's main list. Given the layout of the page before, a last page with a single record reads right.

    The records' unseen data is costly, so it is gathered only with a plan for it. With `is_listing`, the user has
    said that the page is one, and its list gets the benefit of a doubt.
    """
    if page.syntax in ("feed", "sitemap"):
        return feed_records(page) if page.syntax == "feed" else sitemap_records(page)
    if page.syntax == "json":
        return embedded_records(page, thing_lists(page), known)
    if known and (records := _plain_table(page, known)):
        return records
    if not known and is_headed_by_its_offer(page):
        return []
    records = _shown_records(page, known, data, is_listing or bool(known))
    if records or offers_one_thing(page):
        return records
    return embedded_records(page, thing_lists(page), known)


def _shown_records(page: Page, known: ListLayout | None, data: DataPlan | None, is_listing: bool) -> list[Record]:
    outline = ListOutline(page.body)
    if (
        any(_lacks_ends(page.html, tag) for tag in set(_running_away(outline)))
        and (mended := close_repeated_tags(page.html)) != page.html
    ):
        outline = ListOutline(Page(mended, page.url).body)
    with closing(outline):
        around, is_paged = Surroundings(outline), cache(lambda: next_page(page) is not None)
        if not (found := main_list(around, known, is_paged)):
            return []
        records = _records(page, outline, found, known)
        if not is_listing:
            links = [each.link for each in records if each.link]
            if is_part_of_an_ad(around, found, page.url or "", links, is_paged):
                return []
        data = data and data.for_list(found.where)
        for record, cells in zip(
            records, unseen_cells(page, outline, found.blocks, data) if data else (), strict=False
        ):
            record.data = cells
    records = [record for record in records if record.cells or not record.tabular]
    if data and records:
        attach(page, records, data)
    return records


def _records(page: Page, outline: Outline, found: Repetition, known: ListLayout | None) -> list[Record]:
    blocks, where = found.blocks, found.where
    # An ad or two cannot show that a link is just a part of their text.
    is_linkless = known and known.where == where and not known.is_linked and len(blocks) < 3
    links = [None] * len(blocks) if is_linkless else detail_links(page, outline, blocks)
    layout = ListLayout(where, any(links), make_of(outline, blocks))
    if found.cells:
        return [table_row(cells, layout, link) for cells, link in zip(_table_cells(outline, found), links, strict=True)]
    cards: list[Cells] = [{} for _ in blocks]
    if _are_cards(outline, blocks):
        cards, place = read_cards(outline, blocks, known.title_place if known and known.where == where else None)
        layout = layout._replace(title_place=place)
    return [
        Record(outline.text(b) if cells else _standing_text(outline, b), layout, link, cells)
        for b, link, cells in zip(blocks, links, cards, strict=True)
    ]


def _standing_text(outline: Outline, block: Region) -> str:
    """Without what is struck out, such as an old price."""
    kept = [at for at in range(block.start, block.end) if outline.owners[at].tag not in STRIKING]
    if len(kept) in (0, block.end - block.start):  # A sold ad may be struck out whole.
        return outline.text(block)
    return "".join(AS_TEXT[outline.gaps[at]] + outline.texts[at] for at in kept).lstrip()


def table_row(cells: dict[str, str], layout: ListLayout | None = None, link: str | None = None) -> Record:
    return Record(" | ".join(cells.values()), layout, link, cells, True)


def _plain_table(page: Page, known: ListLayout) -> list[Record]:
    """The short way through a further page of a site whose only table holds nothing but text."""
    if known.is_linked or not known.where.endswith(" rows"):
        return []
    tables = list(islice(page.body.iter("table"), 2))
    if len(tables) != 1 or tables[0].xpath("boolean(.//td/*)"):
        return []
    table = read_table(tables[0])
    if not table or not table.header:
        return []
    rows = ({name: text for name, cell in row.cells.items() if (text := text_of(cell))} for row in table.rows)
    return [table_row(cells, known) for cells in rows if cells]


def _lacks_ends(html: str, tag: str) -> bool:
    """Well-formed pages nest too, and counting is far cheaper than mending."""
    ends = re.findall(rf"<(/?){re.escape(tag)}[\s>]", html, re.IGNORECASE)
    return 2 * ends.count("") > len(ends)


def _running_away(outline: Outline) -> Iterator[str]:
    """The tags of elements that nest, each the last child of one of its kind and after text of that one's."""
    for node in outline.nodes:
        if node.kind == node.parent.kind or node.parent.tag in FORMATTING:
            if node.tag in ("td", "tr", "li") and node.parent.tag in FORMATTING:
                yield node.parent.tag  # Behind an unclosed `font`, libxml2 no longer ends a cell where the next starts.
            if node.end == node.parent.end and node.start < node.end and _chain_length(outline, node) >= RUNAWAY:
                yield node.tag


def _chain_length(outline: Outline, last: Node) -> int:
    starts, node = {last.start}, last
    for _ in range(RUNAWAY * RUNAWAY):
        node = node.parent
        # Plain `div`s nest so on any page, unless each has text of its own.
        if (
            node.end == last.end
            and node.kind == last.kind
            and (node.kind != "div" or outline.owners[node.start] is node)
        ):
            starts.add(node.start)
    return len(starts)


def _are_cards(outline: Outline, blocks: Sequence[Region]) -> bool:
    """Whether markup parts most blocks' text. Lines and emphasis alone leave it prose."""
    parted = sum(
        len({o for o in outline.owners[block.start : block.end] if o.tag not in STRIKING}) > 1 for block in blocks
    )
    return 2 * parted > len(blocks)


def _table_cells(outline: Outline, found: Repetition) -> list[dict[str, str]]:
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
        for node, cells in zip(column, read_cards(outline, column, titled=False).cells, strict=True)
    }
    return [_flattened(outline, row, nodes, parts) for row in found.cells]


def _is_stacked(outline: Outline, cell: Node) -> bool:
    owners = outline.owners
    return any(
        owners[at] is not owners[at - 1] and (outline.gaps[at] >= LINE or owners[at - 1].tag in STRIKING)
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
