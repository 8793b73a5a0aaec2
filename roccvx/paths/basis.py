"""Spline bases on [0, 1]."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike
from scipy.interpolate import BSpline

from roccvx.arrays import Floats


@dataclass(frozen=True, eq=False)
class RisingBasis:
    """I-splines: each rises from 0 to 1, so a convex combination of them does too."""

    knots: Floats
    degree: int

    @property
    def size(self) -> int:
        return self.knots.size + self.degree

    @cached_property
    def _padded(self) -> Floats:
        return np.concatenate([np.zeros(self.degree + 1), self.knots, np.ones(self.degree + 1)])

    @property
    def bends(self) -> Floats:
        """Differences of the derivative's B-spline coefficients: positive ones make it convex."""
        widths = self._padded[self.degree + 1 : -1] - self._padded[1 : self.size + 1]
        rows = np.diff(np.diag(1 / widths), axis=0)
        return np.asarray(rows / abs(rows).sum(1, keepdims=True))

    def __call__(self, x: ArrayLike, derivative: int = 0) -> Floats:
        """Each function's value or derivative at `x`, on a new last axis."""
        sums = np.tri(self.size + 1, self.size, -1)
        spline = BSpline.construct_fast(self._padded, sums, self.degree)
        return np.asarray(spline(np.clip(x, 0, 1), derivative))


def even_cubics(x: ArrayLike, size: int) -> Floats:
    """Cubic B-splines on even knots: coefficients on a line give a straight line."""
    knots = np.arange(-3, size + 1) / (size - 3)
    return np.asarray(BSpline.construct_fast(knots, np.eye(size), 3)(x))
