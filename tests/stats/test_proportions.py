import pytest
from scipy.stats import binomtest

from core.stats.intervals import wilson


@pytest.mark.parametrize(("hits", "trials"), [(0, 3), (5, 8), (8, 8)])
def test_the_wilson_interval_is_scipys(hits, trials):
    expected = binomtest(hits, trials).proportion_ci(method="wilson")
    assert wilson(hits, trials) == pytest.approx(tuple(expected), abs=1e-4)
