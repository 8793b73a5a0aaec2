"""The small-sample interval: its limits, its symmetry and its coverage."""

import json
import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from experiments import auc_coverage, auc_designs, subgroups
from roccvx import Comparison, Interval
from roccvx.uncertainty.area import area_interval

SIZE = st.sampled_from([1, 2, 2.5, 10, 1e3, 1e9, 2**53])


@given(st.floats(0, 1), st.floats(0, 1), SIZE, SIZE)
def test_ends_are_ordered_nested_and_mirrored(area, dispersion, m, n):
    variance = dispersion * area * (1 - area) / min(m, n)
    inner, outer = (area_interval(area, variance, m, n, level) for level in (0.5, 0.999))
    assert 0 <= outer.low <= inner.low <= area <= inner.high <= outer.high <= 1
    assert inner.low < inner.high
    assert area_interval(1 - area, variance, n, m, 0.5).high == pytest.approx(1 - inner.low)


def test_large_samples_get_the_wald_interval():
    interval = area_interval(0.8, 1e-8, 1e7, 1e7, 0.95)
    assert [interval.low, interval.high] == pytest.approx([0.799804, 0.800196], abs=1e-7)


def test_few_units_widen_the_interval():
    few, many = (area_interval(0.8, 1e-4, 1000, 1000, 0.95, units=units) for units in (5, None))
    assert (few.high - few.low) / (many.high - many.low) == pytest.approx(2.776 / 1.96, rel=0.01)


@pytest.mark.parametrize(("family", "area"), [("normal", 0.7), ("missed positives", 0.95)])
def test_coverage_at_ten_cases_a_class(family, area):
    default, wald = auc_coverage.cells("tuning", family, area, [(10, 10)], 500)
    assert default["coverage"] >= 93
    assert wald["coverage"] < default["coverage"]


def test_coverage_of_all_against_all_scores():
    (found,) = auc_designs.cell("pairs", (auc_designs.menagerie, 12, 4, 1.2), 150)
    assert found["coverage as plain rows"] < 70 < 92 < found["coverage"]


@pytest.mark.parametrize(
    ("study", "row"),
    [(auc_coverage, "| unseen |"), (auc_designs, "| weights |"), (subgroups, "| Youden |")],
)
def test_the_study_runs(study, row, capsys):
    study.main(["--quick", "--jobs", "1"])
    assert row in capsys.readouterr().out


def test_infinite_ends_print_and_save():
    result = Comparison(Interval(np.float64(2), -math.inf, 3.0, math.inf, 0.9), 0.0, 1.0)
    assert repr(result.difference) == "Interval(2, 90% CI -inf to 3)"
    assert json.loads(json.dumps(result.to_dict(), allow_nan=False))["difference"]["low"] == "-inf"
