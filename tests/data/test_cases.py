"""What is accepted as labelled scores, and what a refusal says."""

from decimal import Decimal

import numpy as np
import pandas as pd
import polars as pl
import pytest

from roccvx import InputError, Sketch
from roccvx.data.cases import read_cases

LABELS, SCORES = [0, 0, 1, 1], [1.0, 3.0, 2.0, 4.0]


@pytest.mark.parametrize(
    ("labels", "pos_label"),
    [
        ([False, False, True, True], None),
        ([0.0, 0.0, 1.0, 1.0], None),
        ([-1, -1, 1, 1], None),
        ([1, 1, 2, 2], 2),
        ([True, True, False, False], False),
        (["well", "well", "ill", "ill"], "ill"),
        (pd.Series(["well", "well", "ill", "ill"], dtype="category"), "ill"),
        (pd.Series([False, False, True, True], dtype="boolean"), None),
        (pl.Series(["well", "well", "ill", "ill"]), "ill"),
        (np.array([[0], [0], [1], [1]]), None),
    ],
)
def test_labels(labels, pos_label):
    assert read_cases(labels, SCORES, pos_label=pos_label).positive.tolist() == LABELS


@pytest.mark.parametrize(
    "scores",
    [
        np.array(SCORES, np.float16),
        np.array(SCORES, np.longdouble),
        np.array(SCORES, ">f8"),
        [Decimal(1), 3, 2.0, np.int8(4)],
        pd.Series(SCORES, dtype="Int64", index=[3, 2, 1, 0]),
        pl.Series(SCORES),
    ],
)
def test_scores(scores):
    found = read_cases(LABELS, scores).scores
    assert found.tolist() == SCORES
    assert found.dtype in (np.float64, np.int64)


@pytest.mark.parametrize(
    "gap",
    [
        {"y_true": [0, None, 1, 1]},
        {"y_true": ["a", np.nan, "b", "b"], "pos_label": "b"},
        {"y_true": pd.Series(["a", None, "b", "b"], dtype="string"), "pos_label": "b"},
        {"y_score": pd.Series([1, None, 2, 4], dtype="Int64")},
        {"y_score": pl.Series([1, None, 2, 4])},
        {"y_score": np.ma.masked_equal(SCORES, 3)},
        {"counts": [1, np.nan, 2, 2]},
        {"groups": ["a", None, "b", "c"]},
        {"groups": pd.DataFrame({"a": list("abcd"), "b": ["a", None, "b", "c"]}, dtype="string")},
        {"y_score": pd.Categorical(["b", None, "c", "e"], list("abcde"), ordered=True)},
    ],
)
def test_a_missing_value_is_refused_or_dropped(gap):
    arguments = {"y_true": LABELS, "y_score": SCORES, **gap}
    with pytest.raises(InputError, match=rf"{next(iter(gap))} has 1 missing.*index 1"):
        read_cases(**arguments)
    assert read_cases(**arguments, nan_policy="omit").scores.tolist() == [1, 2, 4]


@pytest.mark.parametrize(
    ("fault", "message"),
    [
        ({"y_true": ["well", "well", "ill", "ill"]}, "'ill', 'well'.*pos_label"),
        ({"y_true": [1, 1, 2, 2]}, "1, 2.*pos_label"),
        ({"y_true": [-1, 0, 1, 1]}, r"3 labels \(-1, 0, 1\)"),
        ({"pos_label": "1"}, "'1' does not occur.*0, 1"),
        ({"pos_label": []}, "names no class"),
        ({"pos_label": [1, 7]}, "pos_label=7 does not occur.*0, 1"),
        ({"pos_label": 1, "neg_label": [0, "0"]}, "neg_label='0' does not occur"),
        ({"pos_label": 1, "neg_label": [0, 1]}, "both hold 1"),
        ({"neg_label": 0}, "without pos_label"),
        ({"y_true": [0, 1, 2, 3], "pos_label": [2, 3]}, "4 labels.*neg_label='rest'"),
        ({"y_true": ["rest", "a", "b", "b"], "pos_label": "b", "neg_label": "rest"}, "ambiguous"),
        ({"groups": np.ones((2, 4))}, r"groups has shape \(2, 4\).*\(n, 2\)"),
        ({"y_score": pd.Categorical(list("abcd"))}, "'a', which is not a number"),
        ({"y_true": [0, 1, 2, 3], "pos_label": 9}, "pos_label=9 does not occur"),
        ({"y_true": [0, 0, 0, 0]}, "no positive"),
        ({"y_true": [], "y_score": []}, "no positive"),
        ({"sample_weight": [0, 0, 1, 1]}, "no negative"),
        ({"sample_weight": [1, -1, 1, 1]}, "sample_weight holds -1 at index 1"),
        ({"sample_weight": [1, np.inf, 1, 1]}, "sample_weight holds inf"),
        ({"counts": [1, 1.5, 1, 1]}, "1.5.*sample_weight"),
        ({"counts": [2**53] * 4}, "limit"),
        ({"y_score": [1, 2, 3]}, "3 rows but y_true has 4"),
        ({"y_score": ["1", "2", "3", "4"]}, "'1', which is not a number"),
        ({"y_score": np.ones(4, complex)}, "not real"),
        ({"y_score": np.ones((4, 2))}, r"shape \(4, 2\)"),
        ({"y_score": [1, [2, 3], 4, 5]}, "ragged"),
        ({"y_score": [0.5, 1, 2**53, 2**53 + 1]}, "cannot tell apart"),
        ({"direction": "auto"}, "'higher', 'lower'"),
        ({"nan_policy": "propagate"}, "'raise', 'omit'"),
    ],
)
def test_refusals_name_the_cause(fault, message):
    with pytest.raises(InputError, match=message):
        read_cases(**{"y_true": LABELS, "y_score": SCORES, **fault})


