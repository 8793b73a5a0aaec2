"""Solving thousands of problems on the matrices that CVXPY compiled for one."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import clarabel
import cvxpy as cp
import numpy as np
from cvxpy.reductions.solvers.conic_solvers.clarabel_conif import dims_to_solver_cones
from scipy import sparse

from roccvx.arrays import Floats
from roccvx.errors import InfeasibleError, SolverError
from roccvx.solvers.one import INFEASIBLE, SETTINGS
from roccvx.solvers.quadratic import QuadraticPrograms


class Affine(NamedTuple):
    """``offsets + jacobians @ x`` for each member of a batch.

    Attributes
    ----------
    offsets : array of shape (batch, outputs)
    jacobians : array of shape (batch, outputs, size)
    """

    offsets: Floats
    jacobians: Floats

    def __call__(self, x: Floats) -> Floats:
        return np.asarray(self.offsets + (self.jacobians @ x[..., None])[..., 0])


@dataclass(frozen=True, eq=False)
class Compiled:
    """Minimise ``z' P z / 2 + q' z`` subject to ``b - A z`` lying in some cones.

    `z` holds the coefficients `x`, then the *inputs*, then any other variables. Inputs are
    variables that stand for affine functions of `x`, which may differ from member to member.

    Attributes
    ----------
    P, A : dense arrays if this is a quadratic program of `x` and the inputs alone, else sparse
    cones : CVXPY's ConeDims
    """

    P: Any
    q: Floats
    A: Any
    b: Floats
    cones: Any
    quadratic: bool

    def minimise(self, hessians: Floats, gradients: Floats, inputs: Affine | None = None) -> Floats:
        """The optimal `x` once ``x' H x / 2 + g' x`` is added to the objective, for each member.

        hessians : shape (batch, size, size)
        gradients : shape (batch, size)
        """
        batch, size = gradients.shape
        x, verified = np.empty((batch, size)), np.zeros(batch, np.bool_)
        if self.quadratic:
            x, verified = self._substituted(hessians, gradients, inputs).solve()
        for member in np.flatnonzero(~verified):
            offsets, jacobians = inputs or (np.zeros((batch, 0)), np.zeros((batch, 0, size)))
            given = hessians[member], gradients[member], offsets[member], jacobians[member]
            x[member] = self._by_clarabel(*given)
        return x

    def _substituted(self, h: Floats, g: Floats, inputs: Affine | None) -> QuadraticPrograms:
        """The quadratic programs in `x` alone, with ``z = shift + jacobian @ x``."""
        if inputs is None:
            given = h + self.P, g + self.q, self.A[None], self.b[None]
            return QuadraticPrograms(*given, self.cones.zero)
        identity = np.broadcast_to(np.eye(g.shape[1]), h.shape)
        shift, jacobian = (
            np.hstack([0 * g, inputs.offsets]),
            np.hstack([identity, inputs.jacobians]),
        )
        if self.P.any():
            h = h + jacobian.mT @ self.P @ jacobian
        g = g + ((shift @ self.P + self.q)[:, None] @ jacobian)[:, 0]
        return QuadraticPrograms(
            h, g, self.A @ jacobian, self.b - shift @ self.A.T, self.cones.zero
        )

    def _by_clarabel(self, h: Floats, g: Floats, offsets: Floats, jacobian: Floats) -> Floats:
        """One member, with equalities that tie the inputs to `x`."""
        size, count, total = g.size, offsets.size, self.q.size
        ties = np.eye(count, total, size)
        ties[:, :size] = -jacobian
        added = sparse.csc_array(h)
        added.resize(total, total)
        scale = max(h.diagonal().mean(), 1)  # its tolerances suit an objective near 1
        problem = (
            sparse.triu(added + sparse.csc_array(self.P), format="csc") / scale,
            (self.q + np.pad(g, (0, total - size))) / scale,
            sparse.vstack([sparse.csc_array(ties), sparse.csc_array(self.A)], format="csc"),
            np.concatenate([offsets, self.b]),
            [clarabel.ZeroConeT(count), *dims_to_solver_cones(self.cones)],
        )
        statuses = []
        for options in SETTINGS["CLARABEL"]:
            settings = clarabel.DefaultSettings()
            for name, value in (options | {"verbose": False}).items():
                setattr(settings, name, value)
            solution = clarabel.DefaultSolver(*problem, settings).solve()
            if solution.status == clarabel.SolverStatus.Solved:
                return np.array(solution.x[:size])
            statuses.append(solution.status)
        if clarabel.SolverStatus.PrimalInfeasible in statuses:
            raise InfeasibleError(INFEASIBLE)
        raise SolverError(
            f"CLARABEL gave no accurate fit ({statuses[0]}); try fewer knots or a milder penalty"
        )


def compile_problem(
    problem: cp.Problem, x: cp.Variable, inputs: Sequence[cp.Variable] = ()
) -> Compiled:
    """The conic form of a problem. Each variable's entries are in column-major order."""
    given = [x, *inputs]
    mentioned = cp.Minimize(problem.objective.expr + 0 * sum(map(cp.sum, given)))
    data = cp.Problem(mentioned, problem.constraints).get_problem_data(cp.CLARABEL)[0]
    start, total, cones = data["param_prob"].var_id_to_col, data["c"].size, data["dims"]
    first = np.concatenate([start[variable.id] + np.arange(variable.size) for variable in given])
    order = np.concatenate([first, np.setdiff1d(np.arange(total), first)])
    quadratic = first.size == total and cones.zero + cones.nonneg == data["b"].size
    p = sparse.csc_array(data.get("P", (total, total)))[order][:, order]
    a = sparse.csc_array(data["A"])[:, order]
    if quadratic:
        p, a = p.toarray(), a.toarray()
    return Compiled(p, data["c"][order], a, data["b"], cones, quadratic)
