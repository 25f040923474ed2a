import pytest
from hypothesis import given
from hypothesis import strategies as st
from parsel import Selector

from crawler.review.highlights import stretches
from crawler.review.page_view import PageView
from crawler.review.preview import with_pages
from crawler.review.scoring import compare
from crawler.store.display import amount
from learner.core.cells import read_cell
from learner.core.fields import Field
from learner.inputs.documents import Document
from learner.kb.folder import KnowledgeBase
from learner.learn.evaluation import evaluate
from learner.learn.learning import learn, teach
from learner.pages.page import Page

places = st.integers(0, 12)
TAGS = ["<p>", "</p>", "<b>", "</b>", "<br>", "<table><tr><td>", "</table>", "<li>", "<pre>", "<x-y>", "<a href=x>"]
markup = st.lists(st.sampled_from([*TAGS, " ", "\n", "\xa0", "ab", "🚗", "&lt;", "é"]), max_size=25).map("".join)


@given(st.text(max_size=12), st.dictionaries(st.sampled_from("abc"), st.tuples(places, places)))
def test_stretches_keep_the_text_and_cover_each_span(text, spans):
    parts = stretches(text, spans)
    assert "".join(part.text for part in parts) == text
    for name, (start, end) in spans.items():
        assert "".join(part.text for part in parts if name in part.fields) == text[start:end] * (end <= len(text))


@given(markup)
def test_each_shown_text_is_found_at_its_place(html):
    view = PageView(Page(f"<div>start</div>{html}"))
    for run in Selector(view.html, type="html").css("[data-at]"):
        text, start = run.xpath("string()").get().strip(), int(run.attrib["data-at"])
        match = view.match_at((start, start + len(text.replace(" ", ""))))
        assert match.text.split() == text.split()
        assert view.spans_of([match])


@given(st.integers(1, 10**9), st.sampled_from([1, 10, 100]))
def test_a_shown_amount_reads_back(digits, scale):
    rent = Field("rent", "number", currency={"AUD": []}, period={"week": []})
    measures = {"currency": "AUD", "period": "week"}
    unit = read_cell(rent, amount(digits / scale, measures), "test")
    assert (unit.value, unit.measures) == (digits / scale, measures)


def reviewed(workspace, models):
    ads = [Document(n, f"{m} in good order", fields={"model": m}, identity=str(n)) for n, m in enumerate(models)]
    kb = KnowledgeBase(workspace.path / "kb/cars")
    teach(kb, ads)
    return kb, ads


@pytest.mark.usefixtures("small_kb")
def test_the_score_credits_no_memorised_label_even_of_a_reposted_ad(workspace):
    kb, ads = reviewed(workspace, ["Zorblat", "Zorblat", "Quindle"])
    learn(kb)
    assert evaluate(kb, ads).total.right == 3
    comparison = compare(kb, ads, lambda stage, done: None)
    assert (comparison.before.total.right, comparison.after.total.right, comparison.after.total.wanted) == (0, 0, 3)


@pytest.mark.usefixtures("small_kb")
def test_the_score_credits_what_carries_over_to_another_ad(workspace):
    kb, ads = reviewed(workspace, ["Zorblat", "Zorblat"])
    ads[1].text = "Selling my Zorblat"
    teach(kb, ads)
    comparison = compare(kb, ads, lambda stage, done: None)
    assert (comparison.before.total.right, comparison.after.total.right) == (0, 2)


def test_one_review_gives_no_score(workspace):
    assert compare(*reviewed(workspace, ["Zorblat"]), lambda stage, done: None) is None


def test_a_trial_has_its_own_rejections_whatever_was_read_before(workspace):
    kb = KnowledgeBase(workspace.path / "kb/cars")
    assert kb.rejections == []
    rejected = [{"field": "price", "words": "$15", "link": "http://a.example/1", "text": ""}]
    page = Document("p", html="<p>Post an ad for $15</p>", url="http://a.example/1", rejected=rejected)
    assert [each.words for each in with_pages(kb, "a.example", [page]).rejections] == ["$15"]
    assert kb.rejections == []
