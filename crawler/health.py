"""How each site fared in this run."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

from crawler.addresses import site_of


@dataclass
class SiteHealth:
    site: str
    pages: int = 0
    records: int = 0
    filled: Counter[str] = field(default_factory=Counter)
    failures: Counter[str] = field(default_factory=Counter)
    # Worth knowing, but no failure, as a repaired wrapper is.
    notes: list[str] = field(default_factory=list)

    def summary(self, fields: Sequence[str]) -> str:
        shares = ", ".join(f"{name} {self.filled[name] / self.records:.0%}" for name in fields if self.records)
        return f"{self.site}: {self.pages} pages, {self.records} records" + (f"; {shares}" if shares else "")

    def trouble(self) -> str | None:
        if self.failures:
            causes = (cause if count == 1 else f"{cause} ({count} pages)" for cause, count in self.failures.items())
            return f"{self.site}: {'; '.join(causes)}"
        return None if self.records else f"{self.site}: no records found"


class Health(dict[str, SiteHealth]):
    """By start URL. `problems` are those of the run as a whole, such as a failed write."""

    def __init__(self, start_urls: Iterable[str]) -> None:
        super().__init__({url: SiteHealth(site_of(url)) for url in start_urls})
        self.problems: list[str] = []

    def troubles(self) -> list[str]:
        return list(dict.fromkeys(self.problems)) or [t for site in self.values() if (t := site.trouble())]
