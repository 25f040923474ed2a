"""Streams pages in input order, each read by what was learned from a sample of its site."""

from collections import OrderedDict, deque
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from typing import Generic, TypeVar

from learner.inputs.documents import Document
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
    documents: Iterable[Document], learn: Learner[T], *, sample: int = SAMPLE_PAGES, by_template: bool = False
) -> Iterator[tuple[Document, T]]:
    """Each document with its reading. `by_template` learns a reader for each template of a site, however late it comes.

    A page waits until its group's sample is full, the input ends, or too much is waiting. A reader that was learned
    from a short sample serves only until a larger one has gathered.
    """
    sites: OrderedDict[str, tuple[Shapes, dict[int, _Group[T]]]] = OrderedDict()
    waiting: deque[tuple[Document, Page, _Group[T]]] = deque()
    held = 0

    def read_first() -> tuple[Document, T]:
        nonlocal held
        document, page, group = waiting.popleft()
        held -= len(page.html) + PAGE_OVERHEAD
        if group.reader is None or len(group.sample) > group.learned_from:
            group.reader, group.learned_from = learn(group.site, group.sample), len(group.sample)
        group.sample = []
        return document, group.reader(page)

    for document in documents:
        page, name = Page(document.html or "", document.url), document.site_key
        shapes, groups = sites[name] = sites.pop(name, (Shapes(), {}))
        if len(sites) > MAX_SITES:
            sites.popitem(last=False)
        group = groups.setdefault(shapes.place(page) if by_template else 0, _Group(name))
        if max(group.learned_from, len(group.sample)) < sample:
            group.sample.append(page)
        waiting.append((document, page, group))
        held += len(page.html) + PAGE_OVERHEAD
        while waiting and (held > MAX_WAITING or max(waiting[0][2].learned_from, len(waiting[0][2].sample)) >= sample):
            yield read_first()
    while waiting:
        yield read_first()
