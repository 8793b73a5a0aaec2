"""Questions about more than two detectors or subgroups: many p-values, and homogeneity."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike
from scipy import special

from roccvx.arrays import Floats
from roccvx.data import checks
from roccvx.errors import InputError
from roccvx.uncertainty.interval import Interval, Result


def holm(pvalues: ArrayLike) -> Floats:
    """Holm's adjustment of several p-values, which holds under any dependence between the tests.

    Parameters
    ----------
    pvalues : array of shape (m,)
        One for each test of the family.

    Returns
    -------
    array of shape (m,)
        In the same order. Rejecting those under a level keeps the chance of any false rejection
        under that level.

    References
    ----------
    Holm (1979), Scandinavian Journal of Statistics 6, 65-70.

    Examples
    --------
    >>> holm([0.04, 0.01, 0.03])
    array([0.06, 0.03, 0.06])
    """
    values = checks.floats("pvalues", checks.column("pvalues", pvalues), 0, 1)
    order, adjusted = values.argsort(), np.empty(values.size)
    adjusted[order] = np.maximum.accumulate(values[order] * np.arange(values.size, 0, -1))
    return np.minimum(adjusted, 1)


@dataclass(frozen=True, slots=True, repr=False)
class Homogeneity(Result):
    """A test of whether independent subgroups share one value of a figure.

    Attributes
    ----------
    statistic : float
        Cochran's Q.
    df : int
        One fewer than the subgroups tested.
    pvalue : float
        From the chi-squared distribution.
    notes : tuple of str
        Sentences on subgroups that took no part.
    """

    statistic: float
    df: int
    pvalue: float
    notes: tuple[str, ...] = ()

    def __repr__(self) -> str:
        text = f"statistic={self.statistic:.4g}, df={self.df}, pvalue={self.pvalue:.4g}"
        return "\n".join([f"Homogeneity({text})", *self.notes])


def homogeneity(intervals: Iterable[Interval]) -> Homogeneity:
    """Test whether independent subgroups differ in a figure, such as the AUC or the best threshold.

    Parameters
    ----------
    intervals : iterable of Interval
        One two-sided interval a subgroup, from `auc_interval` or a bootstrap.

    Returns
    -------
    Homogeneity

    Raises
    ------
    InputError
        If fewer than two estimates are finite.

    Notes
    -----
    The statistic is Cochran's: the least sum of squared standardised distances from the estimates
    to one common value. Each standard error is recovered from the end of the interval on that
    value's side, so skewed intervals count as they are, and an open end rules nothing out. A
    subgroup whose best rule calls every case alike has no threshold to compare, and is left out.

    References
    ----------
    Cochran (1954), Biometrics 10, 101-129. Zou and Donner (2008), Statistics in Medicine 27,
    1693-1702.

    Examples
    --------
    >>> homogeneity([Interval(0.7, 0.6, 0.8, 0.05, 0.95), Interval(0.9, 0.8, 0.95, 0.04, 0.95)])
    Homogeneity(statistic=7.683, df=1, pvalue=0.005575)
    """
    try:
        table = np.array(
            [(i.estimate, i.low, i.high, i.confidence_level) for i in intervals], float
        )
    except (AttributeError, TypeError):
        raise InputError(
            f"intervals={intervals!r} is not a list of intervals; pass one Interval a subgroup"
        ) from None
    finite = np.isfinite(table.reshape(-1, 4)[:, 0])
    if finite.sum() < 2:
        raise InputError(
            f"intervals has {finite.sum()} finite estimates among {finite.size}; pass two or more"
        )
    estimate, low, high, level = table[finite].T
    z = special.ndtri((1 + level) / 2)
    statistic = _least_squares(estimate, (estimate - low) / z, (high - estimate) / z)
    df, corners = estimate.size - 1, np.count_nonzero(~finite)
    note = f"Left out for an infinite estimate: {corners} of {finite.size} subgroups."
    return Homogeneity(statistic, df, float(special.chdtrc(df, statistic)), (note,) * bool(corners))


def _least_squares(estimate: Floats, below: Floats, above: Floats) -> float:
    """The least sum of squares, given each estimate's standard error `below` and `above` it.

    Between two neighbouring estimates it is a quadratic, least at the weighted mean or an end.
    """
    knots = np.unique(estimate)
    if knots.size == 1:
        return 0.0
    span = knots[-1] - knots[0]
    errors = np.where(estimate <= knots[:-1, None], above, below)  # (stretches, subgroups)
    weights = (errors / span).clip(1e-12, 1e12) ** -2.0
    estimate, knots = (estimate - knots[0]) / span, (knots - knots[0]) / span
    common = (weights @ estimate / weights.sum(axis=1)).clip(knots[:-1], knots[1:])
    return float((weights * (estimate - common[:, None]) ** 2).sum(axis=1).min())
