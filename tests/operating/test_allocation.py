"""Allocations agree with closed forms and with brute force, and their rules keep the limits."""

import itertools
import json
import pickle
from functools import cache

import cvxpy as cp
import numpy as np
import pandas as pd
import pytest
from scipy.optimize import brentq
from scipy.special import ndtr, ndtri

import roccvx
from roccvx import Allocation, Bayes, Gains, InfeasibleError, InputError, allocate
from tests.samples import binormal_histograms, close

NAMES = "north", "south", "east"
SHIFTS, PRIORS, SHARES = np.array([[1, 2, 1.5], [0.1, 0.3, 0.2], [0.5, 0.3, 0.2]])
MISS = 5
SITES = {
    "priors": dict(zip(NAMES, PRIORS, strict=True)),
    "shares": dict(zip(NAMES, 200 * SHARES, strict=True)),
    "gains": Gains.from_costs(fp=1, fn=MISS),
}


@cache
def dense():
    curves = (roccvx.fit_histograms(**binormal_histograms(shift)) for shift in SHIFTS)
    return dict(zip(NAMES, curves, strict=True))


def sampled(sizes=(60, 45, 30), digits=9, sign=1, seed=0):
    """Labels and scores by site. The last site's curve is not concave."""
    rng = np.random.default_rng(seed)
    labels = [np.arange(size) % 3 == 0 for size in sizes]
    return {
        name: (y, sign * (rng.normal(size=y.size) * (1 + wide * y) + shift * y).round(digits))
        for name, y, shift, wide in zip(NAMES, labels, SHIFTS, (0, 0, 2), strict=True)
    }


def fitted(data, **options):
    return {name: roccvx.fit(y, s, **options) for name, (y, s) in data.items()}


def thresholds(allocation):
    return [point.threshold for point in allocation.points.values()]


def figures(fpr, tpr):
    """The gain, the overall rate, and each quantity by name, for rates by site on the last axis."""
    rate = (1 - PRIORS) * fpr + PRIORS * tpr
    gain = -(1 - PRIORS) * fpr - MISS * PRIORS * (1 - tpr)
    return gain @ SHARES, rate @ SHARES, {"fpr": fpr, "tpr": tpr, "rate": rate}


def binormal(cuts):
    return figures(ndtr(-cuts), ndtr(SHIFTS - cuts))


@pytest.mark.parametrize("budget", [0.03, 0.1])
def test_a_budget_equalises_the_posterior_at_the_thresholds(budget):
    def cuts(price):
        odds = (1 + price) / (MISS - price)
        return SHIFTS / 2 + np.log(odds * (1 - PRIORS) / PRIORS) / SHIFTS

    price = brentq(lambda price: binormal(cuts(price))[1] - budget, 0, MISS - 1e-9)
    allocation = allocate(dense(), **SITES, budget=budget)
    assert thresholds(allocation) == close(cuts(price), 0.02)
    assert allocation.prices == {"budget": close(price, 0.003)}
    assert allocation.gain == close(binormal(cuts(price))[0], 1e-4)
    assert budget * (1 - 1e-6) < allocation.rate <= budget
    assert (allocation.shortfall, allocation.notes) == (0, ())


def test_equal_tpr_has_the_closed_form_and_its_price_is_a_derivative():
    def slopes(z):
        """Each site's gain for a unit of TPR, where all have the TPR Phi(z)."""
        return SHARES * (MISS * PRIORS - (1 - PRIORS) * np.exp(SHIFTS * z - SHIFTS**2 / 2))

    z = brentq(lambda z: slopes(z).sum(), -5, 5)
    allocation = allocate(dense(), **SITES, parity="tpr")
    assert thresholds(allocation) == close(SHIFTS - z, 0.005)
    assert allocation.disparity <= 1e-12
    assert allocation.prices == {"parity": close(slopes(z).clip(0).sum(), 0.003)}
    looser = allocate(dense(), **SITES, parity="tpr", tolerance=0.002)
    assert (looser.gain - allocation.gain) / 0.002 == close(allocation.prices["parity"], 0.005)


def test_a_budget_with_equal_fpr_gives_one_threshold():
    allocation = allocate(dense(), **SITES, budget=0.1, parity="fpr")
    cut = brentq(lambda cut: binormal(np.full(3, cut))[1] - 0.1, -5, 5)
    assert thresholds(allocation) == close([cut] * 3, 0.005)
    assert allocation.notes == ()


def test_without_limits_each_group_gets_its_own_bayes_point():
    gains = {name: Gains.from_costs(fn=miss) for name, miss in zip(NAMES, (9, 2, 5), strict=True)}
    allocation = allocate(dense(), **SITES | {"gains": gains})
    own = [dense()[n].operating_point(Bayes(SITES["priors"][n], gains[n])) for n in NAMES]
    assert thresholds(allocation) == close([point.threshold for point in own], 0.005)
    assert allocation.prices == {}


