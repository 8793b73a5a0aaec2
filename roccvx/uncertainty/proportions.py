"""Intervals for counted proportions, and for the difference and the ratio of two independent ones.

References
----------
Clopper and Pearson (1934), Biometrika 26, 404-413.
Katz, Baptista, Azen and Pike (1978), Biometrics 34, 469-474: the log method.
Donner and Zou (2012), Statistical Methods in Medical Research 21, 347-359: the method of variance
estimates recovery (MOVER), which combines the two proportions' own limits.
"""

import math
from dataclasses import replace
from statistics import NormalDist

from roccvx.uncertainty.interval import Interval


def clopper_pearson(share: float, size: float, level: float) -> Interval:
    """The exact interval for a share of `size` trials, which need not be a whole number."""
    from scipy.special import betainccinv, betaincinv

    hits, misses, tail = share * size, (1 - share) * size, (1 - level) / 2
    low = float(betaincinv(hits, misses + 1, tail)) if hits > 0 else 0.0
    high = float(betainccinv(hits + 1, misses, tail)) if misses > 0 else 1.0
    error = math.sqrt(share * (1 - share) / size)
    return Interval(share, min(low, share), max(high, share), error, level)


def complement(p: Interval) -> Interval:
    """The interval for 1 - p."""
    return replace(p, estimate=1 - p.estimate, low=1 - p.high, high=1 - p.low)


def difference(p: Interval, q: Interval) -> Interval:
    """MOVER's interval for p - q."""
    estimate = p.estimate - q.estimate
    low = estimate - math.hypot(p.estimate - p.low, q.high - q.estimate)
    high = estimate + math.hypot(p.high - p.estimate, q.estimate - q.low)
    error = math.hypot(p.standard_error, q.standard_error)
    return Interval(estimate, low, high, error, p.confidence_level)


def log_ratio(p: Interval, q: Interval) -> Interval:
    """The log method's interval for p / q. Neither may be 0 or 1."""
    estimate, level = p.estimate / q.estimate, p.confidence_level
    error = math.hypot(p.standard_error / p.estimate, q.standard_error / q.estimate)
    factor = math.exp(NormalDist().inv_cdf((1 + level) / 2) * error)
    return Interval(estimate, estimate / factor, estimate * factor, estimate * error, level)


def mover_ratio(p: Interval, q: Interval) -> Interval | None:
    """MOVER's interval for p / q, which stays open at a zero count; None for 0 / 0."""
    if p.estimate == q.estimate == 0:
        return None
    estimate = p.estimate / q.estimate if q.estimate else math.inf
    inverse = _least_ratio(q, p)
    high, error = 1 / inverse if inverse else math.inf, math.inf
    if q.estimate:
        error = math.hypot(p.standard_error, estimate * q.standard_error) / q.estimate
    return Interval(estimate, _least_ratio(p, q), high, error, p.confidence_level)


def _least_ratio(p: Interval, q: Interval) -> float:
    """The r at which the lower limit of p - r q is zero: the smaller root of a quadratic."""
    if not p.low:
        return 0.0
    a, c = q.high * (2 * q.estimate - q.high), p.low * (2 * p.estimate - p.low)
    b = p.estimate * q.estimate
    return c / (b + math.sqrt(max(b * b - a * c, 0)))
