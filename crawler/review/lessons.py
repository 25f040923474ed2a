"""Changes to what pages have taught: a page saved or forgotten, a field renamed or removed."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import TypeVar

from crawler.samples import is_sample
from learner.core.folding import plain
from learner.inputs.documents import Document
from learner.kb.folder import KnowledgeBase
from learner.kb.model import Model
from learner.kb.taught import identity_of
from learner.learn.learning import learn
from learner.pages.page import Page
from learner.pages.wrappers.wrapper import Wrapper, first_value

T = TypeVar("T")


def save_pages(kb: KnowledgeBase, pages: Sequence[Document]) -> list[str]:
    """Each replaces all that it taught before, and one that now teaches nothing is forgotten. Returns notes."""
    kept = [_replacing(page) for page in pages if _teaches(page)]
    if empty := {identity_of(page) for page in pages} - {identity_of(page) for page in kept}:
        kb.drop_taught(empty)
    are_samples = all(is_sample(page.site_key) for page in kept) and all(t.sample for t in kb.taught().values())
    return relearn(kb, kept, are_samples)


def relearn(kb: KnowledgeBase, documents: Sequence[Document] = (), samples: bool = False) -> list[str]:
    """Unlike `learn`, it takes a knowledge base that is left with nothing."""
    if kb.domain.fields or any(each.labels or each.instances for each in (*documents, *kb.taught().values())):
        return learn(kb, documents, samples=samples).notes
    with kb.writing():
        kb.save(kb.domain, kb.taught().values(), Model())
    return []


def rename_in_taught(kb: KnowledgeBase, name: str, new_name: str | None) -> None:
    """With no `new_name`, the field's labels go, since they would bring the field back."""
    changed = [new for old in kb.taught().values() if (new := renamed(old, name, new_name)) != old]
    spent = {identity_of(each) for each in changed if each.html and not _teaches(each)}
    kb.add_taught(_replacing(each) for each in changed)
    kb.drop_taught(spent)
    relearn(kb)


def renamed(document: Document, name: str, new_name: str | None) -> Document:
    def of(table: Mapping[str, T]) -> dict[str, T]:
        return {key: value for old, value in table.items() if (key := new_name if old == name else old)}

    rejected = (each | {"field": new_name or ""} if each["field"] == name else each for each in document.rejected)
    return replace(
        document,
        fields=of(document.fields),
        also=of(document.also),
        records=[labels for labels in map(of, document.records) if labels],
        wrappers=of(document.wrappers),
        rejected=[each for each in rejected if each["field"]],
        marking=document.marking and document.marking | {"edits": of(document.marking.get("edits", {}))},
    )


def yielding(older: Document, name: str, wrapper: Wrapper | None, page: Page) -> Document:
    """Another page of the same template, so changed that it does not overrule what `page` now says of the field."""
    if name not in older.wrappers:
        return older
    own = [match.text for match in Wrapper(**older.wrappers[name]).matches(page)][: None if older.records else 1]
    if wrapper and own in ([], [match.text for match in wrapper.matches(page)][: None if older.records else 1]):
        return older
    there = wrapper and first_value([wrapper], Page(older.html or "", older.url))
    if wrapper and there and plain(there[0]) in older.accepted(name):
        return replace(older, wrappers=older.wrappers | {name: wrapper.as_table()})
    return replace(renamed(older, name, None), rejected=older.rejected)


def _replacing(document: Document) -> Document:
    """A document with wrappers, if only an empty one, replaces the known one. Any other adds to it."""
    return replace(document, wrappers=document.wrappers or {"": {}})


def _teaches(page: Document) -> bool:
    return bool(page.labels or page.instances or page.rejected)
