"""One scheme answers every question alike, and the plain bootstrap can be asked for by name."""

import numpy as np
import pytest
from scipy.stats import beta, expon

import roccvx
from roccvx import Bayes, DensitySpline, InputError, RatioSpline, RocSpline, Target, Utility, Youden
from tests.samples import CRITERIA, SPLINES, close, gaussian

Y, SCORES = gaussian()


def ends(interval):
    return interval.low, interval.high


@pytest.mark.parametrize("method", SPLINES)
def test_one_question_has_one_answer(method):
    boot = roccvx.fit(Y, SCORES, method=method).bootstrap(400, rng=0)
    bayes = boot.operating_point(Bayes(0.2))
    utility = boot.operating_point(Utility(lambda fpr, tpr: 0.2 * tpr - 0.8 * fpr))
    for name in "threshold", "fpr", "tpr":
        assert ends(getattr(utility, name)) == close(ends(getattr(bayes, name)), 1e-5)


def test_the_ends_are_the_replicates_own_percentiles():
    found = roccvx.fit(Y, SCORES).bootstrap(199, rng=0).operating_point(Youden(), 0.9)
    for rates, interval in zip(found.replicates, (found.fpr, found.tpr), strict=True):
        assert ends(interval) == tuple(np.sort(rates)[[9, -10]])
    low, high = np.sort(found.thresholds)[[9, -10]]
    assert ends(found.threshold) == (SCORES[low > SCORES].max(), SCORES[high <= SCORES].min())


@pytest.mark.parametrize("method", SPLINES)
def test_the_replicates_themselves_lie_on_both_sides_of_the_estimate(method):
    """An interval is widened to hold its estimate, so its ends could not show this."""
    boot = roccvx.fit(Y, SCORES, method=method).bootstrap(200, rng=0)
    for found in map(boot.operating_point, CRITERIA):
        assert 0.1 < np.mean(found.thresholds < found.point.threshold) < 0.9


@pytest.mark.parametrize("method", [*SPLINES, "empirical"])
def test_past_the_last_negative_an_interval_is_open_and_both_routes_agree(method):
    boot = roccvx.fit(Y, SCORES, method=method).bootstrap(400, rng=0)
    point, rate = boot.operating_point(Target(max_fpr=1e-3)), boot.tpr_at(1e-3)
    assert point.threshold.high == np.inf
    assert ends(point.tpr) == close(ends(rate), 0.02)
    assert rate.low == close(0, 1e-6)


def test_the_equal_error_rate_has_about_the_binomial_spread():
    curve = roccvx.fit(*gaussian(2000))
    interval = curve.bootstrap(1000, rng=0).equal_error_rate()
    rate = curve.equal_error_rate()
    assert interval.estimate == close(rate)
    assert interval.standard_error == pytest.approx(np.sqrt(rate * (1 - rate) / 4000), rel=0.2)


def test_the_percentile_bootstrap_is_that_of_plain_resamples():
    curve = roccvx.fit(Y, SCORES, method="empirical")
    boot = curve.bootstrap(4000, rng=0, method="percentile")
    rng, (negatives, positives) = np.random.default_rng(1), SCORES.reshape(2, -1)
    cut = np.sort(rng.choice(negatives, (4000, 100)))[:, -11:-10]
    found = (rng.choice(positives, (4000, 100)) > cut).mean(1)
    assert ends(boot.tpr_at(0.1)) == close(tuple(np.quantile(found, [0.025, 0.975])), 0.021)
    assert "Efron" in boot.description
    with pytest.raises(InputError, match="method='bca'"):
        curve.bootstrap(method="bca")


@pytest.mark.parametrize(
    ("method", "words"),
    [("auto", "from its posterior"), (RatioSpline(), "Newton"), ("binormal", "the model again")],
)
def test_the_description_says_what_was_drawn(method, words):
    assert words in roccvx.fit(Y, SCORES, method=method).bootstrap(20, rng=0).description


