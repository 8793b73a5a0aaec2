"""The exact AUC against pairwise counting, hard inputs and peers' values."""

import json
import tracemalloc

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from roccvx import InputError, auc

AWKWARD = [-np.inf, -1.5, -5e-324, -0.0, 0.0, 5e-324, 1.0, np.nextafter(1, 2), 1e308, np.inf]
CLASS = st.lists(st.tuples(st.sampled_from(AWKWARD), st.integers(1, 4)), min_size=1, max_size=9)


def area(negatives, positives, **options):
    return auc([0] * len(negatives) + [1] * len(positives), [*negatives, *positives], **options)


def by_pairs(labels, scores, weights=None):
    weights = np.ones(len(labels)) if weights is None else weights
    negatives, positives = scores[labels == 0], scores[labels == 1, None]
    wins = (positives > negatives) + (positives == negatives) / 2
    return np.average(wins, weights=np.outer(weights[labels == 1], weights[labels == 0]))


@pytest.mark.parametrize(
    ("negatives", "positives", "options", "expected"),
    [
        ([2, 4, 6], [1, 3, 5], {}, 1 / 3),
        ([2, 4, 6], [1, 3, 5], {"direction": "lower"}, 2 / 3),
        ([1, 2, 2], [2, 2, 3], {}, 7 / 9),
        ([2, 2], [2, 2, 2], {}, 1 / 2),
        ([-np.inf, np.inf], [0, np.inf], {}, 5 / 8),
        ([1.0], [np.nextafter(1, 2)], {}, 1),
        ([2**53], [2**53 + 1], {}, 1),
        ([2**53, 0], [2**53 + 1], {"sample_weight": [1, 2, 3]}, 1),
        ([2**64 - 2], [2**64 - 1], {}, 1),
        ([0] * 45_000 + [1] * 15_000, [1] * 45_000 + [0] * 15_000, {}, 3 / 4),
        ([0, 1], [1, 0], {"counts": np.int32([45_000, 15_000] * 2)}, 3 / 4),
        ([1, 3], [2, np.nan, 4], {"nan_policy": "omit"}, 3 / 4),
        ([1, 3], [2, 4], {"sample_weight": [1, 3, 2, 1]}, 1 / 2),
        ([1, 3], [2, 4], {"sample_weight": [1e300, 3e300, 2e300, 1e300]}, 1 / 2),
        ([1, 3, 9], [2, 4], {"sample_weight": [1, 1, 0, 1, 1]}, 3 / 4),
    ],
)
def test_hard_inputs(negatives, positives, options, expected):
    assert area(negatives, positives, **options) == pytest.approx(expected, abs=1e-15)


@given(CLASS, CLASS)
def test_awkward_scores_with_counts_and_weights(negatives, positives):
    scores, counts = map(np.array, zip(*negatives, *positives, strict=True))
    labels = np.repeat([0, 1], [len(negatives), len(positives)])
    assert auc(labels, scores) == pytest.approx(by_pairs(labels, scores))
    expected = pytest.approx(by_pairs(labels, scores, counts))
    assert auc(labels.repeat(counts), scores.repeat(counts)) == expected
    assert auc(labels, scores, counts=counts) == expected
    assert auc(labels, -scores, sample_weight=counts / 7, direction="lower") == expected


@pytest.mark.parametrize("prevalence", [0.01, 0.5, 0.99])
@pytest.mark.parametrize("digits", [-1, 0, 1, 2, 15])
def test_sorted_walk_in_any_row_order(prevalence, digits):
    rng = np.random.default_rng(0)
    labels = (rng.random(2003) < prevalence).astype(int)
    scores = rng.normal(labels, 2).round(digits)
    expected = pytest.approx(by_pairs(labels, scores), abs=1e-14)
    weights = rng.exponential(size=2003)
    weighted = pytest.approx(by_pairs(labels, scores, weights), abs=1e-13)
    for order in rng.permutation(2003), scores.argsort(), (-scores).argsort():
        assert auc(labels[order], scores[order]) == expected
        assert auc(labels[order], scores[order], sample_weight=weights[order]) == weighted
        assert auc(labels[order], -scores[order], direction="lower") == expected


@pytest.mark.parametrize(
    ("labels", "scores", "message"),
    [
        ([0, 1, 2], [1.0, 2, 3], "3 labels"),
        ([0, 1, 1], [1.0, np.nan, 3], "missing"),
        ([0, 0, 0], [1.0, 2, 3], "no positive"),
        ([1, 1, 1], [1.0, 2, 3], "no negative"),
        ([0, 1, 1], [1.0, 2], "2 rows"),
    ],
)
def test_plain_arrays_are_still_validated(labels, scores, message):
    with pytest.raises(InputError, match=message):
        auc(np.array(labels), np.array(scores))


@pytest.mark.parametrize("weights", [[1, -1.0, 1], [1, np.nan, 1], [1, np.inf, 1], [1.0, 1]])
def test_plain_weights_are_still_validated(weights):
    with pytest.raises(InputError, match="sample_weight"):
        auc(np.array([0, 1, 1]), np.arange(3.0), sample_weight=np.array(weights))


def test_columns_of_a_matrix():
    rng = np.random.default_rng(1)
    labels, matrix = rng.integers(2, size=600), rng.normal(size=(600, 500)).round(1)
    matrix[5, 470] = np.nan
    for options in {}, {"direction": "lower"}, {"counts": rng.integers(3, size=600)}:
        expected = [auc(labels, column, nan_policy="omit", **options) for column in matrix.T.copy()]
        found = auc(labels, pd.DataFrame(matrix), nan_policy="omit", **options)
        np.testing.assert_allclose(found, expected, rtol=1e-14)
    with pytest.raises(InputError, match=r"column 470.*missing"):
        auc(labels, matrix)


def test_classes_are_picked_and_categories_keep_their_order():
    grades = pd.Categorical(["low", "mid", "mid", "high", "low"], ["low", "mid", "high"], True)
    frame, labels = pd.DataFrame({"grade": grades, "size": [1, 3, 2, 4, 9]}), [*"aabbc"]
    assert auc(labels, grades, pos_label="b", neg_label="a") == 7 / 8
    assert auc(labels, frame, pos_label="b", neg_label="a").tolist() == [7 / 8, 3 / 4]
    assert auc(np.array([0, 2, 1, 1]), np.array([1.0, 9, 2, 0]), pos_label=1, neg_label=0) == 1 / 2


def test_large_input_is_untouched_and_needs_one_copy():
    rng = np.random.default_rng(2)
    labels, scores = rng.integers(2, size=300_000), rng.normal(size=300_000)
    before, expected = scores.copy(), auc(labels, scores, counts=np.full(300_000, 2))
    assert auc(labels, scores) == pytest.approx(expected, abs=1e-13)
    tracemalloc.start()
    auc(labels, scores, pos_label=1)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 1.5 * scores.nbytes
    assert np.array_equal(scores, before)


def test_reference_values(shared_data):
    rows = json.loads((shared_data / "reference.json").read_text())
    rows = [row for row in rows if row["quantity"] in ("auc", "auc_weighted")]
    assert rows
    for row in rows:
        table = pd.read_csv(shared_data / row["file"])
        found = auc(
            table[row["label"]],
            table[row["score"]],
            pos_label=row["positive"],
            direction=row["direction"],
            counts=table.get(row["args"].get("count")),
            sample_weight=table.get(row["args"].get("weight")),
        )
        assert found == pytest.approx(row["value"], abs=1e-12), row["source"]
