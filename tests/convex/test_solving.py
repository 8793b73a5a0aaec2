"""The compiled route against `Problem.solve`, and both against the optimality conditions."""

import cvxpy as cp
import daqp
import numpy as np
import osqp
import pytest
from scipy.optimize import nnls

import roccvx
from roccvx import DensitySpline, RatioSpline, RocSpline, SolverError
from roccvx.convex import one
from roccvx.convex.declarations import LogRatio, RisingSplines
from roccvx.convex.many import compile_declaration
from roccvx.convex.program import Program
from roccvx.paths.basis import RisingBasis
from tests.samples import binormal_histograms, close, gaussian

BENDS = tuple(map(tuple, RisingBasis(np.array([0.3, 0.6]), 3).bends))


def capped(model):
    return [model.coefficients[0] <= 0.1, cp.sum(model.coefficients[1:3]) == 0.5]


PROGRAMS = {
    "one class": Program(RisingSplines(10, 1), lambda c: {}),
    "two classes": Program(RisingSplines(5, 2, False, BENDS), lambda c: {}),
    "concave": Program(RisingSplines(5, 2, True, BENDS), lambda c: {}),
    "constrained": Program(RisingSplines(5, 2), lambda c: {}, capped),
    "ratio": Program(LogRatio(10), lambda c: {}),
    "rising ratio": Program(LogRatio(10, True), lambda c: {}),
}


def quadratics(count=4):
    rng = np.random.default_rng(0)
    roots = rng.normal(size=(count, 14, 10))
    return roots.mT @ roots, 3 * rng.normal(size=(count, 10)), rng.uniform(0.1, 2, count)


@pytest.mark.parametrize("name", PROGRAMS)
def test_the_compiled_route_agrees_with_cvxpy_and_meets_the_kkt_conditions(name):
    program, (hessians, gradients, smoothings) = PROGRAMS[name], quadratics()
    compiled = program.compiled
    found, verified = compiled.minimise(hessians + program.penalty(smoothings), gradients)
    assert verified.all()
    for x, h, g, smoothing in zip(found, hessians, gradients, smoothings, strict=True):

        def misfit(c, h=h, g=g):
            return cp.quad_form(cp.vec(c, order="F"), h) / 2 + g @ cp.vec(c, order="F")

        model = program.solved(misfit, smoothing, quadratic=True)
        assert x == close(model.coefficients.value.ravel(order="F"), 1e-7)

        slack, equal = compiled.limits - compiled.rows @ x, compiled.equalities
        assert slack.min(initial=0) > -1e-12
        assert abs(slack[:equal]).max(initial=0) < 1e-12
        normals = np.vstack([compiled.rows[slack < 1e-10], -compiled.rows[:equal], np.zeros(10)])
        downhill = -(h + program.penalty(smoothing[None])[0]) @ x - g
        assert nnls(normals.T, downhill)[1] < 1e-9


def test_the_keys_of_get_problem_data():
    """They are undocumented, and the compiled route reads them."""
    x = cp.Variable(2)
    objective = cp.quad_form(x, np.diag([1.0, 2.0])) + np.array([3, 4]) @ x
    problem = cp.Problem(cp.Minimize(objective), [x[0] + 5 * x[1] == 6, x[1] >= 7])
    data = problem.get_problem_data(cp.OSQP)[0]
    matrices = {key: data[key].toarray().tolist() for key in "PAF"}
    assert matrices == {"P": [[2, 0], [0, 4]], "A": [[1, 5]], "F": [[0, -1]]}
    assert {key: data[key].tolist() for key in "qbG"} == {"q": [3, 4], "b": [6], "G": [-7]}


@pytest.mark.parametrize("atom", [cp.norm2, cp.norm1])
def test_constraints_that_are_not_plainly_linear_take_the_slower_route(atom):
    program = Program(LogRatio(10), lambda c: {}, lambda m: [atom(m.coefficients) <= 0.2])
    assert compile_declaration(program.model) is None
    assert [atom(x).value for x in program.minimise(*quadratics(2))] == close([0.2, 0.2], 1e-6)


