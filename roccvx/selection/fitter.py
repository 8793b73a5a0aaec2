"""What a method becomes once it has seen the data."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, TypeAlias

import numpy as np

from roccvx.arrays import Floats
from roccvx.data.sample import Sample
from roccvx.errors import InputError
from roccvx.paths.path import Path
from roccvx.paths.smooth import Smooth

if TYPE_CHECKING:
    from roccvx.convex.declarations import Model

Draw: TypeAlias = Callable[[], Smooth]
"""Gives one curve for each member of a batch, from a nonparametric posterior on the same cells."""


@dataclass(frozen=True, eq=False, kw_only=True)
class Component:
    """One candidate of a fit.

    Attributes
    ----------
    method : str
    placement : str
        The axis on which the knots are even: "score", "johnson", "box_cox", "rank" or "tails".
        Otherwise "given", or "edges" for a spline through every point.
    degree : int or None
    knots : array
        The interior knots: values of `u` for a ROC spline, scores where there are any for the rest.
    smoothing, tension : float or None
        A penalised spline's weights on its differences of some order, and on its first differences.
    order : int or None
        That order: 2 or 3.
    coefficients : array
        A column for each class, or a ratio spline's one vector.
    parameters : float
        How many figures of the data the fit uses up.
    loss : float or None
        The held-out loss; for a penalised spline, minus twice the log evidence. That of log
        densities is shifted to give them their share of the default.
    weight : float
        Its share of the curve.
    """

    method: str
    placement: str = ""
    degree: int | None = None
    knots: Floats = field(default_factory=lambda: np.zeros(0))
    smoothing: float | None = None
    tension: float | None = None
    order: int | None = None
    coefficients: Floats = field(default_factory=lambda: np.zeros(0))
    parameters: float
    loss: float | None = None
    weight: float = 1.0

    @property
    def label(self) -> str:
        """A few words that tell it from the other candidates."""
        if self.degree is None:
            return self.method
        size = f"degree {self.degree}, {self.knots.size} knots"
        if self.smoothing is not None:
            size = f"order {self.order}, smoothing {self.smoothing:.3g}, tension {self.tension:.2g}"
        return f"{self.method}, {size}" + (f", by {self.placement}" if self.knots.size else "")

    def __repr__(self) -> str:
        loss = "" if self.loss is None else f", loss {self.loss:.2f}"
        return f"Component({self.label}{loss}, weight {self.weight:.3f})"


class Fitter(ABC):
    """A fit to one sample, with its cells and bases fixed so that it can be repeated on others."""

    path: Path
    """The fit to the sample itself."""

    undersmooths = False
    """Whether its replicates are smoothed less than it is."""

    presumes = False
    """Whether the user imposed a model or constraints, which its intervals then take as true."""

    @property
    @abstractmethod
    def components(self) -> list[Component]:
        """The candidates, with weights that sum to one."""

    @abstractmethod
    def refit(self, batch: Sample, rng: np.random.Generator | None = None) -> Path:
        """The fits to a batch of folds or, given `rng`, of bootstrap replicates."""

    def replicate(self, batch: Sample, draw: Draw) -> Path:
        """The curves behind the default intervals, for a batch of Dirichlet-weighted counts.

        A fit that assumes a model of the population refits itself. One that only smooths returns
        ``draw()``, since refitting would show its variance but not its bias.
        """
        return self.refit(batch)

    def model(self, component: int) -> "Model":
        """A fresh, solved model of one of the components."""
        raise InputError(
            f"the {self.components[component].method} curve is not a convex program; "
            "fit a spline, such as method='roc_spline'"
        )

    def weightiest_model(self) -> "Model":
        """That of the component with the greatest weight."""
        return self.model(int(np.argmax([component.weight for component in self.components])))
