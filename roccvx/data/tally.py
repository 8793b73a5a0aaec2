"""Scores sorted once: the distinct values, and each class's mass at or beyond each of them."""

from dataclasses import dataclass

import numpy as np

from roccvx.arrays import Bools, Ints, Numbers
from roccvx.data.cases import Cases
from roccvx.data.sorting import classes, oriented, ranking, sort_both, sort_keys
from roccvx.kernels.merging import merge


@dataclass(frozen=True, slots=True, eq=False)
class Tally:
    """One step for each of K distinct scores, from the least suspicious to the most.

    Attributes
    ----------
    scores : array of shape (K,)
        Ascending, and so negated for ``direction="lower"``. They are float64, unless that would
        round them: then int64, or Python integers beyond its range.
    above : array of shape (2, K + 1)
        The negatives' and the positives' mass at each step or beyond: the totals first, zeros
        last. Whole numbers, which may be int32, unless the rows have weights.
    tied : array of shape (K,)
        Whether more than one case has the score.
    """

    scores: Numbers
    above: Numbers
    tied: Bools


def tally(cases: Cases) -> Tally:
    """The tally of cases of both classes."""
    if cases.counts is not None or cases.weights is not None:
        return steps(cases)[0]
    reverse, rows = cases.direction == "lower", cases.scores.size
    unsorted = sort_keys(cases.scores, reverse=reverse)
    keys, n_positive = np.empty(rows, unsorted.dtype), int(np.count_nonzero(cases.positive))
    negatives, positives = classes(cases.positive, unsorted, n_positive, keys)
    del unsorted
    sort_both(negatives, positives)
    positives = positives.copy()  # fresh memory is dear, so the merge overwrites the classes
    tied = np.empty(rows, np.bool_)
    above = np.zeros((2, rows + 1), np.int32 if rows < 2**31 else np.int64)
    start = merge(negatives, positives, keys, above, tied)
    del negatives, positives  # each array is let go before the next is made
    if start:
        keys = keys[start:].copy()
        above, tied = above[:, start:].copy(), tied[start:].copy()
    return Tally(oriented(keys, cases.scores.dtype, reverse=reverse), above, tied)


def steps(cases: Cases) -> tuple[Tally, Ints]:
    """The tally, and each row's index in its `scores`."""
    reverse = cases.direction == "lower"
    order, keys = ranking(sort_keys(cases.scores, reverse=reverse))
    first = np.concatenate([[True], keys[1:] != keys[:-1]])
    scores = oriented(keys[first], cases.scores.dtype, reverse=reverse)
    step = np.empty_like(order)
    step[order] = first.cumsum() - 1
    del order, keys

    size = scores.size
    mass = np.bincount(step + size * cases.positive, cases.masses, 2 * size).reshape(2, size)
    above = np.zeros((2, size + 1), np.int64 if cases.weights is None else np.float64)
    np.cumsum(mass[:, ::-1], axis=1, dtype=above.dtype, out=above[:, -2::-1])
    tied = np.bincount(step, cases.counts) > 1
    return Tally(scores, above, tied), step
