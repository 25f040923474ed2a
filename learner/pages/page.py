"""A page's tree, and where its links lead."""

import re
from collections import defaultdict
from functools import cached_property
from itertools import islice
from typing import Literal, NamedTuple
from urllib.parse import urljoin, urlsplit

from lxml import etree

from learner.core.errors import UnreadableError

Element = etree._Element

BLOCKS = frozenset(
    """address article aside blockquote br caption center dd details div dl dt fieldset figcaption figure footer form h1
    h2 h3 h4 h5 h6 header hr li main nav ol p pre section summary table tbody td tfoot th thead tr ul""".split()
)
UNSEEN = ("script", "style", "noscript", "template", "select", "svg", "iframe")
ROUTES = ("#/", "#!/")  # Fragments that a script takes for pages.
LAZY_PICTURE = "data-noscript-src"
MAX_DEPTH = 2048  # libxml2's own limit, past which it drops the rest of the page.
_HEAD_TAGS = frozenset({"title", "meta", "link", "base", *UNSEEN})
_NEED_NO_END = frozenset("area base br col embed hr img input link meta param source track wbr".split())
CONTROLS = re.compile(
    "[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]"
)  # The parser takes them, but lxml's setters refuse.
_NO_PAGE = re.compile(
    r"\s*(?:$|#(?!!?/.)|mailto:|tel:|sms:|javascript:)|[^?]*\.(?:jpe?g|png|gif|webp)(?:$|\?)", re.I
).match
_PLAIN_ADDRESS = re.compile(r"https?://[a-z0-9.-]+(?::\d+)?/(?!.*/\.)[!-~]*").fullmatch  # Joining would not change it.
_TAGS = re.compile(r"<(/?)([a-zA-Z][a-zA-Z0-9-]*+)([^<>]*+)>")
_SYNTAX = re.compile(
    r"""[\s\ufeff]*+(?:(?P<json>\{\s*["}]|\[\s*[{\]])|(?:<\?[^>]*>\s*+|<!--(?s:.*?)-->\s*+)*+
    <(?:(?P<feed>rss|feed|rdf:RDF)|(?P<sitemap>urlset|sitemapindex))[\s>])""",
    re.VERBOSE,
)
_CLASS = re.compile(r"""class\s*=\s*["']?([a-z_-]*)""", re.IGNORECASE)


class _Tree(NamedTuple):
    root: Element
    body: Element
    scripts: list[Element]


class Page:
    def __init__(self, html: str, url: str | None = None) -> None:
        self.html, self.url = html, url

    @cached_property
    def syntax(self) -> Literal["html", "json", "feed", "sitemap"]:
        """By how it opens, since servers name all of these wrongly."""
        found = _SYNTAX.match(self.html)
        return found.lastgroup if found else "html"  # type: ignore[return-value]

    @property
    def root(self) -> Element:
        """The tree, without comments or what a reader never sees. A page nested too deep is an `UnreadableError`."""
        return self._parsed.root

    @property
    def is_parsed(self) -> bool:
        return "_parsed" in vars(self)

    def forget_tree(self) -> None:
        """It takes ten times the room of the source, and is parsed again at need."""
        vars(self).pop("_parsed", None)

    @property
    def scripts(self) -> list[Element]:
        return self._parsed.scripts

    @cached_property
    def _parsed(self) -> _Tree:
        root = whole_tree(self.html, self.url)
        scripts = list(root.iter("script"))
        for stand_in in root.iter("noscript"):  # For a picture that a script would load.
            for picture in stand_in.iterchildren("img"):
                if (source := picture.get("src")) is not None and (box := stand_in.getparent()) is not None:
                    box.set(LAZY_PICTURE, CONTROLS.sub("", source))
        etree.strip_elements(root, *UNSEEN, with_tail=False)
        return _Tree(root, next(root.iter("body"), root), scripts)

    @property
    def body(self) -> Element:
        return self._parsed.body

    @cached_property
    def _base(self) -> str:
        base = self.root.find(".//base[@href]") if self.syntax == "html" else None
        return urljoin(self.url or "", None if base is None else base.get("href"))

    @cached_property
    def _origin(self) -> str:
        parts = urlsplit(self._base)
        return f"{parts.scheme}://{parts.netloc}"

    def link(self, href: str | None) -> str | None:
        """The address that `href` leads to, if it is another web page."""
        href = (href or "").strip()
        if not href or (href[0] == "#" and not href.startswith(ROUTES)):
            return None
        try:
            if _PLAIN_ADDRESS(url := self._origin + href if href[0] == "/" != href[1:2] else href):
                return url
            url = urljoin(self._base, href)
        except ValueError:
            return None
        return url if url.startswith(("http://", "https://")) or urlsplit(url).scheme in ("http", "https", "") else None


