import pytest
from hypothesis import given
from hypothesis import strategies as st

from learner.core.errors import UserError

# One line a case: the ad, and what must come out for the fields named. None is "leave it empty".
CARS = [
    # Rival numbers
    ("2012 Mazda 3, 141,000 km, serviced every 10,000 km", {"distance": 141_000, "model": "3"}),
    ("Ford Falcon. Serviced every 10,000 km", {"distance": None}),
    ("Honda Civic, new engine with 40k miles, body has 190k miles", {"distance": 190_000}),
    ("Kia Rio. Spent $3,000 on repairs. Asking $5,500", {"price": 5500}),
    ("Kia Rio, $500 deposit holds it", {"price": None}),
    ("Toyota Yaris $12,990 or finance from $69 per week", {"price": 12_990}),
    ("Toyota Yaris, $169/week", {"price": None}),
    ("Nissan Micra, was $6,900, now $5,800", {"price": 5800}),
    ("Nissan Micra, call 0412 555 019 or 555-2019", {"price": None, "year": None, "distance": None}),
    ("Suzuki Swift registered 2018, model 2015", {"year": 2015}),
    ("Ford Focus, rego until 2026", {"year": None}),
    ("Jeep Wrangler 4x4139,000 km", {"distance": 139_000, "num_doors": None}),
    # Spellings of numbers
    ("Honda Jazz 120k miles 3200$", {"distance": 120_000, "price": 3200}),
    ("Honda Jazz, 184,XXX kms, 2500 ono", {"distance": 184_000, "price": 2500}),
    ("Audi A4 135.000 kms, 1.234,56 €", {"distance": 135_000, "price": 1234.56, "model": "A4"}),
    ("Suzuki Alto Rs. 2,50,000", {"price": 250_000}),
    ("Ferrari Enzo $1.8m", {"price": 1_800_000}),
    ("'04 Ford Mustang, two door, 2,000 O.B.O", {"year": 2004, "num_doors": 2, "price": 2000}),
    ("04 Camry auto $3500", {"year": 2004, "model": "Camry", "make": None, "transmission": "automatic"}),
    # Glued, misspelt and unlisted words
    ("Hyundai Getz, new seatsManualAir conditioning", {"transmission": "manual", "air_conditioning": "yes"}),
    ("2009 Mitsubushi Lancer, automatc", {"make": "Mitsubishi", "transmission": "automatic"}),
    ("1999 Chevy Tahoe", {"make": "Chevrolet", "model": "Tahoe"}),
    ("2007 Mazda6 wagon", {"make": "Mazda", "style": "wagon"}),
    ("2021 Toyota Zephyrion, as new", {"model": "Zephyrion"}),
    ("2014 Peugeot 208 hatch", {"model": "208", "style": "hatchback"}),
    ("2012 Hyundai Santa Fe Elite", {"model": "Santa Fe"}),
    ("2001 Ford Ranger XLT", {"make": "Ford", "model": "Ranger"}),
    ("1995 Ford F-800 tipper", {"model": "F-800"}),
    # Look-alikes
    ("1949 Quillon tourer\n" + "It has been looked after with care. " * 9 + "Seen at Monterey", {"model": None}),
    ("Kia Cerato, see https://cars.example/auto/2019/4d", {"transmission": None, "year": None, "num_doors": None}),
    ("Kia Cerato with Android Auto", {"transmission": None}),
    ("Kia Cerato, manual windows", {"transmission": None}),
    ("Kia Cerato, look at it today", {"transmission": None}),
    ("Kia Cerato, pick up from Geelong", {"style": None}),
    ("Subaru Impreza with cold air intake", {"air_conditioning": None}),
    ("2008 Honda Accord\nWould swap for a 2012 Toyota Hilux", {"make": "Honda", "model": "Accord", "year": 2008}),
    # Negation
    ("Ford Ranger, no a/c", {"air_conditioning": "no"}),
    ("Ford Ranger, no heat or a/c", {"air_conditioning": "no"}),
    ("Ford Ranger, doesn't have air con", {"air_conditioning": "no"}),
    ("Ford Ranger. A/C: no", {"air_conditioning": "no"}),
    ("Ford Ranger, no rust, a/c", {"air_conditioning": "yes"}),
    ("Ford Ranger, it is not automatic, it is manual", {"transmission": "manual"}),
    # What is no price
    ("2007 Mitsubishi Outlander, automatic, $7,700 in good condition", {"price": 7700}),
    ("Toyota Corolla 2010 $1 call for price", {"year": 2010, "price": None}),
    ("1992 Mazda 323, chassis no. JM0BG10F200K41188 $900 neg.", {"price": 900}),
    ("2018 Mazda 3, red, Kelley Blue Book says 14k, asking $12,500", {"price": 12_500, "distance": None}),
    ("2020 Skoda Fabia. Price includes up to €1500 scrappage allowance", {"price": None}),
    ("2017 Nissan Patrol, price $7,250.500", {"price": 7250.5}),
    ("WANTED: Toyota Hilux 2010-2015, will pay up to $15,000", {"price": None}),
    ("Set of 4 alloy wheels to suit 2012 Mazda 3, $300", {"price": None}),
    ("For sale: 2012 Mazda 3, $7,300", {"price": 7300}),
    ("2009 Toyota Corolla, electric windows and mirrors, silver, $4,000", {"fuel": None}),
    # Other languages
    ("BMW i4 M50 Laser Kamera, 02/2022, 41.500 km", {"model": "i4", "year": 2022, "distance": 41_500}),
    ("VW Golf, EZ 03/2015, 98tkm, Schaltgetriebe, TÜV 05/2027", {"year": 2015, "distance": 98_000}),
    ("Opel Corsa mit 5 Türen, ohne Klimaanlage", {"num_doors": 5, "air_conditioning": "no"}),
    ("Vendo Seat Ibiza año 2012, cambio manual, 5 puertas", {"style": None, "num_doors": 5, "make": "SEAT"}),
    ("Vendo Fiat Uno 2014, câmbio manual, 87 mil km, R$ 24.900", {"distance": 87_000, "price": 24_900}),
    ("Seat Ibiza matriculado en marzo de 2007 KM: 174000", {"year": 2007, "distance": 174_000}),
    ("Volvo V70 van de eerste eigenaar, met een trekhaak", {"style": None}),
]
HOMES = [
    ("XL_2BR__$2600", {"size": 2, "price": 2600}),
    ("Studio in Astoria, $1,9oo", {"size": 0, "type": "studio", "suburb": "Astoria", "price": 1900}),
    ("2+1 bedroom condo", {"size": 2, "type": "apartment"}),
    ("Sunny 3 bdrms, $50 parking, rent $2,400", {"size": 3, "price": 2400}),
    ("Two bedroom flat in Fulham, close to Chelsea", {"suburb": "Fulham"}),
    ("Two bedroom flat, a short walk to Putney, Barnes and Fulham", {"suburb": None}),
    ("One bedroom flat on Richmond Road", {"suburb": None}),
    ("Lovely cottage in Quarrendon Heights, £900 pcm", {"suburb": "Quarrendon Heights", "type": "house"}),
    ("One bedroom apartment in a Victorian house", {"type": "apartment"}),
    ("Bright 2 bed with a large living room", {"type": None}),
    ("Condo for rent, Unit 704 $1900.00 + utilities, 1 bed", {"price": 1900, "size": 1}),
    ("3 spacious bedrooms, house in Ponsonby, NZ$950 per week", {"size": 3, "price": 950}),
    ("1,420 sq ft two bedroom loft, parking included", {"price": None, "area": 1420, "size": 2}),
    ("Sunny one bedroom, heat included. Electricity -$60", {"price": None}),
    ("2 bed flat, Didsbury, Manchester, £1,200 pcm, deposit £1,384", {"suburb": "Didsbury", "price": 1200}),
    ("Villa for sale, Rs 1.99 Crores", {"price": 19_900_000}),
    ("2-Zimmer-Wohnung, 58 m², Kaltmiete 780 €, Nebenkosten 150 €", {"rooms": 2, "area": 58, "price": 780}),
    ("Appartement T3 avec deux chambres, 65 m²", {"rooms": 3, "size": 2, "area": 65, "type": "apartment"}),
    ("Продам двухкомнатную квартиру, 54 м², цена 6,5 млн руб", {"rooms": 2, "price": 6_500_000}),
]


