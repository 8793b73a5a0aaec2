"""Decreasing, unimodal and log-concave densities."""

import cvxpy as cp
import numpy as np
import pytest

import roccvx
from roccvx import DensitySpline, InputError, Youden
from roccvx.solvers.one import solve
from tests.samples import close, gaussian, quantiles

BIMODAL = [40, 22, 9, 30, 55, 31, 0, 4, 12, 1], np.array([0, 1, 2, 3, 4, 4.5, 5, 7, 8, 9, 12])


def breach(shape, heights):
    """How far some evenly spaced heights are from a shape."""
    steps = np.diff(heights) / heights.max()
    if shape == "decreasing":
        return steps.max()
    if shape == "unimodal":
        peak = heights.argmax()
        return np.r_[-steps[:peak], steps[peak:]].max()
    return np.diff(np.log(heights[heights > 1e-4 * heights.max()]), 2).max()


@pytest.mark.parametrize("knots", [None, 5])
@pytest.mark.parametrize("shape", ["decreasing", "unimodal", "log_concave"])
def test_a_shape_holds_everywhere_on_data_that_lacks_it(shape, knots):
    x = np.linspace(0, 12, 2401)
    free, shaped = (
        roccvx.fit_density(*BIMODAL, method=DensitySpline(knots=knots, shape=s))
        for s in (None, shape)
    )
    assert breach(shape, free.pdf(x)) > 1e-5
    assert breach(shape, shaped.pdf(x)) < 1e-7
    assert np.trapezoid(shaped.pdf(x), x) == close(1, 1e-4)
    model = shaped.model()
    assert shape in model.constraints
    solve(model.problem)
    assert model.density().cdf(x) == close(shaped.cdf(x), 1e-4)


@pytest.mark.parametrize("direction", ["higher", "lower"])
@pytest.mark.parametrize("shape", ["decreasing", "unimodal", "log_concave"])
def test_both_classes_and_their_replicates_have_the_shape_and_meet_a_constraint(shape, direction):
    y, scores = gaussian(60)
    method = DensitySpline(knots=3, shape=shape, constraints=lambda m: [m.cdf(0.5)[0] == 0.6])
    curve = roccvx.fit(y, scores, method=method, direction=direction)
    x = np.linspace(scores.min(), scores.max(), 500)
    assert max(breach(shape, density.pdf(x)) for density in curve.densities) < 1e-7
    assert curve.densities.negatives.cdf(0.5) == close(0.6, 1e-6)
    scale, boot = curve._cells.scale, curve.bootstrap(4, rng=0)
    flows = boot._replicates.map(lambda batch: batch.path.flows(scale.centre(x))[1])
    assert max(breach(shape, row * scale.pace(scale.orient(x))) for row in flows) < 1e-6
    assert boot.operating_point(Youden()).tpr.high <= 1


def test_the_mode_is_that_of_the_greater_mass_and_not_of_a_narrow_spike():
    counts = np.array([2, 70, 2, 3, 10, 30, 50, 60, 50, 30, 10])
    method = DensitySpline(degree=0, knots=np.arange(1, 11), shape="unimodal")
    assert (
        roccvx.fit_density(counts, range(12), method=method).pdf(np.arange(11) + 0.5).argmax() == 7
    )


def test_a_narrow_peak_and_open_bins_can_be_log_concave():
    method = DensitySpline(shape="log_concave")
    peak = roccvx.fit_density([0, 0, 0, 10, 5000, 10, 0, 0], range(9), method=method)
    assert peak.cdf(5) - peak.cdf(4) > 0.98
    edges = [-np.inf, 0, 1, 2, 3, np.inf]
    opened = roccvx.fit_density([2000, 1000, 2000, 2000, 3000], edges, method=method)
    assert opened.cdf([0, 1, 3]) == close([0.2, 0.3, 0.7], 0.01)


def test_a_log_concave_class_of_three_cases_has_replicates():
    method = DensitySpline(shape="log_concave", knots=4)
    curve = roccvx.fit_scores(
        negatives=quantiles(3) / 4, positives=quantiles(200) + 3, method=method
    )
    assert curve.bootstrap(20, rng=0).operating_point(Youden()).tpr.low > 0.5


MIXTURE = np.r_[quantiles(150), 3 + quantiles(100) / 2]

LOGCONDENS = {-2: 0.0145, -1: 0.0952, 0: 0.2689, 1: 0.4517, 2: 0.6407, 3: 0.8363, 4: 0.9904}
"""The distribution function from R's logcondens 2.1.7, `logConDens(x, smoothed = FALSE)`."""


@pytest.mark.parametrize(("options", "within"), [({"degree": 1, "knots": 40}, 0.002), ({}, 0.015)])
def test_a_log_concave_fit_agrees_with_logcondens(options, within):
    histogram = np.histogram(MIXTURE, 100)
    density = roccvx.fit_density(*histogram, method=DensitySpline(shape="log_concave", **options))
    assert density.cdf(list(LOGCONDENS)) == close(list(LOGCONDENS.values()), within)


def test_a_few_knots_can_follow_a_gaussian_down_into_its_tails():
    """With nonnegative coefficients on these knots alone, the area would be 0.71."""
    classes = {"negatives": quantiles(400), "positives": quantiles(400) + 1}
    curve = roccvx.fit_scores(**classes, method=DensitySpline(knots=3))
    assert curve.auc() == close(0.76, 0.015)
    assert curve.model().pdf(np.linspace(-3, 4, 701)).value.min() >= -1e-9


def test_options_that_a_shape_cannot_take():
    with pytest.raises(InputError, match="shape='convex'"):
        DensitySpline(shape="convex")
    with pytest.raises(InputError, match="no residuals"):
        DensitySpline(shape="log_concave", loss=cp.norm1)
    with pytest.raises(InputError, match="degree=0"):
        DensitySpline(shape="log_concave", degree=0)
