"""Counting what a bootstrap has drawn."""

import numpy as np

from roccvx.arrays import Ints, Numbers
from roccvx.kernels import kernel


@kernel
def count_above(cells: Ints, picks: Numbers, above: Numbers) -> None:
    """Fill each row of `above` with how many of that row's picked cases lie in or past a cell."""
    for row in range(picks.shape[0]):
        counts = above[row]
        counts[:] = 0
        for pick in picks[row]:
            counts[np.uintp(cells[pick])] += 1
        total = 0
        for cell in range(counts.size - 1, -1, -1):
            total += counts[np.uintp(cell)]
            counts[np.uintp(cell)] = total
