"""The search against brute force over thresholds, and against the binormal closed forms."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.optimize import brentq
from scipy.special import ndtr, ndtri

import roccvx
from roccvx import Bayes, EqualError, Gains, InputError, Maximin, Target, Utility, Youden
from tests.samples import (
    CRITERIA,
    HANLEY,
    MISS_COSTS_3,
    SMOOTH,
    binormal_histograms,
    close,
    empirical,
    gaussian,
    merit,
    quantiles,
)

scores = st.lists(st.integers(0, 9), min_size=1, max_size=15)
gain = st.integers(-5, 5)
gains = (
    st.fixed_dictionaries(dict.fromkeys(["tp", "fp", "fn", "tn"], gain))
    .filter(lambda g: g["tp"] > g["fn"] or g["tn"] > g["fp"])
    .map(lambda g: Gains(**g))
)


def every_rule(negatives, positives):
    cuts = np.arange(11)[:, None]
    return (negatives >= cuts).mean(1), (positives >= cuts).mean(1)


@given(scores, scores, gains)
def test_empirical_points_are_the_brute_force_optima(negatives, positives, gains):
    curve, (fpr, tpr) = empirical(negatives, positives), every_rule(negatives, positives)
    for criterion in [*CRITERIA, Bayes(0.25, gains), Maximin(gains), Maximin(gains, (0.25, 0.5))]:
        values = merit(criterion, fpr, tpr)
        tied = values >= values.max() - 1e-12
        lowest = fpr[tied].min()
        point = curve.operating_point(criterion)
        assert (point.fpr, point.tpr) == (lowest, tpr[tied & (fpr == lowest)].max())
        assert point.predict(negatives).mean() == point.fpr
        assert point.gain is None or point.gain == close(values.max())


@given(scores, scores, gains)
def test_the_least_favourable_prior_has_the_least_bayes_gain(negatives, positives, gains):
    fpr, tpr = every_rule(negatives, positives)
    prior = empirical(negatives, positives).operating_point(Maximin(gains)).prior
    priors = np.append(np.linspace(0, 1, 501), prior)[:, None]
    best = gains.expected(fpr, tpr, priors).max(1)
    assert best[-1] <= best.min() + 1e-12


@pytest.fixture(scope="module")
def bimodal():
    """Positives on both sides of the negatives' bulk, so that the gain turns three times."""
    z = quantiles(1000)
    return roccvx.fit_scores(
        negatives=np.r_[0.6 * z, 0.6 * z[::2] + 4],
        positives=np.r_[0.6 * z[::2] + 2, 0.6 * z + 6],
        method="roc_spline",
    )


@given(gains=gains, low=st.floats(0, 0.5), width=st.floats(0, 0.5))
def test_maximin_on_a_smooth_curve_is_not_beaten(bimodal, gains, low, width):
    criterion = Maximin(gains, (low, low + width))
    point = bimodal.operating_point(criterion)
    rivals = merit(criterion, *bimodal.rates_at(np.linspace(-3, 9, 5001)))
    assert point.gain == close(merit(criterion, point.fpr, point.tpr))
    assert rivals.max() <= point.gain + 1e-10
    assert low <= point.prior <= low + width


def test_every_tangency_is_found_and_the_best_comes_first(bimodal):
    criterion = Bayes(0.55)
    points = [p for p in bimodal.tangent_points(criterion) if 0 < p.threshold < 6]
    assert [p.kind for p in points] == ["maximum", "maximum", "minimum"]
    truths = [1, 5, 3] + 0.18 * np.log(
        np.array([2, 1 / 2, 1]) * (0.45 / 0.55) ** np.array([1, 1, -1])
    )
    assert [p.threshold for p in points] == close(truths, 0.3)
    assert [p.slope for p in points] == close([0.45 / 0.55] * 3, 1e-8)
    assert points[0] == bimodal.operating_point(criterion)


def test_tangencies_of_the_empirical_curve_are_its_turning_vertices():
    points = empirical([1, 4, 5], [2, 3, 6]).tangent_points(Youden())
    assert [(p.threshold, p.kind) for p in points] == [
        (5.5, "maximum"),
        (1.5, "maximum"),
        (3.5, "minimum"),
    ]
    with pytest.raises(InputError, match=r"criterion=Target.*Bayes or Maximin"):
        empirical([1], [2]).tangent_points(Target(max_fpr=0.1))


