"""How each site fared in this run."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from statistics import median

from crawler.store.layout import Row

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
    # Ads that another start URL of this run met first.
    shared: int = 0
    # Requests that have had neither an answer nor a failure.
    awaited: int = 0
    dead_links: int = 0
    barren_pages: int = 0
    filled: Counter[str] = field(default_factory=Counter)
    failures: Counter[str] = field(default_factory=Counter)
    # Where the run falls far below the usual.
    shortfalls: list[str] = field(default_factory=list)
    # Worth knowing, but no failure, as a repaired wrapper is.
    notes: list[str] = field(default_factory=list)

    @property
    def listed(self) -> int:
        return self.records + self.shared

    def note(self, note: str) -> None:
        if note not in self.notes:
            self.notes.append(note)

    def coverage(self, fields: Iterable[str]) -> dict[str, float]:
        return {name: round(self.filled[name] / self.records, 3) for name in fields if self.records}

    def summary(self, fields: Sequence[str]) -> str:
        shares = ", ".join(f"{name} {share:.0%}" for name, share in self.coverage(fields).items())
        return f"{self.site}: {self.pages} pages, {self.records} records" + (f"; {shares}" if shares else "")

    def judge(self, fields: Sequence[str], earlier: list[Row]) -> None:
        """For a crawl that ran to its end. `earlier` are this start URL's last complete runs."""
        if self.dead_links > DEAD_LINKS * self.listed:
            self.failures["HTTP 404 or 410"] += self.dead_links
        elif self.dead_links:
            self.notes.append(f"{self.dead_links} listed ads have no page")
        if not self.listed and not self.failures:
            self.failures["no records found"] += 1
        if self.listed and self.barren_pages:
            self.notes.append(BARREN)
        if self.failures or not earlier:
            return
        usual = median(run["records"] for run in earlier)
        if _far_below(self.listed, usual):
            self.shortfalls.append(f"{self.listed} records, far below the usual {usual:.0f}")
        # Some pagers always end so. Where that is new, an error page has probably come with the status 200.
        elif self.barren_pages and self.listed < usual and median(BARREN in run["notes"] for run in earlier) < 0.5:
            self.shortfalls.append(f"{BARREN}, and there are {self.listed} records for the usual {usual:.0f}")
        for name, share in self.coverage(fields).items():
            usual = median([run["coverage"][name] for run in earlier if name in run["coverage"]] or [0])
            if usual >= USUALLY_FILLED and _far_below(self.filled[name], usual * self.records):
                self.shortfalls.append(f"{name} in {share:.0%} of records, far below the usual {usual:.0%}")

    def trouble(self) -> str | None:
        commonest = self.failures.most_common(MAX_CAUSES)
        causes = "; ".join([c if n == 1 else f"{c} ({n} pages)" for c, n in commonest] + self.shortfalls)
        return f"partly failed: {causes}" if self.failures and self.records else causes or None


def _far_below(count: float, usual: float) -> bool:
    return count < FAR_BELOW * usual and usual - count >= LEAST_LOSS