@pytest.mark.parametrize("unit", [1e-9, 1e9])
def test_the_unit_of_the_gains_moves_no_threshold(unit):
    gains = Gains.from_costs(fp=unit, fn=MISS * unit)
    scaled = allocate(dense(), **SITES | {"gains": gains}, budget=0.1)
    plain = allocate(dense(), **SITES, budget=0.1)
    assert thresholds(scaled) == close(thresholds(plain), 0.005)
    assert scaled.prices["budget"] / unit == close(plain.prices["budget"], 0.005)


def test_the_user_s_constraints_hold_and_have_duals():
    allocation = allocate(
        dense(), **SITES, budget=0.1, constraints=lambda model: [model.tpr("north") >= 0.3]
    )
    assert allocation.points["north"].threshold == close(SHIFTS[0] - ndtri(0.3), 0.003)
    assert allocation.points["north"].tpr >= 0.3 - 1e-6
    model = allocation.model()
    assert model.constraints["user_0"].dual_value > 0.1
    assert model.problem.value == close(allocation.gain, 1e-6)
    mean_threshold = np.bincount(
        model.group_index, model.weights.value * model.thresholds.clip(-9, 9)
    )
    assert mean_threshold == close(thresholds(allocation), 1e-3)


LIMITS = [
    {"budget": 0.15},
    {"parity": "tpr"},
    {"parity": "rate", "tolerance": 0.04},
    {"parity": "fpr", "tolerance": 0.05, "budget": 0.2},
]


@pytest.mark.parametrize("limits", LIMITS, ids=str)
@pytest.mark.parametrize(("digits", "seed"), [(0, 0), (0, 1), (1, 2)])
@pytest.mark.parametrize("most_spread", [1, 0.25])
def test_no_plain_thresholds_beat_the_allocation_on_the_data(limits, digits, seed, most_spread):
    data = sampled(digits=digits, seed=seed)
    rules = [
        [((s[~y] >= cut).mean(), (s[y] >= cut).mean()) for cut in [*np.unique(s), np.inf]]
        for y, s in data.values()
    ]
    gain, rate, by_name = figures(*np.array(list(itertools.product(*rules))).transpose(2, 0, 1))
    allowed = (rate <= limits.get("budget", 1)) & (np.ptp(by_name["tpr"], 1) <= most_spread + 1e-9)
    if "parity" in limits:
        allowed &= np.ptp(by_name[limits["parity"]], 1) <= limits.get("tolerance", 0) + 1e-12
    allocation = allocate(
        fitted(data, method="empirical"),
        **SITES,
        **limits,
        constraints=lambda model: [cp.max(model.tpr()) - cp.min(model.tpr()) <= most_spread],
    )
    assert allocation.gain == close(gain[allowed].max())
    assert allocation.gain + allocation.shortfall == close(allocation.model().problem.value, 1e-5)
    assert bool(allocation.notes) == (allocation.shortfall > 0)


@pytest.mark.parametrize("limits", LIMITS, ids=str)
@pytest.mark.parametrize(
    ("method", "sample"),
    [
        ("auto", {"sizes": (300, 240, 150)}),
        ("auto", {"sizes": (300, 240, 150), "digits": 1, "sign": -1}),
        ("auto", {"sizes": (90, 4, 2)}),
        ("hull", {"sign": -1}),
    ],
)
def test_the_saved_rules_keep_the_limits_and_give_their_counts(limits, method, sample):
    data = sampled(**sample)
    curves = fitted(data, method=method, direction="lower" if "sign" in sample else "higher")
    allocation = allocate(curves, **SITES, **limits)
    loaded = Allocation.from_dict(json.loads(json.dumps(allocation.to_dict(), allow_nan=False)))
    assert loaded == allocation == pickle.loads(pickle.dumps(allocation))

    y, s = np.hstack(list(data.values()))
    site = np.repeat(NAMES, [labels.size for labels, _ in data.values()])
    counted = pd.Series(loaded.predict(s, site)).groupby([y, site]).mean().unstack()[list(NAMES)]
    rate, by_name = figures(*counted.to_numpy())[1:]
    assert rate == close(allocation.observed_rate)
    assert max(rate, allocation.rate) <= limits.get("budget", 1) + 1e-12
    if "parity" in limits:
        assert allocation.observed_disparity == close(np.ptp(by_name[limits["parity"]]))
        on_curves = allocation.to_frame()[limits["parity"]]
        assert np.ptp(on_curves) <= limits.get("tolerance", 0) + 1e-11


