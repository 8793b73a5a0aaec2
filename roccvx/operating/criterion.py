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
    """A preference among the points of a curve. Subclasses write `value` and `proposals`."""

    rounding: ClassVar[float] = 1e-15
    """Values closer than this are tied, however small they are."""

    @abstractmethod
    def value(self, fpr: Floats, tpr: Floats, prevalence: Prevalence) -> Floats:
        """What is maximised."""

    @abstractmethod
    def proposals(self, path: Smooth, prevalence: Prevalence) -> Floats:
        """Positions that include every local maximum of the value, but for the corners."""

    def gain(self, fpr: Floats, tpr: Floats, prevalence: Prevalence) -> Floats | None:
        """The gain that is reported, if the criterion has one."""
        return self.value(fpr, tpr, prevalence)

    def merit(self, fpr: Floats, tpr: Floats, prevalence: Prevalence) -> Floats:
        """The figure by which two detectors are compared."""
        return np.asarray(self.gain(fpr, tpr, prevalence))

    def met(self, fpr: Floats, tpr: Floats, prevalence: Prevalence) -> Bools:
        """Whether each point is acceptable at all."""
        return np.ones(fpr.shape, np.bool_)

    def stated_prior(self) -> Prior | None:
        """The prior that the user gave as the one at which the rule will run."""
        return None

    def stakes(self) -> tuple[Gains, tuple[Prior, Prior]] | None:
        """The gains and the range of priors, if the criterion is one of expected gain."""
        return None

    def on_counts(self, sample: Sample) -> "Criterion | None":
        """A criterion to apply to the observed curve in this one's place, if it needs that."""
        return None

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