def read(kb, text):
    return [{name: unit.value for name, unit in units.items()} for units in kb.reader.read(text)]


@pytest.mark.parametrize(
    ("domain", "text", "wanted"), [("cars", *case) for case in CARS] + [("realestate", *case) for case in HOMES]
)
def test_phrasings(shipped, domain, text, wanted):
    (found,) = read(shipped[domain], text)
    assert {name: found.get(name) for name in wanted} == wanted


# Each kind of trap again, worded unlike any ad that the shipped weights are fitted on.
@pytest.mark.parametrize(
    ("domain", "text", "wanted"),
    [
        ("cars", "Moving abroad, so the Skoda Yeti goes for £4,250 in its present state", {"price": 4250}),
        ("cars", "Daihatsu Terios. Ignore the $1 above, I am open to offers", {"price": None}),
        ("cars", "Frame number WDB2030461A77421 €2,150 or near, Mercedes C180", {"price": 2150}),
        ("cars", "Dealers quote a book price of 11k for a Volvo S60 like mine. I want $9,300", {"price": 9300}),
        ("cars", "Dacia Duster, with €750 cashback if you order by June", {"price": None}),
        ("cars", "Saab 9-3. I have spent £1,400 on suspension repairs since March", {"price": None}),
        ("cars", "Wanted for my daughter: a small Kia Rio, around $6,000", {"price": None}),
        ("cars", "Roof rack for Subaru Outback, hardly used, $140", {"price": None}),
        ("cars", "Nissan Juke with heated electric mirrors", {"fuel": None}),
        ("cars", "Toyota Tundra 4x4 with 4 wheel disc brakes", {"num_doors": None}),
        ("cars", "Ford Focus, needs front breaks and a battery", {"style": None}),
        ("cars", "Citroen Berlingo muy cuidado. Km: 187000 Cambio de aceite reciente", {"distance": 187_000}),
        ("realestate", "Come and see Unit 1105 $2,275 a month with parking", {"price": 2275}),
        ("realestate", "The loft measures 1,310 sq ft and faces south", {"price": None, "area": 1310}),
        ("realestate", "Garden flat. Tenants share the utilities, about $70", {"price": None}),
        ("realestate", "Terraced house offering 2 large bedrooms and a yard", {"size": 2}),
        ("realestate", "Plot with a farmhouse, demand Rs 3.25 crore", {"price": 32_500_000}),
        ("realestate", "Write to us at 9 Linden Avenue Coburg about this house", {"suburb": "Coburg"}),
        ("realestate", "Top floor flat in a building from 1900", {"price": None}),
        ("jobs", "Cashier\n48 Year old family firm", {"salary": None}),
        ("jobs", "Bakers earn between €2,300 - €2,700 a month with us", {"salary": 2300, "salary_max": 2700}),
    ],
)
def test_traps_in_fresh_words(shipped, domain, text, wanted):
    test_phrasings(shipped, domain, text, wanted)


