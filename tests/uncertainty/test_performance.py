"""A fixed rule's counts and intervals, against peers' values and the binomial itself."""

import json
import pickle

import numpy as np
import pandas as pd
import pytest
from scipy.stats import binom, binomtest

import roccvx
from roccvx import Bayes, InputError, OperatingPoint, Youden
from tests.samples import HANLEY, close, empirical, gaussian

FIGURES = "sensitivity", "specificity", "youden", "lr_positive", "lr_negative", "precision", "npv"


def ends(interval):
    return interval.estimate, interval.low, interval.high


def table(tp, fp, fn, tn, prior="sample"):
    return roccvx.evaluate([1, 0, 1, 0], [1, 1, 0, 0], 1, prior, counts=[tp, fp, fn, tn])


def test_tables_match_epir(shared_data):
    records = json.loads((shared_data / "reference_rules.json").read_text())
    records = [record for record in records if record["quantity"] == "cutoff_table"]
    assert records
    for record in records:
        rows, expected = pd.read_csv(shared_data / record["file"]), record["value"]
        columns = rows[record["label"]], rows[record["score"]]
        result = roccvx.evaluate(*columns, **record["args"], pos_label=record["positive"])
        assert result.observed == tuple(expected.pop(name) for name in result.observed._fields)
        for name, values in expected.items():
            assert ends(getattr(result, name)) == close(values)


def test_proportions_have_exact_intervals():
    result = table(52, 25, 4, 35)
    counts = {"tpr": (52, 56), "fnr": (4, 56), "fpr": (25, 60), "precision": (52, 77)}
    for name, (k, n) in counts.items():
        assert ends(getattr(result, name)) == close((k / n, *binomtest(k, n).proportion_ci()))


@pytest.mark.parametrize("prior", ["sample", 0.1])
@pytest.mark.parametrize(("tp", "fp"), [(0, 0), (0, 7), (5, 0), (5, 7), (2, 0), (0, 3), (5, 3)])
def test_no_interval_collapses_at_a_zero_count(tp, fp, prior):
    result = table(tp, fp, 5 - tp, 7 - fp, prior)
    undefined = {(0, 0): {"lr_positive", "precision"}, (5, 7): {"lr_negative", "npv"}}
    assert {n for n in FIGURES if not getattr(result, n)} == undefined.get((tp, fp), set())
    for interval in filter(None, (getattr(result, name) for name in FIGURES)):
        assert interval.low <= interval.estimate <= interval.high
        assert interval.high > interval.low + 0.01
    json.dumps(result.to_dict(), allow_nan=False)


@pytest.mark.parametrize(("fpr", "tpr"), [(0.02, 0.5), (0.2, 0.8), (0.5, 0.97), (0.05, 0.95)])
def test_derived_intervals_cover_by_enumeration(fpr, tpr):
    truth = {
        "youden": tpr - fpr,
        "lr_positive": tpr / fpr,
        "lr_negative": (1 - tpr) / (1 - fpr),
        "precision": 0.1 * tpr / (0.1 * tpr + 0.9 * fpr),
    }
    chances = np.outer(binom.pmf(range(21), 20, tpr), binom.pmf(range(31), 30, fpr))
    covered = dict.fromkeys(truth, 0)
    for tp, fp in np.argwhere(chances > 1e-4):
        result = table(tp, fp, 20 - tp, 30 - fp, 0.1)
        for name, value in truth.items():
            found = getattr(result, name)
            covered[name] += chances[tp, fp] * (not found or found.low <= value <= found.high)
    assert min(covered.values()) > 0.92


