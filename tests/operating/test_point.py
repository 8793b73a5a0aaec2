"""What a point reports, how it prints and predicts, and how it is saved."""

import json
from dataclasses import FrozenInstanceError, replace
from pathlib import Path

import numpy as np
import pytest

import roccvx
from roccvx import Bayes, Gains, InputError, Maximin, OperatingPoint, Youden
from tests.samples import MISS_COSTS_3, close, empirical, gaussian

CURVE = empirical([1, 2, 3, 6], [2.5, 4, 5, 7, 8])
CRITERION = Bayes(0.25, MISS_COSTS_3)


def test_the_clinical_figures():
    point = CURVE.operating_point(CRITERION)
    assert point.observed._asdict() == {"tp": 4, "fp": 1, "fn": 1, "tn": 3}
    expected = {
        "threshold": 3.5,
        "fpr": 0.25,
        "tpr": 0.8,
        "fnr": 0.2,
        "sensitivity": 0.8,
        "specificity": 0.75,
        "prior": 0.25,
        "gain": -0.75 * 0.25 - 0.25 * 3 * 0.2,
        "precision": 0.2 / (0.2 + 0.1875),
        "npv": 0.5625 / (0.5625 + 0.05),
        "lr_positive": 3.2,
        "lr_negative": 0.2 / 0.75,
    }
    assert {name: getattr(point, name) for name in expected} == close(expected)


@pytest.mark.parametrize("criterion", [Youden(), Maximin(), roccvx.Target(max_fpr=0.3)], ids=repr)
def test_precision_needs_a_stated_prior_which_does_not_move_the_point(criterion):
    bare, stated = CURVE.operating_point(criterion), CURVE.operating_point(criterion, "sample")
    assert bare.precision is bare.npv is None
    assert (stated.threshold, stated.precision, stated.npv) == close((bare.threshold, 0.8, 0.75))


def test_a_point_prints_as_its_rule_with_the_prior_and_gains():
    point = CURVE.operating_point(CRITERION)
    assert str(point) == (
        "positive if score >= 3.5 (FPR 0.25, TPR 0.8, gain -0.3375 at prior 0.25; "
        "Bayes, where a false alarm costs 1 and a miss 3)"
    )
    lower = empirical([3], [1], direction="lower").operating_point(Youden())
    assert lower.rule("glucose") == "positive if glucose <= 2"
    with pytest.raises(FrozenInstanceError):
        point.threshold = 0


def test_a_smooth_point_prints_its_counts_beside_its_fitted_rates():
    point = roccvx.fit(*gaussian()).operating_point(Youden())
    tp, fp = point.observed[:2]
    assert f" by the fit; counted FPR {fp}/100, TPR {tp}/100; Youden" in repr(point)


def test_the_printed_rule_has_the_digits_that_it_needs():
    point = empirical([1000.0001], [1000.0003]).operating_point(Youden())
    assert point.rule() == "positive if score >= 1000.0002"


@pytest.mark.parametrize(("direction", "sign"), [("higher", 1), ("lower", -1)])
@pytest.mark.parametrize(("prior", "call"), [(0.01, False), (0.99, True)])
def test_a_corner_predicts_a_constant_even_for_infinite_scores(direction, sign, prior, call):
    curve = empirical([-np.inf, np.inf], [-np.inf, 0, np.inf], direction=direction)
    point = curve.operating_point(Bayes(prior))
    assert point.predict([-np.inf, 0, np.inf]).tolist() == [call] * 3
    assert point.threshold == sign * (-np.inf if call else np.inf)
    assert point.to_dict()["threshold"] == str(point.threshold)


def test_predict_includes_the_threshold_and_never_narrows_it():
    point = replace(CURVE.operating_point(Youden()), threshold=1 + 1e-12)
    assert point.predict(np.ones(1, np.float32)).tolist() == [False]
    assert point.predict(np.array([[1, 2]], np.int8)).tolist() == [[False, True]]
    for direction in "higher", "lower":
        assert replace(point, direction=direction).predict([1 + 1e-12]).all()
    assert replace(point, threshold=300).predict(np.array([127], np.int8)).tolist() == [False]
    assert replace(point, threshold=-1).predict(np.array([0], np.uint8)).tolist() == [True]
    with pytest.raises(InputError, match="scores has 1 missing"):
        point.predict([1, np.nan])


def test_weighted_counts_are_scaled_to_the_number_of_cases():
    curve = roccvx.fit([0, 0, 1, 1], [1, 3, 2, 4], sample_weight=[3, 1, 5, 5], method="empirical")
    assert curve.operating_point(Youden()).observed == close((2, 0.5, 0, 1.5))


def test_gains_are_by_keyword_and_may_favour_one_error():
    with pytest.raises(TypeError):
        Gains(0, -1, -1, 0)
    assert Gains() == Gains(tp=0, fp=-1, fn=-1, tn=0) == Gains.from_costs(fp=1, fn=1)
    assert CURVE.operating_point(Bayes(0.5, Gains(fp=1))).constant is True


def test_a_smooth_point_survives_strict_json():
    point = roccvx.fit(*gaussian()).operating_point(Maximin(MISS_COSTS_3), prior=0.1)
    assert (
        OperatingPoint.from_dict(json.loads(json.dumps(point.to_dict(), allow_nan=False))) == point
    )


def test_points_saved_in_format_1_still_open():
    ordinary, corner, exact = map(
        OperatingPoint.from_dict,
        json.loads(Path(__file__).with_name("points_version_1.json").read_text()),
    )
    assert (ordinary.rule(), ordinary.gains) == ("positive if score >= 3.5", MISS_COSTS_3)
    assert ordinary.observed.tp == 4
    assert (corner.threshold, corner.predict([np.inf]).tolist()) == (np.inf, [False])
    assert exact.predict(np.array([2**53, 2**53 + 1])).tolist() == [False, True]
    assert exact.lr_positive == np.inf


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"format_version": 3}, "format_version=3.*upgrade roccvx"),
        ({"format_version": None}, "no format_version"),
        ({"threshold": "3,5"}, "threshold='3,5'"),
        ({"threshold": [3.5]}, r"threshold=\[3.5\]"),
        ({"threshold": float("nan")}, "threshold=nan"),
        ({"constant": "no"}, "constant='no'"),
        ({"direction": "up"}, "direction='up'"),
        ({"observed": {"tp": 1}}, "not a whole operating point"),
    ],
)
def test_a_damaged_record_is_refused(change, message):
    with pytest.raises(InputError, match=message):
        OperatingPoint.from_dict(CURVE.operating_point(CRITERION).to_dict() | change)
