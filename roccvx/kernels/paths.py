"""Roots, areas and hulls of batches of curves.

Coefficients come lowest power first, in a variable that runs from 0 to 1 over each piece.
"""

import numpy as np

from roccvx.arrays import Floats, Ints, Numbers
from roccvx.kernels import kernel, subroutine

_STEPS = 100
"""Enough for bisection alone to reach the last bit."""


@subroutine
def _value(piece: Floats, x: float) -> tuple[float, float]:
    value = slope = 0.0
    for power in range(piece.size - 1, -1, -1):
        value, slope = value * x + piece[power], slope * x + value
    return value, slope


@subroutine
def _root(piece: Floats, level: float, over: float, under: float) -> float:
    """Newton's method, kept between a place `over` the level and one `under` it."""
    x = (over + under) / 2
    for _ in range(_STEPS):
        value, slope = _value(piece, x)
        over, under = (x, under) if value >= level else (over, x)
        step = x - (value - level) / slope
        if abs(step - x) < 1e-15 or abs(over - under) < 1e-15:
            break
        x = step if (step - over) * (step - under) < 0 else (over + under) / 2
    return x


@kernel
def sign_changes(pieces: Floats, parts: int, falls_only: bool, found: Floats) -> int:
    """List, as piece plus fraction, where each row changes sign. Return the longest list's length.

    Each piece is examined in so many `parts`, and zero counts as positive.
    """
    longest = 0
    for row in range(pieces.shape[1]):
        count, was_over = 0, pieces[0, row, 0] >= 0
        for index in range(pieces.shape[2]):
            piece = pieces[:, row, index]
            for part in range(parts + 1):
                x, before = part / parts, (part - 1) / parts
                over = _value(piece, x)[0] >= 0
                if over != was_over and (was_over or not falls_only):
                    if part:
                        x = _root(piece, 0.0, x if over else before, before if over else x)
                    found[row, count] = index + x
                    count += 1
                was_over = over
        longest = max(longest, count)
    return longest


@kernel
def descend(pieces: Floats, index: Ints, levels: Floats) -> Floats:
    """How far into the indexed pieces, which fall, each row comes down to its levels."""
    found = np.empty(index.shape)
    for row in range(index.shape[0]):
        for at in range(index.shape[1]):
            piece, level = pieces[:, row, index[row, at]], levels[row, at]
            if piece[0] <= level:
                found[row, at] = 0.0
            elif piece.sum() >= level:
                found[row, at] = 1.0
            else:
                found[row, at] = _root(piece, level, 0.0, 1.0)
    return found


@kernel
def count_over(values: Floats, levels: Floats) -> Ints:
    """How many of each row's falling values exceed each of its levels."""
    found = np.empty(levels.shape, np.int64)
    for row in range(levels.shape[0]):
        for at in range(levels.shape[1]):
            low, high = 0, values.shape[1]
            while low < high:
                middle = (low + high) // 2
                over = values[row, middle] > levels[row, at]
                low, high = (middle + 1, high) if over else (low, middle)
            found[row, at] = low
    return found


@kernel
def trapezoids(above: Numbers) -> Floats:
    """The area under each row's polyline, from the two classes' masses."""
    areas = np.empty(above.shape[1])
    for row in range(areas.size):
        x, y = above[0, row], above[1, row]
        even = odd = 0.0  # two sums, so that neither addition waits for the other
        for cell in range(x.size - 1):
            even, odd = odd + float(x[cell] - x[cell + 1]) * (float(y[cell]) + y[cell + 1]), even
        areas[row] = (even + odd) / (2.0 * x[0] * y[0])
    return areas


@kernel
def lift_to_hull(x: Floats, y: Floats) -> None:
    """Move each row's points onto their convex hull, keeping each ``x + y``, which must fall."""
    corners = np.empty(x.shape[1], np.int64)
    for row in range(len(x)):
        f, t, count = x[row], y[row], 0
        for c in range(f.size):
            while count > 1:
                a, b = corners[count - 2], corners[count - 1]
                if (f[b] - f[a]) * (t[c] - t[b]) > (t[b] - t[a]) * (f[c] - f[b]):
                    break
                count -= 1
            corners[count] = c
            count += 1
        for side in range(count - 1):
            a, b = corners[side], corners[side + 1]
            length = max(f[a] - f[b] + t[a] - t[b], 1e-300)
            for c in range(a + 1, b):
                share = (f[c] - f[b] + t[c] - t[b]) / length
                f[c], t[c] = f[b] + share * (f[a] - f[b]), t[b] + share * (t[a] - t[b])
