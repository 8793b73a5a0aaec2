"""Histogram splines: one on its own, and two behind a curve."""

import cvxpy as cp
import numpy as np
import pytest
from scipy.special import ndtr

import roccvx
from roccvx import DensitySpline, Select, Youden
from tests.samples import binormal_histograms, close, gaussian, quantiles

UNEVEN = [4, 0, 30, 55, 0, 0, 21, 9], np.array([-3, -2, -1.5, 0, 0.2, 1, 4, 4.5, 10])


def integral(density, edges):
    """By Gauss's rule, which is exact between knots."""
    cuts = np.unique(np.concatenate([edges, *(part.knots for part in density.components)]))
    nodes, weights = np.polynomial.legendre.leggauss(4)
    halves = np.diff(cuts)[:, None] / 2
    return (density.pdf(cuts[:-1, None] + halves * (nodes + 1)) * halves * weights).sum()


@pytest.mark.parametrize(
    "method",
    [
        "auto",
        *(DensitySpline(degree=degree, knots=3) for degree in range(6)),
        DensitySpline(knots=[-1, 0.1, 5]),
        DensitySpline(knots=2, loss=cp.norm1),
        Select([DensitySpline(knots=0), DensitySpline(degree=1, knots=4)]),
    ],
)
def test_a_density_is_nonnegative_with_integral_one_on_uneven_and_empty_bins(method):
    density = roccvx.fit_density(*UNEVEN, method=method)
    best = int(np.argmax([part.weight for part in density.components]))
    unclipped = density.model(best).pdf(np.linspace(-4, 11, 3001)).value
    assert unclipped.min() > -1e-9
    assert integral(density, UNEVEN[1]) == close(1)
    assert density.cdf([-np.inf, -3, 10, 99]).tolist() == [0, 0, 1, 1]
    assert density.pdf([-3.01, 10.01]).tolist() == [0, 0]
    levels = np.linspace(0.01, 0.99, 9)
    assert density.cdf(density.quantile(levels)) == close(levels)


def test_the_constraint_and_no_clipping_keeps_a_density_nonnegative():
    model = roccvx.fit_density(*UNEVEN, method=DensitySpline(knots=3)).model()
    heights = model.pdf(np.linspace(-3, 10, 200))
    assert heights.value.min() > -1e-12
    cp.Problem(cp.Minimize(model.objective), [model.constraints["integral"]]).solve()
    assert heights.value.min() < -1e-3


def test_the_pdf_is_the_derivative_of_the_cdf_and_of_the_model():
    density = roccvx.fit_density(*UNEVEN, method=DensitySpline(knots=3))
    x, model = np.linspace(-2.9, 9.9, 40), density.model()
    assert density.pdf(x) == close((density.cdf(x + 1e-6) - density.cdf(x - 1e-6)) / 2e-6, 1e-7)
    assert model.pdf(x).value == close(density.pdf(x), 1e-7)
    assert model.cdf(x).value == close(density.cdf(x), 1e-7)


def test_a_gaussian_is_recovered_from_its_counts_shares_or_heights():
    table, x = binormal_histograms(cases=10**6), np.linspace(-3, 3, 25)
    shares = table["negatives"] / table["negatives"].sum()
    for counts in table["negatives"], shares, shares / np.diff(table["edges"]):
        density = roccvx.fit_density(counts, table["edges"])
        assert density.pdf(x) == close(np.exp(-(x**2) / 2) / np.sqrt(2 * np.pi), 0.005)
        assert density.cdf(x) == close(ndtr(x), 0.002)


def test_a_narrow_peak_stays_in_its_bin():
    density = roccvx.fit_density([0, 0, 0, 10, 5000, 10, 0, 0], range(9))
    assert density.cdf(5) - density.cdf(4) > 0.98


def test_the_histogram_has_area_one():
    heights, edges = roccvx.fit_density(*UNEVEN, method=DensitySpline(knots=0)).histogram
    assert edges.tolist() == UNEVEN[1].tolist()
    assert heights * np.diff(edges) == close(np.array(UNEVEN[0]) / sum(UNEVEN[0]))


def test_open_bins_hold_mass_that_shows_in_the_cdf_alone():
    edges = [-np.inf, 0, 1, 2, 3, np.inf]
    density = roccvx.fit_density([2000, 1000, 2000, 2000, 3000], edges)
    assert density.support == (0, 3)
    assert density.cdf([0, 3, np.inf]) == close([0.2, 0.7, 1], 0.01)
    assert integral(density, edges[1:-1]) == close(density.cdf(3) - density.cdf(0))


def test_the_users_constraints_speak_of_scores():
    method = DensitySpline(knots=3, constraints=lambda m: [m.pdf(-3) == 0, m.cdf(0) <= 0.2])
    density = roccvx.fit_density(*UNEVEN, method=method)
    assert (density.pdf(-3), density.cdf(0)) == close((0, 0.2), 1e-7)


@pytest.mark.parametrize("direction", ["higher", "lower"])
def test_the_roc_curve_follows_from_the_two_densities(direction):
    curve = roccvx.fit(*gaussian(), method=DensitySpline(knots=[0, 1.5]), direction=direction)
    x = np.linspace(-1.5, 3, 10)
    for density, rates in zip(curve.densities, curve.rates_at(x), strict=True):
        assert density.cdf(x) == close(1 - rates if direction == "higher" else rates)
        assert density.quantile(density.cdf(x)) == close(x, 1e-7)
        assert integral(density, density.support) == close(1)
    assert curve.components[0].knots == close([0, 1.5])
    negatives, positives = (density.pdf(x) for density in curve.densities)
    assert curve.likelihood_ratio(x) == pytest.approx(positives / negatives)


def test_any_curve_of_scores_has_densities():
    negatives, positives = roccvx.fit(*gaussian(400), method="empirical").densities
    assert (negatives.quantile(0.5), positives.quantile(0.5)) == close((0, 1.5), 0.15)


@pytest.mark.parametrize("method", ["auto", "roc_spline", "density_spline"])
def test_a_score_of_two_values_keeps_its_rates(method):
    curve = roccvx.fit([0, 0, 1, 1], [0, 1, 0, 1], counts=[490, 10, 50, 450], method=method)
    point = curve.operating_point(Youden())
    assert (point.threshold, point.fpr, point.tpr) == close((0.5, 0.02, 0.9), 0.005)


@pytest.mark.parametrize(
    "warp",
    [lambda z: z + 1e6 * (z > 0.3) + 1e9 * (z > 2), lambda z: np.exp(-((z + 9) ** 2))],
    ids=["far-apart clusters", "p-values"],
)
def test_scores_that_no_polynomial_follows_still_give_their_distribution(warp):
    z = quantiles(2000)
    classes = np.sort(warp(z)), np.sort(warp(z + 1.4))
    densities = roccvx.fit_scores(negatives=classes[0], positives=classes[1]).densities
    for density, scores in zip(densities, classes, strict=True):
        assert density.cdf(scores) == close(np.linspace(0, 1, 2000), 0.03)
