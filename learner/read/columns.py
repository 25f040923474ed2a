"""Which column holds which field: by an exact header, or else by the linear model."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from itertools import combinations, islice, product, starmap
from math import exp, log1p

from learner.core.fields import Cells, Field, Source, Units
from learner.core.hashing import digest
from learner.core.locales import Locale
from learner.core.weights import shared_weights
from learner.kb.model import Knowledge
from learner.pages.listing.cards import TITLE
from learner.read.column import Column, columns_of
from learner.read.column_fits import AGREE, CAPTIONS, READABLE, Fit, fits_of
from learner.read.column_reader import ColumnReader
from learner.read.headers import ALIAS, LAST_STEP, OWN_NAME, header_match, parse_header

GROUP = "column"
SAMPLE_ROWS = 200
CLEAR_LEAD = 1.0  # In log-odds, by which such a column must beat one that contradicts it.
BY_RULE = 100.0
MAX_STAND_INS = 3
NO_LOCALE = Locale()


class Columns:
    """Reads the rows of one table, one site's cards, or the facts on its pages.

    `of` maps a field's name to the header of its own column. `named` are the fields whose header says so, and `sure`
    also those whose cells leave no doubt. With `sure_only`, the others are left unread, as they must be for learning.
    Where people wrote the headers (`is_headed`), one that is a field's name settles it; a card's come from its markup.
    """

    def __init__(
        self,
        fields: Sequence[Field],
        rows: Sequence[Cells],
        knowledge: Knowledge,
        source: Source = Source.CARD,
        locale: Locale = NO_LOCALE,
        *,
        is_headed: bool = True,
        sure_only: bool = False,
    ) -> None:
        self.source, self.title = source, TITLE
        self.of: dict[str, str] = {}
        self.taken, self.named, self.sure = set[str](), set[str](), set[str]()
        # The headers whose cells say nothing but their field. A flag hides among other features.
        self.spent = set[str]()
        self._readers: dict[str, list[ColumnReader]] = {}
        self._declared, self._is_headed = {each.name: each for each in fields}, is_headed
        spoken = {each.name: each.in_languages(locale.languages) for each in fields}
        columns = columns_of(rows[:: max(1, len(rows) // SAMPLE_ROWS)])
        rivals = fits_of([f for f in spoken.values() if f.lower_end not in spoken], columns, knowledge, locale, source)
        self._scores = {fit: self._score(fit) for fits in rivals.values() for fit in fits}
        for fit in self._chosen(rivals):
            is_sure = self._is_sure(fit, rivals[fit.field.name])
            if is_sure or not sure_only:
                self._take(fit, is_sure)
        for upper in (each for each in spoken.values() if each.lower_end in spoken):
            self._take_upper_end(upper, columns, locale)
        del self._scores

    @cached_property
    def key(self) -> str:
        """The same for two samples that are read alike."""
        readers = [reader.habits for _, each in sorted(self._readers.items()) for reader in each]
        return digest(readers, self.title, sorted(self.sure), sorted(self.named))

    @cached_property
    def headers(self) -> set[str]:
        """All that are read."""
        return {reader.column.header for readers in self._readers.values() for reader in readers}

    def read(self, row: Cells) -> Units:
        """Where a price's own cell says "on request", an amount elsewhere is something else."""
        units = {}
        for name, readers in self._readers.items():
            for reader in readers:
                if (cell := row.get(reader.column.header)) is None:
                    continue
                if unit := reader(cell):
                    units[name] = unit
                if unit or (reader.field.currency and not reader.is_inside and not reader.needs_range):
                    break
        return units

    def has_cell(self, field: str, row: Cells) -> bool:
        """Whether the row has a cell for it, so that no guess from its text is wanted."""
        readers = self._readers.get(field, ())
        return any((each.is_year or not each.is_inside) and each.column.header in row for each in readers)

    def _score(self, fit: Fit) -> float:
        match = 0.0 if fit.column.is_unseen else header_match(self._declared[fit.field.name], fit.column.header)
        is_named = match == ALIAS or (self._is_headed and not fit.column.is_unseen and fit.named >= OWN_NAME)
        is_settled = is_named and fit.readable >= READABLE and fit.column.half is None and not fit.reader.is_inside
        if self._is_headed and fit.kind in CAPTIONS and not fit.named and not fit.looks_the_caption:
            return -BY_RULE
        score = shared_weights("columns").score(GROUP, fit.features)
        if is_settled:
            return score + BY_RULE * (1 + match)
        return log1p(exp(score)) if fit.is_evident else score  # Over 0, in the same order.

    def _chosen(self, rivals: dict[str, list[Fit]]) -> list[Fit]:
        """Each field's best column, and then those that stand in where a card lacks it."""
        scores, chosen = self._scores, list[Fit]()
        ranked = {name: sorted(fits, key=lambda fit: -scores[fit]) for name, fits in rivals.items()}
        likely = {name: [fit for fit in fits if scores[fit] > 0] for name, fits in ranked.items()}
        for fit in sorted((fit for fits in likely.values() for fit in fits), key=lambda fit: -scores[fit]):
            if fit.kind not in CAPTIONS and not any(_clash(fit, c) or fit.field is c.field for c in chosen):
                chosen.append(fit)
        # Captions look alike, so one that has no other column goes before one that has.
        options = [
            [*[fit for fit in fits if not any(_clash(fit, each) for each in chosen)][:MAX_STAND_INS], None]
            for fits in likely.values()
            if fits and fits[0].kind in CAPTIONS
        ]
        ways = ([fit for fit in way if fit] for way in product(*options[: len(CAPTIONS)]))
        free = (way for way in ways if not any(starmap(_clash, combinations(way, 2))))
        chosen += max(free, key=lambda way: sum(map(scores.__getitem__, way)))
        chosen = [_as_shown(fit, ranked[fit.field.name], chosen) for fit in chosen]
        for first in list(chosen):
            others = (fit for fit in ranked[first.field.name] if self._stands_in(fit, first))
            chosen += islice((fit for fit in others if not any(_clash(fit, each) for each in chosen)), MAX_STAND_INS)
        return chosen

    def _stands_in(self, fit: Fit, first: Fit) -> bool:
        """Cards of another make keep the field in another cell. It is scored as if they were all the cards."""
        is_complete = first.column.coverage == first.readable == 1
        if fit.column.header == first.column.header or (is_complete and (fit.column.is_unseen or not fit.named)):
            return False
        if (agreement := fit.agreement(first)) is None and fit.kind not in CAPTIONS:
            whole = {name: 1.0 for name in fit.features if name.endswith("coverage")}
            return self._scores[fit] > 0 or shared_weights("columns").score(GROUP, fit.features | whole) > 0
        is_hidden_money = bool(fit.field.currency) and fit.column.is_unseen and not first.column.is_unseen
        # A caption may be worded otherwise, and a photo be of another size.
        is_alike = agreement is None or agreement >= AGREE or fit.kind == "image"
        is_alike = is_alike or (fit.kind in CAPTIONS and fit.named >= LAST_STEP)
        return self._scores[fit] > 0 and not is_hidden_money and is_alike

    def _is_sure(self, fit: Fit, rivals: list[Fit]) -> bool:
        """The header names the field, or the cells plainly do and no other column comes close."""
        if fit.reader.is_inside or fit.named >= OWN_NAME:
            return not fit.reader.is_inside
        is_plain = (
            fit.is_plain or fit.field.is_flag or (bool(fit.named) and fit.bare >= READABLE and not fit.is_doubted)
        )
        close = (each for each in rivals if each.is_plain or self._scores[each] > self._scores[fit] - CLEAR_LEAD)
        return is_plain and all(fit.agreement(each) in (None, 1) for each in close)

    def _take(self, fit: Fit, is_sure: bool) -> None:
        name, header = fit.field.name, fit.column.header
        self._readers.setdefault(name, []).append(fit.reader)
        if fit.reader.is_inside:
            return
        if fit.kind == "title" and name not in self.of and not fit.column.is_unseen:
            self.title = header
        self.of.setdefault(name, header)
        self.taken.update([header] * (fit.kind != "title"))
        self.spent.update([header] * (not fit.field.is_flag and fit.kind != "title"))
        self.sure.update([name] * is_sure)
        self.named.update([name] * (fit.named >= OWN_NAME))

    def _take_upper_end(self, field: Field, columns: list[Column], locale: Locale) -> None:
        """It has a column named so, or named like the lower end's, or else it shares that one's cells."""
        lower = self._readers.get(field.lower_end or "", [])
        stems = {parse_header(reader.column.header).without_end for reader in lower}
        stems |= {parse_header(alias).words for alias in (field.lower_end or "", *field.headers)}
        own = [c for c in columns if (name := parse_header(c.header)).is_upper_end and name.without_end in stems]
        readers = [ColumnReader(field, column, locale, self.source, {}, False) for column in own[:1]]
        readers += [replace(reader, field=field, needs_range=True) for reader in lower]
        if readers:
            self._readers[field.name], self.of[field.name] = readers, readers[0].column.header
            self.spent.add(readers[0].column.header)
            for group in (self.sure, self.named):
                group.update([field.name] * (bool(own) or field.lower_end in group))


