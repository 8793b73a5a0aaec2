"""From an estimate and its replicates to an interval."""

import math
from dataclasses import replace

import numpy as np
from numpy.typing import ArrayLike

from roccvx.arrays import Floats
from roccvx.uncertainty.interval import Interval


def percentile(estimate: float, replicates: Floats, level: float) -> Interval:
    """The central replicates, and the estimate. An undefined replicate counts against both ends."""
    ordered = np.sort(replicates)
    defined = ordered[~np.isnan(ordered)]
    outside = int((ordered.size + 1) * (1 - level) / 2 + 1e-9) - 1 - (ordered.size - defined.size)
    ends = defined[[max(outside, 0), -1 - max(outside, 0)]] if defined.size else [estimate]
    finite = defined.size > 1 and np.isfinite(defined).all()
    with np.errstate(over="ignore"):
        error = float((defined - defined[0]).std(ddof=1)) if finite else math.inf
    low, high = float(min(ends[0], estimate)), float(max(ends[-1], estimate))
    return Interval(estimate, low, high, error, level)


def spanning(interval: Interval, other: Interval) -> Interval:
    """An interval, widened to hold another."""
    return holding(interval, [other.low, other.high])


def holding(interval: Interval, values: ArrayLike) -> Interval:
    """An interval, widened to hold those of some values that are defined."""
    held = np.append(values, [interval.low, interval.high])
    return replace(interval, low=float(np.nanmin(held)), high=float(np.nanmax(held)))


def to_angles(rates: Floats) -> Floats:
    """The scale on which a counted rate's noise is the same everywhere."""
    return np.asarray(np.arcsin(np.sqrt(rates.clip(0, 1))))


def from_angles(angles: Floats) -> Floats:
    return np.asarray(np.sin(angles.clip(0, np.pi / 2)) ** 2)
