"""Compare most specific classes, and the time to find them, with HermiT's on generated individuals.

    .venv/bin/python benchmarks/hermit.py ONTOLOGY --peer PYTHON --individuals 100000

PYTHON belongs to a separate environment with owlready2, which needs Java. Each side is timed from the moment
that it holds the individuals in memory until it has their classes.
"""

import argparse
import json
import os
import random
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from rdflib import OWL, RDF, XSD, Graph, Literal, URIRef

from learner.graph.ontology import Ontology
from learner.graph.reasoner.axioms import Assertions
from learner.graph.reasoner.datatypes import datum_of
from learner.graph.reasoner.reasoner import Reasoner

# Individuals are linked within groups of this size, as people are within a department.
GROUP = 50
LINKS_EACH = 2
PEER = """
import json, os, sys, time, owlready2
owlready2.reasoning.JAVA_MEMORY = 4000
ontology = owlready2.get_ontology("http://compared.invalid/").load(fileobj=open(sys.argv[1], "rb"), format="ntriples")
cpu, wall = sum(os.times()[:4]), time.perf_counter()
owlready2.sync_reasoner_hermit(debug=0)
cpu, wall = sum(os.times()[:4]) - cpu, time.perf_counter() - wall
named = lambda kinds: {k for k in kinds if isinstance(k, owlready2.ThingClass) and k is not owlready2.Thing}
above = {kind: named(kind.ancestors()) for kind in owlready2.default_world.classes()}
classes = {}
for individual in owlready2.default_world.individuals():
    kinds = set().union(*(above[kind] for kind in named(individual.is_a)))
    wider = {up for kind in kinds for up in above[kind] if kind not in above[up]}
    classes[individual.iri] = sorted(kind.iri for kind in kinds - wider)
json.dump({"java": sum(os.times()[2:4]), "cpu": cpu, "wall": wall, "classes": classes}, sys.stdout)
"""


def sample_values(graph: Graph) -> dict[URIRef, list[Literal]]:
    """For each data property, the constants of its restrictions, and the whole numbers next to them."""
    samples: dict[URIRef, set[Literal]] = {}
    for restriction, role in graph.subject_objects(OWL.onProperty):
        for value in graph.cbd(restriction).objects():
            if isinstance(value, Literal) and isinstance(role, URIRef):
                near = [Literal(value.value + step) for step in (-1, 1)] if value.datatype == XSD.integer else []
                samples.setdefault(role, set()).update([value, *near])
    return {role: sorted(values) for role, values in sorted(samples.items())}


def generate(ontology: Ontology, count: int, seed: int) -> list[tuple[str, str, str | Literal]]:
    """Each individual has a hidden class, is told a wider one or none, and gets links and values that suit it."""
    choose, reasoner = random.Random(seed), ontology.reasoner
    classes, values = sorted(ontology.axioms.classes), sample_values(ontology.graph)
    above = {kind: sorted(reasoner.above(kind)) for kind in classes}

    def suited(needs: tuple[str, ...]) -> set[str]:
        return {kind for kind in classes if all(reasoner.above(need) & reasoner.above(kind) for need in needs)}

    roles = []
    for role in sorted(ontology.axioms.object_roles):
        ends = reasoner.classify(Assertions(links=[("from", role, "to")])).classes
        roles.append((role, suited(ends["from"]), suited(ends["to"])))
    triples: list[tuple[str, str, str | Literal]] = []
    for start in range(0, count, GROUP):
        group = {f"http://generated.invalid/i{n}": choose.choice(classes) for n in range(start, count)[:GROUP]}
        for name, kind in group.items():
            triples.append((name, str(RDF.type), str(OWL.NamedIndividual)))
            if choose.random() < 0.9:
                triples.append((name, str(RDF.type), choose.choice(above[kind])))
            triples += [
                (name, str(role), choose.choice(some)) for role, some in values.items() if choose.random() < 0.7
            ]
            own = [(role, targets) for role, subjects, targets in roles if kind in subjects]
            for role, targets in choose.sample(own, min(LINKS_EACH, len(own))):
                if others := [other for other, its in group.items() if its in targets and other != name]:
                    triples.append((name, role, choose.choice(others)))
    return triples


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("ontology", type=Path)
    parser.add_argument("--peer", required=True, metavar="PYTHON")
    parser.add_argument("--individuals", type=int, default=10_000)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--patience", default="300", metavar="SECONDS", help="how long HermiT may take")
    options = parser.parse_args()
    ontology = Ontology.read(options.ontology)
    triples, facts = generate(ontology, options.individuals, options.seed), Assertions()
    for subject, predicate, target in triples:
        if isinstance(target, Literal):
            facts.values.append((subject, predicate, datum_of(target)))
        elif predicate == str(RDF.type):
            facts.types.append((subject, target))
        else:
            facts.links.append((subject, predicate, target))

    cpu, wall = sum(os.times()[:4]), time.perf_counter()
    ours = Reasoner(ontology.axioms).classify(facts)
    cpu, wall = sum(os.times()[:4]) - cpu, time.perf_counter() - wall

    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "all.nt")
        with path.open("w", encoding="utf-8") as file:
            file.write(ontology.graph.serialize(format="nt"))
            file.writelines(f"<{s}> <{p}> {o.n3() if isinstance(o, Literal) else f'<{o}>'} .\n" for s, p, o in triples)
        # `timeout` ends the Java process too.
        done = subprocess.run(["timeout", options.patience, options.peer, "-c", PEER, path], stdout=subprocess.PIPE)
    if done.returncode:
        sys.exit(f"HermiT failed, or took over {options.patience} s; framecrawl took {cpu:.2f} s of CPU")
    theirs = json.loads(done.stdout)
    names = sorted({subject for subject, _, _ in triples})
    differing = [name for name in names if ours.classes.get(name) != tuple(theirs["classes"][name])]
    for name in differing[:10]:
        print(name, "framecrawl:", ours.classes.get(name), "HermiT:", theirs["classes"][name])
    print(f"{len(names)} individuals, {len(facts.links)} links, {len(facts.values)} values")
    print(f"{len(set(ours.classes.values()))} distinct answers; {len(differing)} individuals differ")
    for clock, seconds in (("cpu", cpu), ("wall", wall)):
        print(f"{clock}: framecrawl {seconds:.2f} s, HermiT {theirs[clock]:.2f} s, {theirs[clock] / seconds:.1f}x")
    print(f"of HermiT's CPU time, {theirs['java']:.2f} s is Java's and the rest owlready2's")
    sys.exit(bool(differing))


if __name__ == "__main__":
    main()
