from argparse import ArgumentParser, Namespace

from crawler.command import KB, Command
from crawler.terminal import JsonLine, emit

REASONS_SHOWN = 4


class Explain(Command):
    """Show what is found in one ad, and why.

    It lists every candidate of every field, with its frame, its certainty and the features that weighed most.
    """

    usage = 'KB "ad text"'
    arguments = (KB,)

    def add_options(self, parser: ArgumentParser) -> None:
        super().add_options(parser)
        parser.add_argument("text", help="the ad, in quotes")

    def execute(self, options: Namespace) -> None:
        from dataclasses import asdict

        # Not through learner.api, whose imports for pages would be a fifth of the wait.
        from learner.kb.folder import KnowledgeBase

        kb = KnowledgeBase(options.kb)
        kb.require_frames()
        verdicts = sorted(kb.reader.explain(options.text), key=lambda v: (v.outcome != "chosen", -v.certainty))
        lines: list[JsonLine] = []
        for field in kb.fields:
            found = [asdict(v) | {"certainty": round(v.certainty, 3)} for v in verdicts if v.field == field.name]
            lines += found or [{"field": field.name, "outcome": "no frame matched", "reasons": []}]
        emit(lines, _as_rows)


def _as_rows(line: JsonLine) -> list[JsonLine]:
    reasons = ", ".join(f"{feature} {weight:+.1f}" for feature, weight in line["reasons"][:REASONS_SHOWN])
    return [{name: line.get(name) for name in ("field", "value", "outcome", "certainty", "frame")} | {"why": reasons}]
