"""Living sites with habits joined at random. After each night the database must tell their true history."""

import random
import re
import subprocess
from dataclasses import dataclass
from urllib.parse import parse_qsl, urlsplit

import pytest

PAGE, NIGHTS = 12, 5
SETTINGS = ["LOG_LEVEL=WARNING", "RETRY_TIMES=0", "DOWNLOAD_DELAY=0", "AUTOTHROTTLE_ENABLED=0"]
MODELS = ["Toyota Camry", "Honda Jazz", "Ford Focus", "Kia Rio", "Mazda CX-5", "Nissan Navara", "Subaru Forester"]
WORDS = """tidy garaged towbar serviced roomy quiet frugal polished original reliable spotless cherished sunroof alloys
leather economical comfortable country family weekend spare keys books tyres brakes battery clutch radio""".split()
# One of each row, or none.
HABITS = [
    ["titles", "linkless", "table"],
    ["search token", "named by ref", "token in path"],
    ["button", "offset", "capped"],
    ["sold notice", "sold redirect"],
    *([habit] for habit in ("counters", "promoted", "shifting", "reposted", "announced", "outage", "broken page")),
    ["no total"],
]
# Joins that once went wrong.
JOINS = [
    ["linkless", "no total", "shifting", "button"],
    ["linkless", "no total", "capped", "counters"],
    ["table", "no total", "shifting", "live counters"],
    ["table", "shifting", "live counters"],
    ["linkless", "no total", "one page"],
    ["broken page", "no total", "shifting", "on the edge"],
]


@dataclass
class Car:
    number: int
    title: str
    words: str
    price: int
    was: int = 0
    posting: int = 0
    sold_on: int | None = None

    @property
    def code(self):
        return "".join("KLMNOPQRST"[int(digit)] for digit in f"{self.number:03}{self.posting}")


class Living:
    """Its own wordings are in no list of phrases."""

    def __init__(self, habits, chance):
        self.habits, self.chance, self.night, self.cars, self.listed = set(habits), chance, 0, [], []
        self.cuts, self.will_shift, self.has_links = set(), False, not self.habits & {"linkless", "table"}
        self.looks, self.has_counters = 0, bool(self.habits & {"counters", "live counters"})
        self.size = 2 * PAGE if "one page" in self.habits else PAGE
        for _ in range(30):
            self.post()

    def post(self):
        number, pick = len(self.cars), self.chance
        words = f"{' '.join(pick.sample(WORDS, 14))}. Lot {number}x."
        self.cars.append(
            Car(number, f"{2000 + number % 21} {pick.choice(MODELS)}", words, pick.randrange(40, 200) * 100)
        )
        self.listed.insert(0, self.cars[-1])

    def sell(self, car):
        car.sold_on = self.night
        if not self.habits & {"sold notice", "sold redirect"}:
            self.listed.remove(car)

    def pass_a_day(self):
        self.night += 1
        self.listed = [car for car in self.listed if car.sold_on is None]
        sold, again, *cheaper = self.chance.sample([car for car in self.in_sight() if car.number != 20], 4)
        self.sell(sold)
        for car in cheaper:
            car.was, car.price = car.price, car.price - 300
            self.cuts.add((car.number, car.price))
        self.post()
        self.post()
        if "on the edge" in self.habits:  # The ad whose page fails opens the second page, and so slips every night.
            self.listed.insert(PAGE, self.listed.pop(self.listed.index(self.cars[20])))
        if "reposted" in self.habits:
            again.posting += 1
            self.listed.insert(0, self.listed.pop(self.listed.index(again)))
        self.will_shift = "shifting" in self.habits

    def in_sight(self):
        return self.listed[: 2 * PAGE] if self.habits & {"capped", "one page"} else self.listed

    def get(self, path, missing):
        if code := re.search(r"\b[K-T]{4}\b", path):
            return next((self.page_of(car) for car in self.cars if car.code == code[0]), missing)
        query = dict(parse_qsl(urlsplit(path).query))
        start = int(query.get("skip", 0)) if "offset" in self.habits else PAGE * (int(query.get("sivu", 1)) - 1)
        return self.listing(start) if urlsplit(path).path == "/" else missing

    def page_of(self, car):
        if car.sold_on is not None:
            if "sold notice" in self.habits:
                return framed("<h1>Too slow!</h1><p>How about a 1999 Fiat Panda for $900?</p>")
            return (302, {"Location": "/"}, "") if "sold redirect" in self.habits else 404
        if "outage" in self.habits and self.night == 2 and car.number % 2 and car.number < 30:
            return framed("<h1>Tea break</h1><p>Give us 20 minutes.</p>") if not car.posting else self.own(car)
        return 500 if "broken page" in self.habits and car.number == 20 and self.night else self.own(car)

    def own(self, car):
        return framed(f"<h1>{car.title}</h1><div class=price>${car.price:,}</div><div class=text>{car.words}</div>")

    def card(self, car, place, flag=""):
        counters = f"Katseltu {9 * self.night + car.number + self.looks} kertaa" * self.has_counters
        if "table" in self.habits:
            return f"<tr><td>{car.title}<td>{car.words}<td>${car.price:,}" + f"<td>{counters}" * bool(counters)
        if "linkless" in self.habits:
            cut = f"Ennen ${car.was:,}, nyt ${car.price:,}!" if car.number % 2 else f"${car.price:,} (ale $300)."
            price = cut if car.was and "announced" in self.habits else f"Asking ${car.price:,}."
            return f"<p>{car.title}, {car.words} {price} {counters}</p>"
        link = f"/car/{car.code}?lang=en"
        if "named by ref" in self.habits:
            link = f"/show?ref={car.code}"
        elif "token in path" in self.habits:
            link = f"/s/a{self.night}f7/{car.code}?lang=en"
        link += f"&amp;q={self.night}c1&amp;at={place}" * ("search token" in self.habits) + flag
        price = f"<b class=price>${car.price:,}</b>" * ("titles" not in self.habits)
        return f"<div class=card><h3><a href='{link}'>{car.title}</a></h3>{price}<i>{counters}</i></div>"

    def listing(self, start):
        if start == PAGE and self.will_shift:
            self.will_shift = False
            self.sell(next(car for car in self.listed[3:] if car.sold_on is None and car.number != 20))
        cars, self.looks = self.in_sight(), self.looks + ("live counters" in self.habits)
        cards = [self.card(car, place) for place, car in enumerate(cars[start : start + self.size])]
        if not start and "promoted" in self.habits and self.has_links:
            cards.insert(0, self.card(self.chance.choice(cars), 0, "&amp;boost=1"))
        pager = f"<a href='/?sivu={start // PAGE + 2}'>Next</a>"
        pager = "<button>Next</button>" if self.habits & {"button", "offset"} else pager
        body = "".join(cards)
        if "table" in self.habits:
            body = f"<table><tr><th>Title<th>Notes<th>Price{'<th>Seen' * self.has_counters}{body}</table>"
        total = "" if "no total" in self.habits else len(self.listed)
        return framed(f"<h1>{total} autoa</h1><div>{body}</div><nav>{pager * (start + self.size < len(cars))}</nav>")

    def may_linger(self, car):
        """With no page and no total it takes two misses, and the night of the sale may still have listed it."""
        is_unsure = "no total" in self.habits and not self.has_links
        is_hidden = self.habits & {"capped", "one page"} or (is_unsure and len(self.listed) % PAGE == 0)
        waits = is_unsure and bool(self.habits & {"shifting", "sold notice", "sold redirect"})
        return is_hidden or self.night <= car.sold_on + waits

    def check(self, rows, changes):
        """What is missing may come a night late. What is false may never come."""
        cars = {row["id"]: self.cars[int(re.search(r"Lot (\d+)x", row["text"])[1])] for row in rows}
        assert len({car.number for car in cars.values()}) == len(rows), "an ad has two rows"
        for row in rows:
            car = cars[row["id"]]
            assert row["first_crawl"] == (car.number < 30)
            assert car.sold_on is not None or not row["gone_at"], f"{car} is not gone"
            assert row["gone_at"] or car.sold_on is None or self.may_linger(car), f"{car} is gone"
            is_late = "outage" in self.habits and self.night == 2
            if car.sold_on is None and car in self.in_sight() and not is_late:
                assert row["price"] == car.price
        assert {car.number for car in self.in_sight() if car.sold_on is None} <= {car.number for car in cars.values()}
        logged = [
            (cars[change["record_id"]].number, change["new"]) for change in changes if change["record_id"] in cars
        ]
        assert set(logged) <= self.cuts and len(set(logged)) == len(logged)
        for row in rows:
            assert ((cut := (cars[row["id"]].number, row["price"])) in self.cuts) <= (cut in logged)


