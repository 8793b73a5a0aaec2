"""Small inputs that other ROC tools get wrong, each with its known answer."""

import numpy as np
import pytest

import roccvx
from roccvx import Bayes, EqualError, InfeasibleError, InputError, Maximin, Target, Youden
from tests.samples import (
    METHODS,
    MISS_COSTS_3,
    SMOOTH,
    SPLINES,
    assert_is_a_roc_curve,
    close,
    empirical,
    gaussian,
    quantiles,
)


@pytest.mark.parametrize(
    ("negatives", "positives", "area"),
    [
        ([2, 4, 6], [1, 3, 5], 1 / 3),
        ([1, 2, 2], [2, 2, 3], 7 / 9),
        ([2, 2, 1], [3, 2, 2], 7 / 9),
        ([5, 5, 5], [5, 5], 1 / 2),
        ([-np.inf, np.inf], [0, np.inf], 5 / 8),
        ([1.0], [np.nextafter(1, 2)], 1),
        (np.array([2**53]), np.array([2**53 + 1]), 1),
        (np.array([2**53]), np.array([2**53 + 1], np.uint64), 1),
        ([0] * 45_000 + [1] * 15_000, [0] * 15_000 + [1] * 45_000, 3 / 4),
    ],
)
def test_area(negatives, positives, area):
    assert empirical(negatives, positives).auc() == close(area, 1e-15)
    assert empirical(negatives, positives, direction="lower").auc() == close(1 - area, 1e-15)


@pytest.mark.parametrize("method", SMOOTH)
def test_the_direction_is_never_guessed(method):
    y, scores = gaussian(40)
    assert roccvx.fit(y, -scores, method=method).auc() < 0.3


@pytest.mark.parametrize(
    ("labels", "pos_label", "listed"),
    [
        (["well", "ill", "ill"], None, "'ill', 'well'"),
        ([1, 2, 2], None, "1, 2"),
        ([0, 1, 2], 1, "0, 1, 2"),
        (["well", "ill", "ill"], "sick", "'ill', 'well'"),
    ],
)
def test_the_label_is_never_guessed(labels, pos_label, listed):
    with pytest.raises(InputError, match=listed):
        roccvx.fit(labels, [1, 2, 3], pos_label=pos_label)


def test_int32_counts_do_not_overflow():
    counts = np.array([45_000, 15_000, 15_000, 45_000], np.int32)
    curve = roccvx.fit([0, 0, 1, 1], [0, 1, 0, 1], counts=counts, method="empirical")
    assert curve.auc() == 3 / 4
    assert curve.bootstrap(20, rng=0).auc().low == close(3 / 4, 0.01)


def test_missing_values():
    with pytest.raises(InputError, match=r"positives has 1 missing.*index 1.*nan_policy"):
        empirical([1, 3], [2, np.nan, 4])
    assert empirical([1, 3], [2, np.nan, 4], nan_policy="omit").auc() == 3 / 4


@pytest.mark.parametrize(
    ("labels", "weights", "lacking"),
    [([0, 0], None, "positive"), ([], None, "positive"), ([0, 1], [0, 1], "negative")],
)
def test_one_class(labels, weights, lacking):
    with pytest.raises(InputError, match=f"no {lacking} cases"):
        roccvx.fit(labels, np.arange(len(labels)), sample_weight=weights)


def test_weights():
    y, scores = [0, 0, 1, 1], [1, 3, 2, 4]
    assert roccvx.fit(y, scores, sample_weight=[1, 3, 2, 1], method="empirical").auc() == close(0.5)
    with pytest.raises(InputError, match="sample_weight holds -3"):
        roccvx.fit(y, scores, sample_weight=[1, -3, 2, 1])


@pytest.mark.parametrize("method", METHODS)
def test_a_row_of_zero_weight_sets_no_threshold_knot_or_range(method):
    weighted = roccvx.fit(
        [0, 0, 0, 1, 1], [1, 3, 9, 2, 4], sample_weight=[1, 1, 0, 1, 1], method=method
    )
    assert weighted.to_dict() == roccvx.fit([0, 0, 1, 1], [1, 3, 2, 4], method=method).to_dict()


def test_a_corner_wins():
    point = empirical([1, 2, 3, 6], [4, 5]).operating_point(Bayes(0.1))
    assert (point.rule(), point.threshold) == ("call nothing positive", np.inf)
    assert point.gain == close(-0.1)


def test_tied_optima_are_not_averaged():
    assert empirical([1, 4, 5], [2, 3, 6]).operating_point(Youden()).threshold == 5.5


def test_a_wide_gap_is_cut_in_the_middle():
    assert empirical([1, 2], [10, 11]).operating_point(Youden()).threshold == 6


