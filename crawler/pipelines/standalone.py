"""The reader, for another Scrapy project. docs/python.md gives the settings."""

from typing import Any, Self

from itemadapter import ItemAdapter
from scrapy.crawler import Crawler

from learner.core.errors import UserError
from learner.inputs.documents import Document
from learner.kb.folder import KnowledgeBase
from learner.read.extraction import extract


class TextPipeline:
    """Fills an item's empty fields from its text. An item class gets only the fields that it declares."""

    def __init__(self, kb: KnowledgeBase, text_field: str) -> None:
        kb.require_frames()
        self.kb, self.text_field = kb, text_field

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        if not (path := crawler.settings.get("FRAMECRAWL_KB")):
            raise UserError("set FRAMECRAWL_KB to a knowledge base's folder")
        return cls(KnowledgeBase(path), crawler.settings.get("FRAMECRAWL_TEXT_FIELD", "text"))

    def process_item(self, item: Any) -> Any:
        record = ItemAdapter(item)
        text = record.get(self.text_field) or ""
        units = next(extract(self.kb, [Document(0, text if isinstance(text, str) else "\n".join(text))])).units
        found = {field.name: units[field.name].value if field.name in units else None for field in self.kb.fields}
        declared = ItemAdapter.get_field_names_from_class(type(item))
        for name, value in (found | {"evidence": {name: unit.evidence() for name, unit in units.items()}}).items():
            if (declared is None or name in declared) and record.get(name) is None:
                record[name] = value
        return item
