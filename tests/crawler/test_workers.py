import random

import pytest

from crawler import workers
from learner.api import Document, extract
from learner.inputs.files import refuse

CARS = ["2004 Toyota Camry", "2011 Honda Jazz", "2008 Ford Focus", "2015 Mazda CX-5", "2013 Kia Rio"]


def document(n, chance):
    """Ads, detail pages whose template shows only in a sample, and listings whose later pages bring new cells."""
    host, kind = chance.choice("ab"), chance.choice(["text", "detail", "detail", "listing"])
    if kind == "text":
        return Document(n, text=f"{CARS[n % 5]}, ${n + 30}00")
    if kind == "detail":
        stated = {"Mileage": f"{n + 40},000", "Doors": n % 4 + 2}
        facts = "".join(f"<div class=r><div>{name}</div><div>{value}</div></div>" for name, value in stated.items())
        html = f"<p>From $9,900</p><h1>{CARS[n % 5]}</h1><div class=facts>{facts}</div><p>${n + 30}00 ono</p>"
    else:
        card = "<li><h2><a href=/{0}>{1}</a></h2><b class=price>${0}00</b><i class=x{2}>{0},000 km</i></li>"
        html = "<ul>" + "".join(card.format(n + 30 + k, car, "abc"[n // 40]) for k, car in enumerate(CARS)) + "</ul>"
    return Document(n, html=html, url=f"http://{host}.test/{n}")


@pytest.mark.parametrize("documents_a_batch", [1, 7, 1000])
def test_the_result_is_the_same_however_the_input_is_cut(shipped, monkeypatch, documents_a_batch):
    monkeypatch.setattr(workers, "BATCH_SIZE", documents_a_batch * workers.DOCUMENT_SIZE)
    kb, chance = shipped["cars"], random.Random(1)
    documents = [document(n, chance) for n in range(120)]
    whole = [record.as_line(kb.fields) for record in extract(kb, documents)]
    assert {found["source"] for line in whole for found in line["evidence"].values()} == {"facts", "card", "frames"}
    assert list(workers.extracted_lines(kb, documents, refuse, workers=2)) == whole
