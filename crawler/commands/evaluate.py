from argparse import Namespace

from crawler.command import FILES, KB, Command
from crawler.terminal import emit, say


class Evaluate(Command):
    """Measure precision and recall on labelled ads or pages.

    It lists each miss, then the figures by site, by field and in all.
    """

    usage = "KB FILE ..."
    arguments = (KB, FILES)

    def execute(self, options: Namespace) -> None:
        from learner.kb.folder import KnowledgeBase
        from learner.learn.evaluation import evaluate

        result = evaluate(KnowledgeBase(options.kb), self.documents(options.files))
        emit({"miss": m.id, "field": m.field, "wanted": m.wanted, "given": m.given} for m in result.misses)
        groups = {"site": result.by_site, "field": result.by_field, "all": {"all": result.total}}
        emit(
            {"by": by, "name": name, "units": tally.wanted}
            | {figure: round(100 * getattr(tally, figure), 1) for figure in ("precision", "recall", "f1")}
            for by, tallies in groups.items()
            for name, tally in sorted(tallies.items())
        )
        if result.seen:
            say(f"{result.seen} of these were taught to this knowledge base, so the figures flatter it")
