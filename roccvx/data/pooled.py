"""Smoothing the pooled scores, of which a likelihood ratio says nothing.

The equal-error threshold is the pooled median, and a target's is nearly a pooled quantile. Left
as observed, they would be no better than the empirical curve's.
"""

import numpy as np
from scipy.special import xlogy

from roccvx.arrays import Floats
from roccvx.data import axes
from roccvx.data.sample import Sample
from roccvx.data.scales import Edges

_SHIFTS = 6

_DEVIANCE = 2.5
"""A block that misses an even spread by more than this for each cell spans a gap or a cliff."""

_WIDTH, _WIDEST = 3.3, 0.75
"""A block spans this many probits over the cube root of the sample, which balances the bias and
the variance of a distribution function; and never more than the second figure."""


def smooth_u(sample: Sample) -> Floats:
    """`u` at the edges, smoothed. As observed, it forgets how far apart the cases lie."""
    widths = np.diff(sample.u)
    # A share of the observed widths leaves no case in a cell of no width.
    u = np.append(0, np.cumsum(widths @ pooled_smoother(sample) + widths / 50))
    return np.asarray(u / u[-1])


def pooled_smoother(sample: Sample) -> Floats:
    """A matrix that spreads each cell's mass evenly over its block of neighbours.

    It is the mean over shifted blocks. A cell that no threshold can cut keeps its mass, and so
    does one whose block is far from even.
    """
    scale = sample.scale
    if not isinstance(scale, Edges):
        return np.eye(scale.size)
    edges = np.arange(scale.size + 1)
    probits = axes.probits(sample, edges.astype(np.float64))
    width = min(_WIDTH / np.cbrt(sample.effective.sum()), _WIDEST)
    lengths = np.where(scale.solid, 1, np.diff(scale.line / 2))
    counts, mean = sample.counts[:, 0].sum(0), np.zeros((scale.size, scale.size))
    for shift in (np.arange(_SHIFTS) + 0.5) / _SHIFTS:
        grid = (np.arange(probits[0] // width - 1, probits[-1] // width + 1) + shift) * width
        starts = np.isin(edges[:-1], np.interp(grid, probits, edges).round())
        block = (starts | scale.solid | np.roll(scale.solid, 1)).cumsum()
        shares = lengths / np.bincount(block, lengths)[block]
        even = np.maximum(shares * np.bincount(block, counts)[block], 1e-200)
        deviance = 2 * np.bincount(block, xlogy(counts, counts / even))
        smooth = (deviance < _DEVIANCE * (np.bincount(block) + 4))[block]
        block = np.where(smooth, block, -edges[1:])
        giver, taker = np.nonzero(block[:, None] == block)
        mean[giver, taker] += np.where(smooth, shares, 1)[taker] / _SHIFTS
    return mean
