"""What every method is, and how one is found by its name."""

from abc import ABC, abstractmethod
from importlib import import_module
from typing import ClassVar

from roccvx.data import checks
from roccvx.data.sample import Kind, Sample
from roccvx.errors import InputError
from roccvx.selection.fitter import Fitter

NAMES = {
    "auto": "auto.Auto",
    "roc_spline": "roc_spline.RocSpline",
    "density_spline": "density_spline.DensitySpline",
    "ratio_spline": "ratio_spline.RatioSpline",
    "binormal": "binormal.Binormal",
    "empirical": "empirical.Empirical",
    "hull": "empirical.Hull",
}
"""Where each name's class lives. It is imported on use, as the splines need CVXPY."""


class Method(ABC):
    """A way to fit a curve. Subclasses are frozen dataclasses of their options.

    A subclass has a `name`, may narrow the kinds of input that it `serves`, and defines `fit`.

    Examples
    --------
    >>> import roccvx
    >>> isinstance(roccvx.RocSpline(knots=2), Method)
    True
    """

    name: ClassVar[str]

    serves: ClassVar[tuple[Kind, ...]] = "scores", "histograms", "ratings", "points"

    smooth: ClassVar[bool] = True
    """Whether it sees cells, rather than every step of the tally."""

    through_ties: ClassVar[bool] = False
    """Whether its curve runs on through a block of tied scores, rather than along the chord."""

    @property
    def splits_rows(self) -> bool:
        """Whether it needs the rows themselves."""
        return False

    @property
    def fits_densities(self) -> bool:
        """Whether it fits each class on its own."""
        return False

    def prepare(self, sample: Sample) -> Fitter:
        """Check that the method serves this kind of input, and `fit` it.

        Parameters
        ----------
        sample : Sample
            As for `fit`.

        Returns
        -------
        Fitter
            What `fit` gives.
        """
        if sample.kind not in self.serves:
            raise InputError(f"method={self.name!r} cannot fit {sample.kind}; use 'roc_spline'")
        return self.fit(sample)

    @abstractmethod
    def fit(self, sample: Sample) -> Fitter:
        """Fit the sample, and fix whatever its folds and resamples are to share.

        Parameters
        ----------
        sample : Sample
            The data on its cells. Its `counts` have shape (classes, 1, cells).

        Returns
        -------
        Fitter
            The fit, which can be repeated on other counts.
        """


def named(method: object) -> Method:
    """A method, from itself or its name."""
    if isinstance(method, Method):
        return method
    checks.choice("method", method, NAMES)
    module, name = NAMES[str(method)].split(".")
    found: Method = getattr(import_module(f"roccvx.methods.{module}"), name)()
    return found
