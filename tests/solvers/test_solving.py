"""The compiled route against `Problem.solve`, and both against the optimality conditions."""

import multiprocessing
import threading

import cvxpy as cp
import daqp
import numpy as np
import osqp
import pytest
from scipy.optimize import nnls

import roccvx
from roccvx import InputError, RocSpline, SolverError
from roccvx.solvers import one, reweighting
from roccvx.solvers.many import Affine, Compiled, compile_problem
from tests.samples import binormal_histograms, close, gaussian

SIZE = 6

TERMS = {
    "free": lambda x, y: (0, []),
    "simplex": lambda x, y: (0, [x >= 0, cp.sum(x) == 1]),
    "inputs": lambda x, y: (cp.sum_squares(y) + y[0], [x >= 0, y[0] == 1, y[1] <= 0]),
    "norm1": lambda x, y: (cp.norm1(y), [cp.norm1(x) <= 0.2]),
    "cone": lambda x, y: (0, [cp.norm2(y) <= 0.1]),
}


def quadratics(count=3):
    rng = np.random.default_rng(0)
    roots = rng.normal(size=(count, 10, SIZE))
    return roots.mT @ roots, 3 * rng.normal(size=(count, SIZE))


def compiled(name):
    x, y = cp.Variable(SIZE), cp.Variable(2)
    objective, constraints = TERMS[name](x, y)
    inputs = [] if name in ("free", "simplex") else [y]
    return compile_problem(cp.Problem(cp.Minimize(objective), constraints), x, inputs)


@pytest.mark.parametrize("name", TERMS)
def test_the_compiled_route_agrees_with_cvxpy(name):
    rng, (hessians, gradients) = np.random.default_rng(1), quadratics()
    inputs = Affine(rng.normal(size=(3, 2)), rng.normal(size=(3, 2, SIZE)))
    given = None if name in ("free", "simplex") else inputs
    found = compiled(name).minimise(hessians, gradients, given)
    for answer, h, g, offset, jacobian in zip(found, hessians, gradients, *inputs, strict=True):
        x = cp.Variable(SIZE)
        objective, constraints = TERMS[name](x, offset + jacobian @ x)
        one.solve(cp.Problem(cp.Minimize(objective + cp.quad_form(x, h) / 2 + g @ x), constraints))
        assert answer == close(x.value, 1e-5)


def test_active_sets_meet_the_kkt_conditions():
    hessians, gradients = quadratics()
    found = compiled("simplex").minimise(hessians, gradients)
    for x, h, g in zip(found, hessians, gradients, strict=True):
        assert (x.min(), x.sum()) == close((0, 1), 1e-12)
        normals = np.vstack([-np.eye(SIZE)[x < 1e-10], np.ones(SIZE), -np.ones(SIZE)])
        assert nnls(normals.T, -h @ x - g)[1] < 1e-9


def test_the_layout_of_get_problem_data():
    """It is undocumented, and the compiled route reads it."""
    x = cp.Variable(2)
    objective = cp.quad_form(x, np.diag([1.0, 2.0])) + np.array([3, 4]) @ x
    form = compile_problem(cp.Problem(cp.Minimize(objective), [x[1] >= 7, x @ [1, 5] == 6]), x)
    assert (form.P.tolist(), form.q.tolist()) == ([[2, 0], [0, 4]], [3, 4])
    assert (form.A.tolist(), form.b.tolist()) == ([[1, 5], [0, -1]], [6, -7])
    assert (form.cones.zero, form.quadratic) == (1, True)


@pytest.mark.parametrize("wrong", [0.1, np.nan])
def test_a_wrong_answer_from_daqp_is_caught_and_solved_again(monkeypatch, wrong):
    form = compiled("simplex")
    right = form.minimise(*quadratics())
    answer = np.full(SIZE, wrong), 0.0, 1, {"lam": np.zeros(SIZE + 1)}
    monkeypatch.setattr(daqp, "solve", lambda *args, **options: answer)
    assert form.minimise(*quadratics()) == close(right, 1e-7)


def test_a_huge_sample_needs_no_second_solver(monkeypatch):
    monkeypatch.setattr(Compiled, "_by_clarabel", lambda *args: pytest.fail("not verified"))
    curve = roccvx.fit_histograms(**binormal_histograms(cases=10**8), method="roc_spline")
    assert curve.auc() == close(0.92135, 1e-4)


