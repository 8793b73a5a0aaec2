"""The user's knots, and the candidates that stand in for them."""

from collections.abc import Iterator, Sequence
from itertools import product
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import ndtr, ndtri

from roccvx.arrays import Floats
from roccvx.data import axes, checks
from roccvx.data.sample import Sample
from roccvx.errors import InputError
from roccvx.paths.basis import ISplines

Knots: TypeAlias = int | ArrayLike | None

Candidate: TypeAlias = tuple[str, ISplines]
"""A basis, and the name of the axis on which its knots are even."""

MOST_KNOTS = 200

_COUNTS = 1, 2, 3, 4, 6, 8, 10, 14, 19, 26, 35

FEW_CELLS = 14

_FEW_POINTS = 8
"""Holding out one of so few bare points tells nothing, so monotone ones are interpolated."""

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


def for_roc(
    sample: Sample, axis: Floats, degree: int | None, counts: Sequence[int]
) -> Iterator[Candidate]:
    """Ranks hide a valley between two modes and scores fail on skew, so both place knots.

    So do the classes' own tails, which is where low error rates lie.
    """
    edges = np.arange(axis.size, dtype=np.float64)
    transforms = [axes.johnson] * sample.scale.has_scores + [axes.tails] * sample.counted
    even_in = {transform.__name__: transform(sample, edges) for transform in transforms}
    if not sample.counted:
        even_in["points"] = _spread(axis)
    yield from (("rank", ISplines(np.zeros(0), d)) for d in ([degree] if degree else (2, 3, 4, 5)))
    for count in counts:
        yield "rank", ISplines(_snapped(by_rank(sample, count), sample.u, axis), degree or 3)
        for name, transform in even_in.items():
            yield name, ISplines(_snapped(evenly(count), transform, axis), degree or 3)


def for_density(
    sample: Sample, axis: Floats, name: str, order: int | None, counts: Sequence[int]
) -> Iterator[Candidate]:
    """Knots that are even on the density's own axis, or in the classes' tails."""
    even_in = {name: axis, "tails": axes.tails(sample, np.arange(axis.size, dtype=np.float64))}
    for count, (placement, transform) in product([0, *counts], even_in.items()):
        knots = _snapped(evenly(count), transform, axis)
        yield from ((placement, ISplines(knots, each)) for each in ([order] if order else (3, 4)))


def by_rank(sample: Sample, count: int) -> Floats:
    """Values of `u` that are even in its probit, and reach further the more there are."""
    furthest = max(2.5, -ndtri(min(20 / sample.effective.sum(), 0.5)))
    reach = min(0.6 + 0.24 * (count - 2), furthest) if count > 1 else 0
    return np.asarray(ndtr(np.linspace(-reach, reach, count)))


def evenly(count: int) -> Floats:
    """The values that divide [0, 1] into ``count + 1`` equal parts."""
    return np.arange(1, count + 1) / (count + 1)


def among_points(axis: Floats, count: int) -> Floats:
    """Knots that follow both the length of the curve and the crowding of its points."""
    return _distinct(np.interp(evenly(count), _spread(axis), axis), _EMPTY)


def with_corner(knots: Floats, corner: float) -> Floats:
    """A cubic spline's knots, and one threefold: there it is continuous, but its slope may jump."""
    corner = min(max(corner, _EMPTY), 1 - _EMPTY)
    return np.sort(np.append(knots[abs(knots - corner) > _EMPTY], [corner] * 3))


def at_edges(axis: Floats) -> Floats:
    """Knots at the edges and middles of a few cells, or as many spread over more."""
    cells = axis.size - 1
    halves = np.linspace(0, cells, 2 * min(cells, FEW_CELLS) + 1)
    return _distinct(np.interp(halves, range(cells + 1), axis), _EMPTY)


def are_interpolated(sample: Sample) -> bool:
    """Whether these are a handful of monotone points, with no cases behind them."""
    few = sample.scale.size <= _FEW_POINTS and not sample.counted
    return few and bool((np.diff(sample.rates) <= 0).all())


def all_counts(sample: Sample) -> list[int]:
    """The numbers of knots that the cells have room for."""
    return [count for count in _COUNTS if count <= sample.scale.size / 1.5]


def usual_counts(sample: Sample) -> list[int]:
    """Those that smooth data needs. The greatest grows with the fifth root of the sample."""
    most = max(10, 2 * sample.effective.sum() ** 0.2)
    return [count for count in all_counts(sample) if count <= most]


def _spread(axis: Floats) -> Floats:
    return np.asarray((axis + np.linspace(0, 1, axis.size)) / 2)


def _snapped(levels: Floats, transform: Floats, axis: Floats) -> Floats:
    """The `axis` at the cells' edges that lie nearest to some `levels` of a transform.

    Where cells are many, knots keep two apart, which leaves the coefficients determined.
    """
    stride = 1 if axis.size <= 2 * FEW_CELLS else 2
    edges = np.interp(levels, transform, np.arange(axis.size) / stride).round().astype(int) * stride
    return _distinct(axis[edges[edges < axis.size - stride]])


def _distinct(places: Floats, closest: float = _CLOSEST) -> Floats:
    knots = np.unique(places)
    return np.asarray(knots[(np.diff(knots, prepend=0) > closest) & (knots < 1 - closest)])
