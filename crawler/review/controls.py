"""A filter as form controls. The text is the truth: the controls show those of its terms that they can."""

import re
from collections import Counter
from dataclasses import dataclass, field

from werkzeug.datastructures import MultiDict

from crawler.store.display import IMAGE, TITLE
from crawler.store.filters.conditions import SITE, Finder
from crawler.store.filters.results import Results
from crawler.store.filters.syntax import FilterTerm, quoted

COUNTED = 10_000  # Among more ads, the choices come from the newest, and show no counts.
MAX_CHOICES = 60
ENDS = {"from": (">=", ">"), "to": ("<=", "<")}


@dataclass
class Control:
    """`kind` is number, choice or text. `terms` are by "from", "to" and "is"."""

    name: str
    kind: str
    terms: dict[str, FilterTerm] = field(default_factory=dict)
    # A choice's values with their counts, and those that are ticked.
    options: dict[str, int | None] = field(default_factory=dict)
    chosen: list[str] = field(default_factory=list)
    # The currencies, periods and units to choose from, as they follow a number in a filter.
    suffixes: list[str] = field(default_factory=list)

    def typed(self, place: str) -> str:
        return self._parts(place)[0]

    @property
    def suffix(self) -> str:
        return next(filter(None, (self._parts(end)[1] for end in ENDS)), "")

    def _parts(self, place: str) -> tuple[str, str]:
        text = ", ".join(self.terms[place].values) if place in self.terms else ""
        suffix = next((each for each in self.suffixes if re.fullmatch(rf"[\d.,k]+{re.escape(each)}", text)), "")
        # One list serves both ends, so where they differ, each keeps its own.
        shared = all(term.values[0].endswith(suffix) for term in self.terms.values())
        return (text.removesuffix(suffix), suffix) if shared else (text, "")


def controls_of(finder: Finder, text: str, gone: bool) -> tuple[list[Control], str]:
    """With the terms that no control shows."""
    fields = [kept for kept in finder.table.layout.fields if kept.column not in (TITLE, IMAGE)]
    fields.sort(key=lambda kept: not kept.is_money)
    controls = {kept.name: Control(kept.name, finder.fields[kept.name].type) for kept in fields}
    controls[SITE] = Control(SITE, "choice")
    terms = finder.terms(text)
    rest = [term.text for term in terms if not _takes(controls.get(finder.name_of(term.name) or ""), term)]
    columns = {kept.name: kept.columns for kept in fields} | {SITE: [SITE]}
    wanted = [column for each in columns.values() for column in each]
    newest = Results(finder, text, gone=gone).newest(wanted, COUNTED + 1)
    for name, control in controls.items():
        rows, measures = newest, columns[name][1:]
        if control.terms and (control.kind == "choice" or measures):
            others = " ".join(term.text for term in terms if term not in control.terms.values())
            rows = Results(finder, others, gone=gone).newest(columns[name], COUNTED + 1)
        if control.kind == "choice":
            counts = Counter(row[columns[name][0]] for row in rows if row[columns[name][0]] is not None)
            control.chosen = finder.values_named(control.terms["is"]) if control.terms else []
            for value in [*control.chosen, *(value for value, _ in counts.most_common(MAX_CHOICES))]:
                control.options[value] = counts[value] if len(rows) <= COUNTED else None
        elif measures:
            kinds = finder.table.layout.stored[name].measures
            used = Counter(tuple(row[column] for column in measures) for row in rows)
            suffixes = [_suffix(dict(zip(kinds, names, strict=True))) for names, _ in used.most_common()]
            control.suffixes = list(filter(None, suffixes))
    return [each for each in controls.values() if each.kind != "choice" or each.options], " ".join(rest)


def filter_from(form: MultiDict[str, str]) -> str:
    terms = []
    for key in form:
        place, _, name = key.partition(":")
        values, column = [text.strip() for text in form.getlist(key) if text.strip()], re.sub(r"\W+", "_", name)
        if values and place in ENDS:
            operator = form.get(f"{place}-operator:{name}", "")
            suffix = form.get(f"in:{name}", "") if re.fullmatch(r"(?i)[\d.,' ]+k?", values[0]) else ""
            amount = values[0] + suffix
            amount = amount if re.fullmatch(r"\S*\d,\d{3}[^\s,]*", amount) else quoted(amount)
            terms.append(f"{column}{operator if operator in ENDS[place] else ENDS[place][0]}{amount}")
        elif values and place in ("is", "has"):
            values = values if place == "is" else [text.strip() for text in values[0].split(",") if text.strip()]
            terms.append(f"{column}={','.join(map(quoted, values))}")
    return " ".join([*terms, form.get("rest", "")]).strip()


def _takes(control: Control | None, term: FilterTerm) -> bool:
    if not control or not term.values:
        return False
    if control.kind == "number":
        place = next((end for end in ENDS if term.operator in ENDS[end] and len(term.values) == 1), None)
    else:
        place = "is" if term.operator == "=" else None
    return place is not None and control.terms.setdefault(place, term) is term


def _suffix(measures: dict[str, str | None]) -> str:
    return "".join(f"{'/' * (kind == 'period')}{name}" for kind, name in measures.items() if name)
