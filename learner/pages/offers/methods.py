"""The five ways to find offers, behind one interface."""

from collections.abc import Callable, Iterable, Iterator
from functools import partial

from learner.documents import Document
from learner.errors import UserError
from learner.pages.dom import Page
from learner.pages.offers import expos
from learner.pages.offers.offer import Offer
from learner.pages.offers.template import learn_template
from learner.pages.sampling import read_by_site

TEMPLATE_SAMPLE, BATCH = 12, 25


def read_offers(documents: Iterable[Document], method: str = "template") -> Iterator[tuple[Document, Offer]]:
    """Each page's offer, in input order."""
    if method == "template":
        return read_by_site(documents, _template_reader, sample=TEMPLATE_SAMPLE)
    remover = partial(expos.pattern_remover, _pattern_method(method))
    return read_by_site(documents, lambda _, batch: remover(batch), sample=BATCH, by_template=True)


def _template_reader(site: str, pages: list[Page]) -> Callable[[Page], Offer]:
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
