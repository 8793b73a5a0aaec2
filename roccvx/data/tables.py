"""The samples behind histograms, rating tables and bare ROC points."""

import numpy as np
from numpy.typing import ArrayLike

from roccvx.arrays import Floats, Ints
from roccvx.data import checks
from roccvx.data.cases import MOST_CASES, Direction
from roccvx.data.cumulative import from_top
from roccvx.data.points import BarePoints
from roccvx.data.sample import Kind, Sample, Sizes
from roccvx.data.scales import Categories, Edges, Scale
from roccvx.errors import InputError

_ROUNDING = 1e-12
"""Rates closer than this are the same rate."""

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


def from_points(
    fpr: ArrayLike,
    tpr: ArrayLike,
    thresholds: ArrayLike | None,
    n_negative: int | None,
    n_positive: int | None,
    *,
    average: bool = True,
) -> Sample:
    """Points in any order, and the corners. A spline in `u` needs the `average` at each value."""
    rates = [checks.floats(n, checks.column(n, v), 0, 1) for n, v in (("fpr", fpr), ("tpr", tpr))]
    if rates[0].size != rates[1].size or not rates[0].size:
        raise InputError(
            f"fpr has {rates[0].size} values and tpr has {rates[1].size}; pass one of each a point"
        )
    points = np.column_stack([*np.column_stack(rates)[np.lexsort(rates)], [1, 1], [0, 0]])
    merged, which = _merged(points, average)
    merged[:, 0], merged[:, -1] = 1, 0
    scale = Scale(merged.shape[1] - 1, "higher")
    if thresholds is not None:
        scores = checks.floats("thresholds", checks.column("thresholds", thresholds))
        if scores.size != rates[0].size:
            raise InputError(
                f"thresholds has {scores.size} values for {rates[0].size} points; pass one a point"
            )
        scale = _thresholds(scores[np.lexsort(rates)], which[:-2], scale.size)
    if n_negative is None and n_positive is None:
        return BarePoints(kind="points", above=merged[:, None], scale=scale, sizes=None)
    if n_negative is None or n_positive is None:
        raise InputError(f"{n_negative=} and {n_positive=}; pass both class sizes, or neither")
    named = ("n_negative", n_negative), ("n_positive", n_positive)
    sizes = np.array([checks.whole(name, size, 1, MOST_CASES) for name, size in named])
    monotone = bool((np.diff(merged) <= _ROUNDING).all())
    above = (np.minimum.accumulate(merged, axis=1) if monotone else merged) * sizes[:, None]
    made = Sample if monotone else BarePoints
    return made(kind="points", above=above[:, None], scale=scale, sizes=Sizes.plain(sizes))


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


def _merged(points: Floats, average: bool) -> tuple[Floats, Ints]:
    """The distinct points, or the mean ones, in order of `u`, and each point's index there."""
    keys = -np.round(np.stack([points.sum(0), points[0]]) / _ROUNDING)
    which = np.unique(keys[0] + 1j * (0 if average else keys[1]), return_inverse=True)[1]
    return np.stack([np.bincount(which, row) for row in points]) / np.bincount(which), which


def _thresholds(scores: Floats, which: Ints, size: int) -> Edges:
    """The scale of points whose thresholds are known. Noise may have swapped neighbours."""
    order = np.lexsort((scores, which))
    trend = 0.0
    if np.ptp(which):
        ranks = np.unique(scores, return_inverse=True)[1]
        trend = np.corrcoef(which, ranks)[0, 1] if np.ptp(ranks) else 0.0
        if abs(trend) < 0.5:
            raise InputError(
                "thresholds neither rise nor fall as the rates fall; pass them in the points' order"
            )
    direction: Direction = "lower" if trend < 0 else "higher"
    ordered, which = np.sort(-scores if trend < 0 else scores), which[order]
    first, last = (which.searchsorted(np.arange(size + 1), side) for side in ("left", "right"))
    edges = ordered[np.minimum((first + last) // 2, ordered.size - 1)]
    # Of many thresholds at a corner, the one next to the curve bounds it.
    edges[0] = ordered[last[0] - 1] if last[0] else -np.inf
    edges[-1] = ordered[first[-1]] if first[-1] < ordered.size else np.inf
    return Edges(size, direction, edges)
