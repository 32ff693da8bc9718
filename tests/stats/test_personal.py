import numpy as np
import pytest
from scipy.stats import pearsonr
from sklearn.linear_model import LinearRegression

from core.stats.personal import cross_products, personal_correlation


def test_it_is_the_correlation_of_what_users_and_controls_leave_over():
    rng = np.random.default_rng(0)
    tables = rng.standard_normal((30, 8, 4)) @ rng.standard_normal((4, 4))
    tables += rng.standard_normal((30, 1, 4))
    rows = tables.reshape(-1, 4)
    controls = np.hstack([rows[:, 2:], np.eye(30).repeat(8, axis=0)])
    left = rows[:, :2] - LinearRegression().fit(controls, rows[:, :2]).predict(controls)

    value, low, high = personal_correlation(np.array([cross_products(t) for t in tables]))
    assert value == pytest.approx(pearsonr(*left.T).statistic)
    assert low < value < high


def test_a_prediction_made_of_the_controls_has_none():
    tables = np.random.default_rng(0).standard_normal((30, 8, 4))
    tables[:, :, 0] = 2 * tables[:, :, 2] + 1
    assert personal_correlation(np.array([cross_products(t) for t in tables])) == (0, 0, 0)
