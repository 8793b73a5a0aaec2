"""Figures of thresholds, costs, densities and candidates, against counts and closed forms."""

import numpy as np
import pytest
from numpy.testing import assert_allclose

import roccvx


@pytest.mark.parametrize(("direction", "sign"), [("higher", 1), ("lower", -1)])
def test_rates_are_the_shares_that_each_threshold_calls(direction, sign, scores, ax, drawn):
    signed = {name: sign * values for name, values in scores.items()}
    roccvx.fit_scores(**signed, direction=direction, method="empirical").plot("rates", ax=ax)
    x, sensitivity = drawn("Sensitivity")
    assert_allclose(sensitivity, (scores["positives"][:, None] >= sign * x).mean(0))
    assert_allclose(drawn("Specificity")[1], (scores["negatives"][:, None] < sign * x).mean(0))


def test_the_gain_peaks_at_the_point_inside_its_interval(curve, boot, bayes, ax, drawn):
    found = boot.operating_point(bayes)
    curve.plot("gain", points=found, ax=ax, label="fit")
    x, gain = drawn("fit")
    assert gain.max() == pytest.approx(found.point.gain, abs=1e-5)
    assert x[gain.argmax()] == pytest.approx(found.point.threshold, abs=0.01)
    assert_allclose(drawn("Bayes").ravel(), [found.point.threshold, found.point.gain])
    (span,) = ax.patches
    assert_allclose(span.get_bbox().intervalx, [found.threshold.low, found.threshold.high])


@pytest.mark.parametrize(
    ("criterion", "name"),
    [(roccvx.Maximin(), "Worst-case gain"), (roccvx.Utility(lambda f, t: t - f**2), "Utility")],
)
def test_the_gain_is_the_criterions_own(criterion, name, curve, ax, drawn):
    curve.plot("gain", criterion=criterion, ax=ax, label="fit")
    assert drawn("fit")[1].max() == pytest.approx(curve.operating_point(criterion).gain, abs=1e-3)
    assert ax.get_ylabel() == name


def test_a_winning_corner_shows_its_gain_and_an_interval_up_to_the_frame(ax, drawn):
    curve = roccvx.fit_scores(negatives=[1, 3], positives=[0, 2], method="empirical")
    found = curve.bootstrap(100, rng=0).operating_point(roccvx.Bayes(0.01))
    curve.plot("gain", points=found, ax=ax)
    assert ax.patches[0].get_bbox().x1 == pytest.approx(ax.get_xlim()[1])
    assert_allclose(drawn("Bayes, prior 0.01: call nothing positive")[1], -0.01)


def test_thresholds_follow_the_prior_below_and_the_costs_above(curve, bayes, ax, drawn):
    curve.plot("threshold", criterion=bayes, ax=ax, label="fit")
    priors, thresholds = drawn("fit")
    for prior, threshold in drawn("fit").T[40:90:10]:
        assert curve.operating_point(roccvx.Bayes(prior, bayes.gains)).threshold == threshold
    ticks = {text.get_text(): text.get_position()[0] for text in ax.get_xticklabels(minor=True)}
    dearer = curve.operating_point(roccvx.Bayes(0.2, roccvx.Gains.from_costs(fp=1, fn=10)))
    assert np.interp(ticks["10"], priors, thresholds) == pytest.approx(dearer.threshold, abs=0.01)


def test_priors_at_which_a_corner_wins_are_shown(ax, drawn):
    curve = roccvx.fit_ratings(negatives=[8, 2], positives=[2, 8], method="empirical")
    curve.plot("threshold", ax=ax)
    assert 0.16 < drawn("Call nothing positive")[0].max() <= 0.2
    assert 0.8 <= drawn("Call everything positive")[0].min() < 0.84


def test_the_cost_curve_is_the_bayes_risk_and_holds_the_point(curve, bayes, ax, drawn):
    curve.plot("cost", criterion=bayes, ax=ax, label="fit")
    for share, cost in drawn("fit").T[50:-1:100]:
        assert -curve.operating_point(roccvx.Bayes(share)).gain == pytest.approx(cost, abs=1e-5)
    at_stake = 0.2 * 3 + 0.8 * 1
    expected = [0.2 * 3 / at_stake, -curve.operating_point(bayes).gain / at_stake]
    assert_allclose(drawn("Bayes").ravel(), expected)


def test_a_density_is_drawn_over_its_own_uneven_bins(ax, drawn):
    density = roccvx.fit_density([10, 40, 40, 10], [0, 1, 2, 3, 5])
    density.plot(ax, label="fit")
    x, heights = drawn("fit")
    assert_allclose(heights, density.pdf(x), atol=5e-3)
    assert_allclose(ax.patches[0].get_data().values, [0.1, 0.4, 0.4, 0.05])


@pytest.mark.parametrize(("zeros", "scale"), [(0, "log"), (60, "symlog")])
def test_skewed_scores_get_a_log_axis_on_which_areas_are_shares(zeros, scale, scores, ax, drawn):
    skewed = {name: np.append(np.exp(2 * x), np.zeros(zeros)) for name, x in scores.items()}
    curve = roccvx.fit_scores(**skewed, method="empirical")
    curve.plot("densities", ax=ax)
    x, heights = drawn("Positives")[:, drawn("Positives")[0] > 1]
    assert ax.get_xscale() == scale
    share = np.diff(curve.densities.positives.cdf(x[[0, -1]])).item()
    area = np.trapezoid(heights, np.log10(x))
    assert area == pytest.approx(share, abs=0.005)


def test_the_selection_shows_each_candidates_knots_loss_and_weight(scores, ax, drawn):
    method = roccvx.Select([roccvx.RocSpline(degree=3, knots=k) for k in (1, 2, 4)])
    curve = roccvx.fit_scores(**scores, method=method)
    curve.plot("selection", ax=ax)
    losses, weights = np.array([(part.loss, part.weight) for part in curve.components]).T
    assert_allclose(drawn("ROC spline, degree 3"), [[1, 2, 4], losses - losses.min()])
    assert np.corrcoef(ax.collections[0].get_sizes(), weights)[0, 1] == pytest.approx(1)
