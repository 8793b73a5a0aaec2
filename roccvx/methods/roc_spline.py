"""The paper's parametric ROC spline."""

from dataclasses import dataclass
from functools import partial
from typing import Literal

import numpy as np

from roccvx.arrays import Floats
from roccvx.data import checks
from roccvx.data.pooled import smooth_u
from roccvx.data.sample import Counts, Sample
from roccvx.methods.method import Method
from roccvx.models.roc_spline import RocProblem
from roccvx.models.terms import Constraints, Loss, Penalty, Terms, check_callable
from roccvx.paths.basis import ISplines
from roccvx.selection import knots
from roccvx.selection.band import Banded
from roccvx.selection.constrained import Constrained
from roccvx.selection.corners import Cornered
from roccvx.selection.fitter import Component, Fitter
from roccvx.selection.knots import Knots
from roccvx.selection.losses import label_loss
from roccvx.selection.splines import Nonparametric, Projected, Spline, cross_validated


@dataclass(frozen=True, kw_only=True)
class RocSpline(Method):
    """FPR and TPR as monotone splines of ``u = (1 - FPR + FNR) / 2``, through both corners.

    Parameters
    ----------
    degree : int from 1 to 5, optional
        By default 3, but for polynomials among the candidates.
    knots : int or array, optional
        How many interior knots (0 gives a polynomial), or where they lie in `u`. By default
        candidates are blended by cross-validation, and for scores `u` is lightly smoothed.
    concave : bool
        Whether the curve must be concave. Without `knots`, the result is the concave spline that is
        nearest to the blend.
    weighting : {"efficient", "equal"}
        Fit the increments between points, each weighted by its precision, or the points themselves.
        Points that do not come from counted cases are always fitted themselves.
    loss : callable, optional
        A convex CVXPY function of the residuals, in place of their sum of squares. They are the
        fitted rates less the observed ones, in standard errors under efficient weighting.
    constraints : callable, optional
        From a `Model` to a list of further constraints.
    penalty : callable, optional
        From a `Model` to a convex term that is added to its objective. Both hold in each fold and
        replicate too. Without `knots` they act on the blend, not on its candidates.
    solver : str, optional
        A CVXPY solver for the fit to the sample itself.

    References
    ----------
    Kanungo and Haralick (1995), Receiver operating characteristic curves and optimal Bayesian
    operating points. Proceedings of the International Conference on Image Processing.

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
    loss: Loss | None = None
    constraints: Constraints | None = None
    penalty: Penalty | None = None
    solver: str | None = None

    name = "roc_spline"

    def __post_init__(self) -> None:
        if self.degree is not None:
            checks.whole("degree", self.degree, 1, 5)
        object.__setattr__(self, "knots", knots.check_knots(self.knots, 0, 1))
        checks.choice("weighting", self.weighting, ("efficient", "equal"))
        check_callable("loss", self.loss, "cvxpy.norm1")
        object.__setattr__(
            self, "solver", Terms(self.constraints, self.penalty, self.solver).solver
        )

    def fit(self, sample: Sample) -> Fitter:
        terms = Terms(self.constraints, self.penalty, self.solver)
        efficient = self.weighting == "efficient"
        problem = partial(RocProblem, sample, efficient=efficient)
        describe = partial(_component, sample.scale.size)

        def alone(placement: str, places: Floats, loss: Loss | None, target: Counts) -> Spline:
            basis = ISplines(places, self.degree or 3)
            declared = problem(sample.u, basis, terms, loss, concave=bool(self.concave))
            return Spline(declared.fit(target), placement, describe)

        if self.knots is not None:
            placement, places = "given", np.array(self.knots)
            if isinstance(self.knots, int):
                placement, places = "rank", knots.by_rank(sample, self.knots)
            spline = alone(placement, places, self.loss, sample)
            assumes = self.concave or self.loss or spline.binds_densities
            return spline if assumes or not sample.counted else Nonparametric(spline)

        # Concavity is declared for coordinates that sum to 2u, and a table is tested as it stands.
        scores = sample.kind == "scores" and sample.scale.has_scores
        u = smooth_u(sample) if scores and efficient and not self.concave else sample.u
        blend: Fitter = cross_validated(
            sample,
            u,
            partial(knots.for_roc, sample, u, self.degree),
            lambda basis: problem(u, basis, Terms(solver=self.solver), self.loss, concave=False),
            describe,
            label_loss,
            degree=self.degree,
            free_splines=1,
        )
        if sample.counted and self.loss is None:
            blend = Nonparametric(Banded(blend, sample))
        elif not sample.counted and not knots.are_interpolated(sample):
            cubic = partial(problem, u, terms=Terms(), loss=self.loss, concave=False)
            blend = Cornered(
                blend, sample, lambda at: Spline(cubic(ISplines(at, 3)).fit(sample), "", describe)
            )
        if self.concave:
            return Projected(blend, sample, partial(alone, "edges", knots.at_edges(u), None))
        return Constrained(blend, sample, terms)


def _component(cells: int, basis: ISplines, size: int) -> Component:
    # The two coordinates all but sum to 2u, which the cells' edges were read from.
    used = cells - 1 + min(size, cells) - 1
    return Component(method="roc_spline", degree=basis.degree, knots=basis.knots, parameters=used)
