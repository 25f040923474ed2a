"""Generated ads, pages and a loopback site of them. Each is a function of its number, so any amount costs no memory."""

import random
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

PER_PAGE = 25
CARS = ["Toyota Camry", "Honda Jazz", "Ford Focus", "Mazda 3", "Kia Rio", "Subaru Outback", "Nissan Navara"]
WORDS = "tidy serviced garaged tyres owner books tow bar alloys cruise rego inspection welcome reliable quiet".split()


def facts(number: int, cut: int = 0) -> dict[str, str]:
    """Every twentieth car is `cut` cheaper."""
    chance = random.Random(number)
    make, model = chance.choice(CARS).split()
    return {
        "Year": str(chance.randrange(1998, 2024)),
        "Make": make,
        "Model": model,
        "Gearbox": chance.choice(["Auto", "Manual"]),
        "Mileage": f"{chance.randrange(9_000, 280_000):,} km",
        "Price": f"${chance.randrange(20, 400) * 100 - cut * (number % 20 == 0):,}",
    }


def ad(number: int, cut: int = 0) -> tuple[str, str]:
    """Its title and body."""
    car, prose = facts(number, cut), " ".join(random.Random(-number).choices(WORDS, k=50))
    return "{Year} {Make} {Model}".format(**car), "{Gearbox}, {Mileage}, {}. Asking {Price}.".format(prose, **car)


def page(body: str, links: int = 8) -> str:
    menu = "".join(f'<li class="entry"><a href="/section/{n}">Section {n}</a></li>' for n in range(links))
    return (
        f'<html><body><nav><ul>{menu}</ul></nav><div class="main">{body}</div><footer>Since 1998</footer></body></html>'
    )


def detail(number: int, cut: int = 0, links: int = 8, with_facts: bool = False) -> str:
    box = "".join(f"<dt>{name}:</dt><dd>{value}</dd>" for name, value in facts(number).items())
    return page("<h1>{}</h1><p>{}</p>".format(*ad(number, cut)) + f"<dl>{box}</dl>" * with_facts, links)


def titles(numbers: range) -> str:
    return "<ul>" + "".join(f'<li class="row"><a href="/ad/{n}">{ad(n)[0]}</a></li>' for n in numbers) + "</ul>"


def cards(numbers: range) -> str:
    card = '<div class="card"><h2><a href="/ad/{}">{}</a></h2><b class="price">{Price}</b><p>{Mileage}</p></div>'
    return "".join(card.format(n, ad(n)[0], **facts(n)) for n in numbers)


def table(numbers: range) -> str:
    rows = "".join("<tr><td>" + "<td>".join(facts(n).values()) for n in numbers)
    return f"<table><tr><th>{'<th>'.join(facts(0))}{rows}</table>"


class Site:
    """Serves `size` ads from number `first` on, as a table or as titles that link to detail pages."""

    def __init__(self, size: int, tabular: bool = False) -> None:
        self.size, self.tabular, self.first, self.cut = size, tabular, 0, 0
        self.ad_times: list[float] = []
        site = self

        class Handler(BaseHTTPRequestHandler):
            protocol_version, disable_nagle_algorithm = "HTTP/1.1", True

            def do_GET(self) -> None:
                body = site.html(self.path).encode()
                self.send_response(200 if body else 404)
                self.send_header("Content-Type", "text/html; charset=utf-8")
                self.send_header("Content-Length", str(len(body)))
                self.end_headers()
                self.wfile.write(body)

            def log_message(self, *_: object) -> None:
                pass

        server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{server.server_port}/"
        threading.Thread(target=server.serve_forever, daemon=True).start()

    def html(self, path: str) -> str:
        if path.startswith("/ad/"):
            self.ad_times.append(time.monotonic())
            return detail(int(path[4:]), self.cut)
        if not (path[1:] or "0").isdigit():
            return ""
        at = int(path[1:] or 0)
        numbers = range(self.first + at, self.first + min(at + PER_PAGE, self.size))
        pager = f'<a rel="next" href="/{at + PER_PAGE}">Next</a>' * (at + PER_PAGE < self.size)
        return page((table if self.tabular else titles)(numbers) + pager)
