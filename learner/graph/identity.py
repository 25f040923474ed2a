"""IRIs that stay the same from run to run."""

from learner.core.folding import plain
from learner.core.hashing import digest
from learner.core.urls import site_of
from learner.graph.reasoner.vocabulary import ROOT

# "C++" and "C#" differ in their signs alone.
_TELLING_SIGNS = "+#"


def individual_iri(url: str | None, concept: str, name: str) -> str:
    """One name on one site is one individual. Namesakes on two sites stay apart."""
    signs = [sign for sign in name if sign in _TELLING_SIGNS]
    return f"{ROOT}individual:{digest(site_of(url or ''), concept, plain(name, 'NFKC'), signs)}"
