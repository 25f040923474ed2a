"""Which parts of a site's links name the ad, and which only vary.

A part varies if one ad is met under links that differ in it: twice in a listing, from one night to the next, or
beside its page's canonical URL. It names the ad if different ads would share an address without it.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import lru_cache

from msgspec import Struct

from learner.core.folding import fold
from learner.core.urls import SITE, Parts, address, parts_of, serials_in, usually_tracks

SAME_CARD = 0.7  # The share of the shorter card's words that one ad's two cards have in common.
EDITED_CARD = 0.5  # The same from night to night, when its price and counters may have moved.
CANDIDATES = 5  # The latest links with a value in common that are compared.
COPIES = 2  # A promoted ad stands twice on a page.
PATH_PAIRS = 3  # A path nearly always names the ad, so it takes this many ads to show that a step of it does not.
_IS_PLACE = re.compile(r"\d{1,3}").fullmatch  # It may be a place in the list.
_WORDS = re.compile(r"\w+").findall
_recent_parts = lru_cache(maxsize=4096)(parts_of)  # Kept for every link, they would be most of a long crawl's memory.


class LinkRule(Struct, omit_defaults=True):
    """The names of parts, as `parts_of` gives them. Any other varies only if it usually tracks."""

    varying: set[str] = set()
    naming: set[str] = set()

    def varies(self, name: str) -> bool:
        return name in self.varying or (name not in self.naming and usually_tracks(name))


@dataclass(eq=False, slots=True)
class Link:
    """An ad's link, with the text of its card. `key` is that by which the ad is stored."""

    url: str
    card: str
    key: str = ""
    is_tonights: bool = True
    # Its address, and by which edition of the rule.
    address: str = ""
    edition: object = None

    @property
    def parts(self) -> Parts:
        return _recent_parts(self.url)

    def may_be(self, other: "Link", share: float = SAME_CARD) -> bool:
        """Whether the cards allow that these are one ad. An empty card allows anything."""
        if self.card == other.card:
            return True
        fewer, more = sorted((set(_WORDS(fold(each.card))) for each in (self, other)), key=len)
        return len(fewer & more) >= share * len(fewer)


