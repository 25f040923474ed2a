"""The rules of history that take weeks. Time passes by moving all that the database has dated into the past."""

import re
import sqlite3
from contextlib import closing
from datetime import datetime, timedelta

MOMENT = re.compile(r"\d{4}-\d\d-\d\dT[\d:.]+\+00:00")
NAMES = ["Toyota Camry", "Honda Jazz", "Ford Focus", "Kia Rio", "Mazda CX-5"]


def let_pass(workspace, days):
    def earlier(found):
        return (datetime.fromisoformat(found[0]) - timedelta(days)).isoformat(timespec="milliseconds")

    with closing(sqlite3.connect(workspace.path / "framecrawl.db")) as db, db:
        db.create_function("moved", 1, lambda text: MOMENT.sub(earlier, text) if isinstance(text, str) else text)
        for table in ("cars", "runs", "changes", "pages", "site_memory"):
            columns = [name for (name,) in db.execute("select name from pragma_table_info(?)", [table])]
            db.execute(f"update {table} set {', '.join(f'{name} = moved({name})' for name in columns)}")


def title(lot):
    return f"{2000 + lot % 20} {NAMES[lot % 5]}, lot {lot}"


def pages(lots):
    return {f"/ad/{n}": f"<h1>{title(n)}</h1><p>Number {n} is tidy, and suits a family well.</p>" for n in lots}


def cards(lots, heading="Cars"):
    card = "<div class=card><h3><a href=/ad/{}>{}</a></h3><b class=price>${:,}</b></div>"
    return f"<h1>{heading}</h1><div>{''.join(card.format(n, title(n), 3000 + n) for n in lots)}</div>"


def gone_after(workspace, days, *start, status=0):
    let_pass(workspace, days)
    workspace.crawl("text_ads", *start, status=status)
    return sorted(row["price"] - 3000 for row in workspace.rows("select * from cars where gone_at is not null"))


def test_an_unlisted_ad_whose_page_stays_is_gone_after_14_days(workspace, serve):
    site = serve(pages(range(5)) | {"/": cards(range(5))})
    workspace.crawl("text_ads", site.url)
    site.pages["/"] = cards(range(4))
    assert [gone_after(workspace, days, site.url) for days in (1, 13, 2)] == [[], [], [4]]


def test_every_page_is_read_again_within_14_days(workspace, serve):
    site = serve(pages(range(40)) | {"/": cards(range(40))})
    workspace.crawl("text_ads", site.url)
    site.requests.clear()
    assert gone_after(workspace, 13, site.url) == []
    assert set(site.requests) >= set(pages(range(40)))


def test_an_ad_posted_again_is_new_only_after_14_days(workspace, serve):
    site = serve(pages(range(5)) | {"/": cards(range(5))})
    workspace.crawl("text_ads", site.url)
    site.pages = pages(range(3)) | {"/": cards(range(3))}
    assert gone_after(workspace, 1, site.url) == [3, 4]
    for lot, days in ((3, 13), (4, 2)):
        site.pages[f"/new/{lot}"] = pages([lot])[f"/ad/{lot}"]
        site.pages["/"] = re.sub("/ad/([34])", r"/new/\1", cards(range(lot + 1)))
        assert gone_after(workspace, days, site.url) == [4]
    assert len(workspace.rows()) == 6


def test_past_a_cap_an_ad_is_gone_after_30_days_without_a_sign_of_life(workspace, serve):
    site = serve(pages(range(14)) | {"/": cards(range(12), "500 cars")})
    workspace.crawl("text_ads", site.url)
    site.pages |= {"/": cards(range(2, 14), "500 cars"), "/ad/0": 500}
    assert [gone_after(workspace, days, site.url) for days in (1, 15, 13, 2)] == [[], [], [], [0]]


def test_the_ads_of_a_search_given_up_are_gone_after_45_days_unless_the_machine_was_off(workspace, serve):
    kept, dropped = (serve(pages(lots) | {"/": cards(lots)}) for lots in (range(3), range(3, 6)))
    workspace.crawl("text_ads", kept.url, dropped.url)
    assert gone_after(workspace, 60, kept.url) == gone_after(workspace, 0, dropped.url) == []
    assert [gone_after(workspace, days, kept.url) for days in (44, 2)] == [[], [3, 4, 5]]
