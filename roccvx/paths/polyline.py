"""Curves that join points by straight lines."""

from dataclasses import dataclass

import numpy as np

from roccvx.arrays import Bools, Floats, Ints, Numbers
from roccvx.data import cumulative
from roccvx.kernels.paths import lift_to_hull, trapezoids
from roccvx.paths.path import ROUNDING, Objective, Path, pick

_CHUNK = 2**15
"""Vertices are judged this many at a time, which keeps the work in the processor's cache."""


@dataclass(frozen=True, eq=False)
class Polyline(Path):
    """A vertex at each whole position.

    Attributes
    ----------
    above : array of shape (2, batch, cells + 1)
        The rates, on any scale.
    stops : array of shape (batch, cells + 1) or None
        Which vertices are operating points, if not all are.
    """

    above: Numbers
    stops: Bools | None = None

    has_slopes = False

    @property
    def degree(self) -> int:
        return 1

    @property
    def breaks(self) -> Floats:
        return np.arange(self.above.shape[2], dtype=np.float64)

    @property
    def vertices(self) -> Floats:
        return np.asarray(self.above / self.above[..., :1])

    @property
    def nbytes(self) -> int:
        return self.above.nbytes

    def rates(self, position: Numbers) -> Floats:
        start, end, share = self._sides(position)
        return np.asarray(start + (end - start) * share)

    def flows(self, position: Numbers) -> Floats:
        start, end, _ = self._sides(position)
        return start - end

    def area(self) -> Floats:
        return trapezoids(np.ascontiguousarray(self.above))

    def swept(self, position: Numbers) -> Floats:
        fpr, tpr = self.vertices
        whole = cumulative.from_top(cumulative.per_cell(fpr) * (tpr[:, :-1] + tpr[:, 1:]) / 2)
        here, end = self.rates(position), self._sides(position)[1]
        rest = (here[0] - end[0]) * (here[1] + end[1]) / 2
        return np.asarray(pick(whole, self._cell(position) + 1) + rest)

    def quadrature(self) -> tuple[Floats, Floats]:
        """Each step counts at its far end, since no rule lies inside it."""
        vertices = self.vertices
        return vertices[..., :-1], cumulative.per_cell(vertices[1])

    def argmax(self, objective: Objective) -> Floats:
        """Every vertex is tried, since no rule lies between two of them."""
        _, batch, size = self.above.shape
        values, width = np.empty((batch, size)), max(_CHUNK // batch, 1024)
        for start in range(0, size, width):
            fpr, tpr = self.above[..., start : start + width] / self.above[..., :1]
            np.fmax(objective.value(fpr, tpr), -np.inf, out=values[:, start : start + width])
        if self.stops is not None:
            values[~self.stops] = -np.inf
        least = objective.tied_with(values.max(1, keepdims=True))
        columns = np.flatnonzero((values >= least).any(0))
        tied = objective.winners(values[:, columns], *self.above[..., columns])
        # Empty cells repeat a vertex. The threshold goes to the middle of them, or to the corner.
        first, last = columns[tied.argmax(1)], columns[::-1][tied[:, ::-1].argmax(1)]
        middle = np.where(last == size - 1, last, (first + last + 1) // 2)
        return np.where(first == 0, 0.0, middle)[:, None]

    def extrema(self, a: float, b: float) -> tuple[Floats, Bools]:
        fpr, tpr = self.vertices[:, 0]
        rising = np.diff(a * fpr + b * tpr) >= -ROUNDING / 10
        index = np.flatnonzero(rising[1:] != rising[:-1])
        return (index + 1).astype(np.float64), rising[index]

    def hull(self) -> "Polyline":
        """The convex hull. The vertices that lie on it remain operating points."""
        observed = self.vertices
        lifted = observed.copy()
        lift_to_hull(*lifted)
        stops = abs(lifted[0] - observed[0]) <= ROUNDING
        np.copyto(lifted, observed, where=stops)
        return Polyline(lifted, stops)

    def _cell(self, position: Numbers) -> Ints:
        return np.asarray(np.minimum(position.astype(np.int64), self.above.shape[2] - 2))

    def _sides(self, position: Numbers) -> tuple[Floats, Floats, Floats]:
        cell, totals = self._cell(position), self.above[..., :1]
        return pick(self.above, cell) / totals, pick(self.above, cell + 1) / totals, position - cell

    def _descend(self, mix: tuple[float, ...], index: Ints, levels: Floats) -> Floats:
        start, end = (np.tensordot(mix, side, 1) for side in self._sides(index)[:2])
        share = (start - levels) / np.maximum(start - end, 1e-300)
        return np.asarray(index + share.clip(0, 1))
