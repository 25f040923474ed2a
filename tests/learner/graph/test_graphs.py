import json
from dataclasses import replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from rdflib import RDF, RDFS, Graph, Literal, Namespace, URIRef
from rdflib.compare import isomorphic

from learner.core.errors import UserError
from learner.graph.writing import Iri, Resource, write
from learner.inputs.documents import Document
from learner.kb.folder import KnowledgeBase
from learner.ontology import api

LAB, FC, CARS = map(Namespace, ("http://lab.example/terms#", "urn:framecrawl:terms#", "urn:framecrawl:cars#"))
SOURCE = URIRef("http://purl.org/dc/terms/source")
SYNTAXES = {"ttl": "turtle", "nt": "nt", "jsonld": "json-ld"}
ONTOLOGY = """
@prefix : <http://lab.example/terms#> . @prefix owl: <http://www.w3.org/2002/07/owl#> .
@prefix rdfs: <http://www.w3.org/2000/01/rdf-schema#> .
:Person a owl:Class ; owl:disjointWith :Project .
:Project rdfs:subClassOf [ owl:onProperty :sponsor ; owl:allValuesFrom :Donor ] .
:Donor rdfs:subClassOf :Person .
:Staff rdfs:subClassOf :Person,
    [ owl:onProperty :worksOn ; owl:allValuesFrom :Project ], [ owl:onProperty :leads ; owl:allValuesFrom :Project ] .
:Doctoral rdfs:subClassOf :Person, [ owl:onProperty :worksOn ; owl:allValuesFrom :Project ] .
:Visitor rdfs:subClassOf :Person, [ owl:onProperty :hosts ; owl:allValuesFrom :Project ] .
:hosts rdfs:range :Event . :Event owl:disjointWith :Project .
"""
TEAMS = {
    "Tide Maps": ["Ann Berg", "Bo Chen", "Cy Diaz"],
    "Quiet Engines": ["Dee Eze", "Ann Berg"],
    "Paper Bridges": ["Eli Fox"],
    "Salt Batteries": ["Zoë Gill", "Bo Chen", "Hal Ito"],
}
MARKS = {"Person": ["Ann Berg", "Cy Diaz", "Dee Eze"], "Project": ["Tide Maps", "Quiet Engines"]}
PAIRS = {(person, project) for project, people in TEAMS.items() for person in people}
URL = "http://lab.example/projects"
LAYOUTS = {
    "cards": ("{}", "<div class=card><h3>{project}</h3><p class=team>{people}</p></div>"),
    "table": ("<table><tr><th>Name<th>Team</tr>{}</table>", "<tr><td>{project}<td>{people}</tr>"),
    "headings": ("{}", "<h3>{project}</h3><p>About it.</p><p><b>Team</b>: {people}</p>"),
    "people first": ("{}", "<p class=team>{people}</p><h4>{project}</h4><hr>"),
    "definitions": ("<dl>{}</dl>", "<dt>{project}</dt><dd>{people}</dd>"),
    "nested lists": ("<ul>{}</ul>", "<li><b>{project}</b><ul>{items}</ul></li>"),
    "citations": ("<ol>{}</ol>", "<li>{people}. <a href=/p>{project}</a>. <i>Lab notes</i>, 2020.</li>"),
    "lines": ("<ul>{}</ul>", "<li><b>{project}</b><br>{people}<br><i>Lab notes</i></li>"),
    "plain citations": ("<ul>{}</ul>", "<li>{people}. 2020. {project}. In Lab Notes.</li>"),
    "no records": ("<div>{}</div>", "<b>{project}</b><br>{people}<br><i>Lab notes</i><br><br>"),
    "quoted": ("<ul>{}</ul>", "<li>{people}, “{project},” in Lab notes, 2020.</li>"),
}


def page(layout="cards", teams=TEAMS):
    frame, record = LAYOUTS[layout]
    records = (
        record.format(
            project=project,
            people=" and ".join(filter(None, [", ".join(people[:-1]), *people[-1:]])),
            items="".join(f"<li>{person}</li>" for person in people),
        )
        for project, people in teams.items()
    )
    return f"<html><body><nav><a href=/>Home</a></nav><main>{frame.format(''.join(records))}</main></body></html>"


@pytest.fixture
def kb(tmp_path):
    (tmp_path / "lab.ttl").write_text(ONTOLOGY)
    kb = KnowledgeBase(tmp_path / "lab", must_exist=False)
    api.teach(kb, ontology=tmp_path / "lab.ttl")
    return kb


