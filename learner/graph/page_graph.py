"""The graph of the instances that wrappers find on pages."""

from collections.abc import Iterable, Iterator
from functools import cache

from learner.core.hashing import digest
from learner.graph.abduction import Abducer, End, Hypothesis
from learner.graph.identity import individual_iri
from learner.graph.ontology import Ontology
from learner.graph.rdfa import extract
from learner.graph.reasoner.axioms import Assertions
from learner.graph.reasoner.vocabulary import LABEL, RELATED_TO, ROOT, SOURCE, TERMS, TYPE
from learner.graph.refinement import Warn, refine
from learner.graph.roles import SettledRoles
from learner.graph.writing import Iri, Resource, Term, source_term
from learner.inputs.documents import Document
from learner.kb.concepts import ConceptWrappers, find_instances
from learner.pages.page import Page
from learner.pages.wrappers.relations import Instance, related


class PageGraph:
    def __init__(self, ontology: Ontology, templates: list[ConceptWrappers], settled: SettledRoles, warn: Warn) -> None:
        self.ontology, self.templates, self.settled, self.warn = ontology, templates, settled, warn
        self._concept = cache(ontology.concepts.iri)
        self._nodes: dict[str, Resource] = {}
        self._concept_of: dict[str, str] = {}
        # Dictionaries serve as sets that keep their order, so that the output does too.
        self._statements: dict[tuple[str, str, Term], None] = {}
        self._links: dict[tuple[str, str, str], None] = {}

    def add(self, document: Document) -> None:
        document = extract(self.ontology, document)
        page = Page(document.html or "", document.url)
        found = find_instances(self.templates, page) if document.html else {}
        if not found:
            self.warn(f"{document.id}: not like any marked page, so nothing is taken from it")
        iris = {}
        for instance in dict.fromkeys(Instance(concept, each.text) for concept in found for each in found[concept]):
            kind = self._concept(instance.concept)
            iri = iris[instance] = individual_iri(document.url, kind, instance.name)
            self._nodes.setdefault(iri, Resource(iri, {TYPE: [Iri(kind)], LABEL: [instance.name]}))
            self._concept_of[iri] = kind
            self._state(iri, SOURCE, source_term(document.url or str(document.id)))
        for one, other in related(page, found):
            self._link(iris[one], iris[other])

    def nodes(self) -> Iterator[Resource]:
        """The individuals, refined, and then the hypotheses about them."""
        facts = Assertions(list(self._concept_of.items()), [link for link in self._links if link[1] != RELATED_TO])
        classes = refine(self.ontology, self._nodes, facts, self.warn)
        abducer, hypotheses = Abducer(self.ontology), dict[str, Resource]()

        @cache
        def guesses(one: End, role: str, other: End) -> list[tuple[int, str, Iri]]:
            """What to say of each end, 0 or 1."""
            said = []
            ranked = abducer.hypotheses(one, other)
            if role != RELATED_TO:
                settled = self.settled[self._ends(one.concept, other.concept)]
                ranked = [
                    each for each in ranked if each.role == settled and each.subject_classes + each.object_classes
                ]
            for rank, hypothesis in enumerate(ranked, 1):
                node = self._hypothesis_node(hypothesis, rank)
                hypotheses[node.iri] = node
                said += [(end, "hypothesis", Iri(node.iri)) for end in (0, 1)]
            for best in ranked[:1]:
                subject = int(self._concept(best.role.subject) != one.concept)
                for end, names in ((subject, best.subject_classes), (1 - subject, best.object_classes)):
                    said += [(end, "possibleClass", Iri(self._concept(name))) for name in names]
            return said

        guessed = set()
        for subject, role, target in self._links:
            if subject in classes and target in classes:
                one, other = (End(self._concept_of[iri], classes[iri]) for iri in (subject, target))
                for end, iri in enumerate((subject, target)):
                    if (key := (iri, one, role, other)) not in guessed:
                        guessed.add(key)
                        for _, term, value in (guess for guess in guesses(one, role, other) if guess[0] == end):
                            self._state(iri, TERMS + term, value)
        yield from self._nodes.values()
        yield from hypotheses.values()

    def _link(self, one: str, other: str) -> None:
        role = RELATED_TO
        if settled := self.settled.get(self._ends(self._concept_of[one], self._concept_of[other])):
            role = self.ontology.roles.iri(settled.name)
            if self._concept(settled.subject) != self._concept_of[one]:
                one, other = other, one
        self._links[one, role, other] = None
        self._state(one, role, Iri(other))

    def _ends(self, *concepts: str) -> frozenset[str]:
        return frozenset(self.ontology.concepts.of[concept] for concept in concepts)

    def _state(self, iri: str, predicate: str, term: Term) -> None:
        if (iri, predicate, term) not in self._statements:
            self._statements[iri, predicate, term] = None
            self._nodes[iri].properties.setdefault(predicate, []).append(term)

    def _hypothesis_node(self, hypothesis: Hypothesis, rank: int) -> Resource:
        def concepts(names: Iterable[str]) -> list[Term]:
            return [Iri(self._concept(name)) for name in names]

        role = hypothesis.role
        return Resource(
            f"{ROOT}hypothesis:{digest(role, hypothesis.subject_classes, hypothesis.object_classes, rank)}",
            {
                TYPE: [Iri(TERMS + "Hypothesis")],
                TERMS + "rank": [rank],
                TERMS + "subjectConcept": concepts([role.subject]),
                TERMS + "role": [Iri(self.ontology.roles.iri(role.name))],
                TERMS + "objectConcept": concepts([role.object]),
                TERMS + "subjectIsOneOf": concepts(hypothesis.subject_classes),
                TERMS + "objectIsOneOf": concepts(hypothesis.object_classes),
                TERMS + "reason": [hypothesis.reason],
            },
        )
