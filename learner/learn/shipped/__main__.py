import sys
from pathlib import Path

from learner.core.errors import UserError
from learner.kb.atomic import write_file
from learner.learn.shipped.bases import build_bases
from learner.learn.shipped.corpus import Corpus
from learner.learn.shipped.portals import listing_weights
from learner.learn.shipped.transfer import fit_transfer, searches_by_domain


def rebuild(corpus: Corpus, kb: Path) -> None:
    write_file(kb / "common/weights/transfer.tsv", [fit_transfer(searches_by_domain(corpus)).as_tsv().encode()])
    build_bases(kb, corpus)
    for name, weights in listing_weights(corpus, kb):
        write_file(kb / f"common/weights/{name}.tsv", [weights.as_tsv().encode()])
    write_file(kb / "common/inputs.tsv", [corpus.record().encode()])


if __name__ == "__main__":
    if len(sys.argv) != 3:
        sys.exit("usage: make kb CORPUS=DIR")
    try:
        rebuild(Corpus(Path(sys.argv[1])), Path(sys.argv[2]))
    except UserError as error:
        sys.exit(f"error: {error}")
