from dataclasses import replace
from html import escape

import msgspec
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from lxml.html import fragment_fromstring

from learner.content import read_offers
from learner.core.errors import UserError
from learner.inputs.documents import Document
from learner.pages.offers import expos
from learner.pages.offers.genetic import genetic_patterns
from learner.pages.offers.layout import OfferLayout
from learner.pages.offers.template import OfferTemplate, learn_template
from learner.pages.offers.window import Window
from learner.pages.page import Page

CARS = ["Kia Rio", "Fiat Panda", "Ford Ka", "Opel Corsa", "Seat Ibiza", "Audi A3", "Mini One", "Saab 900"]
STORIES = [
    "One careful owner from new, and always kept in a garage overnight.",
    "Bought for my daughter, who has since moved abroad for her studies.",
    "Small dent in the rear door, otherwise tidy both inside and out.",
    "Timing belt done last spring; receipts come along with the car.",
    "Four winter tyres included. Viewing on weekday evenings only please.",
    "Company vehicle, serviced by the main dealer at every interval.",
    "Starts first time even in frost, and uses no oil between services.",
    "Project for an enthusiast: the clutch slips and the sills need welding.",
]
STANDARD = (
    "Every car that we sell is inspected in our own workshop, and comes with three months of cover, "
    "a full tank and a fresh roadworthiness certificate."
)
METHODS = ["template", "rsa", "lsa", "chfr", "gpr"]


def site(main, title="", side=""):
    return f"""<html><head><title>{title} | Motor Mart</title><script>var x = 1</script></head><body>
    <div class=top><a href=/>Motor Mart</a> <a href=/sell>Sell your car with us for $15</a></div>
    <div class="wrap"><div id="ad">{main}</div><div id="side">{side}</div></div>
    <div id="foot">Finance from $299 a month. Serving drivers all over the country since 1998.</div></body></html>"""


def ad(n, body=None, before="", after="", side=""):
    body = STORIES[n] if body is None else body
    return site(f"<h1>{CARS[n]}</h1>{before}<div class=text>{body}</div>{after}", CARS[n], side)


def redesigned(n):
    return f"""<body><p>Welcome to the new look of our marketplace</p><main class=new><h2>{CARS[n]}</h2>
    <section class=story>{STORIES[n]}</section></main><p>All prices include sales tax</p>"""


def plain(n):
    return f"{CARS[n]}\n{STORIES[n]}"


def texts(sources, learn_from=None):
    template = learn_template([Page(source) for source in sources[:learn_from]])
    return [template.apply(Page(source)).text for source in sources]


def offers(sources, method):
    documents = [Document(n, html=source, url=f"https://mart.example/{n}") for n, source in enumerate(sources)]
    return [offer for _, offer in read_offers(documents, method)]


def similar(n):
    cards = (
        f"<div class=card><h3><a href=/{k}>{CARS[k]}</a></h3><p>{STORIES[k]} {STORIES[k - 1]}</p></div>"
        for k in range(n + 1, n + 4)
    )
    return f"<div class=more>{''.join(cards)}</div>"


@pytest.mark.parametrize("count", [1, 2, 3, 5])
def test_what_varies_but_is_no_offer_is_dropped(count):
    def before(n):
        return (
            f"<p class=when>Posted {n + 2} days ago</p><p class=seen>{n * 7 + 3} views</p><a class=btn href=/s>Save</a>"
        )

    sources = [ad(n, before=before(n), after=similar(n)) for n in range(count)]
    assert texts(sources) == [plain(n) for n in range(count)]


@pytest.mark.parametrize("count", [1, 3, 6])
def test_one_dealers_standard_text_is_kept(count):
    sources = [ad(n, f"<p>{STORIES[n]}</p><p>{STANDARD}</p><ul><li>Open Sundays</ul>") for n in range(count)]
    assert texts(sources) == [f"{plain(n)}\n{STANDARD}\nOpen Sundays" for n in range(count)]


def test_an_employers_standard_section_beside_the_description_is_kept():
    def page(n):
        return site(f"<h1>{CARS[n]}</h1><div><div class=intro>{STANDARD}</div><div class=role>{STORIES[n]}</div></div>")

    assert texts([page(n) for n in range(4)])[1] == f"{CARS[1]}\n{STANDARD}\n{STORIES[1]}"


