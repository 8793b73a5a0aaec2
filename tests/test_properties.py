"""What must hold of every method, on seeded samples of several shapes."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import roccvx
from roccvx import Bayes, EqualError, Target, Youden
from tests.samples import CRITERIA, GRID, METHODS, SMOOTH, assert_is_a_roc_curve, close, merit

pytestmark = pytest.mark.parametrize("method", METHODS)


def skewed(rng):
    return rng.gamma(2, size=150), rng.gamma(4, 1.5, size=40)


def rounded(rng):
    return rng.normal(size=60).round(1), rng.normal(1, 2, size=70).round(1)


def two_modes(rng):
    return rng.normal(size=25), rng.normal(size=20) + 5 * (np.arange(20) % 2)


@pytest.fixture(params=[skewed, rounded, two_modes])
def data(request):
    classes = request.param(np.random.default_rng(1))
    return np.repeat([0, 1], list(map(len, classes))), np.concatenate(classes)


def thresholds(curve):
    criteria = Youden(), Bayes(0.3), EqualError(), Target(max_fpr=0.2)
    return np.array([curve.operating_point(criterion).threshold for criterion in criteria])


def test_shape_and_optimality(method, data):
    curve = roccvx.fit(*data, method=method)
    assert_is_a_roc_curve(curve)
    fpr, tpr = curve.rates_at(np.linspace(data[1].min() - 1, data[1].max() + 1, 20_001))
    for criterion in CRITERIA[: 3 if method == "hull" else None]:
        if isinstance(criterion, Target):
            continue  # the counts have a say in those: see test_rules.py
        point = curve.operating_point(criterion)
        assert merit(criterion, fpr, tpr).max() <= merit(criterion, point.fpr, point.tpr) + 1e-10
        assert curve.rates_at(point.threshold) == close((point.fpr, point.tpr))


def test_summaries_agree_with_each_other(method, data):
    curve, dense = roccvx.fit(*data, method=method), (np.arange(50_000) + 0.5) / 50_000
    assert curve.auc() == close(curve.tpr_at(dense).mean(), 1e-4)
    assert curve.auc() == close(1 - curve.fpr_at(dense).mean(), 1e-4)
    for axis in "fpr", "tpr":
        parts = (curve.partial_auc(**{axis: span}) for span in [(0, 0.13), (0.13, 0.7), (0.7, 1)])
        assert sum(parts) == close(curve.auc())
    assert curve.partial_auc(fpr=(0, 0.2)) == close(0.2 * curve.tpr_at(0.2 * dense).mean(), 1e-5)
    if method in SMOOTH:
        precision = 0.2 * dense / (0.2 * dense + 0.8 * curve.fpr_at(dense))
        assert curve.average_precision(0.2) == close(precision.mean(), 1e-4)
        assert curve.tpr_at(curve.equal_error_rate()) == close(1 - curve.equal_error_rate())


def test_row_order_and_counts_change_nothing(method, data):
    (y, scores), rng = data, np.random.default_rng(2)
    counts = rng.integers(0, 4, y.size)
    rows = rng.permutation(np.repeat(np.arange(y.size), counts))
    counted = roccvx.fit(y, scores, counts=counts, method=method)
    assert counted.to_dict() == roccvx.fit(y[rows], scores[rows], method=method).to_dict()


def test_row_order_changes_nothing_with_groups_or_weights(method):
    rng = np.random.default_rng(3)
    y, scores = np.repeat([0, 1], [60, 70]), np.concatenate(rounded(rng))
    order = rng.permutation(y.size)
    extras = {"groups": rng.integers(30, size=y.size), "sample_weight": rng.lognormal(size=y.size)}
    for name, column in extras.items():
        first = roccvx.fit(y, scores, method=method, **{name: column})
        second = roccvx.fit(y[order], scores[order], method=method, **{name: column[order]})
        assert thresholds(first) == close(thresholds(second), 1e-6)


def test_the_scale_of_weights_means_nothing(method):
    rng = np.random.default_rng(4)
    y, scores = np.repeat([0, 1], [150, 40]), np.concatenate(skewed(rng))
    weights = rng.lognormal(size=y.size)
    small, large = (
        roccvx.fit(y, scores, sample_weight=weights * k, method=method) for k in (1, 1e9)
    )
    assert thresholds(small) == close(thresholds(large), 1e-6)
    assert (large.n_negative, large.n_positive) == (150, 40)


def test_thresholds_follow_a_shift_a_scale_and_a_change_of_sign(method, data):
    y, scores = data
    curve = roccvx.fit(y, scores, method=method)
    moved = roccvx.fit(y, 1000 + 37 * scores, method=method)
    assert (thresholds(moved) - 1000) / 37 == close(thresholds(curve), 1e-6)
    assert moved.tpr_at(GRID[1:]) == close(curve.tpr_at(GRID[1:]), 1e-6)
    mirrored = roccvx.fit(y, -scores, method=method, direction="lower")
    assert (thresholds(mirrored) == -thresholds(curve)).all()


scores = st.lists(st.integers(-4, 4) | st.floats(-1e6, 1e6), min_size=1, max_size=12)


@given(negatives=scores, positives=scores)
def test_any_small_sample_gives_a_curve_and_a_rule(method, negatives, positives):
    if method == "binormal":
        negatives, positives = [*negatives, -3, 0, 3], [*positives, -2, 0, 2]
    curve = roccvx.fit_scores(negatives=negatives, positives=positives, method=method)
    assert_is_a_roc_curve(curve)
    point = curve.operating_point(Youden())
    assert point.tpr >= point.fpr
    assert point.observed[:2] == (point.predict(positives).sum(), point.predict(negatives).sum())
