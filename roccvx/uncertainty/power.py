"""How many cases a study needs to tell an AUC from chance."""

import math
from dataclasses import dataclass
from statistics import NormalDist

from roccvx.data import checks
from roccvx.errors import InputError
from roccvx.uncertainty.interval import Result


@dataclass(frozen=True, slots=True, repr=False)
class SampleSize(Result):
    """The cases that a study needs.

    Attributes
    ----------
    n_negative, n_positive : int
        Each rounded up, and at least 2.
    unrounded_negative, unrounded_positive : float
        The formula's own values.
    auc, power, alpha, ratio : float
        What was asked of `sample_size`.
    """

    n_negative: int
    n_positive: int
    unrounded_negative: float
    unrounded_positive: float
    auc: float
    power: float
    alpha: float
    ratio: float

    def __repr__(self) -> str:
        return f"SampleSize(n_negative={self.n_negative}, n_positive={self.n_positive})"


def sample_size(auc: float, *, power: float, alpha: float = 0.05, ratio: float = 1) -> SampleSize:
    """The numbers of cases with which a two-sided test tells an AUC from one half.

    Parameters
    ----------
    auc : float
        The true AUC, between 0.5 and 1.
    power : float
        The wanted probability of a significant result.
    alpha : float
        The level of the test. For a one-sided test, pass twice its level.
    ratio : float
        Negatives for each positive.

    Returns
    -------
    SampleSize

    Raises
    ------
    InputError
        If an argument is out of range, or `power` does not exceed `alpha`.

    Notes
    -----
    ``n_positive = (z[1 - alpha / 2] sqrt(V(0.5)) + z[power] sqrt(V(auc)))^2 / (auc - 0.5)^2``,
    where ``V`` is the variance function of a binormal curve with equal variances.

    References
    ----------
    Obuchowski, Lieber and Wians (2004), Clinical Chemistry 50, 1118-1125.

    Examples
    --------
    >>> sample_size(0.8, power=0.8, ratio=2)
    SampleSize(n_negative=20, n_positive=10)
    """
    area, ratio = checks.finite("auc", auc), checks.finite("ratio", ratio)
    power, alpha = checks.probability("power", power), checks.probability("alpha", alpha)
    if not 0.5 < area < 1:
        raise InputError(f"auc={auc!r} is out of range; pass an area strictly between 0.5 and 1")
    if not 1e-9 <= ratio <= 1e9:
        raise InputError(
            f"ratio={ratio!r} is out of range; pass the negatives for each positive, from 1e-9 "
            "to 1e9"
        )
    if power <= alpha:
        raise InputError(f"power={power!r} is no more than alpha={alpha!r}; pass one such as 0.8")
    z = NormalDist().inv_cdf
    null, true = (math.sqrt(_variance_function(a, ratio)) for a in (0.5, area))
    positives = ((z(power) * true - z(alpha / 2) * null) / (area - 0.5)) ** 2
    sizes = ratio * positives, positives
    n_negative, n_positive = (max(math.ceil(size), 2) for size in sizes)
    return SampleSize(n_negative, n_positive, *sizes, area, power, alpha, ratio)


def _variance_function(auc: float, ratio: float) -> float:
    """The AUC's variance times the number of positives, with the constants as published."""
    a = 1.414 * NormalDist().inv_cdf(auc)
    return 0.0099 * math.exp(-(a**2) / 2) * (5 * a**2 + 8 + (a**2 + 8) / ratio)
