"""The corpus's labelled listing pages."""

import lzma
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import orjson

from learner.core.cells import read_cell
from learner.core.fields import Field
from learner.core.folding import plain
from learner.learn.shipped.corpus import Corpus
from learner.pages.listing.record import Record
from learner.pages.page import Page

# The labels' names, and those of the shipped fields.
_RENAMED = {"bedrooms": "size", "salary_min": "salary", "mileage": "distance"}
_AMOUNTS, _TEXTS = ("price", "mileage", "rooms"), ("title", "location", "company")
_AMOUNT = Field("amount", "number", marks=["amount"])
PAGES_OF_A_SITE = 2


@dataclass
class LabelledListing:
    """Each of `records` has its `links` and its labels by field. A page that lists nothing has none."""

    site: str
    domain: str
    page: Page
    records: list[dict[str, Any]]

    @cached_property
    def by_link(self) -> dict[str, dict[str, Any]]:
        """With its query and, unless that is all that tells two records apart, without."""
        pairs = [(link_key(link), record) for record in self.records for link in record["links"]]
        bare = {link.partition("?")[0]: record for link, record in pairs}
        return (bare if 2 * len(bare) > len(self.records) else {}) | dict(pairs)

    def labels_at(self, link: str | None) -> dict[str, Any] | None:
        key = link_key(link or "")
        return self.by_link.get(key) or self.by_link.get(key.partition("?")[0])

    def labels_of(self, record: Record) -> dict[str, Any] | None:
        if self.by_link:
            return self.labels_at(record.link)
        texts = set(map(plain, record.cells.values()))
        titled = [each for each in self.records if plain(each.get("title") or "") in texts - {""}]
        return titled[0] if len(titled) == 1 else None


def link_key(link: str) -> str:
    return link.partition("//")[2].partition("#")[0].rstrip("/")


def labelled_listings(corpus: Corpus, output: str) -> Iterator[LabelledListing]:
    """Portals' labels are typed. The older listings' are texts as shown."""
    for folder in ("portals", "listings"):
        for path in corpus.files(f"{folder}/*.xz", output):
            lines = lzma.decompress(path.read_bytes()).splitlines()
            for line in map(orjson.loads, lines[: None if folder == "portals" else PAGES_OF_A_SITE]):
                domain = line["domain"] if line["domain"] in ("cars", "realestate", "jobs") else "goods"
                page = Page(line["html"], line["url"])
                yield LabelledListing(line.get("site", path.stem), domain, page, list(map(_labels, line["records"])))


def _labels(record: dict[str, Any]) -> dict[str, Any]:
    shown = record.get("values", {})
    amounts = {name: unit.value for name in _AMOUNTS if (unit := read_cell(_AMOUNT, shown.get(name, "")))}
    labels = record.get("fields", {}) | amounts | {name: shown[name] for name in _TEXTS if shown.get(name)}
    return {_RENAMED.get(name, name): label for name, label in labels.items()} | {
        "links": [link for link in (record["link"], *record.get("also", ())) if link],
        "images": [each for each in (labels.get("image"), *record.get("image_also", ())) if each],
    }
