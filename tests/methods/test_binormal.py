"""The Gaussian baseline against its formula and a second optimiser, and the test of fit."""

import numpy as np
import pytest
from scipy.optimize import minimize
from scipy.special import chdtrc, ndtr, ndtri

import roccvx
from roccvx import InputError, RocSpline
from roccvx.methods import dorfman_alf
from tests.samples import GRID, HANLEY, close, gaussian, quantiles


def shares(a, b, criteria):
    edges = np.r_[-np.inf, criteria, np.inf]
    return np.diff(ndtr([edges, b * edges - a]))


def test_the_likelihood_is_at_its_maximum():
    counts = np.array(list(HANLEY.values()))
    best = minimize(
        lambda x: -(counts * np.log(shares(x[0], x[1], x[2:]).clip(1e-12))).sum(),
        [1.5, 1, 0.1, 0.4, 0.8, 1.5],
    ).x
    found = roccvx.fit_ratings(**HANLEY, method="binormal").parameters
    assert [found.a, found.b, *found.criteria] == close(best, 1e-5)
    assert found.d_a == close(found.a / np.sqrt((1 + found.b**2) / 2))


def test_the_step_is_newtons_by_finite_differences():
    counts, theta = np.array(list(HANLEY.values())), np.array([1.5, 0.8, 0.1, 0.4, 0.8, 1.5])
    nudges = 1e-4 * np.eye(6)

    def slopes(function):
        return lambda x: np.array([function(x + h) - function(x - h) for h in nudges]) / 2e-4

    score = slopes(lambda x: (counts * np.log(shares(x[0], x[1], x[2:]))).sum())
    expected = -np.linalg.solve(slopes(score)(theta), score(theta))
    p = dorfman_alf.probabilities(theta[None])
    step, decrement = dorfman_alf.newton_step(counts[:, None], theta[None], p)
    assert [*step[0], *decrement] == close([*expected, expected @ score(theta)], 1e-5)


def test_a_refit_is_the_fit_to_its_own_table():
    tables = 10**6 * np.array([list(HANLEY.values()), [[30, 9, 4, 11, 4], [1, 5, 2, 13, 30]]])
    first, second = (
        roccvx.fit_ratings(negatives=negatives, positives=positives, method="binormal")
        for negatives, positives in tables
    )
    refit = first._fitter.refit(second._cells)
    assert refit.tpr_at(GRID)[0] == close(second.tpr_at(GRID), 1e-5)


@pytest.mark.parametrize(("a", "b"), [(1.5, 1), (1, 0.3), (-0.5, 2), (4, 9)])
def test_expected_counts_give_back_their_curve(a, b):
    criteria = np.unique(np.r_[-1, 0, 1.2, (a + np.array([-1, 0.1, 1])) / b])
    negatives, positives = np.round(1e12 * shares(a, b, criteria))
    curve = roccvx.fit_ratings(negatives=negatives, positives=positives, method="binormal")
    assert (curve.parameters.a, curve.parameters.b) == close((a, b), 1e-6)
    assert curve.tpr_at(GRID[1:-1]) == close(ndtr(a + b * ndtri(GRID[1:-1])), 1e-7)
    assert curve.auc() == close(ndtr(a / np.hypot(1, b)), 1e-7)


def test_only_the_order_of_scores_matters():
    z = quantiles(2000)
    curve = roccvx.fit_scores(negatives=np.exp(z), positives=np.exp(2 + 2 * z), method="binormal")
    assert (curve.parameters.a, curve.parameters.b) == close((1, 0.5), 0.01)


@pytest.mark.parametrize(
    ("negatives", "positives"),
    [([5, 3], [2, 9]), ([5, 3, 0, 0], [0, 0, 2, 9]), ([5, 3, 1, 0], [0, 0, 2, 9]), ([4], [4])],
)
def test_a_degenerate_table_is_refused_with_its_cause(negatives, positives):
    with pytest.raises(InputError, match=r"not identified: no \w+ case lies strictly between"):
        roccvx.fit_ratings(negatives=negatives, positives=positives, method="binormal")


@pytest.mark.parametrize(
    ("negatives", "positives"),
    [
        ([11, 1, 3, 1, 0], [0, 0, 1, 5, 2]),
        ([39, 2, 1, 0, 9], [0, 2, 1, 1, 0]),
        ([1, 1, 1], [1, 1, 1]),
        ([3, 1, 0, 1, 0, 0, 0], [5, 34361, 383731, 382885, 2105, 50452, 92691]),
        ([8, 0, 1, 0, 41], [0, 44, 0, 6, 0]),
    ],
)
def test_replicates_of_a_sparse_table_converge(negatives, positives):
    curve = roccvx.fit_ratings(negatives=negatives, positives=positives, method="binormal")
    area = curve.bootstrap(100, rng=0).auc()
    assert 0 <= area.low < area.estimate < area.high <= 1


def test_goodness_of_fit_is_the_likelihood_ratio_test():
    curve = roccvx.fit_ratings(**HANLEY, method="binormal")
    counts, found = np.array(list(HANLEY.values())), curve.parameters
    expected = shares(found.a, found.b, found.criteria) * counts.sum(1, keepdims=True)
    statistic = 2 * (counts * np.log(counts / expected)).sum()
    assert curve.goodness_of_fit() == close((statistic, 2, chdtrc(2, statistic)), 1e-6)
    padded = {name: [0, *row[:2], 0, *row[2:]] for name, row in HANLEY.items()}
    padded_test = roccvx.fit_ratings(**padded, method="binormal").goodness_of_fit()
    assert padded_test[:2] == close((statistic, 2), 1e-4)
    assert roccvx.fit_ratings(**HANLEY, method="empirical").goodness_of_fit() == (0, 0, None)


@pytest.mark.parametrize("method", ["binormal", RocSpline(knots=1), "ratio_spline"], ids=str)
def test_a_true_model_leaves_about_one_unit_of_g_squared_a_degree_of_freedom(method):
    rng, truth = np.random.default_rng(0), shares(0.8, 1, np.linspace(-1, 1.8, 9))
    tests = []
    for _ in range(30):
        negatives, positives = rng.multinomial(300, truth)
        curve = roccvx.fit_ratings(negatives=negatives, positives=positives, method=method)
        tests.append(curve.goodness_of_fit()[:2])
    statistic, df = np.mean(tests, axis=0)
    assert statistic == pytest.approx(df, rel=0.3)


def test_a_false_model_is_rejected():
    table = {"negatives": [50, 300, 50, 300, 20, 5], "positives": [5, 20, 300, 50, 300, 50]}
    assert roccvx.fit_ratings(**table, method="binormal").goodness_of_fit().pvalue < 1e-10
    with pytest.raises(InputError, match="fitted to scores; use fit_ratings or fit_histograms"):
        roccvx.fit(*gaussian()).goodness_of_fit()
