"""Operating points set by limits on the error rates or the precision."""

import math
from bisect import bisect_right
from dataclasses import dataclass, replace

import numpy as np

from roccvx.arrays import Bools, Floats
from roccvx.data import checks
from roccvx.data.sample import Sample
from roccvx.errors import InfeasibleError, InputError
from roccvx.operating.criterion import Criterion, Prevalence, Prior, check_prior, resolve
from roccvx.paths.path import FPR, ROUNDING, TPR
from roccvx.paths.smooth import Smooth

_LIMITS = "max_fpr", "min_tpr", "min_precision"

_INSIDE = 1e-12
"""Crossings are sought this far inside a limit, so that rounding does not break it."""


@dataclass(frozen=True, kw_only=True)
class Target(Criterion):
    """The lowest FPR if `min_tpr` is the only limit, else the highest TPR within the limits.

    Parameters
    ----------
    max_fpr, min_tpr, min_precision : float, optional
    prior : float or "sample", optional
        P(positive) where the rule will be used. `min_precision` needs it.
    confidence_level : float, optional
        The probability with which the limits on FPR and TPR must hold for the population. The
        threshold is then an order statistic, whatever curve was fitted: it lets ``k`` of ``n``
        cases err, for the greatest ``k`` with ``P(Binomial(n, limit) <= k) <= 1 - level``.

    Examples
    --------
    >>> print(Target(max_fpr=0.01, confidence_level=0.95))
    a target of FPR <= 0.01, with 95% confidence
    """

    max_fpr: float | None = None
    min_tpr: float | None = None
    min_precision: float | None = None
    prior: Prior | None = None
    confidence_level: float | None = None

    name = "target"

    def __post_init__(self) -> None:
        given = [name for name in _LIMITS if getattr(self, name) is not None]
        if not given:
            raise InputError("Target has no limit; pass max_fpr, min_tpr or min_precision")
        for name in given:
            object.__setattr__(self, name, checks.probability(name, getattr(self, name), ends=True))
        if self.prior is not None:
            object.__setattr__(self, "prior", check_prior(self.prior))
        elif self.min_precision is not None:
            raise InputError(
                f"min_precision={self.min_precision} depends on how common positives are; "
                "pass prior, as a number or 'sample'"
            )
        if self.confidence_level is not None:
            checks.probability("confidence_level", self.confidence_level)
            if given == ["min_precision"]:
                raise InputError(
                    f"confidence_level={self.confidence_level} guards only max_fpr and min_tpr; "
                    "pass one of those, or drop it"
                )

    def value(self, fpr: Floats, tpr: Floats, prevalence: Prevalence) -> Floats:
        """Points that break a limit rank under all others, the nearest miss first."""
        excess = self._excess(fpr, tpr, prevalence)
        return np.where(excess > ROUNDING, -1 - excess, self.merit(fpr, tpr, prevalence))

    def merit(self, fpr: Floats, tpr: Floats, prevalence: Prevalence) -> Floats:
        return 1 - fpr if self.max_fpr is None and self.min_precision is None else tpr

    def proposals(self, path: Smooth, prevalence: Prevalence) -> Floats:
        # A rate can be level only between breaks, so those settle ties.
        found = [np.broadcast_to(path.breaks, path.vertices.shape[1:])]
        if self.max_fpr is not None:
            found.append(path.reach(FPR, np.array([self.max_fpr * (1 - _INSIDE)])))
        if self.min_tpr is not None:
            found.append(path.reach(TPR, np.array([self.min_tpr * (1 + _INSIDE)]), last=True))
        if self.min_precision is not None:
            prior, least = resolve(self.prior, prevalence), self.min_precision * (1 + _INSIDE)
            found.append(path.crossings(-least * (1 - prior), (1 - least) * prior, 0))
        return np.hstack(found)

    def gain(self, fpr: Floats, tpr: Floats, prevalence: Prevalence) -> None:
        return None

    def met(self, fpr: Floats, tpr: Floats, prevalence: Prevalence) -> Bools:
        return self._excess(fpr, tpr, prevalence) <= ROUNDING

    def stated_prior(self) -> Prior | None:
        return self.prior

    def on_counts(self, sample: Sample) -> "Target | None":
        """The tighter limits that the observed rates must keep. Two limits share the risk."""
        if self.confidence_level is None:
            return None
        negatives, positives = sample.require_cases("confidence_level").independent
        risk = (1 - self.confidence_level) / (1 + (None not in (self.max_fpr, self.min_tpr)))
        target = replace(self, confidence_level=None)
        if self.max_fpr is not None:
            target = replace(target, max_fpr=self._safe(self.max_fpr, negatives, risk, "negative"))
        if self.min_tpr is not None:
            miss_rate = self._safe(1 - self.min_tpr, positives, risk, "positive")
            target = replace(target, min_tpr=1 - miss_rate)
        return target

    def _safe(self, limit: float, size: float, risk: float, name: str) -> float:
        """The greatest observed error rate that shows the true one to be within a limit."""
        from scipy.special import betainc

        n = int(size + 1e-6)
        allowed = bisect_right(range(n), risk, key=lambda k: betainc(n - k, k + 1, 1 - limit)) - 1
        if allowed >= 0:
            return allowed / n if limit < 1 else 1.0
        needed = math.ceil(math.log(risk) / math.log1p(-limit)) if limit else "infinitely many"
        raise InfeasibleError(
            f"{self} takes {needed} independent {name} cases, and there are {n}; "
            "loosen the limit or the confidence_level, or collect more"
        )

    def _excess(self, fpr: Floats, tpr: Floats, prevalence: Prevalence) -> Floats:
        excess = np.zeros(fpr.shape)
        if self.max_fpr is not None:
            excess += np.maximum(fpr - self.max_fpr, 0)
        if self.min_tpr is not None:
            excess += np.maximum(self.min_tpr - tpr, 0)
        if self.min_precision is not None:
            prior = resolve(self.prior, prevalence)
            precision = prior * tpr / np.maximum(prior * tpr + (1 - prior) * fpr, 1e-300)
            excess += np.maximum(self.min_precision - precision, 0)
        return excess

    def __str__(self) -> str:
        signs = "FPR <=", "TPR >=", "precision >="
        limits = zip(signs, (getattr(self, name) for name in _LIMITS), strict=True)
        text = " and ".join(f"{sign} {limit:g}" for sign, limit in limits if limit is not None)
        level = self.confidence_level
        return f"a target of {text}" + (f", with {100 * level:g}% confidence" if level else "")
