import logging
from typing import Any

from itemadapter import ItemAdapter

from crawler.pipelines.base import Pipeline
from learner.core.errors import UserError
from learner.inputs.documents import Document
from learner.learn.learning import learn

logger = logging.getLogger(__name__)

MAX_CELL = 300  # A longer cell is a description. It teaches no value, and would be kept for every row.


class LearnPipeline(Pipeline):
    """Teaches the knowledge base the rows of a tabular crawl, once it ends."""

    def open_spider(self) -> None:
        self.rows: list[Document] = []

    def process_item(self, item: Any) -> Any:
        record = ItemAdapter(item)
        if record["source"] == "tabular" and record["cells"]:
            cells = {name: cell for name, cell in record["cells"].items() if len(cell) <= MAX_CELL}
            self.rows.append(Document(record["id"], cells=cells, site=record["site"], identity=record["id"]))
        return item

    def close_spider(self) -> None:
        if not self.rows:
            return
        try:
            lesson = learn(self.run.kb, self.rows, samples=self.run.samples)
        except UserError as error:
            self.run.health.problems.append(str(error))
            return
        for note in lesson.notes:
            logger.info("%s", note)
        logger.info("%s: %d frames, with %d rows taught", self.run.kb.path, lesson.frames, lesson.rows)
