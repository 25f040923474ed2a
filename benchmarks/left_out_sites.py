"""`extract`, but with list, link and column weights that are fitted for each page without any site of its owner.

python -m benchmarks.left_out_sites CORPUS CACHE extract KB FILE

The first call keeps the corpus's features in the file CACHE, for the later ones.
"""

import pickle
import sys
from functools import cache
from pathlib import Path

from tldextract import TLDExtract

from crawler.terminal import emit
from learner.api import KnowledgeBase, extract, read_documents
from learner.core.weights import Rivals, shared_weights
from learner.kb.atomic import write_file
from learner.learn.shipped.columns import column_choices, fit_columns
from learner.learn.shipped.corpus import Corpus
from learner.learn.shipped.listings import labelled_listings
from learner.learn.shipped.lists import ListChoices, fit_lists, list_choices

_PARTS_OF_HOST = TLDExtract(suffix_list_urls=(), cache_dir=None)


def owner_of(url: str | None) -> str:
    """One for olx.pl and olx.ro."""
    return _PARTS_OF_HOST(url or "").domain


def choices_by_owner(corpus: Corpus) -> list[tuple[str, ListChoices, list[Rivals]]]:
    base = cache(lambda domain: KnowledgeBase(Path("kb", domain), samples=False))
    return [
        (owner_of(each.page.url), list_choices(each), list(column_choices(each, base(each.domain))))
        for each in labelled_listings(corpus, "weights")
    ]


def main(corpus: Corpus, kept: Path, kb: KnowledgeBase, files: list[str]) -> None:
    if not kept.exists():
        write_file(kept, [pickle.dumps(choices_by_owner(corpus))])
    choices = pickle.loads(kept.read_bytes())
    for document in read_documents(files):
        others = [each for each in choices if each[0] != owner_of(document.url)]
        of_lists, of_links = fit_lists([lists for _, lists, _ in others])
        of_columns = fit_columns([rivals for *_, own in others for rivals in own])
        for name, weights in {"lists": of_lists, "links": of_links, "columns": of_columns}.items():
            shared_weights(name).update(weights)
        emit(record.as_line(kb.fields) for record in extract(kb, [document]))


if __name__ == "__main__":
    main(Corpus(Path(sys.argv[1])), Path(sys.argv[2]), KnowledgeBase(sys.argv[4]), sys.argv[5:])
