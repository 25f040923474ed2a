"""Reads a page only as far down as its template's values stand, where that gives the same values as all of it."""

from bisect import bisect_left
from collections.abc import Iterator, Mapping, Sequence

from learner.pages.page import Element, Page
from learner.pages.wrappers.wrapper import Wrapper, first_value

SHARES = (0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7)
MARGIN = 0.1
MIN_LENGTH = 30_000  # Characters. A shorter page is parsed in no time.
PATIENCE = 3  # So many more misses than hits end the attempt.

# By field, the text and the wrapper that found it.
Values = dict[str, tuple[str, Wrapper]]


class Opening:
    """Without a `sample` page, every page is read whole."""

    def __init__(self, wrappers: Mapping[str, Sequence[Wrapper]], sample: Page | None = None) -> None:
        self._wrappers, self._share, self._credit = wrappers, 1.0, 0
        if sample and len(sample.html) >= MIN_LENGTH:
            enough = bisect_left(SHARES, True, key=lambda share: self._within(sample, share) is not None)
            if enough < len(SHARES):
                self._share, self._credit = SHARES[enough] + MARGIN, PATIENCE

    def values(self, page: Page) -> Values:
        if self._credit and not page.is_parsed:
            found = self._within(page, self._share)
            self._credit += -1 if found is None else 1
            if found is not None:
                return found
        return {name: value for name, each in self._wrappers.items() if (value := first_value(each, page))}

    def _within(self, page: Page, share: float) -> Values | None:
        """None if the rest of the page might change any of them."""
        root, found = Page(page.html[: int(share * len(page.html))], page.url).root, {}
        unfinished = set(_last_elements(root))
        for name, alternatives in self._wrappers.items():
            if wrapper := next((each for each in alternatives if each.needs in page.html), None):
                if wrapper.looks_ahead or not (match := wrapper.first(root)) or match.element in unfinished:
                    return None
                found[name] = match.text, wrapper
        return found


def _last_elements(element: Element) -> Iterator[Element]:
    yield element
    while len(element):
        yield (element := element[-1])