def whole_tree(html: str, url: str | None = None) -> Element:
    """The tree with its styles and scripts, but no comments. `url` only names the page in an error."""
    root = _parse(html)
    if root is None and (root := _parse(close_repeated_tags(html))) is None:
        raise UnreadableError(f"{url or 'the page'}: elements are nested more than {MAX_DEPTH:,} levels deep")
    _gather_in_body(root)
    return root


def is_page(href: str) -> bool:
    """Whether `href` leads to a page, and not to a script, a picture or a mail program."""
    return not _NO_PAGE(href)


def _parse(html: str) -> Element | None:
    """None if the parser gave up at its depth limit. Called directly, since parsel hides that error."""
    parser = etree.HTMLParser(
        encoding="utf-8", huge_tree=True, remove_comments=True, remove_pis=True, collect_ids=False
    )
    root: Element | None = etree.fromstring(html.encode(errors="replace").replace(b"\0", b"") or b" ", parser)
    if parser.error_log.filter_from_fatals():
        return None
    return etree.Element("html") if root is None else root


def _gather_in_body(root: Element) -> None:
    """A browser shows what libxml2 leaves in the head, or puts after `</body>` and `</html>`."""
    body = next(root.iterchildren("body"), None)
    if body is None:
        body = etree.SubElement(root, "body")
    early = [each for head in root.iterchildren("head") for each in head if each.tag not in _HEAD_TAGS]
    if early:
        body[:0] = early
    late = [*body.itersiblings(), *root.itersiblings()]
    if (body.tail or "").strip():
        late.insert(0, holder := etree.Element("html"))
        holder.text, body.tail = CONTROLS.sub(" ", body.tail or ""), None
    if late:
        body.extend(late)
        etree.strip_tags(body, "html", "body")


def close_repeated_tags(html: str) -> str:
    """Ends each unclosed element where the next one like it starts, so that a list of them stops nesting."""
    opened: dict[tuple[str, str], list[int]] = defaultdict(list)
    unclosed: dict[str, list[tuple[str, int]]] = defaultdict(list)
    for tag in _TAGS.finditer(html):
        name = tag[2].lower()
        if tag[1]:
            del unclosed[name][-1:]
        elif name not in _NEED_NO_END and not tag[3].endswith("/"):
            kind = "".join(_CLASS.findall(tag[3])[:1])
            opened[name, kind].append(tag.start())
            unclosed[name].append((kind, tag.start()))
    left_open: dict[tuple[str, str], list[int]] = defaultdict(list)
    for name, tags in unclosed.items():
        for kind, at in tags:
            left_open[name, kind].append(at)
    ends = []
    for (name, kind), starts in left_open.items():
        if kind and len(starts) > 1:
            # The last few only seem closed: they took their containers' end tags.
            starts += [at for at in opened[name, kind] if at > starts[-1]]
        ends += [(at, f"</{name}>") for at in starts[1:]]
    pieces, done = [], 0
    for at, end in sorted(ends):
        pieces += [html[done:at], end]
        done = at
    return "".join(pieces) + html[done:]


def without_fragment(url: str) -> str:
    """A route stays, unless the path has a page of its own that the route only dresses."""
    address, mark, fragment = url.partition("#")
    return url if (mark + fragment).startswith(ROUTES) and fragment.strip("!/")[:1] not in ("", "?") else address


def raw_text(element: Element, between: str = "", most: int | None = None) -> str:
    """Its first text nodes as the source has them. It is quick, but knows nothing of lines."""
    return between.join(islice(element.itertext(), most))
