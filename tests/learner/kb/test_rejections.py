import msgspec
import pytest

from learner.api import Document, KnowledgeBase, extract, learn
from learner.kb.rejections import Rejection

PAGE = "<h1>Oak table</h1><p>Seats six, and folds away.</p><p>Colour: <b>brown</b></p><p>Maker: <i>Holt</i></p>"


@pytest.mark.parametrize("url", ["http://a.example:port/2?b", "http://[a/2?b"])
def test_a_page_at_an_invalid_address_is_read_beside_one_with_a_rejection(tmp_path, url):
    own = "http://a.example/1"
    rejected = msgspec.to_builtins([Rejection.of("colour", "brown", own, "")])
    taught = Document(1, html=PAGE, url=own, fields={"colour": "brown", "maker": "Holt"}, rejected=rejected)
    learn(kb := KnowledgeBase(tmp_path, must_exist=False), [taught])
    found = extract(kb, [Document(1, html=PAGE, url=own), Document(2, html=PAGE, url=url)])
    assert [record.fields for record in found] == [{"maker": "Holt"}, {"colour": "brown", "maker": "Holt"}]
