"""The link to a listing's next page: declared, worded, drawn as an arrow, or the number after this page's."""

import re
from collections import defaultdict
from collections.abc import Iterator
from itertools import islice
from urllib.parse import parse_qsl, unquote, urlsplit
from xml.sax.saxutils import unescape

from learner.core.common import markup, wording
from learner.core.memo import Memo
from learner.pages.markup import COLONS, as_words
from learner.pages.page import Element, Page, is_page, raw_text, without_fragment

MAX_LABEL_SIZE = 40
PAGER_DEPTH = 3  # Levels between a page's number and the pager that holds it.
MAX_PAGER_TEXTS = 400

_NEXT_WORDS, _PAGE_WORDS = wording("next"), wording("page")
says_more = re.compile(wording("more")).fullmatch
_WORDED = re.compile(rf"(?:(?:{_PAGE_WORDS}) )*(?:{_NEXT_WORDS})(?: (?:{_PAGE_WORDS}|\d+(?: \w+)?))*").fullmatch
_ARROWS = [">", "›", "❯", "→", "⟩", "〉", "＞", "▶", "►", "▸", "⇒", "->", "»", ">>"]  # Surest first.
_NUMBER = re.compile(rf"[\[(]?(?:(?:{_PAGE_WORDS}) )*([0-9]{{1,5}})[\]).]?", re.IGNORECASE).fullmatch
_NAMED_NEXT, _NOT_NEXT, _POINTS_RIGHT, _IN_PAGER, _IN_GALLERY, _CURRENT = (
    re.compile(markup(kind)).search for kind in ("next", "not_next", "points_right", "pager", "gallery", "current")
)
_DISABLED = re.compile(rf"(?<!\S){markup('disabled')}(?!\S)").search
is_page_key = re.compile(f"{markup('page', 'addresses')}|{wording('page_parameters')}", re.IGNORECASE).fullmatch
_PAGE_SIZE = re.compile(markup("page_size", "addresses"), re.IGNORECASE).search
_IN_PATH = re.compile(
    rf"(?:{markup('page_in_path', 'addresses')}|{wording('page_parameters')})[-_/:=]?([0-9]{{1,6}})(?![0-9])"
).search
# As an API or a feed states it.
_STATED_NEXT = re.compile(
    r"""(?i)"next(?:_?page)?(?:_?(?:url|link))?"\s*:\s*(?:\{\s*"href"\s*:\s*)?"((?:https?:|\\?/|\?)[^"]+)"
    |link\s[^<>]*?(?:rel=["']next["'][^<>]*?href=["']([^"']+)|href=["']([^"']+)["'][^<>]*?rel=["']next["'])""",
    re.VERBOSE,
)
_DIGITS = re.compile(r"[0-9]{1,9}")


def next_page(page: Page) -> str | None:
    """None on the last page, even if its link leads to itself, backwards, or out of the search."""
    if page.syntax != "html":
        stated = _STATED_NEXT.search(page.html)
        url = page.link(unescape((stated[1] or stated[2] or stated[3]).replace("\\/", "/"))) if stated else None
        return url if url and _goes_on(page.url, url) else None
    return next(
        (url for link in _leads(page) if (url := page.link(link.get("href"))) and _goes_on(page.url, url)), None
    )


def says_next(label: str) -> bool:
    return len(label) <= MAX_LABEL_SIZE and bool(_WORDED(label.casefold().strip(" >›»→❯[]().…-")))


