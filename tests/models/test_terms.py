"""The user's constraints, penalty and loss, on the curve that they get and on its replicates."""

from dataclasses import replace

import cvxpy as cp
import numpy as np
import pytest

import roccvx
from roccvx import DensitySpline, InfeasibleError, InputError, RatioSpline, RocSpline, Youden
from tests.samples import GRID, HANLEY, close, gaussian, quantiles

Y, SCORES = gaussian()

SPLINES = [RatioSpline(), RocSpline(), RocSpline(knots=2), DensitySpline(knots=3)]


def named(method):
    return f"{method.name} {getattr(method, 'knots', None)}"


def replicates(curve, figure, method="auto"):
    """A figure of the curves in a bootstrap."""
    return curve.bootstrap(12, rng=0, method=method)._replicates.map(lambda b: figure(b.path))


def test_a_bound_on_the_ratio_holds_on_the_curve_and_the_note_tells_its_cost():
    x = np.linspace(-2, 3, 51)
    method = RatioSpline(constraints=lambda m: [m.log_ratio(x) <= np.log(2)])
    data = {"negatives": quantiles(300), "positives": 1.2 + 1.3 * quantiles(300)}
    curve = roccvx.fit_scores(**data, method=method)
    assert curve.likelihood_ratio(x).max() == close(2, 1e-6)
    position = curve._cells.scale.centre(x)
    assert replicates(curve, lambda path: path.slopes(position)).max() == close(2, 1e-6)
    assert "contradicts the data" in curve.notes[-1]


@pytest.mark.parametrize("scores", [SCORES, SCORES.round()], ids=["distinct", "tied"])
@pytest.mark.parametrize("method", SPLINES, ids=named)
def test_constraints_hold_on_the_curve_and_in_every_replicate(method, scores):
    def constraints(m):
        return [m.log_ratio(1) >= m.log_ratio(0) + 2, m.rates_at(1.5)[0] <= 0.03]

    curve = roccvx.fit(Y, scores, method=replace(method, constraints=constraints))
    assert np.diff(np.log(curve.likelihood_ratio([0, 1]))) >= 2 - 1e-6
    assert curve.rates_at(1.5)[0] <= 0.03 + 1e-6
    assert curve.model().curve().tpr_at(GRID) == close(curve.tpr_at(GRID))
    scale = curve._cells.scale
    pair, cut = scale.centre(np.array([0.0, 1.0])), scale.locate(np.array([1.5]))
    for scheme in "auto", "percentile":
        found = replicates(
            curve, lambda p: np.hstack([np.diff(np.log(p.slopes(pair))), p.rates(cut)[0]]), scheme
        )
        assert found[:, 0].min() == close(2, 1e-6)
        assert found[:, 1].max() == close(0.03, 1e-6)


def test_a_point_inside_a_block_of_ties_is_reached_by_its_chord():
    method = RocSpline(constraints=lambda m: m.above(0.1, 0.8))
    assert roccvx.fit(Y, SCORES.round(), method=method).tpr_at(0.1) == close(0.8, 1e-6)


@pytest.mark.parametrize("method", SPLINES, ids=named)
def test_no_constraints_change_nothing(method):
    """Given knots are refitted only under constraints, unless the plain bootstrap is asked for."""
    scheme = "percentile" if getattr(method, "knots", None) else "auto"
    free, empty, slack = (
        roccvx.fit(Y, SCORES, method=replace(method, constraints=given))
        .bootstrap(30, rng=0, method=scheme)
        .operating_point(Youden())
        .threshold
        for given in (None, lambda m: [], lambda m: [m.tpr(0.5) >= 0.1])
    )
    assert (empty.estimate, empty.low, empty.high) == (free.estimate, free.low, free.high)
    assert (slack.estimate, slack.low, slack.high) == close(
        (free.estimate, free.low, free.high), 1e-6
    )


@pytest.mark.parametrize("spline", [RatioSpline, RocSpline])
def test_a_constrained_curve_stays_concave(spline):
    method = spline(concave=True, constraints=lambda m: [m.rates_at(1)[1] >= 0.85])
    curve = roccvx.fit(Y, SCORES, method=method)
    assert curve.rates_at(1)[1] == close(0.85, 1e-6)
    assert np.diff(curve.tpr_at(GRID), 2).max() < 1e-6
    assert np.diff(replicates(curve, lambda path: path.tpr_at(GRID)), 2).max() < 1e-6


