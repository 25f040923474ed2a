"""A filter's terms to an SQL condition. All that the user typed goes in as parameters."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from difflib import get_close_matches
from itertools import accumulate, takewhile
from typing import Any, NamedTuple

from sqlite_utils.db import quote_identifier as quote

from crawler.store.database import AMONG, Table, timestamp
from crawler.store.display import IMAGE, TITLE
from crawler.store.filters.amounts import read_amount
from crawler.store.filters.census import values_of
from crawler.store.filters.measures import CLEAR_SHARE, MeasureUse, factor
from crawler.store.filters.syntax import WORDS, FilterTerm, parse
from crawler.store.layout import StoredField
from learner.core.errors import UserError
from learner.core.fields import Field
from learner.core.folding import IDEOGRAPHS, fold, plain
from learner.core.tokens import key_of
from learner.core.urls import site_key, site_of
from learner.kb.folder import KnowledgeBase

SITE, FIRST_SEEN = "site", "first_seen"
MAX_LOOSE_WORDS = 4
_PARTS = re.compile(r"\d+|[^\W\d_]+").findall
_UNSPACED = re.compile(f"[\u0e00-\u0eff{IDEOGRAPHS}\uac00-\ud7af]").search
_AGE = re.compile(r"(?i)(\d{1,4})(h|d|w)").fullmatch
_DAYS_IN = {"h": 1 / 24, "d": 1, "w": 7}


class Sql(NamedTuple):
    """As in `table.where(sql.text, *sql.parameters)`."""

    text: str
    parameters: Sequence[Any] = ()


def condition_of(table: Table, kb: KnowledgeBase, text: str) -> Sql:
    """True of the rows that the filter matches, listed or gone. A mistake in it is a `UserError`."""
    return Finder(table, kb).condition(text)


def joined(word: str, parts: Iterable[Sql]) -> Sql:
    parts = list(parts)
    text = f" {word} ".join(f"({part.text})" for part in parts) or str(word == "and").lower()
    return Sql(f"({text})", [parameter for part in parts for parameter in part.parameters])


class Finder:
    """`assumed` is what bare numbers were taken to be in, by field and kind. A watch keeps it, and gives it back.

    `notes` say so, where the ads leave room for doubt.
    """

    def __init__(self, table: Table, kb: KnowledgeBase, assumed: dict[str, str] | None = None) -> None:
        self.table, self.assumed, self.notes = table, dict(assumed or {}), list[str]()
        # The declared fields alone, since the learned ones would cost loading the model.
        declared = {field.name: field.in_languages(["en"]) for field in kb.domain.fields}
        self._stored = table.layout.stored
        self.fields = {
            name: declared.get(name) or Field(name, "number" if kept.number else "text")
            for name, kept in self._stored.items()
        }
        self._uses: dict[str, dict[str, MeasureUse]] = {}

    def condition(self, text: str) -> Sql:
        return joined("and", map(self._term, self.terms(text)))

    def terms(self, text: str) -> list[FilterTerm]:
        """Words that go on with a value join it, as in "price<8 000 EUR per month" and "make=land rover"."""
        left, found = parse(text), list[FilterTerm]()
        while left:
            term = left.pop(0)
            words = list(takewhile(lambda word: word.values == (word.text,), left[:MAX_LOOSE_WORDS]))
            for size in range(len(words), 0, -1) if term.values and term.name != WORDS else ():
                value = " ".join([term.values[-1], *(word.text for word in words[:size])])
                if self._is_one_value(term, value):
                    end = words[size - 1].place + len(words[size - 1].text)
                    term = replace(term, values=(*term.values[:-1], value), text=text[term.place : end])
                    del left[:size]
                    break
            found.append(term)
        return found

    def order(self, sort: str = "") -> Sql:
        """By a field, or with "-" before it, downward. Amounts convert, and each currency keeps to itself."""
        name, direction = sort.removeprefix("-"), "desc" if sort.startswith("-") else "asc"
        if not name:
            return Sql("first_seen desc")
        if not (found := self.name_of(name)) or found == WORDS:
            raise UserError(f"cannot sort: {self._unknown(name)}")
        if found not in self._stored:
            return Sql(f"{quote(found)} {direction}")
        column, uses = quote(self._stored[found].column), self.uses(found)
        if not self._stored[found].number:
            return Sql(f"{column} collate nocase {direction} nulls last")
        usual = {kind: next((name for name, _ in use.candidates().most_common(1)), None) for kind, use in uses.items()}
        amount = self._amount(found, usual)
        if not amount.parameters:
            return Sql(f"{column} {direction} nulls last")
        rest = ", ".join([f"{column} is null", *(use.column for use in uses.values()), f"{column} {direction}"])
        return Sql(f"{amount.text} {direction} nulls last, {rest}", amount.parameters)

    def uses(self, name: str) -> dict[str, MeasureUse]:
        if name not in self._uses:
            stored = self._stored[name]
            self._uses[name] = {kind: MeasureUse(self.table, stored, kind) for kind in stored.measures}
        return self._uses[name]

    def name_of(self, typed: str) -> str | None:
        """The field or column, in any case, or by one of its headers."""
        names = {plain(header): field.name for field in self.fields.values() for header in field.headers}
        measures = [column for kept in self._stored.values() for column in kept.measures.values()]
        names |= {plain(name): name for name in (WORDS, SITE, FIRST_SEEN, "source", *measures, *self._stored)}
        return names.get(plain(typed))

    def values_named(self, term: FilterTerm) -> list[str]:
        """The values of a choice, or the sites, that the term names. One that no ad has stays as typed."""
        name, found = self.name_of(term.name) or "", list[str]()
        for text in term.values:
            spelled = self._spelled(term, self.fields[name], text) if name in self.fields else text
            stored = values_of(self.table, self._stored[name].column if name in self._stored else name)
            found += [value for value in stored if _key(value) == _key(spelled)] or [spelled]
        return list(dict.fromkeys(found))

    def _is_one_value(self, term: FilterTerm, value: str) -> bool:
        if not (stored := self._stored.get(self.name_of(term.name) or "")):
            return False
        if not stored.number:
            field = self.fields[stored.name]
            known = (*field.spellings, *values_of(self.table, stored.column)) if field.type == "choice" else ()
            return plain(value) in map(plain, known)
        try:
            _, measures = self._read(term, stored, value.rpartition("..")[2])
        except UserError:
            return False
        # After a price, "320" is a model and "top" is a word, though there is such a currency.
        loose, currency = value.removeprefix(term.values[-1]), measures.get("currency", "")
        is_word = currency.lower() in loose.split() and currency not in self.uses(stored.name)["currency"].listed
        return not (is_word and currency.isalpha()) and all("00" in digits for digits in re.findall(r"\b\d+", loose))

    def _unknown(self, typed: str) -> str:
        names = [*self._stored, SITE, FIRST_SEEN]
        headers = {header: field.name for field in self.fields.values() for header in field.headers}
        close = get_close_matches(typed.lower(), names, 1) or get_close_matches(typed.lower(), headers, 1, 0.75)
        hint = f"did you mean {headers.get(close[0], close[0])}?" if close else f"there are {', '.join(names)}"
        return f"no field {typed!r}; {hint}"

    def _term(self, term: FilterTerm) -> Sql:
        if not (name := self.name_of(term.name)):
            raise term.mistake(self._unknown(term.name))
        stored, is_ordered = self._stored.get(name), term.operator not in ("=", "!=")
        if is_ordered and name != FIRST_SEEN and not (stored and stored.number):
            raise term.mistake(f"{name} is no number, so it takes only = and !=")
        if is_ordered and not term.values:
            raise term.mistake(f"a value must follow {term.operator}")
        if not term.values:
            found = Sql(f"{quote(stored.column if stored else name)} is null")
        elif stored and stored.number:
            found = joined("or", (self._compared(term, stored, value) for value in term.values))
        elif stored:
            found = self._holds(stored, [self._spelled(term, self.fields[name], value) for value in term.values])
        elif name == WORDS:
            found = joined("or", map(self._word, term.values))
        elif name == FIRST_SEEN:
            found = joined("or", (_seen(term, value) for value in term.values))
        else:
            typed = [site_of(value) or site_key(value) for value in term.values] if name == SITE else term.values
            found = self._among(name, typed, whole=name != SITE)
        return Sql(f"({found.text}) is not true", found.parameters) if term.operator == "!=" else found

    def _compared(self, term: FilterTerm, stored: StoredField, text: str) -> Sql:
        if (ends := re.fullmatch(r"(.*\d.*?)(?:\.\.|[-–])(.*\d.*)", text)) and term.operator in ("=", "!="):
            (low, first), (high, second) = (self._read(term, stored, end) for end in ends.groups())
            if low > high or any(second.get(kind, name) != name for kind, name in first.items()):
                raise term.mistake("a range goes from low to high, in one currency or unit")
            numbers, typed, test = [low, high], first | second, "between ? and ?"
        else:
            number, typed = self._read(term, stored, text)
            numbers, test = [number], f"{term.operator.replace('!', '')} ?"
        uses = self.uses(stored.name)
        amount = self._amount(stored.name, {k: self._meant(term, stored, use, typed.get(k)) for k, use in uses.items()})
        return Sql(f"{amount.text} {test}", [*amount.parameters, *numbers])

    def _read(self, term: FilterTerm, stored: StoredField, text: str) -> tuple[float, dict[str, str]]:
        used = {kind: list(use.listed) for kind, use in self.uses(stored.name).items()}
        return read_amount(term, text, self.fields[stored.name], stored, used)

    def _meant(self, term: FilterTerm, stored: StoredField, use: MeasureUse, typed: str | None) -> str | None:
        key, candidates = f"{stored.name} {use.kind} {typed or ''}", use.candidates(typed)
        if not candidates or typed in candidates:
            return self.assumed.get(key, typed)
        (commonest, count), *others = candidates.most_common()
        if key not in self.assumed and count < CLEAR_SHARE * candidates.total():
            examples = [f"{'/' * (use.kind == 'period')}{name}" for name, _ in candidates.most_common(2)]
            number = re.sub(r"^\D+|[^\dkK]+$", "", term.values[0])
            hint = " or ".join(f"{term.name}{term.operator}{number}{example}" for example in examples)
            raise term.mistake(f"the ads give {stored.name} in {', '.join(candidates)}; say which, as in {hint}")
        meant = self.assumed.setdefault(key, commonest)
        if others or not factor(use.kind, commonest, meant):
            apart = [name for name in candidates if not factor(use.kind, name, meant)]
            self.notes.append(
                f"{term.text} is read in {meant}" + f"; ads in {', '.join(apart)} are left out" * bool(apart)
            )
        return meant

    def _amount(self, name: str, wanted: dict[str, str | None]) -> Sql:
        """The row's number in the wanted measures, or null."""
        column = quote(self._stored[name].column)
        factors = [Sql(*use.factor_sql(wanted[kind])) for kind, use in self.uses(name).items()]
        if not any(each.parameters for each in factors):
            return Sql(column)
        product = joined("*", factors)
        return Sql(f"round({column} * {product.text}, 4)", product.parameters)

    def _spelled(self, term: FilterTerm, field: Field, text: str) -> str:
        """The value that the text stands for. Only a closed list can tell a mistake."""
        if (value := field.value_of.get(key_of(text))) is not None:
            return str(value)
        if field.choices and plain(text) not in map(plain, values_of(self.table, self._stored[field.name].column)):
            close = get_close_matches(text.lower(), field.spellings, 1)
            hint = f"did you mean {field.spellings[close[0]]}?" if close else f"it is one of {', '.join(field.choices)}"
            raise term.mistake(f"{field.name} is never {text!r}; {hint}")
        return text

    def _holds(self, stored: StoredField, texts: Sequence[str]) -> Sql:
        field = self.fields[stored.name]
        if field.choices and set(texts) <= field.choices.keys():
            return Sql(f"{quote(stored.column)} {AMONG}", [list(texts)])
        synonyms = [spelling for spelling, value in field.spellings.items() if value in texts]
        return self._among(stored.column, [*texts, *synonyms], whole=field.type == "choice")

    def _among(self, column: str, texts: Sequence[str], whole: bool) -> Sql:
        keys = {_key(text) for text in texts}
        found = [value for value in values_of(self.table, column) if _has(value, keys, whole)]
        return Sql(f"{quote(column)} {AMONG}", [found]) if found else Sql("false")

    def _word(self, word: str) -> Sql:
        """In the ad's text, or among the values that were read. The text has the title."""
        if not (parts := _PARTS(word)) or _UNSPACED(word):
            found = [Sql("instr(lower(text), lower(?))", [word])]
        else:
            index = quote(f"{self.table.name}_fts")
            phrases = " OR ".join(f'"{form}"' for form in {word.replace('"', " "), " ".join(parts), "".join(parts)})
            found = [Sql(f"rowid in (select rowid from {index} where {index} match ?)", [phrases])]
        for name, stored in self._stored.items():
            field = self.fields[name]
            if (value := field.value_of.get(key_of(word))) is not None:
                found.append(Sql(f"{quote(stored.column)} = ?", [value]))
            if not stored.number and not field.choices and name not in (TITLE, IMAGE):
                found.append(self._among(stored.column, [word], whole=False))
        return joined("or", (each for each in found if each.text != "false"))


