"""The one test of a difference against its standard error, whatever gave the variance."""

import math
from dataclasses import dataclass
from typing import TypeAlias, get_args

from scipy import special

from roccvx.data import checks
from roccvx.errors import InputError
from roccvx.uncertainty.interval import Alternative, Comparison, Interval

Limits: TypeAlias = tuple[float, float]

ROUNDING = 1e-12
"""Two figures closer than this differ only by the order in which their terms were summed."""


@dataclass(frozen=True, slots=True)
class Hypothesis:
    """That a difference is zero, with the alternative to it and the level of its interval."""

    confidence_level: float
    alternative: Alternative = "two-sided"

    def __post_init__(self) -> None:
        checks.probability("confidence_level", self.confidence_level)
        checks.choice("alternative", self.alternative, get_args(Alternative))

    @property
    def tail(self) -> float:
        """The probability past an end of the interval."""
        return (1 - self.confidence_level) / (2 if self.alternative == "two-sided" else 1)

    @property
    def two_sided_level(self) -> float:
        """The level of a two-sided interval that has the same ends."""
        return max(1 - 2 * self.tail, 0.0)

    def pvalue(self, greater: float, less: float) -> float:
        """The p-value, from the two one-sided ones."""
        both = min(2 * greater, 2 * less, 1.0)
        return {"two-sided": both, "greater": greater, "less": less}[self.alternative]

    def sided(
        self, estimate: float, low: float, high: float, error: float, limits: Limits
    ) -> Interval:
        """The interval with these ends, within `limits` and open on the alternative's side."""
        low = limits[0] if self.alternative == "less" else max(low, limits[0])
        high = limits[1] if self.alternative == "greater" else min(high, limits[1])
        return Interval(estimate, low, high, error, float(self.confidence_level))

    def interval(self, estimate: float, variance: float, df: float, limits: Limits) -> Interval:
        """Wald's interval, on Student's t with `df` degrees of freedom."""
        error = math.sqrt(variance)
        margin = -error * float(special.stdtrit(df, self.tail))
        return self.sided(estimate, estimate - margin, estimate + margin, error, limits)

    def test(
        self,
        difference: float,
        variance: float,
        df: float,
        *,
        notes: tuple[str, ...] = (),
        limits: Limits = (-math.inf, math.inf),
    ) -> Comparison:
        """Wald's test and interval, on Student's t with `df` degrees of freedom."""
        difference = 0.0 if abs(difference) < ROUNDING else difference
        if variance > ROUNDING**2:
            statistic = difference / math.sqrt(variance)
            greater, less = special.stdtr(df, [-statistic, statistic]).tolist()
        elif difference:
            raise InputError(
                f"the difference of {difference:.4g} has no variance in this sample, as when "
                "scores separate the classes perfectly or are all equal, so it cannot be tested; "
                "add cases, or report each detector's own interval"
            )
        else:
            statistic, variance, greater, less = 0.0, 0.0, 1.0, 1.0
            notes += ("No case in the sample shows a difference, so there is none to test.",)
        interval = self.interval(difference, variance, df, limits)
        pvalue = self.pvalue(greater, less)
        return Comparison(interval, statistic, pvalue, df, self.alternative, notes=notes)