class LinkIndex:
    """A site's known links. It learns into `rule`. Of several with one address, the last one stands."""

    def __init__(self, rule: LinkRule, stored: Iterable[Link]) -> None:
        self.rule, self._links = rule, list[Link]()
        self._by_address: dict[str, Link] = {}
        # The latest links with each value, by the name of its part. A serial number has no name.
        self._by_value: dict[str, dict[str, tuple[Link, ...]]] = defaultdict(dict)
        self._edition = object()
        self._refused: set[frozenset[str]] = set()
        for link in stored:
            self.add(link)

    def address(self, link: Link) -> str:
        if link.edition is not self._edition:
            link.address, link.edition = address(link.parts, self.rule.varies), self._edition
        return link.address

    def find(self, link: Link) -> Link | None:
        return self._by_address.get(self.address(link))

    def renamed(self, link: Link) -> Link | None:
        """The ad whose link had the same serial number among other words, as when its title was edited."""
        for serial in self._serials(link):
            if len(others := self._by_value[""].get(serial, ())) == 1:
                other = others[0]
                is_whole = self._serials(other) == self._serials(link) and _digits(other) == _digits(link)
                if is_whole and not other.is_tonights and link.card and link.may_be(other, EDITED_CARD):
                    return other
        return None

    def doubles(self) -> dict[str, str]:
        """The keys of ads that were stored twice before the rule was learned, each with the key that stands."""
        found = ((link, self._by_address[self.address(link)]) for link in self._links)
        return {link.key: kept.key for link, kept in found if link.key != kept.key and link.may_be(kept, EDITED_CARD)}

    def add(self, link: Link) -> None:
        self._links.append(link)
        self._by_address[self.address(link)] = link
        for name, value in (*link.parts.items(), *(("", serial) for serial in self._serials(link))):
            sharers = self._by_value[name]
            sharers[value] = (*sharers.get(value, ()), link)[-CANDIDATES:]

    def learn(self, shown: Sequence[Link]) -> None:
        """From the links of a listing page, before they are added."""
        while name := self._naming_part(shown):
            self.rule.naming.add(name)
            self.rule.varying.discard(name)
            self._index_again()
        self._drop(self._varying_parts(shown), shown)

    def learn_canonical(self, url: str, canonical: str) -> None:
        """A parameter that the page's own address lacks varies, unless the site gives all its pages one address."""
        link, own = parts_of(url), parts_of(canonical)
        lacking = {name for name in link.keys() - own.keys() if not self.rule.varies(name)}
        # A canonical URL without a number may be that of the model, and not of the ad.
        is_numbered = any(char.isdigit() for name, value in own.items() if name != SITE for char in value)
        if own.items() <= link.items() and is_numbered and all(name[0] in "?;" for name in lacking):
            self._drop(lacking, ())

    def _naming_part(self, shown: Sequence[Link]) -> str | None:
        """The part that was left out, and best parts the different ads which now share an address."""
        if not any(map(self.rule.varies, {name for link in shown for name in link.parts})):
            return None
        first, clashes = dict[str, Link](), list[tuple[Link, Link]]()
        for link in shown:
            known = self.find(link)
            # From night to night an ad may be rewritten. But no site has a single address for ever-changing ads.
            is_rival = known and (known.is_tonights or len(self._by_address) == 1)
            other = first.setdefault(self.address(link), known if known and is_rival else link)
            if other.parts != link.parts and not (link.may_be(other) and (link.card or len(first) > 1)):
                clashes.append((link, other))
        merits: dict[str, tuple[int, int]] = {}
        for name in sorted({name for one, other in clashes for name in _differing(one, other)}):
            values = {link.parts[name] for pair in clashes for link in pair if name in link.parts}
            is_everyones = len({link.parts.get(name) for link in shown} - {None}) == len(shown)
            if (len(clashes) > COPIES or is_everyones) and self.rule.varies(name):
                merits[name] = len(values), sum(map(len, values))
        return max(merits, key=merits.__getitem__, default=None)

    def _varying_parts(self, shown: Sequence[Link]) -> set[str]:
        on_page: dict[tuple[str, str], list[Link]] = defaultdict(list)
        for link in shown:
            for value in link.parts.items():
                on_page[value].append(link)
        steady, pairs = 0, []
        for link in shown:
            if self.find(link):
                steady += 1
            elif twin := self._twin(link, on_page):
                pairs.append((link, twin, {name for name in _differing(link, twin) if not self.rule.varies(name)}))
        nightly = Counter(name for _, twin, names in pairs if not twin.is_tonights for name in names)
        most = (steady + len(pairs)) / 2
        varying = set()
        for link, twin, names in pairs:
            # A flag that one of the links lacks, or a value that many ads have, as the name of a search.
            sure = {
                name
                for name in names
                if (nightly[name] > most and nightly[name] >= (PATH_PAIRS if name[0] == "/" else min(2, len(shown))))
                or (name[0] != "/" and (name not in link.parts or name not in twin.parts))
                or (name[0] != "/" and len(on_page[name, link.parts[name]]) > COPIES)
            }
            places = {name for name in names - sure if name[0] != "/" and _IS_PLACE(link.parts[name])}
            if names == sure | places and (sure or all(nightly[name] > COPIES for name in places)):
                varying |= names
        return varying

    def _twin(self, link: Link, on_page: dict[tuple[str, str], list[Link]]) -> Link | None:
        """The most similar link that has a rare value in common with this one, and may be the same ad's."""
        twins = []
        for name, value in link.parts.items():
            neighbours = on_page[name, value]
            if name == SITE or len(neighbours) > COPIES + 1 or (name[0] != "/" and not link.card and _IS_PLACE(value)):
                continue
            others = [other for other in (*self._by_value[name].get(value, ()), *neighbours) if other is not link]
            is_telling = len(on_page[SITE, link.parts[SITE]]) > len(neighbours) or not value.isalpha()
            if is_telling and all(link.may_be(each, SAME_CARD if each.is_tonights else EDITED_CARD) for each in others):
                twins += [other for other in others if self.address(other) != self.address(link)]
        return min(twins, key=lambda twin: (_steps_apart(link, twin), len(_differing(link, twin))), default=None)

    def _drop(self, names: set[str], shown: Sequence[Link]) -> None:
        """Unless that would give one address to different ads that were listed together."""
        if not names or SITE in names or "#" in names or frozenset(names) in self._refused:
            return
        first: dict[tuple[bool, str], Link] = {}
        sharers: Counter[Link] = Counter()
        for link in (*self._links, *shown):
            shorter = address(link.parts, lambda name: name in names or self.rule.varies(name))
            other = first.setdefault((link.is_tonights, shorter), link)
            if link.is_tonights and self.address(other) != self.address(link):
                sharers[other] += 1
            if sharers[other] > COPIES or (not link.may_be(other) and self.address(other) != self.address(link)):
                self._refused.add(frozenset(names))
                return
        self.rule.varying |= names
        self.rule.naming -= names
        self._index_again()

    def _index_again(self) -> None:
        self._edition = object()
        # A row that is already stored goes before one that tonight has added under another spelling.
        links = sorted(self._links, key=lambda link: not link.is_tonights)
        self._by_address = {self.address(link): link for link in links}

    def _serials(self, link: Link) -> list[str]:
        return [
            serial for name, text in link.parts.items() if not self.rule.varies(name) for serial in serials_in(text)
        ]


def share_a_serial(one: str, other: str) -> bool:
    return not set(serials_in(one)).isdisjoint(serials_in(other))


def _differing(one: Link, other: Link) -> set[str]:
    return {name for name, _ in one.parts.items() ^ other.parts.items()}


def _steps_apart(one: Link, other: Link) -> int:
    return sum(name[0] == "/" for name in _differing(one, other))


def _digits(link: Link) -> list[str]:
    """The parts that are numbers alone, and so are no title's words."""
    return [value for value in link.parts.values() if value.isdigit()]
