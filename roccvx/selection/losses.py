"""How badly fitted curves predict data, as one loss for each member of a batch."""

from collections.abc import Callable
from typing import TypeAlias

import numpy as np

from roccvx.arrays import Floats
from roccvx.data.cumulative import per_cell
from roccvx.data.sample import Counts, Sample
from roccvx.paths.path import Path

Loss: TypeAlias = Callable[[Path, Counts, Sample], Floats]
"""A function of the curves, the batch that they predict, and the whole sample."""

PSEUDO_CASES = 0.5
"""Each class gets this many cases spread as the pooled data is. A case in a cell that a candidate
fits as empty then costs it about the log of the sample size, and does not rule it out."""


def label_loss(path: Path, batch: Counts, whole: Sample) -> Floats:
    """The log loss of the label, given the cell."""
    expected = _expected(path, whole)
    return -_summed(np.log(expected / expected.sum(0)), batch, whole)


def cell_loss(path: Path, batch: Counts, whole: Sample) -> Floats:
    """The log loss of the cell, given the label."""
    expected = _expected(path, whole)
    return -_summed(np.log(expected / expected.sum(2, keepdims=True)), batch, whole)


def point_loss(path: Path, batch: Counts, whole: Sample) -> Floats:
    """The weighted squared error at the points that the batch holds."""
    errors = (at_edges(path, whole) - batch.rates) ** 2
    return np.asarray((errors * batch.point_weights).sum((0, 2)))


def at_edges(path: Path, whole: Sample) -> Floats:
    """The fitted rates at the edges of the cells."""
    return path.vertices[..., path.breaks.searchsorted(np.arange(whole.scale.size + 1))]


def _expected(path: Path, whole: Sample) -> Floats:
    masses = per_cell(at_edges(path, whole)).clip(0)
    return np.asarray(masses * whole.effective[:, None, None] + PSEUDO_CASES * np.diff(whole.u))


def _summed(logs: Floats, batch: Counts, whole: Sample) -> Floats:
    worth = whole.effective / whole.above[:, 0, 0]
    return np.asarray(worth @ (per_cell(batch.above) * logs).sum(2))
