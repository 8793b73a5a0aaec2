"""What a method becomes once it has seen the data."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, TypeAlias

import numpy as np

from roccvx.arrays import Floats
from roccvx.data.sample import Counts
from roccvx.errors import InputError
from roccvx.paths.path import Path
from roccvx.paths.smooth import Smooth

if TYPE_CHECKING:
    from roccvx.models.model import Model

Draw: TypeAlias = Callable[..., Smooth]
"""Gives one curve for each member of a batch, from a nonparametric posterior on the same cells."""


@dataclass(frozen=True, eq=False, kw_only=True)
class Component:
    """One candidate of a fit.

    Attributes
    ----------
    method : str
    placement : str
        The axis on which the knots are even: "score", "johnson", "rank", "tails" or "points".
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
        The degrees of freedom that the fit uses.
    loss : float or None
        The cross-validated loss; for a penalised spline, minus twice the log evidence.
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
    """A fit to one sample, with its cells and bases fixed so that it can be repeated on others.

    A `Method` returns one. A subclass sets `path`, and defines `components` and `refit`.

    Attributes
    ----------
    path : Path
        The fit to the sample itself.
    """

    path: Path

    @property
    @abstractmethod
    def components(self) -> list[Component]:
        """The candidates, with weights that sum to one."""

    @abstractmethod
    def refit(self, batch: Counts) -> Path:
        """Apply the estimator to each member of a batch of folds or resamples.

        Parameters
        ----------
        batch : Counts
            Its `counts` have shape (classes, batch, cells).

        Returns
        -------
        Path
            One curve for each member.
        """

    def replicate(self, batch: Counts, draw: Draw) -> Path:
        """Give the curves behind the default intervals.

        A fit that assumes a model of the population refits itself. One that only smooths returns
        ``draw()``, since refitting would show its variance but not its bias.

        Parameters
        ----------
        batch : Counts
            The sample under Dirichlet weights.
        draw : callable
            Gives a curve for each member, from a nonparametric posterior on the same cells.

        Returns
        -------
        Path
            One curve for each member.
        """
        return self.refit(batch)

    @staticmethod
    def through(masses: Floats) -> Path:
        """Make the curves that have some masses, each spread evenly through its cell.

        Parameters
        ----------
        masses : array of shape (classes, batch, cells)
            Nonnegative, on any scale.

        Returns
        -------
        Path
            One curve for each member of the batch.
        """
        return Smooth.integrate(np.arange(masses.shape[2] + 1.0), masses[None])

    def model(self, component: int | None) -> "Model":
        """Declare and solve a convex problem.

        Parameters
        ----------
        component : int or None
            The index of one of the components, or None for the whole curve.

        Returns
        -------
        Model
            A fresh one.
        """
        raise InputError(
            f"the {self.components[component or 0].method} curve is not a convex program; "
            "fit a spline, such as method='roc_spline'"
        )

    @property
    def binds_densities(self) -> bool:
        """Whether the user's terms hold on this path, so that no other may give its densities."""
        return False


class Wrapper(Fitter):
    """A fitter that is its `base` in all that it does not override."""

    def __init__(self, base: Fitter) -> None:
        self.base, self.path = base, base.path

    @property
    def components(self) -> list[Component]:
        return self.base.components

    def refit(self, batch: Counts) -> Path:
        return self.base.refit(batch)

    def replicate(self, batch: Counts, draw: Draw) -> Path:
        return self.base.replicate(batch, draw)

    def model(self, component: int | None) -> "Model":
        return self.base.model(component)
