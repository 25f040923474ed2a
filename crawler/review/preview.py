"""The rows that a crawl would store from a page, were a lesson saved, and where their values stand in it."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from msgspec.structs import replace

from crawler.review.highlights import CharSpan, overlap
from crawler.review.page_view import PageView
from crawler.store import queries
from crawler.store.database import AMONG, Table
from crawler.store.layout import ad_of
from crawler.store.memory import recall_model, stored_columns
from learner.core.fields import Source, Unit, Units
from learner.core.folding import plain
from learner.core.urls import site_of
from learner.inputs.documents import Document
from learner.kb.folder import KnowledgeBase
from learner.kb.rejections import REJECTED, dump_rejections
from learner.kb.taught_sites import Wrappers, dump_sites
from learner.learn.pages import learn_sites
from learner.pages.listing.records import find_records
from learner.pages.markup import split_label
from learner.pages.outline import NO_CONTENT, Outline, text_of
from learner.pages.page import Page
from learner.pages.wrappers.wrapper import Wrapper
from learner.read.ad import Ad, Hit
from learner.read.reader import read
from learner.read.site_reader import SiteReader
from learner.read.wrappers import CheckedWrappers

MAX_FACT = 60  # Characters in a fact's value.
MANY_FACTS = 7  # A listing's filters and contact details seldom come to this many.


@dataclass
class PreviewRow:
    """`link` and `text` tell the record from others. `spans` lacks the values that this page does not show."""

    link: str | None
    text: str
    extent: CharSpan
    units: Units
    hits: dict[str, Hit]
    spans: dict[str, CharSpan] = field(default_factory=dict)


@dataclass
class Preview:
    rows: list[PreviewRow]
    selected: set[str]
    notes: list[str]


def with_pages(kb: KnowledgeBase, site: str, pages: Sequence[Document]) -> KnowledgeBase:
    """The knowledge base as it would be with these for the site's taught pages. Nothing is written."""
    sites = {name: kinds for name, kinds in kb.taught_sites.items() if name != site}
    sites |= learn_sites(kb.fields, list(pages), [])
    return kb.with_files(dump_sites(sites) | {REJECTED: "[]"} | dump_rejections(pages))


def preview(kb: KnowledgeBase, table: Table | None, view: PageView, single: bool) -> Preview:
    """With `single`, the page is one ad's. What crawls saw of the same ads on other pages counts, as it would."""
    page, reader = view.page, _reader(kb, table, view.page.url or "")
    if single:
        known = _stored_ads(table, reader.site, [page.url]).get(page.url or "", Ad())
        template = reader.study([page])
        ads = [reader.completed(replace(known, page=None, card_before=None), page, template)]
        records, wrappers = [(page.url, text_of(page.body), view.whole)], template.wrappers
    else:
        found, wrappers = reader.listed(page)
        ads = reader.ads(page, found, wrappers)
        records = [(ad.link, ad.card.text, extent) for ad, extent in zip(ads, _extents(view, ads), strict=True)]
        stored = _stored_ads(table, reader.site, [ad.link for ad in ads])
        ads = [replace(ad, page=stored[ad.link].page) if ad.link and ad.link in stored else ad for ad in ads]
    wrapped, rows = _wrapped(view, wrappers | reader.selectors), []
    near = next((view.extent_of(heading)[0] for heading in page.body.iter("h1")), 0) if single else None
    for ad, (link, text, extent), parts in zip(ads, records, read(ads, reader.columns), strict=True):
        for units in parts:
            rows.append(
                row := PreviewRow(link, text, extent, units, ad.page.hits if single and ad.page else ad.card.hits)
            )
            spans = ((name, _span(view, row, unit, wrapped.get(name, []), near)) for name, unit in units.items())
            row.spans = {name: span for name, span in spans if span}
    return Preview(rows, set(reader.selectors), reader.notes + reader.failures)


