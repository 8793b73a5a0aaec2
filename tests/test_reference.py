"""Public data sets, against the numbers of pROC, OptimalCutpoints and scikit-learn."""

import json
from functools import cache

import numpy as np
import pandas as pd
import pytest

import roccvx
from roccvx import Bayes, EqualError, Gains, InputError, RocSpline, Target, Youden
from tests.samples import assert_is_a_roc_curve, close

read = cache(pd.read_csv)


def references(folder, *quantities, method="empirical"):
    """Each reference value's curve, arguments and value."""
    rows = json.loads((folder / "reference.json").read_text())
    rows = [row for row in rows if row["quantity"] in quantities]
    assert {row["quantity"] for row in rows} == set(quantities)
    for row in rows:
        table, args = read(folder / row["file"]), row["args"]
        curve = roccvx.fit(
            table[row["label"]],
            table[row["score"]],
            method=method,
            pos_label=row["positive"],
            direction=row["direction"],
            counts=table.get(args.get("count")),
            sample_weight=table.get(args.get("weight")),
        )
        yield curve, args, row["value"]


def test_areas(shared_data):
    for curve, _, value in references(shared_data, "auc", "auc_weighted"):
        assert curve.auc() == close(value)


def test_partial_areas(shared_data):
    for curve, args, value in references(shared_data, "partial_auc"):
        low, high = sorted(args["range"])
        span = (
            {"tpr": (low, high)} if args["focus"] == "sensitivity" else {"fpr": (1 - high, 1 - low)}
        )
        found = curve.partial_auc(**span, standardize=args["mcclish"])
        assert found < 0.5 if value is None else found == close(value)


def test_average_precision(shared_data):
    quantities = "average_precision", "average_precision_weighted"
    for curve, _, value in references(shared_data, *quantities):
        assert curve.average_precision() == close(value)


def test_sensitivity_at_a_specificity(shared_data):
    for curve, args, value in references(shared_data, "sensitivity_at_specificity"):
        assert curve.tpr_at(1 - args["specificity"]) == close(value)


def test_bayes_points(shared_data):
    for curve, args, optima in references(shared_data, "best_youden", "best_weighted"):
        gains = Gains.from_costs(fn=args.get("cost", 1))
        point = curve.operating_point(Bayes(args.get("prevalence", 0.5), gains))
        best = max(optima, key=lambda one: (one["specificity"], one["sensitivity"]))
        assert {name: getattr(point, name) for name in best} == close(
            {name: float(value) for name, value in best.items()}
        )


def test_maximin_points(shared_data):
    for curve, _, optima in references(shared_data, "best_maximin_observed"):
        point = curve.operating_point(EqualError())
        best = max((one["specificity"], one["sensitivity"]) for one in optima)
        assert (point.specificity, point.sensitivity) == close(best)


def test_binormal_fits(shared_data):
    for curve, _, value in references(shared_data, "binormal_ml", method="binormal"):
        found = curve.parameters.a, curve.parameters.b, curve.auc()
        assert found == close((value["a"], value["b"], value["az"]), 1e-4)


def vandyke(folder):
    table = read(folder / "vandyke.csv")
    return {
        name: {
            kind: np.bincount(table[name][table.truth == truth] - 1, minlength=5)
            for truth, kind in enumerate(["negatives", "positives"])
        }
        for name in table.columns[1:]
    }


def test_a_degenerate_reader_does_not_identify_the_binormal_model(shared_data):
    with pytest.raises(InputError, match=r"not identified.*degenerate.*roc_spline"):
        roccvx.fit_ratings(**vandyke(shared_data)["t2_r4"], method="binormal")


@pytest.fixture(scope="module")
def tables(shared_data):
    memory = read(shared_data / "memory_roc6.csv").iloc[:, 1:].to_numpy()
    found = [{"negatives": row[6:], "positives": row[:6]} for row in memory]
    return [*found, *vandyke(shared_data).values()]


def assert_solvers_agree(tables, knots, within):
    methods = [RocSpline(knots=knots, solver=solver) for solver in ("OSQP", "CLARABEL")]
    for table in tables:
        first, second = (roccvx.fit_ratings(**table, method=method) for method in methods)
        rates = np.array([curve.rates_at(range(7)) for curve in (first, second)])
        assert rates[0] == close(rates[1], within)
        assert first.auc() == close(second.auc(), within)


def test_two_solvers_agree_on_every_rating_table(tables):
    assert len(tables) == 459 + 10
    assert_solvers_agree(tables, 1, 1e-6)


def test_two_solvers_agree_under_selection(tables):
    """On the tables that are worst conditioned, as half their categories are empty."""
    sparse = [table for table in tables if (sum(table.values()) == 0).sum() >= 3]
    assert len(sparse) >= 5
    assert_solvers_agree(sparse, None, 1e-4)


def test_the_default_fits_every_reader(shared_data):
    for table in vandyke(shared_data).values():
        curve = roccvx.fit_ratings(**table)
        assert_is_a_roc_curve(curve)
        assert curve.auc() == close(roccvx.fit_ratings(**table, method="hull").auc(), 0.05)
        assert 1 <= curve.operating_point(Youden()).threshold <= 4


def test_low_error_rates_of_a_biometric_matcher(shared_data):
    table = read(shared_data / "pyeer_exp3.csv")
    curve, observed = (
        roccvx.fit(table.genuine, table.score, method=m) for m in ("auto", "empirical")
    )
    false_alarms = curve.operating_point(Target(max_fpr=1e-3)).observed.fp
    assert 0.74e-3 <= false_alarms / curve.n_negative <= 1.26e-3
    assert curve.equal_error_rate() == close(observed.equal_error_rate(), 0.005)