@pytest.mark.parametrize("method", [RatioSpline(), DensitySpline(knots=3)], ids=named)
def test_a_penalty_draws_the_curve_and_its_replicates_as_it_does_the_open_problem(method):
    def penalty(m):
        return 1e4 * cp.square(m.rates_at(1)[0] - 0.3)

    model = roccvx.fit(Y, SCORES, method=method).model()
    cp.Problem(cp.Minimize(model.objective + penalty(model)), model.problem.constraints).solve()
    curve = roccvx.fit(Y, SCORES, method=replace(method, penalty=penalty))
    assert curve.rates_at(1)[0] == close(model.curve().rates_at(1)[0], 0.003)
    cut = curve._cells.scale.locate(np.array([1.0]))
    assert replicates(curve, lambda path: path.rates(cut)[0]) == close(np.full((12, 1), 0.29), 0.02)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (
            {"constraints": lambda m: [cp.square(m.tpr(0.5)) >= 0.5]},
            r"^constraints\[0\] is not convex",
        ),
        ({"constraints": lambda m: [True]}, "gave True"),
        ({"constraints": lambda m: [m.loss <= 1]}, "cannot use model.loss"),
        ({"penalty": lambda m: -cp.square(m.tpr(0.5))}, "^penalty is not convex"),
        ({"penalty": lambda m: 3.0}, "^penalty does not depend"),
        ({"penalty": 3.0}, "penalty=3.0 is not a function"),
        ({"loss": cp.sqrt}, "^loss is not convex"),
    ],
)
def test_terms_that_cannot_be_used_get_a_short_message(options, message):
    with pytest.raises(InputError, match=message) as raised:
        roccvx.fit_ratings(**HANLEY, method=RocSpline(knots=1, **options))
    assert len(str(raised.value)) < 160


def test_constraints_that_no_correction_meets():
    with pytest.raises(InfeasibleError, match="loosen"):
        roccvx.fit(Y, SCORES, method=RatioSpline(constraints=lambda m: [m.moment(1) >= 99]))


@pytest.mark.parametrize("loss", [cp.norm1, cp.huber, cp.sum_squares])
@pytest.mark.parametrize(("spline", "knots"), [(RocSpline, 3), (DensitySpline, 6)])
def test_losses_agree_on_clean_scores(spline, knots, loss):
    method = spline(knots=knots, loss=loss)
    even = roccvx.fit_scores(negatives=quantiles(50), positives=quantiles(50) + 1, method=method)
    assert even.auc() == close(0.76, 0.02)
    for seed in range(3):
        y, scores = gaussian(200, 1, seed)
        assert roccvx.fit(y, scores, method=method).auc() == close(roccvx.auc(y, scores), 0.02)


def test_a_robust_loss_resists_a_wild_point():
    x = np.linspace(0.05, 0.95, 19)
    fpr, tpr = x**2, 2 * x - x**2
    fpr[9], tpr[9] = 0.5, 0.5

    def error(loss):
        curve = roccvx.fit_points(fpr=fpr, tpr=tpr, method=RocSpline(knots=0, loss=loss))
        return abs(curve.tpr_at(0.25) - 0.75)

    assert error(cp.norm1) < 1e-5 < error(lambda r: cp.sum(cp.huber(r, 0.01))) < 0.005 < error(None)
    assert error(cp.sum_squares) == close(error(None), 1e-6)


def test_a_robust_loss_resists_a_wild_bin():
    counts, edges = np.histogram(quantiles(3000), np.linspace(-3, 3, 25))
    wild = counts + 400 * (np.arange(24) == 18)

    def bump(loss):
        """The fitted height at the wild bin over that at its mirror image."""
        density = roccvx.fit_density(wild, edges, method=DensitySpline(knots=6, loss=loss))
        return density.pdf(1.625) / density.pdf(-1.625)

    assert bump(None) > 1.4
    assert (bump(cp.norm1), bump(cp.huber)) == close((1, 1), 0.15)
