"""Points set by limits, with and without a stated confidence."""

import pickle

import numpy as np
import pytest
from scipy.optimize import brentq
from scipy.special import bdtr, ndtr

import roccvx
from roccvx import InfeasibleError, InputError, Target
from tests.samples import HANLEY, close, empirical, gaussian, quantiles


@pytest.fixture(scope="module")
def curve():
    return roccvx.fit(*gaussian())


def counted(point):
    fpr, tpr = point.observed.rates
    return figures_at(fpr, tpr)


def figures_at(fpr, tpr, prior=0.2):
    """What each limit bounds, written out from its definition."""
    rate = prior * tpr + (1 - prior) * fpr
    return {
        "max_fpr": fpr,
        "min_tpr": tpr,
        "max_rate": rate,
        "min_precision": prior * tpr / rate,
        "min_npv": (1 - prior) * (1 - fpr) / (1 - rate),
    }


def slack(name, limit, figures):
    return (limit - figures[name]) * (1 if name.startswith("max") else -1)


LIMITS = {"max_fpr": 0.05, "min_tpr": 0.9, "max_rate": 0.15, "min_precision": 0.6, "min_npv": 0.95}


@pytest.mark.parametrize(("name", "limit"), LIMITS.items())
def test_each_limit_is_met_exactly_by_the_fit_or_the_counts_and_broken_by_neither(
    curve, name, limit
):
    point = curve.operating_point(Target(**{name: limit}, prior=0.2))
    fitted = slack(name, limit, figures_at(point.fpr, point.tpr))
    assert min(fitted, slack(name, limit, counted(point))) >= 0
    if fitted > 1e-10:
        table = curve.cutoffs()
        row = np.flatnonzero((table.tp == point.observed.tp) & (table.fp == point.observed.fp))[0]
        row += 1 if name in ("min_tpr", "min_npv") else -1
        assert slack(name, limit, figures_at(table.fp[row] / 100, table.tp[row] / 100)) < 0


@pytest.mark.parametrize("method", ["auto", "empirical"])
@pytest.mark.parametrize(("name", "limit"), LIMITS.items())
def test_binormal_closed_forms(name, limit, method):
    z = quantiles(20_000)
    target = pickle.loads(pickle.dumps(Target(**{name: limit}, prior=0.2)))
    point = roccvx.fit_scores(negatives=z, positives=z + 2, method=method).operating_point(target)
    exact = brentq(lambda t: figures_at(ndtr(-t), ndtr(2 - t))[name] - limit, -4, 6)
    assert point.threshold == close(exact, 0.005)


def test_several_limits_give_the_highest_tpr_within_them(curve):
    assert curve.operating_point(Target(max_fpr=0.5, min_tpr=0.5)).fpr == close(0.48, 0.02 + 1e-9)
    both = Target(max_fpr=0.5, min_precision=0.5, prior=0.1)
    assert curve.operating_point(both).precision == close(0.5)
    with pytest.raises(InfeasibleError, match="the nearest has FPR"):
        curve.operating_point(Target(max_fpr=0.01, min_tpr=0.99))


def test_floors_on_tpr_and_npv_together_ask_for_the_lowest_fpr(curve):
    floors = {"min_tpr": 0.7, "min_npv": 0.95}
    each = [curve.operating_point(Target(**{k: v}, prior=0.2)).threshold for k, v in floors.items()]
    assert curve.operating_point(Target(**floors, prior=0.2)).threshold == min(each)


def test_a_limit_that_only_the_fit_can_meet_is_infeasible():
    z = quantiles(50)
    curve = roccvx.fit_scores(negatives=np.r_[z, 9], positives=z + 2, method="binormal")
    with pytest.raises(InfeasibleError, match="the nearest has FPR"):
        curve.operating_point(Target(max_fpr=0.015, min_tpr=0.001))


def test_a_limit_finer_than_the_sample_is_extrapolated_and_says_so(curve):
    shown, finer, finest = (curve.operating_point(Target(max_fpr=x)) for x in (1e-2, 1e-3, 1e-4))
    assert shown.threshold < finer.threshold < finest.threshold
    assert (finer.fpr, finer.observed.fp) == close((1e-3, 0))
    assert "finer than 100 negative cases can show" in repr(finer)
    assert curve.operating_point(Target(max_fpr=1e-12)).observed[:2] == (1, 0)
    assert "finer than" not in repr(shown)
    assert "100 positive cases" in repr(curve.operating_point(Target(min_npv=0.999, prior=0.5)))


@pytest.mark.parametrize("limit", [{"max_fpr": 0}, {"max_fpr": 1}, {"min_tpr": 1}, {"min_npv": 1}])
def test_a_limit_of_zero_or_one_is_read_on_the_counts(curve, limit):
    target = Target(**limit, prior=0.5)
    expected = roccvx.fit(*gaussian(), method="empirical").operating_point(target)
    assert curve.operating_point(target).threshold == expected.threshold
    assert expected.constant is None


def test_a_limit_inside_a_bin_splits_it():
    curve = roccvx.fit_histograms(**HANLEY, edges=range(6))
    for limit in 0.06, 0.1, 0.15:
        point = curve.operating_point(Target(max_fpr=limit))
        assert 3 < point.threshold < 4
        assert max(point.fpr, point.observed.fp / 58) == close(limit, 1e-6)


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
