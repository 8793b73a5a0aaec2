"""Each class's density as a nonnegative spline of the score, with integral one."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from roccvx.arrays import Floats, Ints
from roccvx.convex.declarations import Expression
from roccvx.convex.one import check_solver
from roccvx.convex.program import Constraints
from roccvx.data import axes, checks
from roccvx.data.sample import Sample
from roccvx.data.scales import Edges
from roccvx.methods import knots
from roccvx.methods.knots import Knots
from roccvx.methods.method import Method, check_callable
from roccvx.methods.rising import Options, RisingFitter
from roccvx.paths.basis import RisingBasis
from roccvx.selection.fitter import Component, Fitter
from roccvx.selection.losses import at_edges, cell_loss

_SPIKE, _SPIKE_SHARE = 4.0, 0.03
"""A block of ties that is this many times as dense as its neighbours, and holds this share of the
data, is an atom: a detection limit, say, rather than a rounded score."""

_CHANCE, _SLACK = 1.2, 0.01
"""A distribution function misses its data if it strays by the first over the root of the cases, and
the second besides. A sound fit strays by under half of the first."""


@dataclass(frozen=True, kw_only=True)
class DensitySpline(Method):
    """The derivative of a monotone spline of each class's CDF. The ROC follows from the two.

    The Bayes threshold is where the densities' ratio meets the paper's equation (7).

    Parameters
    ----------
    degree : int from 0 to 5, optional
        The density's. By default cross-validated with the knots, and 3 if they are given.
    knots : int or array, optional
        How many interior knots, at even quantiles, or the scores at which they lie. By default
        their number and placement are cross-validated.
    loss, constraints, solver
        As for `RocSpline`. The model has ``pdf(x)`` and ``cdf(x)``.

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
    loss: Callable[[Expression], Expression] | None = None
    constraints: Constraints | None = None
    solver: str | None = None

    name = "density_spline"
    serves = "scores", "histograms"

    def __post_init__(self) -> None:
        if self.degree is not None:
            checks.whole("degree", self.degree, 0, 5)
        object.__setattr__(self, "knots", knots.check_knots(self.knots, -np.inf, np.inf))
        object.__setattr__(self, "solver", check_solver(self.solver))
        check_callable("loss", self.loss, "cvxpy.norm1")
        check_callable("constraints", self.constraints, "lambda m: [m.cdf(0) <= 0.1]")

    def _prepare(self, sample: Sample) -> Fitter:
        """Left to itself, a fit that no spline of the score can follow moves to another axis."""
        edges = np.arange(sample.u.size, dtype=np.float64)
        if not axes.has_scores(sample):
            return self._along(sample, "score", sample.u)
        fitter = self._along(sample, "score", axes.score(sample, edges))
        chosen = self.degree, self.knots, self.loss, self.constraints
        if sample.counted and all(option is None for option in chosen):
            if _misses(fitter, sample):
                fitter = self._along(sample, "johnson", axes.johnson(sample, edges))
            if _misses(fitter, sample):
                fitter = self._along(sample, "rank", sample.u)
        return fitter

    def _along(self, sample: Sample, name: str, axis: Floats) -> Fitter:
        options = Options(loss=self.loss, constraints=self.constraints, solver=self.solver)
        scale, edges = _edges(sample), np.arange(sample.u.size, dtype=np.float64)
        atoms = _atoms(sample, axis) if axes.has_scores(sample) else np.zeros(0, np.int64)

        def fitter(placement: str, basis: RisingBasis) -> RisingFitter:
            return _DensityFitter(sample, axis, basis, placement, options, atoms=atoms)

        if self.knots is None:
            candidates = self._candidates(sample, name, axis)
            order = None if self.degree is None else self.degree + 1
            return knots.cross_validated(sample, axis, candidates, fitter, order, cell_loss)
        if isinstance(self.knots, int):
            shares = np.diff(sample.u)
            shares[atoms] = 1e-9
            quantiles = np.append(0, shares.cumsum()) / shares.sum()
            placement, places = "rank", np.interp(knots.evenly(self.knots), quantiles, axis)
        else:
            knots.check_knots(self.knots, *np.sort(scale.orient(scale.line[[0, -1]])))
            position = scale.place(scale.orient(np.array(self.knots)))
            placement, places = "given", np.interp(position, edges, axis)
        degree = 3 if self.degree is None else self.degree
        inner = np.unique(places[(places > 0) & (places < 1)])
        return fitter(placement, RisingBasis(inner, degree + 1)).fit(alone=True)

    def _candidates(
        self, sample: Sample, name: str, axis: Floats
    ) -> Iterator[tuple[str, RisingBasis]]:
        orders = [3, 4] if self.degree is None else [self.degree + 1]
        yield from ((name, RisingBasis(np.zeros(0), order)) for order in orders)
        tails = axes.tails(sample, np.arange(axis.size, dtype=np.float64))
        for count in knots.counts(sample):
            placements = [
                (name, knots.snapped(knots.evenly(count), axis, axis)),
                ("rank", knots.snapped(knots.by_rank(sample, count), sample.u, axis)),
                ("tails", knots.snapped(knots.evenly(count), tails, axis)),
            ]
            for placement, places in placements:
                yield from ((placement, RisingBasis(places, order)) for order in orders)


class _DensityFitter(RisingFitter):
    @property
    def components(self) -> list[Component]:
        scale = _edges(self.sample)
        position = np.interp(self.basis.knots, self.axis, np.arange(self.axis.size))
        places = np.sort(scale.orient(scale.along(position)))
        used = len(self.sample.above) * (min(self.size, scale.size) - 1)
        return self.describe("density_spline", self.basis.degree - 1, places, used)

    def expressions(self, c: Expression) -> dict[str, Callable[..., Expression]]:
        scale, columns = _edges(self.sample), c[:, 0] if c.shape[1] == 1 else c

        def pdf(x: ArrayLike) -> Expression:
            score = scale.orient(checks.floats("x", x))
            position = np.asarray(scale.place(score))
            return self.velocity(position) * scale.pace(score)[..., None] @ columns

        def cdf(x: ArrayLike) -> Expression:
            position = np.asarray(scale.place(scale.orient(checks.floats("x", x))))
            below = self.cumulative(position) @ columns
            return below if scale.direction == "higher" else 1 - below

        return {"pdf": pdf, "cdf": cdf}


def _edges(sample: Sample) -> Edges:
    assert isinstance(sample.scale, Edges)
    return sample.scale


def _misses(fitter: Fitter, sample: Sample) -> bool:
    strays = abs(at_edges(fitter.path, sample) - sample.rates).max((1, 2))
    return bool((strays > _CHANCE / np.sqrt(sample.effective) + _SLACK).any())


def _atoms(sample: Sample, axis: Floats) -> Ints:
    """Cells whose mass no density explains: those of no width, and spikes of tied scores."""
    shares, widths = np.diff(sample.u), np.diff(axis)
    near = np.ones(5)
    near[2] = 0
    around, room = (np.convolve(values, near)[2:-2] for values in (shares, widths))
    spike = (shares * room > _SPIKE * around * widths) & (shares > _SPIKE_SHARE)
    return np.flatnonzero((widths < 1e-14) | (spike & sample.scale.chords))
