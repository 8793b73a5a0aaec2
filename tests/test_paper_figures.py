"""Each of the paper's figures shows what its caption says, near the simulated detector's truth."""

import pytest
from matplotlib.figure import Figure
from matplotlib.image import imread
from scipy.optimize import brentq

from paper_figures import figure_1, figure_2, figure_3, figure_4, sheet
from paper_figures.__main__ import DRAWINGS
from paper_figures.sheet import NOISE, SIGNAL


def true_rates(equation):
    threshold = brentq(equation, 0.1, 4)
    return pytest.approx([NOISE.sf(threshold), SIGNAL.cdf(threshold)], abs=0.03)


def true_bayes(ratio):
    return true_rates(lambda t: SIGNAL.pdf(t) - ratio * NOISE.pdf(t))


def true_maximin():
    return true_rates(lambda t: 2 * SIGNAL.cdf(t) - NOISE.sf(t))


@pytest.fixture(autouse=True)
def few_resamples(monkeypatch):
    monkeypatch.setattr(figure_4, "RESAMPLES", 100)


@pytest.fixture
def ax():
    return Figure().add_subplot()


def test_figure_1_has_a_tangent_for_each_ratio(ax):
    for point, ratio in zip(figure_1.draw(ax), (3, 1 / 3), strict=True):
        assert point.slope == pytest.approx(ratio)
        assert [point.fpr, point.fnr] == true_bayes(ratio)


def test_figure_2_marks_the_best_of_three_equal_slopes(ax):
    points = figure_2.draw(ax)
    assert [point.slope for point in points] == pytest.approx([1, 1, 1])
    assert [point.kind for point in points] == ["maximum", "maximum", "minimum"]
    nearest = min(points, key=lambda point: point.fpr + point.fnr)
    (best,) = (text for text in ax.texts if "best" in text.get_text())
    assert best.xy == (nearest.fpr, nearest.fnr)


def test_figure_3_has_the_point_on_the_maximin_line(ax):
    (point,) = figure_3.draw(ax)
    assert 2 * point.fnr == pytest.approx(point.fpr)
    assert [point.fpr, point.fnr] == true_maximin()


def test_figure_4_finds_both_points_among_88_noisy_ones(ax):
    intervals = figure_4.draw(ax)
    bayes, maximin = (found.point for found in intervals)
    fpr, fnr = ax.lines[0].get_data()
    assert fpr.size == 88
    assert sorted(fnr) != list(fnr)
    assert [bayes.fpr, bayes.fnr] == true_bayes(3)
    assert [maximin.fpr, maximin.fnr] == true_maximin()
    for found, truth in zip(intervals, (true_bayes(3), true_maximin()), strict=True):
        for interval, rate in zip((found.fpr, found.fnr), truth.expected, strict=True):
            assert interval.low < rate < interval.high < interval.low + 0.12


def test_the_command_writes_all_four(tmp_path, monkeypatch):
    monkeypatch.setattr("sys.argv", ["paper_figures", str(tmp_path)])
    sheet.main(DRAWINGS)
    files = sorted(tmp_path.iterdir())
    assert [file.name for file in files] == [f"figure_{n}.png" for n in range(1, 5)]
    assert all(imread(file).std() > 0.05 for file in files)
