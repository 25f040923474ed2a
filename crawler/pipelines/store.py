from typing import Any

from itemadapter import ItemAdapter

from crawler.pipelines.base import Pipeline
from crawler.store.history import save
from learner.errors import UserError

BATCH = 500


class StorePipeline(Pipeline):
    def open_spider(self) -> None:
        self.rows: list[dict[str, Any]] = []

    def process_item(self, item: Any) -> Any:
        row = dict(ItemAdapter(item))
        health = self.job.health[row["start_url"]]
        health.records += 1
        health.filled.update(name for name, column in self.job.layout.column_of.items() if row[column] is not None)
        self.rows.append(row)
        if len(self.rows) >= BATCH:
            self._flush()
        return item

    def close_spider(self) -> None:
        self._flush()

    def _flush(self) -> None:
        rows, self.rows = self.rows, []
        try:
            save(self.job.table, rows, self.job.started_at)
        except UserError as error:
            self.job.health.problems.append(str(error))