def _leads(page: Page) -> Iterator[Element]:
    """The links that may lead on, surest first."""
    for link in page.root.iter("link", "a"):
        if (relation := link.get("rel")) and "next" in relation.lower().split() and not _is_disabled(link):
            yield link
    labels = [(link, label) for link in page.body.iter("a") if len(label := _label(link)) <= MAX_LABEL_SIZE]
    numbered = {link: int(found[1]) for link, label in labels if (found := _NUMBER(label))}
    pagers = _pagers(numbered)
    others = [
        (link, label.casefold()) for link, label in labels if link not in numbered and is_page(link.get("href", ""))
    ]
    others.sort(key=lambda other: bool(_DIGITS.search(other[1])))  # "Next" before "Next 10".
    worded = [link for link, label in others if _is_worded(link, label) and not _is_disabled(link)]
    # A link that every record has, such as "Weiter" for "read on", is no pager's.
    if len({link.get("href") for link in worded}) <= 2:
        yield from worded
    else:
        yield from (link for link in worded if _is_in_pager(link, pagers))
    for pager, links in pagers.items():
        yield from _after_current(pager, {numbered[link]: link for link in links}, page)
    arrows = [(_ARROWS.index(label), link) for link, label in others if label in _ARROWS]
    # An icon font draws its arrow from a class, or from the icon's name as text.
    arrows += [(0, link) for link, label in others if _POINTS_RIGHT(label or _inner_names(link))]
    is_alone = len({link.get("href") for _, link in arrows}) <= 2
    for _, link in sorted(arrows, key=lambda arrow: arrow[0]):
        if not _is_disabled(link) and (_is_in_pager(link, pagers) or (is_alone and _counts_up(page, link))):
            yield link
    yield from (link for link, label in others if says_more(label) and _counts_up(page, link))


def _label(link: Element) -> str:
    if not len(link):
        return " ".join((link.text or "").split())
    return " ".join(raw_text(link, " ", 8).split())


def _is_worded(link: Element, label: str) -> bool:
    titles = [label, link.get("aria-label"), link.get("title")]
    if not label and len(link):
        titles.append(link[0].get("alt") or link[0].get("title"))
    if any(map(says_next, filter(None, titles))):
        return not _IN_GALLERY(_outer_names(link))
    names = f"{link.get('class', '')} {link.get('id', '')} {next(link.iterancestors()).get('class', '')}"
    if not _NAMES_NEXT[names] or len(label.split()) > 2 or label.startswith(("<", "«", "‹")):
        return False
    return not _IN_GALLERY(_outer_names(link))


_NAMES_NEXT = Memo[str, bool](lambda names: bool(_NAMED_NEXT(as_words(names))) and not _NOT_NEXT(names.lower()))


def _outer_names(link: Element) -> str:
    steps = [link, *islice(link.iterancestors(), PAGER_DEPTH)]
    return " ".join(f"{step.get('class', '')} {step.get('id', '')}" for step in steps if step.tag != "body").lower()


def _inner_names(link: Element) -> str:
    return " ".join(step.get("class", "") for step in islice(link.iter(), 4)).lower()


def _is_disabled(link: Element) -> bool:
    steps = [link, *islice(link.iterancestors(), 1)]
    return any(_DISABLED(step.get("class", "")) or step.get("aria-disabled") == "true" for step in steps)


def _is_in_pager(link: Element, pagers: dict[Element, list[Element]]) -> bool:
    near = islice(link.iterancestors(), PAGER_DEPTH)
    return any(step in pagers for step in near) or bool(_IN_PAGER(_outer_names(link)))


def _pagers(numbered: dict[Element, int]) -> dict[Element, list[Element]]:
    """Numbered links by the nearest element that also holds something else."""
    found: dict[Element, list[Element]] = defaultdict(list)
    for link in numbered:
        label = _label(link)
        for step in islice(link.iterancestors(), PAGER_DEPTH):
            if _label(step) != label:
                found[step].append(link)
                break
    return found


