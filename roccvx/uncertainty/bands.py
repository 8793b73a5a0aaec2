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
from roccvx.paths.path import Path
from roccvx.uncertainty.limits import from_angles, to_angles
from roccvx.uncertainty.replicates import Batch, Replicates

GRID = np.union1d(np.sin(np.linspace(0, np.pi / 2, 201)) ** 2, np.geomspace(1e-8, 1e-3, 31))
"""Rates that crowd towards 0 and 1, where a curve bends."""

_PROBES = 32
"""Replicates are compared at so many places even in each rate's angle, and in the position."""

_FINER = 8
"""The fitted curve is traced this much more finely."""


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
        """The fields, fit for strict JSON."""
        return dict(records.plain(self))

    def __repr__(self) -> str:
        kind = "simultaneous" if self.simultaneous else "pointwise"
        return f"Band({100 * self.confidence_level:g}% {kind}, at {self.fpr.size} FPRs)"


def simultaneous(path: Path, replicates: Replicates, level: float, grid: Floats) -> Band:
    """The curve moved both ways, across its own direction, as far as replicates stray anywhere."""
    units = 2 * np.sqrt(replicates.sizes.effective)[:, None]
    even = np.linspace(0, 1, _PROBES * _FINER + 1)
    reached = [path.reach(mix, np.sin(even * np.pi / 2) ** 2)[0] for mix in ((1.0, 0), (0, 1.0))]
    position = np.unique(np.concatenate([*reached, even * replicates.cells.scale.size]))[::-1]
    x, y = units * to_angles(path.rates(position)[:, 0])

    def stray(batch: Batch) -> Floats:
        their_x, their_y = units[..., None] * to_angles(batch.path.rates(position[::_FINER]))
        return np.asarray(
            abs(their_y - their_x - np.interp(their_x + their_y, x + y, y - x)).max(1)
        )

    shift = np.quantile(replicates.map(stray) / 2, level, method="higher")
    wanted = units[0] * to_angles(grid)
    low, high = (np.interp(wanted + by, x, y, left=0) + by for by in (-shift, shift))
    low, high = from_angles(np.stack([low, high]) / units[1])
    return Band(grid, np.where(grid == 1, 1.0, low), high, level, simultaneous=True)


def region(rates: Floats, level: float) -> Floats:
    """The FPR and TPR around an ellipse that holds a share of the replicates' points."""
    angles = to_angles(rates)
    centre = angles.mean(1, keepdims=True)
    root = np.linalg.cholesky(np.cov(angles) + 1e-12 * np.eye(2))
    radius = np.quantile(np.hypot(*np.linalg.solve(root, angles - centre)), level)
    turn = np.linspace(0, 2 * np.pi, 101)
    return from_angles(centre + radius * root @ np.stack([np.cos(turn), np.sin(turn)]))
