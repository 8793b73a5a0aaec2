"""Points set by limits, with and without a stated confidence."""

import numpy as np
import pytest
from scipy.special import bdtr, ndtr

import roccvx
from roccvx import InfeasibleError, InputError, Target
from tests.samples import close, empirical, gaussian


@pytest.fixture(scope="module")
def curve():
    return roccvx.fit(*gaussian())


def test_a_smooth_curve_meets_each_limit_exactly_and_from_inside(curve):
    assert 0 <= 0.05 - curve.operating_point(Target(max_fpr=0.05)).fpr < 1e-10
    assert 0 <= curve.operating_point(Target(min_tpr=0.9)).tpr - 0.9 < 1e-10
    assert 0 <= curve.operating_point(Target(min_precision=0.5, prior=0.1)).precision - 0.5 < 1e-10


def test_several_limits_give_the_highest_tpr_within_them(curve):
    assert curve.operating_point(Target(max_fpr=0.5, min_tpr=0.5)).fpr == close(0.5)
    both = Target(max_fpr=0.5, min_precision=0.5, prior=0.1)
    assert curve.operating_point(both).precision == close(0.5)
    with pytest.raises(InfeasibleError, match="the nearest has FPR"):
        curve.operating_point(Target(max_fpr=0.01, min_tpr=0.99))


def test_a_limit_on_a_step_is_met_despite_rounding():
    curve = empirical(range(10), np.arange(10) + 0.5)
    assert curve.operating_point(Target(max_fpr=1 - 0.9)).fpr == 0.1
    assert curve.operating_point(Target(min_tpr=0.1 + 0.2)).tpr == 0.3


def test_precision_at_the_sample_prior_is_the_observed_one():
    curve = empirical([1, 2, 3, 6], [2.5, 4, 5, 7])
    point = curve.operating_point(Target(min_precision=0.75, prior="sample"))
    assert (point.observed.tp, point.observed.fp, point.precision) == (3, 1, 0.75)


@pytest.mark.parametrize("method", ["auto", "empirical"])
@pytest.mark.parametrize(("size", "limit", "level"), [(59, 0.05, 0.95), (300, 0.1, 0.9)])
def test_a_confident_threshold_is_the_neyman_pearson_order_statistic(method, size, limit, level):
    allowed = np.flatnonzero(bdtr(np.arange(size), size, limit) <= 1 - level).max()
    steps = np.arange(size)
    curve = roccvx.fit_scores(negatives=steps, positives=steps + 0.5, method=method)
    guarded = curve.operating_point(Target(max_fpr=limit, confidence_level=level))
    assert guarded.observed.fp == allowed
    guarded = curve.operating_point(Target(min_tpr=1 - limit, confidence_level=level))
    assert guarded.observed.fn == allowed


def test_the_true_rates_keep_their_limits_as_often_as_stated():
    kept = []
    for seed in range(300):
        curve = roccvx.fit(*gaussian(60, seed=seed), method="empirical")
        low = curve.operating_point(Target(max_fpr=0.1, confidence_level=0.8)).threshold
        high = curve.operating_point(Target(min_tpr=0.9, confidence_level=0.8)).threshold
        kept.append([ndtr(-low) <= 0.1, ndtr(1.5 - high) >= 0.9])
    assert np.mean(kept, axis=0) == close([0.89, 0.89], 0.09)


def test_too_few_cases_are_told_how_many_it_takes():
    curve = empirical(range(58), range(50, 60))
    with pytest.raises(
        InfeasibleError, match="takes 59 independent negative cases, and there are 58"
    ):
        curve.operating_point(Target(max_fpr=0.05, confidence_level=0.95))


def test_repeats_within_a_group_give_no_confidence():
    y, scores = (column.repeat(10) for column in gaussian(20))
    target = Target(max_fpr=0.05, confidence_level=0.95)
    assert roccvx.fit(y, scores).operating_point(target).observed.fp <= 4
    with pytest.raises(InfeasibleError, match="there are 20"):
        roccvx.fit(y, scores, groups=np.arange(400) // 10).operating_point(target)


def test_confidence_needs_the_class_sizes():
    curve = roccvx.fit_points(fpr=[0.1], tpr=[0.5], method="empirical")
    with pytest.raises(InputError, match=r"confidence_level.*n_negative and n_positive"):
        curve.operating_point(Target(max_fpr=0.2, confidence_level=0.9))