def test_the_curve_and_the_function_agree_whatever_the_method():
    y, scores = gaussian(40)
    for extra in {}, {"groups": np.arange(80) // 3}, {"sample_weight": np.arange(80) % 5 + 1}:
        curve = roccvx.fit(y, scores, **extra)
        point = curve.operating_point(Bayes(0.3))
        result = curve.evaluate(point)
        assert result == roccvx.evaluate(y, scores, point, **extra)
        assert (result.observed, result.rule()) == (point.observed, point.rule())
        assert result.prevalence == 0.3
    assert pickle.loads(pickle.dumps(result)) == result
    assert list(result.to_frame().figure[:2]) == ["sensitivity", "specificity"]


def test_a_saved_point_brings_its_direction_and_prints_truly_on_a_finer_cohort():
    point = empirical([130, 140], [100, 125], direction="lower").operating_point(Youden())
    saved = OperatingPoint.from_dict(json.loads(json.dumps(point.to_dict())))
    result = roccvx.evaluate([0, 1, 1], [150, 127.2, 127.6], saved)
    assert (point.rule(), result.rule()) == tuple(f"positive if score <= {t}" for t in (127, 127.5))
    assert result.observed == (1, 0, 1, 1)
    with pytest.raises(InputError, match="calls lower scores positive, but direction='higher'"):
        roccvx.evaluate([0, 1], [1, 2], saved, direction="higher")


def test_a_single_precision_score_equal_to_the_threshold_is_called_positive():
    scores = np.array([0.5, 0.7, 0.9], np.float32)
    result = roccvx.evaluate([0, 1, 1], scores, 0.7)
    assert (result.rule(), result.observed) == ("positive if score >= 0.7", (2, 0, 0, 1))
    assert roccvx.evaluate([0, 1, 1], -scores, -0.7, direction="lower").observed == (2, 0, 0, 1)
    assert roccvx.evaluate([0, 1, 1], scores, 0.6).threshold == 0.6


def test_weighted_estimates_are_weighted_ratios():
    result = roccvx.evaluate([0, 0, 1, 1], [1, 3, 2, 4], 2, "sample", sample_weight=[3, 1, 5, 5])
    assert (result.fpr.estimate, result.precision.estimate) == close((1 / 4, 10 / 11))


def test_repeats_within_a_group_do_not_narrow_an_interval():
    y, scores = gaussian(40)
    once = roccvx.evaluate(y, scores, 0.7).tpr
    grouped = roccvx.evaluate(y.repeat(10), scores.repeat(10), 0.7, groups=np.arange(800) // 10).tpr
    assert grouped.low <= once.low < once.high <= grouped.high
    assert ends(grouped) == close(ends(once), 0.02)


def test_weights_worth_a_few_cases_say_so():
    y, scores = gaussian(100)
    weights = np.where(np.arange(200) > 197, 1000, 1)
    result = roccvx.evaluate(y, scores, 0.7, sample_weight=weights)
    curve = roccvx.fit(y, scores, sample_weight=weights, method="empirical")
    for notes in result.notes, curve.notes:
        assert "the 100 positive cases tell only as much as 2.2 independent" in notes[-1]
    assert result.tpr.high - result.tpr.low > 0.5


def test_ratings_and_histograms_are_counted_at_their_edges():
    assert roccvx.fit_ratings(**HANLEY).evaluate(3).observed == (44, 13, 7, 45)
    curve = roccvx.fit_histograms(**HANLEY, edges=[0, 1, 2, 3, 4, np.inf], direction="lower")
    assert curve.evaluate(3).observed == (7, 45, 44, 13)
    assert not curve.evaluate(3).notes


def test_a_threshold_inside_a_bin_allows_for_either_side():
    curve = roccvx.fit_histograms(**HANLEY, edges=[0, 1, 2, 3, 4, np.inf], method="empirical")
    laxer, inside, stricter, beyond = map(curve.evaluate, (3, 3.5, 4, 9))
    assert inside.observed == (38.5, 7.5, 12.5, 50.5)
    assert (inside.tpr.low, inside.tpr.high) == (stricter.tpr.low, laxer.tpr.high)
    assert "splits a bin" in inside.notes[-1]
    assert (beyond.tpr.low, beyond.tpr.high) == (0, stricter.tpr.high)


def test_ordered_categories_are_named_and_matched_by_name():
    grades = pd.Categorical(["low", "mid", "mid", "high"], ["low", "mid", "high"], ordered=True)
    point = roccvx.fit([0, 1, 1, 1], grades, method="empirical").operating_point(Youden())
    assert point.rule("grade") == "positive if grade >= 'mid'"
    assert OperatingPoint.from_dict(json.loads(json.dumps(point.to_dict()))) == point
    assert roccvx.evaluate([0, 1, 1], ["mid", "high", "low"], point).observed == (1, 1, 1, 0)
    assert roccvx.evaluate([0, 1, 1, 1], grades, "high").observed == (1, 0, 2, 1)


@pytest.mark.parametrize("direction", ["higher", "lower"])
def test_each_row_of_the_cutoffs_is_that_rules_table(direction):
    y, scores = gaussian(15)
    weights = np.arange(30) % 3 + 1
    curve = roccvx.fit(y, scores.round(1), direction=direction, sample_weight=weights)
    rows = curve.cutoffs().to_frame()
    assert len(rows) == np.unique(scores.round(1)).size + 1
    for row in rows[:-1].itertuples():
        result = curve.evaluate(row.threshold, "sample")
        assert (row.tp, row.fp, row.fn, row.tn) == close(result.observed)
        assert (row.youden, row.precision) == close(
            (result.youden.estimate, result.precision.estimate)
        )


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"threshold": [1, 2]}, "not one value"),
        ({"threshold": np.nan}, "threshold=nan is missing"),
        ({"threshold": "high"}, "threshold holds 'high'"),
        ({"threshold": 1, "prior": 2}, "prior=2"),
        ({"threshold": 1, "confidence_level": 95}, "confidence_level=95"),
    ],
)
def test_bad_arguments_are_named(arguments, message):
    with pytest.raises(InputError, match=message):
        roccvx.evaluate([0, 1], [0, 1], **arguments)
