"""The passes before and after NumPy's vectorised sort."""

import numpy as np

from roccvx.arrays import Floats, Ints, Numbers
from roccvx.kernels import kernel

_ALL_BUT_SIGN = np.iinfo(np.int64).max

_GLANCE = 512
"""Rows compared in one vectorised sweep before asking whether to go on."""

_MOVES_A_ROW = 8
"""What insertion may spend before a fresh sort would be cheaper."""


@kernel
def plain_positives(labels: Numbers, scores: Numbers) -> int:
    """The number of ones among the labels, or 0 if any is not 0 or 1, or any score is NaN."""
    total = flaws = 0
    for row in range(labels.size):
        total += labels[row] == 1
        flaws += ((labels[row] != 0) & (labels[row] != 1)) | (scores[row] != scores[row])
    return 0 if flaws else total


@kernel
def plain_weights(weights: Floats) -> bool:
    """Whether all weights are positive, and of sizes whose sums can be multiplied safely."""
    flaws = 0
    for row in range(weights.size):
        flaws += 1 - ((weights[row] > 1e-100) & (weights[row] < 1e100))
    return flaws == 0


@kernel
def split(positive: Numbers, keys: Numbers, out: Numbers, n_negative: int) -> None:
    """Copy the negatives' keys and then the positives' into `out`, each in row order."""
    seen = 0
    for row in range(keys.size):
        out[np.uintp(n_negative + seen if positive[row] else row - seen)] = keys[row]
        seen += positive[row] != 0


@kernel
def trend(keys: Numbers) -> int:
    """1 if the keys never fall, else -1 if they never rise, else 0."""
    rises = falls = False
    for start in range(0, keys.size, _GLANCE):
        part = keys[start : start + _GLANCE + 1]
        for at in range(part.size - 1):
            rises |= part[at] < part[at + 1]
            falls |= part[at] > part[at + 1]
        if rises and falls:
            return 0
    return -1 if falls else 1


@kernel
def pack(bits: Ints, mask: int) -> None:
    """Turn doubles' bits into integers of the same order, with the row number under `mask`."""
    for row in range(bits.size):
        ordered = bits[row] ^ ((bits[row] >> 63) & _ALL_BUT_SIGN)
        bits[row] = (ordered & ~mask) | row


@kernel
def settle(keys: Numbers, order: Ints) -> bool:
    """Sort nearly sorted `keys` by insertion, and `order` with them. False if that is too slow."""
    budget = _MOVES_A_ROW * keys.size
    for start in range(1, keys.size):
        if keys[start] < keys[start - 1]:
            key, row, at = keys[start], order[start], start
            while at > 0 and key < keys[at - 1]:
                keys[at], order[at] = keys[at - 1], order[at - 1]
                at -= 1
            keys[at], order[at] = key, row
            budget -= start - at
            if budget < 0:
                return False
    return True
