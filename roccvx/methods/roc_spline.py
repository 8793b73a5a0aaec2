"""The paper's parametric ROC spline."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from typing import Literal

import numpy as np

from roccvx.arrays import Floats
from roccvx.convex.declarations import Expression
from roccvx.convex.one import check_solver
from roccvx.convex.program import Constraints
from roccvx.data import axes, checks
from roccvx.data.sample import Sample
from roccvx.methods import knots
from roccvx.methods.knots import Knots
from roccvx.methods.method import Method, check_callable
from roccvx.methods.rising import Options, RisingFitter
from roccvx.paths.basis import RisingBasis
from roccvx.selection.fitter import Component, Fitter
from roccvx.selection.losses import label_loss


@dataclass(frozen=True, kw_only=True)
class RocSpline(Method):
    """FPR and TPR as monotone splines of ``u = (1 - FPR + FNR) / 2``, through both corners.

    Parameters
    ----------
    degree : int from 1 to 5, optional
        By default cross-validated with the knots, and 3 if they are given.
    knots : int or array, optional
        How many interior knots (0 gives a polynomial), or where they lie in `u`. By default their
        number and placement are cross-validated, and for scores `u` is lightly smoothed.
    concave : bool
        Whether the curve must be concave.
    weighting : {"efficient", "equal"}
        Fit the increments between points, each weighted by its precision, or the points themselves.
        Points that do not come from counted cases are always weighted equally.
    loss : callable, optional
        A convex CVXPY function of the residuals, in place of their sum of squares. Under efficient
        weighting they are in standard errors.
    constraints : callable, optional
        From a `Model` to a list of further constraints.
    solver : str, optional
        A CVXPY solver, in place of OSQP for quadratic programs and Clarabel for the rest.

    Examples
    --------
    >>> import roccvx
    >>> method = RocSpline(knots=1, constraints=lambda m: [m.tpr(0.5) >= 0.8])
    >>> curve = roccvx.fit_ratings(negatives=[30, 9, 8, 3], positives=[9, 6, 7, 22], method=method)
    >>> round(float(curve.model().tpr(0.5).value), 6)
    0.8
    """

    degree: int | None = None
    knots: Knots = None
    concave: bool = False
    weighting: Literal["efficient", "equal"] = "efficient"
    loss: Callable[[Expression], Expression] | None = None
    constraints: Constraints | None = None
    solver: str | None = None

    name = "roc_spline"

    def __post_init__(self) -> None:
        if self.degree is not None:
            checks.whole("degree", self.degree, 1, 5)
        object.__setattr__(self, "knots", knots.check_knots(self.knots, 0, 1))
        object.__setattr__(self, "solver", check_solver(self.solver))
        checks.choice("weighting", self.weighting, ("efficient", "equal"))
        check_callable("loss", self.loss, "cvxpy.norm1")
        check_callable("constraints", self.constraints, "lambda m: [m.tpr(0.5) >= 0.7]")

    def _prepare(self, sample: Sample) -> Fitter:
        options = Options(
            efficient=self.weighting == "efficient",
            concave=bool(self.concave),
            loss=self.loss,
            constraints=self.constraints,
            solver=self.solver,
        )

        def fitter(axis: Floats, placement: str, basis: RisingBasis) -> RisingFitter:
            return _RocFitter(sample, axis, basis, placement, options)

        if self.knots is not None:
            if isinstance(self.knots, int):
                placement, places = "rank", knots.by_rank(sample, self.knots)
            else:
                placement, places = "given", np.array(self.knots)
            basis = RisingBasis(places, self.degree or 3)
            return fitter(sample.u, placement, basis).fit(alone=True)
        # Concavity is declared for coordinates that sum to 2u, and a table is tested as it stands.
        free = sample.kind == "scores" and options.efficient and not options.concave
        axis = axes.smooth_u(sample) if free and axes.has_scores(sample) else sample.u
        candidates, along = self._candidates(sample, axis), partial(fitter, axis)
        return knots.cross_validated(sample, axis, candidates, along, self.degree, label_loss)

    def _candidates(self, sample: Sample, axis: Floats) -> Iterator[tuple[str, RisingBasis]]:
        """Ranks hide a valley between two modes and scores fail on skew, so both place knots.

        So do the classes' own tails, which is where low error rates lie.
        """
        u, edges = sample.u, np.arange(sample.u.size, dtype=np.float64)

        def bases(places: Floats, *degrees: int) -> Iterator[RisingBasis]:
            return (RisingBasis(places, d) for d in ([self.degree] if self.degree else degrees))

        yield from (("rank", basis) for basis in bases(np.zeros(0), 2, 3, 4, 5))
        guides = [axes.box_cox] * axes.has_scores(sample) + [axes.tails] * sample.counted
        along = {guide.__name__: guide(sample, edges) for guide in guides}
        for count in knots.counts(sample):
            placements = {"rank": knots.snapped(knots.by_rank(sample, count), u, axis)} | {
                name: knots.snapped(knots.evenly(count), at, axis) for name, at in along.items()
            }
            for name, places in placements.items():
                yield from ((name, basis) for basis in bases(places, 2, 3))


class _RocFitter(RisingFitter):
    @property
    def components(self) -> list[Component]:
        # The two coordinates all but sum to 2u, which the cells' edges were read from.
        cells = self.sample.scale.size
        used = cells - 1 + min(self.size, cells) - 1
        return self.describe("roc_spline", self.basis.degree, self.basis.knots, used)

    def expressions(self, c: Expression) -> dict[str, Callable[..., Expression]]:
        def rate(column: int) -> Callable[..., Expression]:
            return lambda u: 1 - self.basis(checks.floats("u", u, 0, 1)) @ c[:, column]

        return {"fpr": rate(0), "tpr": rate(1)}
