"""What is accepted as labelled scores, and what a refusal says."""

from decimal import Decimal

import numpy as np
import pandas as pd
import polars as pl
import pytest

from roccvx import InputError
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
        ({"pos_label": [1]}, "single label"),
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
