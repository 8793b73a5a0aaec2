"""Every method on scores at the limits of their type, in both directions."""

import json
from dataclasses import replace

import numpy as np
import pytest

import roccvx
from roccvx import OperatingPoint, Youden
from tests.samples import CRITERIA, assert_is_a_roc_curve, close, empirical, gaussian, merit

Y, Z = gaussian(70)
RANK = Z.argsort().argsort()
EVERY_FIFTH = np.arange(Z.size) % 5 == 0

SCORES = {
    "infinite": np.where(EVERY_FIFTH, np.sign(Z - 0.5) * np.inf, Z),
    "huge": Z / abs(Z).max() * 1.7e308,
    "outlier": np.where(Z.max() == Z, 1e300, Z),
    "subnormal": RANK * 5e-324,
    "adjacent": 1 + RANK * 2.0**-52,
    "saturated": 1 / (1 + np.exp(-25 * Z)),
    "int64": 2**62 + RANK // 2,
    "least int64": -(2**63) + RANK,
    "uint64": np.uint64(2**64 - 1) - (RANK.max() - RANK).astype(np.uint64),
    "adjacent float32": (1 + RANK * 2.0**-23).astype(np.float32),
    "rounded": Z.round(1),
}

DEGENERATE = {
    "all tied": ([3, 3, 3], [3, 3]),
    "one case a class": ([1], [2]),
    "one tied case a class": ([1], [1]),
    "reversed": ([5, 6], [1]),
    "only infinities": ([-np.inf, -np.inf, np.inf], [np.inf, np.inf]),
    "one finite score": ([3, 3, np.inf], [3, np.inf]),
    "booleans": ([False, False, True], [True, True]),
}

EVERYWHERE = ["auto", "roc_spline", "density_spline", "empirical", "hull"]


def assert_points_are_rules(curve, y, scores):
    """Each point is what its threshold does, survives print and JSON, and is not beaten."""
    fpr, tpr = curve.rates_at(np.unique(scores))
    assert (np.diff([fpr, tpr]) * (1 if curve.direction == "higher" else -1)).max(initial=0) < 1e-12
    side = np.greater_equal if curve.direction == "higher" else np.less_equal
    counted = [side(scores[y == c], np.unique(scores)[:, None]).mean(1) for c in (0, 1)]
    for criterion in CRITERIA:
        point = curve.operating_point(criterion)
        called = point.predict(scores)
        assert point.observed[:2] == (called[y == 1].sum(), called[y == 0].sum())
        saved = json.dumps(point.to_dict(), allow_nan=False)
        assert OperatingPoint.from_dict(json.loads(saved)) == point
        if point.constant is None:
            own = point.observed.rates, close(curve.rates_at(point.threshold), 1e-4)
            assert (point.fpr, point.tpr) in own
            printed = type(point.threshold)(point.rule().split()[-1])
            assert (replace(point, threshold=printed).predict(scores) == called).all()
        assert merit(criterion, *point.observed.rates) > -np.inf
        if curve.method != "hull" and not point.notes:
            allowed = merit(criterion, *counted) > -np.inf
            if isinstance(criterion, roccvx.Target):  # the counts may put it mid-gap
                allowed &= (np.transpose(counted) != point.observed.rates).any(1)
            rivals = merit(criterion, fpr, tpr)[allowed]
            assert rivals.max(initial=-9) <= merit(criterion, point.fpr, point.tpr) + 1e-9


@pytest.mark.parametrize("method", [*EVERYWHERE, "binormal"])
@pytest.mark.parametrize("kind", SCORES)
def test_awkward_scores(kind, method):
    scores, exact = SCORES[kind], roccvx.auc(Y, SCORES[kind])
    for y, direction in (Y, "higher"), (1 - Y, "lower"):
        curve = roccvx.fit(y, scores, method=method, direction=direction)
        assert_is_a_roc_curve(curve)
        assert_points_are_rules(curve, y, scores)
        assert curve.auc() == close(exact, 1e-12 if method == "empirical" else 0.05)


@pytest.mark.parametrize("method", EVERYWHERE)
@pytest.mark.parametrize("kind", DEGENERATE)
def test_degenerate_scores(kind, method):
    scores = np.concatenate(DEGENERATE[kind])
    y = np.repeat([0, 1], list(map(len, DEGENERATE[kind])))
    for direction in "higher", "lower":
        curve = roccvx.fit(y, scores, method=method, direction=direction)
        assert_is_a_roc_curve(curve)
        assert_points_are_rules(curve, y, scores)
        if "tied" in kind:
            assert curve.auc() == close(0.5)


@pytest.mark.parametrize("kind", SCORES)
def test_densities_of_awkward_scores(kind):
    method = roccvx.DensitySpline(knots=2)
    for density in roccvx.fit(Y, SCORES[kind], method=method).densities:
        json.dumps(density.to_dict(), allow_nan=False)
        scores = np.unique(SCORES[kind])
        assert np.diff(density.cdf(scores)).min() >= -1e-12
        assert 0 <= density.pdf(scores).min() <= density.pdf(scores).max() < np.inf
        assert density.support[0] <= density.quantile(0.5) <= density.support[1]


@pytest.mark.parametrize("method", EVERYWHERE)
@pytest.mark.parametrize(
    "pair",
    [
        np.array([1, np.nextafter(1, 2)]),
        np.array([1, np.nextafter(np.float32(1), 2)], np.float32),
        np.array([2**53, 2**53 + 1]),
        np.array([2**64 - 2, 2**64 - 1], np.uint64),
        np.array([0, 5e-324]),
        np.array([-1.7e308, 1.7e308]),
        np.array([1, np.inf]),
        np.array([-np.inf, 1]),
    ],
    ids=str,
)
def test_neighbours_are_told_apart(pair, method):
    for y, direction in ([0, 1], "higher"), ([1, 0], "lower"):
        curve = roccvx.fit(y, pair, counts=[20, 20], method=method, direction=direction)
        assert curve.operating_point(Youden()).predict(pair).tolist() == y


def test_a_threshold_stays_an_integer_where_a_float_would_lose_it():
    point = empirical(np.array([2**53]), np.array([2**53 + 1])).operating_point(Youden())
    assert point.rule() == f"positive if score >= {2**53 + 1}"
    assert point.predict([2.0**53, 2.0**53 + 2]).tolist() == [False, True]


LUMPY = {
    "two far clusters": lambda z, share: z + 100 * (share < 0.5),
    "a code for missing": lambda z, share: np.where(share < 0.05, -999, z),
    "a few wild values": lambda z, share: np.where(share < 0.002, 1e9, z),
    "p-values": lambda z, share: np.exp(-30 * np.exp(z)),
}


@pytest.mark.parametrize("size", [300, 20_000])
@pytest.mark.parametrize("kind", LUMPY)
def test_the_default_keeps_to_the_data_beside_wide_gaps(kind, size):
    """The limit is the Kolmogorov-Smirnov test's, at 5%."""
    y, z = gaussian(size)
    scores = LUMPY[kind](z, np.random.default_rng(1).random(z.size))
    fitted, observed = (
        roccvx.fit(y, scores, method=m).rates_at(scores) for m in ("auto", "empirical")
    )
    assert abs(np.subtract(fitted, observed)).max() < 1.36 / np.sqrt(size)
