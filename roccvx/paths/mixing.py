"""The curve that follows from each class's probability and the pooled cases."""

import numpy as np

from roccvx.arrays import Floats
from roccvx.data.sample import LEAST_WIDTH

MIDPOINTS = np.s_[..., 1::2]
"""Of values at the cells' edges and midpoints in turn, those at the midpoints."""


def parabolas(probabilities: Floats) -> Floats:
    """A quadratic across each cell, with the midpoint's value as its mean.

    Each ends at the edges' values, but the limiter of Colella and Woodward (1984) draws in an end
    that would make it overshoot. It treats a probability and its complement alike.

    probabilities : shape (2, n_fits, 2 * n_cells + 1), at the edges and midpoints in turn
    returns : shape (3, 2, n_fits, n_cells), the lowest power first
    """
    mean, edges = probabilities[MIDPOINTS], probabilities[..., ::2]
    before, after = mean - edges[..., :-1], edges[..., 1:] - mean
    monotone = before * after > 0
    room = 2 * np.where(monotone, np.minimum(abs(before), abs(after)), mean[0] * mean[1] / 2)
    before, after = before.clip(-room, room), after.clip(-room, room)
    return np.stack([mean - before, 4 * before - 2 * after, 3 * (after - before)])


def shared_out(polynomials: Floats, pooled: Floats) -> Floats:
    """Each class's density of cases across each cell, from its polynomial probability there.

    pooled : shape (n_fits, n_cells), both classes' cases. An empty cell gets a trace.
    """
    return np.asarray(polynomials * (pooled + LEAST_WIDTH * pooled.sum(1, keepdims=True)))


def cell_masses(densities: Floats) -> Floats:
    """The integrals of quadratics across their cells. The powers run along the first axis."""
    return np.asarray(np.tensordot([1, 1 / 2, 1 / 3], densities, 1))