@pytest.mark.parametrize("method", SPLINES)
def test_splines_separate_across_a_wide_gap(method):
    curve = roccvx.fit_scores(negatives=[1, 2], positives=[10, 11], method=method)
    assert 2 < curve.operating_point(Youden()).threshold <= 10


def test_one_outlier():
    curve = empirical([0.001, 0.002, 0.003], [0.004, 0.005, 1])
    assert curve.operating_point(Youden()).threshold == close(0.0035, 1e-15)


def test_a_target_between_steps():
    curve = empirical([1, 2, 3, 6], [2.5, 4, 5, 7])
    point = curve.operating_point(Target(min_tpr=0.8))
    assert (point.fpr, point.tpr) == (0.5, 1)
    with pytest.raises(InfeasibleError, match=r"FPR <= 0\.1 and TPR >= 0\.9"):
        curve.operating_point(Target(min_tpr=0.9, max_fpr=0.1))


def test_equal_error_with_ties():
    curve = empirical([1, 2, 2, 2], [2, 3])
    point = curve.operating_point(EqualError())
    assert curve.equal_error_rate() == close(0.3)
    assert max(point.fpr, point.fnr) == 0.5


def test_hull():
    assert empirical([1, 3], [2, 4]).auc() == 3 / 4
    assert roccvx.fit_scores(negatives=[1, 3], positives=[2, 4], method="hull").auc() == 7 / 8


@pytest.mark.parametrize("method", SPLINES)
@pytest.mark.parametrize(("sign", "direction"), [(1, "higher"), (-1, "lower")])
def test_a_detection_limit_is_a_chord_that_no_threshold_cuts(method, sign, direction):
    negatives = np.r_[np.zeros(200), np.exp(quantiles(200))]
    positives = np.r_[np.zeros(80), np.exp(quantiles(320) + 1)]
    curve = roccvx.fit_scores(
        negatives=sign * negatives, positives=sign * positives, method=method, direction=direction
    )
    fpr, tpr = curve.rates_at(sign * 1e-9)
    assert (fpr, tpr) == close((0.5, 0.8), 0.03)
    assert curve.rates_at(0) == (1, 1)
    along = np.linspace(fpr, 1, 9)
    assert curve.tpr_at(along) == close(np.linspace(tpr, 1, 9))
    for criterion in Target(max_fpr=0.75), Target(min_tpr=0.9), *map(Bayes, [0.6, 0.7, 0.8]):
        found = curve.operating_point(criterion).fpr
        assert found <= fpr + 1e-12 or found == 1


@pytest.mark.parametrize("method", SPLINES)
def test_two_positives(method):
    curve = roccvx.fit_scores(negatives=range(1, 9), positives=[4.5, 9], method=method)
    assert_is_a_roc_curve(curve)


def test_points_only():
    curve = roccvx.fit_points(fpr=[0.4, 0.1], tpr=[0.8, 0.5], method="empirical")
    assert curve.auc() == close(0.76)
    assert curve.operating_point(Youden()).threshold is None


@pytest.mark.parametrize("method", SMOOTH)
def test_smooth_thresholds(method):
    z = quantiles(20_000)
    curve = roccvx.fit_scores(negatives=z, positives=z + 2, method=method)
    assert curve.auc() == close(0.9214, 5e-4)
    for criterion, best in (Bayes(0.5), 1), (Bayes(0.2), 1.6931), (Maximin(MISS_COSTS_3), 0.6404):
        assert curve.operating_point(criterion).threshold == close(best, 0.015)


@pytest.mark.parametrize("method", [*SPLINES, "empirical", "hull"])
def test_perfect_separation_leaves_doubt(method):
    curve = roccvx.fit_scores(negatives=[1, 2, 3, 4], positives=[5, 6, 7, 8], method=method)
    area = curve.bootstrap(100, rng=0).auc()
    assert area.low < 0.8
    assert area.high <= 1


@pytest.mark.parametrize("method", ["auto", "empirical"])
def test_no_false_alarms_seen(method):
    curve = roccvx.fit_scores(negatives=range(72), positives=range(60, 100), method=method)
    assert curve.bootstrap(50, rng=0).rates_at(80).fpr.high == close(0.05, 0.002)


@pytest.mark.parametrize("method", ["auto", "empirical"])
def test_noise_is_worth_nothing_out_of_sample(method):
    apparent, honest = [], []
    for seed in range(12):
        curve = roccvx.fit(*gaussian(60, shift=0, seed=seed), method=method)
        point, fresh = curve.operating_point(Youden()), curve.bootstrap(100, rng=0)
        fpr, tpr, _ = fresh.out_of_sample(Youden())
        apparent.append(point.tpr - point.fpr)
        honest.append(tpr.estimate - fpr.estimate)
    assert np.mean(honest) == close(0, 0.04)
    assert np.mean(apparent) > np.mean(honest) + (0.08 if method == "empirical" else 0)
