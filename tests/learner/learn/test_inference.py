import json

import pytest

from learner.api import Document, KnowledgeBase, evaluate, extract, learn, read_documents
from learner.learn.inference import fields_from_labels


@pytest.mark.parametrize(
    ("labels", "kind"),
    [([5, "n/a", None, ""], "number"), (["5", "1,200.50", -3], "number"), (["007", "12"], "text"), ([5, "A4"], "text")],
)
def test_a_labels_type(labels, kind):
    assert [each.type for each in fields_from_labels(Document(1, "", fields={"x": x}) for x in labels)] == [kind]


@pytest.mark.parametrize(("written", "missing"), [(float, "n/a"), (str, None), (float, float("nan"))])
def test_number_labels_as_people_write_them(tmp_path, written, missing):
    ads = [{"text": f"Kayak, weighs {n}.5 kg, seats 2", "fields": {"weight": written(n + 0.5)}} for n in range(11, 31)]
    ads.append({"text": "Kayak, seats 2", "fields": {"weight": missing}})
    (path := tmp_path / "a.jsonl").write_text("\n".join(map(json.dumps, ads)))
    learn(kb := KnowledgeBase(tmp_path / "kb", must_exist=False), read_documents([path]))
    assert [r.fields for r in extract(kb, [Document(1, "Canoe, weighs 24.5 kg, seats 3")])] == [{"weight": 24.5}]
    assert evaluate(kb, read_documents([path])).misses == []