@pytest.mark.parametrize("wrong", [0.1, np.nan])
def test_a_wrong_answer_from_daqp_is_caught_and_solved_again(monkeypatch, wrong):
    program = PROGRAMS["one class"]
    right = program.minimise(*quadratics(2))
    answer = np.full(10, wrong), 0.0, 1, {"lam": np.zeros(11)}
    monkeypatch.setattr(daqp, "solve", lambda *args, **options: answer)
    assert program.minimise(*quadratics(2)) == close(right, 1e-7)


def test_a_huge_sample_needs_no_second_solver(monkeypatch):
    monkeypatch.setattr(one, "solve", lambda *args, **options: pytest.fail("not verified"))
    curve = roccvx.fit_histograms(**binormal_histograms(cases=10**8), method="roc_spline")
    assert curve.auc() == close(0.92135, 1e-4)


@pytest.mark.parametrize(
    "method", [RocSpline(), RocSpline(concave=True), DensitySpline(), RatioSpline(concave=True)]
)
def test_a_selected_component_is_the_solution_of_its_model(method):
    curve = roccvx.fit(*gaussian(), method=method)
    weightiest, model = max(curve.components, key=lambda part: part.weight), curve.model()
    assert model.problem.status == cp.OPTIMAL
    assert model.coefficients.value == close(weightiest.coefficients, 1e-4)
    assert curve.model().problem is not model.problem


def test_duals_price_the_constraints():
    def optimum(floor):
        method = RocSpline(knots=2, constraints=lambda m: [m.tpr(0.5) >= floor])
        return roccvx.fit(*gaussian(), method=method).model()

    model = optimum(0.85)
    assert list(model.constraints) == ["monotone", "ends", "user_0"]
    assert model.constraints["user_0"].dual_value > 0
    monotone = model.constraints["monotone"].dual_value
    assert monotone.min() > -1e-8
    assert monotone * model.coefficients.value == close(0 * monotone, 1e-8)
    assert optimum(0.5).constraints["user_0"].dual_value == close(0, 1e-8)


def test_an_inaccurate_solve_is_never_returned(monkeypatch):
    monkeypatch.setitem(one._SETTINGS, "OSQP", [{"max_iter": 3, "polishing": False}])
    y, scores = gaussian()
    with pytest.raises(SolverError, match="OSQP gave no accurate fit"):
        roccvx.fit(y, scores, method=RocSpline(knots=3, solver="OSQP"))
    rescued, asked = (RocSpline(knots=3, solver=name) for name in (None, "CLARABEL"))
    assert roccvx.fit(y, scores, method=rescued).auc() == roccvx.fit(y, scores, method=asked).auc()


def test_an_answer_that_breaks_a_constraint_is_refused(monkeypatch):
    loose = {"eps_abs": 0.05, "eps_rel": 0.05, "polishing": False, "check_termination": 1}
    monkeypatch.setitem(one._SETTINGS, "OSQP", [loose])
    with pytest.raises(SolverError, match="a constraint is broken"):
        roccvx.fit(*gaussian(shift=4), method=RocSpline(knots=8, solver="OSQP"))


def test_clarabel_solves_every_candidate_of_the_ratio_spline():
    y, scores = gaussian(20, shift=1)
    newton, conic = (
        roccvx.fit(y, scores, method=RatioSpline(solver=s)) for s in (None, "CLARABEL")
    )
    assert conic.auc() == close(newton.auc(), 1e-5)


def test_ctrl_c_is_passed_on_though_osqp_reports_it_as_a_status(monkeypatch):
    solve = osqp.OSQP.solve

    def interrupted(self, *args, **options):
        result = solve(self, *args, **options)
        result.info.status, result.info.status_val = "interrupted", osqp.SolverStatus.OSQP_SIGINT
        return result

    monkeypatch.setattr(osqp.OSQP, "solve", interrupted)
    with pytest.raises(KeyboardInterrupt):
        roccvx.fit(*gaussian(), method=RocSpline(knots=1))
