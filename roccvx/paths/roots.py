"""Roots of batches of piecewise polynomials.

Coefficients come lowest power first, in a variable that runs from 0 to 1 over each piece. These
are array operations and not kernels, so that a small analysis need not load Numba.
"""

import numpy as np

from roccvx.arrays import Floats, Ints

_STEPS = 100
"""Enough for bisection alone to reach the last bit."""

_TOLERANCE = 1e-13
"""The last of Newton's steps, which is taken, and so leaves an error near its square."""


def sign_changes(pieces: Floats, parts: int, *, falls_only: bool) -> Floats:
    """Where each row changes sign, as piece plus fraction. Zero is positive, and pads the rows.

    pieces : shape (degree + 1, n_rows, n_pieces); each is examined in this many `parts`
    """
    n_rows, probes = pieces.shape[1], np.arange(parts + 1) / parts
    powers = np.vander(probes, len(pieces), increasing=True)
    over = (np.tensordot(pieces, powers, (0, 1)) >= 0).reshape(n_rows, -1)
    before, after = over[:, :-1], over[:, 1:]
    row, probe = np.divmod(
        np.flatnonzero(before > after if falls_only else before != after), after.shape[1]
    )
    index, part = np.divmod(probe + 1, parts + 1)
    # A change at a piece's first probe is a jump, and has a bracket of no width.
    ends = np.array([probes[np.maximum(part - 1, 0)], probes[part]])
    x = _root(pieces[:, row, index], *np.where(before[row, probe], ends, ends[::-1]))
    column = np.arange(row.size) - row.searchsorted(row)
    found = np.zeros((n_rows, column.max(initial=-1) + 1))
    found[row, column] = index + x
    return found


def descend(pieces: Floats, index: Ints, levels: Floats) -> Floats:
    """How far into the indexed pieces, which fall, each row comes down to its levels.

    pieces : shape (degree + 1, n_rows, n_pieces)
    index, levels : shape (n_rows, n_levels)
    """
    chosen = pieces[:, np.arange(len(index))[:, None], index]
    found = (chosen[0] > levels).astype(np.float64)
    inside = (chosen[0] > levels) & (chosen.sum(axis=0) < levels)
    shifted = chosen[:, inside]
    shifted[0] -= levels[inside]
    found[inside] = _root(shifted, np.zeros(shifted.shape[1]), np.ones(shifted.shape[1]))
    return np.asarray(found)


def count_over(values: Floats, levels: Floats) -> Ints:
    """How many of each row's falling values exceed each of that row's levels."""
    return np.array([row.searchsorted(own) for row, own in zip(-values, -levels, strict=True)])


def _root(polynomials: Floats, over: Floats, under: Floats) -> Floats:
    """Newton's method, kept between a place where each polynomial is `over` zero and one `under`.

    polynomials : shape (degree + 1, n)
    """
    roots, active = np.empty(over.size), np.arange(over.size)
    x = (over + under) / 2
    with np.errstate(all="ignore"):
        for _ in range(_STEPS):
            value, slope = polynomials[-1], np.zeros(x.size)
            for coefficient in polynomials[-2::-1]:
                value, slope = value * x + coefficient, slope * x + value
            over, under = np.where(value >= 0, x, over), np.where(value >= 0, under, x)
            step = x - value / slope
            bracketed = (step - over) * (step - under) < 0
            going = ~(abs(step - x) < _TOLERANCE) & (abs(over - under) > 1e-15)
            x = np.where(bracketed, step, np.where(going, (over + under) / 2, x))
            roots[active] = x
            if not going.any():
                break
            if not going.all():
                active, polynomials = active[going], polynomials[:, going]
                x, over, under = x[going], over[going], under[going]
    return roots
