"""A batch of small, dense quadratic programs, each checked against its optimality conditions."""

from typing import NamedTuple

import daqp
import numpy as np

from roccvx.arrays import Bools, Floats

_TOLERANCE = 1e-9
"""The greatest violation of the optimality conditions, relative to the size of their terms."""

_DAQP_EQUALITY = 5


class QuadraticPrograms(NamedTuple):
    """Minimise ``x' H x / 2 + g' x`` subject to ``rows @ x <= limits``, for each member.

    Attributes
    ----------
    hessians : array of shape (batch, size, size)
    gradients : array of shape (batch, size)
    rows : array of shape (batch or 1, constraints, size)
    limits : array of shape (batch or 1, constraints)
    equalities : int
        How many of the first rows hold exactly.
    """

    hessians: Floats
    gradients: Floats
    rows: Floats
    limits: Floats
    equalities: int

    def solve(self) -> tuple[Floats, Bools]:
        """The minimisers, and which of them are verified.

        One batched linear solve settles those that no inequality binds. DAQP takes the rest.
        """
        with np.errstate(over="ignore", invalid="ignore"):  # a wild answer just fails the check
            x, duals = self._under_equalities()
            bound = np.asarray(~(self._excess(x)[:, self.equalities :] <= 0).all(1))
            if bound.any():
                x[bound], duals[bound] = self._by_active_sets(bound)
            return x, self.violation(x, duals) <= _TOLERANCE

    def violation(self, x: Floats, duals: Floats) -> Floats:
        """How far each answer is from meeting the Karush-Kuhn-Tucker conditions."""
        gradient = (self.hessians @ x[..., None])[..., 0] + self.gradients
        size = (abs(self.gradients) + self.hessians.diagonal(0, 1, 2) * abs(x)).max(1) + 1e-300
        stationary = abs(gradient + (duals[:, None] @ self.rows)[:, 0]).max(1) / size
        excess, equal = self._excess(x), self.equalities
        # For an inequality, this one term covers both signs and their complementarity.
        excess[:, equal:] = np.maximum(excess, -duals / size[:, None])[:, equal:]
        return np.asarray(np.maximum(stationary, abs(excess).max(1, initial=0)))

    def _excess(self, x: Floats) -> Floats:
        return np.asarray((self.rows @ x[..., None])[..., 0] - self.limits)

    def _under_equalities(self) -> tuple[Floats, Floats]:
        """The minimisers and duals if the inequalities are ignored."""
        (batch, size), equal = self.gradients.shape, self.equalities
        system = np.zeros((batch, size + equal, size + equal))
        right = np.empty((batch, size + equal, 1))
        system[:, :size, :size] = self.hessians
        system[:, size:, :size] = self.rows[:, :equal]
        system[:, :size, size:] = self.rows[:, :equal].mT
        right[:, :size, 0], right[:, size:, 0] = -self.gradients, self.limits[:, :equal]
        try:
            solution = np.asarray(np.linalg.solve(system, right)[..., 0], np.float64)
        except np.linalg.LinAlgError:
            solution = np.full((batch, size + equal), np.nan)
        duals = np.zeros((batch, self.limits.shape[1]))
        duals[:, :equal] = solution[:, size:]
        return solution[:, :size], duals

    def _by_active_sets(self, members: Bools) -> tuple[Floats, Floats]:
        """DAQP's answers and duals, in units that make every diagonal entry and every row one.

        Its tolerances are absolute, and a large sample's weights span a dozen powers of ten.
        """
        hessians, gradients, rows, limits = (a[members] if len(a) > 1 else a for a in self[:4])
        units = 1 / np.sqrt(np.maximum(hessians.diagonal(0, 1, 2), 1e-300))
        rows = rows * units[:, None]
        lengths = np.sqrt(np.vecdot(rows, rows))
        lengths[lengths == 0] = 1
        equal, upper = np.arange(limits.shape[1]) < self.equalities, limits / lengths
        objectives = hessians * units[:, None] * units[..., None], gradients * units
        constraints = rows / lengths[..., None], upper, np.where(equal, upper, -1e30)
        sense = np.where(equal, _DAQP_EQUALITY, 0).astype(np.intc)
        x, duals = np.empty(units.shape), np.empty(upper.shape)
        # DAQP misreads strided arrays, and reports success.
        problems = zip(*map(np.ascontiguousarray, objectives + constraints), strict=True)
        for member, problem in enumerate(problems):
            x[member], _, _, info = daqp.solve(*problem, sense.copy(), primal_tol=1e-13)
            duals[member] = info["lam"]
        return x * units, duals / lengths
