"""Simulated studies follow their curve, and plans agree with large-sample theory."""

import json
from functools import cache

import numpy as np
import pytest
from scipy import stats

import roccvx
from roccvx import InputError, Plan, Target, Youden
from roccvx.uncertainty.simulation import Population
from tests.samples import HANLEY, close, gaussian, quantiles

Z = stats.norm.ppf(0.975)


@cache
def pilot(sign=1):
    negatives, positives = sign * quantiles(2000), sign * (quantiles(2000) + 1.5)
    direction = "higher" if sign > 0 else "lower"
    return roccvx.fit_scores(negatives=negatives, positives=positives, direction=direction)


@pytest.mark.parametrize("sign", [1, -1])
def test_both_studies_of_a_pair_follow_the_curve_and_err_oppositely(sign):
    pair = Population(pilot(sign)._reader).antithetic(
        np.random.default_rng(0), np.array([900, 400])
    )
    cuts = np.array([0, 0.75, 1.5])
    truth = stats.norm.sf(cuts - np.array([[0], [1.5]]))
    first, second = (s.rates[:, 0, s.scale.locate(sign * cuts).astype(int)] - truth for s in pair)
    assert 0.005 < abs(first).max() < 0.06
    assert abs(first + second).mean() < abs(first - second).mean() / 2


def test_simulated_scores_keep_the_pilot_s_ties():
    y, s = gaussian(300)
    s = np.where(s < 0, -np.inf, s.round().clip(0, 3))
    curve = roccvx.fit(y, s)
    study = Population(curve._reader).antithetic(np.random.default_rng(0), np.array([5000] * 2))[0]
    assert np.array_equal(study.scale.lows, np.unique(s))
    assert study.rates[:, 0, 1:-1] == close(np.array(curve.rates_at(np.arange(4))), 0.02)


def test_a_target_s_width_is_that_of_a_quantile():
    plan = pilot().plan(Target(max_fpr=0.1), [400, 6400], 400, rng=0, n_studies=4)
    error = np.sqrt(0.1 * 0.9 / plan.n_negative) / stats.norm.pdf(stats.norm.isf(0.1))
    assert plan.threshold_width == pytest.approx(2 * Z * error, rel=0.25)
    assert np.isnan(plan.gain_width).all()


def test_the_regret_is_that_of_the_method_s_thresholds():
    """Against separate studies, drawn from the true normals and fitted one by one."""
    plan = pilot().plan(Youden(), 100, 100, rng=0)
    fits = (roccvx.fit(*gaussian(100, seed=seed)) for seed in range(50))
    cuts = np.array([curve.operating_point(Youden()).threshold for curve in fits])
    regrets = (stats.norm.sf(cuts) + stats.norm.cdf(cuts - 1.5)) / 2 - stats.norm.sf(0.75)
    error = np.hypot(plan.regret_error[0], stats.sem(regrets))
    assert plan.regret[0] == close(regrets.mean(), 2.5 * error)
    assert error < regrets.mean() / 3


def test_weights_call_for_more_cases():
    y, s = np.repeat([0, 1], 200), np.append(quantiles(200), quantiles(200) + 1.5)
    weighted = roccvx.fit(y, s, sample_weight=np.tile([1, 1, 1, 9], 100))
    kish = 12**2 / (4 * 84)
    assert Population(weighted._reader).effective(np.array([1000, 2])) == close(
        [1000 * kish, 2], 15
    )


def test_a_plan_for_ratings_is_seeded_and_saved():
    curve = roccvx.fit_ratings(**HANLEY, method="empirical")
    plan = curve.plan(Target(max_fpr=0.3, confidence_level=0.95), [5, 1e3], 1000, rng=1)
    assert np.isnan(plan.regret[0])
    assert "5 negatives, 1000 positives: most studies cannot" in repr(plan)
    assert plan.tpr_width[1] == pytest.approx(2 * Z * np.sqrt(44 * 7 / 51**2 / 1000), rel=0.3)
    loaded = Plan.from_dict(json.loads(json.dumps(plan.to_dict(), allow_nan=False)))
    again = curve.plan(Target(max_fpr=0.3, confidence_level=0.95), [5, 1e3], 1000, rng=1)
    assert loaded.to_frame().equals(again.to_frame())


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"criterion": "youden"}, "criterion='youden'"),
        ({"n_negative": 1}, "n_negative=1 "),
        ({"n_positive": 10.5}, "n_positive=10.5"),
        ({"n_positive": 10**9}, "from 2 to 1000000"),
        ({"n_positive": []}, "n_positive has 0 sizes"),
        ({"n_negative": [9, 9], "n_positive": [9, 9, 9]}, "2 sizes and n_positive has 3"),
        ({"confidence_level": 95}, "confidence_level=95"),
        ({"n_studies": 0}, "n_studies=0"),
        ({"rng": -1}, "rng=-1"),
    ],
)
def test_bad_arguments_are_refused(arguments, message):
    with pytest.raises(InputError, match=message):
        pilot().plan(**{"criterion": Youden(), "n_negative": 50, "n_positive": 50} | arguments)


def test_curves_that_describe_no_population_are_refused():
    with pytest.raises(InputError, match="stepped curve"):
        roccvx.fit(*gaussian(), method="empirical").plan(Youden(), 50, 50)
    with pytest.raises(InputError, match="fitted to points"):
        roccvx.fit_points(fpr=[0.2], tpr=[0.8], method="hull").plan(Youden(), 50, 50)
