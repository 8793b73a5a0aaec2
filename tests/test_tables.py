"""Histograms, rating tables and bare points as input."""

import numpy as np
import pytest

import roccvx
from roccvx import Bayes, RocSpline, Target, Youden
from tests.samples import GRID, HANLEY, METHODS, assert_is_a_roc_curve, close

EDGES = np.array([0, 1, 2, 4, 5, 9])


@pytest.mark.parametrize("method", METHODS)
def test_histograms_follow_their_edges_and_their_direction(method):
    curve = roccvx.fit_histograms(**HANLEY, edges=EDGES, method=method)
    threshold = curve.operating_point(Youden()).threshold
    assert_is_a_roc_curve(curve)
    assert 2 <= threshold <= 5.5
    flipped = {name: counts[::-1] for name, counts in HANLEY.items()}
    mirror = roccvx.fit_histograms(
        **flipped, edges=7 - 3 * EDGES[::-1], method=method, direction="lower"
    )
    assert mirror.operating_point(Youden()).threshold == close(7 - 3 * threshold, 1e-6)


def test_a_bin_is_smoothed_through_where_tied_scores_are_not():
    binned = roccvx.fit_histograms(**HANLEY, edges=np.arange(6) - 0.5)
    counts = HANLEY["negatives"] + HANLEY["positives"]
    tied = roccvx.fit(np.repeat([0, 1], 5), np.tile(range(5), 2), counts=counts)
    assert binned.operating_point(Target(max_fpr=0.1)).fpr == close(0.095, 0.005 + 1e-9)
    assert tied.operating_point(Target(max_fpr=0.1)).threshold == 3.5


def test_no_threshold_enters_an_open_bin():
    curve = roccvx.fit_histograms(**HANLEY, edges=[-np.inf, 1, 2, 3, 4, np.inf])
    for prior in 0.01, 0.1, 0.5, 0.9, 0.99:
        point = curve.operating_point(Bayes(prior))
        assert 1 <= point.threshold <= 4 or point.constant is not None


def test_edges_may_span_every_float():
    curve = roccvx.fit_histograms(**HANLEY, edges=np.array([-1.7, 1, 1.2, 1.3, 1.4, 1.7]) * 1e308)
    assert 1e308 < curve.operating_point(Youden()).threshold < 1.7e308


def test_shares_and_heights_give_the_curve_of_the_counts_without_the_class_sizes():
    exact = roccvx.fit_ratings(**HANLEY, method="empirical").auc()
    for widths in 1, np.diff(EDGES):
        table = {name: np.divide(row, sum(row)) / widths for name, row in HANLEY.items()}
        curve = roccvx.fit_histograms(**table, edges=EDGES, method="empirical")
        assert (curve.auc(), curve.n_negative) == (close(exact), None)
        assert "class sizes unknown" in repr(curve)
        assert roccvx.fit_histograms(**table, edges=EDGES).auc() == close(exact, 0.03)


def test_the_threshold_goes_to_the_middle_of_empty_bins():
    table = {"negatives": [3, 0, 0, 0], "positives": [0, 0, 0, 3], "edges": range(5)}
    assert (
        roccvx.fit_histograms(**table, method="empirical").operating_point(Youden()).threshold == 2
    )
    assert 1 < roccvx.fit_histograms(**table).operating_point(Youden()).threshold < 3


def test_ratings_have_the_area_of_their_scores():
    counts = HANLEY["negatives"] + HANLEY["positives"]
    exact = roccvx.auc(np.repeat([0, 1], 5), np.tile(range(5), 2), counts=counts)
    curve = roccvx.fit_ratings(**HANLEY, method="empirical")
    assert (curve.auc(), curve.n_negative, curve.n_positive) == (close(exact), 58, 51)


@pytest.mark.parametrize("method", [m for m in METHODS if m not in ("density_spline", "binormal")])
@pytest.mark.parametrize(
    "table", [([5], [3]), ([0, 5, 0], [0, 0, 3]), ([1, 0, 0, 0], [0, 0, 0, 1])], ids=str
)
def test_ratings_with_few_or_empty_categories(method, table):
    curve = roccvx.fit_ratings(negatives=table[0], positives=table[1], method=method)
    assert_is_a_roc_curve(curve)
    observed = curve.operating_point(Youden()).observed
    assert (observed.fp, observed.fn) == (0, 0) or len(table[0]) == 1


def noisy_points():
    rng, x = np.random.default_rng(0), np.linspace(0.02, 0.98, 88)
    return (np.array([x**2, 2 * x - x**2]) + rng.normal(0, 0.02, (2, 88))).clip(0, 1), x


def test_noisy_points_in_any_order_give_the_curve_behind_them():
    (fpr, tpr), _ = noisy_points()
    curve, order = roccvx.fit_points(fpr=fpr, tpr=tpr), np.random.default_rng(1).permutation(88)
    assert_is_a_roc_curve(curve)
    assert curve.tpr_at(GRID[10:]) == close((2 * np.sqrt(GRID) - GRID)[10:], 0.025)
    assert roccvx.fit_points(fpr=fpr[order], tpr=tpr[order]).to_dict() == curve.to_dict()


@pytest.mark.parametrize(("sign", "direction"), [(-1, "higher"), (1, "lower")])
def test_the_thresholds_of_points_are_interpolated_and_show_the_direction(sign, direction):
    (fpr, tpr), x = noisy_points()
    curve = roccvx.fit_points(fpr=fpr, tpr=tpr, thresholds=sign * 10 * x, method=RocSpline(knots=0))
    point = curve.operating_point(Youden())
    assert (point.direction, point.threshold) == (direction, close(sign * 5, 0.3))
    assert curve.rates_at(point.threshold) == close((point.fpr, point.tpr))


def test_a_few_published_points_are_not_smoothed_away():
    fpr, tpr = [0.01, 0.05, 0.2], [0.9, 0.96, 0.99]
    assert roccvx.fit_points(fpr=fpr, tpr=tpr).tpr_at(fpr) == close(tpr, 0.02)


def test_scikit_learns_curve_gives_the_same_points():
    from sklearn.metrics import roc_curve

    y, scores = [0, 0, 0, 0, 1, 1, 1], [1, 2, 3, 6, 4, 5, 7]
    fpr, tpr, thresholds = roc_curve(y, scores)
    curve = roccvx.fit_points(fpr=fpr, tpr=tpr, thresholds=thresholds, method="empirical")
    assert curve.auc() == close(roccvx.auc(y, scores))
    assert curve.operating_point(Youden()).threshold == 4


@pytest.mark.parametrize("method", ["empirical", "hull"])
def test_points_of_equal_rank_are_all_kept(method):
    curve = roccvx.fit_points(fpr=[0.1, 0.3], tpr=[0.7, 0.5], thresholds=[2, 1], method=method)
    point = curve.operating_point(Youden())
    assert (point.threshold, point.fpr, point.tpr) == (2, 0.1, 0.7)


def test_points_that_double_back_are_read_at_their_best():
    curve = roccvx.fit_points(
        fpr=[0.1, 0.3, 0.25, 0.4], tpr=[0.5, 0.6, 0.75, 0.7], method="empirical"
    )
    assert (curve.tpr_at(0.25), curve.fpr_at(0.75)) == close((0.75, 0.25))