def framed(main):
    return (
        f"<html><body><header><a href='/'>Home</a></header><main>{main}</main><footer>Since 1998</footer></body></html>"
    )


@pytest.mark.parametrize(("spider", "seed"), [("text_ads", 1), ("tabular", 2)])
def test_history_is_true_whatever_the_habits(workspace, serve, spider, seed):
    chance = random.Random(seed)
    chosen = [[chance.choice(row) for row in HABITS if chance.random() < 0.5] for _ in range(12)] + JOINS
    sites = {(server := serve(living := Living(habits, chance))).url: (living, server) for habits in chosen}
    ids = set()
    for night in range(NIGHTS):
        for living, _ in sites.values() if night else ():
            living.pass_a_day()
        is_broken = any("broken page" in living.habits and living.has_links for living, _ in sites.values())
        options = ["-a", "kb=kb/cars", "-a", f"start={','.join(sites)}", *(f"-s{each}" for each in SETTINGS)]
        command = workspace.command("crawl", spider, *options)
        said = subprocess.run(command, cwd=workspace.path, capture_output=True, text=True, timeout=300).stderr
        assert all("saw only 24 of" in line or (is_broken and "HTTP 500" in line) for line in said.splitlines()), said
        assert said.count("saw only") == (not night) * sum("capped" in h and "no total" not in h for h in chosen)
        rows, changes = workspace.rows(), workspace.rows("select * from changes")
        for url, (living, _) in sites.items():
            try:
                living.check([row for row in rows if row["start_url"] == url], changes)
            except AssertionError as error:
                error.add_note(f"night {night} of {sorted(living.habits)}")
                raise
        assert ids <= (ids := {row["id"] for row in rows})


def test_a_night_fetches_what_changed_and_the_rest_in_turn(workspace, serve):
    site = serve(living := Living(["counters"], random.Random(3)))
    workspace.crawl("text_ads", site.url)
    for car in living.cars:
        car.words += " Now with a roof rack."
    living.cars[4].price -= 300
    fetched = []
    for _ in range(3):
        living.night += 1
        site.requests.clear()
        workspace.crawl("text_ads", site.url)
        fetched.append([path for path in site.requests if path.startswith("/car/")])
    assert f"/car/{living.cars[4].code}?lang=en" in fetched[0]
    assert all(len(paths) in (12, 13) for paths in fetched)
    assert all("roof rack" in row["text"] for row in workspace.rows())