def _after_current(pager: Element, links: dict[int, Element], page: Page) -> Iterator[Element]:
    """This page's number is the one that is no link, is marked, or leads here."""
    texts = [str(text).strip(" \n\t\r\xa0|·,-") for text in islice(pager.itertext(), MAX_PAGER_TEXTS)]
    words = [word for text in texts for word in text.split()]
    shown = [int(found[1]) for word in words if (found := _NUMBER(word))]
    if 2 * len(shown) < len([word for word in words if word.isalpha()]) - 8:
        return
    current = [number for number, link in links.items() if _is_current(link, page)]
    current += [number for number in shown if number not in links and (number == 1 or number - 1 in links)]
    if not current and page.url and 1 in links and not _page_numbers(page.url):
        current = [1] if _IN_PAGER(_outer_names(links[1])) else []
    if not current and min(links) == 2 and not _page_numbers(page.url or ""):
        current = [1] if _page_numbers(page.link(links[2].get("href")) or "") else []
    for number in current[:1]:
        link = links.get(number + 1)
        if link is None:
            continue
        # Numbers under a caption of their own are a filter, unless their address says that they count pages.
        href = page.link(link.get("href")) or ""
        has_caption = words[0][0].isalpha() and not _NUMBER(f"{words[0].rstrip(''.join(COLONS))} 1")
        is_filter = has_caption and "?" in href and not _page_numbers(href)
        if _IN_PAGER(_outer_names(link)) or (_counts_up(page, link) and not is_filter):
            yield link


def _is_current(link: Element, page: Page) -> bool:
    url = page.link(link.get("href"))
    if not url or (page.url and _parts(url) == _parts(page.url)):
        return True
    steps = [link, *(step for step in islice(link.iterancestors(), 1) if len(step) == 1)]
    return any(step.get("aria-current", "false") != "false" or _CURRENT(step.get("class", "")) for step in steps)


def _parts(url: str) -> tuple[str, str, dict[str, str]]:
    parts = urlsplit(without_fragment(url).replace("#", "/", 1))
    return parts.netloc.lower(), unquote(parts.path).rstrip("/"), dict(sorted(parse_qsl(parts.query), reverse=True))


def _page_numbers(url: str) -> dict[str, int]:
    """The parts of the address that are named as a page number or an offset."""
    _, path, query = _parts(url)
    found = {key: int(value) for key, value in query.items() if is_page_key(key) and _DIGITS.fullmatch(value)}
    found = {key: value for key, value in found.items() if not _PAGE_SIZE(key)}
    in_path = _IN_PATH(path)
    return found | ({"/": int(in_path[1])} if in_path else {})


def _counts_up(page: Page, link: Element) -> bool:
    """Whether the address is this page's with a page number raised or added."""
    url = page.link(link.get("href"))
    if not url or not page.url:
        return bool(url and _DIGITS.search(url))
    if _page_numbers(url):
        return True
    (_, path, query), (_, new_path, new_query) = _parts(page.url), _parts(url)
    changed = [key for key, value in new_query.items() if query.get(key) != value]
    if path == new_path:
        return len(changed) == 1 and new_query[changed[0]].isdigit() and not _PAGE_SIZE(changed[0])
    stem, new_stem = (re.sub(r"[-_/]?[0-9]+|\.\w+$", "", each) for each in (path, new_path))
    return stem == new_stem


def _goes_on(here: str | None, url: str) -> bool:
    if not here:
        return True
    try:
        (host, path, query), (new_host, new_path, new_query) = _parts(here), _parts(url)
    except ValueError:
        return False
    if (host, path, query) == (new_host, new_path, new_query):
        return False
    numbers, new_numbers = _page_numbers(here), _page_numbers(url)
    changes = [new_numbers[key] - number for key, number in numbers.items() if key in new_numbers]
    if any(changes):
        return max(changes) > 0 and not _drops_search(query, new_query, path == new_path)
    # Back to the first page, or to the search form: the address only loses something.
    return not (path.startswith(new_path) and new_query.items() <= query.items())


def _drops_search(query: dict[str, str], new_query: dict[str, str], same_path: bool) -> bool:
    """All the search's terms are gone, and nothing, such as a search's number, stands for them."""
    terms, new_terms = (
        {key for key in each if not is_page_key(key) and not key.startswith("utm_")} for each in (query, new_query)
    )
    return same_path and bool(terms) and not new_terms
