"""How coefficients give each class's density, and what can be read off those densities.

Densities are with respect to the position, at the nodes of a `Grid`, and have shape
(classes, batch, nodes). Coefficients have shape (classes, batch, size).
"""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from roccvx.arrays import Floats
from roccvx.models.grid import Grid
from roccvx.paths.smooth import Smooth


@dataclass(frozen=True, eq=False)
class Family(ABC):
    """Densities made from a `basis` of shape (nodes, size)."""

    grid: Grid
    basis: Floats

    linear: ClassVar[bool] = True
    """Whether the densities are linear in the coefficients."""

    @abstractmethod
    def densities(self, c: Floats) -> Floats:
        """The densities that some coefficients give."""

    @abstractmethod
    def jacobian(self, weights: Floats, c: Floats) -> Floats:
        """The derivative of ``densities(c) @ weights.T``, of shape (classes, batch, rows, size)."""

    def path(self, c: Floats) -> Smooth:
        """The curves that some coefficients give."""
        return self.grid.path(self.densities(c))

    def towards(self, c: Floats, goal: Floats) -> Floats:
        """The `goal`, or most of the way if a density falls steeply: log has no tangent at zero."""
        steep = (self.densities(goal) < self.densities(c) / 4).any((0, 2), keepdims=True)
        return np.where(steep, goal + (c - goal) / 8, goal)

    def _weighted(self, weights: Floats, factor: Floats) -> Floats:
        """``weights @ diag(factor) @ basis`` for each class and member."""
        if len(weights) < factor.shape[1]:  # then one large product is faster
            products = (weights.T[:, :, None] * self.basis[:, None]).reshape(len(self.basis), -1)
            return (factor @ products).reshape(*factor.shape[:2], len(weights), -1)
        return np.asarray(weights @ (factor[..., None] * self.basis))


@dataclass(frozen=True, eq=False)
class Linear(Family):
    """``B c``, for coefficients that keep it nonnegative."""

    def densities(self, c: Floats) -> Floats:
        return np.asarray(c @ self.basis.T)

    def jacobian(self, weights: Floats, c: Floats) -> Floats:
        return np.broadcast_to(weights @ self.basis, (*c.shape[:2], len(weights), c.shape[2]))

    def path(self, c: Floats) -> Smooth:
        return self.grid.path(self.densities(c).clip(0))  # a solver's zero may be -1e-12


@dataclass(frozen=True, eq=False)
class Multiplied(Linear):
    """``p (B c)``: a spline times the densities `p`."""

    p: Floats

    def densities(self, c: Floats) -> Floats:
        return self.p * super().densities(c)

    def jacobian(self, weights: Floats, c: Floats) -> Floats:
        return self._weighted(weights, self.p)


@dataclass(frozen=True, eq=False)
class LogLinear(Family):
    """``exp(B c + offset)``, over its integral."""

    offset: Floats

    linear = False

    def densities(self, c: Floats) -> Floats:
        logs = c @ self.basis.T + self.offset
        heights = np.exp(logs - logs.max(2, keepdims=True))
        return np.asarray(heights / (heights @ self.grid.weights)[..., None])

    def jacobian(self, weights: Floats, c: Floats) -> Floats:
        densities = self.densities(c)
        values, means = densities @ weights.T, densities * self.grid.weights @ self.basis
        return self._weighted(weights, densities) - values[..., None] * means[:, :, None]
