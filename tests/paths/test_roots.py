"""Roots of piecewise polynomials whose roots are known."""

import numpy as np
import pytest
from numpy.polynomial.polynomial import polyfromroots, polyval

from roccvx.paths.roots import count_over, descend, sign_changes


def test_sign_changes_are_roots_and_jumps():
    cubic = polyfromroots([0.1, 0.45, 0.9])
    rows = [[cubic, [-1, 0, 0, 0]], [[1, 0, 0, 0], [1, 0, 0, 0]], [[1, 0, 0, 0], -cubic]]
    pieces = np.moveaxis(np.array(rows, dtype=float), 2, 0)
    every = [[0.1, 0.45, 0.9, 1], [0, 0, 0, 0], [1.1, 1.45, 1.9, 0]]
    np.testing.assert_allclose(sign_changes(pieces, 7, falls_only=False), every, atol=1e-14)
    falls = [[0.45, 1], [0, 0], [1.1, 1.9]]
    np.testing.assert_allclose(sign_changes(pieces, 7, falls_only=True), falls, atol=1e-14)
    assert sign_changes(pieces[:, 1:2], 7, falls_only=False).shape == (1, 0)


def test_each_level_is_reached_or_the_piece_ends():
    pieces = -np.random.default_rng(0).exponential(size=(5, 30, 3))
    pieces[0] = 1
    pieces[:, 0, 0] = polyfromroots([1, 1, 1, 1])  # level at its end, where Newton's method is slow
    index, levels = np.tile([0, 1, 2, 0, 1], (30, 1)), np.tile([1e-8, 0.5, 0.99, 2, -99], (30, 1))
    found = descend(pieces, index, levels)
    assert (found[:, 3:] == [0, 1]).all()
    for row, at in np.ndindex(30, 3):
        lowest = max(levels[row, at], pieces[:, row, at].sum())
        assert polyval(found[row, at], pieces[:, row, at]) == pytest.approx(lowest, abs=1e-14)


def test_a_value_on_a_level_is_not_over_it():
    values, levels = np.array([[3.0, 2, 2, 1], [9, 8, 7, 6]]), np.array([[2.0, 0], [9, 6.5]])
    assert count_over(values, levels).tolist() == [[1, 4], [0, 3]]
