"""The user's knots, and the ladders of candidates that stand in for them."""

from collections.abc import Callable, Iterable
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import ndtr, ndtri

from roccvx.arrays import Floats
from roccvx.data import checks
from roccvx.data.sample import Sample
from roccvx.errors import InfeasibleError, InputError
from roccvx.methods.rising import RisingFitter
from roccvx.paths.basis import RisingBasis
from roccvx.selection.blend import Blend
from roccvx.selection.fitter import Fitter
from roccvx.selection.losses import Loss, label_loss

Knots: TypeAlias = int | ArrayLike | None

MOST_KNOTS = 200

_LADDER = 1, 2, 3, 4, 6, 8, 10, 14, 19, 26, 35

_FEW_CELLS = 14

_FEW_POINTS = 8
"""Holding out one of so few bare points tells nothing, so monotone ones are interpolated."""

_OPTIMISM = 1.1
"""What each coefficient takes off the label's loss in sample. Akaike's figure is one, but choosing
among many candidates flatters the winner further."""

_CLOSEST = 1e-13
"""Knots nearer than this, on an axis from 0 to 1, are one knot."""

_EMPTY = 1e-7
"""A cell this narrow holds no cases. Knots inside it would only spoil the conditioning."""


def check_knots(knots: Any, low: float, high: float) -> int | tuple[float, ...] | None:
    """None, a count, or ascending locations strictly between two limits."""
    if knots is None:
        return None
    if np.ndim(knots) == 0:
        return checks.whole("knots", knots, 0, MOST_KNOTS)
    places = np.sort(checks.floats("knots", checks.column("knots", knots)))
    if places.size > MOST_KNOTS:
        raise InputError(f"knots has {places.size} locations; pass at most {MOST_KNOTS}")
    if not (np.diff([low, *places, high]) > 0).all():
        raise InputError(
            f"knots={places.tolist()} has a repeat or a value out of range; pass distinct "
            f"locations strictly between {low:g} and {high:g}"
        )
    return tuple(places.tolist())


def counts(sample: Sample) -> list[int]:
    """The numbers of knots to try. The greatest grows with the fifth root of the sample."""
    most = max(10, 2 * sample.effective.sum() ** 0.2)
    return [count for count in _LADDER if count <= min(most, sample.scale.size / 1.5)]


def by_rank(sample: Sample, count: int) -> Floats:
    """Values of `u` that are even in its probit, and reach further the more there are."""
    furthest = max(2.5, -ndtri(min(20 / sample.effective.sum(), 0.5)))
    reach = min(0.6 + 0.24 * (count - 2), furthest) if count > 1 else 0
    return np.asarray(ndtr(np.linspace(-reach, reach, count)))


def evenly(count: int) -> Floats:
    """So many values that divide [0, 1] equally."""
    return np.arange(1, count + 1) / (count + 1)


def snapped(wanted: Floats, guide: Floats, axis: Floats) -> Floats:
    """The `axis` at the cells' edges that lie nearest to the `wanted` values of a `guide`.

    Where cells are many, knots keep two apart, which leaves the coefficients determined.
    """
    stride = 1 if axis.size <= 2 * _FEW_CELLS else 2
    edges = np.interp(wanted, guide, np.arange(axis.size) / stride).round().astype(int) * stride
    return _distinct(axis[edges[edges < axis.size - stride]])


def cross_validated(
    sample: Sample,
    axis: Floats,
    candidates: Iterable[tuple[str, RisingBasis]],
    fitter: Callable[[str, RisingBasis], RisingFitter],
    degree: int | None,
    loss: Loss,
) -> Fitter:
    """The blend of the distinct candidates that the cells determine and the constraints allow.

    A few cells can be too coarse for any of those to reach the data. So they get one more, with
    knots at every edge and middle: the smoothest spline through the observed points.
    """
    distinct = {(b.degree, b.knots.tobytes()): (name, b) for name, b in reversed(list(candidates))}
    built = (fitter(*candidate) for candidate in reversed(distinct.values()))
    found = [candidate for candidate in built if candidate.determined]
    cells, monotone = axis.size - 1, (np.diff(sample.rates) <= 0).all()
    if cells <= _FEW_POINTS and monotone and not sample.counted:
        found = []
    if cells <= _FEW_CELLS or not found:
        halves = np.interp(
            np.linspace(0, cells, 2 * min(cells, _FEW_CELLS) + 1), range(cells + 1), axis
        )
        found.append(fitter("edges", RisingBasis(_distinct(halves, _EMPTY), degree or 2)))
    fitted = []
    for candidate in found:
        try:
            fitted.append(candidate.fit())
        except InfeasibleError:
            if candidate is found[-1] and not fitted:
                raise
    sizes = _OPTIMISM * np.minimum([candidate.size for candidate in fitted], float(cells))
    return Blend(fitted, sample, loss=loss, akaike=sizes if loss is label_loss else None)


def _distinct(places: Floats, closest: float = _CLOSEST) -> Floats:
    knots = np.unique(places)
    return np.asarray(knots[(np.diff(knots, prepend=0) > closest) & (knots < 1 - closest)])
