"""The round trip from a curve to its problem and back, and what the problem offers."""

import pickle

import cvxpy as cp
import numpy as np
import pytest

import roccvx
from roccvx import DensitySpline, InputError, RatioSpline, RocSpline, Select, Youden
from roccvx.solvers import one
from tests.samples import GRID, HANLEY, close, gaussian

Y, SCORES = gaussian()
X = np.linspace(-1.5, 3, 10)

METHODS = {
    "auto": "auto",
    "ratio": "ratio_spline",
    "concave ratio": RatioSpline(concave=True),
    "roc": "roc_spline",
    "roc with knots": RocSpline(knots=2),
    "concave roc": RocSpline(concave=True),
    "density": "density_spline",
    "density with knots": DensitySpline(knots=3),
    "unimodal": DensitySpline(shape="unimodal"),
    "select": Select([RocSpline(knots=1), DensitySpline(knots=2)]),
}


def solve(model, *constraints, penalty=0):
    own = model.constraints.values()
    cp.Problem(cp.Minimize(model.objective + penalty), [*own, *constraints]).solve()
    return model


@pytest.mark.parametrize("name", METHODS)
def test_the_models_solution_is_the_curve_and_a_changed_one_is_another(name):
    curve = roccvx.fit(Y, SCORES, method=METHODS[name])
    model = curve.model()
    assert model.problem.status == cp.OPTIMAL
    assert model.curve().tpr_at(GRID) == close(curve.tpr_at(GRID), 1e-9)
    assert np.array([rate.value for rate in model.rates_at(X)]) == close(
        np.array(curve.rates_at(X))
    )
    assert np.exp(model.log_ratio(X).value) == pytest.approx(curve.likelihood_ratio(X), abs=1e-9)

    model.coefficients.value = None
    assert solve(model).curve().tpr_at(GRID) == close(curve.tpr_at(GRID), 1e-5)
    assert solve(model, model.rates_at(1)[0] <= 0.1).curve().rates_at(1)[0] == close(0.1, 1e-6)
    assert curve.model().curve().rates_at(1)[0] > 0.12


@pytest.mark.parametrize("method", ["roc_spline", "density_spline", RatioSpline(concave=True)])
def test_a_component_is_the_solution_of_its_own_model(method):
    curve = roccvx.fit(Y, SCORES, method=method)
    index = int(np.argmax([part.weight for part in curve.components]))
    model = curve.model(component=index)
    one.solve(model.problem)
    assert model.coefficients.value == close(curve.components[index].coefficients, 1e-3)
    assert model.curve().auc() == close(curve.auc(), 0.03)
    with pytest.raises(InputError, match="component=999"):
        curve.model(component=999)


def test_solving_again_does_not_inherit_the_fit_s_tolerances():
    model = roccvx.fit(Y, SCORES, method=RatioSpline(concave=True)).model(component=0)
    fresh = cp.Problem(model.problem.objective, model.problem.constraints)
    for problem in model.problem, fresh:
        problem.solve(solver="CLARABEL")
    assert model.problem.solver_stats.num_iters == fresh.solver_stats.num_iters


def test_a_solved_curve_answers_everything_but_the_bootstrap():
    model = roccvx.fit(Y, SCORES).model()
    curve = pickle.loads(pickle.dumps(solve(model, model.moment(1)[0] == 0.3).curve()))
    levels = (np.arange(2000) + 0.5) / 2000
    assert curve.densities.negatives.quantile(levels).mean() == close(0.3, 1e-3)
    assert 0 < curve.operating_point(Youden()).threshold < 2
    assert curve.to_dict()["auc"] == close(curve.model().curve().auc())
    with pytest.raises(InputError, match="constraints= and penalty="):
        curve.bootstrap(10)