def test_standard_sections_like_the_description_are_kept():
    perks = "<div class=text><h3>Perks</h3><ul><li>Free coffee all day<li>A bicycle of your own</ul></div>"
    found = texts([ad(n, after=perks + "<div class=end>Thanks for looking</div>") for n in range(4)])
    assert found[0] == f"{plain(0)}\nPerks\nFree coffee all day\nA bicycle of your own"


def test_the_sites_long_warning_after_a_short_ad_is_dropped():
    warning = "Never send money ahead, and do not pay a deposit of $500 to a seller whom you have not met. " * 2
    assert texts([ad(n, after=f"<div class=tips>{warning}</div>") for n in range(4)])[0] == plain(0)


def test_a_second_copy_for_small_screens_is_dropped():
    def page(n):
        return ad(n, STORIES[n] * 3, after=f"<div class=phone>{STORIES[n] * 3}</div>")

    assert texts([page(n) for n in range(3)])[0] == f"{CARS[0]}\n{STORIES[0] * 3}"


@pytest.mark.parametrize("body", ["Runs well, $900", STANDARD, ""])
def test_ads_that_differ_in_their_titles_alone_come_out_whole(body):
    found = texts([*(ad(n, body) for n in range(4)), ad(4)], learn_from=4)
    assert found == [*(f"{CARS[n]}\n{body}".strip() for n in range(4)), plain(4)]


def test_a_short_ad_that_shares_its_block_with_the_title():
    sources = [site(f"<h2>{CARS[n]}</h2><p>Red, ${n + 1}00</p>") for n in range(3)]
    assert texts(sources)[2] == "Ford Ka\nRed, $300"


@pytest.mark.parametrize("place", ["before", "after", "side"])
@pytest.mark.parametrize("count", [1, 4])
@pytest.mark.parametrize(
    ("box", "row"),
    [
        ("table", "<tr><td>{}<td>{}"),
        ("dl", "<dt>{}<dd>{}"),
        ("ul", "<li>{}: <b>{}</b>"),
        ("div", "<div><p>{}<p>{}</div>"),
    ],
)
def test_the_facts_box_is_kept_with_its_constant_rows(place, count, box, row):
    def facts(n):
        pairs = [("Price", f"${n + 3},500"), ("Mileage", f"{n + 6}0,000 km"), ("Gearbox", "manual")]
        return f"<{box} class=facts>{''.join(row.format(*pair) for pair in pairs)}</{box}>"

    text = " ".join(texts([ad(n, **{place: facts(n)}) for n in range(count)])[0].replace(":", "").split())
    assert text.replace(" Price $3,500 Mileage 60,000 km Gearbox manual", "|").count("|") == 1
    assert STORIES[0] in text
    assert "Finance" not in text


def test_a_value_keeps_its_name_and_a_seller_above_the_title_is_kept():
    def page(n):
        rate = f"<div class=name>Monthly payment:</div><div>${n + 1}99</div>"
        return site(f"<p>Garage {n}</p><h1>{CARS[n]}</h1><div class=text>{STORIES[n]}{rate}{STORIES[n + 1]}</div>")

    expected = [CARS[0], "Garage 0", STORIES[0], "Monthly payment:", "$199", STORIES[1]]
    assert texts([page(n) for n in range(3)])[0].split("\n") == expected


def test_a_column_of_facts_before_the_title_is_kept():
    def page(n):
        column = f"<div id=left><dl><dt>Seller<dd>Garage {n}<dt>Fuel<dd>Diesel</dl></div>"
        return site(f"{column}<div id=right><h1>{CARS[n]}</h1><div class=text>{STORIES[n]}</div></div>")

    assert texts([page(n) for n in range(4)], 3)[3] == f"{CARS[3]}\nSeller\nGarage 3\nFuel\nDiesel\n{STORIES[3]}"


def test_a_section_that_the_sample_lacked_is_kept():
    sources = [*(ad(n) for n in range(4)), ad(4, after=f"<div class=extras>{STANDARD}</div>")]
    assert texts(sources, learn_from=4)[4] == f"{plain(4)}\n{STANDARD}"


def test_the_sites_own_prompt_inside_the_description_is_dropped():
    sources = [ad(n, f"<div class=hint>Scan to open on your phone</div>{STORIES[n]}") for n in range(3)]
    assert texts(sources) == [plain(n) for n in range(3)]


