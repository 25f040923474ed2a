"""What labelled pages teach."""

import re
from collections import defaultdict
from collections.abc import Iterator

from learner.core.cells import read_cell
from learner.core.errors import UserError
from learner.core.fields import Field
from learner.core.folding import plain
from learner.core.numbers import Value
from learner.inputs.documents import Document
from learner.kb.concepts import learn_concepts
from learner.kb.folder import KnowledgeBase
from learner.kb.migrations import Files
from learner.kb.rejections import dump_rejections
from learner.kb.taught_sites import DETAIL, LISTING, Taught, TaughtSites, dump_sites
from learner.pages.page import Page
from learner.pages.shapes import Shapes, shape_of
from learner.pages.wrappers.induction import Example, induce
from learner.pages.wrappers.profiles import Profile, profile_of
from learner.pages.wrappers.repeated import generalise
from learner.pages.wrappers.slots import Survey
from learner.pages.wrappers.spots import PageText
from learner.pages.wrappers.wrapper import Wrapper, first_value

MAX_EXAMPLES = 40  # Pages of one site. More teach nothing new, and all their trees are held at once.
MAX_WORDS = 4  # In the phrase that shows a typed value, such as "$ 450 per week".
MAX_SPELLINGS = 4


def learn_pages(kb: KnowledgeBase, fields: list[Field], pages: list[Document], notes: list[str]) -> Files:
    """Files for the learned folder, which come back as `kb.model.files`. Things to tell the user go in `notes`."""
    if unlabelled := sum(not (page.labels or page.instances or page.rejected) for page in pages):
        notes.append(f'{unlabelled} pages have no "fields", "records" or "instances", so they teach no wrapper')
    sites = learn_sites(fields, pages, notes)
    return learn_concepts(pages, notes) | dump_rejections(pages) | (dump_sites(sites) if sites else {})


def learn_sites(fields: list[Field], pages: list[Document], notes: list[str]) -> TaughtSites:
    groups: dict[tuple[str, str], list[Document]] = defaultdict(list)
    for page in pages:
        if page.records or page.fields:
            groups[page.site_key, LISTING if page.records else DETAIL].append(page)
    sites: TaughtSites = defaultdict(dict)
    for (site, kind), documents in groups.items():
        for number, alike in enumerate(_by_subject(documents), 1):
            alike = sorted(alike, key=lambda document: not document.wrappers)[:MAX_EXAMPLES]
            texts = [PageText(Page(document.html or "", document.url)) for document in alike]
            taught = (_from_listings if kind == LISTING else _from_details)(fields, alike, texts, notes)
            taught.shape = shape_of(texts[0].page)
            sites[site][kind if number == 1 else f"{kind}-{number}"] = taught
    return dict(sites)


def _by_subject(documents: list[Document]) -> list[list[Document]]:
    """Pages are learned from together, unless they differ in both template and fields, as books and cameras do."""
    shapes, templates = Shapes(), defaultdict[int, list[Document]](list)
    for document in documents:
        templates[shapes.place(Page(document.html or ""))].append(document)
    subjects: dict[frozenset[str], list[Document]] = defaultdict(list)
    for alike in templates.values():
        subjects[frozenset(name for document in alike for labels in document.labels for name in labels)] += alike
    return list(subjects.values())


def _from_details(fields: list[Field], documents: list[Document], texts: list[PageText], notes: list[str]) -> Taught:
    taught, survey = Taught(), Survey(texts)
    for field in fields:
        name, examples = field.name, dict[int, Example]()
        for at, (document, text) in enumerate(zip(documents, texts, strict=True)):
            if name not in document.fields:
                continue
            label = document.fields[name]
            if label is None or label == "":
                examples[at] = Example(text, [])
            elif shown := _shown(field, [label, *document.also.get(name, [])], text):
                examples[at] = Example(text, shown)
            else:
                notes.append(_not_found(document, name, label, text))
        stated = {at: example.values[0] for at, example in examples.items() if example.values}
        wrappers = _pinned(documents, name) or induce(list(examples.values()), name)
        if wrappers:
            taught.wrappers[name] = wrappers
        if stated:
            taught.profiles[name] = profile_of(survey, stated, len(stated) / len(examples))
        for at in stated:
            value = first_value(wrappers, texts[at].page)
            if not value or plain(value[0]) not in map(plain, examples[at].values):
                outcome = f"the wrapper gives {value[0]!r}" if value else "no wrapper finds it"
                notes.append(
                    f"{_where(documents[at])}: {name} {stated[at]!r} is not where the other pages have it; {outcome}"
                )
    return taught


def _from_listings(fields: list[Field], documents: list[Document], texts: list[PageText], notes: list[str]) -> Taught:
    taught = Taught()
    for field in fields:
        name, wrappers, values = field.name, _pinned(documents, field.name), list[str]()
        for document, text in zip(documents, texts, strict=True):
            marks = []
            for label in (label for record in document.records if (label := record.get(name)) not in (None, "")):
                assert label is not None
                if shown := _shown(field, [label], text):
                    marks.append(shown[0])
                else:
                    notes.append(_not_found(document, name, label, text))
            values += marks
            if marks and name not in document.wrappers:
                try:
                    wrappers.append(generalise(text.page, marks, lists=False))
                except UserError as error:
                    notes.append(f"{_where(document)}: {name} {error}")
        if wrappers:
            taught.wrappers[name], taught.profiles[name] = list(dict.fromkeys(wrappers)), Profile(sorted(values))
    return taught


def _pinned(documents: list[Document], name: str) -> list[Wrapper]:
    """Those that the user saved on the review page."""
    try:
        tables = [document.wrappers[name] for document in documents if name in document.wrappers]
        return list(dict.fromkeys(Wrapper(**table).checked() for table in tables))
    except TypeError:
        raise UserError(f'the wrapper of {name} must be an object with "xpath", and perhaps "pattern"') from None


def _shown(field: Field, labels: list[Value], page: PageText) -> list[str]:
    """The texts by which the page states a label: "120k km" for 120000, "Auto" for automatic."""
    texts = [f"{label:.15g}" if isinstance(label, float) else str(label) for label in labels]
    found = [text for text in texts if page.find(text, limit=1) or page.metadata(text)]
    if field.type == "text" or not (typed := read_cell(field, texts[0])):
        return found
    phrases = list(dict.fromkeys(_phrases(field, typed.value, page)))
    return phrases[:MAX_SPELLINGS] or found


def _phrases(field: Field, value: Value, page: PageText) -> Iterator[str]:
    """In each text node, the fewest words that give the value with its currency, period and unit."""
    digits = plain(str(value)).strip("0")[:2] if field.type == "number" and not field.synonyms else ""
    for node, key in zip(page.nodes, page.keys, strict=True):
        if digits not in key:
            continue
        words = [found.span() for found in re.finditer(r"[^\s:|()]+", node.text)]
        if len(words) > 10 * MAX_WORDS:
            continue
        runs = (node.text[start:end] for at, (start, _) in enumerate(words) for _, end in words[at : at + MAX_WORDS])
        units = [unit for run in runs if digits in plain(run) and (unit := read_cell(field, run))]
        if right := [
            unit for unit in units if unit.value == value or plain(str(unit.value)) == plain(str(value)) != ""
        ]:
            yield min(right, key=lambda unit: (-len(unit.measures), len(unit.text))).text.rstrip(",;.")


def _where(document: Document) -> str:
    return document.url or str(document.id)


def _not_found(document: Document, name: str, label: Value, page: PageText) -> str:
    return f"{_where(document)}: {name} {label!r} is not on the page: {page.why_missing(str(label))}"
