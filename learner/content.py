"""The five ways to find offers, behind one interface."""

from collections.abc import Iterable, Iterator
from functools import partial

from learner.core.errors import UserError
from learner.inputs.documents import Document
from learner.inputs.files import Report, refuse
from learner.pages.offers import expos
from learner.pages.offers.offer import Offer
from learner.pages.offers.template import learn_template
from learner.pages.page import Page
from learner.pages.sampling import read_by_site

TEMPLATE_SAMPLE, BATCH = 12, 25


def read_offers(
    documents: Iterable[Document], method: str = "template", report: Report = refuse
) -> Iterator[tuple[Document, Offer]]:
    """Each page's offer, in input order. A page that cannot be parsed is reported and left out."""
    if method == "template":
        found = read_by_site(documents, lambda _, pages: learn_template(pages).read, report, sample=TEMPLATE_SAMPLE)
    else:
        remover = partial(expos.pattern_remover, _pattern_method(method))
        found = read_by_site(documents, lambda _, pages: remover(pages), report, sample=BATCH, by_template=True)
    return ((document, offer or Offer(Page(""), [])) for document, offer in found)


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
