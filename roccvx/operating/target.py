"""Operating points set by limits on the error rates, the predictive values or the share called."""

import math
from bisect import bisect_right
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from roccvx.arrays import Bools, Floats
from roccvx.data import checks
from roccvx.data.cases import CLASSES
from roccvx.data.sample import Sample
from roccvx.errors import InfeasibleError, InputError
from roccvx.operating.criterion import Criterion, Prevalence, Prior, check_prior, resolve
from roccvx.operating.limits import CountedLimits
from roccvx.operating.search import search
from roccvx.paths.path import FPR, ROUNDING, TPR
from roccvx.paths.polyline import Polyline
from roccvx.paths.smooth import Smooth

_WORDS = {
    "max_fpr": "FPR <=",
    "min_tpr": "TPR >=",
    "min_precision": "precision >=",
    "min_npv": "NPV >=",
    "max_rate": "share called positive <=",
}

_ON_ERRORS = ("max_fpr", "min_precision"), ("min_tpr", "min_npv")
"""The limits that bound false alarms, and those that bound misses."""

_INSIDE = 1e-12
"""Crossings are sought this far inside a limit, so that rounding does not break it."""


@dataclass(frozen=True, kw_only=True)
class Target(Criterion):
    """The highest TPR within limits; or the lowest FPR, if `min_tpr` and `min_npv` are all of them.

    Parameters
    ----------
    max_fpr, min_tpr : float, optional
        Limits on the two rates.
    min_precision, min_npv : float, optional
        Floors on the predictive values at `prior`.
    max_rate : float, optional
        A cap on the share of all cases that is called positive at `prior`: an alert budget.
    prior : float or "sample", optional
        P(positive) where the rule will be used.
    confidence_level : float, optional
        The probability with which the limits on FPR and TPR must hold for the population. The
        threshold is then an order statistic, whatever curve was fitted: it lets ``k`` of ``n``
        cases err, for the greatest ``k`` with ``P(Binomial(n, limit) <= k) <= 1 - level``.

    Raises
    ------
    InputError
        If there is no limit, or a limit needs a prior and has none.

    Notes
    -----
    The limits hold in the data's own counts, whatever the method. The fit may choose a stricter
    threshold than they need, but it gives up no block of tied scores that they allow, nor a gap
    that holds a tenth of one class and none of the other. A limit that a single error would break
    is extrapolated, and the point's notes say so. A limit of 0 or 1 is read on the counts alone.

    References
    ----------
    Tong, Feng and Li (2018), "Neyman-Pearson classification algorithms and NP receiver operating
    characteristics", Science Advances 4, eaao1659.

    Examples
    --------
    >>> print(Target(max_fpr=0.01, confidence_level=0.95))
    a target of FPR <= 0.01, with 95% confidence
    """

    max_fpr: float | None = None
    min_tpr: float | None = None
    min_precision: float | None = None
    min_npv: float | None = None
    max_rate: float | None = None
    prior: Prior | None = None
    confidence_level: float | None = None

    name = "target"

    def __post_init__(self) -> None:
        if not self.limits:
            raise InputError(f"Target has no limit; pass one of {', '.join(_WORDS)}")
        for name, limit in self.limits.items():
            object.__setattr__(self, name, checks.probability(name, limit, ends=True))
            if self.prior is None and name not in ("max_fpr", "min_tpr"):
                raise InputError(
                    f"{name}={limit} depends on how common positives are; "
                    "pass prior, as a number or 'sample'"
                )
        if self.prior is not None:
            object.__setattr__(self, "prior", check_prior(self.prior))
        if self.confidence_level is not None:
            checks.probability("confidence_level", self.confidence_level)
            if self.max_fpr is None and self.min_tpr is None:
                raise InputError(
                    f"confidence_level={self.confidence_level} guards only max_fpr and min_tpr; "
                    "pass one of those, or drop it"
                )

    @property
    def limits(self) -> dict[str, float]:
        """The limits that were given, by name."""
        return {name: limit for name in _WORDS if (limit := getattr(self, name)) is not None}

    @property
    def seeks_tpr(self) -> bool:
        """Whether the highest TPR within the limits is sought, rather than the lowest FPR."""
        return not set(self.limits) <= set(_ON_ERRORS[1])

    def value(self, fpr: Floats, tpr: Floats, prevalence: Prevalence) -> Floats:
        # Points that break a limit rank under all others, the nearest miss first.
        excess = sum(self._excess(name, fpr, tpr, prevalence) for name in self.limits)
        return np.where(excess > ROUNDING, -1 - excess, self.merit(fpr, tpr, prevalence))

    def merit(self, fpr: Floats, tpr: Floats, prevalence: Prevalence) -> Floats:
        return tpr if self.seeks_tpr else 1 - fpr

    def met(self, fpr: Floats, tpr: Floats, prevalence: Prevalence) -> Bools:
        return self.value(fpr, tpr, prevalence) > -1

    def gain(self, fpr: Floats, tpr: Floats, prevalence: Prevalence) -> None:
        return None

    def stated_prior(self) -> Prior | None:
        return self.prior

    def proposals(self, path: Smooth, prevalence: Prevalence) -> Floats:
        # Each limit is a line in the ROC plane. A rate can be level only between breaks, so those
        # settle ties.
        fpr, tpr = path.vertices.clip(0, 1)
        found = [path.best_breaks(self.value(fpr, tpr, prevalence))]
        for name, limit in self.limits.items():
            inside = limit * (1 - _INSIDE if name.startswith("max") else 1 + _INSIDE)
            found.append(self._crossings(name, inside, path, prevalence))
        return np.hstack(found)

    def on_counts(self, sample: Sample) -> "Target | None":
        if self.confidence_level is None:
            return self if sample.counted and {0, 1} & set(self.limits.values()) else None
        # The observed rates must keep tighter limits. Two limits share the risk.
        negatives, positives = sample.require_cases("confidence_level").independent
        risk = (1 - self.confidence_level) / (1 + (None not in (self.max_fpr, self.min_tpr)))
        target = replace(self, confidence_level=None)
        if self.max_fpr is not None:
            target = replace(target, max_fpr=self._safe(self.max_fpr, negatives, risk, "negative"))
        if self.min_tpr is not None:
            miss_rate = self._safe(1 - self.min_tpr, positives, risk, "positive")
            target = replace(target, min_tpr=1 - miss_rate)
        return target

    def _reconcile(self, sample: Sample, position: float) -> float:
        def met(fpr: Floats, tpr: Floats) -> Bools:
            return self.met(fpr, tpr, sample.prevalence)

        best = search(Polyline(sample.above), sample.scale, self, sample.prevalence).item()
        extrapolated = int(not self.seeks_tpr) in self._too_few(sample)
        limits = CountedLimits(sample, met, int(self.seeks_tpr), int(best), extrapolated)
        return limits.reconcile(position)

    def _notes(self, sample: Sample) -> list[str]:
        sizes = sample.require_cases("a target")
        return [
            f"The limit is finer than {sizes.cases[c]:.0f} {CLASSES[c]} cases can show, so for new "
            f"cases it is extrapolated: with no error among them, the {('FPR', 'miss rate')[c]} "
            f"may still be {1 - 0.05 ** (1 / sizes.independent[c]):.2g} (95% upper bound)."
            for c in self._too_few(sample)
            if self.confidence_level is None
        ]

    def _too_few(self, sample: Sample) -> list[int]:
        """The classes in which one error would break a limit, were the other class flawless."""
        negatives, positives = sample.require_cases("a target").cases
        one_error = (1 / negatives, 1.0), (0.0, 1 - 1 / positives)
        return [
            c
            for c, (fpr, tpr) in enumerate(one_error)
            if any(
                self._excess(name, fpr, tpr, sample.prevalence) > ROUNDING
                for name in self.limits.keys() & _ON_ERRORS[c]
            )
        ]

    def _excess(self, name: str, fpr: Any, tpr: Any, prevalence: Prevalence) -> Any:
        """By how much rules break one limit. A predictive value of no calls counts as zero."""
        if name in ("max_fpr", "min_tpr"):
            figure = fpr if name == "max_fpr" else tpr
        else:
            prior = resolve(self.prior, prevalence)
            if name == "min_npv":
                right, wrong = (1 - prior) * (1 - fpr), prior * (1 - tpr)
            else:
                right, wrong = prior * tpr, (1 - prior) * fpr
            calls = right + wrong
            figure = calls if name == "max_rate" else right / np.maximum(calls, 1e-300)
        limit = getattr(self, name)
        return np.maximum(figure - limit if name.startswith("max") else limit - figure, 0)

    def _crossings(self, name: str, limit: float, path: Smooth, prevalence: Prevalence) -> Floats:
        """The positions at which one limit is just met."""
        if name == "max_fpr":
            return path.reach(FPR, np.array([limit]))
        if name == "min_tpr":
            return path.reach(TPR, np.array([limit]), last=True)
        prior = resolve(self.prior, prevalence)
        if name == "max_rate":
            return path.crossings(1 - prior, prior, limit)
        if name == "min_precision":
            return path.crossings(-limit * (1 - prior), (1 - limit) * prior, 0)
        a, b = -(1 - limit) * (1 - prior), limit * prior
        return path.crossings(a, b, a + b)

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

    def __str__(self) -> str:
        text = " and ".join(f"{_WORDS[name]} {limit:g}" for name, limit in self.limits.items())
        level = self.confidence_level
        return f"a target of {text}" + (f", with {100 * level:g}% confidence" if level else "")
