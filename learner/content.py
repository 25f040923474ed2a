"""The five ways to find offers, behind one interface."""

from collections.abc import Callable, Iterable, Iterator
from functools import partial
from typing import TypeVar

from learner.core.errors import UserError
from learner.inputs.documents import Document
from learner.inputs.files import Report, refuse
from learner.pages.offers import expos
from learner.pages.offers.lines import Lines
from learner.pages.offers.offer import Offer
from learner.pages.offers.template import learn_template
from learner.pages.page import Page
from learner.pages.sampling import read_by_site

TEMPLATE_SAMPLE, BATCH = 12, 25
T = TypeVar("T")
OfferReader = Callable[[Page], Offer]


def read_offers(
    documents: Iterable[Document], method: str = "template", report: Report = refuse
) -> Iterator[tuple[Document, Offer]]:
    """Each page's offer, in input order. A page that cannot be parsed is reported and left out."""
    if method == "template":
        found = read_by_site(documents, partial(_learn, _template_reader), sample=TEMPLATE_SAMPLE)
    else:
        remover = partial(expos.pattern_remover, _pattern_method(method))
        found = read_by_site(documents, partial(_learn, remover), sample=BATCH, by_template=True)
    for document, offer in found:
        if isinstance(offer, UserError):
            report(f"{document.id}: {offer}")
        else:
            yield document, offer


def _learn(
    learner: Callable[[list[Page]], OfferReader], site: str, pages: list[Page]
) -> Callable[[Page], Offer | UserError]:
    try:
        reader = learner(pages)
    except UserError:
        reader = learner([page for page in pages if not isinstance(_attempt(Lines, page), UserError)])
    return partial(_attempt, reader)


def _attempt(read: Callable[[Page], T], page: Page) -> T | UserError:
    try:
        return read(page)
    except UserError as error:
        return error


def _template_reader(pages: list[Page]) -> OfferReader:
    return learn_template(pages).read


def _pattern_method(name: str) -> expos.Method:
    match name:
        case "rsa":
            return expos.prefiltered(expos.recursive_substrings)
        case "lsa":
            return expos.prefiltered(expos.linear_substrings)
        case "chfr":
            return expos.header_and_footer
        case "gpr":
            # Only this method needs numpy, which is slow to import.
            from learner.pages.offers.genetic import genetic_patterns

            return genetic_patterns
    raise UserError(f"unknown method {name!r}; expected template, rsa, lsa, chfr or gpr")
