"""The ROC spline's options: degree, knots, shape, weighting, loss, constraints and solver."""

import cvxpy as cp
import numpy as np
import pytest

import roccvx
from roccvx import InfeasibleError, RocSpline, Select
from tests.samples import GRID, HANLEY, assert_is_a_roc_curve, close, gaussian, quantiles

Y, SCORES = gaussian()


@pytest.mark.parametrize("weighting", ["efficient", "equal"])
@pytest.mark.parametrize("degree", range(1, 6))
def test_every_degree_is_monotone_and_through_both_corners(degree, weighting):
    method = RocSpline(degree=degree, knots=[0.7, 0.5, 0.3], weighting=weighting)
    curve = roccvx.fit(Y, SCORES, method=method)
    assert_is_a_roc_curve(curve)
    assert curve.auc() == close(roccvx.auc(Y, SCORES), 0.04)
    (part,) = curve.components
    assert (part.degree, part.knots.tolist(), part.weight) == (degree, [0.3, 0.5, 0.7], 1)
    assert part.coefficients.shape == (degree + 3, 2)
    assert part.coefficients.min() > -1e-12
    assert part.coefficients.sum(0) == close([1, 1], 1e-12)


@pytest.mark.parametrize("weighting", ["efficient", "equal"])
def test_the_constraint_and_no_clipping_keeps_the_rates_monotone(weighting):
    """The model's expressions are never clipped. Without the constraint these rates turn back."""
    method = RocSpline(knots=5, weighting=weighting)
    model = roccvx.fit(*gaussian(shift=4), method=method).model()

    def greatest_rise():
        return np.diff([model.fpr(GRID).value, model.tpr(GRID).value]).max()

    assert greatest_rise() < 1e-12
    cp.Problem(cp.Minimize(model.objective), [model.constraints["ends"]]).solve()
    assert greatest_rise() > 1e-6


def test_a_polynomial_through_its_own_points_is_recovered_and_starts_vertically():
    x = np.linspace(0.05, 0.95, 12)
    curve = roccvx.fit_points(fpr=x**2, tpr=2 * x - x**2, method=RocSpline(degree=2, knots=0))
    assert curve.tpr_at(GRID) == close(2 * np.sqrt(GRID) - GRID, 1e-5)
    assert curve.slope_at(0) > 1e5
    assert curve.slope_at(0.25) == close(1, 1e-5)


def test_equal_weighting_is_plain_least_squares_on_the_points():
    curve = roccvx.fit_ratings(**HANLEY, method=RocSpline(degree=2, knots=0, weighting="equal"))
    observed = np.array(roccvx.fit_ratings(**HANLEY, method="empirical").rates_at(range(6)))
    u = 1 - observed.mean(0)
    bump = u * (1 - u)
    heights = ((observed - (1 - u)) @ bump / (bump @ bump)).clip(-1, 1)
    assert np.array(curve.rates_at(range(6))) == close(1 - u + np.outer(heights, bump), 1e-6)


def test_the_curve_is_differentiable():
    curve = roccvx.fit(Y, SCORES, method=RocSpline(knots=4))
    fpr = np.linspace(0.01, 0.99, 99)
    differences = (curve.tpr_at(fpr + 1e-7) - curve.tpr_at(fpr - 1e-7)) / 2e-7
    assert curve.slope_at(fpr) == pytest.approx(differences, rel=1e-4, abs=1e-7)


@pytest.mark.parametrize("knots", [None, 6])
def test_the_concave_shape_removes_a_hook(knots):
    data = {"negatives": quantiles(300), "positives": 1 + 3 * quantiles(300)}
    free, concave = (
        roccvx.fit_scores(**data, method=RocSpline(knots=knots, concave=shape)).tpr_at(GRID)
        for shape in (False, True)
    )
    assert np.diff(free, 2).max() > 1e-4
    assert np.diff(concave, 2).max() < 1e-9


@pytest.mark.parametrize("solver", ["OSQP", "clarabel", "SCS"])
def test_the_answer_does_not_depend_on_the_solver_where_the_data_leaves_it_open(solver):
    table = {"negatives": [174, 12, 10, 3, 1, 0], "positives": [3, 4, 1, 0, 11, 181]}
    given, default = (
        roccvx.fit_ratings(**table, method=RocSpline(knots=4, solver=s)) for s in (solver, None)
    )
    assert given.auc() == close(default.auc(), 1e-5)
    assert given.model().problem.solver_stats.solver_name == solver.upper()


@pytest.mark.parametrize(
    "options",
    [{"loss": cp.norm1}, {"solver": "CLARABEL"}, {"concave": True, "weighting": "equal"}],
    ids=str,
)
def test_options_hold_under_selection(options):
    curve = roccvx.fit_ratings(**HANLEY, method=RocSpline(**options))
    assert_is_a_roc_curve(curve)
    assert curve.auc() == close(0.9, 0.05)


def test_chosen_knots_smooth_the_pooled_scores_too():
    """The observed u would put the median of a sample exactly halfway along the curve."""
    errors = []
    for seed in range(12):
        y, scores = gaussian(40, seed=seed)
        point = roccvx.fit(y, scores, method="roc_spline").operating_point(roccvx.EqualError())
        errors.append([point.threshold - 0.75, np.median(scores) - 0.75])
    smoothed, observed = np.square(errors).mean(0)
    assert smoothed < 0.9 * observed


def test_an_atom_keeps_its_mass():
    z = quantiles(5000)
    curve = roccvx.fit_scores(negatives=z.clip(0), positives=(z + 1).clip(0), method="roc_spline")
    assert curve.rates_at(0.01) == close((0.496, 0.839), 0.01)


def test_a_conic_constraint_holds_under_selection():
    def near(m):
        return cp.norm2(cp.hstack([m.fpr(0.5) - 0.1, m.tpr(0.5) - 0.9])) <= 0.01

    method = Select([RocSpline(knots=k, constraints=near) for k in (1, 2)], folds=2)
    model = roccvx.fit(Y, SCORES, method=method).model(component=1)
    assert np.hypot(model.fpr(0.5).value - 0.1, model.tpr(0.5).value - 0.9) == close(0.01, 1e-6)


@pytest.mark.parametrize("knots", [None, 2])
def test_constraints_that_no_curve_meets(knots):
    method = RocSpline(knots=knots, constraints=lambda m: [m.tpr(0.6) >= m.tpr(0.4) + 0.1])
    with pytest.raises(InfeasibleError, match="constraints; loosen"):
        roccvx.fit_ratings(**HANLEY, method=method)


@pytest.mark.parametrize("method", ["auto", "roc_spline", "ratio_spline"])
@pytest.mark.parametrize("counts", [[9000, 900, 100], [9800, 200], [9000, 700, 200, 70, 30]])
def test_a_large_coarse_table_is_reproduced(method, counts):
    table = {"negatives": counts, "positives": counts[::-1]}
    fitted, observed = (
        np.array(roccvx.fit_ratings(**table, method=m).rates_at(range(len(counts))))
        for m in (method, "empirical")
    )
    assert fitted == close(observed, 0.003)
