"""What a histogram hides: how the cases lie inside each bin.

A curve that ran evenly through every bin would be too sure of that, and in a large sample its
bias would pass the noise. So each draw tilts the bins as their neighbours suggest.

Blocks end at the bins' edges, but the population's step lies inside a bin, and mixes two ratios
there. So a bin beside a drawn step is split at a random place, and each part takes its neighbour's
ratio.
"""

import numpy as np
from scipy.special import comb

from roccvx.arrays import Bools, Floats
from roccvx.data.sample import Counts, Sample
from roccvx.data.scales import Scale
from roccvx.paths.mixing import cell_masses

_MOST_PARTS, _MOST_PIECES = 8, 256
"""A bin has so many parts, but fewer where bins are many and narrow."""

_STEEPEST = 50.0
"""A tilt that leaves all of a bin's cases in its last part, and does not overflow."""


def parts_of_bins(cells: Sample) -> int:
    """Into how many equal pieces each cell is cut: one, unless thresholds move through bins."""
    binned = cells.kind == "histograms" and cells.scale.has_scores
    return min(max(_MOST_PIECES // cells.scale.size, 1), _MOST_PARTS) if binned else 1


def drawn_inside(
    rng: np.random.Generator, densities: Floats, batch: Counts, steps: Bools, parts: int
) -> Floats:
    """The densities on so many `parts` of each bin. Each class keeps its mass in every bin.

    densities : shape (3, 2, n_members, n_cells), each class's quadratic across each bin
    steps : shape (n_members, n_cells - 1), whether a block starts or ends at each inner edge
    returns : shape (3, 2, n_members, n_cells * parts)
    """
    masses = cell_masses(densities)
    across = (np.arange(parts) + 0.5) / parts - 0.5
    tilts = _tilts(rng, masses, batch.scale)[..., None]
    pieces = _subdivided(densities, parts) * np.exp(tilts * across)
    pieces *= (masses / (cell_masses(pieces).sum(-1) + 1e-300))[..., None]
    _split_at_steps(rng, pieces, masses, batch.counts, steps)
    return pieces.reshape(*densities.shape[:3], -1)


def _tilts(rng: np.random.Generator, masses: Floats, scale: Scale) -> Floats:
    """What each class's log density gains across each bin; `masses` has the same shape.

    The pooled density's rise is normal, and the slopes to the two neighbours lie one deviation
    either way. The log odds already rise with the spline, and get such a deviation alone.
    """
    widths = np.diff(scale.along(np.arange(scale.size + 1)) / 2)
    widths = np.where(scale.solid | scale.infinite, np.nan, widths)
    logs = np.log(np.stack([masses.sum(0), *masses]) + 0.5) - np.log(widths)
    rises = np.diff(np.stack([logs[0], logs[2] - logs[1]]), prepend=np.nan, append=np.nan)
    gaps = np.convolve(np.pad(widths, 1), [0.5, 0.5], "valid")
    sides = [rises[..., :-1] * (widths / gaps[:-1]), rises[..., 1:] * (widths / gaps[1:])]
    left, right = np.nan_to_num(sides)  # where a neighbour is missing, that side is level
    pooled, odds = rng.normal(0, abs(right - left) / 2)
    pooled += (left[0] + right[0]) / 2
    tilts = pooled + odds * [[[-1]], [[1]]] * (1 - masses / masses.sum(0))
    return np.asarray(tilts.clip(-_STEEPEST, _STEEPEST))


def _split_at_steps(
    rng: np.random.Generator, pieces: Floats, masses: Floats, counts: Floats, steps: Bools
) -> None:
    """Overwrite the pieces of each bin that is beside a step, and mixes its neighbours' ratios."""
    parts = pieces.shape[-1]
    shares = masses / masses.sum(0)
    member, before = np.nonzero(steps[:, :-1] | steps[:, 1:])
    own = counts[:, member, before + 1]
    left, right = shares[:, member, before], shares[:, member, before + 2]
    # The cases on the left and on the right that add up to the bin's own, by Cramer's rule.
    with np.errstate(divide="ignore", invalid="ignore"):
        cases = np.stack([_cross(own, right), _cross(left, own)]) / _cross(left, right)
    mixed = ((cases > 0) & np.isfinite(cases)).all(0)

    cut = rng.integers(1, parts, (mixed.sum(), 1))
    left, right = (cases[:, None] * [left, right])[:, :, mixed, None]
    bins = member[mixed], before[mixed] + 1
    pieces[1:, :, *bins] = 0
    pieces[0][:, *bins] = np.where(np.arange(parts) < cut, left / cut, right / (parts - cut))


def _cross(a: Floats, b: Floats) -> Floats:
    return np.asarray(a[0] * b[1] - a[1] * b[0])


def _subdivided(densities: Floats, parts: int) -> Floats:
    """The same quadratics on equal parts of each bin, along a new last axis."""
    new, old, part = np.ogrid[:3, :3, :parts]
    binomial = comb(old, new) * part ** (old - new).clip(0) / parts ** (old + 1)
    return np.asarray(np.einsum("nop,okmc->nkmcp", binomial, densities, optimize=True))