def test_weighted_counts_keep_the_budget():
    data, rng = sampled((300, 240, 150)), np.random.default_rng(0)
    weights = {name: rng.exponential(size=y.size) for name, (y, _) in data.items()}
    curves = {name: roccvx.fit(*data[name], sample_weight=weights[name]) for name in NAMES}
    shares = pd.Series({name: weights[name].sum() for name in NAMES})
    allocation = allocate(curves, priors=dict.fromkeys(NAMES, "sample"), shares=shares, budget=0.1)
    spent = sum(weights[name] @ allocation.predict(data[name][1], name) for name in NAMES)
    assert 0.08 < spent / shares.sum() <= 0.1
    assert allocation.observed_rate == close(spent / shares.sum())


def test_equal_rates_as_a_constraint_survive_rounding():
    curves = fitted(sampled((300, 240, 150), seed=1), method="binormal")
    asked = allocate(curves, **SITES, budget=0.07, parity="fpr")
    stated = allocate(curves, **SITES, budget=0.07, constraints=lambda m: m.fpr() == cp.Variable())
    assert asked.shortfall > 0
    assert np.ptp(stated.to_frame().fpr) <= 1e-6
    assert stated.gain == close(asked.gain, 0.01)


def test_many_groups_of_ratings_use_the_budget_up():
    curve = roccvx.fit_ratings(negatives=[80, 15, 5], positives=[10, 30, 60], method="empirical")
    half = dict.fromkeys(range(40), 0.5)
    allocation = allocate(dict.fromkeys(half, curve), priors=half, shares=half, budget=0.2)
    # The top category takes 0.325 of a group, so that the budget covers 24.6 groups.
    assert thresholds(allocation).count(2) == 24
    assert allocation.shortfall == close((0.2 - 0.6 * 0.325) * 0.275 / 0.325, 1e-6)
    assert list(Allocation.from_dict(allocation.to_dict()).points) == list(range(40))


def test_where_ties_prevent_parity_the_notes_name_a_tolerance_that_works():
    curves = fitted(sampled((3000, 2400, 1500), digits=1))
    exact = allocate(curves, **SITES, parity="tpr")
    tolerance = float(exact.notes[-1].split()[3])
    assert (
        exact.shortfall
        > 10 * allocate(curves, **SITES, parity="tpr", tolerance=tolerance).shortfall
    )


def test_limits_that_cannot_be_met_are_refused():
    with pytest.raises(InfeasibleError, match=r"no rules keep a budget of 0\.05"):
        allocate(dense(), **SITES, budget=0.05, constraints=lambda model: model.tpr() >= 0.9)
    curves = fitted(sampled(), method="empirical")
    with pytest.raises(InfeasibleError, match="no plain thresholds"):
        allocate(curves, **SITES, constraints=lambda model: [model.tpr("north") == 0.123])


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"curves": {}}, "curves is empty"),
        ({"curves": dict.fromkeys(NAMES, 3)}, r"curves\['north'\]: 3 is not a curve"),
        ({"priors": [0.1, 0.3, 0.2]}, r"priors=\[0.1, 0.3, 0.2\] does not name its groups"),
        ({"priors": {"north": 0.1}}, "priors lacks the group 'south'"),
        ({"priors": dict.fromkeys(NAMES, 10)}, r"priors\['north'\]: prior=10"),
        ({"shares": SITES["shares"] | {"west": 1}}, "curves lacks, the group 'west'"),
        ({"shares": SITES["shares"] | {"east": 0}}, r"shares\['east'\]: share=0"),
        ({"gains": (1, 5)}, r"gains=\(1, 5\)"),
        ({"budget": 500}, "budget=500"),
        ({"parity": "ppv"}, "parity='ppv'"),
        ({"tolerance": 0.1}, "tolerance=0.1"),
        ({"constraints": [1]}, r"constraints=\[1\] is not a function"),
        ({"constraints": lambda model: [True]}, "constraints gave True"),
        ({"constraints": lambda model: [model.tpr("west") >= 0]}, "group='west'"),
        ({"constraints": lambda model: [cp.square(model.tpr()) >= 0.1]}, "not convex"),
    ],
)
def test_bad_arguments_are_refused(arguments, message):
    with pytest.raises(InputError, match=message):
        allocate(**{"curves": dense(), **SITES, **arguments})


def test_bad_uses_of_the_result_are_refused():
    allocation = allocate(dense(), **SITES, budget=0.1)
    with pytest.raises(InputError, match="subgroup holds 'west'"):
        allocation.predict([1, 2], ["north", "west"])
    with pytest.raises(InputError, match="subgroup has shape"):
        allocation.predict([1, 2], ["north"])
    with pytest.raises(InputError, match="holds no curves"):
        Allocation.from_dict(allocation.to_dict()).model()
    with pytest.raises(InputError, match="not a whole allocation"):
        Allocation.from_dict(allocation.to_dict() | {"groups": ["north"]})