def repaired_wrappers(kb: KnowledgeBase, table: Table | None, page: Page, kind: str) -> dict[str, Wrapper]:
    """Those by which crawls now read the page, in place of taught ones that a redesign broke."""
    reader = _reader(kb, table, page.url or "")
    if not (taught := reader.taught(kind, page)):
        return {}
    used = CheckedWrappers.recalled(taught, kb.fields, reader.model.repairs.get(kind, {}))
    names = (name for name, repair in used.repairs.items() if repair["repaired"])
    return {name: each for name in names for each in reversed(used.wrappers[name]) if each.matches(page)}


def _reader(kb: KnowledgeBase, table: Table | None, url: str) -> SiteReader:
    """It knows what crawls have worked out about the site."""
    starts = [start for start in queries.runs(table, 1) if site_of(start) == site_of(url)] if table else []
    if not table or not starts:
        return SiteReader(kb, url)
    start = url if url in starts else starts[0]
    reader = SiteReader(kb, start, replace(recall_model(table, start), layout=None))
    reader.columns = stored_columns(table, kb, reader.site)
    return reader


def _stored_ads(table: Table | None, site: str, links: list[str | None]) -> dict[str, Ad]:
    """Without their rejections, which the lesson may take back."""
    rows = table.where(f"site = ? and not linkless and url {AMONG}", site, links) if table else []
    ads = {row["url"]: ad_of(row) for row in rows}
    for seen in (seen for ad in ads.values() for seen in (ad.card, ad.page) if seen):
        seen.hits = {name: hit for name, hit in seen.hits.items() if hit.source is not Source.CORRECTION}
    return ads


def _wrapped(view: PageView, wrappers: Wrappers) -> dict[str, list[CharSpan]]:
    return {
        name: [span for wrapper in alternatives for span in view.spans_of(wrapper.matches(view.page))]
        for name, alternatives in wrappers.items()
    }


def _extents(view: PageView, ads: list[Ad]) -> Iterator[CharSpan]:
    """Records mostly stand in order. One whose text is not all in one piece lies round its longest line."""
    at, end = view.whole
    for ad in ads:
        pieces = list(ad.card.cells.values()) if ad.card.is_table_row else ad.card.text.replace(" | ", "\n").split("\n")
        extent = view.find("".join(pieces), (at, end)) or view.find("".join(pieces), view.whole)
        if not extent and pieces and (anchor := view.find(max(pieces, key=len), (at, end))):
            first = view.find(pieces[0], (at, anchor[1]), anchor[0]) or anchor
            extent = first[0], (view.find(pieces[-1], (anchor[0], end)) or anchor)[1]
        at = extent[1] if extent else at
        yield extent or (at, at)


def _span(view: PageView, row: PreviewRow, unit: Unit, wrapped: list[CharSpan], near: int | None) -> CharSpan | None:
    if unit.source in (Source.WRAPPER, Source.SELECTOR):
        return next((span for span in wrapped if overlap(span, row.extent)), None)
    if near is None and unit.span and row.text[slice(*unit.span)] == unit.text:
        near = row.extent[0] + len("".join(row.text[: unit.span[0]].split()))
    span = view.find(unit.text, row.extent, near)
    # A title may give the make, the model and the year, and each is then lit alone. A lone amount keeps its unit.
    is_part = isinstance(unit.value, str) or sum(other.text == unit.text for other in row.units.values()) > 1
    return (span and is_part and view.find(str(unit.value), span)) or span


def shows_one_ad(page: Page) -> bool:
    """An ad's page may list similar ads too, but it states many facts of its own beside them."""
    records, outline = find_records(page), Outline(page.body, NO_CONTENT | {"label", "aside", "header"})
    listed = plain(" ".join(record.text for record in records))
    pairs = filter(None, map(split_label, outline.text(outline.top).split("\n")))
    facts = {name for name, value in pairs if 0 < len(value) <= MAX_FACT and plain(name) not in listed}
    return len(facts) >= min(len(records), MANY_FACTS)
