"""The columns that may hold a field, each with the features that the linear model scores."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from math import log
from statistics import fmean, median

from learner.core.cells import amount_in, values_spelled
from learner.core.common import table
from learner.core.fields import Field, Source, Unit
from learner.core.locales import Locale
from learner.core.tokens import WORD_SHAPES, key_of, key_parts, tokenise
from learner.frames.names import names_in
from learner.frames.ranges import is_calendar
from learner.kb.model import Knowledge
from learner.pages.listing.cards import TITLE
from learner.pages.listing.record import PHOTO
from learner.pages.listing.unseen import is_no_photo
from learner.pages.markup import as_words
from learner.pages.page import is_page
from learner.read.column import Column, is_common_word
from learner.read.column_reader import ColumnReader
from learner.read.headers import (
    ALIAS,
    LAST_STEP,
    OWN_NAME,
    PARTIAL,
    header_match,
    is_last_resort,
    parse_header,
    ruled_out,
    speaks_against,
)

# Texts that are told by their look and their place on the card, and not by known values.
CAPTIONS = ("title", "location", "company", "image")
OFF_SCALE = 20  # A column this many times off the field's quartiles measures something else.
PEER_SCALE = 5  # A rival this many times smaller is a fee or an instalment, wherever it stands.
READABLE = 0.5  # Share of a named column's cells that must be of the field's type.
RECOGNISED = 0.6  # Share of an unnamed column's cells that must be known values.
SURE = 0.9
FLAGGED = 0.05  # A yes/no field hides in a column of features, which mostly lists other things.
NAME_WORDS = 3
FIRST_LOOK = 6  # Cells.
MAX_CAPTION_WORDS = 30
AGREE = 0.7
WHOLE, INSIDE = (False,), (True,)
_NAMED = {ALIAS: "exactly", OWN_NAME: "exactly", LAST_STEP: "in its last step", PARTIAL: "in part", 0: "not"}
_BLANKS = re.compile(r"%[A-Z]{3,}%|\{\w*\}").search  # Which a script fills in.
_WITH_CENTS = re.compile(r"\d[\d.' ]*\d,(?:\d\d|-)|\d[\d,']*\d\.\d\d").fullmatch
_YEAR = re.compile(
    r"(?:[^\W\d]{2,3}\.? )?(?:\d\d? ?[/.-] ?)?\d{4}(?:[/.-]\d\d?)?(?: ?[^\W\d]{1,3}\.?)?"
).fullmatch  # "EZ 03/2019".


@dataclass(eq=False)
class Fit:
    """A column read as a field. `units` are the values in its glance, by row."""

    reader: ColumnReader
    units: dict[int, Unit]
    named: float
    # Shares of the cells: those that speak for the field without a header, and those that hold nothing else.
    recognised: float
    bare: float
    features: dict[str, str | float] = field(default_factory=dict)

    @property
    def field(self) -> Field:
        return self.reader.field

    @property
    def column(self) -> Column:
        return self.reader.column

    @property
    def readable(self) -> float:
        return len(self.units) / len(self.column.glance)

    @cached_property
    def kind(self) -> str:
        """Fields of one kind share their weights."""
        field = self.field
        if field.type != "number":
            return field.concept if _is_caption(field) else "choice" if field.choices else "name"
        return "money" if field.currency else "year" if self.reader.is_year else "measure" if field.unit else "count"

    @cached_property
    def middle(self) -> float:
        return median(float(unit.value) for unit in self.units.values())

    @cached_property
    def ranged(self) -> float:
        amounts = (amount_in(self.field, self.reader.locale.with_plain_numbers(u.text)) for u in self.units.values())
        return fmean([bool(amount and amount.high) for amount in amounts])

    @cached_property
    def is_doubted(self) -> bool:
        """Whether the header, or most cells, have a word that the field rules out."""
        words, cells = ruled_out(self.field), self.column.cells
        in_cells = sum(not words.isdisjoint(key_parts(cell)) for cell in cells) if words else 0
        is_named_otherwise = any(
            speaks_against(self.field, each) for each in (self.column.header, self.column.labels[0])
        )
        return self.named < OWN_NAME and (is_named_otherwise or 2 * in_cells > len(cells))

    @property
    def is_plain(self) -> bool:
        """Whether nearly all the cells speak for the field."""
        is_bare = self.bare >= SURE or self.field.type != "number"
        return not self.is_doubted and not self.reader.is_inside and self.recognised >= SURE and is_bare

    @property
    def is_evident(self) -> bool:
        """Whether the cells or their name show the field well enough to go by, failing a better column."""
        field, column = self.field, self.column
        least = OWN_NAME if self.kind in CAPTIONS or field.currency else LAST_STEP
        is_called_so = self.named >= least and self.readable >= READABLE and not self.is_doubted and column.half is None
        if column.is_unseen:
            return is_called_so and (bool(field.choices) or (field.is_open and column.shown > READABLE))
        if field.is_flag:
            return is_called_so or self.recognised >= FLAGGED
        if self.kind == "location" and column.wording["with a town"] >= SURE and column.header != TITLE:
            return is_called_so or column.words <= 2 * NAME_WORDS
        if not field.currency:
            return is_called_so or (self.recognised >= SURE and not self.reader.is_inside and not self.is_doubted)
        # A lone amount may be any fee, unless most cards have it, or it is a range or has one of the field's periods.
        is_rate = all(len(unit.measures) > 1 for unit in self.units.values()) and self.bare == self.readable
        is_rate = is_rate or (bool(field.period) and self.ranged > READABLE and self.recognised == self.readable)
        return is_called_so or (is_rate and not self.is_doubted) or (self.is_plain and column.coverage > READABLE)

    @property
    def looks_the_caption(self) -> bool:
        """What it takes under a header that someone wrote, and that does not name the field."""
        if self.kind == "title":
            return self.column.words >= NAME_WORDS
        return self.column.wording["with a town" if self.kind == "location" else "with a legal form"] > READABLE

    def agreement(self, other: "Fit") -> float | None:
        """The share of equal values where both have one, or None if they never do."""
        theirs = ((unit, other.reader(other.column.by_row.get(row, ""))) for row, unit in self.units.items())
        same = [unit.value == their.value for unit, their in theirs if their]
        return fmean(same) if same else None


def fits_of(
    fields: Sequence[Field], columns: Sequence[Column], knowledge: Knowledge, locale: Locale, source: Source
) -> dict[str, list[Fit]]:
    """By the field's name. The `fields` are in the site's languages."""
    found = {each.name: [f for c in columns for f in _fits(each, c, knowledge, locale, source)] for each in fields}
    found |= {each.name: _without_other_money(found[each.name]) for each in fields if each.currency}
    names = {column: {each.name: header_match(each, column.header) for each in fields} for column in columns}
    owned: dict[Column, dict[str, float]] = {column: {} for column in columns}
    for fit in (fit for fits in found.values() for fit in fits if not fit.reader.is_inside):
        owned[fit.column][fit.field.name] = fit.recognised
    inside = Counter(f.column for fits in found.values() for f in fits if f.reader.is_inside and f.readable > READABLE)
    for name, fits in found.items():
        for fit in fits:
            shared = _shared_features(fit) | {
                "named for another": float(max(names[fit.column].values()) > max(fit.named, PARTIAL)),
                "with values inside": min(2, inside[fit.column]) / 2,
                "another's value": max((s for other, s in owned[fit.column].items() if other != name), default=0),
            }
            own = _caption_features(fit) if fit.kind in CAPTIONS else _value_features(fit, fits, knowledge)
            groups = ["caption" if fit.kind in CAPTIONS else "value", fit.kind]
            groups += [fit.field.concept] * (fit.kind == "money")  # Most cards have a price, and few a salary.
            fit.features = shared | {
                f"{group}: {feature}": shown for group in groups for feature, shown in (shared | own).items()
            }
    return found


def _without_other_money(fits: list[Fit]) -> list[Fit]:
    """An amount that is called a fee or an old price is no rival of one that most cards have and is not."""
    if any(not fit.is_doubted and not fit.reader.is_inside and fit.column.coverage > READABLE for fit in fits):
        return [fit for fit in fits if not fit.is_doubted]
    return [replace(fit, named=OWN_NAME) if is_last_resort(fit.column.header) else fit for fit in fits]


def _is_caption(field: Field) -> bool:
    return field.concept in CAPTIONS and field.type == "text" and not field.choices


def _fits(field: Field, column: Column, knowledge: Knowledge, locale: Locale, source: Source) -> Iterator[Fit]:
    named, usual = header_match(field, column.header), knowledge.ranges.get(field.name)
    if source is Source.FACTS and _is_caption(field) and not named:
        return
    is_year = field.type == "number" and (field.concept == "year" or bool(usual and is_calendar(usual.low, usual.high)))
    for is_inside in _manners(field, column, named):
        reader = ColumnReader(field, column, locale, source, knowledge.values.get(field.name, {}), is_year, is_inside)
        # Most columns are plainly not most fields, and a few cells show it.
        if not named and field.choices and field.type != "number" and column.runs.isdisjoint(field.value_of):
            continue
        look = column.cells if field.choices or is_inside else column.cells[:FIRST_LOOK]
        if not (named or _is_caption(field) or any(_may_hold(reader, cell) for cell in look)):
            continue
        units = {row: unit for row in column.glance if (unit := reader(column.by_row[row]))}
        recognised = sum(is_inside or _is_recognised(reader, unit) for unit in units.values())
        bare = 0 if is_inside else sum(_is_bare(field, unit.text) for unit in units.values())
        fit = Fit(reader, units, named, recognised / len(column.glance), bare / len(column.glance))
        is_plain_name = fit.recognised >= RECOGNISED and column.header != TITLE
        is_told = is_plain_name if field.is_open and not is_inside else recognised
        if units and (
            named > PARTIAL or (named and (recognised or not field.is_open)) or is_told or _is_caption(field)
        ):
            yield from [fit] if named == ALIAS or not _is_off_scale(fit, knowledge) else []


def _manners(field: Field, column: Column, named: float) -> tuple[bool, ...]:
    """Whether the field's values may be the column's whole cells, or stand inside them, or either."""
    if _is_caption(field):
        if field.concept == "image":
            is_likely = bool(named) and column.addresses > 0.5 and not is_no_photo(as_words(column.header))
            # Data may hold a key into a store whose address only a script knows.
            is_likely = is_likely and (column.header == PHOTO or column.cells[0].startswith(("http", "/")))
        else:
            is_likely = column.is_worded and column.words <= MAX_CAPTION_WORDS and bool(named or column.shown > 0.5)
        return WHOLE if named >= OWN_NAME or is_likely else ()
    is_number = field.type == "number"
    if (
        column.half is not None
        or (named < OWN_NAME and column.addresses > 0.5)
        or (not named and column.is_unseen and column.is_mute)
    ):
        return ()
    if is_number and not (column.with_digits or named or field.synonyms):
        return ()
    if is_number and parse_header(column.header).is_upper_end and not field.lower_end:
        return ()
    if named >= LAST_STEP or field.is_flag or field.type == "text":
        return WHOLE
    if (column.letter_words if is_number else column.words - 1) > NAME_WORDS or column.header == TITLE:
        return INSIDE if is_number or column.words <= MAX_CAPTION_WORDS else ()
    is_marked = field.choices or (field.measure_of and field.concept != "year")
    return WHOLE if column.words < 2 or is_marked else WHOLE + INSIDE


def _may_hold(reader: ColumnReader, cell: str) -> bool:
    field = reader.field
    if field.type == "number" and not reader.is_year:
        has_sign = field.currency and not cell.isalnum()
        if not (has_sign or field.synonyms or cell[-1].isalpha()) and reader.column.runs.isdisjoint(field.measure_of):
            return False
    return bool((unit := reader(cell)) and (reader.is_inside or _is_recognised(reader, unit)))


def _is_recognised(reader: ColumnReader, unit: Unit) -> bool:
    """Whether the cell speaks for the field without a header."""
    field, text = reader.field, unit.text
    if field.is_flag:
        return key_of(text) not in field.choices
    if field.choices:  # Only a header can say that "pic" is short for "pickup".
        return len(text.split()) <= NAME_WORDS + 1 and bool(values_spelled(field, text))
    if field.is_open:
        if _is_caption(field) or text[0].isdigit() or len(text.split()) > 2 * NAME_WORDS:
            return False
        names = names_in(field, text)[:1]
        if names and field.base_name and not is_common_word(first := names[0].split()[0]):
            names.append(first)  # "Corolla LE" is a Corolla, but "New tyres" is no model.
        return any(key_of(name) in reader.known for name in names)
    if reader.is_year:
        return bool(_YEAR(text)) and is_calendar(int(unit.value), int(unit.value))
    found = amount_in(field, reader.locale.with_plain_numbers(text))
    return bool(found and (found.marks or (field.currency and not reader.column.is_unseen and _WITH_CENTS(text))))


def _is_bare(field: Field, cell: str) -> bool:
    """Whether the cell holds nothing but a value: a number with its marks, or a short name."""
    if field.type != "number":
        return len(cell.split()) <= NAME_WORDS
    words = [token.key for token in tokenise(cell) if token.shape in WORD_SHAPES]
    return "".join(words) in field.measure_of or all({word, f"{word}2"} & field.measure_of.keys() for word in words)


def _is_off_scale(fit: Fit, knowledge: Knowledge) -> bool:
    """Money is exempt: currencies and rents differ by more than any such factor."""
    if fit.reader.is_year:
        return not is_calendar(int(fit.middle), int(fit.middle))
    usual = knowledge.ranges.get(fit.field.name)
    if not usual or fit.field.currency or fit.field.type != "number":
        return False
    sizes = [each[unit] for each in table("units").values() for unit in fit.field.unit if unit in each] or [1]
    off = OFF_SCALE * max(sizes) / min(sizes)  # The usual range may be in another of the field's units.
    return not usual.lower / off - 1 <= fit.middle <= usual.upper * off


def _shared_features(fit: Fit) -> dict[str, str | float]:
    column = fit.column
    where = "unseen" if column.is_unseen else "shown"
    return {
        "named": _NAMED[fit.named],
        "where": where,
        "named where": f"{_NAMED[fit.named]}, {where}",
        "labelled": float(any(label and header_match(fit.field, label) for label in column.labels)),
        "coverage": column.coverage * fit.readable,
        "variety": column.variety,
        "constant": float(not column.variety and len(column.cells) > 2),
    }


def _caption_features(fit: Fit) -> dict[str, str | float]:
    column = fit.column
    if fit.kind == "image":
        return {
            "the card's photo": float(column.header == PHOTO),
            "in full": fmean(["//" in cell and not _BLANKS(cell) for cell in column.cells]),
            "a picture's file": fmean([not is_page(cell) for cell in column.cells]),
            "no photo": float(is_no_photo(column.cells[0])),
            "steps": min(3, column.header.count(".")) / 3,
        }
    return {
        "echo named": _NAMED[max((header_match(fit.field, each.header) for each in column.echoes), default=0)],
        "the heading": float(any(each.header == TITLE and each.half is None for each in (column, *column.echoes))),
        "of the heading": float(column.header == TITLE),
        "shown": column.shown,
        "half": str(column.half),
        "words": str(min(5, int(column.words).bit_length())),
        "place": "none" if column.is_unseen or column.is_data else str(max(-2, min(3, int(column.place)))),
        "steps": min(3, column.header.count(".")) / 3,
        **column.wording,
    }


def _value_features(fit: Fit, rivals: list[Fit], knowledge: Knowledge) -> dict[str, str | float]:
    echoes = [each for each in rivals if each.column is not fit.column and (fit.agreement(each) or 0) >= AGREE]
    features: dict[str, str | float] = {
        "readable": fit.readable,
        "recognised": fit.recognised,
        "bare": fit.bare,
        "inside": float(fit.reader.is_inside),
        "inside the heading": float(fit.reader.is_inside and fit.column.header == TITLE),
        "inside prose": float(fit.reader.is_inside and fit.column.words > 4 * NAME_WORDS),
        "doubted": float(fit.is_doubted),
        "echoed": float(bool(echoes)),
        "echo named": _NAMED[max((each.named for each in echoes if not each.is_doubted), default=0)],
        "echo doubted": float(bool(echoes) and all(each.is_doubted for each in echoes)),
        "never shown": float(fit.column.is_unseen and all(each.column.is_unseen for each in echoes)),
    }
    if fit.field.type == "number":
        others = [each for each in rivals if not each.column.is_unseen and each not in echoes and each is not fit]
        others = [each for each in others if each.recognised > READABLE and fit.agreement(each) is not None]
        peers = [each for each in others if PEER_SCALE * each.middle > fit.middle and not each.reader.is_inside]
        larger = max((each.middle for each in others), default=0) / max(fit.middle, 1)
        features |= {
            "measured": fmean([bool(unit.measures) for unit in fit.units.values()]),
            "a range": fit.ranged,
            "after a rival": float(any(each.column.place < fit.column.place for each in peers)),
            "far under a rival": min(1.0, log(larger, OFF_SCALE)) if larger > 2 else 0.0,
            "just over a rival": float(any(each.middle < fit.middle < 1.5 * each.middle for each in others)),
        }
    return features
