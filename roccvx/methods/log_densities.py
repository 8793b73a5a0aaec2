"""The log likelihood ratio as the difference of two penalised log densities.

Regressing the label on the score ignores where the scores lie. These fits use that too, and so
see further into the tails, where one class has few cases.
"""

from dataclasses import replace
from functools import cached_property

import cvxpy as cp
import numpy as np

from roccvx.arrays import Floats
from roccvx.convex import one
from roccvx.convex.declarations import Model
from roccvx.data import axes
from roccvx.data.sample import Sample
from roccvx.methods.evidence import Posterior
from roccvx.methods.families import Family, Shape
from roccvx.methods.logistic import Logistic

SHAPES = [Shape(axes.johnson, 3, 0.012, 4), Shape(axes.score, 3, 0.4, 0)]
"""Smoothing pulls both towards Gaussians. Johnson's axis was chosen to suit these very scores."""

_CROWD = 300
"""Uniform cases for each real one: so many that the regression is all but Poisson's."""

_MARGIN = 0.03
"""The share of the axis by which a density runs on past the extreme scores."""


class LogDensities(Family):
    """A log density is the log ratio of a class to a uniform crowd, so it needs no new problem.

    See Fithian and Hastie (2013), *Finite-sample equivalence in statistical models for
    presence-only data*.
    """

    method = "log_densities"

    def fit(self, batch: Sample) -> Posterior:
        tables = self._tables(batch).reshape(2, 2 * batch.batch, -1)
        c, odds, variances, losses = self._climb(self._crowded, tables).grouped(2, batch.batch, -1)
        # The cells' widths turn densities along this axis into chances, which any axis can compare.
        jacobian = batch.counts.sum(0) @ np.log(self._widths)
        return Posterior(
            coefficients=np.moveaxis(c, 0, -1),
            odds=odds[1] - odds[0] + self.regression.offset,
            variances=variances.sum(0),
            losses=losses.sum(0) - 2 * jacobian[:, None] + self.shape.handicap,
        )

    def model(self, smoothing: float) -> Model:
        negatives, positives = (
            self.program.model(self._crowded.misfit(table), smoothing)
            for table in self._tables(self.sample)[:, :, 0].swapaxes(0, 1)
        )
        c = cp.vstack([negatives.coefficients, positives.coefficients]).T
        problem = negatives.problem + positives.problem
        model = Model(problem, c, {}, self.expressions(c[:, 1] - c[:, 0]))
        one.solve(model, None, quadratic=False)
        return model

    @cached_property
    def _crowded(self) -> Logistic:
        return replace(self.regression, offset=-np.log(_CROWD))

    @cached_property
    def _widths(self) -> Floats:
        return np.diff([-_MARGIN, *self.axis[2:-2:2], 1 + _MARGIN]).clip(1e-9)

    def _tables(self, batch: Sample) -> Floats:
        """The crowd and the real cases, by class, member and cell."""
        crowd = _CROWD * self.sample.effective[:, None, None] * self._widths
        return np.stack(np.broadcast_arrays(crowd, batch.counts))
