import pytest

from learner.pages.page import Page
from learner.read.ad import Ad, Sighting
from learner.read.notices import NoticeMemory, Notices, PageVerdict, Shown

TITLE, BODY = "2009 Toyota Hilux", "One owner from new, with a steel tray, a bull bar and every service stamped."
CARD = Sighting(f"{TITLE}\n$14,000", {"title": TITLE, "price": "$14,000"})
EARLIER = Ad(CARD, Sighting(f"{TITLE}\n$14,000\n{BODY}"))
MICRA = "<p>2003 Nissan Micra, $1,200</p>"


def verdict(html, is_listed=True, earlier=EARLIER):
    notices, shown = Notices(NoticeMemory()), Shown(Page(html))
    notices.note(shown, Ad(CARD), is_listed)
    return notices.judge("key", shown, Ad(CARD), earlier, is_listed)


@pytest.mark.parametrize(
    ("html", "expected"),
    [
        (f"<h1>{TITLE}</h1><p>$13,000</p><p>{BODY}</p>", PageVerdict.AD),
        (f"<h1>{TITLE}</h1><p>$14,000</p><p>Must go this week, ring any time.</p>", PageVerdict.AD),
        (f"<h1>{TITLE}</h1><p>$14,000</p><p>{BODY} The canopy has been sold.</p>", PageVerdict.AD),
        (f"<h1>{TITLE} is no longer available</h1>{MICRA}", PageVerdict.ENDED),
        (f"<h1>Diese Anzeige ist nicht mehr verfügbar</h1>{MICRA}", PageVerdict.ENDED),
        ("<h1>ただいまメンテナンス中です</h1>", PageVerdict.OUTAGE),
        (f"<h1>{TITLE}</h1><p>Missed it! Perhaps this one?</p>{MICRA}", PageVerdict.UNCLEAR),
        (f"<h1>Oh dear</h1>{MICRA}", PageVerdict.UNCLEAR),
    ],
)
def test_what_comes_for_a_listed_ad(html, expected):
    assert verdict(html) is expected


def test_a_banner_ends_an_ad_that_has_left_the_listing():
    page = f"<h1>{TITLE}</h1><p>$14,000</p><p>{BODY}</p>"
    assert verdict(page, is_listed=False) is PageVerdict.AD
    assert verdict(f"<div>This car has been sold</div>{page}", is_listed=False) is PageVerdict.ENDED


def test_a_new_ad_does_not_begin_as_a_notice():
    assert verdict(f"<h1>{TITLE} is no longer available</h1>{MICRA}", earlier=None) is PageVerdict.ENDED
