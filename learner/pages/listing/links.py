"""Each record's own detail link. A link is a record's identity, so a doubtful one is left out."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import pairwise

from learner.core.common import markup
from learner.core.urls import parts_of, serials_in
from learner.core.weights import shared_weights
from learner.pages.listing.outline import Region
from learner.pages.markup import HEADINGS
from learner.pages.outline import LINE, Node, Outline
from learner.pages.page import Page, is_page, without_fragment

OWN = 0.7  # The share of a role's links that must differ. Dealers and categories repeat.
COMMON = 0.5  # The share of records that must have a link. A link in the odd ad is part of its text.
SAME_AD = 0.6  # The share of words in common at which two records with one link are one ad shown twice.
ROLE_DEPTH = 8
GROUP = "link"
_ID = re.compile(r"\d(?:\d\d|(?<=[/=].)\d?(?:$|[/&.]))").search
_ASIDE = re.compile(rf"(?<![a-z]){markup('side_link')}(?![a-z])").search
_SCRIPTED = re.compile(r"""(?:location(?:\.href)?\s*=|window\.open\()\s*['"]([^'"]+)""")


@dataclass
class LinkRole:
    """The links that stand in the same place in their records: the first of each record, by the record's number."""

    in_heading: bool
    is_marked_aside: bool
    hrefs: dict[int, str] = field(default_factory=dict)
    labels: list[str] = field(default_factory=list)
    repeats: int = 0
    inside_prose: int = 0


def own_hrefs(outline: Outline, blocks: Sequence[Region]) -> list[str | None]:
    """Each block's link as the page writes it."""
    usable = roles_in(outline, blocks)
    if len(usable) > 1:
        usable.sort(key=lambda role: -shared_weights("links").score(GROUP, link_features(role, len(blocks))))
    if not usable:
        return [_scripted(block) for block in blocks]
    main = usable[0]
    hrefs = dict(main.hrefs)
    for role in usable[1:]:
        # A role that stands beside the main link, and leads elsewhere, is never the detail link.
        beside = [main.hrefs[number] == href for number, href in role.hrefs.items() if number in main.hrefs]
        if any(beside) or (not beside and not _is_aside(role)):
            for number, href in role.hrefs.items():
                hrefs.setdefault(number, href)
    return [hrefs.get(number) for number in range(len(blocks))]


def detail_links(page: Page, outline: Outline, blocks: Sequence[Region]) -> list[str | None]:
    here = without_fragment(page.url or "")
    links = [page.link(href) for href in own_hrefs(outline, blocks)]
    links = [link if link and without_fragment(link) != here else None for link in links]
    sharers: dict[str, list[Region]] = defaultdict(list)
    for link, block in zip(links, blocks, strict=True):
        if link:
            sharers[without_fragment(link)].append(block)
    shared = {link for link, found in sharers.items() if len(found) > 1 and not _is_one_ad(outline, found)}
    links = [link if link and without_fragment(link) not in shared else None for link in links]
    return links if sum(map(bool, links)) >= COMMON * len(links) else [None] * len(links)


def is_one_of(url: str, links: Sequence[str]) -> bool:
    """Whether the address is built like these ads' own: in their folder, and with an id as long as theirs."""
    if len(links) < 2 or not serials_in(url):
        return False
    own, others = parts_of(url), list(map(parts_of, links))
    values = {name: {each.get(name) for each in others} for name in own}
    if any(None in found or (len(found) == 1 and own[name] not in found) for name, found in values.items()):
        return False

    def id_length(part: str | None) -> int:
        return max(map(len, serials_in(part or "")), default=0)

    lengths = ((id_length(own[name]), set(map(id_length, found))) for name, found in values.items() if len(found) > 1)
    return any(length in theirs and 0 not in theirs for length, theirs in lengths)


def _is_one_ad(outline: Outline, blocks: list[Region]) -> bool:
    """A promoted copy adds or drops words. Two ads differ both ways in their numbers."""
    fewest, *others = sorted((set(outline.text(block).split()) for block in blocks), key=len)
    if len(others) > 2:
        return all(words == fewest for words in others)
    return all(
        len(fewest & words) >= SAME_AD * len(fewest) and (len(fewest) > 12 or fewest <= words) for words in others
    )


def roles_in(outline: Outline, blocks: Sequence[Region]) -> list[LinkRole]:
    roles: dict[tuple[str, ...], LinkRole] = {}
    for number, block in enumerate(blocks):
        anchors = outline.links_in(block)
        hrefs = [anchor.element.get("href") or "" for anchor in anchors]
        repeated = {href for href, following in pairwise(sorted(hrefs)) if href == following}
        # Of several links in one place, the title is the longest.
        for anchor, href in sorted(zip(anchors, hrefs, strict=True), key=lambda link: -outline.size(link[0])):
            if not is_page(href):
                continue
            place = _place(anchor, block)
            if (role := roles.get(place)) is None:
                role = roles[place] = LinkRole(_in_heading(anchor, place), bool(_ASIDE(" ".join(place[:2]))))
            if number not in role.hrefs:
                role.hrefs[number] = href
                role.labels.append(outline.text(anchor))
                role.repeats += href in repeated
                role.inside_prose += _is_inside_prose(outline, anchor, block)
    return list(filter(_is_own, roles.values()))


def _place(anchor: Node, block: Region) -> tuple[str, ...]:
    """The kinds from the link up to its record. In a table, the column counts too."""
    place, node = [anchor.kind, "" if anchor.end > anchor.start else "image"], anchor
    while node is not block and node.parent is not block.parent and len(place) < ROLE_DEPTH:
        node = node.parent
        if node.tag == "td":
            place.append(str(node.parent.element.index(node.element)))
        place.append(node.tag if node is block else node.kind)
    return (*place[:1], *place[2:], place[1])


def _in_heading(anchor: Node, place: tuple[str, ...]) -> bool:
    inner = [node.tag for child in anchor.children for node in (child, *child.children)]
    return any(kind.partition(".")[0] in HEADINGS or "title" in kind for kind in (*place[:3], *inner))


def _is_inside_prose(outline: Outline, anchor: Node, block: Region) -> bool:
    """An address spelled out after the ad's own words, or a link in the middle of a sentence."""
    at = anchor.start
    if at <= block.start or anchor.end == at or outline.gaps[at] >= LINE or outline.owners[at - 1] is not anchor.parent:
        return False
    is_address = outline.texts[at].startswith(("http", "www."))
    goes_on = anchor.end < block.end and outline.gaps[anchor.end] < LINE and len(outline.texts[anchor.end]) > 3
    return is_address or (goes_on and len(outline.texts[at - 1].split()) > 4)


def is_aside(words: str) -> bool:
    """Whether they name a link to the seller or the like."""
    return bool(_ASIDE(words))


def _is_aside(role: LinkRole) -> bool:
    return role.is_marked_aside or all(_ASIDE(_folder(href)) for href in role.hrefs.values())


def _folder(href: str) -> str:
    """What the address is one of: "dealers" in "/dealers/acme/", and "user.php" in "/user.php?id=5"."""
    path, _, query = re.sub(r"^(?:\w+:)?//[^/]*", "", href.lower()).partition("?")
    steps = path.strip("/").split("/")
    return steps[-1] if query and (len(steps) == 1 or "." in steps[-1]) else "".join(steps[-2:-1])


def site_part(href: str) -> tuple[str, int]:
    """The host, and how many steps the path has."""
    host, path = re.findall(r"^((?:\w+:)?//[^/]*)?([^?#]*)", href)[0]
    return host, path.strip("/").count("/")


def _is_own(role: LinkRole) -> bool:
    count = len(role.hrefs)
    if 2 * role.inside_prose > count or (
        not role.in_heading and not role.repeats and _is_aside(role) and _is_brief(role)
    ):
        return False
    return len(set(role.hrefs.values())) >= min(OWN * count, count - 1 if count > 2 else count)


def _is_brief(role: LinkRole) -> bool:
    """Names of dealers and categories are a few words. An ad's title may stand under any path."""
    return sum(len(label.split()) for label in role.labels) <= 3 * len(role.labels)


def link_features(role: LinkRole, records: int) -> dict[str, float]:
    count = len(role.hrefs)
    return {
        "records with their own": len(set(role.hrefs.values())) / records,
        "in a heading": role.in_heading,
        "worded": min(sum(map(len, set(role.labels))) / count / 45, 1),
        "repeated in the record": role.repeats / count,
        "with an id": sum(map(has_id, role.hrefs.values())) / count,
        "aside": _is_aside(role),
    }


def has_id(href: str) -> bool:
    return bool(_ID(href))


def _scripted(block: Region) -> str | None:
    """The address that a script opens when the record is clicked."""
    nodes = [block, *block.children[:1]] if isinstance(block, Node) else block.nodes[:1]
    for element in (node.element for node in nodes):
        if href := element.get("data-href") or element.get("data-url") or element.get("data-link"):
            return href
        if opened := _SCRIPTED.search(element.get("onclick") or ""):
            return opened[1]
    inner = (href for node in nodes[:1] for href in node.element.xpath(".//@data-href|.//@data-url"))
    return next((str(href) for href in inner if is_page(href) and has_id(href)), None)
