import owlrl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from rdflib import RDF, URIRef

from learner.core.errors import UserError
from learner.graph.ontology import Ontology
from learner.graph.reasoner.axioms import Assertions, Axioms
from learner.graph.reasoner.expressions import And, Named, Nominal, Not, Only, Or, Some, inverse, is_inverse, negate
from learner.graph.reasoner.reasoner import Reasoner

NS = "http://t.example/#"
HEAD = f"""@prefix : <{NS}> . @prefix owl: <http://www.w3.org/2002/07/owl#> .
@prefix rdfs: <http://www.w3.org/2000/01/rdf-schema#> . @prefix xsd: <http://www.w3.org/2001/XMLSchema#> .
:r a owl:ObjectProperty . :s a owl:ObjectProperty . :n a owl:DatatypeProperty .
"""


def load(text):
    text = text.replace("<=", "rdfs:subClassOf").replace("==", "owl:equivalentClass")
    return Ontology((HEAD + text).encode())


def some(role, filler, kind="someValuesFrom"):
    return f"[ a owl:Restriction ; owl:onProperty {role} ; owl:{kind} {filler} ]"


def only(role, filler):
    return some(role, filler, "allValuesFrom")


def both(*parts):
    return f"[ a owl:Class ; owl:intersectionOf ({' '.join(parts)}) ]"


def either(*parts):
    return f"[ a owl:Class ; owl:unionOf ({' '.join(parts)}) ]"


def valued(datatype, **facets):
    limits = " ".join(f"[ xsd:{facet} {bound} ]" for facet, bound in facets.items())
    return some(":n", f"[ a rdfs:Datatype ; owl:onDatatype xsd:{datatype} ; owl:withRestrictions ({limits}) ]")


AGES = f":Old == {valued('integer', maxExclusive=1990)} . :Oldest == {valued('integer', maxInclusive=1930)} ."
SPLIT = f":A <= {either(':B', ':C')} ."
MOMENT = '"{}-01-01T00:00:00Z"^^xsd:dateTime'