def taught(kb, html):
    api.teach(kb, [Document("marked", html=html, url=URL, instances=MARKS)])
    return kb


def graph_of(kb, *pages, url=URL, **options):
    documents = [Document("page", html=html, url=url) for html in pages]
    return Graph().parse(data="".join(api.graph(kb, documents, **options)), format="turtle")


def pairs(graph, role=FC.relatedTo):
    return {(str(graph.value(s, RDFS.label)), str(graph.value(o, RDFS.label))) for s, o in graph.subject_objects(role)}


def named(graph, name):
    [individual] = graph.subjects(RDFS.label, Literal(name))
    return individual


@pytest.mark.parametrize("layout", LAYOUTS)
def test_a_few_marks_give_every_individual_and_relation(kb, layout):
    graph = graph_of(taught(kb, page(layout)), page(layout))
    assert pairs(graph) == PAIRS
    assert len(set(graph.subjects(RDF.type, LAB.Person))) == 7


@pytest.mark.parametrize("layout", ["cards", "table", "headings", "definitions", "nested lists"])
def test_a_record_without_people_takes_none_from_its_neighbours(kb, layout):
    teams = {"First Idea": [], "Tide Maps": ["Ann Berg", "Bo Chen"], "Next Idea": [], "Old Roads": ["Eli Fox"]}
    found = pairs(graph_of(taught(kb, page(layout)), page(layout, teams)))
    assert found == {("Ann Berg", "Tide Maps"), ("Bo Chen", "Tide Maps"), ("Eli Fox", "Old Roads")}


@pytest.mark.parametrize(
    ("lists", "people"),
    [
        (
            ["Berg, A., Chen, B. K., &amp; Diaz, C.", "Eze, D. and Fox, E."],
            "Berg, A.|Chen, B. K.|Diaz, C.|Eze, D.|Fox, E.",
        ),
        (
            ["Ann Berg (lead), Bo Chen", "Cy Diaz<sup>1</sup>, Dee Eze#, Eli Fox."],
            "Ann Berg|Bo Chen|Cy Diaz|Dee Eze|Eli Fox",
        ),
        (["Ann Berg, Bo Chen", "Diaz, Cy and Eze, Dee"], "Ann Berg|Bo Chen|Diaz, Cy|Eze, Dee"),
        (
            ["Ann Berg", "Bo Chen", "Cy Diaz, Dee Eze", "Eli Fox and Hal Ito"],
            "Ann Berg|Bo Chen|Cy Diaz|Dee Eze|Eli Fox|Hal Ito",
        ),
    ],
)
def test_lists_of_names_as_people_write_them(kb, lists, people):
    html, people = "".join(f"<p class=team>{each}</p>" for each in lists), people.split("|")
    assert api.preview(kb, Document("page", html=html, instances={"Person": people[:2]})) == {"Person": people}


def test_a_title_with_its_own_element_is_never_cut(kb):
    titles = [
        "Maps of the tide",
        "Engines that keep quiet",
        "Version 2. A new start",
        "Why salt? A study",
        "Oil, gas and us",
    ]
    html = "".join(f"<h3>{title}</h3>" for title in titles)
    assert api.preview(kb, Document("page", html=html, instances={"Project": titles[:2]})) == {"Project": titles}


def test_two_lists_on_a_page_share_no_record(kb):
    people, projects = ("".join(f"<li>{name}</li>" for name in names) for names in MARKS.values())
    html = f"<ul class=people>{people}</ul><ol class=projects>{projects}</ol>"
    graph = graph_of(taught(kb, html), html)
    assert (len(set(graph.subjects(RDFS.label))), pairs(graph)) == (5, set())


def test_an_individual_keeps_its_iri_across_pages_and_has_its_source(kb):
    first = graph_of(taught(kb, page()), page())
    second = graph_of(kb, page(teams={"Old Roads": ["ANN  BERG"]}), url=URL + "?page=2")
    assert named(first, "Ann Berg") == named(second, "ANN BERG")
    assert second.value(named(second, "Old Roads"), SOURCE) == URIRef(URL + "?page=2")


@pytest.mark.parametrize(("html", "url"), [(page("table"), URL), (page(), "http://elsewhere.example/")])
def test_a_page_unlike_the_marked_one_gives_nothing_and_says_so(kb, html, url):
    warnings = []
    assert len(graph_of(taught(kb, page()), html, url=url, warn=warnings.append)) == 0
    assert "not like any marked page" in warnings[0]


