"""A smooth curve's Bayes point, in the cases where plain replicates cover it too seldom."""

import numpy as np
import pytest

import roccvx
from experiments.scenarios import AWKWARD
from roccvx import Bayes, Youden
from tests.samples import quantiles


def interval(classes, criterion, resamples=100, method="auto"):
    curve = roccvx.fit_scores(negatives=classes[0], positives=classes[1], method=method)
    return curve.bootstrap(resamples, rng=0).operating_point(criterion)


def test_the_tpr_is_covered_where_the_ratio_bends_too_sharply_to_be_fitted():
    scenario, rng = AWKWARD["three modes"], np.random.default_rng(0)
    truth = scenario.best(1)[2]
    found = [interval(scenario.draw(rng, (900, 100)), Youden()).tpr for _ in range(60)]
    assert np.mean([tpr.low <= truth <= tpr.high for tpr in found]) > 0.88


@pytest.mark.parametrize("method", ["auto", "roc_spline"])
def test_a_lucky_lack_of_false_alarms_leaves_room_for_more(method):
    z = quantiles(60)
    found = interval((z.clip(None, 1.3) + z / 100, z + 2), Bayes(0.2), 400, method)
    assert found.point.observed.fp == 0
    assert found.fpr.high > 0.045


def test_a_bump_that_is_within_chance_leaves_the_corner_open():
    z = quantiles(60)
    found = interval((z, z + 0.8), Bayes(0.2), 400)
    assert found.point.constant is None
    assert (found.threshold.high, found.fpr.low, found.tpr.low) == (np.inf, 0, 0)
    assert "call nothing positive" in " ".join(found.notes)


def test_spreading_the_thresholds_sends_none_to_a_corner():
    found = interval((np.arange(10.0), np.arange(10.0) + 8), Youden(), 400)
    assert found.corner_share == 0
    assert 0 < found.threshold.low < 8.5 < found.threshold.high < 17
