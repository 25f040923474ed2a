"""What must hold of one individual.

A SAT solver proposes a model of the clauses. Each neighbour that the model promises (`someValuesFrom`) is then
tried in the same way, and one that cannot exist becomes a new clause. This decides SHI with data ranges.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache
from typing import TypeVar

from learner.graph.reasoner.axioms import Axioms
from learner.graph.reasoner.clauses import Clauses
from learner.graph.reasoner.datatypes import can_hold
from learner.graph.reasoner.expressions import Expression

T = TypeVar("T")
Literals = frozenset[int]


class Prover:
    def __init__(self, axioms: Axioms) -> None:
        from pysat.solvers import Minisat22

        self.clauses = clauses = Clauses(axioms)
        self._functional = axioms.functional
        self._size = len(clauses.variables)
        self._all_false = [-variable for variable in range(1, self._size + 1)]
        self._solver = Minisat22(bootstrap_with=clauses.clauses)
        self._promises = {
            variable: (some.role, frozenset([clauses.literal(some.filler)]))
            for variable, some in clauses.some.items()
            if not some.data
        }
        self._valued = frozenset(variable for variable, some in clauses.some.items() if some.data)
        self._possible: set[Literals] = set()
        self._can_hold = cache(can_hold)
        self.neighbour = cache(self._neighbour)
        self._always: Literals = frozenset()
        self._always = self.consequences(frozenset()) or frozenset()

    def possible(self, literals: Iterable[int]) -> bool:
        return self._model(frozenset(literals)) is not None

    def consequences(self, literals: Literals, also: Iterable[int] = ()) -> Literals | None:
        """The variables that `literals` entail, and those of `also` that they do. None if they contradict."""
        if (model := self._model(literals)) is None:
            return None
        candidates = {literal for literal in model if literal > 0} | model.intersection(also)
        _, forced = self._solver.propagate(assumptions=sorted(literals))
        for candidate in sorted(candidates.difference(literals, forced, self._always)):
            if candidate not in candidates:
                continue
            # A model as unlike the candidates as can be refutes many at once.
            unlike = [-v if v in candidates or v in self.clauses.some else v for v in range(1, self._size + 1)]
            if (other := self._model(literals | {-candidate}, unlike)) is not None:
                candidates &= other
        return frozenset(candidates)

    def across(self, role: str, literals: Literals) -> Literals:
        """What holds of an individual whose `role` leads to one of which `literals` hold."""
        rules = self.clauses.rules(role)
        literals = literals.union(there for cause, there in rules if cause in self._always)
        open_rules = {there for _, there in rules if -there not in literals}
        if not self.possible(literals | open_rules):
            if not self.possible(literals):
                # No such link can exist, as that individual hears from the other end.
                return frozenset()
            open_rules = {there for there in open_rules if self.possible(literals | {there})}
            if not self.possible(literals | open_rules):
                # Each could hold of it, but not all at once: this takes a split into cases.
                assumed = frozenset([self.neighbour(role, literals)])
                return self.consequences(assumed, (-cause for cause, _ in rules)) or frozenset()
        return frozenset(-cause for cause, there in rules if there not in open_rules)

    def conflict(self, literals: Literals) -> list[Expression]:
        """A smallest part of contradictory `literals`, in named classes where they suffice."""
        ordered = sorted(literals, key=lambda literal: (literal in self.clauses.class_variables, literal))
        return [self.clauses.meaning(literal) for literal in _fewest(ordered, self.possible)]

    def exclusive(self, role: str) -> dict[int, Expression]:
        """The promised values, by their variables, that must be the one value of `role`."""
        single = self._functional & self.clauses.roles_above(role)
        promised = ((variable, self.clauses.some[variable]) for variable in self._valued)
        return {variable: some.filler for variable, some in promised if single & self.clauses.roles_above(some.role)}

    def _neighbour(self, role: str, literals: Literals) -> int:
        """A new variable, to assume, which says: `role` leads to an individual of which `literals` hold."""
        variable = self._size + len(self._promises) + 1
        self._promises[variable] = (role, literals)
        return variable

    def _model(self, literals: Literals, preferred: Sequence[int] = ()) -> Literals | None:
        while (model := self._solve(literals, preferred)) is not None:
            if self._promises_kept(literals, model):
                return model
        return None

    def _solve(self, literals: Literals, preferred: Sequence[int] = ()) -> Literals | None:
        # False by default, so that a model promises no more neighbours than it must.
        self._solver.set_phases(preferred or self._all_false)
        if not self._solver.solve(assumptions=sorted(literals)):
            return None
        return frozenset(self._solver.get_model()[: self._size])

    def _promises_kept(self, literals: Literals, model: Literals) -> bool:
        """If not, a clause is learned that rules `model` out. A neighbour met twice closes a cycle, which is fine."""
        seen: set[Literals] = set()
        waiting = [model | literals]
        while waiting:
            here = waiting.pop()
            if lesson := next(self._impossible_values(here), None):
                self._solver.add_clause(lesson)
                return False
            for variable in self._promises.keys() & here:
                role, filler = self._promises[variable]
                causes = {there: cause for cause, there in self.clauses.rules(role) if cause in here}
                wanted = filler.union(causes)
                if wanted in self._possible or wanted in seen:
                    continue
                if (theirs := self._solve(wanted)) is None:
                    core = set(self._solver.get_core() or ()) - filler
                    self._solver.add_clause([-variable, *(-causes[literal] for literal in core)])
                    return False
                seen.add(wanted)
                waiting.append(theirs)
        self._possible |= seen
        return True

    def _impossible_values(self, model: Literals) -> Iterator[list[int]]:
        for variable in self._valued & model:
            some = self.clauses.some[variable]
            ranges = self.clauses.limits(some.role) | self.exclusive(some.role) | {variable: some.filler}
            demands = [(each, ranges[each]) for each in sorted(ranges.keys() & model - {variable})]

            def met(part: list[tuple[int, Expression]], filler: Expression = some.filler) -> bool:
                return self._can_hold((filler, *(data_range for _, data_range in part)))

            if not met(demands):
                yield [-variable, *(-each for each, _ in _fewest(demands, met))]


def _fewest(parts: list[T], possible: Callable[[list[T]], bool]) -> list[T]:
    """Drops, first to last, each part without which the rest is still impossible."""
    for part in list(parts):
        if not possible(rest := [other for other in parts if other != part]):
            parts = rest
    return parts