@pytest.mark.parametrize(
    ("loss", "smooth"),
    [
        (lambda r: cp.sum(cp.huber(r, 0.01)), True),
        (cp.sum_squares, True),
        (cp.norm1, False),
        (cp.norm2, False),
        (lambda r: cp.sum_squares(cp.diff(r)), False),
        (lambda r: np.arange(1, 9) @ cp.square(r), False),
        (cp.norm_inf, False),
    ],
)
def test_only_a_smooth_sum_is_reweighted(loss, smooth):
    assert reweighting.is_smooth_sum(loss, 8) == smooth


def test_reweighting_gives_the_replicates_that_a_conic_solver_does(monkeypatch):
    def areas():
        curve = roccvx.fit(*gaussian(), method=RocSpline(knots=3, loss=cp.huber))
        return curve.bootstrap(20, rng=0).auc()

    reweighted = areas()
    monkeypatch.setattr(reweighting, "is_smooth_sum", lambda *args: False)
    conic = areas()
    assert (reweighted.low, reweighted.high) == close((conic.low, conic.high), 3e-4)


@pytest.mark.parametrize("loss", [None, cp.huber])
@pytest.mark.parametrize("solver", ["DAQP", "OSQP", "SCS"])
def test_any_solver_gives_the_same_curve(solver, loss):
    given, default = (
        roccvx.fit(*gaussian(), method=RocSpline(knots=3, loss=loss, solver=name)).auc()
        for name in (solver, None)
    )
    assert given == close(default, 1e-7)


def test_a_solver_that_has_no_cones_says_so():
    def cone(m):
        return [cp.norm2(cp.hstack(m.rates_at(1))) <= 0.5]

    with pytest.raises(InputError, match="solver='OSQP' cannot solve this kind"):
        roccvx.fit(*gaussian(), method=RocSpline(knots=3, constraints=cone, solver="OSQP"))


def test_an_inaccurate_solve_is_never_returned(monkeypatch):
    monkeypatch.setitem(one.SETTINGS, "OSQP", [{"max_iter": 3, "polishing": False}])
    with pytest.raises(SolverError, match="OSQP gave no accurate fit"):
        roccvx.fit(*gaussian(), method=RocSpline(knots=3, solver="OSQP"))


def test_an_answer_that_breaks_a_constraint_is_refused(monkeypatch):
    loose = {"eps_abs": 0.05, "eps_rel": 0.05, "polishing": False, "check_termination": 1}
    monkeypatch.setitem(one.SETTINGS, "OSQP", [loose])
    with pytest.raises(SolverError, match="a constraint is broken"):
        roccvx.fit(*gaussian(shift=4), method=RocSpline(knots=8, solver="OSQP"))


def test_ctrl_c_is_passed_on_though_osqp_reports_it_as_a_status(monkeypatch):
    solve = osqp.OSQP.solve

    def interrupted(self, *args, **options):
        result = solve(self, *args, **options)
        result.info.status, result.info.status_val = "interrupted", osqp.SolverStatus.OSQP_SIGINT
        return result

    monkeypatch.setattr(osqp.OSQP, "solve", interrupted)
    with pytest.raises(KeyboardInterrupt):
        roccvx.fit(*gaussian(), method=RocSpline(knots=1, solver="OSQP"))


@pytest.mark.skipif("fork" not in multiprocessing.get_all_start_methods(), reason="no fork")
@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_a_fork_during_a_solve_does_not_hang(monkeypatch):
    def fit():
        roccvx.fit(*gaussian(), method=RocSpline(knots=1, solver="CLARABEL"))

    solving, forked, solve = threading.Event(), threading.Event(), cp.Problem.solve

    def slow(*args, **options):
        if not solving.is_set():
            solving.set()
            forked.wait(60)
        return solve(*args, **options)

    monkeypatch.setattr(cp.Problem, "solve", slow)
    thread = threading.Thread(target=fit)
    child = multiprocessing.get_context("fork").Process(target=fit)
    thread.start()
    solving.wait(60)
    child.start()
    forked.set()
    thread.join()
    child.join(60)
    child.kill()
    assert child.exitcode == 0
