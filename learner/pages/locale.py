"""A site's locale, worked out from a page's language, its address and its data."""

import re
from collections import Counter
from urllib.parse import urlsplit

from learner.core.common import language_codes, table
from learner.core.languages import language_of
from learner.core.locales import ENGLISH, Locale, currency_of, languages_of, parse_locale
from learner.pages.page import Page

HEAD = 50_000  # Characters.
_DOMAINS = table("markup")["domains"]
_TAG = r"([a-z]{2})(?:[-_]([a-z]{2}))?\b"
_DECLARED = re.compile(rf"""<html\s[^>]*?\blang=["']?{_TAG}|<language>{_TAG}""", re.IGNORECASE).search
_OPEN_GRAPH = re.compile(rf"""og:locale["']\s+content=["']{_TAG}""", re.IGNORECASE).search
_IN_PATH = re.compile(r"/([a-z]{2})[-_]([a-z]{2})(?:/|$)", re.IGNORECASE).match
_CURRENCY = re.compile(r"""urrency(?:_?[cC]ode)?\\?["']\s*(?::|content=)\s*\\?["']([A-Z]{3})\b""").findall


def locale_of(page: Page, text: str) -> Locale:
    """`text` is some of what the page says. Templates often declare English, and the United States, unthinkingly."""
    address, head = urlsplit(page.url or ""), page.html[:HEAD]
    *steps, ending = (address.hostname or "").split(".")
    found = (_IN_PATH(address.path), _DECLARED(head), _OPEN_GRAPH(head))
    tags = [parse_locale("_".join(filter(None, each.groups()))) for each in found if each]
    declared = next((tag.language for tag in tags), "")
    spoken = language_of(text) if declared in ("", ENGLISH) else declared
    named = [tag.country for tag in tags if tag.country not in ("", "US")]
    # A country's branch of a worldwide site. "ar." and "en." are as likely to name a language.
    branch = steps[0] if len(steps) > 1 and spoken == ENGLISH and steps[0] not in language_codes() else ""
    country = next(filter(None, [_country(ending), *named, _country(branch)]), "")
    stated = Counter(_CURRENCY(page.html))
    currency = currency_of(country)
    if stated and currency not in stated:
        currency = stated.most_common(1)[0][0]
    is_english = spoken == ENGLISH
    is_local = spoken in languages_of(country) if country else spoken == declared or not is_english
    if not is_local and (is_english or spoken != declared):
        spoken = ""  # Then the words of every language are looked for.
    # Where nothing names another country, an English page's dollar is the United States'.
    if not country and is_english and steps and ending.isalpha() and ending not in _DOMAINS["reserved"]:
        country = "US"
    return Locale(spoken, country, currency)


def country_of_host(host: str) -> str:
    return _country(host.partition(":")[0].rpartition(".")[2])


def _country(code: str) -> str:
    code = _DOMAINS["countries"].get(code, code).upper()
    return code if len(code) == 2 and code.lower() not in _DOMAINS["worldwide"] and currency_of(code) else ""
