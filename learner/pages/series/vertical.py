"""The vertical layout, (NV)ⁿ: each name is followed by its value."""

import re
from collections.abc import Iterator, Set

from learner.pages.markup import COLONS, HEADINGS
from learner.pages.outline import BLOCK, LINE, WALL
from learner.pages.page import BLOCKS, Element
from learner.pages.series.pairs import MAX_NAME, Pair, Sign, as_name, has_content, is_figure
from learner.pages.series.texts import Placed, Texts, first_class, steps_up

MAX_VALUE_TEXTS = 150  # More is a section of the page.
MAX_FIGURE = 20  # A value that stands before its name is a short figure.
CELLS = ("td", "th", "dt", "dd")
NAME_CELLS = ("th", "dt")

# A colon that is not part of a time, a ratio or an address.
_COLON = re.compile(r"：|:(?!//)(?:(?<!\d:)|(?!\d))")
_BETWEEN_PAIRS = re.compile(r".*(?:\s[|•·/–—-]\s|[|•·;；，]|,\s|(?<=\w{4})\.\s|(?<=\d)\.\s)")
_TO_A_SECTION = re.compile(r"#\w").match
_FIGURE = r"[$€£¥]?\d[\d.,]*\+?"
_WORDS = r"[^\W\d_]{3,}(?: [^\W\d_]+){0,2}"
# "Floor 2", "Range 420 km", "Fuel - petrol" or "3 bedrooms". A year before words begins a title.
ONE_TEXT = re.compile(
    rf"({_WORDS}) (?:[-–—=] (.+)|({_FIGURE}(?: ?[^\s\d]\S{{0,7}}){{0,2}}))|(?!(?:19|20)\d\d )({_FIGURE}) ({_WORDS})"
)


