"""Wrappers for an ontology's concepts: learned from marked pages, and applied to pages like them."""

import json
from collections.abc import Iterable
from dataclasses import dataclass

from learner.core.errors import UserError
from learner.core.urls import site_of
from learner.inputs.documents import Document
from learner.kb.migrations import Files
from learner.pages.page import Page
from learner.pages.wrappers.citations import concept_wrappers
from learner.pages.wrappers.relations import related
from learner.pages.wrappers.wrapper import Match, Wrapper

CONCEPTS = "concepts.json"


@dataclass
class ConceptWrappers:
    """What one marked page taught. `related` lists the pairs of concepts that share records on it."""

    url: str
    wrappers: dict[str, Wrapper]
    related: list[list[str]]

    def apply(self, page: Page) -> dict[str, list[Match]]:
        return {concept: wrapper.matches(page) for concept, wrapper in self.wrappers.items()}


def template_of(document: Document) -> ConceptWrappers:
    page = Page(document.html or "", document.url)
    pinned = {
        concept: Wrapper(**table)
        for concept, table in document.wrappers.items()
        if table and concept in document.instances
    }
    marks = {concept: names for concept, names in document.instances.items() if names and concept not in pinned}
    try:
        wrappers = concept_wrappers(page, marks) | pinned
    except UserError as error:
        raise UserError(f"{document.id}: {error}") from None
    template = ConceptWrappers(document.url or "", wrappers, [])
    pairs = {(one.concept, other.concept) for one, other in related(page, template.apply(page))}
    template.related = sorted(map(list, pairs))
    return template


def learn_concepts(pages: Iterable[Document], notes: list[str]) -> Files:
    """The learned file for those of `pages` that have instances."""
    tables = []
    for document in (page for page in pages if any(page.instances.values())):
        try:
            template = template_of(document)
        except UserError as error:
            notes.append(str(error))
            continue
        wrappers = {concept: wrapper.as_table() for concept, wrapper in template.wrappers.items()}
        tables.append({"url": template.url, "wrappers": wrappers, "related": template.related})
    return {CONCEPTS: json.dumps(tables, indent=1, ensure_ascii=False) + "\n"} if tables else {}


def find_instances(templates: list[ConceptWrappers], page: Page) -> dict[str, list[Match]]:
    """By the template nearest in address that finds each of its concepts. One of another site is never used."""
    from rapidfuzz.distance import Prefix

    url = page.url or ""
    results = [
        ((each.url == url, Prefix.similarity(each.url, url), len(found), sum(map(len, found.values()))), found)
        for each in templates
        if site_of(each.url) == site_of(url) or not (site_of(each.url) and site_of(url))
        if all((found := each.apply(page)).values())
    ]
    return max(results, key=lambda result: result[0])[1] if results else {}


def read_templates(files: Files) -> list[ConceptWrappers]:
    try:
        return [
            ConceptWrappers(t["url"], {c: Wrapper(**w).checked() for c, w in t["wrappers"].items()}, t["related"])
            for t in json.loads(files.get(CONCEPTS, "[]"))
        ]
    except (ValueError, KeyError, TypeError) as error:
        raise UserError(f"learned/{CONCEPTS} is damaged ({error}); learn again") from None
