"""Criteria that score the whole confusion matrix at a prior: the F-score and Matthews' phi."""

from dataclasses import dataclass

import numpy as np

from roccvx.arrays import Floats
from roccvx.data import checks
from roccvx.errors import InputError
from roccvx.operating.criterion import Criterion, Prevalence, Prior, check_prior, resolve


@dataclass(frozen=True)
class FScore(Criterion):
    """The greatest F-score, a harmonic mean of precision and TPR. It is the point's gain.

    With ``tp``, ``fp`` and ``fn`` the shares of those outcomes at the prior,
    ``F = (1 + beta**2) tp / ((1 + beta**2) tp + beta**2 fn + fp)``.

    Parameters
    ----------
    prior : float or "sample"
        P(positive) where the rule will be used, or the data's own share.
    beta : float
        How many times as much the TPR matters as the precision.

    Raises
    ------
    InputError
        If the prior is no probability, or `beta` is not positive.

    References
    ----------
    Lipton, Elkan and Naryanaswamy (2014), "Optimal thresholding of classifiers to maximize F1
    measure", ECML PKDD, 225-239.

    Examples
    --------
    >>> import roccvx
    >>> curve = roccvx.fit([0, 0, 1, 1], [1, 3, 2, 4], method="empirical")
    >>> curve.operating_point(FScore("sample"))
    positive if score >= 2 (FPR 0.5, TPR 1, gain 0.8 at prior 0.5; the greatest F1 score)
    """

    prior: Prior
    beta: float = 1.0

    def __post_init__(self) -> None:
        object.__setattr__(self, "prior", check_prior(self.prior))
        if checks.finite("beta", self.beta) <= 0:
            raise InputError(f"beta={self.beta!r} is out of range; pass a number above 0")
        object.__setattr__(self, "beta", float(self.beta))

    @property
    def name(self) -> str:
        return f"F{self.beta:g} score"

    def value(self, fpr: Floats, tpr: Floats, prevalence: Prevalence) -> Floats:
        prior, weight = resolve(self.prior, prevalence), 1 / (1 + self.beta * self.beta)
        called = prior * tpr + (1 - prior) * fpr
        return np.asarray(prior * tpr / np.maximum(weight * called + (1 - weight) * prior, 1e-300))

    def stated_prior(self) -> Prior:
        return self.prior

    def __str__(self) -> str:
        return f"the greatest {self.name}"


@dataclass(frozen=True)
class Matthews(Criterion):
    """The greatest correlation between call and class. It is the point's gain.

    With ``q`` the share of cases called positive, the Matthews correlation coefficient is
    ``(TPR - FPR) sqrt(prior (1 - prior) / (q (1 - q)))``, and 0 for a constant rule.

    Parameters
    ----------
    prior : float or "sample"
        P(positive) where the rule will be used, or the data's own share.

    Raises
    ------
    InputError
        If the prior is no probability.

    References
    ----------
    Matthews (1975), Biochimica et Biophysica Acta 405, 442-451.

    Examples
    --------
    >>> import roccvx
    >>> curve = roccvx.fit([0, 0, 1, 1], [1, 3, 2, 4], method="empirical")
    >>> round(curve.operating_point(Matthews(0.5)).gain, 3)
    0.577
    """

    prior: Prior

    def __post_init__(self) -> None:
        object.__setattr__(self, "prior", check_prior(self.prior))

    def value(self, fpr: Floats, tpr: Floats, prevalence: Prevalence) -> Floats:
        prior = resolve(self.prior, prevalence)
        called, passed = (prior * t + (1 - prior) * f for f, t in ((fpr, tpr), (1 - fpr, 1 - tpr)))
        spread = np.sqrt(called * passed / (prior * (1 - prior)))
        return np.asarray((tpr - fpr) / np.maximum(spread, 1e-300))

    def stated_prior(self) -> Prior:
        return self.prior

    def __str__(self) -> str:
        return "the greatest Matthews correlation"
