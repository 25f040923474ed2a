"""Where messages go: through Apprise, or to standard output. No error or log line shows a notify URL."""

import logging
import re
import sys
from collections.abc import Sequence

from crawler.watches.messages import Message
from learner.core.errors import UserError
from learner.core.hashing import digest

FILLED = 0.7  # Of a service's limit. The title and the escapes of its markup need the rest.
TIMEOUT_SECONDS = 60


class Printer:
    key, room = "print", sys.maxsize

    def send(self, message: Message) -> None:
        try:
            sys.stdout.buffer.write(f"{message.title}\n{message.body}\n\n".encode())
            sys.stdout.flush()
        except OSError as error:
            raise UserError(f"cannot print: {error.strerror}") from None


class Service:
    """`key` tells it from the watch's other addresses in the database, and is too short to give the URL away."""

    def __init__(self, url: str) -> None:
        # At DEBUG, these log whole URLs.
        for name in ("apprise", "urllib3", "requests_oauthlib", "oauthlib"):
            logger = logging.getLogger(name)
            logger.propagate, logger.handlers = False, [logging.NullHandler()]
        import apprise

        self.key, self._name = digest(url)[:6], service_name(url)
        self._apprise = apprise.Apprise(asset=apprise.AppriseAsset(app_id="framecrawl", app_desc="framecrawl"))
        if not (plugin := apprise.Apprise.instantiate(url, asset=self._apprise.asset)):
            hint = "for a webhook, write json:// or jsons://" if url.startswith("http") else "see docs/alerts.md"
            raise UserError(f"Apprise cannot use the notify URL {self._name}; {hint}")
        plugin.overflow_mode = apprise.OverflowMode.SPLIT
        self._apprise.add(plugin)
        self.room = int(FILLED * plugin.body_maxlen) if plugin.body_maxlen > 0 else sys.maxsize

    def send(self, message: Message) -> None:
        result = self._apprise.notify(message.body, message.title, body_format="text", timeout=TIMEOUT_SECONDS)
        if not result:
            # Apprise's own words may quote the URL, so only the status is taken from them.
            status = re.search(r"error=(\d{3})\b", " ".join(entry.message for entry in result.logs()))
            raise UserError(f"cannot deliver to {self._name}: {f'HTTP {status[1]}' if status else 'no good answer'}")


def target_of(url: str) -> Printer | Service:
    return Service(url) if url else Printer()


def addresses(notify: Sequence[str]) -> list[str]:
    """The empty one is standard output."""
    return list(dict.fromkeys(notify)) or [""]


def service_name(url: str) -> str:
    """All that may be shown of a notify URL."""
    return f"{scheme[0]}…" if (scheme := re.match(r"[A-Za-z0-9]{1,20}://", url)) else "without a scheme"
