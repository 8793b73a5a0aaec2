"""The density of the pooled scores, of which a likelihood ratio says nothing.

The equal-error threshold is the pooled median, and a target's is nearly a pooled quantile. Left
as observed, they would be no better than the empirical curve's.
"""

import numpy as np
from scipy.special import xlogy

from roccvx.arrays import Floats
from roccvx.data import axes
from roccvx.data.sample import Sample

_SHIFTS = 6

_DEVIANCE = 2.5
"""A block that misses an even spread by more than this for each cell spans a gap or a cliff."""

_WIDTH = 3.3
"""A block spans this many probits over the cube root of the sample, which balances the bias and
the variance of a distribution function."""

_SPACINGS = 20
"""The cases on either side of an edge from which the density there is judged."""


def density_jumps(sample: Sample) -> Floats:
    """The log Bayes factor at each edge for a jump in the pooled density; 0 if nothing tells.

    Where the density is level, the log ratio of the spans of k cases on the two sides is about
    N(0, 2 / k). A jump has the prior N(0, 1). See Pyke (1965), *Spacings*, JRSS B 27, 395-449.
    """
    if not sample.scale.has_scores:
        return np.zeros(sample.u.size)
    below = np.append(0, sample.counts[:, 0].sum(0).cumsum())
    scores = axes.score(sample, np.arange(below.size, dtype=np.float64))
    ranks = np.stack([below - _SPACINGS, below, below + _SPACINGS])
    spans = np.diff(np.interp(ranks, below, scores), axis=0)
    log_ratio, variance = np.diff(np.log(spans + 1e-12), axis=0)[0], 2 / _SPACINGS
    found = (log_ratio**2 / (variance * (1 + variance)) - np.log1p(1 / variance)) / 2
    return np.where(np.minimum(below, below[-1] - below) > 2 * _SPACINGS - 0.5, found, 0)


def smooth_u(sample: Sample) -> Floats:
    """`u` at the edges, smoothed. As observed, it forgets how far apart the cases lie.

    This is only a spline's parameter, so its bias does no harm. The blocks are twice as wide, and
    even along Johnson's axis, on which skewed scores are nearly level.
    """
    widths, line = np.diff(sample.u), axes.johnson(sample, np.arange(float(sample.u.size)))
    smoother = _smoother(sample, np.diff(line).clip(1e-12), 2 * _WIDTH)
    # A share of the observed widths leaves no case in a cell of no width.
    u = np.append(0, np.cumsum(widths @ smoother + widths / 50))
    return np.asarray(u / u[-1])


def pooled_smoother(sample: Sample) -> Floats:
    """The matrix that smooths the cells' pooled counts along the score."""
    line = sample.scale.along(np.arange(sample.u.size))
    return _smoother(sample, np.diff(line / 2), _WIDTH)


def _smoother(sample: Sample, lengths: Floats, width: float) -> Floats:
    """A matrix that spreads each cell's mass over its block, in proportion to the cells' `lengths`.

    It is the mean over shifted blocks. A cell that no threshold can cut keeps its mass, and so
    does one whose block is far from even.
    """
    scale = sample.scale
    if scale.solid.all():
        return np.eye(scale.size)
    edges = np.arange(scale.size + 1)
    probits = axes.probits(sample, edges.astype(np.float64))
    width, lengths = width / np.cbrt(sample.effective.sum()), np.where(scale.solid, 1, lengths)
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
