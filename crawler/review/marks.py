"""A page that is being marked: what it opens with, and the lesson that the user's edits make of it."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field, replace

import msgspec

from crawler.review import clicks
from crawler.review.clicks import Edit, Marking
from crawler.review.highlights import CharSpan, overlap
from crawler.review.lessons import yielding
from crawler.review.page_view import PageView
from crawler.review.preview import Preview, PreviewRow, preview, with_pages
from crawler.store.database import Table, timestamp
from learner.core.errors import UserError
from learner.inputs.documents import Document
from learner.kb.folder import KnowledgeBase
from learner.kb.rejections import Rejection, rejections_of
from learner.kb.taught import identity_of, merged
from learner.pages.page import Page
from learner.pages.shapes import ALIKE, likeness, shape_of
from learner.pages.wrappers.citations import concept_wrappers
from learner.pages.wrappers.induction import Example
from learner.pages.wrappers.spots import PageText
from learner.pages.wrappers.wrapper import Wrapper
from learner.read.rejected import by_record

MAX_OTHERS = 4  # Marked pages that a new wrapper is fitted to.
_OUTSIDE = "The marks lie outside the list that is read here. If the page shows one ad, tick that box."


@dataclass
class Outcome:
    """`example` is the page as it would be taught, and `others` are the site's pages that change with it."""

    example: Document
    preview: Preview
    wrappers: dict[str, Wrapper]
    others: list[Document] = field(default_factory=list)
    errors: dict[str, str] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)


