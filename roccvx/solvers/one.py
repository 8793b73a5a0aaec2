"""Solving one problem through CVXPY, and refusing any answer that is not accurate."""

import os
import threading
import warnings
from typing import Any

import cvxpy as cp
import numpy as np

from roccvx.errors import InfeasibleError, InputError, SolverError

INFEASIBLE = "no spline on these knots meets the constraints; loosen them"

SETTINGS: dict[str, list[dict[str, Any]]] = {
    # It stalls on one logistic problem in twenty, and seldom on the same one by another path.
    # Its own tolerances, which the later attempts must still meet, are 1e-8.
    "CLARABEL": [
        {"tol_gap_abs": 1e-12, "tol_gap_rel": 1e-11, "tol_feas": 1e-11},
        {},
        {"equilibrate_enable": False},
        {"static_regularization_constant": 1e-11},
        {"max_step_fraction": 0.9},
        {"max_step_fraction": 0.7, "equilibrate_enable": False},
    ],
    # Its own tolerances break constraints by 1e-5, and its polishing prints. Its adaptive step can
    # cycle. Where only a slight penalty decides the answer it needs a slight, fixed step, and must
    # not take that for infeasibility.
    "OSQP": [
        {"eps_abs": 1e-10, "eps_rel": 1e-10, "max_iter": 200_000, "polishing": False} | steps
        for steps in (
            {},
            {"rho": 1.0, "adaptive_rho": False},
            {"rho": 1e-4, "adaptive_rho": False, "scaling": 0, "eps_prim_inf": 1e-300},
        )
    ],
    "SCS": [{"eps_abs": 1e-9, "eps_rel": 1e-9}],
    # CVXPY's own variables leave the Hessian singular, which needs proximal steps.
    "DAQP": [{"eps_prox": step, "primal_tol": 1e-10, "eta_prox": 1e-10} for step in (1e-4, 1.0)],
}
"""What each solver is tried with, in turn."""

_MOST_VIOLATION = 1e-7

_lock = threading.Lock()
"""The warning filters are shared by all threads, and OSQP solves that overlap disable Ctrl-C."""


def _unlock() -> None:
    """The thread that held the lock at a fork does not exist in the child."""
    global _lock
    _lock = threading.Lock()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_unlock)


def check_solver(solver: object) -> str:
    """The solver's name as CVXPY spells it."""
    if not isinstance(solver, str) or solver.upper() not in cp.installed_solvers():
        names = ", ".join(map(repr, cp.installed_solvers()))
        raise InputError(f"solver={solver!r} is not installed; use one of {names}")
    return solver.upper()


def solve(problem: cp.Problem, solver: str | None = None) -> None:
    """Give the problem's variables their optimal values, by default through Clarabel."""
    solver = solver or "CLARABEL"
    for settings in SETTINGS.get(solver, [{}]):
        if not (status := _attempt(problem, solver, settings)):
            return
        if status in (cp.INFEASIBLE, cp.INFEASIBLE_INACCURATE) and _infeasible(problem):
            raise InfeasibleError(INFEASIBLE)
    raise SolverError(
        f"{solver} gave no accurate fit ({status}); try another solver or fewer knots"
    )


def _infeasible(problem: cp.Problem) -> bool:
    """A second opinion, without the objective, whose scale can make a solver say so falsely."""
    status = _attempt(cp.Problem(cp.Minimize(0), problem.constraints), "CLARABEL", {})
    return status in (cp.INFEASIBLE, cp.INFEASIBLE_INACCURATE)


def _attempt(problem: cp.Problem, solver: str, settings: dict[str, Any]) -> str:
    """Why the solver's answer cannot be used, if it cannot."""
    with _lock, warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Solution may be inaccurate")
        try:
            problem.get_problem_data(solver)  # the solve reuses what this compiles
        except cp.SolverError:
            raise InputError(f"{solver=} cannot solve this kind of problem; use another") from None
        try:
            problem.solve(solver=solver, warm_start=False, **settings)
        except cp.SolverError:
            stats = problem.solver_stats
            if solver == "OSQP" and stats and stats.extra_stats.info.status == "interrupted":
                raise KeyboardInterrupt from None  # OSQP turns Ctrl-C into a status
            return str(cp.SOLVER_ERROR)
        finally:  # a user who solved it again would inherit these settings from the kept solver
            problem._solver_cache.clear()
    if problem.status != cp.OPTIMAL:
        return str(problem.status)
    violation = max((np.max(c.violation()) for c in problem.constraints), default=0.0)
    return "" if violation <= _MOST_VIOLATION else f"a constraint is broken by {violation:.1e}"
