"""Listings and ads' own pages, saved together."""

import json
from collections import Counter

from learner.inputs.documents import Document
from learner.read.extraction import extract

THINGS = "oak table|pine shelf|steel lamp|wool rug|glass vase|cane chair|brass bed|teak desk|clay pot|silk throw"
SENTENCE = "It has stood in a dry room with no pets, and has only the lightest marks of use. "


def cards(first, count=8):
    names = THINGS.split("|")
    return "".join(
        f"<div class=card><h3><a href=/ad/{first + n}>A fine old {names[(first + n) % 10]}</a></h3>"
        f"<p class=price>${first + n}</p><p class=town>Collect from Leeds on day {n}</p></div>"
        for n in range(count)
    )


def own_page(n, sentences, head="", others=""):
    facts = f"<dl><dt>Lot<dd>{100 + n}<dt>Width<dd>{40 + n} cm<dt>Weight<dd>{5 + n} kg</dl>"
    text = f"<div class=text>Lot {n}. {SENTENCE * sentences}</div>"
    return f"<head>{head}</head><h1>Walnut cabinet {n}</h1>{facts}{text}<div class=more>{others}</div>"


def rows_by_page(kb, pages):
    documents = [Document(n, html=html, url=f"https://shop.example/{n}") for n, html in enumerate(pages)]
    found = Counter(each.id for each in extract(kb, documents))
    return [found[n] for n in range(len(pages))]


def test_a_box_of_other_ads_is_no_listing_on_the_pages_that_say_little(shipped):
    pages = [own_page(n, 20 if n % 3 == 2 else 1, others=cards(200 + 10 * n)) for n in range(15)]
    assert rows_by_page(shipped["goods"], pages[:1]) == [8]  # Alone, it cannot be told.
    assert rows_by_page(shipped["goods"], pages) == [1] * 15


def test_a_page_that_its_one_offer_heads_is_no_listing(shipped):
    def marked_up(name):
        offer = {"@type": "Product", "name": name, "offers": {"@type": "Offer", "price": 101}}
        return own_page(1, 1, f"<script type=application/ld+json>{json.dumps(offer)}</script>", cards(200))

    assert rows_by_page(shipped["goods"], [marked_up("Walnut cabinet 1")]) == [1]
    assert rows_by_page(shipped["goods"], [marked_up("A fine old oak table")]) == [8]


def test_searches_without_a_pager_stay_listings_and_so_does_a_short_one(shipped):
    pages = [f"<h1>Furniture</h1><div class=more>{cards(100 * n, count)}</div>" for n, count in enumerate([8, 8, 1], 1)]
    assert rows_by_page(shipped["goods"], pages) == [8, 8, 1]


def test_a_listing_after_many_ads_pages_on_the_same_template(shipped):
    frame = "".join(f"<i class=part-{letter}></i>" for letter in "abcdefghijklmnopqrstuvwxyz")
    pages = [frame + own_page(n, 3) for n in range(14)] + [f"{frame}<h1>Furniture</h1><div>{cards(200)}</div>"]
    assert rows_by_page(shipped["goods"], pages) == [1] * 14 + [8]


def test_suggestions_under_an_empty_search_are_no_rows(shipped):
    def page(notice):
        return f"<h1>Möbel</h1>{notice}<h2>Neu eingestellt</h2><div>{cards(200)}</div>"

    shown, hidden = "<p>Keine Treffer</p>", "<div class='note d-none'><p>Keine Treffer</p></div>"
    in_its_box = f"<h1>Möbel</h1><div><p>Keine Treffer</p><h3>Suche ändern</h3></div><div>{cards(200)}</div>"
    assert [rows_by_page(shipped["goods"], [each]) for each in (page(shown), page(hidden), in_its_box)] == [
        [0],
        [8],
        [8],
    ]
    assert rows_by_page(shipped["goods"], [page(""), page(shown)]) == [8, 0]


def test_a_list_after_a_title_its_price_and_its_facts_is_of_other_ads(shipped):
    facts = "<p>120 cm wide</p><p>45 kg</p><p>Made in 1920</p>"
    assert rows_by_page(
        shipped["goods"], [f"<h1>Walnut cabinet</h1><p>$300</p>{facts}<div>{cards(200, 16)}</div>"]
    ) == [1]
    assert rows_by_page(
        shipped["goods"], [f"<h1>Cabinets</h1><p>$300</p><p>on average</p><div>{cards(200, 16)}</div>"]
    ) == [16]


def test_a_featured_ad_above_a_listing_leaves_it_one(shipped):
    featured = "<section><a href=/ad/900>Walnut cabinet</a><b>$300</b><p>120 cm<p>45 kg<p>Made in 1920</section>"
    assert rows_by_page(shipped["goods"], [f"<h1>Cabinets</h1>{featured}<div>{cards(200, 16)}</div>"]) == [16]


def test_a_searchs_two_hits_go_before_a_box_of_popular_ads(shipped):
    popular = cards(300, 10).replace("class=", "class=top-")
    page = f"<h1>Furniture</h1><p>2 results</p><div>{cards(200, 2)}</div><h2>Popular</h2><ul>{popular}</ul>"
    assert rows_by_page(shipped["goods"], [page]) == [2]


def test_short_searches_under_a_long_preface_do_not_make_a_box_of_the_list(shipped):
    def search(first, count):
        return f"<h1>Furniture</h1><p>{SENTENCE * 8}</p><div class=more>{cards(first, count)}</div>"

    assert rows_by_page(shipped["goods"], [search(100, 20), search(200, 3), search(300, 4)]) == [20, 3, 4]


def test_a_list_that_one_ads_page_has_beside_its_facts_gives_no_rows(shipped):
    pages = [own_page(n, 1, others=cards(200) * (n in (4, 13))) for n in range(15)]
    assert rows_by_page(shipped["goods"], pages[4:5]) == [8]  # Alone, it cannot be told.
    assert rows_by_page(shipped["goods"], pages) == [1] * 15


def test_a_listing_among_its_ads_pages_stays_one_though_its_cards_show_the_same_facts(shipped):
    listing = "".join(
        f"<div class=card><h3><a href=/ad/{n}>Walnut cabinet {n}</a></h3><p class=price>${300 + n}</p>"
        f"<dl><dt>Lot<dd>{100 + n}<dt>Width<dd>{40 + n} cm<dt>Weight<dd>{5 + n} kg</dl></div>"
        for n in range(8)
    )
    frame = "".join(f"<i class=part-{letter}></i>" for letter in "abcdefghijklmnopqrstuvwxyz")
    pages = [frame + (f"<h1>Furniture</h1><div>{listing}</div>" if n == 4 else own_page(n, 3)) for n in range(10)]
    assert rows_by_page(shipped["goods"], pages) == [1, 1, 1, 1, 8, 1, 1, 1, 1, 1]
