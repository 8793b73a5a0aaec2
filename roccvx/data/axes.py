"""Ways to spread the cells along a line from 0 to 1, on which a spline is smooth.

None changes when the scores are shifted or scaled.
"""

import numpy as np
from scipy.special import ndtri

from roccvx.arrays import Floats
from roccvx.data import cumulative
from roccvx.data.sample import Sample

_REACHES = np.array([1e-3, 0.01, 0.05, 0.2, 0.6, 2])
"""How far past each end of the scores a bound may lie, in distances from that end to the median."""

_CORES = np.array([0.25, 0.5, 1, 2])
"""How wide the part is that a transform for long tails leaves alone, in interquartile ranges."""


def rank(sample: Sample, position: Floats) -> Floats:
    """The mean of `u`, which resolves the centre, and of its probit, which resolves the tails."""
    u, size = np.interp(position, np.arange(sample.u.size), sample.u), sample.effective.sum()
    return _unit(u + _unit(ndtri((u * size + 0.5) / (size + 1))))


def finite_score(sample: Sample, position: Floats) -> Floats:
    """The score itself. A cell of infinite scores has no width."""
    return _unit(sample.scale.along(position))


def score(sample: Sample, position: Floats) -> Floats:
    """The same, but a cell of infinite scores is widened to the density of the central ones."""
    edges, shares = np.arange(sample.u.size, dtype=np.float64), np.diff(sample.u)
    line, is_open = finite_score(sample, edges), sample.scale.infinite
    if is_open.any():
        finite = np.append(0, np.cumsum(shares * ~is_open))
        low, high = np.interp([finite[-1] / 4, 3 * finite[-1] / 4], finite, line)
        line = line + np.append(0, np.cumsum(shares * is_open)) * 2 * (high - low) / finite[-1]
    return _unit(np.interp(position, edges, line))


def johnson(sample: Sample, position: Floats) -> Floats:
    """A mean of Johnson's transforms, weighted by how nearly Gaussian each makes both classes.

    They serve scores that are bounded at one end, at both or at neither, and long tails. The
    axis is linear within each half of a cell.
    """
    halves = score(sample, np.arange(2 * sample.scale.size + 1) / 2)
    levels = 0.25, 0.5, 0.75, sample.u[[1, -2]].mean()  # a median that ignores atoms at the ends
    *quartiles, median = np.interp(levels, sample.u, halves[::2])
    under, over = (np.append(_REACHES * max(d, 1e-60), 1e4)[:, None] for d in (median, 1 - median))
    cores = _CORES[:, None] * max(quartiles[2] - quartiles[0], 1e-60)
    bounded = np.log(halves + under)[:, None] - np.log(1 - halves + over)
    tailed = np.arcsinh((halves - np.reshape(quartiles, (3, 1, 1))) / cores)
    values = np.vstack([*bounded, *tailed])
    low, span = values[:, :1], values[:, -1:] - values[:, :1]
    widths, middles = np.diff(values[:, ::2]) / span, (values[:, 1::2] - low) / span
    shares = cumulative.per_cell(sample.rates[:, 0]).clip(0)
    squares = (middles[:, None] - (middles @ shares.T)[..., None]) ** 2 + widths[:, None] ** 2 / 12
    variances = (squares * shares).sum(2)
    fit = np.log(widths.clip(1e-300)) @ shares.sum(0) - np.log(variances + 1e-300).sum(1) / 2
    weights = np.exp((fit - fit.max()) * 2 / (1 / sample.effective).sum())
    return _unit(np.interp(2 * position, np.arange(halves.size), weights @ ((values - low) / span)))


def tails(sample: Sample, position: Floats) -> Floats:
    """The classes' own probit rates, which stretch both error rates' tails."""
    return _unit(probits(sample, position))


def probits(sample: Sample, position: Floats) -> Floats:
    """The mean over the classes of the probit of their share below each position."""
    size = sample.effective[:, None]
    rates = np.minimum.accumulate(sample.at(position) / sample.above[:, 0, :1], axis=1)
    return np.asarray(-ndtri((rates * size + 0.5) / (size + 1)).mean(0))


def _unit(values: Floats) -> Floats:
    """Ascending values moved onto [0, 1], without overflow."""
    halves = values / 2 - values[0] / 2
    return np.asarray(halves / halves[-1])
