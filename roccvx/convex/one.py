"""Solving one problem through CVXPY, and refusing any answer that is not accurate."""

import threading
import warnings
from typing import Any

import cvxpy as cp
import numpy as np

from roccvx.arrays import Floats
from roccvx.convex.declarations import Model
from roccvx.errors import InfeasibleError, InputError, SolverError

# OSQP's own tolerances break constraints by 1e-5, and its polishing prints.
_OSQP = {"eps_abs": 1e-11, "eps_rel": 1e-11, "max_iter": 200_000, "polishing": False}

_STEADY = {"adaptive_rho": False, "sigma": 1e-10, "scaling": 0, "eps_prim_inf": 1e-300}
"""Where only a slight penalty decides the answer, OSQP needs a step as slight, and fixed. It would
then mistake slow progress for infeasibility."""

_UTMOST = {"tol_gap_abs": 1e-15, "tol_gap_rel": 1e-13, "tol_feas": 1e-12}
"""Clarabel can reach these on least squares, and needs them to feel such a penalty."""

_SETTINGS: dict[str, list[dict[str, Any]]] = {
    "OSQP": [_OSQP, *(_OSQP | _STEADY | {"rho": rho} for rho in (1e-6, 1e-5))],
    # It stalls on one logistic problem in twenty, and seldom on the same one by another path.
    # Its own tolerances, which the later attempts must still meet, are 1e-8.
    "CLARABEL": [
        {"tol_gap_abs": 1e-12, "tol_gap_rel": 1e-10, "tol_feas": 1e-10},
        {},
        {"equilibrate_enable": False},
        {"static_regularization_constant": 1e-11},
        {"max_step_fraction": 0.9},
        {"max_step_fraction": 0.7, "equilibrate_enable": False},
    ],
    "SCS": [{"eps_abs": 1e-9, "eps_rel": 1e-9}],
}
"""What each solver is tried with, in turn."""

_MOST_VIOLATION = 1e-7

_ONE_AT_A_TIME = threading.Lock()
"""The warning filters are shared by all threads, and OSQP solves that overlap disable Ctrl-C."""


def check_solver(solver: object) -> str | None:
    """The solver's name as CVXPY spells it."""
    if solver is None:
        return None
    if not isinstance(solver, str) or solver.upper() not in cp.installed_solvers():
        names = ", ".join(map(repr, cp.installed_solvers()))
        raise InputError(f"solver={solver!r} is not installed; use one of {names}")
    return solver.upper()


def solve(model: Model, solver: str | None, *, quadratic: bool) -> Floats:
    """The optimal coefficients, by OSQP if `quadratic`, and by Clarabel if not or if that fails."""
    for name in [solver] if solver else ["OSQP"] * quadratic + ["CLARABEL"]:
        for settings in [_UTMOST] * (quadratic and name == "CLARABEL") + _SETTINGS.get(name, [{}]):
            if not (failure := _attempt(model.problem, name, settings)):
                return np.asarray(model.coefficients.value).ravel(order="F")
            if failure.startswith(cp.INFEASIBLE) and _infeasible(model.problem.constraints):
                raise InfeasibleError("no spline on these knots meets the constraints; loosen them")
    raise SolverError(f"{name} gave no accurate fit ({failure}); try another solver or fewer knots")


def _infeasible(constraints: list[Any]) -> bool:
    """A second opinion, without the objective, whose scale can make a solver say so falsely."""
    failure = _attempt(cp.Problem(cp.Minimize(0), constraints), "CLARABEL", {})
    return failure.startswith(cp.INFEASIBLE)


def _attempt(problem: Any, solver: str, settings: dict[str, Any]) -> str:
    """Why the solver's answer cannot be used, if it cannot."""
    try:
        with _ONE_AT_A_TIME, warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Solution may be inaccurate")
            problem.solve(solver=solver, warm_start=False, **settings)
    except cp.SolverError as error:
        stats = problem.solver_stats
        if "cannot solve this problem" in str(error):
            raise InputError(f"{solver=} cannot solve this kind of problem; use another") from None
        if solver == "OSQP" and stats and "interrupt" in stats.extra_stats.info.status:
            raise KeyboardInterrupt from None  # OSQP turns Ctrl-C into a status
        return str(error)
    if problem.status != cp.OPTIMAL:
        return str(problem.status)
    violation = max((np.max(c.violation()) for c in problem.constraints), default=0.0)
    return "" if violation <= _MOST_VIOLATION else f"a constraint is broken by {violation:.1e}"