def _as_shown(fit: Fit, rivals: list[Fit], chosen: list[Fit]) -> Fit:
    """Data that only repeats a card's cell has served by naming it. The cell is cheaper to read, and in every card."""
    if not fit.column.is_unseen:
        return fit
    shown = (each for each in rivals if not each.column.is_unseen and not each.reader.is_inside)
    same = (each for each in shown if each.units.keys() >= fit.units.keys() and each.agreement(fit) == 1)
    return next((each for each in same if not any(_clash(each, other) for other in chosen)), fit)


def _clash(one: Fit, other: Fit) -> bool:
    """Whether two fields would take the same cells whole. A place may be the location, the suburb and the heading."""
    if one.field is other.field or one.reader.is_inside or other.reader.is_inside:
        return False
    if one.field.type == other.field.type == "number" and min(one.recognised, other.recognised) > READABLE:
        return one.column is other.column and max(one.bare, other.bare) > READABLE  # "2 rooms, 60 m²" holds both.
    kinds = {one.kind, other.kind}
    if kinds == {"choice"} and min(one.recognised, other.recognised) > READABLE and one.column.words > 1:
        return False  # So does "Flat for sale".
    if "title" in kinds and any(fit.field.type == "number" and fit.bare < READABLE for fit in (one, other)):
        return False
    place = one if one.kind == "location" else other
    if kinds == {"location", "name"}:
        return False
    if kinds == {"location", "title"} and (place.named >= LAST_STEP or place.column.is_address):
        return False
    if any(fit.field.is_flag and fit.named < OWN_NAME for fit in (one, other)):  # "Remote" is a place and a flag.
        return "title" in kinds and one.column is other.column and one.column.header != TITLE
    return one.column is other.column or (other.column in one.column.echoes and one.column.cells == other.column.cells)
