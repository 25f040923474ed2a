import logging
from collections.abc import Callable
from typing import Any

from scrapy.logformatter import LogFormatter, LogFormatterResult
from twisted.logger import globalLogBeginner

from learner.core.errors import UserError


class QuietFormatter(LogFormatter):
    """A `UserError` reaches the user in its site's line, so it needs no traceback."""

    def item_error(self, item: Any, exception: BaseException, response: Any, spider: Any) -> LogFormatterResult:
        level = logging.DEBUG if isinstance(exception, UserError) else logging.ERROR
        return {"level": level, "msg": "Error processing %(url)s", "args": {"url": getattr(item, "url", "a record")}}


def censor(hidden: Callable[[str], str]) -> None:
    """Every line of the log passes through `hidden`, whichever library writes it."""
    make_record = logging.getLogRecordFactory()

    def censored(*arguments: Any, **named: Any) -> logging.LogRecord:
        record = make_record(*arguments, **named)
        record.msg, record.args = hidden(record.getMessage()), None
        if isinstance(record.exc_info, tuple):
            record.exc_text = hidden(logging.Formatter().formatException(record.exc_info))
        return record

    logging.setLogRecordFactory(censored)


def quieten_twisted() -> None:
    """It logs a traceback for a certificate with the wrong name, which the site's own line reports."""
    # Until its logging has begun, Twisted also writes to standard error by itself.
    globalLogBeginner.beginLoggingTo([], redirectStandardIO=False)
    logging.getLogger("twisted").addFilter(lambda record: "while verifying certificate" not in record.getMessage())
