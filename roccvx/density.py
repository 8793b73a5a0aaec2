"""One class's smoothed distribution."""

from dataclasses import dataclass, replace
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike

from roccvx import records
from roccvx.arrays import Floats, each
from roccvx.data import checks
from roccvx.data.cumulative import per_cell
from roccvx.data.sample import Sample
from roccvx.data.scales import Edges
from roccvx.selection.constrained import opened
from roccvx.selection.fitter import Component, Fitter

if TYPE_CHECKING:
    from matplotlib.axes import Axes

    from roccvx.models.model import Model


@dataclass(frozen=True, eq=False, repr=False)
class Density:
    """A nonnegative spline with integral one, from `fit_density` or `Curve.densities`.

    Infinite scores and open-ended bins hold mass that shows in `cdf` but not in `pdf`.

    Examples
    --------
    >>> import roccvx
    >>> density = roccvx.fit_density([10, 40, 40, 10], [0, 1, 2, 3, 4])
    >>> round(density.cdf(2), 1)
    0.5
    """

    _fitter: Fitter
    _cells: Sample
    _row: int

    @property
    def components(self) -> list[Component]:
        """Each candidate's degree, knots, coefficients, held-out loss and weight."""
        return self._fitter.components

    @property
    def support(self) -> tuple[float, float]:
        """The range of scores outside which the density is zero."""
        low, high = np.sort(self._scale.orient(self._scale.line[[0, -1]])).tolist()
        return low, high

    @property
    def histogram(self) -> tuple[Floats, Floats]:
        """The data that was smoothed: each bin's height, as a density, and the ascending edges."""
        scale, shares = self._scale, per_cell(self._cells.rates[self._row, 0])
        heights = (shares * scale.paces)[scale.line[1:] > scale.line[:-1]]
        step = 1 if scale.direction == "higher" else -1
        return heights[::step], scale.orient(np.unique(scale.line))[::step]

    def pdf(self, x: ArrayLike) -> Any:
        """The density at each score.

        Parameters
        ----------
        x : float or array
            Scores.

        Returns
        -------
        float or array
            In the shape of `x`.
        """

        def heights(scores: Floats) -> Floats:
            flows = self._fitter.path.flows(self._scale.centre(scores))[self._row]
            return np.asarray(flows.clip(0) * self._scale.pace(self._scale.orient(scores)))

        return each(heights, checks.floats("x", x))

    def cdf(self, x: ArrayLike) -> Any:
        """The probability of a score up to each `x`.

        Parameters
        ----------
        x : float or array
            Scores.

        Returns
        -------
        float or array
            In the shape of `x`.
        """

        def below(scores: Floats) -> Floats:
            position = self._scale.bounded(self._scale.orient(scores))
            past = self._fitter.path.rates(position)[self._row]
            return np.asarray(1 - past if self._scale.direction == "higher" else past)

        return each(below, checks.floats("x", x))

    def quantile(self, q: ArrayLike) -> Any:
        """The least score at which the CDF reaches each `q`.

        Parameters
        ----------
        q : float or array
            Probabilities.

        Returns
        -------
        float or array
            In the shape of `q`.
        """
        scale, mix = self._scale, tuple(np.eye(len(self._cells.above))[self._row])
        lower = scale.direction == "lower"

        def scores(shares: Floats) -> Floats:
            position = self._fitter.path.reach(mix, shares if lower else 1 - shares, last=lower)
            return scale.orient(scale.along(position))

        return each(scores, checks.floats("q", q, 0, 1))

    def model(self, component: int | None = None) -> "Model":
        """A fresh, solved CVXPY model whose `density` is this one.

        Parameters
        ----------
        component : int, optional
            The index of one of the `components`, for its model alone.

        Returns
        -------
        Model
            With its dual values. If the density is one of a curve's two, the model has both.
        """
        return opened(self._fitter, self._cells, component, density=partial(replace, self))

    def plot(self, ax: "Axes | None" = None, *, label: str | None = None) -> "Axes":
        """Draw the density over its histogram.

        Parameters
        ----------
        ax : matplotlib.axes.Axes, optional
            Where to draw; by default a new figure.
        label : str, optional
            Its name in the legend.

        Returns
        -------
        matplotlib.axes.Axes
            The axes drawn on.
        """
        from roccvx.plotting.densities import draw_densities

        return draw_densities([(label, self)], ax=ax)

    def to_dict(self) -> dict[str, Any]:
        """The fit as strict, versioned JSON data.

        Returns
        -------
        dict
            The components, and the CDF and density at each cell's edge.
        """
        x = self.histogram[1]
        table = {"x": x, "pdf": self.pdf(x), "cdf": self.cdf(x), "components": self.components}
        return {"format_version": records.FORMAT_VERSION, **records.plain(table)}

    @property
    def _scale(self) -> Edges:
        assert isinstance(self._cells.scale, Edges)
        return self._cells.scale

    def __repr__(self) -> str:
        low, high = self.support
        return f"Density(from {low:.4g} to {high:.4g}, median {self.quantile(0.5):.4g})"
