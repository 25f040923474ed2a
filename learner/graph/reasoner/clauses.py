"""Axioms as propositional clauses about one individual, and as rules that reach its neighbours."""

from collections import defaultdict
from functools import cache

from learner.graph.reasoner.axioms import Axioms
from learner.graph.reasoner.expressions import (
    And,
    Expression,
    Named,
    Nominal,
    Not,
    Only,
    Or,
    Some,
    inverse,
    members,
    negate,
)


class Clauses:
    """A variable stands for an expression, and implies it. A literal is a variable's number, or its negative."""

    def __init__(self, axioms: Axioms) -> None:
        self.clauses: list[list[int]] = []
        self.variables: dict[Expression, int] = {}
        self.meanings: dict[int, Expression] = {}
        self._transitive, self._wider = axioms.transitive, defaultdict(set)
        for narrower, wider in axioms.role_inclusions:
            self._wider[narrower].add(wider)
        self.roles_above, self.rules = cache(self._roles_above), cache(self._rules)
        self.class_variables = {self.literal(Named(iri)): iri for iri in sorted(axioms.classes)}
        for sub, sup in axioms.inclusions:
            self.clauses.append([self.literal(part) for part in members(Or((negate(sub), sup)), Or)])
        for individual, kind in axioms.facts.types:
            if nominal := self.variables.get(Nominal(individual)):
                self.clauses.append([-nominal, self.literal(Named(kind))])
        for variable, only in self._universals().items():
            for role in sorted(self._transitive):
                if only.role in self.roles_above(role):
                    self.clauses.append([-variable, self.literal(Only(role, only.filler))])
        self._only = self._universals()
        self.some = {variable: each for variable, each in self.meanings.items() if isinstance(each, Some)}
        self._only_data = {v: each for v, each in self.meanings.items() if isinstance(each, Only) and each.data}

    def literal(self, expression: Expression) -> int:
        if isinstance(expression, Not):
            return -self.literal(expression.atom)
        if expression in self.variables:
            return self.variables[expression]
        variable = self.variables[expression] = len(self.variables) + 1
        self.meanings[variable] = expression
        match expression:
            case And(parts):
                self.clauses.extend([[-variable, self.literal(part)] for part in parts])
            case Or(parts):
                self.clauses.append([-variable, *map(self.literal, parts)])
            case Some(_, filler, False) | Only(_, filler, False):
                self.literal(filler)
        return variable

    def meaning(self, literal: int) -> Expression:
        return self.meanings[literal] if literal > 0 else negate(self.meanings[-literal])

    def limits(self, role: str) -> dict[int, Expression]:
        """The data ranges that the values of `role` must fall in, by the variable that says so."""
        above = self.roles_above(role)
        return {variable: only.filler for variable, only in self._only_data.items() if only.role in above}

    def _universals(self) -> dict[int, Only]:
        return {variable: each for variable, each in self.meanings.items() if isinstance(each, Only) and not each.data}

    def _roles_above(self, role: str) -> frozenset[str]:
        found, waiting = {role}, [role]
        while waiting:
            new = self._wider[waiting.pop()] - found
            found |= new
            waiting += new
        return frozenset(found)

    def _rules(self, role: str) -> list[tuple[int, int]]:
        """Pairs of literals: where the first holds, the second holds of each neighbour by `role`."""
        return self._forward(role) + [(-there, -here) for here, there in self._forward(inverse(role))]

    def _forward(self, role: str) -> list[tuple[int, int]]:
        reaching = [(variable, only) for variable, only in self._only.items() if only.role in self.roles_above(role)]
        passed_on = [(variable, variable) for variable, only in reaching if only.role in self._transitive]
        return [(variable, self.literal(only.filler)) for variable, only in reaching] + passed_on
