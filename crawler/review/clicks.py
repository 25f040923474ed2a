"""From the user's clicks on a page to wrappers."""

from collections.abc import Mapping, Sequence
from typing import Any

import msgspec

from crawler.review.highlights import CharSpan, overlap
from crawler.review.page_view import PageView
from crawler.review.preview import PreviewRow
from learner.core.errors import UserError
from learner.core.folding import plain
from learner.pages.wrappers.citations import concept_wrappers
from learner.pages.wrappers.induction import Example, induce
from learner.pages.wrappers.repeated import generalise
from learner.pages.wrappers.spots import PageText
from learner.pages.wrappers.wrapper import Wrapper, first_value

MAX_MARKS = 500
MAX_STAND_INS = 6  # Values that were read before, tried as further marks.
GAIN_FOR_A_RIVAL = 4  # Rows that such a mark must mend for each that it gives another value; a few were misread.


class Edit(msgspec.Struct):
    """What the user did for one field or concept. `cleared` takes back all that was taught of it before."""

    marks: list[CharSpan] = []
    rejected: list[CharSpan] = []
    cleared: bool = False


class Marking(msgspec.Struct):
    """All that the user did on a page. With `single`, it shows one ad, so each field has one value."""

    edits: dict[str, Edit]
    single: bool = False


def read_marking(given: Any, names: Sequence[str]) -> Marking:
    try:
        marking = msgspec.convert(given, Marking)
    except msgspec.ValidationError:
        raise UserError("expected edits, each with marks and rejected places") from None
    for name, edit in marking.edits.items():
        if name not in names:
            raise UserError(f"the knowledge base has no field or concept {name!r}")
        if len(edit.marks) + len(edit.rejected) > MAX_MARKS:
            raise UserError(f"{name} has more than {MAX_MARKS} marks; a few are enough")
    return marking


def wrapper_of_one(view: PageView, name: str, edit: Edit, others: Sequence[Example]) -> Wrapper:
    """For one ad's page. It fits the `others` that were marked too, if any wrapper does."""
    text, element = view.match_at(edit.marks[-1])
    own = Example(PageText(view.page), [text], element)
    for examples in ([own, *others], [own]) if others else ([own],):
        for wrapper in induce(examples, name)[:1]:
            values = ((first_value([wrapper], each.page.page), each.values[0]) for each in examples)
            if all(found and plain(found[0]) == plain(wanted) for found, wanted in values):
                return wrapper
    raise UserError(f"nothing on the page singles out {text!r}; mark the whole value")


def wrapper_of_records(view: PageView, name: str, edit: Edit, rows: Sequence[PreviewRow]) -> Wrapper:
    """For a listing. Marks that mend a few of the `rows` leave the others their values; another column replaces all."""
    known = {
        row.extent: span
        for row in rows
        if (span := row.spans.get(name)) and not any(overlap(row.extent, own) for own in edit.marks + edit.rejected)
    }
    numeric = {row.extent for row in rows if name in row.units and not isinstance(row.units[name].value, str)}

    def attempt(marks: list[CharSpan]) -> tuple[Wrapper, list[CharSpan], int]:
        """The wrapper, the known values that it misses, and how many records it gives another."""
        wrapper = _generalised(view, marks, edit.rejected, lists=False)
        spans = view.spans_of(wrapper.matches(view.page))
        firsts = {row.extent: next((span for span in spans if overlap(span, row.extent)), None) for row in rows}
        wanted = known | {extent: mark for mark in edit.marks for extent in firsts if overlap(mark, extent)}
        others = sum(not overlap(first, span) for extent, span in wanted.items() if (first := firsts[extent]))
        # In a few records a second number may stand beside the value, and the whole could not be read.
        buried = [at for at, span in known.items() if at in numeric and _is_inside(span, firsts[at])]
        buried = buried if 2 * len(buried) < len(known) else []
        return wrapper, [span for extent, span in known.items() if not firsts[extent] or extent in buried], others

    marks = edit.marks + _twins(view, edit, [row.extent for row in rows])
    (wrapper, missed, others), tried = attempt(marks), list[CharSpan]()
    for _ in range(MAX_STAND_INS if 2 * others < len(known) else 0):
        if span := next((span for span in missed if span not in tried), None):
            tried.append(span)
            wider = attempt([*marks, span])
            if len(missed) - len(wider[1]) > max(0, GAIN_FOR_A_RIVAL * (wider[2] - others)):
                marks, (wrapper, missed, others) = [*marks, span], wider
    return wrapper


def _is_inside(span: CharSpan, other: CharSpan | None) -> bool:
    return other is not None and span != other and other[0] <= span[0] and span[1] <= other[1]


def _twins(view: PageView, edit: Edit, extents: Sequence[CharSpan]) -> list[CharSpan]:
    """A record has one value. Where a mark stands for all of its record's list, its like in another record is added."""
    spans = view.spans_of(_generalised(view, edit.marks, edit.rejected, lists=False).matches(view.page))
    lists = [[span for span in spans if overlap(span, extent)] for extent in dict.fromkeys(extents)]
    for own in (own for own in lists if len(own) > 1 and sum(span in edit.marks for span in own) == 1):
        place = next(place for place, span in enumerate(own) if span in edit.marks)
        return [other[place] for other in lists if other is not own and len(other) == len(own)][:1]
    return []


def wrapper_of_concept(view: PageView, edit: Edit) -> Wrapper:
    return _generalised(view, edit.marks, edit.rejected, lists=True)


def with_cuts(view: PageView, edits: Mapping[str, Edit], uncut: Mapping[str, Wrapper]) -> dict[str, Wrapper]:
    """The cuts that `learn` makes in citations and lists, unless one brings a rejected value back."""
    texts = {name: [view.match_at(span).text for span in edit.marks] for name, edit in edits.items()}
    return {
        name: wrapper
        for name, wrapper in concept_wrappers(view.page, texts, start=uncut).items()
        if set(edits[name].rejected).isdisjoint(view.spans_of(wrapper.matches(view.page)))
    }


def _generalised(view: PageView, marks: list[CharSpan], rejected: list[CharSpan], *, lists: bool) -> Wrapper:
    return generalise(view.page, list(map(view.match_at, marks)), list(map(view.match_at, rejected)), lists=lists)
