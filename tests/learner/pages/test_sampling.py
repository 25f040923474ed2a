from hypothesis import given
from hypothesis import strategies as st

from learner.inputs.documents import Document
from learner.pages import sampling
from learner.pages.sampling import read_by_site

TABLE = "<table class=specs><tr><td class=name>a<td class=value>b</table>"
LIST = "<section class=facts><dl><dt>a<dd>b</dl></section>"


def describe(site, pages):
    size = len(pages)
    return lambda page: (site, size)


@given(st.lists(st.sampled_from("abc"), max_size=30))
def test_interleaved_sites_keep_their_order_and_get_their_own_sample(hosts):
    documents = [Document(n, html="<p>", url=f"http://{host}/{n}") for n, host in enumerate(hosts)]
    read = [(document.id, reading) for document, reading in read_by_site(documents, describe, sample=4)]
    assert read == [(n, (host, min(4, hosts.count(host)))) for n, host in enumerate(hosts)]


def test_a_lone_page_holds_back_only_so_much_and_its_site_is_learned_again(monkeypatch):
    monkeypatch.setattr(sampling, "MAX_WAITING", 10 * sampling.PAGE_OVERHEAD)
    hosts, taken = ["rare"] + ["big"] * 100 + ["rare"] * 4, []
    documents = (taken.append(n) or Document(n, html="<p>", site=host) for n, host in enumerate(hosts))
    stream = read_by_site(documents, describe, sample=4)
    assert next(stream)[1] == ("rare", 1)
    assert len(taken) == 10
    assert list(stream)[-1][1] == ("rare", 4)


def test_a_template_that_comes_late_gets_a_reader_of_its_own():
    documents = [Document(n, html=html) for n, html in enumerate([TABLE] * 9 + [LIST] * 2)]
    sizes = [size for _, (_, size) in read_by_site(documents, describe, sample=4, by_template=True)]
    assert sizes == [4] * 9 + [2] * 2


def test_the_host_names_the_site():
    assert Document(1, url="https://me:pw@WWW.Cars.example:81/a", site="x").site_key == "cars.example:81"
    assert Document(1, url="http://[broken", site="folder").site_key == "folder"
