"""A page that is being marked: from clicks to wrappers, and from wrappers to a taught example."""

from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import Any

from crawler.review.highlights import CharSpan
from crawler.review.page_view import PageView
from learner.core.errors import UserError
from learner.inputs.documents import Document
from learner.pages.page import Page
from learner.pages.wrappers.citations import concept_wrappers
from learner.pages.wrappers.induction import Example, induce
from learner.pages.wrappers.repeated import generalise
from learner.pages.wrappers.spots import PageText
from learner.pages.wrappers.wrapper import Wrapper

MAX_MARKS = 500


@dataclass
class Edit:
    """What the user did for one field or concept. With no marks, its wrapper is dropped."""

    marks: list[CharSpan]
    rejected: list[CharSpan]


@dataclass
class Outcome:
    wrappers: dict[str, Wrapper] = field(default_factory=dict)
    errors: dict[str, str] = field(default_factory=dict)


def read_edits(given: Any, names: list[str]) -> dict[str, Edit]:
    try:
        edits = {
            name: Edit(*([(int(start), int(end)) for start, end in edit[kind]] for kind in ("marks", "rejected")))
            for name, edit in given["edits"].items()
        }
    except (AttributeError, KeyError, TypeError, ValueError, OverflowError):
        raise UserError("expected edits, each with marks and rejected places") from None
    for name, edit in edits.items():
        if name not in names:
            raise UserError(f"the knowledge base has no field or concept {name!r}")
        if len(edit.marks) + len(edit.rejected) > MAX_MARKS:
            raise UserError(f"{name} has more than {MAX_MARKS} marks; a few are enough")
    return edits


class MarkedPage:
    """`earlier` holds what was saved for the page, or embedded in it."""

    def __init__(self, document: Document, earlier: Document, fields: list[str], concepts: list[str]) -> None:
        self.document, self.fields, self.names = document, fields, [*fields, *concepts]
        self.page = Page(document.html or "", document.url)
        self.view = PageView(self.page)
        self.earlier = earlier
        self.saved = {name: Wrapper(**table) for name, table in earlier.wrappers.items() if name in self.names}
        self._induced: dict[str, tuple[tuple[Edit, bool], Wrapper]] = {}
        unpinned = {name: texts for name, texts in earlier.instances.items() if texts and name not in self.saved}
        # A later crawl of the page may no longer show those names.
        with suppress(UserError):
            self.saved |= concept_wrappers(self.page, {name: unpinned[name] for name in concepts if name in unpinned})

    def outcome(self, edits: dict[str, Edit], single: bool) -> Outcome:
        """With `single`, the page shows one ad, so each field has one value."""
        outcome = Outcome({name: wrapper for name, wrapper in self.saved.items() if name not in edits})
        for name, edit in edits.items():
            try:
                if edit.marks:
                    outcome.wrappers[name] = self._wrapper(name, edit, single)
            except UserError as error:
                outcome.errors[name] = str(error)
        concepts = {name: edits[name] for name in edits if name in outcome.wrappers and name not in self.fields}
        outcome.wrappers |= self._with_cuts(concepts, outcome.wrappers) if concepts else {}
        return outcome

    def spans(self, name: str, wrapper: Wrapper, single: bool) -> list[CharSpan]:
        return self.view.spans_of(wrapper.matches(self.page)[: 1 if single and name in self.fields else None])

    def example(self, outcome: Outcome, single: bool) -> Document:
        """The page, labelled with what its wrappers find, and with those very wrappers pinned."""
        if outcome.errors:
            raise UserError("; ".join(f"{name}: {error}" for name, error in outcome.errors.items()))
        found = {
            name: [match.text for match in wrapper.matches(self.page)] for name, wrapper in outcome.wrappers.items()
        }
        values = {name: texts for name, texts in found.items() if name in self.fields and texts}
        # An empty wrapper takes back the saved one. Labels that never had a wrapper here are left as they were.
        pinned: dict[str, dict[str, str]] = {name: {} for name in self.saved}
        pinned |= {name: wrapper.as_table() for name, wrapper in outcome.wrappers.items()}
        kept = [
            {name: label for name, label in labels.items() if name not in pinned}
            for labels in (self.earlier.fields, *self.earlier.records)
        ]
        records = [labels for labels in kept[1:] if labels]
        if not single:
            records += [{name: text} for name, texts in values.items() for text in texts]
        return replace(
            self.document,
            fields=kept[0] | {name: texts[0] for name, texts in values.items() if single},
            records=records,
            instances={name: texts for name, texts in found.items() if name not in self.fields and texts},
            wrappers=pinned,
        )

    def _with_cuts(self, edits: dict[str, Edit], plain: dict[str, Wrapper]) -> dict[str, Wrapper]:
        """The cuts that `learn` makes in citations and lists, unless one brings a rejected value back."""
        texts = {name: [self.view.match_at(span).text for span in edit.marks] for name, edit in edits.items()}
        return {
            name: wrapper
            for name, wrapper in concept_wrappers(self.page, texts, start=plain).items()
            if set(edits[name].rejected).isdisjoint(self.spans(name, wrapper, single=False))
        }

    def _wrapper(self, name: str, edit: Edit, single: bool) -> Wrapper:
        """A click changes one name, so the others' wrappers are remembered."""
        known = self._induced.get(name)
        if not known or known[0] != (edit, single):
            known = self._induced[name] = (edit, single), self._induce(name, edit, single)
        return known[1]

    def _induce(self, name: str, edit: Edit, single: bool) -> Wrapper:
        marks, rejected = ([self.view.match_at(span) for span in spans] for spans in (edit.marks, edit.rejected))
        if not single or name not in self.fields:
            return generalise(self.page, marks, rejected, lists=name not in self.fields)
        text, element = marks[-1]
        if not (wrappers := induce([Example(PageText(self.page), [text], element)], name)):
            raise UserError(f"nothing on the page singles out {text!r}; mark the whole value")
        return wrappers[0]
