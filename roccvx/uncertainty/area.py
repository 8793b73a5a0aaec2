"""An interval for an area under the ROC curve that also covers in small samples and near 1."""

import math

from scipy import special

from roccvx.uncertainty.interval import Interval

_PRIOR_DISPERSION = 2 / 3
"""Variance over ``A (1 - A)``, times the smaller class's size, when all errors come from a few of
its cases that score like the other class: the kind of error that a small sample fails to show."""

_PRIOR_ERRORS = 1.0
"""How many misranked cases that prior is worth. More widens the intervals of clean detectors."""

_MOST_TRIALS = 1e10
"""Older SciPy's beta quantiles turn NaN near 1e12. Here a 95% interval is under 2e-5 wide."""


def area_interval(
    estimate: float,
    variance: float,
    n_negative: float,
    n_positive: float,
    confidence_level: float,
    *,
    units: float | None = None,
) -> Interval:
    """Jeffreys' interval for a proportion that is as precise as this area.

    An area ``A`` of variance ``V`` is like the share of successes in ``A (1 - A) / V`` trials.
    That ratio is only as well known as there are misranked cases to estimate it from, so it is
    pooled with a cautious prior, which fades as they grow in number. Large samples get the Wald
    interval.

    The class sizes are effective ones. `units` is the number of independent draws behind
    `variance`, if that is not their sum.
    """
    area = min(max(float(estimate), 0.0), 1.0)
    smaller, tail = min(n_negative, n_positive), (1 - confidence_level) / 2
    errors = smaller * area * (1 - area) + _PRIOR_ERRORS
    trials = errors / (smaller * variance + _PRIOR_ERRORS * _PRIOR_DISPERSION / smaller)

    # Korn and Graubard's allowance for an estimated variance.
    freedom = max((units or n_negative + n_positive) - 1, 1)
    trials *= (special.ndtri(tail) / special.stdtrit(freedom, tail)) ** 2

    right, wrong = (share * min(trials, _MOST_TRIALS) + 0.5 for share in (area, 1 - area))
    low = min(float(special.betaincinv(right, wrong, tail)), area)
    high = max(float(special.betainccinv(right, wrong, tail)), area)
    return Interval(area, low, high, math.sqrt(variance), confidence_level)
