"""Grey zones agree with closed forms and with brute force, and their table is their rule's."""

import json
from functools import cache

import numpy as np
import pytest
from scipy.special import ndtr, ndtri
from scipy.stats import binomtest

import roccvx
from roccvx import Bayes, Gains, GreyZone, InputError, Target, Youden
from tests.samples import HANLEY, binormal_histograms, close, empirical, gaussian, quantiles

LIMITS = {"rule_out": Target(min_tpr=0.95), "rule_in": Target(max_fpr=0.05)}
COSTS = Gains.from_costs(fp=5, fn=20)
CHOW = {"bayes": Bayes(0.2, COSTS), "review_cost": 1}


@cache
def dense():
    return roccvx.fit_histograms(**binormal_histograms(shift=2))


def test_two_targets_give_the_two_quantiles():
    zone = dense().grey_zone(**LIMITS, prior=0.1)
    low, high = 2 + ndtri(0.05), ndtri(0.95)
    assert (zone.rule_out.threshold, zone.rule_in.threshold) == close((low, high), 0.01)
    within = ndtr(high - np.array([0, 2])) - ndtr(low - np.array([0, 2]))
    assert zone.undecided == close(within @ [0.9, 0.1], 0.003)
    assert (zone.empty, zone.notes, zone.gain) == (False, (), None)


def test_chow_s_thresholds_lie_where_the_posterior_meets_the_cost_ratios():
    zone = dense().grey_zone(**CHOW)
    posterior = np.array([1 / 20, 1 - 1 / 5])
    low, high = 1 + np.log(posterior / (1 - posterior) * 0.8 / 0.2) / 2
    assert (zone.rule_out.threshold, zone.rule_in.threshold) == close((low, high), 0.005)
    reviewed = 0.8 * (ndtr(high) - ndtr(low)) + 0.2 * (ndtr(high - 2) - ndtr(low - 2))
    assert zone.gain == close(-0.2 * 20 * ndtr(low - 2) - 0.8 * 5 * ndtr(-high) - reviewed, 1e-4)


@pytest.mark.parametrize("cost", [0.3, 1, 3, 4, 30])
def test_no_pair_of_thresholds_beats_chow_s_on_the_data(cost):
    y, s = gaussian(40, seed=3)
    gains = Gains(tp=2, fp=-4, fn=-18, tn=1)
    zone = roccvx.fit(y, s, method="empirical").grey_zone(Bayes("sample", gains), review_cost=cost)
    worth = np.where(y == 1, [[gains.fn], [gains.tp], [gains.tp - cost]], [[1], [-4], [1 - cost]])

    def gain(decisions):
        return worth[decisions, np.arange(y.size)].mean()

    cuts = np.append(np.sort(s), np.inf)
    pairs = [(low, high) for index, low in enumerate(cuts) for high in cuts[index:]]
    best = max(gain(np.select([s >= high, s >= low], [1, -1], 0)) for low, high in pairs)
    assert (zone.gain, gain(zone.predict(s))) == close((best, best))


def test_a_dear_review_leaves_the_bayes_rule():
    zone = dense().grey_zone(CHOW["bayes"], review_cost=4)
    assert zone.single == dense().operating_point(CHOW["bayes"])
    assert zone.undecided == 0
    assert "no score is a review worth 4" in repr(zone)


def test_rules_that_cross_give_one_threshold_that_keeps_both_limits():
    negatives, positives = quantiles(400), quantiles(400) + 4
    zone = roccvx.fit_scores(negatives=negatives, positives=positives).grey_zone(**LIMITS)
    assert zone.rule_in.threshold < zone.single.threshold < zone.rule_out.threshold
    assert zone.single.threshold == close(2, 0.05)
    assert set(zone.predict(np.linspace(-1, 5, 99))) == {0, 1}
    assert zone.observed.undecided == (0, 0)
    assert "one threshold serves both" in zone.notes[0]


def test_swapped_criteria_are_pointed_out():
    zone = dense().grey_zone(rule_out=LIMITS["rule_in"], rule_in=LIMITS["rule_out"])
    assert zone.empty
    assert "misses a limit" in zone.notes[0]


@pytest.mark.parametrize("method", ["auto", "empirical", "hull"])
@pytest.mark.parametrize("question", [LIMITS, CHOW], ids=["limits", "chow"])
@pytest.mark.parametrize(("sign", "digits"), [(1, 9), (-1, 9), (1, 0), (-1, 1)])
def test_the_table_counts_the_saved_rule_s_decisions(method, question, sign, digits):
    y, s = gaussian(150, seed=digits)
    s, direction = sign * s.round(digits), "higher" if sign > 0 else "lower"
    zone = roccvx.fit(y, s, method=method, direction=direction).grey_zone(**question)
    loaded = GreyZone.from_dict(json.loads(json.dumps(zone.to_dict(), allow_nan=False)))
    assert loaded == zone
    decisions = loaded.predict(s)
    table = np.array([np.bincount(y[decisions == call], minlength=2) for call in (0, -1, 1)])
    assert np.array_equal(zone.observed, table)
    assert np.array_equal(zone.to_frame()[["negatives", "positives"]], table)
    assert zone.undecided == close(table[1] @ [1 - zone.prevalence, zone.prevalence] / 150)


