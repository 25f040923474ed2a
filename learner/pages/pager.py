"""The link to a listing's next page."""

import re

from learner.pages.dom import Page, text_of

_NEXT = re.compile(r"(?i)(next( page)?|older)?\s*[>›»→]*")


def next_page(page: Page) -> str | None:
    links = list(page.root.iter("a", "link"))
    declared = [link for link in links if "next" in (link.get("rel") or "").lower().split()]
    worded = [link for link in links if (text := text_of(link)) and _NEXT.fullmatch(text)]
    urls = (page.link(link.get("href")) for link in declared + worded)
    return next((url for url in urls if url and url != page.url), None)
