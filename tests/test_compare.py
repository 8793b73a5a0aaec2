"""The paired bootstrap of two detectors."""

import numpy as np
import pytest

import roccvx
from roccvx import Bayes, InfeasibleError, InputError, Target, Youden, compare_curves
from tests.samples import CRITERIA, METHODS, close, gaussian

Y, GOOD = gaussian(80, shift=2)
WORSE = GOOD + gaussian(80, shift=0, seed=1)[1] * 1.5


@pytest.mark.parametrize("method", METHODS)
def test_the_difference_is_that_of_the_two_fits(method):
    found = compare_curves(Y, GOOD, WORSE, Bayes(0.4), method=method, n_resamples=60, rng=0)
    first, second = (
        roccvx.fit(Y, scores, method=method).operating_point(Bayes(0.4)).gain
        for scores in (GOOD, WORSE)
    )
    assert found.difference.estimate == close(first - second, 0.01)
    assert found.difference.low > 0
    assert found.pvalue < 0.05


@pytest.mark.parametrize("statistic", [*CRITERIA, (0, 0.2), {"tpr": (0.8, 1), "standardize": True}])
def test_swapping_the_detectors_changes_the_sign(statistic):
    options = {"method": "empirical", "n_resamples": 50, "rng": 0}
    forward = compare_curves(Y, GOOD, WORSE, statistic, **options)
    backward = compare_curves(Y, WORSE, GOOD, statistic, **options, n_jobs=2)
    assert forward.statistic > 0
    assert (forward.statistic, forward.pvalue) == close((-backward.statistic, backward.pvalue))
    assert forward.difference.low == close(-backward.difference.high)


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"counts": 1 + np.arange(160) % 3},
        {"groups": np.arange(160) % 50},
        {"sample_weight": 1 + np.arange(160) % 3},
    ],
    ids=lambda options: "".join(options),
)
def test_whole_areas_agree_with_delongs_test(options):
    found = compare_curves(Y, GOOD, WORSE, (0, 1), method="empirical", rng=0, **options).difference
    formula = roccvx.compare_auc(Y, GOOD, WORSE, **options).difference
    assert found.estimate == close(formula.estimate)
    assert found.standard_error == pytest.approx(formula.standard_error, rel=0.08)


@pytest.mark.parametrize("method", ["auto", "empirical"])
def test_a_detector_does_not_differ_from_its_mirror_image(method):
    found = compare_curves(
        Y, GOOD, -GOOD, Youden(), direction_b="lower", method=method, n_resamples=30, rng=0
    )
    assert (found.difference.low, found.difference.high, found.pvalue) == (0, 0, 1)


def test_many_rows_stay_paired():
    y, scores = gaussian(6000)
    other = scores + gaussian(6000, shift=0, seed=1)[1] / 5
    found = compare_curves(y, scores, other, (0, 1), method="empirical", n_resamples=300, rng=0)
    formula = roccvx.compare_auc(y, scores, other).difference
    assert found.difference.standard_error == pytest.approx(formula.standard_error, rel=0.15)


def test_a_row_that_lacks_either_score_is_missing():
    gappy = np.where(np.arange(160) == 3, np.nan, WORSE)
    options = {"method": "empirical", "n_resamples": 20, "rng": 0}
    with pytest.raises(InputError, match="score_b has 1 missing"):
        compare_curves(Y, GOOD, gappy, Youden(), **options)
    kept = (np.delete(column, 3) for column in (Y, GOOD, WORSE))
    omitted = compare_curves(Y, GOOD, gappy, Youden(), nan_policy="omit", **options)
    assert omitted == compare_curves(*kept, Youden(), **options)


def test_a_target_out_of_reach_is_refused():
    with pytest.raises(InfeasibleError):
        compare_curves(Y, GOOD, WORSE, Target(max_fpr=0.01, min_tpr=0.99), method="empirical")


def test_independent_samples_agree_with_delongs_test():
    y, other = gaussian(50, shift=1, seed=2)
    options = {"y_true_b": y, "alternative": "greater"}
    found = compare_curves(Y, GOOD, other, (0, 1), method="empirical", rng=0, **options)
    formula = roccvx.compare_auc(Y, GOOD, other, **options)
    assert found.statistic == pytest.approx(formula.statistic, rel=0.08)
    assert (found.pvalue < 0.01, found.difference.high) == (True, np.inf)


def test_a_sample_entered_twice_is_not_paired_with_itself():
    found = compare_curves(Y, GOOD, GOOD, Youden(), y_true_b=Y, n_resamples=10, rng=0)
    assert found.difference.low < 0 < found.difference.high


def test_a_difference_without_variance_is_refused():
    with pytest.raises(InputError, match="has no variance"):
        compare_curves(Y, Y, 0 * Y, (0, 1), method="empirical", n_resamples=20)


def test_a_handful_of_groups_is_referred_to_t():
    groups = np.arange(160) % 4
    found = compare_curves(Y, GOOD, WORSE, (0, 1), method="empirical", groups=groups, rng=0)
    formula = roccvx.compare_auc(Y, GOOD, WORSE, groups=groups)
    assert found.df == close(3)
    assert found.statistic == pytest.approx(formula.statistic, rel=0.06)
