"""Apart from its fitter, whose libraries are slow to import."""

from dataclasses import dataclass

from learner.core.numbers import Value


@dataclass
class Labelled:
    """An ad with the right spellings of each labelled field; none where it is not stated."""

    text: str
    answers: dict[str, list[Value]]
    # The answers are a row's cells, which its text may not state at all.
    from_cells: bool = False
