"""The paper's histogram spline: each class's density as a nonnegative spline with integral one.

With I-splines ``I``, a class's distribution function is ``I(x) c``. With ``m`` the class's observed
share of each bin and ``D`` the increments of ``I`` over the bins::

    minimise    sum of w (D c - m)^2      summed over the classes
    subject to  c >= 0,  sum(c) = 1

A spline turns no more often than its B-spline coefficients do. So the density is nonnegative,
decreasing or unimodal everywhere if its coefficients are.
"""

from functools import cached_property, partial
from typing import Any

import cvxpy as cp
import numpy as np
from scipy.linalg import block_diag
from scipy.optimize import isotonic_regression

from roccvx.arrays import Floats, Ints
from roccvx.data.sample import Counts, Sample
from roccvx.models.least_squares import Intervals, LeastSquares
from roccvx.models.program import Program
from roccvx.models.readings import Read, block_diagonal
from roccvx.models.terms import Expression, Loss, Terms
from roccvx.paths.basis import ISplines
from roccvx.solvers.many import Affine

_LEAST_CASES = 5
"""Bins are pooled to this many expected cases for the user's loss, as for a chi-squared test."""

_PARTS = 4

_MOST_MODES = 5


class DensityProblem(LeastSquares):
    """One basis along the score."""

    def __init__(
        self,
        sample: Sample,
        axis: Floats,
        basis: ISplines,
        terms: Terms,
        loss: Loss | None,
        atoms: Ints,
    ) -> None:
        super().__init__(sample, axis, basis, terms, loss, efficient=True, atoms=atoms)

    def declare(self, c: Expression, read: Read) -> dict[str, Any]:
        return {"nonnegative": c >= 0, "integral": cp.sum(c, axis=0) == 1}

    def residuals(self) -> tuple[Intervals, Counts]:
        """The user's loss gets pooled bins: the median of counts that are mostly 0 says nothing.

        They are pooled by a pilot fit, since pooling by their own counts would bias them.
        """
        sample = self.sample
        if self.loss is None:
            return Intervals.cells(sample), sample
        pilot = DensityProblem(sample, self.axis, self.basis, Terms(), None, self.atoms).fit(sample)
        expected = sample.holding((pilot.coefficients @ pilot.design.mT).clip(0))
        pooled = [_pooled(counts) for counts in expected.counts[:, 0]]
        most = max(map(len, pooled))
        edges = np.array([[0] * (most - len(row)) + row for row in pooled])
        return Intervals(edges[:, :-1], edges[:, 1:]), expected

    @property
    def shaped(self) -> bool:
        return False

    def _loss(self, residuals: Expression) -> Expression:
        """The user's loss may rescale the counts, or a wild bin's would have to go elsewhere."""
        if self.loss is None:
            return super()._loss(residuals)
        standardised = np.sqrt(self.weights) * self.intervals.masses(self.target)
        directions = block_diagonal(standardised[..., None], 1)[0]
        return super()._loss(residuals + directions @ cp.Variable(len(standardised)))


class Subdivided(DensityProblem):
    """For knots that the user chose. Between distant ones, ``c >= 0`` rules out even a Gaussian.

    So the coefficients are those of the same spline on closer knots, which lie nearer to it.
    """

    def declare(self, c: Expression, read: Read) -> dict[str, Any]:
        return super().declare(c, read) | {"nonnegative": self._subdivision @ c >= 0}

    @property
    def shaped(self) -> bool:
        return True

    @cached_property
    def _subdivision(self) -> Floats:
        return np.asarray(block_diag(self.basis.subdivided(_PARTS), np.eye(self.atoms.size)))


class Decreasing(DensityProblem):
    """A density that never rises with the user's score."""

    def declare(self, c: Expression, read: Read) -> dict[str, Any]:
        sign = 1 if self.sample.scale.direction == "higher" else -1
        return super().declare(c, read) | {"decreasing": sign * self.second_differences @ c <= 0}

    @property
    def shaped(self) -> bool:
        return True


class Unimodal(DensityProblem):
    """A density that rises and then falls. That is convex only once the mode is fixed.

    So each member is first fitted freely, and takes the peak of its coefficients' unimodal
    regression as its mode. It is fitted again for as long as that moves the mode.
    """

    def declare_at(self, modes: tuple[int, ...], c: Expression, read: Read) -> dict[str, Any]:
        signs = np.where(np.arange(self.basis.size - 1)[:, None] < modes, 1, -1)
        shape = cp.multiply(signs, self.second_differences @ c) >= 0
        return self.declare(c, read) | {"unimodal": shape}

    def minimise(self, program: Program, h: Floats, g: Floats, residuals: Affine | None) -> Floats:
        c = program.minimise(h, g, residuals=residuals)
        used = np.full((len(g), len(c)), -1)
        for _ in range(_MOST_MODES):
            moved = ((modes := self._modes(c)) != used).any(1)
            for shared in np.unique(modes[moved], axis=0):
                rows = moved & (modes == shared).all(1)
                own = residuals and Affine(residuals.offsets[rows], residuals.jacobians[rows])
                c[:, rows] = self._at(program, shared).minimise(h[rows], g[rows], None, own)
            if not moved.any():
                break
            used = modes
        return c

    def fitted_program(self) -> Program:
        return self._at(self.program, self._modes(self.coefficients)[0])

    def _at(self, program: Program, modes: Ints) -> Program:
        key = tuple(modes.tolist())
        return program.variant(key, partial(self.declare_at, key))

    def _modes(self, c: Floats) -> Ints:
        """The index of each density's greatest coefficient, of shape (batch, classes)."""
        spans = self.basis.spans
        heights = (c[..., : spans.size] / spans).swapaxes(0, 1)
        return np.array([[_mode(row, spans) for row in member] for member in heights])


def _mode(heights: Floats, spans: Floats) -> int:
    """The peak of the unimodal sequence that is nearest in weighted least squares."""

    def error(peak: int) -> float:
        sides = (slice(peak, None, -1), slice(peak, None))
        fits = (isotonic_regression(heights[s], weights=spans[s], increasing=False) for s in sides)
        return sum(spans[s] @ (fit.x - heights[s]) ** 2 for s, fit in zip(sides, fits, strict=True))

    steps = np.diff(heights, prepend=-1, append=-1)
    peaks = np.flatnonzero((steps[:-1] > 0) & (steps[1:] <= 0)).tolist()
    return int(peaks[0] if len(peaks) == 1 else min(peaks, key=error))


def _pooled(counts: Floats) -> list[int]:
    """The edges of runs of bins that hold enough cases, or a tenth of a small class."""
    below, edges = np.append(0, counts.cumsum()), [0]
    least = min(_LEAST_CASES, below[-1] / 10)
    for edge in range(1, counts.size):
        if min(below[edge] - below[edges[-1]], below[-1] - below[edge]) >= least:
            edges.append(edge)
    return [*edges, counts.size]
