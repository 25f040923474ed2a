import pytest
from hypothesis import given
from hypothesis import strategies as st

from learner.read.link_identity import Link, LinkIndex, LinkRule

# The ad's code, the night, and its place in the list.
FORMS = [
    "/ad/{code}",
    "/ad/{code}?search={night}f3a&position={place}",
    "/view?ref={code}",
    "/view?utm_id={code}&utm_source=night{night}",
    "/view.php?id={code}&s=x{night}y&n={place}",
    "/s/t{night}k/ad/{code}",
    "/ad/{code};visit=v{night}",
    "/#/ad/{code}",
]


class Crawls:
    def __init__(self):
        self.rule, self.stored = LinkRule(), {}

    def night(self, *pages):
        """The key of each link and card."""
        index = LinkIndex(self.rule, (Link(url, card, key, False) for key, (url, card) in self.stored.items()))
        keys = []
        for page in pages:
            index.learn(links := [Link(f"http://a.test{path}", card) for path, card in page])
            for link in links:
                known = index.find(link) or index.renamed(link)
                link.key = known.key if known else index.address(link)
                index.add(link)
                self.stored[link.key] = link.url, link.card
                keys.append(link.key)
        return keys


@given(st.sampled_from(FORMS), st.booleans(), st.randoms(use_true_random=False))
def test_each_ad_keeps_one_key_and_shares_it_with_none(form, has_cards, chance):
    crawls, keys = Crawls(), {}
    for night in range(4):
        ads = chance.sample(range(2 * night, 2 * night + 16), 16)
        shown = [
            (form.format(code=f"K{ad:03}", night=night, place=place % 8), f"Car m{ad} ${ad + night}00" * has_cards)
            for place, ad in enumerate(ads)
        ]
        for ad, key in zip(ads, crawls.night(shown[:8], shown[8:]), strict=True):
            assert keys.setdefault(ad, key) == key
    assert len(set(keys.values())) == len(keys)


def test_a_promoted_copy_is_the_ad_and_a_twin_is_not():
    page = [("/ad/2?top=1", "Kia Rio $5,000 Featured"), ("/ad/1?v=1", "Kia Rio $5,000"), ("/ad/3?v=1", "Ford Ka $900")]
    promoted, twin, _, itself = Crawls().night(page, [("/ad/2", "Kia Rio $5,000")])
    assert promoted == itself != twin


@pytest.mark.parametrize("form", ["/camry?id={}", "/camry/{}", "/view?id={}"])
def test_identical_cars_under_their_own_numbers_stay_apart(form):
    crawls = Crawls()
    keys = [crawls.night([(form.format(n), "Toyota Camry $9,000") for n in ns]) for ns in ([11, 12, 13], [13, 14, 15])]
    assert len({*keys[0], *keys[1]}) == 5


def test_a_title_in_the_link_may_be_edited():
    crawls = Crawls()
    before = crawls.night([("/kia-rio-7001234", "Kia Rio 2013 blue $5,000"), ("/ford-ka-7001299", "Ford Ka $900")])
    assert crawls.night([("/kia-rio-reduced-7001234", "Kia Rio 2013 blue reduced $4,500")]) == before[:1]


@pytest.mark.parametrize(("own", "varying"), [("/view?id=1", {"?s"}), ("/view", set())])
def test_a_canonical_url_is_believed_unless_it_would_merge_ads(own, varying):
    index = LinkIndex(LinkRule(), [Link(f"http://a.test/view?id={n}&s=x", f"Car m{n}") for n in range(5)])
    index.learn_canonical("http://a.test/view?id=1&s=x", f"http://a.test{own}")
    assert index.rule.varying == varying
