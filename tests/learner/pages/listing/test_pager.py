import pytest

from learner.pages.listing.pager import next_page
from learner.pages.page import Page

HERE = "http://cars.example/s?q=kia&page=2"
ONE, TWO, THREE, NINE = (f"/s?q=kia&amp;page={n}" for n in (1, 2, 3, 9))


@pytest.mark.parametrize(
    "html",
    [
        f'<link rel="next" href="{THREE}">',
        *(
            f'<a href="{ONE}">back</a> <a href="{THREE}">{word}</a>'
            for word in ["Next »", "next 100 postings", "Nächste Seite", "Page suivante", "Далее", "下一页", "›", "»"]
        ),
        f'<a href="{THREE}" aria-label="Go to next page"></a>',
        f'<a href="{THREE}"><img src=n.gif alt="Volgende"></a>',
        f'<li class="pager-next"><a href="{THREE}">Eteenpäin</a></li>',
        f'<a href="{THREE}"><i class="fa fa-chevron-right"></i></a>',
        f'<a href="{NINE}">»</a><a href="{THREE}">›</a>',
        f'<p><a href="{ONE}">1</a> 2 <a href="{THREE}">3</a> <a href="{NINE}">9</a></p>',
        f'<ul><li><a href="{ONE}">1</a><li><a href="{TWO}">2</a><li><a href="{THREE}">3</a></ul>',
        f'<div class=carousel><a class=next href="/photo/2">Next</a></div><a href="{THREE}">Load more</a>',
        "".join(f'<div><a href="/ad/{n}">Weiter</a></div>' for n in range(4))
        + f'<p class=pager><a href="{THREE}">Weiter</a>',
    ],
)
def test_the_next_page(html):
    assert next_page(Page(html, HERE)) == "http://cars.example/s?q=kia&page=3"


@pytest.mark.parametrize(
    "html",
    [
        "",
        f'<a href="{TWO}">Next</a>',
        '<a href="/s?page=2&amp;q=kia#top">Next</a>',
        f'<a href="{ONE}">Next</a>',
        '<a href="/s">Next</a>',
        '<a href="/s?q=kia">Next</a>',
        '<link rel=next href="/s?page=3">',
        f'<li class=disabled><a href="{THREE}">Next</a></li>',
        '<a href="javascript:go(3)">Next</a>',
        '<a href="/ad/7">Next to new Kia Rio</a>',
        '<a href="/offers">»</a>',
        f'<p><a href="{ONE}">1</a> <b>2</b></p>',
        '<p>Rooms: 1 <a href="/rooms/two">2</a> <a href="/rooms/three">3</a></p>',
    ],
)
def test_the_last_page(html):
    assert next_page(Page(html, HERE)) is None


@pytest.mark.parametrize(
    ("here", "href"),
    [("/cars/", "/cars/2/"), ("/cars.html", "/cars-2.html"), ("/cars", "/cars?blad=2"), ("/", "/page2.html")],
)
def test_numbers_alone_from_the_first_page(here, href):
    page = Page(f'<div><b>1</b> <a href="{href}">2</a></div>', f"http://cars.example{here}")
    assert next_page(page) == f"http://cars.example{href}"
