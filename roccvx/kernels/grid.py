"""Where the sketch's nested grids cut a run of sorted scores."""

import numpy as np

from roccvx.arrays import Floats, Numbers
from roccvx.kernels import kernel

ALWAYS = 64
"""The level of a cut that every grid makes."""


@kernel
def cut_levels(scores: Floats, landmarks: Floats, levels: Numbers) -> None:
    """For each score, the finest grid that does not part it from the one before.

    Grid ``k`` drops the last ``k`` bits of a score's magnitude or, between one half and two, of
    its distance from one. Each of the ascending `landmarks`, which end with infinity, stands alone.
    """
    previous, previous_bits, mark = -np.inf, 0, 0
    for at in range(scores.size):
        score = scores[at]
        size = abs(score)
        near_one = 0.5 < size < 2
        # A distance from one ends in a zero bit. Dropping it spares bins for the other scores.
        bits = np.float64(abs(1 - size) if near_one else size).view(np.int64) >> near_one
        # The exponent of a float is the length of the integer that it holds.
        exponent = np.float64(bits ^ previous_bits).view(np.int64) >> 52
        levels[at] = max(exponent - 1022, 0)
        if landmarks[mark] <= score and previous < score:
            levels[at] = ALWAYS
            while landmarks[mark] < score:
                mark += 1
        previous, previous_bits = score, bits
    levels[0] = ALWAYS
