"""A fit never contradicts its data, unless the user imposed a model. Then it says so."""

import numpy as np
import pytest
from scipy.stats import binom

import roccvx
from roccvx import DensitySpline, RatioSpline, RocSpline, Target
from tests.samples import SPLINES, assert_is_a_roc_curve, close, gaussian, quantiles

ROUGH = {
    "wrong labels": lambda rng, n, k: rng.random(n) * np.where(rng.random(n) < 0.05, -k, k),
    "spike": lambda rng, n, k: np.where(
        (k > 0) & (rng.random(n) < 0.3), rng.normal(0.5, 1e-3, n), rng.normal(k / 2, 1, n)
    ),
    "clusters": lambda rng, n, k: rng.normal(k / 2, 1, n) + 1e4 * rng.poisson(2 + k, n),
    "cauchy": lambda rng, n, k: rng.standard_cauchy(n) + k,
    "ties": lambda rng, n, k: np.r_[rng.poisson(3 + k, n // 2), rng.gamma(3 + k, 1, n // 2)],
    "edge": lambda rng, n, k: rng.exponential(1, n) + k / 2,
}


def least_tail(curve, classes):
    """Of each class's count under its fitted rate, at every score and between every two."""
    scores = np.unique(np.concatenate(classes))
    thresholds = np.r_[scores, scores[1:] / 2 + scores[:-1] / 2, np.nextafter(scores, np.inf)]
    tails = []
    for own, rates in zip(classes, curve.rates_at(thresholds), strict=True):
        counts = own.size - np.sort(own).searchsorted(thresholds)
        tails += [binom.cdf(counts, own.size, rates), binom.sf(counts - 1, own.size, rates)]
    return np.min(tails)


@pytest.mark.parametrize("name", ROUGH)
@pytest.mark.parametrize("method", SPLINES)
def test_every_count_is_plausible_under_a_free_fit(method, name):
    rng = np.random.default_rng([SPLINES.index(method), list(ROUGH).index(name)])
    for sizes in (3000, 3000), rng.permutation([5000, 12]):
        classes = [ROUGH[name](rng, n, k) for n, k in zip(sizes, (-1, 1), strict=True)]
        curve = roccvx.fit_scores(negatives=classes[0], positives=classes[1], method=method)
        assert least_tail(curve, classes) >= 1e-7
        assert not any("contradicts" in note for note in curve.notes)
        assert_is_a_roc_curve(curve)


def test_with_unequal_classes_the_fitted_rate_is_the_observed_one():
    negatives = quantiles(20_000)
    curve = roccvx.fit_scores(negatives=negatives, positives=quantiles(4) + 2, method="roc_spline")
    point = curve.operating_point(Target(max_fpr=0.05))
    assert (point.fpr, np.mean(negatives >= point.threshold)) == close((0.05, 0.05), 0.004)


@pytest.mark.parametrize("method", SPLINES)
def test_a_vast_table_is_followed_to_three_figures(method):
    counts = (
        np.array([[9, 1, 7, 0, 2, 1, 0, 3], [1, 4, 0, 0, 6, 2, 9, 1]]).repeat(3, axis=1) * 10**11
    )
    table = {"negatives": counts[0], "positives": counts[1], "edges": range(25)}
    fitted, observed = (
        np.array(roccvx.fit_histograms(**table, method=m).rates_at(range(25)))
        for m in (method, "empirical")
    )
    assert fitted == pytest.approx(observed, rel=5e-4, abs=1e-10)


@pytest.mark.parametrize(
    "method",
    ["binormal", RocSpline(knots=0), RatioSpline(concave=True), DensitySpline(shape="unimodal")],
    ids=lambda method: getattr(method, "name", method),
)
def test_an_imposed_model_says_so_where_it_misses_and_only_there(method):
    z = quantiles(1000)
    classes = np.r_[z, z + 12], np.r_[z + 6, z + 18]
    curve = roccvx.fit_scores(negatives=classes[0], positives=classes[1], method=method)
    assert least_tail(curve, classes) < 1e-7
    assert curve.notes[-1].startswith("The imposed model contradicts the data: at the threshold")
    assert roccvx.fit(*gaussian(), method=method).notes == ()
