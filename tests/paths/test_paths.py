"""Bases, polylines and piecewise polynomials, against formulas and SciPy."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial import ConvexHull

from roccvx.data.cumulative import from_top
from roccvx.paths.basis import ISplines
from roccvx.paths.polyline import Polyline
from roccvx.paths.smooth import Smooth, mixture, probes, through
from tests.samples import GRID, close

BREAKS = np.array([0, 0.3, 1, 2])


def power_curves(*powers):
    """FPR = x**power and TPR = x, as x falls from 1 to 0 over two cells."""
    x = 1 - probes(BREAKS, 4) / 2
    flows = np.array([[x ** (power - 1) for power in powers], [x**0] * len(powers)])
    return Smooth.integrate(BREAKS, through(np.moveaxis(flows * np.diff(BREAKS), 2, 0)))


@pytest.mark.parametrize("degree", range(1, 6))
def test_each_rising_function_rises_from_0_to_1(degree):
    basis = ISplines(np.array([0.2, 0.25, 0.7]), degree)
    values = basis(GRID)
    assert values.shape == (GRID.size, 3 + degree)
    assert (values[0] == 0).all()
    assert values[-1] == close(1, 1e-15)
    assert np.diff(values, axis=0).min() > -1e-15
    x = np.array([0.1, 0.22, 0.5, 0.9])
    assert basis(x, 1) == close((basis(x + 1e-6) - basis(x - 1e-6)) / 2e-6, 1e-6)


def test_a_straight_line_has_no_second_differences_and_a_parabola_positive_ones():
    basis = ISplines(np.array([0.2, 0.7]), 3)
    line, parabola = np.linalg.lstsq(basis(GRID), np.column_stack([GRID, GRID**2]))[0].T
    assert basis.second_differences @ line == close(np.zeros(4))
    assert (basis.second_differences @ parabola > 0).all()


def test_a_batch_of_polynomial_curves_answers_as_their_formulas_do():
    path, powers, x = power_curves(2, 3), np.array([[2], [3]]), np.array([0.01, 0.5, 0.9])
    assert path.area() == close([2 / 3, 3 / 4], 1e-14)
    assert path.tpr_at(x) == close(x ** (1 / powers), 1e-13)
    assert path.fpr_at(x) == close(x**powers, 1e-13)
    assert path.slopes(2 - 2 * x) == pytest.approx(x ** (1 - powers) / powers)
    assert path.swept(2 - 2 * x) == close(powers / (powers + 1) * x ** (powers + 1), 1e-14)
    assert path.turns(-1.0, 1.0).max(1) == close([1, 2 - 2 / np.sqrt(3)], 1e-12)
    assert path.crossings(1.0, 1.0, 1.0)[0, 0] == close(3 - np.sqrt(5), 1e-13)


def test_a_mixture_averages_the_rates_of_any_paths():
    paths = power_curves(3), Polyline(np.array([[[4, 1, 0]], [[5, 4, 0]]]))
    mixed = mixture(paths, np.array([[0.25], [0.75]]))
    expected = 0.25 * paths[0].rates(2 * GRID) + 0.75 * paths[1].rates(2 * GRID)
    assert mixed.rates(2 * GRID) == close(expected, 1e-14)


def test_a_chord_straightens_its_cell_alone():
    path = power_curves(2)
    cut = path.with_chords(np.array([True, False]))
    assert cut.rates(np.array([0.5])).ravel() == close([0.625, 0.75])
    assert cut.rates(1 + GRID) == close(path.rates(1 + GRID))


@pytest.mark.parametrize("smooth", [False, True])
def test_level_and_upright_stretches_are_read_at_their_best_end(smooth):
    path = Polyline(from_top(np.array([[[1, 0, 1, 0, 2]], [[0, 1, 0, 1, 0]]])))
    path = mixture([path], np.ones((1, 1))) if smooth else path
    assert path.tpr_at(np.array([0, 0.5, 0.75, 1]))[0] == close([0, 0.5, 1, 1])
    assert path.fpr_at(np.array([0, 0.5, 1]))[0] == close([0, 0.5, 0.75])


@given(st.lists(st.tuples(st.integers(0, 4), st.integers(0, 4)), max_size=20))
def test_the_hull_is_qhulls(cells):
    observed = Polyline(from_top(np.array([(0, 1), *cells, (1, 0)]).T[:, None]))
    hull, points = observed.hull(), observed.vertices[:, 0]
    assert hull.area()[0] == close(ConvexHull(np.vstack([points.T, [1, 0], [0.9, 0]])).volume)
    on_it = abs(hull.vertices[:, 0] - points).max(0) == 0
    assert (hull.stops[0] == on_it).all()
    assert (hull.tpr_at(points[0])[0] >= points[1] - 1e-14).all()