def _key(text: str) -> str:
    return plain(text) or text


def _has(value: str, keys: set[str], whole: bool) -> bool:
    """Whether the value is one of the keys or, unless `whole`, has one as a run of its words."""
    letters = _key(value)
    if whole or not any(key in letters for key in keys):
        return letters in keys
    edges = {0, *accumulate(len(plain(part)) for part in _PARTS(fold(value)))}
    return any(
        _UNSPACED(key) if key in letters and _UNSPACED(key) else letters.startswith(key, at) and at + len(key) in edges
        for key in keys
        for at in edges
    )


def _seen(term: FilterTerm, text: str) -> Sql:
    """By a local date, or by an age: "first_seen<3d" is less than three days ago."""
    operator = term.operator.replace("!", "")
    if age := _AGE(text):
        return Sql(
            f"first_seen {'<' if '>' in operator else '>='} ?", [timestamp(int(age[1]) * _DAYS_IN[age[2].lower()])]
        )
    try:
        day = datetime.strptime(text, "%Y-%m-%d")
        start, end = (each.astimezone(UTC).isoformat(timespec="milliseconds") for each in (day, day + timedelta(1)))
    except (ValueError, OverflowError):
        raise term.mistake("first_seen takes an age such as 12h, 3d or 2w, or a date such as 2025-12-31") from None
    since, until = {"<": ("", start), "<=": ("", end), "=": (start, end), ">=": (start, "~"), ">": (end, "~")}[operator]
    return Sql("first_seen >= ? and first_seen < ?", [since, until])
