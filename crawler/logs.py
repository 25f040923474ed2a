import logging
from typing import Any

from scrapy.logformatter import LogFormatter, LogFormatterResult

from learner.errors import UserError


class QuietFormatter(LogFormatter):
    """A `UserError` reaches the user in its site's line, so it needs no traceback."""

    def item_error(self, item: Any, exception: BaseException, response: Any, spider: Any) -> LogFormatterResult:
        level = logging.DEBUG if isinstance(exception, UserError) else logging.ERROR
        return {"level": level, "msg": "Error processing %(url)s", "args": {"url": getattr(item, "url", "a record")}}
