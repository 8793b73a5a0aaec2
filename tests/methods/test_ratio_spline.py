"""The likelihood ratio: its own spline, and what every smooth curve says of it."""

import numpy as np
import pytest

import roccvx
from roccvx import Bayes, InfeasibleError, RatioSpline
from tests.samples import GRID, HANLEY, SMOOTH, binormal_histograms, close, gaussian, quantiles


@pytest.mark.parametrize("method", SMOOTH)
@pytest.mark.parametrize(("sign", "direction"), [(1, "higher"), (-1, "lower")])
def test_the_ratio_and_the_posterior_of_two_gaussians(method, sign, direction):
    z, x = quantiles(5000), np.linspace(-0.5, 2, 6)
    curve = roccvx.fit_scores(
        negatives=sign * z, positives=sign * (z + 1.5), method=method, direction=direction
    )
    ratio = curve.likelihood_ratio(sign * x)
    assert np.log(ratio) == close(1.5 * x - 1.125, 0.1)
    assert curve.posterior(sign * x, 0.2) == close(ratio / (ratio + 4))
    assert curve.slope_at(curve.rates_at(sign * x)[0]) == pytest.approx(ratio)
    assert curve.posterior(curve.operating_point(Bayes(0.2)).threshold, 0.2) == close(0.5, 1e-8)
    beyond = curve.posterior(sign * np.array([-np.inf, -99, 99, np.inf]), "sample")
    assert beyond == close([0, 0, 1, 1], 0.1)


def test_a_ratio_that_falls_and_rises_is_followed_unless_it_must_be_concave():
    table, x = binormal_histograms(shift=1, spread=2, cases=10**5), np.linspace(-2.5, 2.5, 11)
    free = roccvx.fit_histograms(**table, method="ratio_spline")
    assert np.log(free.likelihood_ratio(x)) == close(x**2 / 2 - (x - 1) ** 2 / 8 - np.log(2), 0.1)
    concave = roccvx.fit_histograms(**table, method=RatioSpline(concave=True))
    assert np.diff(free.tpr_at(GRID), 2).max() > 1e-4
    assert np.diff(concave.tpr_at(GRID), 2).max() < 1e-9


@pytest.mark.parametrize("seed", range(3))
def test_noise_gives_a_concave_curve_when_asked(seed):
    curve = roccvx.fit(*gaussian(40, shift=0.3, seed=seed), method=RatioSpline(concave=True))
    assert np.diff(curve.tpr_at(GRID), 2).max() < 1e-9


def test_more_smoothing_leaves_fewer_parameters():
    rough, smooth = (
        roccvx.fit(*gaussian(), method=RatioSpline(smoothing=value)).components[0]
        for value in (0.01, 1e6)
    )
    assert (rough.smoothing, smooth.smoothing) == (0.01, 1e6)
    assert rough.parameters > smooth.parameters + 3
    assert np.diff(smooth.coefficients, 2) == close(0, 1e-4)


def test_the_users_constraints_speak_of_scores():
    method = RatioSpline(constraints=lambda m: [m.log_ratio(1) - m.log_ratio(0) == 3])
    curve = roccvx.fit(*gaussian(), method=method)
    assert np.diff(curve.model().log_ratio([0, 1]).value) == close(3, 1e-7)
    assert np.diff(np.log(curve.likelihood_ratio([0, 1]))) == close(3, 0.05)
    impossible = RatioSpline(
        concave=True, constraints=lambda m: [m.log_ratio(0) >= 1 + m.log_ratio(1)]
    )
    with pytest.raises(InfeasibleError):
        roccvx.fit(*gaussian(), method=impossible)


def test_the_ratio_of_ratings_stays_at_its_last_value_beyond_them():
    ratio = roccvx.fit_ratings(**HANLEY, method="binormal").likelihood_ratio([-1, 0, 1, 2, 3, 4, 9])
    assert (ratio[0], ratio[-1]) == (ratio[1], ratio[-2])
    assert (np.diff(ratio[1:-1]) > 0).all()


@pytest.mark.parametrize("cases", [40, 120, 1500])
def test_swapping_the_classes_and_mirroring_the_scores_mirrors_the_threshold(cases):
    y, scores = gaussian(cases)
    straight = roccvx.fit(y, np.exp(scores)).operating_point(Bayes(0.3))
    mirrored = roccvx.fit(1 - y, -np.exp(scores)).operating_point(Bayes(0.7))
    assert mirrored.threshold == close(-straight.threshold, 1e-6)


def test_a_heavy_atom_that_holds_one_class_is_not_shared_with_the_other():
    z = quantiles(50_000)
    curve = roccvx.fit_scores(negatives=z.clip(1), positives=4 + 0.4 * z)
    assert curve.rates_at(1.5) == close((0.0668, 1), 1e-3)


def test_a_smoothing_that_would_swamp_the_data_gives_the_straight_line():
    stiff, vast = (roccvx.fit(*gaussian(100), method=RatioSpline(smoothing=s)) for s in (1e7, 1e30))
    assert vast.auc() == close(stiff.auc(), 1e-4)


def test_a_trillion_cases_against_a_thousand_converge():
    negatives = [877132582534, 2262, 32363161382, 90504250800, 3022]
    curve = roccvx.fit_ratings(negatives=negatives, positives=[0, 746, 119, 135, 0])
    assert curve.rates_at(1) == close((sum(negatives[1:]) / sum(negatives), 1), 0.01)
