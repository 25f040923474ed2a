"""The ids of records."""

from crawler.store.layout import Row
from learner.core.hashing import digest
from learner.core.urls import canonical

# In SQL: the identity by which crawls know a row, and whether it is its ad's first record.
KEY, IS_FIRST = "coalesce(alias, id)", "not instr(id, '-')"


def key_of_row(row: Row) -> str:
    return str(row["alias"] or row["id"])


def record_id(site: str, link: str | None, content: object) -> str:
    """A record goes by its detail link, or by its content if it has none."""
    return link_id(site, canonical(link)) if link else digest(site, "content", content)


def link_id(site: str, address: str) -> str:
    return digest(site, "link", address)


def id_of_part(ad_id: str, place: int) -> str:
    """An ad that offers several things has a record for each; the first keeps the ad's own id."""
    return f"{ad_id}-{place}" if place else ad_id


def ad_and_place(record_id: str) -> tuple[str, int]:
    """Undoes `id_of_part`."""
    ad_id, _, place = record_id.partition("-")
    return ad_id, int(place or 0)
