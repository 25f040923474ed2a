"""How much a search holds, and how its further pages might be reached where no link leads to them."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple
from urllib.parse import unquote_plus, urlsplit

from learner.core.common import language, language_codes, markup
from learner.core.tokens import is_currency
from learner.pages.listing.pager import is_page_key, says_more, says_next
from learner.pages.page import Element, Page, is_page, raw_text

MAX_CAPTION = 100  # Characters of a text that states a total.
YEARS = range(1900, 2100)
VALUE = "{n}"
PAGE_NAMES = ("page", "p", "pg", "pageNumber", "pn", "paged", "pageNo", "currentPage", "page_number", "pageIndex")
OFFSET_NAMES = ("offset", "start", "from", "skip", "o")
_COUNT = re.compile(r"(?<![\w.,])(\d{1,3}(?:[.,'’ \xa0\u202f]\d{3})+|\d{1,7})(?![\d%]|[.,]\d)")
_TOTAL_IN_DATA = re.compile(r'"(?:total(?:_?(?:count|results|hits|items))?|num_?found|nb_?hits)":\s*(\d+)', re.I)
_CAPTIONS = "//*[@class or @id][not(*/*/*)][{}]".format(
    " or ".join(f"contains(@{name}, '{word}')" for name in ("class", "id") for word in ("ount", "otal", "esult"))
)
# A name with its value in a script's data, an address or a form.
_SETTING = re.compile(
    r"""["?&;]([A-Za-z_][\w-]{0,30})(?:":\s*"?|=|" value=")(\d{1,3})(?!\d)""",
)
_IS_OFFSET = re.compile(r"(?i).*offset|start.*|from|skip|o").fullmatch
_NO_NUMBER = re.compile(rf"(?i){markup('page_size', 'addresses')}|total|count|pages|last|max|^s$").search


class Pager(NamedTuple):
    """`template` is an address with `VALUE` in it, which is `second` on the second page and grows by `step`."""

    template: str
    second: int = 2
    step: int = 1

    def url(self, value: int) -> str:
        return self.template.replace(VALUE, str(value))


def stated_total(page: Page, cards: Sequence[str], least: int) -> int | None:
    """The number of results that a heading, a caption or the page's data states, if it is `least` or more."""
    searched = set(re.findall(r"\d+", unquote_plus("".join(urlsplit(page.url or "")[2:4]))))
    for element in _captions(page):
        text = " ".join(raw_text(element, " ").split())
        if len(text) > MAX_CAPTION or not (counts := list(_counts(text))):
            continue
        if not any(text in card or card.partition("\n")[0] in text for card in cards if card):
            total = max(counts)
            if total >= least and (total == least or str(total) not in searched):
                return total
    totals = set(map(int, _TOTAL_IN_DATA.findall(page.html)))
    return total if len(totals) == 1 and (total := totals.pop()) >= least else None


def _captions(page: Page) -> Iterator[Element]:
    yield from page.body.iter("h1")
    named = [*page.root.xpath(_CAPTIONS), *page.body.iter("h2")]
    # Each filter and each card may have a count of its own.
    kinds = Counter((each.tag, each.get("class")) for each in named)
    yield from (each for each in named if kinds[each.tag, each.get("class")] <= 2)


def _counts(text: str) -> Iterator[int]:
    for found in _COUNT.finditer(text):
        beside = text[: found.start()].rstrip()[-1:], text[found.end() :].lstrip()[:1]
        if not any(map(is_currency, beside)) and not (found[1].isdigit() and int(found[1]) in YEARS):
            yield int(re.sub(r"\D", "", found[1]))


def script_pager(page: Page) -> Element | None:
    """The control that says "next" or "more" and is no link. Those that every card has are something else."""
    controls = [
        control
        for control in page.root.xpath("//button|//a|//input[@type='submit' or @type='button']|//*[@role='button']")
        if not is_page(control.get("href", "")) and _leads_on(control)
    ]
    return controls[-1] if 0 < len(controls) <= 2 else None


def _leads_on(control: Element) -> bool:
    if "disabled" in control.attrib or "disabled" in control.get("class", "") or control.get("aria-disabled") == "true":
        return False
    return bool(label_of(control))


def label_of(control: Element) -> str:
    """That of its labels which says "next" or "more"."""
    texts = (raw_text(control), control.get("value", ""), control.get("aria-label", ""))
    labels = (" ".join(text.split()) for text in texts if text)
    return next((each for each in labels if says_next(each) or says_more(each.casefold().strip(" .…"))), "")


def guessed_pagers(page: Page, url: str, size: int) -> list[Pager]:
    """For a first page of `size` ads, likeliest first: the names in its address and its data, then the usual ones."""
    settings = _SETTING.findall(f"{url} {page.html}")
    own = [name for name, value in settings if is_page_key(name) and int(value) in (0, 1, 2, size)]
    spoken = page.root.get("lang", "")[:2].lower()
    names = [*own[:5], *PAGE_NAMES[:2], *_page_words(spoken), *OFFSET_NAMES[:2], *PAGE_NAMES, *OFFSET_NAMES]
    names += [word for code in language_codes() for word in _page_words(code)]
    pagers = [
        Pager(_with_parameter(url, name), *[offset_step(size)] * 2 * bool(_IS_OFFSET(name)))
        for name in dict.fromkeys(names)
        if not _NO_NUMBER(name)
    ]
    parts = urlsplit(url)
    return [*pagers, Pager(parts._replace(path=f"{parts.path.rstrip('/')}/page/{VALUE}").geturl())]


def offset_step(size: int) -> int:
    """Promoted ads may pad a page to an odd size. Too short a step only repeats ads; too long a one skips them."""
    return size if size % 4 == 0 or size < 10 else size - size % 5


def _page_words(code: str) -> list[str]:
    found = language(code)
    return [*found.get("patterns", {}).get("page_parameters", ()), *found.get("history", {}).get("page", ())]


def _with_parameter(url: str, name: str) -> str:
    parts = urlsplit(url)
    others = [pair for pair in parts.query.split("&") if pair and pair.partition("=")[0] != name]
    return parts._replace(query="&".join([*others, f"{name}={VALUE}"])).geturl()
