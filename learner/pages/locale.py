"""A site's locale, worked out from a page's language, its address and its data."""

import re
from collections import Counter

from learner.core.common import language_codes, table
from learner.core.languages import language_of
from learner.core.locales import ENGLISH, Locale, currency_of, languages_of, parse_locale
from learner.core.urls import site_of
from learner.pages.page import Page

HEAD = 50_000  # Characters.
_DOMAINS = table("markup")["domains"]
_TAG = r"([a-z]{2})(?:[-_]([a-z]{2}))?\b"
_DECLARED = re.compile(rf"""<html\s[^>]*?\blang=["']?{_TAG}|<language>{_TAG}""", re.IGNORECASE).search
_OPEN_GRAPH = re.compile(rf"""og:locale["']\s+content=["']{_TAG}""", re.IGNORECASE).search
_IN_PATH = re.compile(r"\w+://[^/]+/([a-z]{2})[-_]([a-z]{2})(?:/|$)").match
_DOLLARS = re.compile(r"D(?<=\b((?:US|AU|CA|NZ|SG|HK)D))\b").findall  # Quickest from one letter.
_CURRENCY = re.compile(r"""urrency(?:_?[cC]ode)?\\?["']\s*(?::|content=)\s*\\?["']([A-Z]{3})\b""").findall


def locale_of(page: Page, text: str) -> Locale:
    """`text` is some of what the page says. Templates often declare English, and the United States, unthinkingly."""
    *steps, ending = site_of(page.url).partition(":")[0].split(".")
    tags = _tags(page)
    declared = next((tag.language for tag in tags), "")
    spoken = language_of(text) if declared in ("", ENGLISH) else declared
    is_english = spoken == ENGLISH
    named = [_country(tag.country.lower()) for tag in tags if tag.country != "US"]
    # A country's branch of a worldwide site. "de." and "es." are as likely to name a language.
    branch = steps[0] if len(steps) > 1 and is_english and steps[0] not in language_codes() else ""
    country = next(filter(None, [_country(ending), *named, _country(branch)]), "")
    stated, currency = Counter(_CURRENCY(page.html)), currency_of(country)
    if stated and currency not in stated:
        currency = stated.most_common(1)[0][0]
    is_local = spoken in languages_of(country) if country else spoken == declared or not is_english
    if not is_local and (is_english or spoken != declared):
        spoken = ""  # Then the words of every language are looked for.
    is_worldwide = bool(steps) and ending.isalpha() and ending not in _DOMAINS["reserved"]
    if not country and is_english and is_worldwide and not _has_other_dollars(page):
        country = "US"
    return Locale(spoken, country, currency)


def _tags(page: Page) -> list[Locale]:
    """In the address, which may have the country first, and in the markup."""
    head = page.html[:HEAD]
    pair = found.groups() if (found := _IN_PATH((page.url or "").lower())) else ()
    ways = (way for way in (pair, pair[::-1]) if way and way[0] in language_codes() and _country(way[1]))
    declared = (found.groups() for found in (_DECLARED(head), _OPEN_GRAPH(head)) if found)
    return [parse_locale("_".join(filter(None, parts))) for parts in (*ways, *declared)]


def _has_other_dollars(page: Page) -> bool:
    counts = Counter(_DOLLARS(page.html))
    return max(counts.values(), default=0) > counts["USD"] + 1


def country_of_host(host: str) -> str:
    return _country(host.partition(":")[0].rpartition(".")[2])


def _country(code: str) -> str:
    code = _DOMAINS["countries"].get(code, code).upper()
    return code if len(code) == 2 and code.lower() not in _DOMAINS["worldwide"] and currency_of(code) else ""
