"""The samples behind histograms and rating tables."""

import numpy as np
from numpy.typing import ArrayLike

from roccvx.arrays import Floats
from roccvx.data import checks
from roccvx.data.cases import MOST_CASES, Direction
from roccvx.data.cumulative import from_top
from roccvx.data.points import BarePoints
from roccvx.data.sample import Kind, Sample, Sizes
from roccvx.data.scales import Categories, Edges, Scale
from roccvx.errors import InputError

_NEAR_ONE = 0.02
"""Fractions that sum or integrate this closely to one are shares, not counts."""


def from_histograms(
    columns: dict[str, ArrayLike], edges: ArrayLike, direction: Direction = "higher"
) -> Sample:
    """One histogram for each named argument, on shared bins."""
    checks.choice("direction", direction, ("higher", "lower"))
    masses = _masses(columns)
    bounds = checks.floats("edges", checks.column("edges", edges))
    if bounds.size != masses.shape[1] + 1:
        raise InputError(
            f"edges has {bounds.size} values for {masses.shape[1]} bins; pass one more than bins"
        )
    if not (rising := bounds[1:] > bounds[:-1]).all():
        at = rising.argmin()
        raise InputError(f"edges goes from {bounds[at]} to {bounds[at + 1]}; pass rising edges")
    with np.errstate(over="ignore", invalid="ignore"):
        areas = masses * np.diff(bounds)
        masses = areas if (masses % 1).any() and _are_shares(areas) else masses
    if direction == "lower":
        masses, bounds = masses[:, ::-1], -bounds[::-1]
    return _tabled("histograms", masses, Edges(masses.shape[1], direction, bounds))


def from_ratings(negatives: ArrayLike, positives: ArrayLike) -> Sample:
    """Counts for each category, the least suspicious first."""
    masses = _masses({"negatives": negatives, "positives": positives})
    size = masses.shape[1]
    return _tabled("ratings", masses, Categories(size, "higher", np.arange(size + 1)))


def _masses(columns: dict[str, ArrayLike]) -> Floats:
    rows = {
        name: checks.amounts(name, checks.floats(name, checks.column(name, values)))
        for name, values in columns.items()
    }
    if len({row.size for row in rows.values()}) > 1:
        lengths = " and ".join(f"{name} has {row.size} counts" for name, row in rows.items())
        raise InputError(f"{lengths}; pass one count of each class for every bin or category")
    for name, row in rows.items():
        if not 0 < row.sum() <= MOST_CASES:
            raise InputError(f"{name} sums to {row.sum():g}; pass from 1 to 2**53 cases")
    return np.stack(list(rows.values()))


def _are_shares(masses: Floats) -> bool:
    return bool((abs(masses.sum(1) - 1) < _NEAR_ONE).all())


def _tabled(kind: Kind, masses: Floats, scale: Scale) -> Sample:
    whole = not (masses % 1).any()
    above = from_top(masses.astype(np.int64) if whole else masses)[:, None]
    if not whole and (masses.sum(1) < 1 + _NEAR_ONE).any():
        return BarePoints(kind=kind, above=above, scale=scale, sizes=None)
    return Sample(kind=kind, above=above, scale=scale, sizes=Sizes.plain(masses.sum(1)))
