"""Where to cut a long tally into the hundred or so cells that smooth methods see."""

from typing import Literal

import numpy as np
from scipy.special import ndtr, ndtri

from roccvx.arrays import Floats, Ints, Numbers
from roccvx.data.scales import Scale

_FEW_STEPS = 100
"""Up to here every step is a cell."""

_MOST_LEVELS, _MOST_HALVINGS = 400, 8

_HEAVY = 0.01
"""A step with this share of a class gets a cell of its own."""

_JUMP, _JUMP_Z = 1.5, 2.0
"""A cell is halved if the log odds in the two cells on either side differ by so much, and by so
many standard errors."""


def cuts(above: Numbers, sizes: Floats, scale: Scale) -> Ints:
    """Positions even in each class's own probit rate, and even in the score.

    The first kind resolves low error rates, which need not lie in the tails of the pooled
    scores. The second shows a valley between two modes, which ranks hide. Mirrored scores get
    mirrored cuts.
    """
    if scale.size <= _FEW_STEPS:
        return np.arange(scale.size + 1)
    found = [np.array([0, scale.size]), scale.even_cuts(_levels(sizes.sum()) // 2)]
    for masses, size in zip(above, sizes, strict=True):
        reach, half = -ndtri(0.5 / (size + 1)), (_levels(size) + 1) // 2
        tails = _masses(masses, ndtr(np.linspace(-reach, reach, 2 * half)[:half]))
        found += [_first(masses, tails, "right"), _first(masses, masses[0] - tails, "left") - 1]
        step = _first(masses, _masses(masses, np.arange(0, 1, _HEAVY)), "right") - 1
        heavy = step[masses[step] - masses[step + 1] > max(_HEAVY, 1.5 / size) * masses[0]]
        found += [heavy, heavy + 1]
    edges = np.unique(np.concatenate(found))
    for _ in range(_MOST_HALVINGS):
        if not (middles := _uneven(edges, above, sizes, scale)).size:
            break
        edges = np.union1d(edges, middles)
    while (middles := np.setdiff1d(_at_jumps(edges, above, sizes), edges)).size:
        edges = np.union1d(edges, middles)
    return edges


def _at_jumps(edges: Ints, above: Numbers, sizes: Floats) -> Ints:
    """The middle step of each cell across which the odds of the labels jump."""
    counts = -np.diff(above[:, edges]) * (sizes / above[:, 0])[:, None]  # (2, n_cells)
    pairs = np.pad(counts, [(0, 0), (1, 0)]) + np.pad(counts, [(0, 0), (0, 1)])
    table = np.stack([pairs[:, :-3], pairs[:, 3:]])  # by side, class and inner cell
    log_odds_ratio = np.diff(np.diff(np.log(table + 0.5), axis=0)[0], axis=0)[0]
    margins = table.sum(0).prod(0) * table.sum(1).prod(0)
    pearson = table.sum((0, 1)) * (table[0, 0] * table[1, 1] - table[0, 1] * table[1, 0]) ** 2
    cell = 1 + np.flatnonzero((abs(log_odds_ratio) > _JUMP) & (pearson > _JUMP_Z**2 * margins))
    sums = edges[cell] + edges[cell + 1]
    return np.asarray((sums + (sums < edges[-1])) // 2)


def _uneven(edges: Ints, above: Numbers, sizes: Floats, scale: Scale) -> Ints:
    """The middle step of each cell whose cases crowd to one side, as they do beside a gap."""
    sums = edges[:-1] + edges[1:]
    places = np.stack([edges[:-1], (sums + (sums < scale.size)) // 2, edges[1:]])
    low, middle, high = scale.along(places) / 2
    first, half, last = above[:, places].swapaxes(0, 1) * (sizes / above[:, 0])[:, None]
    held = first - last
    with np.errstate(invalid="ignore", divide="ignore"):
        miss = abs(first - half - held * ((middle - low) / (high - low)))
    # It must be beyond chance, and matter beside the sampling error of the rates there.
    chance, error = (
        1.5 * np.sqrt(held) + 1,
        np.sqrt(np.minimum(half, abs(sizes[:, None] - half))) / 2,
    )
    return np.asarray(places[1, (miss > np.maximum(np.maximum(chance, error), held / 8)).any(0)])


def _levels(size: float) -> int:
    """Cells narrow as a spline's own resolution does, with the fifth root of the sample.

    In large samples they narrow faster, so that interpolating in one errs less than sampling does.
    """
    return int(min(max(8 + 6 * size**0.2, 1.5 * size**0.35), _MOST_LEVELS))


def _masses(above: Numbers, rates: Floats) -> Numbers:
    """Those shares of a class, rounded down if it is counted in whole cases."""
    return np.asarray(rates * above[0]).astype(above.dtype)


def _first(above: Numbers, limits: Numbers, side: Literal["left", "right"]) -> Ints:
    """The first position with less than each limit left of a class; from the right, at most."""
    return np.asarray(above.size - above[::-1].searchsorted(limits, side))
