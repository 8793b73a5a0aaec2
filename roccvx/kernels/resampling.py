"""Counting what a bootstrap has drawn."""

import numpy as np

from roccvx.arrays import Numbers
from roccvx.kernels import kernel


@kernel
def count_above(copies: Numbers, picks: Numbers, above: Numbers) -> None:
    """Fill each row of `above` with how many of that row's picked cases lie in or past a cell.

    Cases are numbered through the cells, each of which holds so many `copies`. Each of `picks` is
    32 random bits, read as a share of the way through the cases.
    """
    cases = picks.shape[1]
    before = np.empty(cases + 1, np.int32)
    for row in range(picks.shape[0]):
        before[:] = 0
        for pick in picks[row]:
            before[np.uintp((np.int64(pick) * cases >> 32) + 1)] += 1
        total = 0
        for case in range(before.size):
            total += before[case]
            before[case] = total
        first = 0
        for cell in range(copies.size):
            above[row, cell] = cases - before[np.uintp(first)]
            first += int(copies[cell])
        above[row, -1] = 0
