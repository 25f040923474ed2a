import pytest
from hypothesis import given
from hypothesis import strategies as st

from learner.core.errors import UserError
from learner.pages.outline import text_of
from learner.pages.page import Page


@pytest.mark.parametrize(
    "opening", ["<font size=2>", "<div class=ad>", "<b><i>", "<span><div>", "<DIV><FONT>", "<center><p><font>"]
)
def test_a_long_page_of_unclosed_tags_keeps_every_ad(opening):
    page = Page("".join(f"{opening}Ad {n}<hr>" for n in range(3000)))
    assert text_of(page.body).split("\n") == [f"Ad {n}" for n in range(3000)]


def test_real_nesting_past_the_limit_is_refused():
    assert text_of(Page("<div>" * 2000 + "deep" + "</div>" * 2000).body) == "deep"
    with pytest.raises(UserError, match=r"http://a\.example/: .* 2,048 levels"):
        text_of(Page("<div>" * 3000 + "deep" + "</div>" * 3000, "http://a.example/").body)


@pytest.mark.parametrize(
    ("html", "text"),
    [
        ("<html><body><p>a</p></body>b<p>c</p></html>d<p>e", "a\nb\nc\nd\ne"),
        ("<title>t</title><main>a</main><p>b", "a\nb"),
        ("<p>a<!-- no -->b<script>no</script>c\0d", "abcd"),
        ('<meta charset="latin-1"><p>é €', "é €"),
        ("", ""),
        ("<!-- only -->", ""),
    ],
)
def test_the_body_holds_what_a_browser_shows(html, text):
    assert text_of(Page(html).body) == text


@pytest.mark.parametrize(
    ("href", "url"),
    [("b?x=1", "http://a.example/base/b?x=1"), ("#top", None), ("mailto:a@a.example", None), ("http://[", None)],
)
def test_links(href, url):
    assert Page('<base href="/base/">', "http://a.example/").link(href) == url


@given(st.lists(st.sampled_from(["<p>", "</body>", "</html>", "<head>", "<frameset>", "<", "\x01"]) | st.text()))
def test_any_text_parses(pieces):
    page = Page("".join(pieces))
    assert page.body.tag == "body"
    assert "\0" not in text_of(page.body)