def test_the_unnamed_role_is_a_hypothesis_and_never_a_fact(kb):
    [question] = api.role_questions(taught(kb, page()))
    # `hosts` fits by its restriction, but its range rules it out.
    assert [(*each.role, each.subject_classes, each.object_classes) for each in question.hypotheses] == [
        ("Person", "worksOn", "Project", ("Doctoral", "Staff"), ()),
        ("Person", "leads", "Project", ("Staff",), ()),
        ("Project", "sponsor", "Person", (), ("Donor",)),
    ]
    assert "Staff worksOn only Project" in question.hypotheses[0].reason
    graph = graph_of(kb, page())
    ann = named(graph, "Ann Berg")
    assert set(graph.objects(ann, RDF.type)) == {LAB.Person}
    assert set(graph.objects(ann, FC.possibleClass)) == {LAB.Doctoral, LAB.Staff}
    assert {graph.value(each, FC.role) for each in graph.objects(ann, FC.hypothesis)} == {
        LAB.worksOn,
        LAB.leads,
        LAB.sponsor,
    }
    assert pairs(graph, LAB.worksOn) == set()


def test_a_settled_role_is_the_direct_triple_and_entails_classes(kb):
    api.settle_role(taught(kb, page()), api.Role("Person", "worksOn", "Project"))
    api.settle_role(kb, api.Role("project", "Sponsor", "lab:Person"))
    graph = graph_of(kb, page())
    assert pairs(graph, LAB.sponsor) == {(project, person) for person, project in PAIRS}
    assert pairs(graph) == pairs(graph, LAB.worksOn) == set()
    assert set(graph.objects(named(graph, "Eli Fox"), RDF.type)) == {LAB.Person, LAB.Donor}
    assert (None, FC.hypothesis, None) not in graph
    api.unsettle_role(kb, "Person", "Project")
    assert pairs(graph_of(kb, page())) == PAIRS


@pytest.mark.parametrize(("role", "cause"), [("hosts", "contradicts"), ("workOn", "did you mean worksOn")])
def test_a_role_that_cannot_be_is_refused(kb, role, cause):
    with pytest.raises(UserError, match=cause):
        api.settle_role(kb, api.Role("Person", role, "Project"))


@pytest.mark.parametrize(
    ("marks", "cause"),
    [
        ({"Persn": ["Ann Berg"]}, "did you mean Person"),
        ({"Person": ["Ann Borg"]}, "not on the page"),
        ({"Person": [1]}, "lists of names"),
    ],
)
def test_a_bad_mark_is_refused_and_changes_nothing(kb, marks, cause):
    taught(kb, page())
    with pytest.raises(UserError, match=cause):
        api.teach(kb, [Document("marked", html=page(), url=URL, instances=marks)])
    assert pairs(graph_of(kb, page())) == PAIRS


@pytest.mark.parametrize("layout", LAYOUTS)
def test_marks_survive_rdfa(kb, layout):
    marked = Document("marked", html=page(layout), url=URL, instances=MARKS | {"Person": ["Ann Berg", "Zoë Gill"]})
    read = api.read_marks(kb, Document("saved.html", html=api.write_marks(kb, marked)))
    assert ({c: sorted(names) for c, names in read.instances.items()}, read.url) == (
        {c: sorted(names) for c, names in marked.instances.items()},
        URL,
    )
    assert api.preview(kb, read) == api.preview(kb, marked)


def test_a_name_that_markup_splits_survives_rdfa(kb):
    marked = Document("marked", html="<p><b>A</b>nn Berg</p>", instances={"Person": ["Ann Berg"]})
    saved = replace(marked, html=api.write_marks(kb, marked), instances={})
    assert api.read_marks(kb, saved).instances == marked.instances


def test_a_saved_page_keeps_its_styles_and_all_its_text(kb):
    html = "<html><style>p { margin: 0 }</style><p>Zoë Gill\x0b, lead</p></html><p>Bo Chen</p>"
    saved = api.write_marks(kb, Document("marked", html=html, instances={"Person": ["Zoë Gill", "Bo Chen"]}))
    assert ("margin" in saved, "<meta" in saved) == (True, False)
    assert api.read_marks(kb, Document("saved", html=saved)).instances == {"Person": ["Zoë Gill", "Bo Chen"]}