ENTAILED = {
    "subclasses": (":B <= :A . :x a :A, :B .", "B"),
    "equivalents both count": (":A == :B . :x a :A .", "A B"),
    "domain": (":r rdfs:domain :A . :x :r :y .", "A"),
    "range": (":r rdfs:range :A . :y :r :x .", "A"),
    "domain of a data property": (":n rdfs:domain :A . :x :n 1 .", "A"),
    "subproperty": (":s rdfs:subPropertyOf :r . :r rdfs:domain :A . :x :s :y .", "A"),
    "inverse": (":s owl:inverseOf :r . :r rdfs:domain :A . :y :s :x .", "A"),
    "unnamed inverse": (f":A == {some('[ owl:inverseOf :r ]', ':B')} . :y a :B ; :r :x .", "A"),
    "symmetric": (":r a owl:SymmetricProperty ; rdfs:domain :A . :y :r :x .", "A"),
    "transitive": (f":r a owl:TransitiveProperty . :A == {some(':r', ':B')} . :x :r :y . :y :r :z . :z a :B .", "A"),
    "not transitive": (f":A == {some(':r', ':B')} . :x :r :y . :y :r :z . :z a :B .", ""),
    "intersection": (f":C == {both(':A', ':B')} . :x a :A, :B .", "C"),
    "intersection of OWL 1": (":C a owl:Class ; owl:intersectionOf (:A :B) . :x a :A, :B .", "C"),
    "union": (f":C == {either(':A', ':B')} . :D == {both(':C', ':E')} . :x a :A, :E .", "A D"),
    "a union names no member": (f":r rdfs:domain {either(':A', ':B')} . :x :r :y .", ""),
    "what a union's members share": (f":r rdfs:domain {either(':A', ':B')} . :A <= :C . :B <= :C . :x :r :y .", "C"),
    "the member that is left": (SPLIT + ":D owl:disjointWith :B . :x a :A, :D .", "A C D"),
    "a neighbour's cases": (SPLIT + f"{some(':r', ':B')} <= :D . {some(':r', ':C')} <= :D . :x :r :y . :y a :A .", "D"),
    "only": (f":A <= {only(':r', ':B')} . :y a :A ; :r :x .", "B"),
    "only says nothing of its holder": (f":A <= {only(':r', ':B')} . :x :r :y . :y a :B .", ""),
    "an unnamed neighbour": (
        f":A <= {some(':r', ':B')} . :B <= :C . :D == {both(':E', some(':r', ':C'))} . :x a :A, :E .",
        "A D",
    ),
    "an unnamed neighbour answers": (
        f":s owl:inverseOf :r . :A <= {some(':r', ':B')} . :B <= {only(':s', ':C')} . :C <= :A . :x a :A .",
        "A C",
    ),
    "an endless chain": (f":A <= {some(':r', ':A')} . :x a :A .", "A"),
    "hasValue": (f":A == {some(':r', ':v', 'hasValue')} . :x :r :v .", "A"),
    "another value": (f":A == {some(':r', ':v', 'hasValue')} . :x :r :w .", ""),
    "hasValue makes a link": (f":A <= {some(':r', ':x', 'hasValue')} . :r rdfs:range :B . :y a :A .", "B"),
    "hasValue of data": (f":A == {some(':n', '2.50', 'hasValue')} . :x :n 2.5 .", "A"),
    "true is not 1": (f":A == {some(':n', '1', 'hasValue')} . :x :n true .", ""),
    "at least one": (f":A == {some(':r', '1', 'minCardinality')} . :x :r :y .", "A"),
    "under a bound": (AGES + ":x :n 1989 .", "Old"),
    "at an exclusive bound": (AGES + ":x :n 1990 .", ""),
    "one range within another": (AGES + ":x :n 1930 .", "Oldest"),
    "a fraction is no integer": (AGES + ":x :n 1900.5 .", ""),
    "text is no number": (AGES + ':x :n "1900" .', ""),
    "no integer between": (
        f":A == {valued('integer', maxExclusive=5)} . :B == {valued('integer', maxInclusive=4)} . :x a :A .",
        "A B",
    ),
    "decimals between": (
        f":A == {valued('decimal', maxExclusive=5)} . :B == {valued('decimal', maxInclusive=4)} . :x a :B .",
        "B",
    ),
    "length": (f":A == {valued('string', minLength=2)} . :B == {valued('string', length=3)} . :x :n 'abc' .", "B"),
    "pattern": (f":A == {valued('string', pattern=repr('[a-c]+'))} . :x :n 'abc' .", "A"),
    "a pattern takes all the text": (f":A == {valued('string', pattern=repr('[a-c]+'))} . :x :n 'abcd' .", ""),
    "moment": (f":A == {valued('dateTime', maxExclusive=MOMENT.format(2000))} . :x :n {MOMENT.format(1999)} .", "A"),
    "the only value": (f":n a owl:FunctionalProperty . :A == {only(':n', 'xsd:integer')} . :x :n 1 .", "A"),
    "perhaps not the only value": (f":A == {only(':n', 'xsd:integer')} . :x :n 1 .", ""),
}


@pytest.mark.parametrize("case", ENTAILED)
def test_most_specific_classes(case):
    text, wanted = ENTAILED[case]
    ontology = load(text)
    entailed = ontology.reasoner.classify(Assertions())
    assert (ontology.problems(), entailed.inconsistent) == ([], {})
    assert entailed.classes[NS + "x"] == tuple(NS + name for name in wanted.split())


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        (":A owl:disjointWith :B . :x a :A, :B .", "nothing can be A and B"),
        (":A owl:disjointWith :B . :r rdfs:range :B . :x a :A . :y :r :x .", "nothing can be A and B"),
        (":n rdfs:range xsd:integer . :x :n 'many' .", "nothing can be (n some (not integer))"),
        (":n a owl:FunctionalProperty . :x :n 1, 2 .", "it has two values of n"),
    ],
)
def test_an_inconsistent_individual_is_reported_and_spoils_no_other(text, reason):
    entailed = load(text + ":D <= :C . :z a :C, :D .").reasoner.classify(Assertions())
    assert entailed.inconsistent == {NS + "x": reason}
    assert entailed.classes[NS + "z"] == (NS + "D",)


