"""Each individual's most specific classes. Individuals of one shape are reasoned about once."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import cache, lru_cache
from itertools import chain

from learner.graph.reasoner.axioms import Assertions, Axioms
from learner.graph.reasoner.datatypes import holds
from learner.graph.reasoner.expressions import Datum, Expression, Named, Nominal, describe, inverse
from learner.graph.reasoner.prover import Literals, Prover
from learner.graph.reasoner.vocabulary import local_name

# A shape is all that is known of an individual: a set of literals, one bit each, as joining ints is quick.
IndividualShape = int
Neighbours = dict[str, list[tuple[str, str]]]
REMEMBERED_VALUES, REMEMBERED_SHAPES = 100_000, 10_000


@dataclass
class Entailed:
    """An inconsistent individual has a reason and no classes."""

    classes: dict[str, tuple[str, ...]] = field(default_factory=dict)
    inconsistent: dict[str, str] = field(default_factory=dict)


class Reasoner:
    def __init__(self, axioms: Axioms) -> None:
        self.axioms, self._prover = axioms, Prover(axioms)
        self._clauses = clauses = self._prover.clauses
        self._nominals = {each.iri: v for each, v in clauses.variables.items() if isinstance(each, Nominal)}
        self._implied_links = [
            (_shape([variable]), some.role, some.filler.iri)
            for variable, some in clauses.some.items()
            if isinstance(some.filler, Nominal)
        ]
        self._closed, self._told = cache(self._close), cache(self._tell)
        self._typed, self._valued = cache(self._type), lru_cache(REMEMBERED_VALUES)(self._value)
        self._ranges, self._specific = cache(self._ranges_of), cache(self._most_specific)
        self._reason = cache(self._explain)
        self.above = cache(self._above)

    def classify(self, given: Assertions) -> Entailed:
        """Reasons about `given` together with the ontology's own individuals."""
        own, entailed = self.axioms.facts, Entailed()
        shapes: dict[str, IndividualShape] = defaultdict(int, {name: _shape([v]) for name, v in self._nominals.items()})
        for individual, kind in chain(own.types, given.types):
            shapes[individual] |= self._typed(kind)
        single: dict[tuple[str, str], Datum] = {}
        for individual, role, value in chain(own.values, given.values):
            shapes[individual] |= self._valued(role, value)
            for limited in self.axioms.functional & self._clauses.roles_above(role):
                if single.setdefault((individual, limited), value) != value:
                    entailed.inconsistent[individual] = f"it has two values of {local_name(limited)}"
        neighbours, inverses = defaultdict(list), cache(inverse)
        for subject, role, target in chain(own.links, given.links):
            neighbours[target].append((role, subject))
            neighbours[subject].append((inverses(role), target))
        self._spread(dict.fromkeys(neighbours, 0) | shapes, neighbours, entailed)
        return entailed

    def subsumes(self, wider: str, narrower: str) -> bool:
        return wider == narrower or wider in self.above(narrower)

    def can_link(self, subject: Iterable[str], role: str, target: Iterable[str]) -> bool:
        """Whether an individual in all classes of `subject` can have, by `role`, one in all those of `target`."""
        return self._prover.possible({*self._variables(subject), self._prover.neighbour(role, self._variables(target))})

    def roles_above(self, role: str) -> frozenset[str]:
        return self._clauses.roles_above(role)

    def empty_classes(self) -> list[str]:
        return [kind for kind in sorted(self.axioms.classes) if not self._prover.possible(self._variables([kind]))]

    def _spread(self, changed: dict[str, IndividualShape], neighbours: Neighbours, entailed: Entailed) -> None:
        """Round by round, each individual whose shape grew tells its neighbours, until none has news."""
        shapes, told, closed = dict(changed), self._told, self._closed
        linked: set[tuple[str, str, str]] = set()
        while changed:
            speakers = {}
            for individual, shape in changed.items():
                if individual in entailed.inconsistent:
                    continue
                if (whole := closed(shape)) is None:
                    entailed.inconsistent[individual] = self._reason(shape)
                    continue
                shapes[individual] = speakers[individual] = whole
                for bit, role, target in self._implied_links:
                    if whole & bit and (individual, role, target) not in linked:
                        linked.add((individual, role, target))
                        neighbours[target].append((role, individual))
                        neighbours[individual].append((inverse(role), target))
                        speakers.setdefault(target, shapes[target])
            changed = {}
            for speaker, shape in speakers.items():
                for role, hearer in neighbours.get(speaker, ()):
                    if (news := told(role, shape)) & ~shapes[hearer]:
                        changed[hearer] = shapes[hearer] = shapes[hearer] | news
        for individual, shape in shapes.items():
            if individual not in entailed.inconsistent:
                entailed.classes[individual] = self._specific(shape)

    def _close(self, shape: IndividualShape) -> IndividualShape | None:
        found = self._prover.consequences(_literals(shape))
        return None if found is None else shape | _shape(found)

    def _tell(self, role: str, shape: IndividualShape) -> IndividualShape:
        return _shape(self._prover.across(role, _literals(shape))) if self._clauses.rules(role) else 0

    def _type(self, kind: str) -> IndividualShape:
        return _shape(self._variables([kind]))

    def _ranges_of(self, role: str) -> list[tuple[IndividualShape, Expression]]:
        ranges = self._clauses.limits(role) | self._prover.exclusive(role)
        return [(_shape([-variable]), data_range) for variable, data_range in ranges.items()]

    def _value(self, role: str, value: Datum) -> IndividualShape:
        """A value refutes each statement that would put it in a range where it is not."""
        return sum(refuted for refuted, data_range in self._ranges(role) if not holds(data_range, value))

    def _variables(self, classes: Iterable[str]) -> Literals:
        return frozenset(filter(None, (self._clauses.variables.get(Named(kind)) for kind in classes)))

    def _classes(self, literals: Iterable[int]) -> Iterator[str]:
        return filter(None, map(self._clauses.class_variables.get, literals))

    def _above(self, kind: str) -> frozenset[str]:
        return frozenset(self._classes(self._prover.consequences(self._variables([kind])) or ()))

    def _most_specific(self, shape: IndividualShape) -> tuple[str, ...]:
        classes = set(self._classes(_literals(shape)))
        wider = {above for kind in classes for above in self.above(kind) if not self.subsumes(kind, above)}
        return tuple(sorted(classes - wider))

    def _explain(self, shape: IndividualShape) -> str:
        parts = [describe(part, nested=True) for part in self._prover.conflict(_literals(shape))]
        return f"nothing can be {' and '.join(parts)}" if parts else "the ontology contradicts itself"


def _shape(literals: Iterable[int]) -> IndividualShape:
    return sum({1 << (2 * abs(literal) + (literal < 0)) for literal in literals})


@lru_cache(REMEMBERED_SHAPES)
def _literals(shape: IndividualShape) -> Literals:
    bits = (place for place, digit in enumerate(reversed(bin(shape))) if digit == "1")
    return frozenset(-(place // 2) if place % 2 else place // 2 for place in bits)
