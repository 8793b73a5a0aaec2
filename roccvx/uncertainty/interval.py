"""The results that carry an uncertainty: an interval, and a test of a difference."""

import math
from dataclasses import dataclass, field
from typing import Any, Literal, TypeAlias

from roccvx.data.cases import NONE_LEFT_OUT, LeftOut
from roccvx.display import Tabular, flat
from roccvx.records import plain

Alternative: TypeAlias = Literal["two-sided", "greater", "less"]

_DIGITS = 4
"""Significant digits shown, unless the ends of an interval would then look alike."""


class Result(Tabular):
    """A dataclass of figures that makes one row of a table."""

    __slots__ = ()

    def to_dict(self) -> dict[str, Any]:
        """The fields, fit for strict JSON.

        Returns
        -------
        dict
            Infinite values become the strings "inf" and "-inf". It has `notes` and `left_out` only
            if there are any.
        """
        return {name: value for name, value in plain(self).items() if self._says(name)}

    def _columns(self) -> dict[str, Any]:
        figures = flat(self).items()
        return {name: [value] for name, value in figures if name != "notes" and self._says(name)}

    def _says(self, name: str) -> bool:
        remarks = (remark for remark in ("notes", "left_out") if name.startswith(remark))
        return all(any(getattr(self, remark)) for remark in remarks)


@dataclass(frozen=True, slots=True, repr=False)
class Interval(Result):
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


@dataclass(frozen=True, slots=True, repr=False)
class AucInterval(Interval):
    """The `Interval` of an exact AUC, with what a reader should know of the sample.

    Attributes
    ----------
    estimate, low, high, standard_error, confidence_level : float
        As in `Interval`.
    left_out : LeftOut
        The numbers of rows left out, for a `missing` value and as of an `other_class`.
    notes : tuple of str
        Sentences on perfect separation, constant scores, few groups or dominant weights.
    """

    left_out: LeftOut = field(default=NONE_LEFT_OUT, compare=False)
    notes: tuple[str, ...] = ()

    def __repr__(self) -> str:
        return "\n".join([Interval.__repr__(self), *self.notes])


@dataclass(frozen=True, slots=True, repr=False)
class Comparison(Result):
    """A test of whether two detectors differ, or one differs from chance.

    Attributes
    ----------
    difference : Interval
        The first detector's figure less the second's. Its interval is one-sided if the test is.
    statistic : float
        The difference over its standard error.
    pvalue : float
    df : float
        The degrees of freedom of the reference t distribution; infinite for the normal.
    alternative : {"two-sided", "greater", "less"}
    left_out : LeftOut
        The numbers of rows left out, for a `missing` value and as of an `other_class`.
    notes : tuple of str
        Sentences on whatever makes the sample degenerate or the test rough.
    """

    difference: Interval
    statistic: float
    pvalue: float
    df: float = math.inf
    alternative: Alternative = "two-sided"
    left_out: LeftOut = field(default=NONE_LEFT_OUT, compare=False)
    notes: tuple[str, ...] = ()

    def __repr__(self) -> str:
        text = f"difference={self.difference}, statistic={self.statistic:.{_DIGITS}g}"
        if self.df < math.inf:
            text += f", df={self.df:.{_DIGITS}g}"
        text += f", pvalue={self.pvalue:.{_DIGITS}g}"
        if self.alternative != "two-sided":
            text += f", alternative={self.alternative!r}"
        return "\n".join([f"Comparison({text})", *self.notes])