def test_a_rule_that_comes_a_close_second_keeps_its_own_interval():
    """One setting is the best in a few replicates, whose upper TPRs the percentiles cut off."""
    rates = {"fpr": [0.1, 0.5], "tpr": [0.6, 0.9], "n_negative": 200, "n_positive": 200}
    boot = roccvx.fit_points(**rates, settings=["strict", "lax"]).bootstrap(rng=0)
    found = boot.operating_point(roccvx.Youden())
    fpr, tpr = found.replicates
    assert 0.025 < np.mean(fpr > 0.3) < 0.1
    assert found.tpr.high == close(beta.ppf(0.975, 180, 20), 0.004)
    assert found.tpr.high > np.quantile(tpr, 0.975) + 0.01
    assert boot.operating_point(Target(max_fpr=0.52)).fpr.high <= 0.52
    assert "each rule that was often the best" in boot.description


@pytest.mark.parametrize("direction", ["higher", "lower"])
def test_a_histogram_s_intervals_reach_a_step_inside_a_bin(direction):
    """Separable classes with 3% of the labels wrong, whose boundary at 0 halves a bin."""
    edges, sign = np.linspace(-1.1, 1.1, 12), 1 if direction == "higher" else -1
    negatives = np.array([1940] * 5 + [1000] + [60] * 5)[::sign]
    curve = roccvx.fit_histograms(
        negatives=negatives, positives=negatives[::-1], edges=edges, direction=direction
    )
    found = curve.bootstrap(400, rng=0).operating_point(Bayes(0.5))
    assert found.gain.low < -0.03 < found.gain.high < -0.025
    assert 0.02 < found.fpr.low < 0.03 < found.fpr.high
    assert -0.11 < found.threshold.low < 0 < found.threshold.high < 0.11


@pytest.mark.parametrize("method", [RocSpline(knots=2), DensitySpline(knots=2)])
def test_intervals_do_not_lean_on_given_knots(method):
    """Separable classes with 5% of the labels wrong: no such spline has their corner."""
    right, wrong = np.linspace(0.001, 1, 950), np.linspace(0.01, 1, 50)
    curve = roccvx.fit_scores(
        negatives=np.r_[-right, wrong], positives=np.r_[right, -wrong], method=method
    )
    assert curve.equal_error_rate() > 0.08
    assert 0.035 < curve.bootstrap(400, rng=0).equal_error_rate().low < 0.05


def test_a_large_histogram_s_intervals_allow_for_the_slope_inside_its_bins():
    edges = np.r_[-np.inf, np.arange(0.5, 12), np.inf]
    laws = expon(scale=1), expon(scale=4)
    negatives, positives = (np.round(1e6 * np.diff(law.cdf(edges))) for law in laws)
    boot = roccvx.fit_histograms(negatives=negatives, positives=positives, edges=edges).bootstrap(
        400, rng=0
    )
    found = boot.operating_point(Target(max_fpr=0.05)).threshold
    assert found.low < laws[0].isf(0.05) < found.high < found.low + 0.3


@pytest.mark.parametrize("kind", ["ratings", "scores", "table"])
def test_with_few_rules_a_clear_winner_has_the_interval_of_its_own_counts(kind):
    """The zigzag in these counts is what a spline would smooth away."""
    counts = np.array([[160, 20, 90, 10, 20], [10, 30, 10, 150, 100]])
    if kind == "ratings":
        curve = roccvx.fit_ratings(negatives=counts[0], positives=counts[1])
    elif kind == "scores":
        negatives, positives = (np.arange(5.0).repeat(row) for row in counts)
        curve = roccvx.fit_scores(negatives=negatives, positives=positives)
    else:
        fpr, tpr = 1 - counts.cumsum(1)[:, :-1] / 300
        curve = roccvx.fit_points(fpr=fpr, tpr=tpr, n_negative=300, n_positive=300)
    boot = curve.bootstrap(rng=0)
    found = boot.operating_point(Youden())
    assert ends(found.fpr) == close(tuple(beta.ppf([0.025, 0.975], 30.5, 270.5)), 0.005)
    assert ends(found.tpr) == close(tuple(beta.ppf([0.025, 0.975], 250.5, 50.5)), 0.005)
    assert "each rule that was often the best" in boot.description
