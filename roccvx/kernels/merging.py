"""Walks along sorted scores.

Which class comes next is a coin toss, so the loops avoid branching on it.
"""

import numpy as np

from roccvx.arrays import Bools, Floats, Ints, Numbers
from roccvx.kernels import kernel

_BLOCK = 16
"""Positives compared at once with each negative near them: a few vector registers' worth."""


@kernel
def merge(
    negatives: Numbers, positives: Numbers, keys: Numbers, above: Numbers, tied: Bools
) -> int:
    """Fill the tail of a tally from the top score down, and return where that tail starts.

    The negatives may lie at the head of `keys`, since the tail never overtakes them.
    """
    i, j, step = negatives.size, positives.size, keys.size
    previous = keys[0]
    for taken in range(keys.size):
        negative, positive = negatives[i - 1], positives[j - 1]
        from_positives = (i == 0) | ((j > 0) & (positive > negative))
        key = positive if from_positives else negative
        j -= from_positives
        i -= 1 - from_positives
        repeat = (key == previous) & (taken > 0)
        step -= 1 - repeat
        at = np.uintp(step)
        keys[at], tied[at], previous = key, repeat, key
        above[0, at], above[1, at] = negatives.size - i, positives.size - j
    return step


@kernel
def points_by_pairs(positive: Numbers, keys: Numbers) -> int:
    """Two points for each pair in which the positive is higher, and one for each tie."""
    points, negatives = 0, keys[positive == 0]
    for row in range(keys.size):
        if positive[row]:
            for i in range(negatives.size):
                points += int(negatives[i] < keys[row]) + int(negatives[i] <= keys[row])
    return points


@kernel
def points_by_blocks(negatives: Numbers, positives: Numbers) -> int:
    """The same for sorted classes: each block of positives meets only the negatives it overlaps."""
    low = high = points = earned = 0
    stride = _BLOCK // 2
    for start in range(0, positives.size, _BLOCK):
        block = positives[start : start + _BLOCK]
        while low + stride <= negatives.size and negatives[low + stride - 1] < block[0]:
            low += stride
        while high < negatives.size and negatives[high] <= block[-1]:
            high = min(high + stride, negatives.size)
        if block.size < _BLOCK:
            earned, near = 0, negatives[low:high]
            for positive in block:
                earned += np.searchsorted(near, positive) + np.searchsorted(near, positive, "right")
        # Within a run of ties each block earns what the last did, which keeps the time linear.
        elif start == 0 or positives[start - _BLOCK] < block[-1]:
            earned = 0
            for i in range(low, high):
                negative = negatives[np.uintp(i)]
                for j in range(_BLOCK):
                    earned += int(negative < block[j]) + int(negative <= block[j])
        points += 2 * low * block.size + earned
    return points


@kernel
def points_in_order(positive: Numbers, keys: Numbers) -> int:
    """The same for rows that come sorted, counting later rows as higher."""
    negatives = negatives_below = positives_tied = points = 0
    previous = keys[0]
    for row in range(keys.size):
        tie, previous = keys[row] == previous, keys[row]
        negatives_below = negatives_below if tie else negatives
        positives_tied = positives_tied if tie else 0
        hit = positive[row] != 0
        points += hit * (negatives_below + negatives) + (1 - hit) * positives_tied
        negatives += 1 - hit
        positives_tied += hit
    return points


@kernel
def weighted_area(keys: Numbers, order: Ints, positive: Numbers, masses: Floats) -> float:
    """The AUC from ascending `keys`, the `order` of rows that they came in, and those rows."""
    negatives = positives = below = points = tied = 0.0
    for at in range(keys.size):
        if at > 0 and keys[at] != keys[at - 1]:
            points += tied * (below + negatives)
            positives += tied
            below, tied = negatives, 0.0
        row = np.uintp(order[at])
        tied += masses[row] * positive[row]
        negatives += masses[row] * (1 - positive[row])
    points += tied * (below + negatives)
    return min(points / (2 * negatives * (positives + tied)), 1.0)


@kernel
def place(ends: Bools, order: Ints, signed: Floats, placements: Floats) -> float:
    """The AUC, and in `placements` the share of the other class that each row rightly outranks.

    Rows come in ascending `order` with their masses, `signed` by class; `ends` closes each tie.
    """
    n_negative = n_positive = 0.0
    for mass in signed:
        n_negative -= min(mass, 0.0)
        n_positive += max(mass, 0.0)
    negatives = positives = negatives_below = positives_below = area = 0.0
    start = 0
    for end in range(signed.size):
        negatives -= min(signed[end], 0.0)
        positives += max(signed[end], 0.0)
        if ends[end]:
            if_positive = (negatives_below + negatives) / (2 * n_negative)
            if_negative = 1 - (positives_below + positives) / (2 * n_positive)
            for at in range(start, end + 1):
                placements[np.uintp(order[at])] = if_positive if signed[at] > 0 else if_negative
                area += max(signed[at], 0.0) * if_positive
            start, negatives_below, positives_below = end + 1, negatives, positives
    return area / n_positive
