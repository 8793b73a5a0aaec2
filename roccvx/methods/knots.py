"""The user's knots, and the ladders of candidates that stand in for them."""

from collections.abc import Callable, Iterable, Iterator
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import ndtr, ndtri

from roccvx.arrays import Floats
from roccvx.data import checks
from roccvx.data.sample import Sample
from roccvx.errors import InputError
from roccvx.methods.rising import RisingFitter
from roccvx.paths.basis import RisingBasis

Knots: TypeAlias = int | ArrayLike | None

MOST_KNOTS = 200

_LADDER = 1, 2, 3, 4, 6, 8, 10, 14, 19, 26, 35

_CLOSEST = 1e-7
"""Knots nearer than this, on an axis from 0 to 1, are one knot."""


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
    """The `axis` at the cells' edges that lie nearest to the `wanted` values of a `guide`."""
    knots = np.unique(axis[np.interp(wanted, guide, np.arange(axis.size)).round().astype(int)])
    return np.asarray(knots[(np.diff(knots, prepend=0) > _CLOSEST) & (knots < 1 - _CLOSEST)])


def usable(
    candidates: Iterable[tuple[str, RisingBasis]],
    fitter: Callable[[str, RisingBasis, bool], RisingFitter],
    simplest: RisingBasis,
) -> Iterator[RisingFitter]:
    """Fit each distinct candidate that the cells determine, or else the simplest basis alone."""
    distinct: dict[tuple[int, bytes], RisingFitter] = {}
    for placement, basis in candidates:
        if (key := (basis.degree, basis.knots.tobytes())) not in distinct:
            distinct[key] = fitter(placement, basis, False)
    determined = [candidate for candidate in distinct.values() if candidate.determined]
    return (candidate.fit() for candidate in determined or [fitter("rank", simplest, True)])
