"""What a trial crawl found out about a site, in words."""

from math import ceil

from crawler.adding.trial import Trial
from crawler.run.rota import TURN_DAYS
from crawler.run.walk import Way
from crawler.store.layout import Row, ad_of
from learner.core.folding import plain
from learner.pages.listing.cards import TITLE

EXAMPLE_LETTERS = 60
MAX_UNUSED = 20
# By a word of the cause. Causes that hold their own advice are not here.
_ADVICE = {
    "render = true": "Try again with --render.",
    "bot wall": "Look for the site's feed, or save its pages from your browser and read them with `extract`.",
    "robots.txt": "The site asks crawlers to keep out of this page. Look for its feed, or another of its lists.",
    "HTTP 401": "Give the login in the address, as https://USER:PASSWORD@host/.",
    "HTTP 4": "Open the address in a browser, and copy it from there, in quotes.",
    "HTTP 5": "Try again later.",
    "led off the site": "Add the address that it leads to.",
    "unreachable": "Check the address and the network.",
}
_NO_LIST = (
    "Give the address of a page of search results that has ads on it. If it is one, "
    "save it from your browser and mark its values in `scrapy review --pages FILE`."
)


def why_no_rows(trial: Trial) -> str:
    cause = "; ".join([*trial.problems, *trial.site.health.failures]) or "no records found"
    advice = next((advice for word, advice in _ADVICE.items() if word in cause), _NO_LIST)
    return f"{trial.site.key} was not added: {cause}. {advice}"


def findings(trial: Trial, rows: list[Row]) -> Row:
    site, glimpse = trial.site, trial.glimpse
    listed, total = len(site.seen), next(iter(site.walk.totals), None)
    step = glimpse.following
    return {
        "site": site.key,
        "price": price.name if (price := trial.table.layout.price) else None,
        "on_first_page": listed,
        "total": total,
        "next": step.url if step and step.way is not Way.GUESS else None,
        "pager": "none" if not step else "to be tried" if step.way is Way.GUESS else "found",
        "unused": _unused(trial, rows),
        "empty": [name for name in trial.table.layout.column_of if not any(name in row["evidence"] for row in rows)],
        "failures": list(site.health.failures),
    } | _durations(listed, glimpse.linked, total if step and total else listed, glimpse.pace)


def sentences(found: Row) -> list[str]:
    stated = f"The site states {found['total']:,} in all." if found["total"] else "The site states no total."
    pager = {
        "found": f"The next page is {found['next']}",
        "to be tried": "No link leads to a next page, so a crawl will try the usual page numbers.",
        "none": "There is no next page."
        if (found["total"] or 0) <= found["on_first_page"]
        else "No next page was found: give its address as `pages` in domain.toml, or try --render.",
    }
    first, later = _duration(found["first_night_seconds"]), _duration(found["later_night_seconds"])
    each = " for each page of ads" * (found["pager"] != "none" and not found["total"])
    unused = "; ".join(f"{name}: {text}" for name, text in found["unused"].items())
    lines = [
        f"Ads on the first page: {found['on_first_page']:,}. {stated} {pager[found['pager']]}",
        unused and f"Cells left unused: {unused}. To read one, give a field its name under `headers` in domain.toml.",
        found["empty"] and f"Found in none of these ads: {', '.join(found['empty'])}.",
        found["failures"] and f"Some pages failed: {'; '.join(found['failures'])}.",
        f"The first night takes about {first}{each}, and a later one about {later}.",
    ]
    return [line for line in lines if line]


def _unused(trial: Trial, rows: list[Row]) -> dict[str, str]:
    """The cells from which no row took a value, each with an example."""
    examples, used = dict[str, str](), {TITLE}  # A title is read as text.
    for row in rows:
        frames = {found["frame"].partition(" ")[2] for found in row["evidence"].values()}
        taken = {plain(found["text"]) for found in row["evidence"].values()}
        for name, text in ad_of(row).cells.items():
            examples.setdefault(name, " ".join(text.split())[:EXAMPLE_LETTERS])
            parts = {plain(text), *(plain(word) for word in text.split() if len(word) > 2)}
            used.update([name] * (name in frames or not taken.isdisjoint(parts)))
    return dict([(name, text) for name, text in examples.items() if name not in used and text][:MAX_UNUSED])


def _durations(listed: int, linked: int, ads: int, pace: float) -> dict[str, int]:
    """After the first night, the ads' own pages are fetched in turn."""
    listings, pages = ceil(ads / listed), ads * linked / listed
    return {
        "first_night_seconds": ceil((listings + pages) * pace),
        "later_night_seconds": ceil((listings + pages / TURN_DAYS) * pace),
    }


def _duration(seconds: int) -> str:
    if seconds < 90:
        return f"{max(seconds, 1)} s"
    return f"{round(seconds / 60)} min" if seconds < 5400 else f"{seconds / 3600:.1f} h"
