"""Confidence bands about a whole curve, and the joint region of one point.

Both are built where each rate is ``2 sqrt(n) arcsin(sqrt(rate))``. There its noise is about one
everywhere, also near 0 and 1, where resamples show too little of it.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.special import ndtri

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

    The cases that a scheme adds beyond the data stray far, but only near a corner. So they widen
    the band only there, to pointwise limits at which the two corners share the risk. The band also
    holds the fitted `path`.
    """
    sizes = replicates.sizes.effective[:, None, None]
    even = np.linspace(0, 1, _PROBES + 1)
    reached = [path.reach(mix, np.sin(even * np.pi / 2) ** 2)[0] for mix in (FPR, TPR)]
    position = np.unique(np.concatenate([*reached, even * replicates.cells.scale.size]))[::-1]

    def angles(batch: Batch) -> Floats:
        """Shape (2, classes, batch, probes): without the added cases, and with them."""
        rates, (under, over) = batch.path.rates(position), batch.unseen[..., None] / sizes
        seen = np.where(rates < 1, rates * (1 + under + over) - over, 1)
        return np.asarray(2 * np.sqrt(sizes) * to_angles(np.stack([seen, rates])))

    x, y = replicates.map(lambda batch: angles(batch)[:1].sum(2)).sum(0) / replicates.count

    def stray(batch: Batch) -> Floats:
        their_x, their_y = angles(batch).transpose(1, 2, 0, 3)
        return np.asarray((their_y - their_x - np.interp(their_x + their_y, x + y, y - x)) / 2)

    (seen, added), noise = replicates.map(stray).swapaxes(0, 1), np.ones(position.size)
    if not replicates.cells.counted:  # a fit is surest where measured points crowd
        noise = np.sqrt((seen**2).mean(0))
        noise = np.maximum(noise, np.median(noise) + 1e-12)
    shift = noise * np.quantile(abs(seen / noise).max(1), level, method="higher")
    down, up = np.maximum(shift, np.quantile([-added, added], 1 - (1 - level) / 4, axis=1))
    x_unit, y_unit = 2 * np.sqrt(sizes.ravel())
    wanted = x_unit * to_angles(grid)
    low = np.interp(wanted, _rising_over(x + down), _rising_under(y - down), left=0)
    high = np.interp(wanted, _rising_under(x - up), _rising_over(y + up))
    low, high = from_angles(np.stack([low, high]) / y_unit)
    fitted = path.tpr_at(grid)[0]
    return Band(grid, np.minimum(low, fitted), np.maximum(high, fitted), level, simultaneous=True)


def _rising_over(values: Floats) -> Floats:
    return np.maximum.accumulate(values)


def _rising_under(values: Floats) -> Floats:
    return np.minimum.accumulate(values[::-1])[::-1]


def region(rates: Floats, level: float) -> Floats:
    """The FPR and TPR around an ellipse that holds a share of the replicates' points."""
    angles = to_angles(rates)
    centre = angles.mean(1, keepdims=True)
    root = np.linalg.cholesky(np.cov(angles) + 1e-12 * np.eye(2))
    radius = np.quantile(np.hypot(*np.linalg.solve(root, angles - centre)), level)
    turn = np.linspace(0, 2 * np.pi, 101)
    return from_angles(centre + radius * root @ np.stack([np.cos(turn), np.sin(turn)]))


def shadowing(rates: Floats, level: float) -> Floats:
    """The smaller ellipse, whose shadow on any axis is the interval there at that `level`.

    A figure's range over it is an interval even where the figure has a kink, as a worst case has.
    """
    return region(rates, -np.expm1(-(ndtri((1 + level) / 2) ** 2) / 2))
