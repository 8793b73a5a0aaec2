"""Solving one problem through CVXPY, and refusing any answer that is not accurate."""

import threading
import warnings
from typing import Any

import cvxpy as cp
import numpy as np

from roccvx.arrays import Floats
from roccvx.convex.declarations import Model
from roccvx.errors import InfeasibleError, InputError, SolverError

_SETTINGS: dict[str, dict[str, Any]] = {
    # OSQP's own tolerances break constraints by 1e-5, and its polishing prints.
    "OSQP": {"eps_abs": 1e-11, "eps_rel": 1e-11, "max_iter": 400_000, "polishing": False},
    "CLARABEL": {"tol_gap_abs": 1e-12, "tol_gap_rel": 1e-10, "tol_feas": 1e-10},
    "SCS": {"eps_abs": 1e-9, "eps_rel": 1e-9},
}

_UTMOST = {"tol_gap_abs": 1e-15, "tol_gap_rel": 1e-13, "tol_feas": 1e-12}
"""Clarabel can reach these on least squares, and needs them to feel a tie-breaking penalty."""

_RETRIES: tuple[dict[str, Any], ...] = (
    {},
    {"equilibrate_enable": False},
    {"static_regularization_constant": 1e-11},
    {"max_step_fraction": 0.9},
    {"max_step_fraction": 0.7, "equilibrate_enable": False},
)
"""Clarabel stalls on one logistic problem in twenty, and seldom on the same one by another path.
Each retry must still meet its own tolerances, which are 1e-8."""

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
    names = [solver] if solver else ["OSQP"] * quadratic + ["CLARABEL"]
    attempts = [(name, _SETTINGS.get(name, {})) for name in names]
    if names[-1] == "CLARABEL":
        attempts[-1:-1] = [("CLARABEL", _UTMOST)] * quadratic
        attempts += [("CLARABEL", settings) for settings in _RETRIES]
    for name, settings in attempts:
        if not (failure := _attempt(model, name, settings)):
            return np.asarray(model.coefficients.value).ravel(order="F")
        if failure == cp.INFEASIBLE and name == names[-1]:
            break
    if failure.startswith("infeasible"):
        raise InfeasibleError("no spline on these knots meets the constraints; loosen them")
    raise SolverError(f"{name} gave no accurate fit ({failure}); try another solver or fewer knots")


def _attempt(model: Model, solver: str, settings: dict[str, Any]) -> str:
    """Why the solver's answer cannot be used, if it cannot."""
    try:
        with _ONE_AT_A_TIME, warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Solution may be inaccurate")
            model.problem.solve(solver=solver, warm_start=False, **settings)
    except cp.SolverError as error:
        stats = model.problem.solver_stats
        if "cannot solve this problem" in str(error):
            raise InputError(
                f"solver={solver!r} cannot solve this kind of problem; leave it out, for Clarabel"
            ) from None
        if solver == "OSQP" and stats and "interrupt" in stats.extra_stats.info.status:
            raise KeyboardInterrupt from None  # OSQP turns Ctrl-C into a status
        return str(error)
    if model.problem.status != cp.OPTIMAL:
        return str(model.problem.status)
    violation = max((np.max(c.violation()) for c in model.problem.constraints), default=0.0)
    return "" if violation <= _MOST_VIOLATION else f"a constraint is broken by {violation:.1e}"
