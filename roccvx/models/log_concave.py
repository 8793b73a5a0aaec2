"""A log-concave density, by maximum likelihood: its logarithm is a concave spline.

With B-splines ``B``, and ``m`` a class's cases at each node of a quadrature, ``n`` in all::

    minimise    2 n log(integral of exp(B c)) - 2 m' B c      summed over the classes
    subject to  the B-spline coefficients of the derivative of B c never rise

Binned cases are spread over the nodes of their bin in proportion to the fit, as in an EM algorithm.
With degree 1 and a knot at every case this is the estimator of Dümbgen and Rufibach.

References
----------
Dümbgen and Rufibach (2009), Maximum likelihood estimation of a log-concave density and its
distribution function. Bernoulli 15, 40-68.
"""

from typing import Any, Self

import cvxpy as cp
import numpy as np

from roccvx.arrays import Floats, Ints
from roccvx.data.sample import Counts, Sample
from roccvx.errors import SolverError
from roccvx.models.families import LogLinear
from roccvx.models.grid import Grid, breaks
from roccvx.models.model import Model
from roccvx.models.program import EXACT, Program
from roccvx.models.readings import Read, block_diagonal, stacked
from roccvx.models.terms import Expression, Terms
from roccvx.paths.basis import ISplines

_LEAST_PIECES, _ORDER = 120, 6
"""The exponential is held as at least this many polynomials, of this many coefficients each."""

_RIDGE = 1e-8
"""A penalty on the coefficients, for each case, that keeps the logarithm finite in empty bins."""

_MOST_STEPS, _LONGEST_STEP, _DEEPEST_START, _TOLERANCE = 500, 3.0, 20.0, 1e-10

_EM_STEPS = 40
"""The cases are then left where they lie: within one bin, a peak could sharpen without end."""


class LogConcave:
    """The log density is ``I(x) c`` in I-splines, up to a constant. So `c` holds its rises.

    Coefficients have shape (classes, batch, size). `atoms` are cells of no width, each of whose
    log mass is a further coefficient.
    """

    def __init__(
        self, sample: Sample, axis: Floats, basis: ISplines, terms: Terms, atoms: Ints
    ) -> None:
        self.sample, self.axis, self.basis, self.terms = sample, axis, basis, terms
        coarse = breaks(axis, basis.knots)
        parts = -(-_LEAST_PIECES // (coarse.size - 1))
        fine = np.interp(
            np.arange((coarse.size - 1) * parts + 1) / parts, range(coarse.size), coarse
        )
        self.grid = grid = Grid(fine, _ORDER)
        self.cell = np.minimum(grid.nodes.astype(np.int64), axis.size - 2)
        self.in_cell = self.cell[:, None] == np.arange(axis.size - 1)
        in_atom = self.in_cell[:, atoms]
        splines = basis(np.interp(grid.nodes, range(axis.size), axis))
        self.design = np.hstack([splines, in_atom])
        widths = np.where(in_atom.any(1), 1 / axis.size, np.diff(axis)[self.cell])
        self.family = LogLinear(grid, self.design, np.log(widths))
        self.size = self.design.shape[1]

    def declare(self, c: Expression, read: Read) -> dict[str, Any]:
        if self.basis.size == 1:
            return {}
        return {"log_concave": self.basis.second_differences @ c[: self.basis.size] <= 0}

    def objective(self, c: Expression) -> tuple[Expression, Expression]:
        """Minus twice the log likelihood, and the ridge."""
        sizes, cases = self.sample.effective, self.cases[:, 0]
        logs = self.design @ c + (self.family.offset + np.log(self.grid.weights))[:, None]
        loss = 2 * (cp.log_sum_exp(logs, axis=0) @ sizes - cp.sum(cp.multiply(cases.T, logs)))
        return loss, _RIDGE * cp.sum(cp.square(c) @ sizes)

    def fit(self, target: Counts) -> Self:
        """Fit one table. A solver that the user named has the last word."""
        flat = np.zeros((len(target.above), 1, self.size))
        given = self.sample, self.family, flat, self.declare, self.terms
        self.program = Program(*given)
        self.coefficients, self.cases = self._by_newton(target, flat)
        self.coefficients = self.program.confirmed(self.objective, self.coefficients)
        return self

    def refit(self, batch: Counts) -> Floats:
        """It starts from the fit, flattened where that leaves no room for a new extreme case."""
        depth = np.ptp(self.coefficients @ self.design.T, axis=2, keepdims=True)
        start = self.coefficients / np.maximum(depth / _DEEPEST_START, 1)
        return self._by_newton(batch, start.repeat(batch.batch, axis=1))[0]

    replicate = refit

    def model(self) -> Model:
        return self.program.model(self.objective, self.coefficients)

    def _cases(self, batch: Counts, c: Floats) -> Floats:
        """Each bin's cases, spread over its nodes as the fit is."""
        masses = self.family.densities(c) * self.grid.weights + 1e-280
        return np.asarray(masses * (batch.counts / (masses @ self.in_cell))[..., self.cell])

    def _by_newton(self, batch: Counts, c: Floats) -> tuple[Floats, Floats]:
        """The coefficients, and the cases at each node that they were fitted to."""
        sizes, design = self.sample.effective[:, None, None], self.design
        products = (design[:, :, None] * design[:, None]).reshape(len(design), -1)
        ridge = _RIDGE * np.eye(self.size)
        for count in range(_MOST_STEPS):
            if count < _EM_STEPS:
                cases = self._cases(batch, c)
            masses = self.family.densities(c) * self.grid.weights
            means = masses @ design
            covariances = (masses @ products).reshape(*c.shape, -1)
            covariances -= means[..., None] * means[:, :, None]
            h = block_diagonal(2 * sizes[..., None] * (covariances + ridge), batch.batch)
            g = 2 * stacked(sizes * (means + _RIDGE * c) - cases @ design)
            g -= (h @ stacked(c)[..., None])[..., 0]
            found, error = self.program.step(h, g, self.family, c)
            step = stacked(found - c)
            decrement = np.vecdot((h @ step[..., None])[..., 0], step)
            if decrement.max() <= _TOLERANCE * sizes.sum() and error <= EXACT:
                return found, cases
            # A log density may fall freely, but its quadratic model fails where it rises far.
            change = (found - c) @ design.T - np.vecdot(found - c, means)[..., None]
            headroom = -np.log(masses.clip(1e-300) * masses.shape[2]).clip(None, 0) / 2
            rise = (change - headroom).max((0, 2))
            c = c + (found - c) / np.maximum(rise / _LONGEST_STEP, 1)[:, None]
        raise SolverError("the log-concave fit did not converge; pass fewer knots")
