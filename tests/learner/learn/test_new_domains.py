import random
import re
import shutil
from pathlib import Path

import pytest

from learner.api import Document, KnowledgeBase, evaluate, extract, learn
from learner.learn.learning import teach

GUIDE = (Path(__file__).parents[3] / "docs/new-domain.md").read_text()
SYLLABLES = "ba ren tol mi zor que ldan fy wes kar nio pel".split()


def name(rng):
    return "".join(rng.sample(SYLLABLES, 3)).title()


def fields_of(kb, text):
    return next(extract(kb, [Document("ad", text=text)])).fields


def talks(seed, count):
    rng = random.Random(seed)
    for number in range(count):
        speaker, host = f"{name(rng)} {name(rng)}", f"{name(rng)} {name(rng)}"
        room, time = f"{name(rng)} Hall {rng.randint(1, 900)}", f"{rng.randint(1, 6)}:{rng.choice(['00', '30'])} pm"
        seats = rng.randint(20, 90)
        text = rng.choice(
            [
                f"Speaker: {speaker}\nHost: {host}\nPlace: {room}\nTime: {time}\nSeats: {seats}",
                f"At {time} {speaker} will talk in {room}, which seats {seats}. Ask {host} for one of 40 permits.",
                f"{host} welcomes {speaker}, who speaks in {room} at {time}. Doors close at 9:15 pm; it seats {seats}.",
            ]
        )
        yield Document(number, text=text, fields={"speaker": speaker, "room": room, "time": time, "seats": seats})


def test_examples_alone_make_a_domain_with_open_ended_fields(tmp_path):
    kb = KnowledgeBase(tmp_path / "talks", must_exist=False)
    learn(kb, talks(1, 40))
    assert {f.name: f.type for f in kb.fields} == {"room": "text", "seats": "number", "speaker": "text", "time": "text"}
    result = evaluate(kb, talks(2, 40))
    assert (result.seen, result.misses) == (0, [])
    assert fields_of(kb, "The canteen is closed today.") == {}


@pytest.mark.parametrize(("text", "field", "value"), re.findall(r'(?m)^# [^:]+: "(.+)" gives (\w+) (.+)$', GUIDE))
def test_the_guides_frames_for_the_papers_five_domains(tmp_path, text, field, value):
    numbers, names = ("margin", "hectares", "draught"), ("code", "target")
    declared = [f"[fields.{f}]\ntype = '{'number' if f in numbers else 'text'}'\n" for f in numbers + names]
    (tmp_path / "domain.toml").write_text("".join(declared))
    (tmp_path / "own-frames.txt").write_text(GUIDE.split("```")[3])
    assert {name: str(found) for name, found in fields_of(KnowledgeBase(tmp_path), text).items()} == {field: value}


@pytest.fixture
def boats(tmp_path):
    (tmp_path / "domain.toml").write_text(
        "[fields.builder]\ntype = 'choice'\n[fields.model]\n[fields.berths]\ntype = 'number'\nmarks = ['berths']\n"
    )
    kb = KnowledgeBase(tmp_path)
    models = {"Halvor": ["Petrel", "Skua", "Clean"], "Marlo": ["Tern", "Gannet"]}
    rows = [(b, m, n) for b, names in models.items() for m in names for n in (2, 4, 6)]
    learn(kb, [Document(i, cells={"builder": b, "model": m, "berths": str(n)}) for i, (b, m, n) in enumerate(rows)])
    return kb


def test_unlabelled_ads_teach_ordinary_words_abbreviations_and_new_names(boats):
    ads = ["Halvor Skua with 4 brths, kept very clean", "Marlo Fulmar for sale, with a clean hull", "Marlo Tern, tidy"]
    probe = "Fulmar with 6 brths, and all is clean"
    assert fields_of(boats, probe).get("model") == "clean"
    learn(boats, [Document(n, text=f"{ads[n % 3]}. Ref x{n + 100}") for n in range(60)])
    assert fields_of(boats, probe) == {"model": "Fulmar", "berths": 6}
    assert fields_of(boats, "Halvor Clean, 2 berths")["model"] == "Clean"


def test_labels_teach_a_rival_context(boats):
    def ad(n):
        return Document(n, text=f"Marlo Tern {n + 100}. The tender has {2 + n % 4} berths", fields={"berths": None})

    assert fields_of(boats, "Skua. The tender has 2 berths").get("berths") == 2
    plain = [Document(n, text=f"Halvor Skua {n + 100}. She has 4 berths", fields={"berths": 4}) for n in range(15)]
    learn(boats, [*map(ad, range(15)), *plain])
    assert "berths" not in fields_of(boats, "Skua. The tender has 2 berths")
    assert fields_of(boats, "Skua. She has 6 berths")["berths"] == 6


def test_min_certainty_leaves_a_doubtful_field_empty(boats):
    assert fields_of(boats, "Selling her\nA fine Skua") == {"model": "Skua"}
    domain = boats.path / "domain.toml"
    domain.write_text(domain.read_text().replace("[fields.model]", "[fields.model]\nmin_certainty = 0.95"))
    assert fields_of(KnowledgeBase(boats.path), "Selling her\nA fine Skua") == {}


def test_corrections_of_unknown_names_do_not_cost_a_field_its_list(boats):
    rng = random.Random(3)
    learn(boats, [Document(n, text=f"A fine {(m := name(rng))} to sail", fields={"model": m}) for n in range(12)])
    assert fields_of(boats, "Halvor Petrel, 4 berths")["model"] == "Petrel"


def test_an_append_cut_short_by_a_crash_loses_no_other_example(boats):
    path = boats.path / "taught/examples.jsonl"
    before = len(boats.taught())
    path.write_bytes(path.read_bytes() + b'{"id": "half')
    teach(boats, [Document("a", text="Skua", fields={"model": "Skua"})])
    teach(boats, [Document("a", text="Skua", fields={"berths": None})])
    assert len(boats.taught()) == before + 1
    assert [d.fields for d in boats.taught().values() if d.text] == [{"model": "Skua", "berths": None}]


def test_labels_that_the_base_has_learned_do_not_count_twice(boats):
    ads = [
        Document(n, text=f"Sloop, mooring ${900 + n}, yours for ${7000 + n}", fields={"price": 7000 + n})
        for n in range(12)
    ]
    learn(boats, ads)
    once = boats.model.weights["labels"]
    (boats.path / "learned").rename(boats.path / "base")
    shutil.rmtree(boats.path / "taught")
    learn(again := KnowledgeBase(boats.path), ads)
    assert once
    assert again.model.weights["labels"] == once


def test_a_value_that_a_general_frame_matches_is_not_learned_as_wrong(tmp_path):
    ads = [
        Document(n, text=f"The firm paid {20 + 3 * n} crowns for it", fields={"sum": f"{20 + 3 * n} crowns"})
        for n in range(40)
    ]
    learn(kb := KnowledgeBase(tmp_path, must_exist=False), ads)
    (unit,) = kb.reader.read("The firm paid 70 crowns for it")[0].values()
    assert (unit.value, unit.frame) == ("70 crowns", "sum: N crowns")
    assert unit.certainty > 0.9
