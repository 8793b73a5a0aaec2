"""Confidence bands about a whole curve, and the joint region of one point.

Both are built where each rate is ``2 sqrt(n) arcsin(sqrt(rate))``. There its noise is about one
everywhere, also near 0 and 1, where resamples show too little of it.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np

from roccvx import records
from roccvx.arrays import Floats
from roccvx.display import Tabular
from roccvx.paths.path import FPR, TPR, Path
from roccvx.uncertainty.limits import from_angles, to_angles
from roccvx.uncertainty.replicates import Batch, Replicates

GRID = np.union1d(np.sin(np.linspace(0, np.pi / 2, 201)) ** 2, np.geomspace(1e-8, 1e-3, 31))
"""Rates that crowd towards 0 and 1, where a curve bends."""

_PROBES = 64
"""Replicates are compared at so many places even in each rate's angle, and in the position."""


@dataclass(frozen=True, eq=False, repr=False)
class Band(Tabular):
    """Limits on the TPR at each of a grid of FPRs.

    Attributes
    ----------
    fpr, low, high : arrays
    confidence_level : float
    simultaneous : bool
        Whether the level holds for the whole curve at once, or for each FPR alone.
    """

    fpr: Floats
    low: Floats
    high: Floats
    confidence_level: float
    simultaneous: bool

    def to_dict(self) -> dict[str, Any]:
        """Convert the band to strict JSON data.

        Returns
        -------
        dict
            An entry for each attribute.
        """
        return dict(records.plain(self))

    def __repr__(self) -> str:
        kind = "simultaneous" if self.simultaneous else "pointwise"
        return f"Band({100 * self.confidence_level:g}% {kind}, at {self.fpr.size} FPRs)"


def simultaneous(path: Path, replicates: Replicates, level: float, grid: Floats) -> Band:
    """The replicates' mean curve, moved across its own direction as far as they stray anywhere.

    The band also holds the fitted `path`.
    """
    units = 2 * np.sqrt(replicates.sizes.effective)[:, None]
    even = np.linspace(0, 1, _PROBES + 1)
    reached = [path.reach(mix, np.sin(even * np.pi / 2) ** 2)[0] for mix in (FPR, TPR)]
    position = np.unique(np.concatenate([*reached, even * replicates.cells.scale.size]))[::-1]
    sums = replicates.map(lambda batch: to_angles(batch.path.rates(position)).sum(1)[None])
    x, y = units * sums.sum(0) / replicates.count

    def stray(batch: Batch) -> Floats:
        their_x, their_y = units[..., None] * to_angles(batch.path.rates(position))
        return np.asarray(abs(their_y - their_x - np.interp(their_x + their_y, x + y, y - x)) / 2)

    strays, noise = replicates.map(stray), np.ones(position.size)
    if not replicates.cells.counted:  # a fit is surest where measured points crowd
        noise = np.sqrt((strays**2).mean(0))
        noise = np.maximum(noise, np.median(noise) + 1e-12)
    shift = noise * np.quantile((strays / noise).max(1), level, method="higher")
    wanted = units[0] * to_angles(grid)
    low = np.interp(wanted, np.maximum.accumulate(x + shift), y - shift, left=0)
    high = np.interp(wanted, np.minimum.accumulate((x - shift)[::-1])[::-1], y + shift)
    low, high = from_angles(np.stack([low, high]) / units[1])
    fitted = path.tpr_at(grid)[0]
    return Band(grid, np.minimum(low, fitted), np.maximum(high, fitted), level, simultaneous=True)


def region(rates: Floats, level: float) -> Floats:
    """The FPR and TPR around an ellipse that holds a share of the replicates' points."""
    angles = to_angles(rates)
    centre = angles.mean(1, keepdims=True)
    root = np.linalg.cholesky(np.cov(angles) + 1e-12 * np.eye(2))
    radius = np.quantile(np.hypot(*np.linalg.solve(root, angles - centre)), level)
    turn = np.linspace(0, 2 * np.pi, 101)
    return from_angles(centre + radius * root @ np.stack([np.cos(turn), np.sin(turn)]))
