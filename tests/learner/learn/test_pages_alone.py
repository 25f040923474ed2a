from learner.inputs.documents import Document
from learner.kb.folder import KnowledgeBase
from learner.learn.learning import learn


def test_a_field_that_only_pages_teach_is_not_sought_in_prose(tmp_path):
    pages = [
        Document(
            n, html=f"<h1>Car {n}</h1><p>Paint: <b>{colour}</b>", url=f"http://a.example/{n}", fields={"color": colour}
        )
        for n, colour in enumerate(["red", "blue", "green"])
    ]
    learn(KnowledgeBase(tmp_path / "kb", must_exist=False), pages)
    kb = KnowledgeBase(tmp_path / "kb")
    assert (list(kb.field_named), kb.framed) == (["color"], set())
