"""Solving thousands of quadratic programs on the matrices that CVXPY compiled for one."""

from collections.abc import Callable
from dataclasses import dataclass

import cvxpy as cp
import daqp
import numpy as np

from roccvx.arrays import Bools, Floats
from roccvx.convex.declarations import Misfit, Model

_TOLERANCE = 1e-9
"""The greatest violation of the optimality conditions, relative to the size of their terms."""

_EQUALITY = 5
"""DAQP's code for an equality."""


@dataclass(frozen=True, eq=False)
class Compiled:
    """A declaration without its misfit.

    It minimises ``x' (fixed + smoothing * roughness) x / 2`` subject to ``rows @ x <= limits``,
    where the first `equalities` rows hold exactly.
    """

    fixed: Floats
    roughness: Floats
    rows: Floats
    limits: Floats
    equalities: int

    def penalty(self, smoothing: Floats) -> Floats:
        """The Hessian of the penalty, for each smoothing."""
        return np.asarray(self.fixed + smoothing[:, None, None] * self.roughness)

    def minimise(self, hessians: Floats, gradients: Floats) -> tuple[Floats, Bools]:
        """Minimise each ``x' H x / 2 + g' x`` within the constraints, and say which are verified.

        One batched linear solve settles those that no inequality binds. DAQP takes the rest.
        """
        (batch, size), equal = gradients.shape, self.equalities
        system, right = hessians, -gradients
        if equal:
            system = np.zeros((batch, size + equal, size + equal))
            system[:, :size, :size] = hessians
            system[:, size:, :size] = self.rows[:equal]
            system[:, :size, size:] = self.rows[:equal].T
            right = np.hstack([right, self.limits[None, :equal].repeat(batch, axis=0)])
        try:
            solution = np.asarray(np.linalg.solve(system, right[..., None])[..., 0], np.float64)
        except np.linalg.LinAlgError:
            solution = np.full(right.shape, np.nan)
        x, duals = solution[:, :size], np.zeros((batch, self.limits.size))
        duals[:, :equal] = solution[:, size:]

        broken = ~(x @ self.rows[equal:].T <= self.limits[equal:]).all(1)
        with np.errstate(over="ignore", invalid="ignore"):  # a wild answer just fails the check
            if broken.any():
                x[broken], duals[broken] = self._by_active_sets(hessians[broken], gradients[broken])
            return x, self.violation(hessians, gradients, x, duals) <= _TOLERANCE

    def violation(self, hessians: Floats, gradients: Floats, x: Floats, duals: Floats) -> Floats:
        """How far each answer is from meeting the Karush-Kuhn-Tucker conditions."""
        curvature = (hessians @ x[..., None])[..., 0]
        size = abs(gradients).max(1) + np.einsum("bii,bi->bi", hessians, abs(x)).max(1) + 1e-300
        stationary = abs(curvature + gradients + duals @ self.rows).max(1) / size
        excess, duals = x @ self.rows.T - self.limits, duals / size[:, None]
        # For an inequality, this one term covers both signs and their complementarity.
        residual = np.maximum(excess, -duals)
        residual[:, : self.equalities] = excess[:, : self.equalities]
        return np.asarray(np.maximum(stationary, abs(residual).max(1, initial=0)))

    def _by_active_sets(self, hessians: Floats, gradients: Floats) -> tuple[Floats, Floats]:
        """DAQP's answers and duals, in units that make every diagonal entry and every row one.

        Its tolerances are absolute, and a large sample's weights span a dozen powers of ten.
        """
        units = 1 / np.sqrt(np.einsum("bii->bi", hessians).clip(1e-300))
        rows = self.rows * units[:, None]
        lengths = np.linalg.norm(rows, axis=2)
        lengths[lengths == 0] = 1
        equal, upper = np.arange(self.limits.size) < self.equalities, self.limits / lengths
        scaled = hessians * units[:, None] * units[..., None], gradients * units
        limits = rows / lengths[..., None], upper, np.where(equal, upper, -1e30)
        sense = np.where(equal, _EQUALITY, 0).astype(np.intc)
        x, duals = np.empty(units.shape), np.empty(upper.shape)
        for row, problem in enumerate(
            zip(*map(np.ascontiguousarray, scaled + limits), strict=True)
        ):
            x[row], _, _, info = daqp.solve(*problem, sense.copy(), primal_tol=1e-13)
            duals[row] = info["lam"]
        return x * units, duals / lengths


def compile_declaration(declare: Callable[[Misfit, float], Model]) -> Compiled | None:
    """The matrices of a declaration, or None if its constraints are not plainly linear."""
    data = []
    for smoothing in 0.0, 1.0:
        model = declare(lambda c: 0 * cp.sum(c), smoothing)
        if not model.problem.is_qp() or model.problem.is_mixed_integer():
            return None
        data.append(model.problem.get_problem_data(cp.OSQP)[0])
        if data[-1]["q"].size != model.coefficients.size:
            return None
    bare, smooth = data
    return Compiled(
        fixed=bare["P"].toarray(),
        roughness=(smooth["P"] - bare["P"]).toarray(),
        rows=np.ascontiguousarray(np.vstack([bare["A"].toarray(), bare["F"].toarray()])),
        limits=np.concatenate([bare["b"], bare["G"]]).astype(np.float64),
        equalities=bare["b"].size,
    )