def test_rdfa_of_another_tool_is_read_and_the_sites_own_is_not(kb):
    html = f"""<body prefix="l: {LAB}"><a typeof="BreadcrumbList" vocab="https://schema.org/">Home</a>
    <div typeof="l:Project"><p><span typeof="l:Person" property="rdfs:label">Ann Berg</span></p>
    <h3 property="rdfs:label">Tide Maps</h3></div><p vocab="{LAB}"><i typeof="Person">Bo Chen</i></p>"""
    found = api.read_marks(kb, Document("saved", html=html)).instances
    assert found == {"Project": ["Tide Maps"], "Person": ["Ann Berg", "Bo Chen"]}


@given(st.text(st.characters(codec="utf-8")), st.integers() | st.floats(allow_nan=False, allow_infinity=False))
@settings(max_examples=40)
def test_any_text_stays_text_in_each_syntax(text, number):
    node = Resource(
        "urn:x:1", {str(RDFS.label): [text], str(SOURCE): [Iri("http://a.example/a b>")], "urn:x:n": [number]}
    )
    for syntax, name in SYNTAXES.items():
        graph = Graph().parse(data="".join(write([node], syntax, {})), format=name)
        found = {predicate: value.toPython() for _, predicate, value in graph}
        assert type(number)(found.pop(URIRef("urn:x:n"))) == number
        assert found == {RDFS.label: text, SOURCE: "http://a.example/a%20b%3E"}


@pytest.mark.parametrize(
    ("row", "classes"),
    [
        ({"year": 1994}, "ClassicCar"),
        ({"year": 1995}, ""),
        ({"year": 1928}, "VintageCar"),
        ({"year": 1970, "style": "convertible"}, "ClassicConvertible"),
        ({"style": "sedan", "num_doors": 4}, "FamilyCar"),
        ({"style": "sedan"}, ""),
        ({"distance": 45000.5, "distance_unit": "km", "style": "wagon"}, "FamilyCar LowMileageCar"),
        ({"distance": 45000, "distance_unit": "miles"}, ""),
    ],
)
def test_the_shipped_classes_of_cars(shipped, row, classes):
    graph = graph_of(shipped["cars"], tables=[api.StoredRows(list(row), [{"id": "1", **row}])])
    assert set(graph.objects(None, RDF.type)) == {URIRef("https://schema.org/Car"), *map(CARS.term, classes.split())}


def test_a_stored_ad_goes_by_its_title(shipped):
    rows = [{"id": "1", "title": "Kia Rio", "text": "Top offer\nKia Rio"}, {"id": "2", "text": "Seat Leon\nRed"}]
    graph = graph_of(shipped["cars"], tables=[api.StoredRows(["title"], rows)])
    assert set(map(str, graph.objects(None, RDFS.label))) == {"Kia Rio", "Seat Leon"}


def test_from_a_saved_page_to_a_settled_graph_by_command(workspace, kb):
    saved = api.write_marks(kb, Document("marked", html=page(), url=URL, instances=MARKS))
    workspace.run("learn", "team", workspace.write("marked.html", saved), "--ontology", "lab.ttl")
    assert [line["role"] for line in workspace.lines("graph", "team", "--roles")] == ["worksOn", "leads", "sponsor"]
    workspace.run("learn", "team", "--role", "Person", "worksOn", "Project")
    pages = workspace.write("pages.jsonl", [{"url": URL, "html": page()}])
    graphs = [
        Graph().parse(data=workspace.run("graph", "team", pages, "--format", syntax).stdout, format=name)
        for syntax, name in SYNTAXES.items()
    ]
    assert pairs(graphs[0], LAB.worksOn) == PAIRS
    assert all(isomorphic(graphs[0], other) for other in graphs[1:])


def test_the_database_by_command(workspace, serve):
    ads = [
        "1972 Ford Mustang coupe, manual, $21,500",
        "2015 Toyota Camry sedan, 4 door, auto, $9,900",
        "2009 Honda Civic, $4,000",
    ]
    site = serve({"/": "".join(f"<p>{ad}. Call 555 0100 after six.</p><hr>" for ad in ads)})
    workspace.crawl("text_ads", site.url)
    done = workspace.run("graph", "kb/cars", "framecrawl.db", "--format", "jsonld")
    graph = Graph().parse(data=done.stdout, format="json-ld")
    assert (len(json.loads(done.stdout)), done.stderr) == (len(workspace.rows()), "")
    assert [graph.value(car, CARS.price).value for car in graph.subjects(RDF.type, CARS.ClassicCar)] == [21500]
    assert [graph.value(car, CARS.year).value for car in graph.subjects(RDF.type, CARS.FamilyCar)] == [2015]
    assert "no 'realestate' records" in workspace.run("graph", "kb/realestate", "framecrawl.db", status=1).stderr
