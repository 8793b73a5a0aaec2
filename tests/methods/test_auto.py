"""The default: ratio splines, with log densities where those suit the scores."""

import numpy as np
import pytest

import roccvx
from tests.samples import HANLEY, binormal_histograms, close, gaussian, quantiles


def densities(curve):
    return [part for part in curve.components if part.method == "log_densities"]


def share(curve):
    return sum(part.weight for part in densities(curve))


def test_log_densities_take_half_of_a_curve_that_they_suit():
    curve = roccvx.fit(*gaussian(200))
    steps = curve.components[-1]
    assert (steps.method, steps.weight < 0.1) == ("steps", True)
    assert share(curve) == close((1 - steps.weight) / 2)


def test_ratings_have_no_densities():
    assert densities(roccvx.fit_ratings(**HANLEY)) == []


def test_the_default_has_a_model_at_a_billion_cases():
    curve = roccvx.fit_histograms(**binormal_histograms(cases=10**9))
    assert curve.model().curve().auc() == close(curve.auc())
    index = int(np.argmax([part.weight for part in curve.components[:-1]]))
    assert curve.model(index).coefficients.value == close(
        curve.components[index].coefficients, 1e-2
    )


def test_densities_that_cannot_follow_the_scores_leave_no_bias():
    """Both classes have the same comb, which the ratio does not see."""
    table = binormal_histograms(cases=3000)
    comb = np.where(np.arange(60) % 12 < 4, 300, 1)
    table["negatives"] *= comb
    table["positives"] *= comb
    auto, ratios = (roccvx.fit_histograms(**table, method=m) for m in ("auto", "ratio_spline"))
    assert densities(auto)
    assert share(auto) < 1e-6
    assert auto.auc() == close(ratios.auc(), 1e-7)


@pytest.mark.parametrize("power", [1, 9])
def test_every_weight_follows_from_its_loss(power):
    y, scores = gaussian(3000)
    parts = roccvx.fit(y, scores**power).components[:-1]
    losses = np.array([part.loss for part in parts])
    weights = np.exp((losses.min() - losses) / 2)
    found = np.array([part.weight for part in parts])
    assert found / found.sum() == close(weights / weights.sum())


def test_cvxpy_finds_each_pair_of_log_densities():
    curve = roccvx.fit(*gaussian(30))
    first = len(curve.components) - len(densities(curve)) - 1
    for index, part in enumerate(densities(curve), first):
        model = curve.model(index)
        assert model.problem.status == "optimal"
        assert model.coefficients.value == close(part.coefficients, 2e-3)


def test_the_model_of_log_densities_has_the_log_ratio_of_two_gaussians():
    curve = roccvx.fit_scores(negatives=quantiles(5000), positives=1 + 1.5 * quantiles(5000))
    best = np.argmax([part.weight * (part.method == "log_densities") for part in curve.components])
    scores = np.array([-1.0, 0, 1, 2])
    true = scores**2 / 2 - (scores - 1) ** 2 / 4.5 - np.log(1.5)
    assert curve.model(int(best)).log_ratio(scores).value == close(true, 0.06)
