"""Drawn steps inside the bins of a histogram.

Blocks end at the bins' edges, but the population's step lies inside a bin, and mixes two ratios
there. A curve that runs evenly through that bin cuts the very corner at which the best rule lies.
So a bin beside a drawn step is split at a random place, and each part takes its neighbour's ratio.
"""

import numpy as np
from scipy.special import comb

from roccvx.arrays import Bools, Floats
from roccvx.data.sample import Sample

_MOST_PARTS, _MOST_PIECES = 8, 256
"""A bin has so many parts, but fewer where bins are many and narrow."""


def parts_of_bins(cells: Sample) -> int:
    """Into how many equal pieces each cell is cut: one, unless thresholds move through bins."""
    binned = cells.kind == "histograms" and cells.scale.has_scores
    return min(max(_MOST_PIECES // cells.scale.size, 1), _MOST_PARTS) if binned else 1


def split_at_steps(
    rng: np.random.Generator, densities: Floats, counts: Floats, steps: Bools, parts: int
) -> Floats:
    """The densities on so many `parts` of each bin, with those beside a step split in two.

    densities : shape (3, 2, n_members, n_cells), each class's quadratic across each bin
    counts : shape (2, n_members, n_cells)
    steps : shape (n_members, n_cells - 1), whether a block starts or ends at each inner edge
    returns : shape (3, 2, n_members, n_cells * parts)
    """
    masses = np.tensordot([1, 1 / 2, 1 / 3], densities, 1)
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
    pieces, bins = _subdivided(densities, parts), (member[mixed], before[mixed] + 1)
    pieces[1:, :, *bins] = 0
    pieces[0][:, *bins] = np.where(np.arange(parts) < cut, left / cut, right / (parts - cut))
    return pieces.reshape(*densities.shape[:3], -1)


def _cross(a: Floats, b: Floats) -> Floats:
    return np.asarray(a[0] * b[1] - a[1] * b[0])


def _subdivided(densities: Floats, parts: int) -> Floats:
    """The same quadratics on equal parts of each bin, along a new last axis."""
    new, old, part = np.ogrid[:3, :3, :parts]
    binomial = comb(old, new) * part ** (old - new).clip(0) / parts ** (old + 1)
    return np.asarray(np.einsum("nop,okmc->nkmcp", binomial, densities, optimize=True))
