"""The curve as an object: what goes in, how it prints, pickles, saves and shares."""

import dataclasses
import json
import pickle
import warnings
from concurrent.futures import ThreadPoolExecutor

import cvxpy as cp
import numpy as np
import pandas as pd
import polars as pl
import pytest

import roccvx
from roccvx import Bayes, RocSpline, Select, Youden
from tests.samples import HANLEY, METHODS, close, empirical, gaussian

Y, SCORES = gaussian(30)


@pytest.mark.parametrize(
    "column", [list, tuple, pd.Series, pl.Series, lambda x: np.array(x)[:, None], pd.array]
)
def test_any_container_gives_the_same_curve(column):
    labels = np.where(Y, "ill", "well").tolist()
    groups = [f"patient {index // 2}" for index in range(Y.size)]
    given = labels, SCORES.tolist()
    expected = roccvx.fit(*map(np.array, given), pos_label="ill", groups=np.array(groups))
    found = roccvx.fit(*map(column, given), pos_label="ill", groups=column(groups))
    assert found.to_dict() == expected.to_dict()
    point = found.operating_point(Youden())
    assert point.predict(column(given[1])).ravel().tolist() == (point.threshold <= SCORES).tolist()


@pytest.mark.parametrize("dtype", ["i1", "u2", ">i4", "f2", "f4", "g", object])
def test_any_real_dtype_gives_the_same_curve(dtype):
    scores = (SCORES * 10 + 40).round()
    assert roccvx.fit(Y, scores.astype(dtype)).to_dict() == roccvx.fit(Y, scores).to_dict()


def test_input_is_neither_changed_nor_kept():
    table = {name: np.array(counts, float) for name, counts in HANLEY.items()}
    calls = [
        (roccvx.fit, {"y_true": Y > 0, "y_score": SCORES, "sample_weight": np.exp(SCORES)}),
        (roccvx.fit, {"y_true": Y, "y_score": np.sort(SCORES), "counts": Y + 1}),
        (roccvx.fit, {"y_true": Y, "y_score": SCORES, "groups": np.arange(60) % 9}),
        (roccvx.fit_scores, {"negatives": SCORES[:30], "positives": SCORES[30:]}),
        (roccvx.fit_histograms, table | {"edges": np.arange(6.0)}),
        (roccvx.fit_ratings, table),
    ]
    for fit, arguments in calls:
        given = {name: values.copy() for name, values in arguments.items()}
        curve = fit(**given, method="empirical")
        before = curve.to_dict(), curve.bootstrap(20, rng=0).auc()
        for name, values in given.items():
            assert (values == arguments[name]).all()
            values[:] = 0
        assert (curve.to_dict(), curve.bootstrap(20, rng=0).auc()) == before


def test_the_repr_names_the_method_the_classes_and_the_area():
    curve = roccvx.fit(["a", "a", "b", "b", "a"], [1, 3, 2, 4, 0], pos_label="b", method="hull")
    assert repr(curve) == "Curve(hull, 3 negatives, 2 positives labelled 'b', AUC 0.9167)"
    with pytest.raises(dataclasses.FrozenInstanceError):
        curve.method = "auto"


@pytest.mark.parametrize(
    "method", [*METHODS, RocSpline(knots=1, loss=cp.norm1), Select(["binormal", "auto"])], ids=str
)
def test_a_curve_pickles_and_saves_as_strict_json(method):
    curve = roccvx.fit(Y, SCORES, method=method)
    record = json.loads(json.dumps(curve.to_dict(), allow_nan=False))
    assert (record["format_version"], record["auc"]) == (2, curve.auc())
    assert (record["thresholds"][0], record["thresholds"][-1]) == ("-inf", "inf")
    assert sum(part["weight"] for part in record["components"]) == close(1)
    copy = pickle.loads(pickle.dumps(curve))
    assert copy.operating_point(Bayes(0.3)) == curve.operating_point(Bayes(0.3))
    assert copy.bootstrap(3, rng=0).auc() == curve.bootstrap(3, rng=0).auc()


def test_methods_and_criteria_are_frozen_values():
    for make in lambda: RocSpline(knots=[0.5]), lambda: Select(["hull"]), Youden, roccvx.EqualError:
        assert len({make(), make(), pickle.loads(pickle.dumps(make()))}) == 1
    with pytest.raises(dataclasses.FrozenInstanceError):
        RocSpline().degree = 2


def test_changing_a_result_does_not_change_the_curve():
    curve = roccvx.fit(Y, SCORES, method=RocSpline(knots=2))
    before = curve.to_dict()
    curve.components[0].coefficients[:] = 0
    curve.components[0].knots[:] = 0
    assert curve.to_dict() == before


@pytest.mark.parametrize("name", ["tpr_at", "fpr_at", "slope_at", "likelihood_ratio"])
def test_a_scalar_gives_a_float_and_an_array_its_own_shape(name):
    function = getattr(roccvx.fit(Y, SCORES), name)
    assert type(function(0.3)) is float
    assert function([[0.3], [0.4]]).tolist() == [[function(0.3)], [function(0.4)]]
    assert function([]).shape == (0,)


def test_empirical_summaries_by_hand():
    curve = empirical([1, 3], [2, 4])
    assert curve.partial_auc(fpr=(0, 0.25)) == 0.125
    assert curve.partial_auc(tpr=(0.75, 1)) == 0.125
    assert curve.average_precision() == close((1 + 2 / 3) / 2)
    assert curve.average_precision(0.2) == close((1 + 1 / 3) / 2)
    assert curve.rates_at([1, 2, 2.5, 4, 4.5])[1].tolist() == [1, 1, 0.5, 0.5, 0]
    assert empirical([1], [1]).partial_auc(fpr=(0.1, 0.3), standardize=True) == close(0.5)
    assert empirical([1], [2]).partial_auc(tpr=(0.8, 1), standardize=True) == close(1)


def test_threads_get_the_serial_answers_and_leave_the_warning_filters_alone():
    def threshold(seed):
        method = ["auto", "roc_spline", RocSpline(knots=2), RocSpline(knots=1, loss=cp.norm1)]
        curve = roccvx.fit(*gaussian(30, seed=seed), method=method[seed % 4])
        return curve.operating_point(Youden()).threshold

    serial, filters = list(map(threshold, range(12))), list(warnings.filters)
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(threshold, range(12))) == serial
    assert warnings.filters == filters


def test_the_library_prints_nothing(capfd):
    for method in *METHODS, RocSpline(knots=3), RocSpline(knots=3, solver="SCS"):
        curve = roccvx.fit(Y, SCORES, method=method)
        curve.bootstrap(5, rng=0).operating_point(Youden())
    assert capfd.readouterr() == ("", "")
