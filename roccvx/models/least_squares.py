"""Fitting each class's cumulative mass by I-splines: what ROC and density splines share."""

from abc import ABC, abstractmethod
from typing import Any, NamedTuple, Self

import cvxpy as cp
import numpy as np

from roccvx.arrays import Floats, Ints
from roccvx.data.sample import Counts, Sample
from roccvx.models.families import Linear
from roccvx.models.grid import Grid, breaks
from roccvx.models.model import Model
from roccvx.models.program import Program
from roccvx.models.readings import Read, block_diagonal, stacked
from roccvx.models.terms import Expression, Loss, Terms, convex
from roccvx.paths.basis import ISplines
from roccvx.solvers import reweighting
from roccvx.solvers.many import Affine

FLOOR_CASES = 2
"""These cases, spread over the cells, join the fitted ones in the weights. A cell that is fitted as
empty then cannot dominate."""

_TIE_BREAK = 1e-7
"""A roughness penalty just large enough to decide what the data leaves open, for any solver.
Weights that are inverse variances need 1,000 times as much for each case."""


class Intervals(NamedTuple):
    """Runs of cells, each of whose masses gives one residual. Edges have shape (classes, rows)."""

    lower: Ints
    upper: Ints

    @classmethod
    def cells(cls, sample: Sample) -> "Intervals":
        """Each cell. Their errors are all but independent."""
        edges = np.tile(np.arange(sample.scale.size + 1), (len(sample.above), 1))
        return cls(edges[:, :-1], edges[:, 1:])

    @classmethod
    def points(cls, sample: Sample) -> "Intervals":
        """All that lies below each edge."""
        edges = np.tile(np.arange(sample.scale.size + 1), (len(sample.above), 1))
        return cls(0 * edges, edges)

    def masses(self, batch: Counts) -> Floats:
        """Each one's share of its class, of shape (classes, batch, rows)."""
        classes = zip(batch.rates, self.lower, self.upper, strict=True)
        return np.stack([rates[:, lower] - rates[:, upper] for rates, lower, upper in classes])


