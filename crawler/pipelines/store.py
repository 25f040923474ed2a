from typing import Any

from itemadapter import ItemAdapter

from crawler.pipelines.base import Pipeline


class StorePipeline(Pipeline):
    """The spider writes the last batch as it closes, together with each site's health."""

    def process_item(self, item: Any) -> Any:
        self.run.recorder.add_row(dict(ItemAdapter(item)))
        return item