@pytest.mark.parametrize("direction", ["higher", "lower"])
def test_moments_are_those_of_the_density(direction):
    curve = roccvx.fit(Y, SCORES, method=DensitySpline(degree=1, knots=2), direction=direction)
    x, model = np.linspace(*curve.densities.negatives.support, 20_001), curve.model()
    for k in 0, 1, 2, 5:
        expected = [np.trapezoid(x**k * density.pdf(x), x) for density in curve.densities]
        assert model.moment(k).value == pytest.approx(expected, rel=1e-5)
    assert model.cdf(X).value[:, 1] == close(curve.densities.positives.cdf(X))


@pytest.mark.parametrize("method", ["auto", RocSpline(knots=2)])
def test_above_lifts_the_curve_to_a_point_and_leaves_it_alone_over_one(method):
    curve = roccvx.fit_ratings(**HANLEY, method=method)
    model = curve.model()
    assert solve(model, *model.above(0.1, 0.9)).curve().tpr_at(0.1) == close(0.9, 1e-5)
    assert solve(model, *model.above([0.1, 0.3], [0.6, 0.8])).curve().auc() == close(
        curve.auc(), 1e-6
    )


def test_two_sites_can_share_their_negatives():
    sites = [roccvx.fit(*gaussian(size, seed=size)) for size in (50, 450)]
    models, x = [site.model() for site in sites], [-0.5, 0.5, 1]
    shared = [models[0].rates_at(x)[0] == models[1].rates_at(x)[0]]
    own = [c for model in models for c in model.constraints.values()]
    cp.Problem(cp.Minimize(sum(model.objective for model in models)), own + shared).solve()
    small, large = (model.curve().rates_at(x)[0] for model in models)
    assert small == close(large, 1e-6)
    before = [site.rates_at(x)[0] for site in sites]
    assert small == close(np.average(before, axis=0, weights=[50, 450]), 0.003)


def test_a_dual_value_is_the_slope_of_the_objective():
    method = RocSpline(knots=2, constraints=lambda m: [m.tpr(0.5) >= 0.85, m.tpr(0.6) >= 0.1])
    model = roccvx.fit(Y, SCORES, method=method).model()
    assert list(model.constraints) == ["monotone", "ends", "user_0", "user_1"]
    price, slack = (model.constraints[name].dual_value for name in ("user_0", "user_1"))
    before = model.objective.value
    after = solve(model, model.tpr(0.5) >= 0.8505).objective.value
    assert price == pytest.approx((after - before) / 0.0005, rel=0.02)
    assert slack == close(0, 1e-6)


def test_a_density_makes_the_round_trip():
    density = roccvx.fit_density([10, 40, 40, 10], range(5))
    model = density.model()
    assert model.density().cdf(X) == close(density.cdf(X))
    assert solve(model, model.cdf(2) <= 0.4).density().cdf(2) == close(0.4, 1e-6)
    with pytest.raises(InputError, match="needs two classes"):
        model.curve()


def test_a_bound_on_the_ratio_is_exact_and_an_inexact_difference_is_refused():
    curve = roccvx.fit(Y, SCORES)
    model = curve.model()
    bounded = solve(model, model.log_ratio(X) <= np.log(3)).curve()
    assert bounded.likelihood_ratio(X).max() == close(3, 1e-6)
    with pytest.raises(InputError, match=r"linearised.*constraints="):
        solve(model, model.log_ratio(1) >= model.log_ratio(0) + 3).curve()


def test_no_curve_comes_of_a_broken_or_a_missing_solution():
    model = roccvx.fit(Y, SCORES, method=RocSpline(knots=2)).model()
    cp.Problem(cp.Minimize(model.objective), [model.tpr(0.5) >= 1.2]).solve()
    with pytest.raises(InputError, match="breaks the model's constraint"):
        model.curve()
    with pytest.raises(InputError, match="infeasible"):
        solve(model, model.tpr(0.5) >= 1.2).curve()
    with pytest.raises(InputError, match="needs a range of scores"):
        roccvx.fit_ratings(**HANLEY).model().moment(1)
