"""Streams pages in input order, each read by what was learned from a sample of its site."""

from collections import OrderedDict, deque
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from typing import Generic, TypeVar

from learner.core.errors import UnreadableError
from learner.inputs.documents import Document
from learner.inputs.files import Report, refuse
from learner.pages.page import Page
from learner.pages.shapes import Shapes

SAMPLE_PAGES = 20
MAX_WAITING = 24_000_000  # Characters of HTML held back while samples fill. Their trees take about ten times that.
PAGE_OVERHEAD = 2_000  # What even an empty page costs to hold, in the same unit.
MAX_SITES = 1_000  # The longest unseen site is forgotten, and learned again if it returns.

T = TypeVar("T")
# Given a site's name and a sample of its pages, gives the function that reads any page like them.
Learner = Callable[[str, list[Page]], Callable[[Page], T]]


@dataclass
class _Group(Generic[T]):
    """The pages that share a reader."""

    site: str
    sample: list[Page] = field(default_factory=list)
    reader: Callable[[Page], T] | None = None
    learned_from: int = 0


def read_by_site(
    documents: Iterable[Document],
    learn: Learner[T],
    report: Report = refuse,
    *,
    sample: int = SAMPLE_PAGES,
    by_template: bool = False,
) -> Iterator[tuple[Document, T | None]]:
    """Each document with its reading, or None if it is no page. One that cannot be read is reported and left out.

    `by_template` learns a reader for each template of a site, however late it comes. A page waits until its group's
    sample is full, the input ends, or too much is waiting. A reader that was learned from a short sample serves only
    until a larger one has gathered.
    """
    sites: OrderedDict[str, tuple[Shapes, dict[int, _Group[T]]]] = OrderedDict()
    waiting: deque[tuple[Document, Page, _Group[T]] | tuple[Document, None, None]] = deque()
    held = 0

    def read_waiting(are_more: bool) -> Iterator[tuple[Document, T | None]]:
        nonlocal held
        while waiting:
            document, page, group = waiting[0]
            if are_more and held <= MAX_WAITING and group and max(group.learned_from, len(group.sample)) < sample:
                return
            waiting.popleft()
            held -= _size(document)
            if not (page and group):
                yield document, None
                continue
            if group.reader is None or len(group.sample) > group.learned_from:
                group.reader, group.learned_from = learned(learn, group.site, group.sample), len(group.sample)
            group.sample = []
            try:
                yield document, group.reader(page)
            except UnreadableError as error:
                report(f"{document.id}: {error}")

    for document in documents:
        if document.html is not None:
            page, name = Page(document.html, document.url), document.site_key
            shapes, groups = sites[name] = sites.pop(name, (Shapes(), {}))
            if len(sites) > MAX_SITES:
                sites.popitem(last=False)
            group = groups.setdefault(shapes.place(page) if by_template else 0, _Group(name))
            if max(group.learned_from, len(group.sample)) < sample:
                group.sample.append(page)
            waiting.append((document, page, group))
        elif waiting:
            waiting.append((document, None, None))
        else:
            yield document, None
            continue
        held += _size(document)
        yield from read_waiting(are_more=True)
    yield from read_waiting(are_more=False)


def learned(learn: Learner[T], site: str, pages: list[Page]) -> Callable[[Page], T]:
    """One page that cannot be parsed must not cost the others their reader."""
    try:
        return learn(site, pages)
    except UnreadableError:
        return learn(site, [page for page in pages if _parses(page)] or [Page("")])


def _parses(page: Page) -> bool:
    try:
        return page.root is not None
    except UnreadableError:
        return False


def _size(document: Document) -> int:
    return len(document.html or document.text or "") + PAGE_OVERHEAD
