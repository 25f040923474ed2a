import logging
from typing import Any

from scrapy.logformatter import LogFormatter, LogFormatterResult
from twisted.logger import globalLogBeginner

from learner.core.errors import UserError


class QuietFormatter(LogFormatter):
    """A `UserError` reaches the user in its site's line, so it needs no traceback."""

    def item_error(self, item: Any, exception: BaseException, response: Any, spider: Any) -> LogFormatterResult:
        level = logging.DEBUG if isinstance(exception, UserError) else logging.ERROR
        return {"level": level, "msg": "Error processing %(url)s", "args": {"url": getattr(item, "url", "a record")}}


def quieten_twisted() -> None:
    """It logs a traceback for a certificate with the wrong name, which the site's own line reports."""
    # Until its logging has begun, Twisted also writes to standard error by itself.
    globalLogBeginner.beginLoggingTo([], redirectStandardIO=False)
    logging.getLogger("twisted").addFilter(lambda record: "while verifying certificate" not in record.getMessage())