def test_currency_period_and_unit_stay_with_the_value(shipped):
    (home,) = shipped["realestate"].reader.read("Flat, £1,200 per month")
    (car,) = shipped["cars"].reader.read("Kia Rio, 80,000 klms")
    assert (home["price"].measures, car["distance"].measures) == ({"currency": "£", "period": "month"}, {"unit": "km"})


@pytest.mark.parametrize(
    ("text", "ends", "period"),
    [
        ("Nurse. £35,000 - £42,000 per annum", (35_000, 42_000), "year"),
        ("Warehouse picker, $19–$23 per hour", (19, 23), "hour"),
        ("Accountant wanted. PKR 150,000 - 200,000 per month", (150_000, 200_000), "month"),
        ("Engineer, salary $40-50k", (40_000, 50_000), None),
    ],
)
def test_a_range_gives_both_its_ends_one_period(shipped, text, ends, period):
    (job,) = shipped["jobs"].reader.read(text)
    assert (job["salary"].value, job["salary_max"].value) == ends
    assert job["salary"].measures.get("period") == job["salary_max"].measures.get("period") == period


@pytest.mark.parametrize("joint", [". ", "; ", "\n", ". Also ", ", and a "])
def test_several_cars_in_one_paragraph(shipped, joint):
    text = joint.join(["2004 Toyota Camry, auto, $3,500", "2011 Honda Jazz $7,200, manual", "2008 Ford Focus, $2,900"])
    assert read(shipped["cars"], text) == [
        {"make": "Toyota", "model": "Camry", "year": 2004, "transmission": "automatic", "price": 3500},
        {"make": "Honda", "model": "Jazz", "year": 2011, "transmission": "manual", "price": 7200},
        {"make": "Ford", "model": "Focus", "year": 2008, "price": 2900},
    ]
    for units in shipped["cars"].reader.read(text):
        assert all(text[slice(*unit.span)] == unit.text for unit in units.values())


