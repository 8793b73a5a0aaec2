"""The paper's two criteria, Bayes and maximin, and their best-known special cases."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np

from roccvx.arrays import Floats
from roccvx.data import checks
from roccvx.operating.criterion import Criterion, Prevalence, Prior, check_prior, resolve
from roccvx.operating.gains import Gains, check_gains
from roccvx.paths.smooth import Smooth


@dataclass(frozen=True)
class Bayes(Criterion):
    """The greatest expected gain at a known prior.

    On a smooth curve that is a corner, or a point of slope
    ``(1 - prior) (tn - fp) / (prior (tp - fn))``: Kanungo and Haralick's equations (5) and (6).

    Parameters
    ----------
    prior : float or "sample"
        P(positive) where the rule will be used, or the data's own share.
    gains : Gains
        What each outcome is worth; by default each error costs 1.

    Raises
    ------
    InputError
        If the prior is no probability, or the gains are no `Gains`.

    References
    ----------
    Kanungo and Haralick (1995), "Receiver operating characteristic curves and optimal Bayesian
    operating points", International Conference on Image Processing.

    Examples
    --------
    >>> print(Bayes(0.02, Gains.from_costs(fp=1, fn=30)))
    Bayes, where a false alarm costs 1 and a miss 30
    """

    prior: Prior
    gains: Gains = field(default_factory=Gains)

    def __post_init__(self) -> None:
        object.__setattr__(self, "prior", check_prior(self.prior))
        check_gains(self.gains)

    def value(self, fpr: Floats, tpr: Floats, prevalence: Prevalence) -> Floats:
        a, b = self.gradient(prevalence)
        return np.asarray(a * fpr + b * tpr)

    def proposals(self, path: Smooth, prevalence: Prevalence) -> Floats:
        return path.turns(*self.gradient(prevalence))

    def gain(self, fpr: Floats, tpr: Floats, prevalence: Prevalence) -> Floats:
        return np.asarray(self.gains.expected(fpr, tpr, resolve(self.prior, prevalence)))

    def stated_prior(self) -> Prior | None:
        return self.prior

    def stakes(self) -> tuple[Gains, tuple[Prior, Prior]]:
        return self.gains, (self.prior, self.prior)

    def gradient(self, prevalence: Prevalence) -> tuple[Any, Any]:
        """Give the direction in which the gain grows.

        Parameters
        ----------
        prevalence : float, array or None
            The data's own share of positives, which ``prior="sample"`` needs.

        Returns
        -------
        a, b : float or array
            The weights of the FPR and the TPR, whose absolute values add up to 1.
        """
        a, b = self.gains.gradient(resolve(self.prior, prevalence))
        return a / (abs(a) + abs(b)), b / (abs(a) + abs(b))

    def __str__(self) -> str:
        return f"{self.name}, where {self.gains}"


class Youden(Bayes):
    """The greatest TPR - FPR: Bayes at a prior of one half, with unit costs.

    The point's gain is that of Bayes, ``(J - 1) / 2``. `Curve.evaluate` gives Youden's index J.

    References
    ----------
    Youden (1950), "Index for rating diagnostic tests", Cancer 3, 32-35.

    Examples
    --------
    >>> print(Youden())
    Youden, where a false alarm costs 1 and a miss 1
    """

    def __init__(self) -> None:
        super().__init__(0.5)

    def stated_prior(self) -> None:
        return None

    def __repr__(self) -> str:
        return "Youden()"


@dataclass(frozen=True)
class Maximin(Criterion):
    """The greatest expected gain under the worst prior of a range.

    The gain is linear in the prior, so the worst one is an end of the range. The best point is a
    corner, a tangency for either end, or a crossing of the line on which the prior does not matter:
    ``tp TPR + fn FNR = tn (1 - FPR) + fp FPR``.

    Parameters
    ----------
    gains : Gains
        What each outcome is worth; by default each error costs 1.
    prior_range : (float, float)
        The least and the greatest P(positive) at which the rule may run.

    Raises
    ------
    InputError
        If the range is not one of probabilities, or the gains are no `Gains`.

    Examples
    --------
    >>> print(Maximin(prior_range=(0.1, 0.3)))
    maximin over priors from 0.1 to 0.3, where a false alarm costs 1 and a miss 1
    """

    gains: Gains = field(default_factory=Gains)
    prior_range: tuple[float, float] = (0.0, 1.0)

    name = "maximin"

    def __post_init__(self) -> None:
        object.__setattr__(self, "prior_range", checks.span("prior_range", self.prior_range))
        check_gains(self.gains)

    def value(self, fpr: Floats, tpr: Floats, prevalence: Prevalence) -> Floats:
        unit = max(map(abs, (self.gains.tp, self.gains.fp, self.gains.fn, self.gains.tn)))
        return self.gain(fpr, tpr, prevalence) / unit

    def proposals(self, path: Smooth, prevalence: Prevalence) -> Floats:
        g = self.gains
        equaliser = path.crossings(g.tn - g.fp, g.tp - g.fn, g.tn - g.fn)
        return np.hstack([equaliser, *(path.turns(*g.gradient(end)) for end in self.prior_range)])

    def gain(self, fpr: Floats, tpr: Floats, prevalence: Prevalence) -> Floats:
        low, high = (self.gains.expected(fpr, tpr, end) for end in self.prior_range)
        return np.asarray(np.minimum(low, high))

    def stakes(self) -> tuple[Gains, tuple[Prior, Prior]]:
        return self.gains, self.prior_range

    def __str__(self) -> str:
        low, high = self.prior_range
        return f"maximin over priors from {low:g} to {high:g}, where {self.gains}"


class EqualError(Maximin):
    """The least worst error rate: maximin with unit costs. On a smooth curve, FPR = FNR.

    Examples
    --------
    >>> print(EqualError())
    equal error
    """

    name = "equal error"

    def __init__(self) -> None:
        super().__init__()

    def __repr__(self) -> str:
        return "EqualError()"

    def __str__(self) -> str:
        return self.name
