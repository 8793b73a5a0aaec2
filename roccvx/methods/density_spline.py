"""Each class's density as a nonnegative spline of the score, with integral one."""

from dataclasses import dataclass
from functools import partial
from typing import Literal, cast

import numpy as np

from roccvx.arrays import Floats, Ints
from roccvx.data import axes, checks
from roccvx.data.sample import Counts, Sample
from roccvx.data.scales import Edges
from roccvx.errors import InputError
from roccvx.methods.method import Method
from roccvx.models.density_spline import Decreasing, DensityProblem, Subdivided, Unimodal
from roccvx.models.log_concave import LogConcave
from roccvx.models.terms import Constraints, Loss, Penalty, Terms, check_callable
from roccvx.paths.basis import ISplines
from roccvx.selection import knots
from roccvx.selection.band import Banded
from roccvx.selection.constrained import Constrained
from roccvx.selection.fitter import Component, Fitter
from roccvx.selection.knots import Knots
from roccvx.selection.losses import at_edges, cell_loss
from roccvx.selection.splines import Nonparametric, Projected, Spline, cross_validated

SPIKE, SPIKE_SHARE = 4.0, 0.03
"""A block of ties that is this many times as dense as its neighbours, and holds this share of the
data, is an atom: a detection limit, say, rather than a rounded score."""

MOST_DISTANCE = 1.2
"""A distribution function misses its data if it strays by this over the root of the cases, of which
no more than 10,000 count. A sound fit strays by under half as much."""

_PROBLEMS = {None: Subdivided, "decreasing": Decreasing, "unimodal": Unimodal}


