import random

import pytest

from crawler.store.history import correct
from crawler.store.merging import merge
from crawler.store.rereading import reextract

CAMRY = "2004 Toyota Camry, auto, one owner, ${}"
JAZZ = "2011 Honda Jazz manual, 96,000 kms, $7,200"


def state(node):
    return [(row["text"], row["price"], bool(row["gone_at"])) for row in node.rows()], node.changes()


@pytest.mark.parametrize("seed", range(20))
def test_nights_spread_over_nodes_give_the_history_of_one_machine(nodes, seed):
    chance = random.Random(seed)
    alone, total, workers = nodes(), nodes(), [nodes(), nodes()]
    prices = dict.fromkeys("123", 5000)
    for _ in range(6):
        prices = {link: price - chance.choice([0, 0, 100]) for link, price in prices.items()}
        ads = [(link, f"{CAMRY.format(price)}, lot {link}") for link, price in prices.items() if chance.random() < 0.8]
        alone.crawl(("0", JAZZ), *ads)
        chance.choice(workers).crawl(("0", JAZZ), *ads)
        for worker in chance.sample(workers, chance.randrange(3)):
            merge(total.store, worker.store)
    for worker in workers:
        merge(total.store, worker.store)
    assert state(total)[0] == state(alone)[0]
    assert sorted(total.changes()) == sorted(alone.changes())
    merged = total.rows(), total.store.query("select * from changes order by 1, 2, 3, at")
    assert not any(count for worker in workers for count in merge(total.store, worker.store).values())
    assert (total.rows(), total.store.query("select * from changes order by 1, 2, 3, at")) == merged


@pytest.mark.parametrize("order", [1, -1])
def test_a_linkless_ad_edited_between_two_nodes_stays_one(nodes, order):
    total, first, second = nodes(), nodes(), nodes()
    first.crawl(CAMRY.format(5000), JAZZ)
    second.crawl(CAMRY.format(4500))
    second.crawl(CAMRY.format(4500))
    for source in [first, second][::order] * 2:
        merge(total.store, source.store)
    assert state(total) == ([(CAMRY.format(4500), 4500, False), (JAZZ, 7200, True)], [("price", 5000, 4500)])


def test_an_edit_that_the_node_recognises_after_a_merge(nodes):
    total, worker = nodes(), nodes()
    for price, ran_out in [(5000, True), (4500, False), (4500, True)]:
        worker.crawl(CAMRY.format(price), ran_out=ran_out)
        merge(total.store, worker.store)
    assert total.rows() == worker.rows()
    assert total.changes() == [("price", 5000, 4500)]


def test_corrections_and_relearning_survive_and_are_no_change(nodes):
    total, worker = nodes(), nodes()
    worker.crawl(("1", JAZZ), blind_to=["price"])
    merge(total.store, worker.store)
    reextract(total.store, total.kb)
    correct(total.table, total.rows()[0]["id"], {"model": "Fit"})
    merge(total.store, worker.store)
    assert [(row["model"], row["price"]) for row in total.rows()] == [("Fit", 7200)]
    worker.crawl(("1", JAZZ))
    merge(total.store, worker.store)
    assert [(row["model"], row["price"], bool(row["reviewed_at"])) for row in total.rows()] == [("Fit", 7200, True)]
    assert not total.changes()