@pytest.mark.parametrize("wrapper", ["<div class=nav-content>{}</div>", "<form>{}</form>", "<div hidden>{}</div>"])
def test_a_description_in_a_tab_or_a_form_is_found(wrapper):
    sources = [site(f"<h1>{CARS[n]}</h1>" + wrapper.format(f"<p>{STORIES[n] * 8}</p>")) for n in range(3)]
    assert texts(sources)[0] == f"{CARS[0]}\n{STORIES[0] * 8}"


def test_the_sites_name_in_a_heading_is_not_the_title():
    sources = [site(f"<h1>Motor Mart</h1><h3>{CARS[n]}</h3><div class=d>{STORIES[n]}</div>", CARS[n]) for n in range(3)]
    assert texts(sources) == [plain(n) for n in range(3)]


def test_a_title_that_most_ads_have_is_still_the_title():
    def page(n):
        return f"<h2>{CARS[n // 2]}</h2><h3>Garage {n}</h3><div class=d>{STORIES[n]}</div>"

    assert texts([page(n) for n in range(3)])[0] == f"{CARS[0]}\nGarage 0\n{STORIES[0]}"


def test_neighbours_that_only_a_style_parts_get_a_space():
    body = f"{STORIES[0]}<p><span class=k><i>Doors</i></span><span class=v>5</span> <b>Bo</b>ld<pre>a\nb</pre>"
    assert texts([ad(0, body)]) == [f"{plain(0)}\nDoors 5 Bold\na\nb"]


def test_several_templates_in_one_site():
    sources = [(redesigned if n % 2 else ad)(n) for n in range(8)]
    assert texts(sources) == [plain(n) for n in range(8)]


def test_a_template_that_comes_late_is_learned():
    template = learn_template([Page(ad(n)) for n in range(4)])
    for n in range(6):
        template.read(Page(redesigned(n)))
    assert [layout.pages for layout in template.layouts] == [6, 4]
    assert [template.read(Page(source)).text for source in (redesigned(7), ad(7))] == [plain(7)] * 2


def test_a_stored_template_knows_what_one_page_cannot():
    def page(n, notice="Ask the seller a question"):
        return Page(ad(n, before=f"<p>{notice}</p>"))

    stored = msgspec.json.encode(learn_template([page(n) for n in range(4)]).layouts)
    assert learn_template([page(5)]).apply(page(5)).text != plain(5)
    assert OfferTemplate(msgspec.json.decode(stored, type=list[OfferLayout])).apply(page(5)).text == plain(5)


def test_new_furniture_in_an_old_layout_is_relearned():
    def page(n, era):
        notices = "".join(f"<div>Notice {k} of {era}</div>" for k in "ABCDE")
        return Page(ad(n, before=f"<div class={era}>{notices}</div>"))

    template, pages = learn_template([page(n, "old") for n in range(4)]), [page(n, "new") for n in range(4)]
    template.forget_redesigned(pages)
    template.learn(pages)
    assert template.apply(page(6, "new")).text == plain(6)


TAGS = """$5|Doors: 4| |&amp;|<br>|<p>|</p>|<b>|</b>|<div>|</div>|<li>|<table><tr><td>|</table>|<a href=/x>|</a>|<pre>
|<h2>|<!-- id="ad" -->|id="side"|<script>|<form>|</body>""".split("|")
MARKUP = st.lists(st.sampled_from(STORIES[:3] + TAGS), max_size=14).map("".join)


@given(MARKUP, MARKUP)
def test_parsing_a_part_of_the_page_gives_the_same_offer(body, after):
    (layout,) = learn_template([Page(ad(n, side="<a href=/ads>Advertise</a>")) for n in range(3)]).layouts
    assert len(layout.window.cut(Page(ad(4))).html) < len(ad(4)) * 0.7
    uncut = replace(layout, window=Window(top=layout.window.top, stop=layout.window.stop))
    part, whole = (OfferTemplate([each]).apply(Page(ad(4, body, after=after))) for each in (layout, uncut))
    assert (part.text, part.html) == (whole.text, whole.html)


@settings(max_examples=25)
@given(st.lists(MARKUP, min_size=1, max_size=4), st.sampled_from(METHODS))
def test_any_markup_gives_html_with_the_same_text(sources, method):
    for offer in offers(sources, method):
        shown = fragment_fromstring(offer.html, create_parent=True).text_content()
        assert sorted("".join(shown.split())) == sorted("".join(offer.text.split()))