@dataclass(frozen=True, kw_only=True)
class DensitySpline(Method):
    """The derivative of a monotone spline of each class's CDF. The ROC follows from the two.

    The Bayes threshold is where the densities' ratio equals the slope that the prior and the gains
    ask for.

    Parameters
    ----------
    degree : int from 0 to 5, optional
        The density's or, if it is log-concave, its logarithm's. By default 3 if the knots are
        given, and otherwise both 2 and 3.
    knots : int or array, optional
        How many interior knots, at even quantiles, or the scores at which they lie. By default
        candidates are blended by cross-validation.
    shape : {"decreasing", "unimodal", "log_concave"}, optional
        What each density must be, at every score. Without `knots`, the result is the spline of that
        shape which is nearest to the blend.
    loss : callable, optional
        A convex CVXPY function of the residuals, in place of their sum of squares. They are those
        of the bins, pooled to five cases each, in standard errors.
    constraints, penalty : callable, optional
        As for `RocSpline`.
    solver : str, optional
        As for `RocSpline`.

    References
    ----------
    Kanungo and Haralick (1995), Receiver operating characteristic curves and optimal Bayesian
    operating points. Proceedings of the International Conference on Image Processing.

    Examples
    --------
    >>> import roccvx
    >>> curve = roccvx.fit_histograms(
    ...     negatives=[40, 30, 20, 10], positives=[10, 20, 30, 40], edges=[0, 1, 2, 3, 4],
    ...     method=DensitySpline(degree=1, knots=0),
    ... )
    >>> round(curve.operating_point(roccvx.Youden()).threshold, 6)
    2.0
    """

    degree: int | None = None
    knots: Knots = None
    shape: Literal["decreasing", "unimodal", "log_concave"] | None = None
    loss: Loss | None = None
    constraints: Constraints | None = None
    penalty: Penalty | None = None
    solver: str | None = None

    name = "density_spline"
    serves = "scores", "histograms"

    def __post_init__(self) -> None:
        if self.shape is not None:
            checks.choice("shape", self.shape, ("decreasing", "unimodal", "log_concave"))
        if self.degree is not None:
            checks.whole("degree", self.degree, int(self.shape == "log_concave"), 5)
        object.__setattr__(self, "knots", knots.check_knots(self.knots, -np.inf, np.inf))
        check_callable("loss", self.loss, "cvxpy.norm1")
        if self.shape == "log_concave" and self.loss is not None:
            raise InputError(
                "shape='log_concave' maximises the likelihood, so loss has no residuals to act on; "
                "leave it out, or use shape='unimodal'"
            )
        object.__setattr__(self, "solver", self._terms.solver)

    @property
    def fits_densities(self) -> bool:
        return True

    @property
    def _terms(self) -> Terms:
        return Terms(self.constraints, self.penalty, self.solver)

    def fit(self, sample: Sample) -> Fitter:
        edges = np.arange(sample.u.size, dtype=np.float64)
        axis = axes.finite_score(sample, edges) if sample.scale.has_scores else sample.u
        if self.knots is not None:
            spline = self._alone(sample, axis, *self._given(sample, axis), self.loss, sample)
            assumes = self.shape or self.loss or spline.binds_densities
            return spline if assumes or not sample.counted else Nonparametric(spline)
        blend = self._blend(sample, "score", axis)
        if sample.counted and self.loss is None:
            # No spline of the score follows far-apart clusters, or many orders of magnitude.
            if self.degree is None and sample.scale.has_scores and _misses(blend, sample):
                blend = self._blend(sample, "johnson", axes.johnson(sample, edges))
                blend = self._blend(sample, "rank", sample.u) if _misses(blend, sample) else blend
            blend = Nonparametric(Banded(blend, sample))
        if self.shape is None:
            return Constrained(blend, sample, self._terms)
        places = knots.at_edges(axis)
        return Projected(blend, sample, partial(self._alone, sample, axis, "edges", places, None))

    def _given(self, sample: Sample, axis: Floats) -> tuple[str, Floats]:
        """The placement and the places of the user's knots."""
        scale = cast(Edges, sample.scale)  # as for every input that this method serves
        if isinstance(self.knots, int):
            shares = np.diff(sample.u)
            shares[self._atoms(sample, axis)] = 1e-9
            quantiles = np.append(0, shares.cumsum()) / shares.sum()
            return "rank", np.interp(knots.evenly(self.knots), quantiles, axis)
        knots.check_knots(self.knots, *np.sort(scale.orient(scale.line[[0, -1]])))
        position = scale.place(scale.orient(np.array(self.knots)))
        return "given", np.interp(position, np.arange(axis.size), axis)

    def _alone(
        self,
        sample: Sample,
        axis: Floats,
        placement: str,
        places: Floats,
        loss: Loss | None,
        target: Counts,
    ) -> Spline:
        """One spline on these knots, fitted to a table."""
        inner, atoms = np.unique(places[(places > 0) & (places < 1)]), self._atoms(sample, axis)
        degree = 3 if self.degree is None else self.degree
        problem: DensityProblem | LogConcave
        if self.shape == "log_concave":
            problem = LogConcave(sample, axis, ISplines(inner, degree), self._terms, atoms)
        else:
            basis = ISplines(inner, degree + 1)
            problem = _PROBLEMS[self.shape](sample, axis, basis, self._terms, loss, atoms)
        return Spline(problem.fit(target), placement, partial(_component, sample, axis, degree))

    def _blend(self, sample: Sample, name: str, axis: Floats) -> Fitter:
        order = None if self.degree is None else self.degree + 1
        terms, atoms = Terms(solver=self.solver), self._atoms(sample, axis)
        return cross_validated(
            sample,
            axis,
            partial(knots.for_density, sample, axis, name, order),
            lambda basis: DensityProblem(sample, axis, basis, terms, self.loss, atoms),
            partial(_component, sample, axis, None),
            cell_loss,
            degree=order,
            free_splines=len(sample.above),
        )

    def _atoms(self, sample: Sample, axis: Floats) -> Ints:
        """Cells whose mass no density explains: those of no width, and spikes of tied scores."""
        shares, widths, near = np.diff(sample.u), np.diff(axis), np.array([1, 1, 0, 1, 1])
        around, room = (np.convolve(values, near)[2:-2] for values in (shares, widths))
        spike = (shares * room > SPIKE * around * widths) & (shares > SPIKE_SHARE)
        return np.flatnonzero((widths < 1e-14) | (spike & sample.scale.chords & (not self.shape)))


def _component(
    sample: Sample, axis: Floats, degree: int | None, basis: ISplines, size: int
) -> Component:
    scale = sample.scale
    position = np.interp(basis.knots, axis, np.arange(axis.size))
    return Component(
        method="density_spline",
        degree=basis.degree - 1 if degree is None else degree,
        knots=scale.scores_at(position),
        parameters=len(sample.above) * (min(size, scale.size) - 1),
    )


def _misses(fitter: Fitter, sample: Sample) -> bool:
    distances = abs(at_edges(fitter.path, sample) - sample.rates).max((1, 2))
    return bool((distances > MOST_DISTANCE / np.sqrt(sample.effective.clip(None, 1e4))).any())