class LeastSquares(ABC):
    """Minimises ``loss(sqrt(w) (D c - m))``, for observed masses `m` and the basis's masses `D`.

    Coefficients have shape (classes, batch, size), and weights (classes, batch or 1, rows).

    Parameters
    ----------
    axis : array of shape (cells + 1,)
        The edges, from 0 to 1. The basis is a function of this, which is linear within a cell.
    efficient : bool
        Whether to weight counted cases by their precision, or each point equally.
    atoms : array
        Cells that get a mass of their own on top of the spline's.
    """

    def __init__(
        self,
        sample: Sample,
        axis: Floats,
        basis: ISplines,
        terms: Terms,
        loss: Loss | None,
        *,
        efficient: bool,
        atoms: Ints,
    ) -> None:
        self.sample, self.axis, self.basis, self.atoms = sample, axis, basis, atoms
        self.terms, self.loss, self.efficient = terms, loss, efficient and sample.counted
        self.size = basis.size + atoms.size
        self.intervals, self.expected = Intervals.points(sample), sample.with_above(sample.above)
        if self.efficient:
            self.intervals, self.expected = self.residuals()
        self.cumulative = np.hstack([basis(axis), np.arange(axis.size)[:, None] > atoms])
        self.design = self.cumulative[self.intervals.upper] - self.cumulative[self.intervals.lower]
        self.second_differences = np.zeros((basis.size - 1, self.size))
        self.second_differences[:, : basis.size] = basis.second_differences
        self.tie_break = _TIE_BREAK * (1e3 * sample.effective.mean() if self.efficient else 1)

    @abstractmethod
    def residuals(self) -> tuple[Intervals, Counts]:
        """Whose masses are compared under efficient weighting, and a table to standardise them."""

    @abstractmethod
    def declare(self, c: Expression, read: Read) -> dict[str, Any]:
        """The constraints on coefficients of shape (size, classes)."""

    @property
    @abstractmethod
    def shaped(self) -> bool:
        """Whether the constraints depend on the knots."""

    def objective(self, c: Expression) -> tuple[Expression, Expression]:
        """The loss, and the tie-breaking penalty."""
        roots, observed = np.sqrt(self.weights[:, 0]), self.intervals.masses(self.target)[:, 0]
        residuals = cp.hstack(
            [
                cp.multiply(roots[k], self.design[k] @ c[:, k] - observed[k])
                for k in range(len(roots))
            ]
        )
        roughness = cp.sum_squares(self.second_differences @ c) if self.basis.size > 1 else 0
        return self._loss(residuals), self.tie_break * roughness

    def is_determined(self) -> bool:
        """Whether the cells settle every coefficient."""
        masses = np.diff(self.cumulative, axis=0) if self.efficient else self.cumulative
        columns = masses / np.maximum(abs(masses).max(0), 1e-6)
        return bool(np.linalg.matrix_rank(columns, tol=1e-5) == self.size)

    def fit(self, target: Counts) -> Self:
        """Fit one table. A solver that the user named has the last word."""
        self.target, self.family = target, self._family()
        start = np.full((len(target.above), 1, self.size), 1 / self.size)
        key = None if self.shaped else (type(self), start.shape)
        self.program = Program(self.sample, self.family, start, self.declare, self.terms, key=key)
        self.weights = self._weights(target)
        if self.loss is None:
            self.coefficients = self._by_squares(self.intervals.masses(target), self.weights)
        else:
            self.with_loss = self.program.with_loss(self._loss, self.intervals.upper.size)
            self.smooth_loss = reweighting.is_smooth_sum(self._loss, self.intervals.upper.size)
            self.coefficients = self._by_cones(self.intervals.masses(target), self.weights)
        self.coefficients = self.fitted_program().confirmed(self.objective, self.coefficients)
        return self

    def refit(self, batch: Counts) -> Floats:
        """The coefficients for each member of a batch."""
        return self._solve(self.intervals.masses(batch), self._weights(batch))

    def replicate(self, batch: Counts) -> Floats:
        """The same with the sample's weights, which a fold may not use: they saw its test cases."""
        return self._solve(self.intervals.masses(batch), self.weights)

    def model(self) -> Model:
        return self.fitted_program().model(self.objective, self.coefficients)

    def fitted_program(self) -> Program:
        """The program that the coefficients came from."""
        return self.program

    def minimise(self, program: Program, h: Floats, g: Floats, residuals: Affine | None) -> Floats:
        """The coefficients that a program gives. A subclass may search over several."""
        return program.minimise(h, g, residuals=residuals)

    def _family(self) -> Linear:
        edges = np.arange(self.axis.size, dtype=np.float64)
        grid = Grid(breaks(self.axis, self.basis.knots), self.basis.degree)
        cell = np.minimum(grid.nodes.astype(np.int64), edges.size - 2)[:, None]
        splines = self.basis(np.interp(grid.nodes, edges, self.axis), 1) * np.diff(self.axis)[cell]
        return Linear(grid, np.hstack([splines, cell == self.atoms]))

    def _loss(self, residuals: Expression) -> Expression:
        return convex("loss", (self.loss or cp.sum_squares)(residuals), "cvxpy.norm1")

    def _weights(self, batch: Counts) -> Floats:
        """Each residual's weight: for counted cases, one over its variance."""
        if not self.efficient:
            return batch.point_weights
        sizes = self.sample.effective[:, None, None]
        if self.loss is not None:
            shares = (self.intervals.masses(self.expected) * sizes + 0.5) / (sizes + 1)
            return np.asarray(sizes / (shares * (1 - shares)))
        # A pilot fit gives the variances, so the next is a step of Fisher scoring.
        widths = np.diff(self.axis + self.sample.u) / 2
        pilot = self._by_squares(self.intervals.masses(batch), sizes / widths) @ self.design.mT
        return np.asarray(sizes / (pilot.clip(0) + FLOOR_CASES / sizes * widths))

    def _solve(self, masses: Floats, weights: Floats) -> Floats:
        if self.loss is None:
            return self._by_squares(masses, weights)
        weights = np.broadcast_to(weights, masses.shape)
        if not self.smooth_loss:
            return self._by_cones(masses, weights)

        def least_squares(factors: Floats, members: Ints) -> tuple[Floats, Floats]:
            m, w = masses[:, members], weights[:, members]
            c = self._by_squares(m, w * factors.reshape(len(members), len(m), -1).swapaxes(0, 1))
            return c.swapaxes(0, 1), stacked(np.sqrt(w) * (c @ self.design.mT - m))

        shape = masses.shape[1], self.intervals.upper.size
        by_member, converged = reweighting.reweighted(self._loss, least_squares, shape)
        c = by_member.swapaxes(0, 1)
        if not converged.all():
            c[:, ~converged] = self._by_cones(masses[:, ~converged], weights[:, ~converged])
        return c

    def _by_squares(self, masses: Floats, weights: Floats) -> Floats:
        grams = (self.design.mT[:, None] * weights[:, :, None]) @ self.design[:, None]
        gradients = -2 * stacked((weights * masses) @ self.design)
        hessians = block_diagonal(2 * (grams + self._roughness), len(gradients))
        return self.minimise(self.program, hessians, gradients, None)

    def _by_cones(self, masses: Floats, weights: Floats) -> Floats:
        (classes, batch, _), roots = masses.shape, np.sqrt(weights)
        jacobians = block_diagonal(roots[..., None] * self.design[:, None], batch)
        hessians = block_diagonal(np.tile(2 * self._roughness, (classes, 1, 1, 1)), batch)
        residuals = Affine(-stacked(roots * masses), jacobians)
        return self.minimise(self.with_loss, hessians, np.zeros(hessians.shape[:2]), residuals)

    @property
    def _roughness(self) -> Floats:
        return np.asarray(self.tie_break * self.second_differences.T @ self.second_differences)
