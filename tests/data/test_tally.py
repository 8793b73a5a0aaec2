"""The tally against counting by hand."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from roccvx.data.cases import read_cases
from roccvx.data.sorting import ranking
from roccvx.data.tally import steps, tally

AWKWARD = [-np.inf, -1.5, -5e-324, -0.0, 0.0, 5e-324, 1.0, np.nextafter(1, 2), 1e308, np.inf]
ROW = st.tuples(st.sampled_from(AWKWARD), st.integers(1, 3), st.sampled_from([0.25, 0.5, 1.0]))


def check(cases):
    sign = 1 if cases.direction == "higher" else -1
    values = [sign * score for score in cases.scores.tolist()]
    distinct = sorted(set(values))
    index = np.array([distinct.index(value) for value in values])
    ones = np.ones(len(values))
    masses = ones if cases.masses is None else cases.masses
    counts = ones if cases.counts is None else cases.counts
    ranked, step = steps(cases)
    assert step.tolist() == index.tolist()
    for result in tally(cases), ranked:
        assert result.scores.tolist() == distinct
        assert result.above.flags.c_contiguous
        assert result.above.dtype.kind == ("i" if cases.weights is None else "f")
        assert result.tied.tolist() == [counts[index == k].sum() > 1 for k in range(len(distinct))]
        for row, members in zip(result.above, [~cases.positive, cases.positive], strict=True):
            expected = [masses[members & (index >= k)].sum() for k in range(len(distinct) + 1)]
            np.testing.assert_allclose(row, expected, rtol=1e-14)


@pytest.mark.parametrize("direction", ["higher", "lower"])
@given(st.lists(ROW, min_size=1, max_size=9), st.lists(ROW, min_size=1, max_size=9))
def test_rows_counts_and_weights(direction, negatives, positives):
    scores, counts, weights = zip(*negatives, *positives, strict=True)
    labels = [0] * len(negatives) + [1] * len(positives)
    for extra in {}, {"counts": counts}, {"counts": counts, "sample_weight": weights}:
        check(read_cases(labels, scores, direction=direction, **extra))


@pytest.mark.parametrize("direction", ["higher", "lower"])
@pytest.mark.parametrize("dtype", ["i1", "u1", "i2", "u2", "i4", "u4", "i8", "u8"])
def test_integers_keep_their_values_to_the_ends_of_their_range(dtype, direction):
    low, high = np.iinfo(dtype).min, np.iinfo(dtype).max
    for values in [high, low, high - 1, low + 1], [3, 0, 3, 1], [high // 2, 0, high // 2 - 1, 0]:
        check(read_cases([0, 1, 1, 0], np.array(values, dtype), direction=direction))


@pytest.mark.parametrize("dtype", ["f4", "i8", "u8"])
def test_scores_are_doubles_where_nothing_is_lost(dtype):
    cases = read_cases([0, 1, 1], np.array([2, 0, 7], dtype), direction="lower")
    assert tally(cases).scores.dtype == np.float64
    assert not np.signbit(tally(cases).scores[-1])


@pytest.mark.parametrize("spread", [1, 1e-10, 1e-14])
def test_ranking_orders_scores_that_differ_only_in_their_last_bits(spread):
    keys = -1 + spread * np.random.default_rng(0).normal(size=5000)
    order, ranked = ranking(keys)
    assert np.array_equal(np.sort(order), np.arange(keys.size))
    assert np.array_equal(keys[order], np.sort(keys))
    assert np.array_equal(ranked, np.sort(keys))


def test_threaded_sorts_agree_with_the_ranking():
    rng = np.random.default_rng(1)
    cases = read_cases(rng.random(250_000) < 0.5, rng.normal(size=250_000).round(4))
    assert np.array_equal(tally(cases).above, steps(cases)[0].above)
