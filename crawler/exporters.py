import json
from typing import Any

from scrapy.exporters import CsvItemExporter

FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")


class TextOnlyCsvExporter(CsvItemExporter):
    """Crawled text must not become a formula when a spreadsheet opens the file."""

    def serialize_field(self, field: Any, name: str, value: Any) -> Any:
        if isinstance(value, dict):
            return json.dumps(value, ensure_ascii=False)
        if isinstance(value, str) and value.lstrip(" ").startswith(FORMULA_STARTS):
            return "'" + value
        return super().serialize_field(field, name, value)
