"""Which role joins two related individuals? Nothing entails it, so these are hypotheses, each with its reason."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from learner.graph.ontology import Ontology
from learner.graph.reasoner.expressions import (
    EVERYTHING,
    And,
    Expression,
    Named,
    Only,
    Or,
    Some,
    describe,
    inverse,
    is_inverse,
    members,
)
from learner.graph.reasoner.vocabulary import THING, local_name


class Role(NamedTuple):
    """A role between two concepts, all by name."""

    subject: str
    name: str
    object: str


@dataclass(frozen=True)
class Hypothesis:
    """Under it, each end is in one of its classes. With none, it says nothing new about that end."""

    role: Role
    subject_classes: tuple[str, ...]
    object_classes: tuple[str, ...]
    reason: str


class End(NamedTuple):
    """One of two related individuals: the concept that it was marked as, and the classes that it is known to be in."""

    concept: str
    classes: tuple[str, ...]


class _Restriction(NamedTuple):
    holder: str
    role: str
    filler: str
    axiom: str


class Abducer:
    def __init__(self, ontology: Ontology) -> None:
        self.ontology, self.reasoner = ontology, ontology.reasoner
        self.restrictions = sorted({*self._on_classes(), *self._on_roles()})

    def hypotheses(self, one: End, other: End) -> list[Hypothesis]:
        """Best first: the role that most classes are restricted by, then the one that assumes least."""
        ranked = []
        for subject, target in dict.fromkeys([(one, other), (other, one)]):
            fitting = defaultdict(list)
            for restriction in self.restrictions:
                if self._fits(restriction, subject, target):
                    fitting[restriction.role].append(restriction)
            for role, support in fitting.items():
                hypothesis = self._hypothesis(subject, role, target, support)
                assumed = bool(hypothesis.subject_classes) + bool(hypothesis.object_classes)
                ranked.append(((-len({each.holder for each in support}), assumed, hypothesis.role), hypothesis))
        return [hypothesis for _, hypothesis in sorted(ranked, key=lambda entry: entry[0])]

    def _fits(self, restriction: _Restriction, subject: End, target: End) -> bool:
        holder, role, filler, _ = restriction
        return (
            self._compatible(holder, subject)
            and self._compatible(filler, target)
            and self.reasoner.can_link((*subject.classes, holder), role, (*target.classes, filler))
        )

    def _compatible(self, kind: str, end: End) -> bool:
        return self._known(kind, end) or any(self.reasoner.subsumes(known, kind) for known in end.classes)

    def _known(self, kind: str, end: End) -> bool:
        return kind == THING or any(self.reasoner.subsumes(kind, known) for known in end.classes)

    def _hypothesis(self, subject: End, role: str, target: End, support: Sequence[_Restriction]) -> Hypothesis:
        names = self.ontology.concepts.of
        return Hypothesis(
            Role(names[subject.concept], self.ontology.roles.of[role], names[target.concept]),
            self._assumed({each.holder for each in support}, subject),
            self._assumed({each.filler for each in support}, target),
            f"The ontology says: {'; '.join(dict.fromkeys(each.axiom for each in support))}.",
        )

    def _assumed(self, classes: set[str], end: End) -> tuple[str, ...]:
        if any(self._known(kind, end) for kind in classes):
            return ()
        subsumes = self.reasoner.subsumes
        widest = (kind for kind in classes if not any(subsumes(up, kind) and not subsumes(kind, up) for up in classes))
        return tuple(sorted(self.ontology.concepts.of[kind] for kind in widest))

    def _on_classes(self) -> Iterator[_Restriction]:
        for holder, wider in self.ontology.axioms.inclusions:
            for part in members(wider, And):
                if isinstance(holder, Named) and isinstance(part, Some | Only) and not part.data:
                    axiom = f"{describe(holder)} {describe(part)}"
                    for filler in _classes(part.filler):
                        yield _forwards(holder.iri, part.role, filler, axiom)

    def _on_roles(self) -> Iterator[_Restriction]:
        """A domain and a range together are a restriction too. With one of them, the other end is free."""
        ends: dict[str, list[str]] = defaultdict(list)
        for narrower, wider in self.ontology.axioms.inclusions:
            if isinstance(narrower, Some) and narrower.filler == EVERYTHING and not narrower.data:
                ends[narrower.role] += _classes(wider)
            elif narrower == EVERYTHING and isinstance(wider, Only) and not wider.data:
                ends[inverse(wider.role)] += _classes(wider.filler)
        for role in self.ontology.axioms.object_roles:
            for holder in ends[role] or [THING]:
                for filler in ends[inverse(role)] or [THING]:
                    if (holder, filler) != (THING, THING):
                        axiom = f"{local_name(role)} leads from {local_name(holder)} to {local_name(filler)}"
                        yield _Restriction(holder, role, filler, axiom)


def _forwards(holder: str, role: str, filler: str, axiom: str) -> _Restriction:
    if is_inverse(role):
        return _Restriction(filler, inverse(role), holder, axiom)
    return _Restriction(holder, role, filler, axiom)


def _classes(expression: Expression) -> list[str]:
    if expression == EVERYTHING:
        return [THING]
    return [part.iri for option in members(expression, Or) for part in members(option, And) if isinstance(part, Named)]