@pytest.mark.parametrize(
    ("text", "problem"),
    [
        (f":A <= {some(':r', '2', 'maxCardinality')} .", "A subClassOf: maxCardinality 2 on r"),
        (":r owl:propertyChainAxiom (:s :s) .", "r propertyChainAxiom"),
        (":r a owl:FunctionalProperty .", "r type: FunctionalProperty"),
        (":x owl:sameAs :y .", "x sameAs"),
        (f":A == {valued('decimal', totalDigits=3)} .", "the facet totalDigits"),
        (":A <= _:loop . _:loop owl:complementOf _:loop .", "over 50 deep"),
        (f":A <= {valued('integer', minExclusive=1, maxExclusive=2)} . :B a owl:Class .", "nothing can be A"),
        (":A <= :B, :C . :B owl:disjointWith :C .", "inconsistent class: nothing can be A"),
        (":A a owl:Class . owl:Thing <= owl:Nothing .", "inconsistent ontology"),
    ],
)
def test_problems_of_the_ontology_are_reported(text, problem):
    [reported] = load(text).problems()
    assert problem in reported


def test_the_tree_is_the_entailed_hierarchy():
    tree = load(AGES + ":Old rdfs:label 'alt'@de, 'old'@en . :Other a owl:Class .").tree()
    assert [(each.label, [child.name for child in each.children]) for each in tree] == [
        ("old", ["Oldest"]),
        ("Other", []),
    ]


XML = """<?xml version="1.0" encoding="{encoding}"?>
<!DOCTYPE rdf:RDF [<!ENTITY owl "http://www.w3.org/2002/07/owl#"> {entities}]>
<rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#" xmlns:owl="&owl;"
    xmlns:rdfs="http://www.w3.org/2000/01/rdf-schema#" xml:base="{base}">
  <owl:Ontology rdf:about=""><owl:imports rdf:resource="{base}more.owl"/></owl:Ontology>
  <owl:Class rdf:ID="Café"><rdfs:comment>{comment}</rdfs:comment></owl:Class>
</rdf:RDF>"""
NESTED = '<!ENTITY e0 "ha">' + "".join(f'<!ENTITY e{n + 1} "{f"&e{n};" * 10}">' for n in range(9))


