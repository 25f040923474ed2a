"""What crawls have worked out about each site, kept in the database."""

from crawler.store.database import Table
from learner.core.fields import Cells
from learner.core.urls import site_of
from learner.kb.folder import KnowledgeBase
from learner.read.site_columns import SiteColumns
from learner.read.site_model import SiteModel


def recall_model(table: Table, start_url: str) -> SiteModel:
    """One site may have several start URLs, each with templates of its own."""
    return table.store.recall(site_of(start_url), f"model {table.name} {start_url}", SiteModel) or SiteModel()


def remember_model(table: Table, start_url: str, model: SiteModel) -> None:
    table.store.remember(site_of(start_url), f"model {table.name} {start_url}", model)


def stored_columns(table: Table, kb: KnowledgeBase, site: str) -> SiteColumns:
    return SiteColumns(kb, lambda key: table.store.recall(site, f"columns {table.name} {key}", list[Cells]))


def remember_sample(table: Table, site: str, key: str, rows: list[Cells]) -> None:
    """It stays for as long as the database does, since a gone ad is still read by it."""
    table.store.remember(site, f"columns {table.name} {key}", rows)
