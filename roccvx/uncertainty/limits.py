"""From an estimate and its replicates to an interval."""

import math
from dataclasses import replace
from typing import Any

import numpy as np

from roccvx.arrays import Floats
from roccvx.uncertainty.interval import Interval


def percentile(estimate: float, replicates: Floats, level: float, tails: float = 1) -> Interval:
    """The central replicates, and the estimate. An undefined replicate counts against both ends."""
    ordered = np.sort(replicates)
    defined = ordered[~np.isnan(ordered)]
    tail = min(tails * (1 - level), 1 - level**2) / 2
    outside = int((ordered.size + 1) * tail + 1e-9) - 1 - (ordered.size - defined.size)
    ends = defined[[max(outside, 0), -1 - max(outside, 0)]] if defined.size else [estimate]
    finite = defined.size > 1 and np.isfinite(defined).all()
    with np.errstate(over="ignore"):
        error = float((defined - defined[0]).std(ddof=1)) if finite else math.inf
    low, high = float(min(*ends, estimate)), float(max(*ends, estimate))
    return Interval(estimate, low, high, error, level)


def rate(
    estimate: float, replicates: Floats, level: float, size: float, tails: float = 1
) -> Interval:
    """The same for a class's rate. No resample shows errors that the data lacks, so the interval
    also holds every rate at which so many cases could well have shown none."""
    interval = percentile(estimate, replicates, level, tails)
    if 0 < estimate < 1 and interval.high - interval.low < 1e-9:  # a target fixes it
        return interval
    least = float(unseen(level, size))
    return replace(interval, low=min(interval.low, 1 - least), high=max(interval.high, least))


def spanning(interval: Interval, other: Interval) -> Interval:
    """An interval, widened to hold another."""
    return replace(interval, low=min(interval.low, other.low), high=max(interval.high, other.high))


def unseen(level: float, size: Any) -> Any:
    """The greatest error rate that so many cases may fail to show: about 3 / size at 95%."""
    return -np.expm1(math.log(1 - level) / size)


def binomial(estimate: float, observed: float, size: float, level: float) -> Interval:
    """Clopper and Pearson's interval about an observed rate, widened to hold a fitted one."""
    from scipy.special import betainccinv, betaincinv

    hits, misses, tail = observed * size, (1 - observed) * size, (1 - level) / 2
    low = betaincinv(hits, misses + 1, tail) if hits > 1e-9 else 0.0
    high = betainccinv(hits + 1, misses, tail) if misses > 1e-9 else 1.0
    error = math.sqrt(max(observed * (1 - observed), 0) / size)
    return Interval(estimate, float(min(low, estimate)), float(max(high, estimate)), error, level)


def to_angles(rates: Floats) -> Floats:
    """The scale on which a counted rate's noise is the same everywhere."""
    return np.asarray(np.arcsin(np.sqrt(rates.clip(0, 1))))


def from_angles(angles: Floats) -> Floats:
    return np.asarray(np.sin(angles.clip(0, np.pi / 2)) ** 2)
