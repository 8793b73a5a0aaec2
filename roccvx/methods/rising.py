"""Fitting each class's cumulative mass by a spline that rises from 0 to 1.

Along `u` that gives a ROC spline, and along the score a density spline.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import cvxpy as cp
import numpy as np

from roccvx.arrays import Floats, Ints
from roccvx.convex.declarations import Expression, Model, RisingSplines
from roccvx.convex.program import Constraints, Program
from roccvx.data import urns
from roccvx.data.sample import Sample
from roccvx.paths.basis import RisingBasis
from roccvx.paths.smooth import Smooth, probes, through
from roccvx.selection.fitter import Component, Fitter

_REWEIGHTS = 2
"""Each is a step of Fisher scoring towards the maximum of the multinomial likelihood."""

_FLOOR, _FLOOR_CASES = 0.02, 10
"""A share of each cell's width joins its fitted mass in the weights, so that a cell fitted as empty
cannot dominate. It shrinks to so many cases in all, or it would swamp low error rates."""

_TIE_BREAK = {True: 1e-4, False: 1e-7}
"""A roughness penalty just large enough to decide what the data leaves open, for any solver.
Efficient weights, which are far greater than equal ones, need the first."""


@dataclass(frozen=True, kw_only=True)
class Options:
    """What the user chose of the convex problem."""

    efficient: bool = True
    concave: bool = False
    loss: Callable[[Expression], Expression] | None = None
    constraints: Constraints | None = None
    solver: str | None = None


class RisingFitter(Fitter, ABC):
    """One basis, on an axis that is linear within each cell.

    Parameters
    ----------
    axis : array of shape (cells + 1,)
        The edges, from 0 to 1.
    atoms : array
        Cells that get a mass of their own on top of the spline's.
    """

    path: Smooth

    def __init__(
        self,
        sample: Sample,
        axis: Floats,
        basis: RisingBasis,
        placement: str,
        options: Options,
        *,
        atoms: Ints | None = None,
    ) -> None:
        self.sample, self.axis, self.basis, self.placement = sample, axis, basis, placement
        self.options, self.atoms = options, np.zeros(0, np.int64) if atoms is None else atoms
        self.efficient = options.efficient and sample.counted
        self.presumes = options.constraints is not None
        self.size = basis.size + self.atoms.size
        edges = np.arange(axis.size, dtype=np.float64)
        self.breaks = np.union1d(edges, np.interp(np.setdiff1d(basis.knots, axis), axis, edges))
        cumulative = self.cumulative(edges)
        self.design = np.diff(cumulative, axis=0) if self.efficient else cumulative

    @cached_property
    def determined(self) -> bool:
        """Whether the cells settle every coefficient."""
        columns = self.design / np.maximum(abs(self.design).max(0), 1e-6)
        return bool(np.linalg.matrix_rank(columns, tol=1e-5) == self.size)

    def fit(self, *, alone: bool = False) -> "RisingFitter":
        """Fit the sample: by CVXPY itself if this is the only candidate or a solver is named."""
        options, open_ended = self.options, alone or not (self.sample.counted and self.determined)
        self.smoothing = _TIE_BREAK[self.efficient] * open_ended
        needed: tuple[tuple[float, ...], ...] = ()
        if open_ended or options.concave:
            needed = tuple(map(tuple, np.pad(self.basis.bends, [(0, 0), (0, self.atoms.size)])))
        declaration = RisingSplines(self.size, len(self.sample.above), options.concave, needed)
        self.program = Program(declaration, self.expressions, options.constraints, options.solver)
        self.flows = through(self.velocity(probes(self.breaks, self.basis.degree)))
        self.flows *= np.diff(self.breaks)[:, None]
        self.weights = self._reweighted(self.sample)
        if alone or options.solver:
            self.coefficients = _shares(self.model(0).coefficients.value.T[:, None])
        else:
            self.coefficients = self._solve(self.sample, self.weights)
        self.path = self._path(self.coefficients)
        return self

    def refit(self, batch: Sample, rng: np.random.Generator | None = None) -> Smooth:
        """A replicate keeps the sample's weights. A fold may not: they have seen its test cases."""
        weights = self._reweighted(batch) if rng is None else self.weights
        return self._path(self._solve(batch, weights))

    def model(self, component: int) -> Model:
        return self._model(self._targets(self.sample)[:, 0], self.weights[:, 0])

    @abstractmethod
    def expressions(self, c: Expression) -> dict[str, Callable[..., Expression]]:
        """The functions that a model offers its user."""

    def describe(self, method: str, degree: int, knots: Floats, parameters: int) -> list[Component]:
        """This fit as the one component."""
        component = Component(
            method=method,
            placement=self.placement,
            degree=degree,
            knots=knots,
            coefficients=self.coefficients[:, 0].T.copy(),
            parameters=parameters,
        )
        return [component]

    def cumulative(self, position: Floats) -> Floats:
        """Each basis function at each position."""
        ramps = (position[..., None] - self.atoms).clip(0, 1)
        return np.concatenate([self.basis(self._along(position)), ramps], axis=-1)

    def velocity(self, position: Floats) -> Floats:
        """Their derivatives with respect to the position."""
        cell = np.minimum(position.astype(np.int64), self.axis.size - 2)[..., None]
        splines = self.basis(self._along(position), 1) * np.diff(self.axis)[cell]
        return np.concatenate([splines, cell == self.atoms], axis=-1)

    def _along(self, position: Floats) -> Floats:
        return np.interp(position, np.arange(self.axis.size), self.axis)

    def _targets(self, batch: Sample) -> Floats:
        return urns.per_cell(batch.rates) if self.efficient else 1 - batch.rates

    def _reweighted(self, batch: Sample) -> Floats:
        """Each residual's weight. Unlike cumulative points, cells have independent errors."""
        if not self.efficient:
            seen = np.ones(batch.above.shape[1:]) if batch.seen is None else batch.seen
            return np.broadcast_to(seen.astype(np.float64), batch.above.shape)
        sizes = self.sample.effective[:, None, None]
        widths = np.diff(self.axis + self.sample.u) / 2
        floor = np.minimum(_FLOOR, _FLOOR_CASES / sizes) * widths
        weights = sizes / widths
        for _ in range(_REWEIGHTS):
            weights = sizes / (self._least_squares(batch, weights) @ self.design.T + floor)
        return np.asarray(weights)

    @cached_property
    def _unit(self) -> float:
        """Dividing by this keeps the objective near 1 at any sample size."""
        return float(self.sample.effective.mean()) if self.efficient else 1.0

    def _solve(self, batch: Sample, weights: Floats) -> Floats:
        if self.options.loss is None:
            return self._least_squares(batch, weights)
        targets = self._targets(batch).swapaxes(0, 1)
        members = zip(targets, np.broadcast_to(weights.swapaxes(0, 1), targets.shape), strict=True)
        return _shares(
            np.stack([self._model(*member).coefficients.value.T for member in members], 1)
        )

    def _least_squares(self, batch: Sample, weights: Floats) -> Floats:
        """Coefficients by class, member and basis function, on the compiled matrices."""
        classes, size, weights = len(batch.above), self.size, 2 * weights / self._unit
        hessians = np.zeros((batch.batch, classes * size, classes * size))
        for index, gram in enumerate((self.design.T * weights[:, :, None]) @ self.design):
            block = slice(index * size, (index + 1) * size)
            hessians[:, block, block] = gram
        gradients = -np.hstack(list((weights * self._targets(batch)) @ self.design))
        x = self.program.minimise(hessians, gradients, np.full(batch.batch, self.smoothing))
        return _shares(x.reshape(-1, classes, size).swapaxes(0, 1))

    def _model(self, targets: Floats, weights: Floats) -> Model:
        loss: Any = self.options.loss

        def misfit(c: Expression) -> Expression:
            if loss is None:
                scaled = np.sqrt(weights / self._unit).T
                return cp.sum_squares(cp.multiply(scaled, self.design @ c - targets.T))
            residuals = cp.multiply(np.sqrt(weights).T, self.design @ c - targets.T)
            return cp.sum(loss(cp.vec(residuals, order="F"))) / self._unit

        return self.program.solved(misfit, self.smoothing, quadratic=loss is None)

    def _path(self, coefficients: Floats) -> Smooth:
        return Smooth.integrate(self.breaks, coefficients @ self.flows.swapaxes(1, 2)[:, None])


def _shares(coefficients: Floats) -> Floats:
    """Verified coefficients, rid of the solver's rounding."""
    positive = coefficients.clip(0)
    return np.asarray(positive / positive.sum(-1, keepdims=True))
