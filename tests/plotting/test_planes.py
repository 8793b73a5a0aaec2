"""The ROC, miss, DET and precision-recall views show the numbers that the curve reports."""

import numpy as np
import pytest
from matplotlib.path import Path
from numpy.testing import assert_allclose
from scipy.special import ndtri

import roccvx


@pytest.mark.parametrize("kind", ["roc", "miss", "det"])
def test_the_line_is_the_curve_and_the_mark_is_the_point(kind, curve, bayes, ax, drawn):
    point = curve.operating_point(bayes)
    assert curve.plot(kind, points=[point], ax=ax, label="fit") is ax
    fpr, y = drawn("fit")
    inner = (fpr > 1e-6) & (fpr < 1 - 1e-6)
    assert_allclose((y if kind == "roc" else 1 - y)[inner], curve.tpr_at(fpr[inner]), atol=1e-7)
    assert (fpr.min(), fpr.max()) == (0, 1)
    height = point.tpr if kind == "roc" else point.fnr
    assert_allclose(drawn("The same threshold on the fitted").ravel(), [point.fpr, height])
    tp, fp, fn, tn = point.observed
    label = (
        f"Bayes, prior 0.2: ≥ {point.printed_threshold}\nsensitivity {tp}/200, specificity {tn}/"
    )
    assert_allclose(drawn(label).ravel(), [fp / 300, (tp if kind == "roc" else fn) / 200])


def test_the_observed_line_has_the_exact_area(curve, scores, ax, drawn):
    curve.plot(ax=ax)
    fpr, tpr = drawn("Observed")
    pairs = scores["positives"][:, None] > scores["negatives"]
    assert -np.trapezoid(tpr, fpr) == pytest.approx(pairs.mean(), abs=1e-12)


def test_ratings_are_dots_and_their_rule_is_no_index(ax, drawn):
    curve = roccvx.fit_ratings(negatives=[6, 3, 1], positives=[1, 2, 7], method="binormal")
    curve.plot(criterion=roccvx.Youden(), ax=ax)
    assert_allclose(drawn("Observed"), [[0.4, 0.1], [0.9, 0.7]])
    assert drawn("Youden: top 1 of 3 ratings").size == 2


def test_the_tangent_has_the_slope_of_equation_6_and_the_curve_stays_under_it(
    curve, bayes, ax, drawn
):
    curve.plot(criterion=bayes, ax=ax)
    fpr, tpr = drawn("Line of equal gain")
    assert np.polyfit(fpr, tpr, 1)[0] == pytest.approx(0.8 / (0.2 * 3))
    assert (tpr - curve.tpr_at(fpr)).min() == pytest.approx(0, abs=1e-5)


def test_on_the_maximin_line_the_prior_does_not_matter(curve, ax, drawn):
    gains = roccvx.Gains(tp=2, fp=-1, fn=-3, tn=1)
    curve.plot(criterion=roccvx.Maximin(gains), ax=ax)
    rates = drawn("Maximin line")
    assert_allclose(gains.expected(*rates, 0.1), gains.expected(*rates, 0.9), atol=1e-12)
    assert np.hypot(*(rates - drawn("The same threshold"))).min() < 1e-3


def test_the_equal_error_point_has_a_maximin_line_too(curve, ax, drawn):
    curve.plot("miss", criterion=roccvx.EqualError(), ax=ax)
    assert_allclose(*drawn("Maximin line"), atol=1e-12)


@pytest.mark.parametrize("kind", ["roc", "miss", "precision_recall"])
def test_the_band_holds_the_curve_and_the_region_the_point(kind, curve, boot, bayes, ax, drawn):
    curve.plot(kind, points=boot.operating_point(bayes), band=boot.band(), ax=ax, label="fit")
    line = drawn("fit").T
    inner = line[(abs(line - 0.5) < 0.499).all(1)]
    assert Path(drawn("95% simultaneous band").T).contains_points(inner).all()
    assert Path(drawn("95% joint region").T).contains_point(drawn("The same threshold").ravel())


def test_the_band_is_drawn_at_its_own_limits_in_any_order(curve, boot, ax, drawn):
    band = boot.band(False, 0.9, fpr=[0.5, 0.1, 0.3])
    curve.plot(band=band, ax=ax)
    fpr, tpr = drawn("90% pointwise band")
    assert (fpr.min(), fpr.max()) == (0.1, 0.5)
    assert set(tpr[fpr == 0.3]) == {band.low[2], band.high[2]}


@pytest.mark.parametrize(
    ("stated", "with_point", "used"), [(0.05, 1, 0.05), (None, 1, 0.2), (None, 0, 0.4)]
)
def test_precision_takes_the_stated_prior_then_the_points_then_the_datas(
    stated, with_point, used, curve, bayes, ax, drawn
):
    criterion = bayes if with_point else None
    curve.plot("precision_recall", prior=stated, criterion=criterion, ax=ax, label="fit")
    recall, precision = drawn("fit")[:, 600:-600]
    assert_allclose(precision, used * recall / (used * recall + (1 - used) * curve.fpr_at(recall)))
    assert ax.get_ylabel() == f"Precision at prior {used}"


def test_a_binormal_curve_is_straight_on_det_axes(scores, ax, drawn):
    curve = roccvx.fit_scores(**scores, method="binormal")
    curve.plot("det", ax=ax, label="fit")
    rates = drawn("fit").T
    rates = rates[(abs(rates - 0.5) < 0.49).all(1)]
    x, y = ax.transScale.transform(rates).T
    assert_allclose(x, ndtri(rates[:, 0]))
    assert_allclose(y, -curve.parameters.a - curve.parameters.b * x, atol=0.01)


def test_a_log_axis_reaches_the_rarest_false_alarm_and_keeps_a_corner_in_view(curve, ax, drawn):
    empty = roccvx.fit_scores(negatives=[1, 3], positives=[0, 2], method="empirical")
    curve.plot(ax=ax, log_fpr=True)
    empty.plot(ax=ax, criterion=roccvx.Bayes(0.01))
    assert (ax.get_xscale(), ax.get_xlim()) == ("log", (0.001, 1))
    assert_allclose(drawn("Bayes, prior 0.01: call nothing positive").ravel(), [0.001, 0])


def test_a_million_vertices_are_drawn_through_a_few_thousand(ax, drawn):
    rng = np.random.default_rng(1)
    negatives, positives = rng.normal([[0], [2]], 1, (2, 500_000))
    curve = roccvx.fit_scores(negatives=negatives, positives=positives, method="empirical")
    curve.plot(ax=ax, label="fit")
    fpr, tpr = drawn("fit")[:, ::-1]
    assert fpr.size < 10_000
    assert max(np.diff(fpr).max(), np.diff(tpr).max()) <= 0.001 + 1e-12
    probes = np.geomspace(1e-6, 0.9, 200)
    assert_allclose(np.interp(probes, fpr, tpr), curve.tpr_at(probes), atol=0.001)