class Vertical:
    """Reads pairs at given texts of one page. `constants` are the texts that most pages of the series share."""

    def __init__(self, page: Texts, constants: Set[Placed]) -> None:
        self.page, self.constants = page, constants

    def marked(self, at: int) -> Iterator[Pair]:
        """The pairs whose names end in a colon within this text, or just before it."""
        page = self.page
        text = page.texts[at]
        if text[0] in COLONS and at and page.gaps[at] < WALL and (name := as_name(page.texts[at - 1])):
            # The colon stands outside the name's own element.
            if page.gaps[at] < LINE or len(text) == 1 or page.owners[at].tag in CELLS:
                yield from self._from_parts(at - 1, at, [name, *_split(text)[2:]], "colon")
        elif len(parts := _split(text)) > 1:
            yield from self._from_parts(at, at, parts[1:], "inline")

    def unmarked(self, at: int) -> Pair | None:
        """The pair that this text names, going by its place alone."""
        page = self.page
        text = page.texts[at]
        if depth := page.depth_of(at, NAME_CELLS):
            return self._tagged(at, depth, "tag") if as_name(text) else None
        # The last of several texts in an element names nothing, unless it follows a figure. Most texts end here.
        if (
            page.joins[at] > page.joins[at + 1]
            and not is_figure(page.texts[at - 1])
            and not page.depth_of(at, HEADINGS)
        ):
            return None
        if not (name := as_name(text)):
            return None
        if self.ends_in_colon(at) or text[-1] in '!,…"“' or (text[-1] == "." and name.count(" ") > 2):
            return None
        if pair := self._after_figure(at, name):
            return pair
        if depth := page.depth_of(at, HEADINGS):
            return self._tagged(at, depth, "heading")
        if not self._starts_a_pair(at) or not (end := self._value_end(at, at + 1, "before")):
            return None
        if not self._is_plain_value(at + 1, end, "before") or self._in_a_matrix(at, end):
            return None
        return self._pair(name, page.joined(at + 1, end), "before", at, end)

    def _tagged(self, at: int, depth: int, sign: Sign) -> Pair | None:
        """The element at `depth` is the name, however many texts it has. Of a long one, the rest is a tooltip."""
        page = self.page
        first = page.end_of(at, depth)
        if page.joins[at] >= depth or (first == at + 1 and self.ends_in_colon(at)):
            return None
        if (sign == "heading" and page.is_link(at)) or not (end := self._value_end(at, first, sign)):
            return None
        if self._in_a_matrix(at, end) or (sign == "heading" and not self._is_plain_value(first, end, sign)):
            return None
        last = first - (first - at > 1 and page.texts[first - 1] in ("?", "i", "ⓘ"))
        name = as_name(page.joined(at, last)) or as_name(page.texts[at])
        return self._pair(name, page.joined(first, end), sign, at, end)

    def in_one_text(self, at: int) -> Pair | None:
        """A whole element that holds a name and its value, with no colon between them."""
        page = self.page
        if max(page.joins[at], page.joins[at + 1]) >= page.depths[at] or not (
            found := ONE_TEXT.fullmatch(page.texts[at])
        ):
            return None
        if page.is_link(at) or page.depth_of(at, HEADINGS) or page.placed(at) in self.constants:
            return None
        if (cell := page.owners[at].element).tag in CELLS and _has_siblings(cell):
            return None  # Its row or column names it.
        return self._pair(found[1] or found[5], found[2] or found[3] or found[4], "joined", at, at + 1)

    def ends_in_colon(self, at: int) -> bool:
        texts = self.page.texts
        return texts[at][-1] in COLONS or (at + 1 < len(texts) and texts[at + 1][0] in COLONS)

    def _pair(self, name: str, value: str, sign: Sign, start: int, end: int) -> Pair | None:
        return Pair(name, value, sign, f"{sign} {self.page.style(start)}", start, end) if has_content(value) else None

    def _from_parts(self, start: int, at: int, parts: list[str], sign: Sign) -> Iterator[Pair]:
        """`parts` are names and values in turn. The last value may go on in the texts that follow."""
        page = self.page
        for place in range(0, len(parts), 2):
            name, value, end = parts[place], parts[place + 1], at + 1
            if not name:
                continue
            if place + 2 == len(parts):
                if value:
                    end = self._line_end(start, at, min(page.depths[at], self._line_depth(at)))
                    value = page.joined(at, end, value)
                elif end := self._value_end(start, at + 1, "colon"):
                    value, sign = page.joined(at + 1, end), "colon"
            if pair := self._pair(name, value.strip(" |•·;,"), sign, start, end):
                yield pair

    def _line_depth(self, at: int) -> int:
        """A value goes on past the element that it starts in only if that is bold type or the like."""
        return self.page.depths[at] - (self.page.owners[at].tag in ("b", "strong", "em", "i", "font"))

    def _starts_a_pair(self, at: int) -> bool:
        """A name opens its line or its element. Among look-alike siblings, names and values take turns."""
        page = self.page
        if at + 1 == page.count or page.is_link(at):
            return False
        join = page.joins[at + 1]
        if page.depths[at] == join:
            return page.gaps[at] >= LINE or page.joins[at] < join
        if page.depths[at + 1] == join:
            return True
        own, other = page.holder(at, join + 1), page.holder(at + 1, join + 1)
        if own.tag != other.tag or first_class(own) != first_class(other):
            return True
        if own.tag in ("li", "tr") and (own.getprevious() is not None or other.getnext() is not None):
            return False  # Members of a longer list are peers.
        turns = 0
        while at and page.joins[at] >= join and turns <= MAX_VALUE_TEXTS:
            turns += page.joins[at] == join and page.holder(at - 1, join + 1).tag == own.tag
            at -= 1
        return turns % 2 == 0

    def _after_figure(self, at: int, name: str) -> Pair | None:
        """An element that holds just a figure and then its name."""
        page = self.page
        join = page.joins[at]
        if not at or page.joins[at - 1] >= join or page.joins[at + 1] >= join or page.gaps[at] == WALL:
            return None
        figure = page.texts[at - 1]
        if len(figure) > MAX_FIGURE or not is_figure(figure) or page.holder(at, join).tag == "tr":
            return None
        if _TO_A_SECTION(page.holder(at, join).get("href", "")):
            return None  # A numbered entry of a table of contents.
        return Pair(name, figure, "after", f"after {page.style(at)}", at - 1, at + 1)

    def _value_end(self, name: int, first: int, sign: Sign) -> int:
        """Where the value that starts at `first` ends, or 0 if the name has none."""
        page = self.page
        if first >= page.count or page.gaps[first] == WALL or self._is_name(first, name):
            return 0
        join = page.joins[first]
        if page.gaps[first] < LINE or page.depths[first] == join:
            beyond_own_row = page.joins[name] > join and page.joins[name] < page.depths[name]
            return 0 if beyond_own_row else self._line_end(name, first, join)
        if page.joins[name] > join or self._has_empty_cell(first - 1, join):
            return 0
        branch = page.holder(first, join + 1)
        end = page.end_of(first, join + 1)
        if branch.tag not in BLOCKS:
            end = self._line_end(name, first, join)
        elif branch.tag == "dd" or (sign == "heading" and branch.tag == "p"):
            while page.joins[end] == join and page.holder(end, join + 1).tag == branch.tag:
                end = page.end_of(end, join + 1)
        if end - first > MAX_VALUE_TEXTS:
            return 0
        if branch.tag not in CELLS and self._holds_pairs(first, end):
            return 0
        while end - 1 > first and page.is_link(end - 1) and self._is_boilerplate(end - 1, first):
            end -= 1
        return end

    def _line_end(self, name: int, first: int, join: int) -> int:
        """A value on its name's line runs to the end of the line, of the element at `join`, or to the next name."""
        page = self.page
        end, limit = first + 1, first + MAX_VALUE_TEXTS
        # Below its name, a value may have several lines, as an address has.
        ending = BLOCK if first != name and page.gaps[first] >= LINE else LINE
        while page.joins[end] >= join and end < limit:
            inside_value = page.joins[end] > join and page.gaps[end] < WALL and first != name
            if (page.gaps[end] >= ending and not inside_value) or self._is_name(end, name):
                break
            if self._is_boilerplate(end, first) or (not inside_value and _starts_pair(page.texts[end])):
                break
            end += 1
        while end - 1 > first and page.texts[end - 1] in ("(", "[", ".", "-", "–"):
            end -= 1
        return end

    def _is_name(self, at: int, like: int) -> bool:
        """A text with a colon, in a name's tag, or set off in the same way as the name before it."""
        page = self.page
        if self.ends_in_colon(at):
            return bool(as_name(page.texts[at]))
        own, other = page.owners[at].element, page.owners[like].element
        if page.patterns[at] != page.patterns[like] or own is other:
            return False
        if is_name_tag(page.patterns[at]):
            return True
        if own.get("class") != other.get("class") or page.depth_of(at, ("td",)) == page.joins[at] + 1:
            return False
        if own.tag in ("b", "strong", "label"):
            return not self.ends_in_colon(like) or at > like + 1
        join = page.joins[at]
        are_alone = at == like + 1 and max(page.joins[like], page.joins[at + 1]) < join
        return bool(own.get("class")) and page.depths[at] == join + 1 and not are_alone

    def _is_boilerplate(self, at: int, first: int) -> bool:
        """Constant words after a value, such as a link to more. After a number they are its unit."""
        page = self.page
        if page.placed(at) not in self.constants or page.patterns[at] == page.patterns[first]:
            return False
        is_unit = page.texts[at - 1][-1].isdigit() and not page.is_link(at)
        return not is_unit and bool(as_name(page.texts[at]))

    def _in_a_matrix(self, at: int, end: int) -> bool:
        """The row goes on with another figure, so the value is one of several, each under its own column."""
        page = self.page
        depth = page.depth_of(at, ("tr",))
        return bool(depth) and page.joins[end] == depth and is_figure(page.texts[end]) and not self.ends_in_colon(end)

    def _has_empty_cell(self, name: int, join: int) -> bool:
        """The name's own row has a cell for the value, and nothing in it."""
        page = self.page
        for depth in range(page.depths[name], join + 1, -1):
            element = page.holder(name, depth)
            if element.tag in CELLS:
                return any(cell.tag in ("td", "dd") and not cell.get("rowspan") for cell in element.itersiblings())
        return False

    def _holds_pairs(self, first: int, end: int) -> bool:
        """What follows is a block of attributes or a table, so the text before it is a title."""
        page = self.page
        for at in range(first, end):
            is_next_cell = at > first and page.joins[at] == page.depth_of(at, ("tr",))
            if is_next_cell or is_name_tag(page.patterns[at]) or (self.ends_in_colon(at) and as_name(page.texts[at])):
                return True
        return 2 * sum(map(_starts_pair, page.texts[first:end])) > end - first

    def _is_plain_value(self, first: int, end: int, sign: Sign) -> bool:
        """Neither the page's title nor a menu, which both follow all sorts of constant texts."""
        page = self.page
        headings = {tag for at in range(first, end) for tag in page.tags(at)} & HEADINGS
        if headings and (end - first > 1 or sign == "heading" or "h1" in headings):
            return False
        links = sum(len(page.texts[at]) for at in range(first, end) if page.is_link(at))
        is_menu = 3 * links > sum(map(len, page.texts[first:end]))
        return not (is_menu and (sign == "heading" or BLOCK in page.gaps[first + 1 : end]))


def is_name_tag(pattern: str) -> bool:
    return steps_up(pattern, NAME_CELLS) is not None


def _has_siblings(element: Element) -> bool:
    return element.getnext() is not None or element.getprevious() is not None


def _starts_pair(text: str) -> bool:
    return (":" in text or "：" in text) and len(parts := _split(text)) > 1 and bool(parts[1])


def _split(text: str) -> list[str]:
    """What stands before the first name, and then names and values in turn. A name that is prose comes back empty."""
    first, *pieces = _COLON.split(text)
    if not pieces:
        return [text.strip()]
    parts = ["", as_name(first)]
    if (before := _BETWEEN_PAIRS.match(first)) and (not parts[1] or "|" in first or first[0] in ".,"):
        parts = [before[0], as_name(first[before.end() :]) if len(first) <= 3 * MAX_NAME else ""]
    value = ""
    for piece in pieces[:-1]:
        ending = _BETWEEN_PAIRS.match(piece)
        if ending and (name := as_name(piece[ending.end() :])):
            parts += [(value + ending[0]).strip(" |•·;；，,/–—-."), name]
            value = ""
        else:
            value += piece + ":"
    return [*parts, (value + pieces[-1]).strip()]
