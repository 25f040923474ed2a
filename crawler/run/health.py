"""How each site fared in this run."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from statistics import median

from crawler.store.layout import Row
from learner.core.errors import UserError

USUAL_RUNS = 7  # "Usual" is the median of this many complete runs, so a lasting change stops alarming after four.
FAR_BELOW = 0.5
LEAST_LOSS = 5  # Records. A small site halves by chance.
USUALLY_FILLED = 0.3  # Rarer fields come and go with the ads.
DEAD_LINKS = 0.05  # Any large site lists a few ads that were withdrawn a moment ago.
MAX_CAUSES = 4
BARREN = "the pager led to a page with no new ad"


@dataclass
class SiteHealth:
    site: str
    pages: int = 0
    records: int = 0
    # Ads that the listing no longer shows, though their pages do.
    unlisted: int = 0
    # Requests that have had neither an answer nor a failure.
    awaited: int = 0
    dead_links: int = 0
    barren_pages: int = 0
    # Listed ads with a notice for a page.
    notices: int = 0
    # Whether the start page says that the search found nothing.
    says_empty: bool = False
    # Those of the `failures` that concern one ad's page.
    failed_pages: int = 0
    filled: Counter[str] = field(default_factory=Counter)
    failures: Counter[str] = field(default_factory=Counter)
    # Where the run falls far below the usual.
    shortfalls: list[str] = field(default_factory=list)
    # Worth knowing, but no failure, as a repaired wrapper is.
    notes: list[str] = field(default_factory=list)

    def note(self, note: str) -> None:
        if note not in self.notes:
            self.notes.append(note)

    def fail_page(self, cause: str, count: int = 1) -> None:
        self.failures[cause] += count
        self.failed_pages += count

    @contextmanager
    def blaming(self) -> Iterator[None]:
        """A page that is refused counts against its site, and the crawl goes on."""
        try:
            yield
        except UserError as error:
            self.failures[str(error)] += 1

    @contextmanager
    def blaming_a_page(self) -> Iterator[None]:
        """For one ad's page, whose failure says nothing about the listing."""
        try:
            yield
        except UserError as error:
            self.fail_page(str(error))

    @property
    def is_walked(self) -> bool:
        """Whether nothing has failed but ads' own pages."""
        return self.failures.total() == self.failed_pages

    def coverage(self, fields: Iterable[str]) -> dict[str, float]:
        return {name: round(self.filled[name] / self.records, 3) for name in fields if self.records}

    def summary(self, fields: Sequence[str]) -> str:
        shares = ", ".join(f"{name} {share:.0%}" for name, share in self.coverage(fields).items())
        return f"{self.site}: {self.pages} pages, {self.records} records" + (f"; {shares}" if shares else "")

    def shortfall(self, listed: int, earlier: list[Row], is_counted: bool) -> str | None:
        """Why a listing of this length is not to be believed. `earlier` are its last runs that reached the end."""
        usual = median(run["records"] for run in earlier) if earlier else 0
        if _far_below(listed, usual):
            return f"{listed} records, far below the usual {usual:.0f}"
        # Some pagers always end so. Where that is new, an error page has probably come with the status 200.
        is_short = 0 < listed < usual and not is_counted
        if is_short and self.barren_pages and median(BARREN in run["notes"] for run in earlier) < 0.5:
            return f"{BARREN}, and there are {listed} records for the usual {usual:.0f}"
        return None

    def judge(self, fields: Sequence[str], earlier: list[Row], listed: int, shortfall: str | None) -> bool:
        """For a crawl that ran to its end: whether its listing is to be believed.

        A small search may run dry, unless the pages of its ads are still there.
        """
        if self.dead_links > max(DEAD_LINKS * listed, bool(earlier)):
            self.fail_page("HTTP 404 or 410", self.dead_links)
        elif self.dead_links:
            self.notes.append(f"{self.dead_links} listed ads have no page")
        if self.notices:
            self.notes.append(f"{self.notices} listed ads have a notice for a page")
        if not listed and not self.failures and not self.says_empty and (not earlier or self.unlisted):
            self.failures["no records found"] += 1
        if listed and self.barren_pages:
            self.notes.append(BARREN)
        if not self.is_walked:
            return False
        if shortfall:
            self.shortfalls.append(shortfall)
        for name, share in self.coverage(fields).items() if not self.failures else ():
            usual = median([run["coverage"][name] for run in earlier if name in run["coverage"]] or [0])
            if usual >= USUALLY_FILLED and _far_below(self.filled[name], usual * self.records):
                self.shortfalls.append(f"{name} in {share:.0%} of records, far below the usual {usual:.0%}")
        return not shortfall

    def trouble(self) -> str | None:
        commonest = self.failures.most_common(MAX_CAUSES)
        causes = "; ".join([c if n == 1 else f"{c} ({n} pages)" for c, n in commonest] + self.shortfalls)
        return f"partly failed: {causes}" if self.failures and self.records else causes or None


def _far_below(count: float, usual: float) -> bool:
    return count < FAR_BELOW * usual and usual - count >= LEAST_LOSS
