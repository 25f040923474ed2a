from crawler.component import Component
from crawler.run.site import RowItem


class StorePipeline(Component):
    """The run writes the last batch as it ends, together with each site's health."""

    def process_item(self, item: RowItem) -> RowItem:
        assert self.run
        self.run.recorder.add_row(item)
        return item