def test_a_price_said_twice_does_not_stop_the_search_for_further_cars(shipped):
    text = "2004 Toyota Camry, $3,500 which is a really very fair deal at $3,500. 2011 Honda Jazz, $7,200"
    assert [(part["model"], part["price"]) for part in read(shipped["cars"], text)] == [("Camry", 3500), ("Jazz", 7200)]


def test_the_parts_share_the_suburb_that_heads_them(shipped):
    assert read(shipped["realestate"], "CARLTON 2 br flat $400 pw. Also 3 br house $650 pw") == [
        {"suburb": "CARLTON", "size": 2, "type": "apartment", "price": 400},
        {"suburb": "CARLTON", "size": 3, "type": "house", "price": 650},
    ]


def test_parts_that_open_with_their_price(shipped):
    found = read(shipped["realestate"], "$400 pw Carlton, 2 br flat\n$650 pw Coburg, 3 br house")
    assert [(part["price"], part["suburb"], part["size"]) for part in found] == [
        (400, "Carlton", 2),
        (650, "Coburg", 3),
    ]


@pytest.mark.parametrize(
    "text",
    [
        "2008 Honda Accord, $6,000. Would swap for a 2010 Ford Ranger, $9,000 max",
        "2008 Honda Accord, $6,000. I have just bought a 2020 Kia Rio for $20,000",
        "2008 Honda Accord, pearl paint ($500). This Honda Civic rival has an automatic box ($1,200)",
        "2008 Honda Accord $6,500\n2008 Honda Accord, manual, now only $6,000",
    ],
)
def test_one_ad_is_not_split_because_it_mentions_another_car(shipped, text):
    (found,) = read(shipped["cars"], text)
    assert found["model"] == "Accord"


WORDS = [*" ".join(text for text, _ in CARS + HOMES).split(), "\n", "<b>", "é", "٣", "9" * 40, "\x00", "¶"]
ADS = st.lists(st.sampled_from(WORDS), max_size=30).map(" ".join) | st.text(max_size=40)


@given(st.sampled_from(["cars", "realestate"]), st.lists(ADS, max_size=5))
def test_ads_read_together_as_they_do_alone_and_evidence_is_true(shipped, domain, texts):
    reader = shipped[domain].reader
    together = reader.read_many(texts)
    assert together == [reader.read(text) for text in texts]
    for text, records in zip(texts, together, strict=True):
        for unit in (unit for units in records for unit in units.values()):
            assert unit.text == text[slice(*unit.span)] == unit.text.strip()
            assert 0 < unit.certainty <= 1


def test_a_book_is_refused(shipped):
    with pytest.raises(UserError, match="too long for an ad"):
        shipped["cars"].reader.read("a" * 1_000_001)
