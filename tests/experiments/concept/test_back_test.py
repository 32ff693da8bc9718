"""The back-test's agreement, on made-up choices."""

import numpy as np

from core.domain import Item
from core.experiments.concept.back_test import back_test
from core.experiments.concept.results import ConceptUnit, ItemTrial
from core.experiments.concept.verdict import trust

ITEMS = [Item(str(n)) for n in range(12)]
SEGMENTS = {str(s): [f"{s}-{n}" for n in range(15)] for s in range(4)}


def outcome(seed, real_chance):
    """Each segment's agents favour a quarter of the items, and the first's choose more of all."""
    rng, units = np.random.default_rng(seed), {}
    for segment, users in enumerate(SEGMENTS.values()):
        for user in users:
            trials = {
                item.id: ItemTrial(
                    wins=int(rng.random() < 0.1 + 0.5 * (n % 4 == segment) + 0.3 * (segment == 0)),
                    meetings=1,
                    really_chosen=rng.random() < real_chance(n % 4 == segment, segment),
                )
                for n, item in enumerate(ITEMS)
            }
            units[user] = ConceptUnit(user=user, trials=trials)
    return back_test(units, SEGMENTS, ITEMS)


def test_agents_who_favour_what_their_segment_chooses_are_a_fair_guide():
    test = outcome(0, lambda favoured, segment: 0.5 if favoured else 0.1)
    assert test.agreement == "good"
    assert 1 < test.low < 5 < test.high


def test_a_segment_that_chooses_more_of_everything_is_no_agreement():
    tests = [outcome(seed, lambda _, segment: 0.1 if segment else 0.5) for seed in range(60)]
    poor = [test for test in tests if test.agreement == "poor"]
    assert len(poor) >= 58
    assert trust(poor[0]).startswith("Do not rely on this")


def test_a_handful_of_real_choices_is_no_test():
    test = outcome(0, lambda favoured, segment: 0.05 * favoured)
    assert (test.agreement, test.ratio) == ("untested", None)
    assert trust(test).startswith("Do not rely on this")
