"""Decision curves agree with dcurves, with the closed form and with their rules' counts."""

import json

import numpy as np
import pytest
from scipy.special import logit, ndtr

import roccvx
from roccvx import DecisionCurve, InputError
from tests.samples import HANLEY, binormal_histograms, close, gaussian

RISKS = np.array([0.05, 0.15, 0.3, 0.45, 0.6])


def binormal_benefit(shift, prior):
    threshold = shift / 2 + (logit(RISKS) - logit(prior)) / shift
    false_alarms = (1 - prior) * ndtr(-threshold) * RISKS / (1 - RISKS)
    return threshold, prior * ndtr(shift - threshold) - false_alarms


def test_the_empirical_curve_matches_dcurves():
    """dcurves 1.1.7 treats where a probability exceeds the risk. It was given the isotonic
    regression of the labels on the score, for which that is the best rule."""
    data = roccvx.load_example("wisconsin")
    curve = roccvx.fit(data["diagnosis"] == "malignant", data["mean_texture"], method="empirical")
    found = curve.net_benefit(RISKS, "sample")
    model = [0.341596522061, 0.284503256487, 0.212402711524, 0.138360760505, 0.042179261863]
    everyone = [0.339561557673, 0.261862917399, 0.103690685413, -0.140757309474, -0.568541300527]
    assert found.net_benefit == close(model)
    assert found.observed == close(model)
    assert found.treat_all == close(everyone)
    assert not found.treat_none.any()


def test_dense_binormal_input_gives_the_closed_form():
    found = roccvx.fit_histograms(**binormal_histograms(shift=2)).net_benefit(RISKS, 0.1)
    threshold, benefit = binormal_benefit(2, 0.1)
    assert found.threshold == close(threshold, 0.005)
    assert found.net_benefit == close(benefit, 2e-5)


@pytest.mark.parametrize(("sign", "direction"), [(1, "higher"), (-1, "lower")])
def test_the_observed_benefit_is_that_of_the_thresholds(sign, direction):
    y, s = gaussian(200)
    s = s.round(1)
    found = roccvx.fit(y, sign * s, direction=direction).net_benefit(RISKS, "sample")
    treated = s >= sign * found.threshold[:, None]
    worth = np.where(y == 1, 1, -(RISKS / (1 - RISKS))[:, None])
    assert found.observed == close((treated * worth).mean(1))


def test_the_best_rule_is_no_worse_than_treating_all_or_none():
    found = roccvx.fit_ratings(**HANLEY).net_benefit(np.linspace(0, 0.99, 34), 0.3)
    assert (found.net_benefit >= np.maximum(found.treat_all, 0) - 1e-12).all()
    assert found.net_benefit[0] == close(0.3)


def test_the_band_holds_the_truth_and_is_saved():
    found = roccvx.fit(*gaussian(400)).bootstrap(300, rng=0).net_benefit(RISKS, 0.3)
    truth = binormal_benefit(1.5, 0.3)[1]
    assert ((found.low < truth) & (truth < found.high)).all()
    assert (found.high - found.low).max() < 0.08
    loaded = DecisionCurve.from_dict(json.loads(json.dumps(found.to_dict(), allow_nan=False)))
    assert loaded.to_frame().equals(found.to_frame())


def test_infinite_and_unknown_thresholds_are_saved():
    for curve in roccvx.fit([0, 1], [2, 1]), roccvx.fit_points(fpr=[0.2], tpr=[0.8], method="hull"):
        found = curve.net_benefit([0.01, 0.99], 0.5)
        loaded = DecisionCurve.from_dict(json.loads(json.dumps(found.to_dict(), allow_nan=False)))
        assert not np.isfinite(loaded.threshold).any()
        assert loaded.to_frame().equals(found.to_frame())


@pytest.mark.parametrize(
    ("risk", "prior", "message"),
    [
        ([0.5, 1], 0.1, "risk holds 1"),
        ([10, 20], 0.1, "risk holds 10"),
        ([], 0.1, "risk is empty"),
        (np.full((2, 2), 0.1), 0.1, "risk has shape"),
        (0.1, None, "prior=None"),
    ],
)
def test_bad_arguments_are_refused(risk, prior, message):
    with pytest.raises(InputError, match=message):
        roccvx.fit([0, 1], [0, 1], method="empirical").net_benefit(risk, prior)
