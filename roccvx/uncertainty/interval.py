"""The two results that carry an uncertainty: an interval, and a test of a difference."""

import math
from dataclasses import dataclass
from typing import Any

from roccvx.display import Tabular
from roccvx.records import plain

_DIGITS = 4
"""Significant digits shown, unless the ends of an interval would then look alike."""


@dataclass(frozen=True, slots=True, repr=False)
class Interval(Tabular):
    """An estimate with its confidence interval.

    Attributes
    ----------
    estimate : float
    low, high : float
        The ends. They may be infinite, and need not lie evenly about the estimate.
    standard_error : float
    confidence_level : float

    Examples
    --------
    >>> Interval(0.731369, 0.630118, 0.832619, 0.05166, 0.95)
    Interval(0.7314, 95% CI 0.6301 to 0.8326)
    >>> Interval(1000.25, 1000.21, 1000.29, 0.02, 0.95)
    Interval(1000.25, 95% CI 1000.21 to 1000.29)
    """

    estimate: float
    low: float
    high: float
    standard_error: float
    confidence_level: float

    def __repr__(self) -> str:
        size, width, digits = max(abs(self.low), abs(self.high)), self.high - self.low, _DIGITS
        if 0 < width < math.inf:
            digits = min(max(digits, math.ceil(math.log10(size / width)) + 1), 17)
        estimate, low, high = (f"{x:.{digits}g}" for x in (self.estimate, self.low, self.high))
        return f"Interval({estimate}, {100 * self.confidence_level:g}% CI {low} to {high})"

    def to_dict(self) -> dict[str, Any]:
        """The fields, fit for strict JSON: infinite values become strings."""
        return dict(plain(self))


@dataclass(frozen=True, slots=True, repr=False)
class Comparison(Tabular):
    """A two-sided test of whether two detectors differ.

    Attributes
    ----------
    difference : Interval
        The first detector's figure less the second's.
    statistic : float
        The difference over its standard error.
    pvalue : float
    """

    difference: Interval
    statistic: float
    pvalue: float

    def __repr__(self) -> str:
        return (
            f"Comparison(difference={self.difference}, "
            f"statistic={self.statistic:.{_DIGITS}g}, pvalue={self.pvalue:.{_DIGITS}g})"
        )

    def to_dict(self) -> dict[str, Any]:
        """The fields, fit for strict JSON: infinite values become strings."""
        return dict(plain(self))