def test_rows_without_weight_vanish_and_equal_weights_are_no_weights():
    cases = read_cases([0, 0, 0, 1], [1, 3, 9, 2], sample_weight=[5, 5, 0, 5])
    assert cases.scores.tolist() == [1, 3, 2]
    assert cases.masses is None


def test_a_chunk_may_hold_one_class():
    cases = read_cases(["well"], [1.0], pos_label="ill", both_classes=False)
    assert cases.positive.tolist() == [False]


STAGES = ["well", "early", "late", "benign", "benign", None, "late"]
MARKER = [1, 2, 3, 4, np.nan, 6, 7]


@pytest.mark.parametrize(
    ("pos_label", "neg_label", "positives", "negatives", "left_out"),
    [
        ("late", "well", [3, 7], [1], (1, 3)),
        (["early", "late"], ("well", "benign"), [2, 3, 7], [1, 4], (2, 0)),
        ({"early", "late"}, np.array(["well"]), [2, 3, 7], [1], (1, 2)),
        ("late", "rest", [3, 7], [1, 2, 4], (2, 0)),
        (["early", "late", "well"], None, [1, 2, 3, 7], [4], (2, 0)),
    ],
)
def test_classes_are_picked_or_pooled(pos_label, neg_label, positives, negatives, left_out):
    named = {"pos_label": pos_label, "neg_label": neg_label}
    cases = read_cases(pd.Series(STAGES, dtype="string"), MARKER, nan_policy="omit", **named)
    assert cases.scores[cases.positive].tolist() == positives
    assert cases.scores[~cases.positive].tolist() == negatives
    assert cases.left_out == left_out
    rows = zip(STAGES, MARKER, strict=True)
    sketch = sum(Sketch(**named).update([y], [x], nan_policy="omit") for y, x in rows)
    assert (sketch.n_positive, sketch.n_negative) == (len(positives), len(negatives))
    assert sketch.left_out == left_out
    assert sketch.auc().estimate == pytest.approx(np.greater.outer(positives, negatives).mean())


def test_a_sketch_refuses_a_label_that_no_chunk_had():
    sketch = Sketch(pos_label=["late", "eraly"], neg_label="rest").update(STAGES[:4], MARKER[:4])
    with pytest.raises(InputError, match="'eraly' does not occur"):
        sketch.auc()


def test_a_gap_in_a_class_that_is_left_out_does_no_harm():
    cases = read_cases(STAGES[:5], MARKER[:5], pos_label="late", neg_label="well")
    assert cases.scores.tolist() == [1, 3]


def test_a_subject_has_one_code_in_both_columns():
    pairs = pd.DataFrame({"probe": ["b", "c", "b", 7], "gallery": ["c", 7, "b", 7.0]})
    assert read_cases(LABELS, SCORES, groups=pairs).groups.tolist() == [
        [1, 2], [2, 0], [1, 1], [0, 0],
    ]  # fmt: skip


GRADES = ("none", "mild", "moderate", "severe")
GRADED = ["none", "moderate", "mild", "severe"]


@pytest.mark.parametrize(
    ("scores", "values", "categories"),
    [
        (pd.Categorical(GRADED, GRADES, ordered=True), [0, 2, 1, 3], GRADES),
        (pl.Series(GRADED, dtype=pl.Enum(GRADES)), [0, 2, 1, 3], GRADES),
        (pd.Series(pd.Categorical([9, 1, 5, 1], [9, 5, 1], ordered=True)), [0, 2, 1, 2], (9, 5, 1)),
        (pd.Categorical([9, 1, 5, 1], ordered=True), [9, 1, 5, 1], None),
    ],
)
def test_ordered_categories_are_scored_in_their_order(scores, values, categories):
    cases = read_cases(LABELS, scores)
    assert (cases.scores.tolist(), cases.categories) == (values, categories)