class MarkedPage:
    """`earlier` holds what was saved for the page, or embedded in it. It may be of an older copy."""

    def __init__(self, kb: KnowledgeBase, document: Document, earlier: Document, concepts: list[str]) -> None:
        self.kb, self.document, self.earlier, self.concepts = kb, document, earlier, concepts
        self.fields = [each.name for each in kb.fields]
        self.names = [*self.fields, *concepts]
        self.page = Page(document.html or "", document.url)
        self.view = PageView(self.page)
        of_site = (each for each in kb.taught().values() if each.html and each.site_key == document.site_key)
        self._of_site = [each for each in of_site if identity_of(each) != identity_of(document)]
        shape = shape_of(self.page)
        self.alike = [each for each in self._of_site if likeness(shape, shape_of(Page(each.html or ""))) >= ALIKE]
        self._clicked: dict[str, Edit] = {}
        if earlier.marking and earlier.html == document.html:
            edits = msgspec.convert(earlier.marking, Marking).edits
            self._clicked = {name: edit for name, edit in edits.items() if name in self.names}
        self._saved = self._saved_wrappers()
        self._induced: dict[str, tuple[tuple[Edit, bool], Wrapper]] = {}
        self._unedited: dict[bool, list[PreviewRow]] = {}

    def opening(self, table: Table | None, single: bool) -> Marking:
        """The edits that were saved, with whatever the site's pages reject in these records."""
        edits = {name: Edit(edit.marks, edit.rejected[:]) for name, edit in self._clicked.items()}
        rows = self._unedited_rows(table, single)
        rejections = [each for page in (self.earlier, *self._of_site) for each in rejections_of(page)]
        for row, own in zip(rows, by_record(rejections, [(row.link, row.text) for row in rows]), strict=True):
            for each in (each for each in own if each.field in self.fields):
                known = edits.setdefault(each.field, Edit()).rejected
                if not any(overlap(span, row.extent) for span in known):
                    known += filter(None, [self.view.find(each.words, row.extent)])
        return Marking(edits, single)

    def outcome(self, table: Table | None, marking: Marking) -> Outcome:
        wrappers, errors = self._wrappers(table, marking)
        inside, outside = self._by_place(table, marking)
        notes = [_OUTSIDE] if outside and not inside else []
        for name in outside if inside else ():  # It would turn a menu's entries into ads.
            errors[name] = "its marks lie outside the list that the other marks are in; undo them"
            wrappers.pop(name, None)
        example, others = self._example(wrappers, marking), self._of_site
        for name in (name for name, edit in marking.edits.items() if name in self.fields and name not in errors):
            if marking.edits[name].cleared or (marking.edits[name].marks and name in wrappers):
                others, overruled = self._yielded(others, name, wrappers.get(name), marking.single)
                notes += [f"{name}: this replaces what was marked on {page.url or page.id}." for page in overruled]
        shown = self._preview(table, example, others, marking.single)
        example, others = self._with_rejections(example, others, marking, shown.rows)
        if example.rejected:
            shown = self._preview(table, example, others, marking.single, rejections=True)
        for name in shown.selected:
            if marking.edits.get(name, Edit()).marks:
                errors[name] = (
                    f"a selector in {self.kb.path}/domain.toml reads it on this site, and goes before any mark; "
                    "remove the selector, or clear these marks"
                )
        notes += self._losses(table, marking, shown.rows)
        changed = [new for new, old in zip(others, self._of_site, strict=True) if new != old]
        return Outcome(example, shown, wrappers, changed, errors, notes + shown.notes)

    def spans(self, wrapper: Wrapper) -> list[CharSpan]:
        return self.view.spans_of(wrapper.matches(self.page))

    def _by_place(self, table: Table | None, marking: Marking) -> tuple[set[str], set[str]]:
        """The fields with a mark in the list that is read, and those whose marks all lie outside it."""
        marks = {name: edit.marks for name, edit in marking.edits.items() if name in self.fields and edit.marks}
        if not (extents := [row.extent for row in self._unedited_rows(table, marking.single)] if marks else []):
            return set(), set()
        listed = min(start for start, _ in extents), max(end for _, end in extents)
        inside = {name for name, spans in marks.items() if any(overlap(span, listed) for span in spans)}
        return inside, marks.keys() - inside

    def _losses(self, table: Table | None, marking: Marking, rows: list[PreviewRow]) -> Iterator[str]:
        """A marked field is its wrapper's alone, also in the records where that finds nothing."""
        for name, edit in ((name, edit) for name, edit in marking.edits.items() if edit.marks):
            had = {row.extent for row in self._unedited_rows(table, marking.single) if name in row.spans}
            empty = had - {row.extent for row in rows if name in row.units}
            if lost := sum(not any(overlap(span, extent) for span in edit.rejected) for extent in empty):
                yield f"{name}: with these marks, {lost} of the rows lose the value that was read before."

    def _saved_wrappers(self) -> dict[str, Wrapper]:
        """A redesign leaves behind those that now find nothing."""
        tables = {name: table for name, table in self.earlier.wrappers.items() if table and name in self.names}
        saved = {
            name: each for name, table in tables.items() if (each := Wrapper(**table).checked()).matches(self.page)
        }
        unpinned = {n: texts for n, texts in self.earlier.instances.items() if texts and n not in tables}
        with suppress(UserError):  # A later crawl of the page may no longer show those names.
            saved |= concept_wrappers(self.page, {name: unpinned[name] for name in self.concepts if name in unpinned})
        return saved

    @property
    def _inherited(self) -> dict[str, Wrapper]:
        """The saved wrappers that no marks on this copy of the page account for."""
        return {name: each for name, each in self._saved.items() if not self._clicked.get(name, Edit()).marks}

    def _wrappers(self, table: Table | None, marking: Marking) -> tuple[dict[str, Wrapper], dict[str, str]]:
        wrappers, errors, uncut = self._inherited, {}, dict[str, Edit]()
        for name, edit in marking.edits.items():
            inherited = wrappers.pop(name, None) if edit.cleared else wrappers.get(name)
            is_as_saved = edit == self._clicked.get(name) and marking.single == self.earlier.marking.get("single")
            if is_as_saved and name in self._saved:
                wrappers[name] = self._saved[name]
                continue
            if name in self.concepts and inherited and not edit.cleared:
                # A wrapper is refined, not replaced: its first and last matches stand in for the old marks.
                kept = [span for span in self.spans(inherited) if span not in edit.rejected]
                edit = Edit([*dict.fromkeys([*kept[:1], *kept[-1:], *edit.marks])], edit.rejected)
                del wrappers[name]
            try:
                if edit.marks:
                    wrappers[name] = self._wrapper(table, name, edit, marking.single)
                    uncut |= {name: edit} if name in self.concepts else {}
            except UserError as error:
                errors[name] = str(error)
        return wrappers | (clicks.with_cuts(self.view, uncut, wrappers) if uncut else {}), errors

    def _wrapper(self, table: Table | None, name: str, edit: Edit, single: bool) -> Wrapper:
        """A click changes one name, so the others' wrappers are remembered."""
        if (known := self._induced.get(name)) and known[0] == (edit, single):
            return known[1]
        if name in self.concepts:
            wrapper = clicks.wrapper_of_concept(self.view, edit)
        elif single:
            labelled = [each for each in self.alike if each.fields.get(name) and not edit.cleared][:MAX_OTHERS]
            others = [Example(PageText(Page(each.html or "")), [str(each.fields[name])]) for each in labelled]
            wrapper = clicks.wrapper_of_one(self.view, name, edit, others)
        else:
            rows = [] if edit.cleared else self._unedited_rows(table, single)
            wrapper = clicks.wrapper_of_records(self.view, name, edit, rows)
        self._induced[name] = (edit, single), wrapper
        return wrapper

    def _unedited_rows(self, table: Table | None, single: bool) -> list[PreviewRow]:
        if single not in self._unedited:
            example = self._example(self._inherited, Marking({}, single))
            self._unedited[single] = self._preview(table, example, self._of_site, single).rows
        return self._unedited[single]

    def _example(self, wrappers: dict[str, Wrapper], marking: Marking) -> Document:
        """The page, labelled with what its wrappers find, and with those very wrappers pinned."""
        found = {name: [match.text for match in wrapper.matches(self.page)] for name, wrapper in wrappers.items()}
        values = {name: texts for name, texts in found.items() if name in self.fields and texts}
        # Labels that never had a wrapper here are left as they were, unless they are cleared.
        replaced = {*self.earlier.wrappers, *wrappers, *(name for name, edit in marking.edits.items() if edit.cleared)}
        kept = [
            {name: label for name, label in labels.items() if name not in replaced}
            for labels in (self.earlier.fields, *self.earlier.records)
        ]
        records = [labels for labels in kept[1:] if labels]
        records += [{name: text} for name, texts in values.items() for text in texts]
        edits = {name: Edit(edit.marks, edit.rejected) for name, edit in marking.edits.items()}
        return replace(
            self.document,
            fields=kept[0] | {name: texts[0] for name, texts in values.items()} if marking.single else {},
            records=[] if marking.single else records,
            instances={name: texts for name, texts in found.items() if name in self.concepts and texts},
            wrappers={name: wrapper.as_table() for name, wrapper in wrappers.items()},
            rejected=[],
            marking=msgspec.to_builtins(Marking(edits, marking.single)) | {"at": timestamp()},
        )

    def _yielded(
        self, pages: list[Document], name: str, wrapper: Wrapper | None, single: bool
    ) -> tuple[list[Document], list[Document]]:
        """The site's pages without what would overrule this one, and those of them that lost their marks."""
        rivals = {identity_of(each) for each in self.alike if bool(each.records) != single}
        after = [yielding(each, name, wrapper, self.page) if identity_of(each) in rivals else each for each in pages]
        return after, [new for new, old in zip(after, pages, strict=True) if name in old.wrappers.keys() - new.wrappers]

    def _with_rejections(
        self, example: Document, others: list[Document], marking: Marking, rows: list[PreviewRow]
    ) -> tuple[Document, list[Document]]:
        """This page has the last word on its records. A record with a value in another place keeps that."""
        fresh = [
            Rejection.of(name, self.view.match_at(span).text, row.link, row.text)
            for name, edit in marking.edits.items()
            for span in edit.rejected
            for row in rows
            if name in self.fields and overlap(span, row.extent) and overlap(span, row.spans.get(name, span))
        ]

        def elsewhere(page: Document) -> list[Rejection]:
            known = rejections_of(page)
            here = {each for own in by_record(known, [(row.link, row.text) for row in rows]) for each in own}
            return [each for each in known if each not in here]

        example = replace(example, rejected=msgspec.to_builtins([*elsewhere(self.earlier), *fresh]))
        return example, [replace(each, rejected=msgspec.to_builtins(elsewhere(each))) for each in others]

    def _preview(
        self, table: Table | None, example: Document, others: list[Document], single: bool, *, rejections: bool = False
    ) -> Preview:
        if not self.fields:
            return Preview([], set(), [])
        taught = merged(each if rejections else replace(each, rejected=[]) for each in (*others, example))
        trial = with_pages(self.kb, self.document.site_key, [taught[identity] for identity in sorted(taught)])
        return preview(trial, table, self.view, single)