def test_weights_enter_the_share_undecided():
    y, s = gaussian(150)
    weights = np.random.default_rng(1).exponential(size=y.size) * (1 + 3 * (y == 0))
    zone = roccvx.fit(y, s, sample_weight=weights).grey_zone(**LIMITS)
    assert zone.undecided == close(np.average(zone.predict(s) == -1, weights=weights))


def test_ratings_are_cut_between_categories():
    zone = roccvx.fit_ratings(**HANLEY).grey_zone(Bayes(0.5), review_cost=0.15)
    decisions, counts = zone.predict(np.arange(5)), np.array(list(HANLEY.values()))
    assert -1 in decisions
    assert np.array_equal(zone.observed, [counts[:, decisions == d].sum(1) for d in (0, -1, 1)])


def test_bare_points_give_rates_but_no_table():
    curve = roccvx.fit_points(fpr=[0.02, 0.2, 0.6], tpr=[0.4, 0.8, 0.97], method="empirical")
    assert curve.grey_zone(**LIMITS).undecided is None
    zone = curve.grey_zone(**LIMITS, prior=0.5)
    assert (zone.observed, zone.undecided) == (None, close((0.58 + 0.57) / 2))
    assert GreyZone.from_dict(zone.to_dict()) == zone


def test_the_rule_in_words():
    exact = {"rule_out": Target(min_tpr=1), "rule_in": Target(max_fpr=0)}
    words = empirical([-1, -2, -5], [-4, -6, -7], direction="lower").grey_zone(**exact).rule("x")
    assert words.startswith("negative if x > -")
    assert ", positive if x <= -" in words
    assert empirical([2, 3], [1, 4]).grey_zone(**exact).rule().startswith("positive if score >=")


def test_a_zone_is_counted_on_a_new_cohort():
    y, s = gaussian(200)
    zone = roccvx.fit(y, -s, direction="lower").grey_zone(**LIMITS)
    y, s = (column[60:] for column in gaussian(150, seed=1))
    found, within = roccvx.evaluate(y, -s, zone), zone.predict(-s) == -1
    exact = binomtest(within.sum(), y.size).proportion_ci()
    share = found.undecided
    assert (share.estimate, share.low, share.high) == close((within.mean(), *exact))
    assert found.observed.undecided == tuple(np.bincount(y[within]))
    assert found.rule_out == roccvx.evaluate(y, -s, zone.rule_out)
    assert repr(found).startswith("negative if score > ")
    rare = roccvx.evaluate(y, -s, zone, prior=1e-9).undecided
    exact = binomtest(within[y == 0].sum(), 90).proportion_ci()
    assert (rare.low, rare.high) == close(tuple(exact), 1e-6)


def test_the_intervals_are_those_of_the_two_ends():
    boot = roccvx.fit(*gaussian(300)).bootstrap(300, rng=0)
    found = boot.grey_zone(**LIMITS, confidence_level=0.9)
    assert found.rule_in.threshold == boot.operating_point(LIMITS["rule_in"], 0.9).threshold
    within = ndtr(ndtri(0.95) - np.array([0, 1.5])) - ndtr(1.5 + ndtri(0.05) - np.array([0, 1.5]))
    share = boot.grey_zone(**LIMITS).undecided
    assert within.mean() - 0.2 < share.low < within.mean() < share.high < within.mean() + 0.2
    assert GreyZone.from_dict(json.loads(json.dumps(found.to_dict()))["zone"]) == found.zone
    assert len(found.to_frame()) == 7


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({}, "got no argument"),
        ({"rule_out": Youden()}, r"got rule_out=Youden\(\); pass the two"),
        ({**LIMITS, "review_cost": 1}, "review_cost=1"),
        ({**LIMITS, "rule_in": 0.95}, "rule_in=0.95 is not a criterion"),
        ({**LIMITS, "prior": 2}, "prior=2"),
        ({"rule_out": Bayes(0.9), "rule_in": Bayes(0.1)}, "one prior"),
        ({**CHOW, "bayes": Target(max_fpr=0.1)}, "bayes=Target"),
        ({**CHOW, "review_cost": -1}, "review_cost=-1"),
        ({**CHOW, "review_cost": np.nan}, "review_cost=nan"),
        ({**CHOW, "prior": 0.3}, "prior=0.3"),
    ],
)
def test_bad_questions_are_refused(arguments, message):
    with pytest.raises(InputError, match=message):
        dense().grey_zone(**arguments)


def test_a_broken_record_is_refused():
    record = dense().grey_zone(**CHOW).to_dict()
    with pytest.raises(InputError, match="not a whole grey zone"):
        GreyZone.from_dict(record["rule_in"])
    with pytest.raises(InputError, match="upgrade"):
        GreyZone.from_dict(record | {"format_version": 99})