@pytest.mark.parametrize("method", SMOOTH)
def test_binormal_closed_forms(method):
    curve = roccvx.fit_histograms(**binormal_histograms(shift=2), method=method)
    for prior, gains in (0.5, Gains()), (0.2, Gains()), (0.02, Gains.from_costs(fp=1, fn=30)):
        point = curve.operating_point(Bayes(prior, gains))
        ratio = (1 - prior) * gains.fp / (prior * gains.fn)
        assert point.threshold == close(1 + np.log(ratio) / 2, 0.02)
        # Equation (6) is the slope of the curve, and (7) the ratio at the threshold.
        assert point.slope == pytest.approx(ratio, rel=1e-8)
        assert curve.likelihood_ratio(point.threshold) == pytest.approx(ratio, rel=1e-8)

    point = curve.operating_point(Maximin(MISS_COSTS_3))
    best = brentq(lambda t: ndtr(-t) - 3 * ndtr(t - 2), -5, 5)
    assert point.threshold == close(best, 0.01)
    assert point.fpr == close(3 * point.fnr, 1e-10)
    assert point.prior == close(1 / (1 + 3 * np.exp(2 * best - 2)), 0.01)
    assert curve.operating_point(Bayes(point.prior, MISS_COSTS_3)).gain == close(point.gain, 1e-8)
    assert curve.operating_point(Target(max_fpr=0.01)).threshold == close(ndtri(0.99), 0.02)


def test_the_ratio_of_two_density_splines_meets_equation_7():
    curve = roccvx.fit_histograms(**binormal_histograms(cases=500), method="density_spline")
    threshold = curve.operating_point(Bayes(0.2, MISS_COSTS_3)).threshold
    negatives, positives = (density.pdf(threshold) for density in curve.densities)
    assert positives / negatives == pytest.approx(0.8 / (0.2 * 3), rel=1e-8)


def test_special_cases_are_the_general_criteria():
    curve = roccvx.fit(*gaussian())
    youden, equal = curve.operating_point(Youden()), curve.operating_point(EqualError())
    assert youden.threshold == curve.operating_point(Bayes(0.5)).threshold
    assert youden.threshold == curve.operating_point(Bayes("sample")).threshold
    assert equal.threshold == curve.operating_point(Maximin()).threshold
    assert (equal.fpr, equal.fnr) == close((curve.equal_error_rate(),) * 2, 1e-12)
    searched = curve.operating_point(Utility(lambda fpr, tpr: tpr - fpr))
    assert (searched.fpr, searched.tpr) == close((youden.fpr, youden.tpr), 1e-7)
    assert searched.gain == close(youden.tpr - youden.fpr, 1e-14)


def test_optima_tied_within_rounding_go_to_the_lowest_fpr():
    curve = empirical(range(0, 20, 2), range(1, 21, 2))
    assert curve.operating_point(Youden()).threshold == 18.5
    assert curve.operating_point(Bayes(0.25, MISS_COSTS_3)).threshold == 18.5


def test_a_utility_passes_over_points_where_it_is_undefined():
    curve = empirical([1, 2, 3, 6], [4, 5])
    point = curve.operating_point(Utility(lambda fpr, tpr: tpr / (tpr + fpr)))
    assert (point.threshold, point.gain) == (3.5, 0.8)


@pytest.mark.parametrize("method", ["auto", "binormal"])
def test_a_rating_point_has_the_rates_of_the_best_category_and_the_latent_ones_apart(method):
    curve = roccvx.fit_ratings(**HANLEY, method=method)
    fpr, tpr = curve.rates_at(range(6))
    point = curve.operating_point(Youden())
    assert point.threshold == np.argmax(tpr - fpr)
    assert isinstance(point.threshold, int)
    assert (point.fpr, point.tpr) == curve.rates_at(point.threshold)
    assert point.latent_tpr - point.latent_fpr > (tpr - fpr).max()
    assert curve.slope_at(point.latent_fpr) == close(1, 1e-8)
    assert point.observed.fp == sum(HANLEY["negatives"][point.threshold :])
