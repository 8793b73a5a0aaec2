"""Ratio splines along one axis, at a range of smoothings, and the evidence for each."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from roccvx.arrays import Floats
from roccvx.data.sample import Counts, Sample
from roccvx.models.ratio_spline import (
    Design,
    LogisticLoss,
    RatioProblems,
    b_splines,
    class_probabilities,
    penalty_root,
)
from roccvx.paths.mixing import MIDPOINTS, parabolas, shared_out
from roccvx.paths.smooth import Smooth
from roccvx.solvers.newton import minimise

if TYPE_CHECKING:
    from roccvx.models.model import Model

SIZE, GROWTH = 15, 8
"""Coefficients for up to 2,000 cases in the smaller class, and more for each tenfold beyond."""

STIFFEST, LOOSEST = 3, -1
"""Powers of ten of the smoothing, for the smallest basis: all but rigid, and all but free."""

_RIGID = 1e8
"""More smoothing than this for each case changes nothing but to round the data away."""

_TOLERANCE = 1e-4


class Prior(NamedTuple):
    """A transform of the scores, the penalty along it, and the log of its prior weight."""

    transform: Callable[[Sample, Floats], Floats]
    order: int
    tension: float
    log_weight: float = 0


class Fits(NamedTuple):
    """Fits by member of a batch, then by candidate.

    Attributes
    ----------
    coefficients : array of shape (n_members, n_candidates, size)
    log_odds, variances : arrays of shape (n_members, n_candidates, 2 * n_cells + 1)
        The log odds of a positive at the cells' edges and midpoints, and their posterior variances.
    log_evidence : array of shape (n_members, n_candidates)
    """

    coefficients: Floats
    log_odds: Floats
    variances: Floats
    log_evidence: Floats


class Family:
    """The ratio splines of one prior.

    Parameters
    ----------
    axis : array of shape (2 * n_cells + 1,)
        The prior's transform at the cells' edges and midpoints.
    smoothing : float, optional
        One, in place of the range.
    kind : type
        The problems: with or without concavity.
    """

    method = "ratio_spline"

    def __init__(
        self,
        sample: Sample,
        prior: Prior,
        axis: Floats,
        smoothing: float | None = None,
        kind: type[RatioProblems] = RatioProblems,
    ) -> None:
        self.sample, self.prior, self.axis, self.kind = sample, prior, axis, kind
        tenfolds = np.log10(np.clip(sample.effective.min(), 2000, 1e8) / 2000)
        self.size = SIZE + round(GROWTH * tenfolds)
        self.basis = b_splines(axis, self.size)
        self.design = Design(self.basis.T[MIDPOINTS].T.copy())
        self.offset = float(np.log(sample.effective[1] / sample.effective[0]))
        if smoothing is None:  # a larger basis needs more smoothing to be as rigid
            stiffest = STIFFEST + (2 * prior.order - 1) * np.log10(self.size / SIZE)
            self.smoothings = 10.0 ** np.arange(round(stiffest), LOOSEST - 1, -1)
        else:
            self.smoothings = np.array([min(float(smoothing), _RIGID * sample.effective.min())])

    def fit(self, batch: Counts) -> Fits:
        """Every candidate, for every member of a batch."""
        return self._fit(batch.counts, self.offset)

    def roots(self, share: float = 1) -> Floats:
        """Each candidate's `penalty_root`, with a `share` of its smoothing."""
        order, tension = self.prior.order, self.prior.tension
        smoothings = (share * self.smoothings).tolist()
        return np.array([penalty_root(self.size, order, each, tension) for each in smoothings])

    def problems(self, counts: Floats, offset: float, penalty: Floats) -> RatioProblems:
        """A problem for each row of counts, of shape (2, n_fits, n_cells), and of penalties."""
        unshifted = np.zeros(penalty.shape[:2])
        return self.kind(self.design, offset, LogisticLoss(counts), penalty, unshifted)

    def model(self, candidate: int) -> "Model":
        """One candidate in CVXPY, not yet solved."""
        import cvxpy as cp

        c, root = cp.Variable(self.size, name="coefficients"), self.roots()[[candidate]]
        problem = self.problems(self.sample.counts, self.offset, root.mT @ root)
        return self._model(c, *problem.declare(c), problem.constraints(c), lambda c: c)

    @property
    def knots(self) -> Floats:
        """The interior knots: scores if there are any, and else positions."""
        even = np.linspace(0, 1, self.size - 2)[1:-1]
        places = np.interp(even, self.axis, np.arange(self.axis.size) / 2)
        return self.sample.scale.scores_at(places)

    def _fit(self, counts: Floats, offset: float) -> Fits:
        """With the penalty as a Gaussian prior, the evidence is Laplace's (Wood, 2011)."""
        members, roots = counts.shape[1], self.roots()
        penalty = np.tile(roots.mT @ roots, (members, 1, 1))
        problems = self.problems(counts.repeat(len(roots), axis=1), offset, penalty)
        c = minimise(problems, problems.start(), _TOLERANCE)
        hessians = problems.quadratic_model(problems.log_odds(c))[0]
        # The ridge is of the size of rounding, which could leave a stiff Hessian indefinite.
        cholesky = np.linalg.cholesky(hessians * (1 + 1e-14 * np.eye(self.size)))
        # Adding ones gives the level, which no penalty touches, the same prior in every candidate.
        log_evidence = np.linalg.slogdet(penalty + 1)[1] / 2 - problems.objective(c)
        log_evidence -= np.log(cholesky.diagonal(axis1=1, axis2=2)).sum(1)
        whitened = self.basis @ np.linalg.inv(cholesky).mT
        fits = c, c @ self.basis.T + offset, np.vecdot(whitened, whitened), log_evidence
        return Fits(*(field.reshape(members, -1, *field.shape[1:]) for field in fits))

    def _model(
        self,
        c: Any,
        loss: Any,
        objective: Any,
        constraints: dict[str, Any],
        ratio: Callable[..., Any],
    ) -> "Model":
        """`ratio` maps the coefficients, or their values, to those of the log ratio."""
        from roccvx.models.model import Expressions, Model

        def log_ratio(position: Floats) -> Any:
            along = np.interp(2 * position, np.arange(self.axis.size), self.axis)
            return b_splines(along, self.size) @ ratio(c)

        def path(values: Floats) -> Smooth:
            probabilities = class_probabilities(self.basis @ ratio(values) + self.offset)[:, None]
            densities = shared_out(parabolas(probabilities), self.sample.counts.sum(0))
            return Smooth.integrate(np.arange(self.sample.scale.size + 1.0), densities)

        expressions = Expressions(path=path, log_ratio=log_ratio)
        return Model(self.sample, c, loss, objective, constraints, expressions)
