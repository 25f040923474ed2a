import random

import pytest

from learner.core.weights import Weights


def test_a_fit_finds_what_tells_the_right_candidate_and_survives_its_file():
    chance = random.Random(0)

    def rivals():
        right = chance.randrange(4)  # The fourth is "not stated".
        return [
            ({"unit": "km" if n == right else "kg", "noise": chance.random(), "bias": 1}, n == right) for n in range(3)
        ]

    weights = Weights.from_tsv(Weights.fit("g", [rivals() for _ in range(200)], 3.0).as_tsv())
    good, bad = ({"unit": unit, "noise": 0.5, "bias": 1} for unit in ("km", "kg"))
    assert weights.score("g", bad) < -2 and weights.score("g", good) > 2
    reasons = weights.explain("g", good.items())
    assert reasons[0][0] == "unit km"
    assert sum(weight for _, weight in reasons) == pytest.approx(weights.score("g", good))
