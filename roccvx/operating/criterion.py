"""What a criterion must say for the one search to serve it."""

from abc import ABC, abstractmethod
from typing import Any, ClassVar, Literal, TypeAlias

import numpy as np

from roccvx.arrays import Bools, Floats
from roccvx.data import checks
from roccvx.data.sample import Sample
from roccvx.errors import InputError
from roccvx.operating.gains import Gains
from roccvx.paths.smooth import Smooth

Prior: TypeAlias = float | Literal["sample"]

Prevalence: TypeAlias = Any
"""The data's share of positives: a float, one for each curve of a batch, or None if unknown."""


class Criterion(ABC):
    """A preference among the points of a curve. A subclass needs only `value`.

    Every method of fitting, the bootstrap and the plots then work with it.

    Examples
    --------
    >>> import roccvx
    >>> class GeometricMean(Criterion):
    ...     def value(self, fpr, tpr, prevalence):
    ...         return (tpr * (1 - fpr)) ** 0.5
    >>> roccvx.fit([0, 0, 1, 1], [1, 2, 6, 7]).operating_point(GeometricMean()).rule()
    'positive if score >= 4'
    """

    rounding: ClassVar[float] = 1e-15
    """Values closer than this are tied, however small they are."""

    @abstractmethod
    def value(self, fpr: Floats, tpr: Floats, prevalence: Prevalence) -> Floats:
        """Compute what is maximised.

        Parameters
        ----------
        fpr, tpr : array of shape (curves, points)
            The rates of the candidate points.
        prevalence : float, array of shape (curves, 1) or None
            The data's own share of positives, if it is known.

        Returns
        -------
        array of shape (curves, points)
            Points where it is NaN are passed over. Ties go to the lowest FPR.
        """

    def proposals(self, path: Smooth, prevalence: Prevalence) -> Floats:
        """Find where the value may peak on smooth curves: by default, numerically.

        Parameters
        ----------
        path : Smooth
            A batch of curves. ``path.turns(a, b)`` gives the maxima of ``a FPR + b TPR``, and
            ``path.crossings(a, b, level)`` the positions at which that sum passes a level.
        prevalence : float, array or None
            As for `value`.

        Returns
        -------
        array of shape (curves, points)
            Positions that include the maximum, unless that is a corner.
        """
        return path.peaks(lambda fpr, tpr: np.fmax(self.value(fpr, tpr, prevalence), -np.inf))

    def gain(self, fpr: Floats, tpr: Floats, prevalence: Prevalence) -> Floats | None:
        """Compute the figure that a point reports as its `gain`: by default, the value.

        Parameters
        ----------
        fpr, tpr, prevalence : array
            As for `value`.

        Returns
        -------
        array or None
            None if the criterion has no such figure.
        """
        return self.value(fpr, tpr, prevalence)

    def merit(self, fpr: Floats, tpr: Floats, prevalence: Prevalence) -> Floats:
        """Compute the figure by which two detectors are compared: by default, the gain.

        Parameters
        ----------
        fpr, tpr, prevalence : array
            As for `value`.

        Returns
        -------
        array
            Higher is better.
        """
        return np.asarray(self.gain(fpr, tpr, prevalence))

    def met(self, fpr: Floats, tpr: Floats, prevalence: Prevalence) -> Bools:
        """Say which points are acceptable at all: by default, every one.

        Parameters
        ----------
        fpr, tpr, prevalence : array
            As for `value`.

        Returns
        -------
        array of bool
            If the best point is not acceptable, the search raises `InfeasibleError`.
        """
        return np.ones(fpr.shape, np.bool_)

    def stated_prior(self) -> Prior | None:
        """Give the prior at which the rule will run, for its precision and NPV.

        Returns
        -------
        float, "sample" or None
            None if the user stated none.
        """
        return None

    def stakes(self) -> tuple[Gains, tuple[Prior, Prior]] | None:
        """Give the terms of a criterion of expected gain.

        Returns
        -------
        (Gains, (low, high)) or None
            The gains and the range of priors; None for any other criterion.
        """
        return None

    def on_counts(self, sample: Sample) -> "Criterion | None":
        """Give a criterion to apply to the observed curve, if the fit is to play no part.

        Parameters
        ----------
        sample : Sample
            The data.

        Returns
        -------
        Criterion or None
            None if this one is applied to the fitted curve.
        """
        return None

    def _reconcile(self, sample: Sample, position: float) -> float | None:
        """Where the fit's rule, at a position among counted cases, moves if they have a say."""
        return None

    def _notes(self, sample: Sample) -> list[str]:
        """What a reader must know when this criterion is applied to these counted cases."""
        return []

    @property
    def name(self) -> str:
        """A word or two for a legend."""
        return type(self).__name__

    def __str__(self) -> str:
        return self.name


def check_criterion(criterion: object) -> Criterion:
    """Refuse anything else, such as a criterion's name or class."""
    if not isinstance(criterion, Criterion):
        raise InputError(
            f"criterion={criterion!r} is not a criterion; pass one such as roccvx.Youden() or "
            "roccvx.Bayes(prior=0.1)"
        )
    return criterion


def check_prior(prior: object) -> Prior:
    """A probability, or "sample"."""
    if isinstance(prior, str):
        checks.choice("prior", prior, ["sample"])
        return "sample"
    return checks.probability("prior", prior)


def resolve(prior: Prior | None, prevalence: Prevalence) -> Any:
    """The prior as a number."""
    if prior != "sample":
        return prior
    if prevalence is None:
        raise InputError("prior='sample' needs the class sizes, which are unknown; pass a number")
    return prevalence
