"""A few thousand positions that look like the whole path, on linear, log and probit axes."""

import numpy as np

from roccvx.arrays import Floats
from roccvx.paths.path import FPR, TPR, Path

_TAIL = np.geomspace(1e-12, 0.05, 430)

LEVELS = np.unique(np.concatenate([np.linspace(0, 1, 1001), _TAIL, 1 - _TAIL]))
"""Rates a thousandth apart, and forty to a decade towards 0 and 1: under a printed line's width."""

_EVERY_BREAK = 4000
"""A path with no more breaks than this keeps them all."""


def positions(path: Path) -> Floats:
    """Ascending positions between which neither rate passes one of the levels.

    Long chords are cut up too, since only linear axes keep them straight.
    """
    breaks = path.breaks
    reached = np.concatenate([path.reach(mix, LEVELS)[0] for mix in (FPR, TPR)])
    found = [reached, breaks if breaks.size <= _EVERY_BREAK else breaks[[0, -1]]]
    if not path.has_slopes:
        found += [np.floor(reached), np.ceil(reached)]
    return np.unique(np.concatenate(found))


def outline(path: Path) -> Floats:
    """The FPR and the TPR at those positions, from (1, 1) to (0, 0)."""
    return path.rates(positions(path))[:, 0]