@pytest.mark.parametrize("encoding", ["UTF-8", "UTF-16", "ISO-8859-1"])
def test_nothing_is_fetched(serve, tmp_path, encoding):
    site, secret = serve({}), tmp_path / "secret.txt"
    secret.write_text("secret")
    entities = f'<!ENTITY far SYSTEM "{site.url}far"> <!ENTITY near SYSTEM "{secret.as_uri()}">'
    xml = XML.format(encoding=encoding, entities=entities, base=site.url, comment="&far;&near;")
    ontology = Ontology(xml.encode(encoding))
    assert [(concept.name, concept.comment) for concept in ontology.tree()] == [("Café", "")]
    assert "more.owl is not fetched" in ontology.problems()[0]
    assert site.requests == []


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b":A a", "not valid Turtle"),
        (b"<?xml version='1.0'?><rdf:RDF>", "not valid RDF/XML"),
        (b"", "defines no class"),
        (XML.format(encoding="UTF-8", entities=NESTED, base=NS, comment="&e9;").encode(), "entities expand"),
        (b"<a> <b> " + b"[ <b> " * 5000, "nested too deeply"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_file_is_refused_by_its_cause(tmp_path, content, cause):
    (tmp_path / "bad.owl").write_bytes(content)
    with pytest.raises(UserError, match=f"bad.owl: .*{cause}"):
        Ontology.read(tmp_path / "bad.owl")


CLASSES, INDIVIDUALS = st.sampled_from("ABCD"), st.sampled_from("wxyz")
ROLES = st.sampled_from(["r", "s", inverse("r")])
EXPRESSIONS = st.recursive(
    st.builds(Named, CLASSES) | st.builds(Nominal, INDIVIDUALS),
    lambda inner: st.one_of(
        inner.map(negate),
        st.builds(And, st.tuples(inner, inner)),
        st.builds(Or, st.tuples(inner, inner)),
        st.builds(Some, ROLES, inner),
        st.builds(Only, ROLES, inner),
    ),
    max_leaves=3,
)
TYPES = st.lists(st.tuples(INDIVIDUALS, CLASSES), min_size=2, max_size=8)
LINKS = st.lists(st.tuples(INDIVIDUALS, st.sampled_from("rs"), INDIVIDUALS), min_size=2, max_size=8)


@given(TYPES, LINKS, st.lists(st.tuples(EXPRESSIONS, EXPRESSIONS), min_size=10, max_size=20))
@settings(max_examples=80)
def test_what_is_entailed_is_true_in_any_world_that_fits(types, links, inclusions):
    def is_true(expression, x):
        match expression:
            case Named(iri):
                return (x, iri) in types
            case Nominal(iri):
                return x == iri
            case Not(atom):
                return not is_true(atom, x)
            case And(parts) | Or(parts):
                return (all if isinstance(expression, And) else any)(is_true(part, x) for part in parts)
        role = expression.role
        near = [y for y in "wxyz" if ((y, inverse(role), x) if is_inverse(role) else (x, role, y)) in links]
        return (any if isinstance(expression, Some) else all)(is_true(expression.filler, y) for y in near)

    kept = [(a, b) for a, b in inclusions if all(is_true(b, x) or not is_true(a, x) for x in "wxyz")]
    entailed = Reasoner(Axioms(set("ABCD"), inclusions=kept)).classify(Assertions(types[::2], links[::2]))
    assert entailed.inconsistent == {}
    assert {(x, kind) for x, kinds in entailed.classes.items() for kind in kinds} <= set(types)


RULES = st.builds(
    str.format,
    st.sampled_from(
        [
            ":{0} <= :{1} .",
            f"{both(':{0}', ':{1}')} <= :{{2}} .",
            f"{some(':{3}', ':{0}')} <= :{{1}} .",
            f":{{0}} <= {only(':{3}', ':{1}')} .",
            ":{3} rdfs:domain :{0} .",
            ":{3} rdfs:range :{0} .",
            ":r owl:inverseOf :s .",
            ":r rdfs:subPropertyOf :s .",
            ":{3} a owl:TransitiveProperty .",
        ]
    ),
    CLASSES,
    CLASSES,
    CLASSES,
    st.sampled_from("rs"),
)


@given(TYPES, LINKS, st.lists(RULES, min_size=3, max_size=6))
@settings(max_examples=25)
def test_it_agrees_with_owlrl_on_owl_rl(types, links, rules):
    facts = [f":{x} a :{kind} ." for x, kind in types[:3]] + [f":{x} :{role} :{y} ." for x, role, y in links]
    ontology = load("\n".join(rules + facts))
    classes = ontology.reasoner.classify(Assertions()).classes
    owlrl.DeductiveClosure(owlrl.OWLRL_Semantics).expand(ontology.graph)
    for x, kinds in classes.items():
        theirs = {str(kind) for kind in ontology.graph.objects(URIRef(x), RDF.type) if kind.startswith(NS)}
        assert {wider for kind in kinds for wider in ontology.reasoner.above(kind)} == theirs
