"""Data, methods and criteria that many tests share."""

import numpy as np
import pytest
from scipy.special import ndtr, ndtri

import roccvx
from roccvx import Bayes, EqualError, Gains, Maximin, Target, Utility, Youden

SPLINES = ["auto", "roc_spline", "density_spline", "ratio_spline"]
SMOOTH = [*SPLINES, "binormal"]
METHODS = [*SMOOTH, "empirical", "hull"]

MISS_COSTS_3 = Gains.from_costs(fp=1, fn=3)

CRITERIA = [
    Youden(),
    Bayes(0.1),
    Bayes(0.6, Gains(tp=4, fp=-2, fn=-1, tn=1)),
    EqualError(),
    Maximin(MISS_COSTS_3, prior_range=(0.1, 0.2)),
    Target(max_fpr=0.1),
    Target(min_tpr=0.8),
    Utility(lambda fpr, tpr: -(fpr**2 + (1 - tpr) ** 2)),
]

HANLEY = {"negatives": [33, 6, 6, 11, 2], "positives": [3, 2, 2, 11, 33]}
"""Hanley and McNeil (1982), table 1."""

GRID = np.linspace(0, 1, 201)


def gaussian(size=100, shift=1.5, seed=0):
    """Labels and scores: so many negatives from N(0, 1), then positives from N(shift, 1)."""
    y = np.repeat([0, 1], size)
    return y, np.random.default_rng(seed).normal(size=y.size) + shift * y


def quantiles(size):
    """A standard normal sample without noise."""
    return ndtri((np.arange(size) + 0.5) / size)


def binormal_histograms(shift=2.0, spread=1.0, cases=10**8):
    """The expected counts of N(0, 1) and N(shift, spread) in 60 bins."""
    edges = np.linspace(-5.5, shift + 5.5 * spread, 61)
    shares = np.diff(ndtr([edges, (edges - shift) / spread]))
    negatives, positives = np.round(cases * shares)
    return {"negatives": negatives, "positives": positives, "edges": edges}


def empirical(negatives, positives, **options):
    return roccvx.fit_scores(
        negatives=negatives, positives=positives, method="empirical", **options
    )


def close(expected, within=1e-9):
    return pytest.approx(expected, abs=within, rel=0)


def merit(criterion, fpr, tpr):
    """What a criterion maximises, written out from its definition."""
    if isinstance(criterion, Utility):
        return criterion.function(fpr, tpr)
    if isinstance(criterion, Target):
        if criterion.max_fpr is None:
            return np.where(tpr >= criterion.min_tpr - 1e-13, -fpr, -np.inf)
        return np.where(fpr <= criterion.max_fpr + 1e-13, tpr, -np.inf)
    g = criterion.gains
    on_positives, on_negatives = g.tp * tpr + g.fn * (1 - tpr), g.fp * fpr + g.tn * (1 - fpr)
    priors = [criterion.prior] if isinstance(criterion, Bayes) else criterion.prior_range
    return np.min([p * on_positives + (1 - p) * on_negatives for p in priors], axis=0)


def assert_is_a_roc_curve(curve):
    """Monotone, within the unit square, and through both corners."""
    record = curve.to_dict()
    for rates in record["fpr"], record["tpr"]:
        assert (rates[0], rates[-1]) == (1, 0)
        assert np.diff(rates).max() <= 1e-12
    assert np.diff(curve.tpr_at(GRID)).min() >= -1e-9
    assert (curve.tpr_at(1), curve.fpr_at(0)) == close((1, 0))
    assert 0 <= curve.auc() <= 1