def test_html_keeps_the_structure_and_nothing_that_runs():
    body = (
        f'<p onclick="steal()">{STORIES[0]}<br><b>Firm</b> {escape("<script>price</script>")}</p><img src=//t.example>'
        '<ul><li><a href="javascript:steal()">One</a><li><a href="/two">Two</a></ul><table><tr><td><td>7</table>'
    )
    (offer,) = offers([ad(0, body)], "template")
    assert " ".join(offer.html.split()).replace("> <", "><") == (
        f"<h1>Kia Rio</h1><div><p>{STORIES[0]}<br><b>Firm</b> &lt;script&gt;price&lt;/script&gt;</p>"
        '<ul><li><a rel="noopener noreferrer">One</a></li>'
        '<li><a href="https://mart.example/two" rel="noopener noreferrer">Two</a></li></ul>'
        "<table><tbody><tr><td></td><td>7</td></tr></tbody></table></div>"
    )


def test_the_genetic_search_comes_within_a_few_words():
    for n, offer in enumerate(offers([ad(n) for n in range(6)], "gpr")):
        assert len(set(offer.text.split()) ^ set(plain(n).split())) <= 3


@pytest.mark.parametrize("method", METHODS[:4])
def test_each_method_removes_header_and_footer(method):
    assert [offer.text for offer in offers([ad(n) for n in range(6)], method)] == [plain(n) for n in range(6)]


@pytest.mark.parametrize(("method", "kept"), [("rsa", False), ("lsa", False), ("gpr", False), ("chfr", True)])
def test_only_header_and_footer_recognition_leaves_inner_patterns(method, kept):
    sources = [ad(n, f"{STORIES[n]}<p>Tell a friend about this car</p>{STORIES[n + 1]}") for n in range(6)]
    assert ("friend" in offers(sources, method)[0].text) is kept


def test_a_header_may_change_a_little():
    batch = [f"you are visitor {n} of our fine site {STORIES[n]}".split() for n in range(4)]
    mask = expos.header_and_footer(batch[0], expos.FrequencyIndex(batch))
    assert mask == b"\1" * 8 + b"\0" * len(STORIES[0].split())


@given(st.lists(st.lists(st.sampled_from("abc"), max_size=40), min_size=2, max_size=4))
def test_recursive_and_linear_search_find_the_same_patterns(batch):
    index = expos.FrequencyIndex(batch)
    assert expos.recursive_substrings(batch[0], index) == expos.linear_substrings(batch[0], index)


def test_the_genetic_search_is_seeded():
    batch = [f"{STORIES[n]} {STANDARD} {STORIES[n + 1]}".split() * 5 for n in range(4)]
    masks = {bytes(genetic_patterns(batch[0], expos.FrequencyIndex(batch))) for _ in range(3)}
    assert len(masks) == 1
    assert set(masks.pop()) == {0, 1}


def test_an_unknown_method_is_refused():
    with pytest.raises(UserError, match="unknown method 'magic'"):
        offers([ad(0)], "magic")


@pytest.mark.parametrize(
    ("when", "seen"),
    [
        ("Eingestellt am {}. Mai", "{} Aufrufe"),
        ("hace {} días", "Visitas: {}"),
        ("Dodane {} maja 2026", "Wyświetlenia: {}"),
        ("{} дня назад", "{} просмотров"),
        ("İlan Tarihi: {} Mayıs", "{} Görüntülenme"),
    ],
)
def test_dates_and_counters_in_other_languages_are_dropped(when, seen):
    before = f"<p class=when>{when}</p><p class=seen>{seen}</p>"
    assert texts([ad(n, before=before.format(n + 2, n * 7 + 3)) for n in range(3)]) == [plain(n) for n in range(3)]


def test_facts_that_are_worded_like_dates_of_posting_are_kept():
    facts = ["Updated sound system", "Serviced 2 months ago", "Raced 3 times", "Listed at $900"]
    found = texts([ad(n, before=f"<p class=fact>{fact}</p>") for n, fact in enumerate(facts)])
    assert [text.splitlines()[1] for text in found] == facts


@pytest.mark.parametrize(
    "lines",
    [
        ("Posted Monday", "Posted recently", "Listed last week"),
        ("Seen 12 times", "Viewed 1,204 times", "Saved 1 time"),
        ("Active 2 months ago", "Last seen a year ago", "Joined 3 years ago"),
    ],
)
def test_dates_and_counters_in_words_are_dropped(lines):
    found = texts([ad(n, before=f"<p class=when>{line}</p>") for n, line in enumerate(lines)])
    assert found == [plain(n) for n in range(3)]
