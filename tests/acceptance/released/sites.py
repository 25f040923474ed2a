"""The sites that release 0.1.0 crawled to write `format-1.tar.xz`. Do not edit them: the fixture is frozen.

The archive is the workspace that its `init` laid out, less two knowledge bases, after these steps:
`learn` of `LAMP_EXAMPLES` and of `TEAM_PAGE` with `ONTOLOGY`, a settled role, two nights of `CRAWLS`, and between them
the correction of the Jazz's model.
"""

CARS = [
    ("2004 Toyota Camry", 3500, "182,000 km", "Automatic sedan with cold air con and a long history of care."),
    ("2011 Honda Jazz", 7200, "96,000 km", "Manual hatch on new tyres, easy to park and cheap to run."),
    ("2008 Ford Focus", 2900, "151,000 km", "A tidy wagon with 5 doors, and a tow bar that was never used."),
    ("2015 Mazda CX-5", 16400, "88,000 km", "Family SUV, auto, serviced on time and never smoked in."),
    ("2013 Kia Rio", 5400, "120,000 km", "Small, bright and reliable. Sold because we are moving abroad."),
    ("2017 Nissan Navara", 23900, "74,000 km", "Work ute with a canopy, manual, and a fresh set of brakes."),
]
LAMPS = [
    {"name": f"{word} desk lamp", "colour": colour, "maker": maker, "price": f"${price}"}
    for word, colour, maker, price in [
        ("Alder", "Moss", "Brightside", 41),
        ("Birch", "Rust", "Glowworks", 58),
        ("Cedar", "Slate", "Halo", 63),
        ("Damson", "Cream", "Wick", 27),
        ("Elder", "Ochre", "Beacon", 95),
    ]
]
CRAWLS = [
    ("tabular", "kb/cars", "http://www.table.test/,http://dealer.test/"),
    ("text_ads", "kb/cars", "http://www.gazette.test/,http://www.board.test/,http://www.rows.test/"),
    ("text_ads", "kb/lamps", "http://lamps.test/"),
]
ONTOLOGY = """@prefix : <http://team.test/terms#> .
@prefix owl: <http://www.w3.org/2002/07/owl#> .
@prefix rdfs: <http://www.w3.org/2000/01/rdf-schema#> .
:Person a owl:Class . :Project a owl:Class .
:worksOn a owl:ObjectProperty ; rdfs:domain :Person ; rdfs:range :Project .
"""
TEAM = [("Ann Berg", "Tide Maps"), ("Bo Chen", "Salt Roads"), ("Cy Dahl", "Night Ferry")]
TEAM_PAGE = {
    "url": "http://www.team.test/",
    "html": "<ul>" + "".join(f"<li><b>{person}</b> <i>{project}</i></li>" for person, project in TEAM) + "</ul>",
    "instances": {"Person": ["Ann Berg", "Bo Chen"], "Project": ["Tide Maps", "Salt Roads"]},
}


def page(body):
    return f"<html><body><nav><a href='/'>Home</a></nav><main>{body}</main><footer>Since 1998</footer></body></html>"


def table(cars):
    rows = "".join(f"<tr><td>{'<td>'.join(title.split())}<td>${price:,}<td>{run}" for title, price, run, _ in cars)
    return page(f"<table><tr><th>Year<th>Make<th>Model<th>Price<th>Mileage{rows}</table>")


def cards_and_pages(host, cars):
    """The cards state a price that their pages undercut."""
    cards, pages = "", {}
    for title, price, run, words in cars:
        path = f"/ad/{title.split()[2].lower()}"
        cards += f"<div class=card><h2><a href={path}>{title}</a></h2><b class=price>${price + 500:,}</b>"
        cards += f"<span class=run>{run}</span></div>"
        facts = f"<dl><dt>Price<dd>${price:,}<dt>Stock<dd>{path[4:]}{len(words)}</dl>"
        pages[f"http://{host}{path}"] = page(f"<h1>{title}</h1>{facts}<div class=text>{words}</div>")
    return pages | {f"http://{host}/": page(f"<div>{cards}</div>")}


def lamp_page(lamp, order=("colour", "maker")):
    return f"<h1>{lamp['name']}</h1><div class=facts>{''.join(f'<p>{lamp[name]}</p>' for name in order)}</div>"


def lamp_listing():
    card = "<li><a href='/{}'>{name}</a> <span>In stock, sent today</span> <b>{price}</b></li>"
    return f"<h1>Lamps</h1><ul>{''.join(card.format(n, **lamp) for n, lamp in enumerate(LAMPS))}</ul>"


LAMP_EXAMPLES = [
    *(
        {
            "url": f"http://lamps.test/{n}",
            "html": lamp_page(lamp),
            "fields": {name: lamp[name] for name in ("name", "colour", "maker")},
        }
        for n, lamp in enumerate(LAMPS[:2])
    ),
    {"url": "http://lamps.test/", "html": lamp_listing(), "records": [{"price": "$41"}, {"price": "$58"}]},
]


def night(number, cut=300):
    """Every page by its whole URL. From night 1 on, the Camry is cheaper, the Rio gone and the lamps redesigned."""
    cars = [(title, price - cut * (number > 0 and "Camry" in title), *rest) for title, price, *rest in CARS]
    cars = [car for car in cars if not (number and "Rio" in car[0])]
    ads = "".join(f"<hr>{title}, {run}. {words} ${price:,}" for title, price, run, words in cars)
    order = ("maker", "colour") if number else ("colour", "maker")
    return {
        "http://www.table.test/": table(cars),
        "http://www.rows.test/": table(cars),
        "http://www.gazette.test/": page(f"{ads}<hr>"),
        **cards_and_pages("dealer.test", cars),
        **cards_and_pages("www.board.test", cars),
        "http://lamps.test/": lamp_listing(),
        **{f"http://lamps.test/{n}": lamp_page(lamp, order) for n, lamp in enumerate(LAMPS)},
    }
