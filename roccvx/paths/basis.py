"""Spline bases on [0, 1]."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from roccvx.arrays import Floats


@dataclass(frozen=True, eq=False)
class ISplines:
    """Integrated B-splines. Each rises from 0 to 1, so a convex combination of them does too.

    See Ramsay (1988), *Monotone regression splines in action*.
    """

    knots: Floats
    degree: int

    @property
    def size(self) -> int:
        return self.knots.size + self.degree

    @property
    def spans(self) -> Floats:
        """The length over which each rises. A coefficient over it is one of the derivative's."""
        padded = _padded(self.knots, self.degree - 1)
        return padded[self.degree :] - padded[: -self.degree]

    @property
    def second_differences(self) -> Floats:
        """Rows that give the steps between the derivative's B-spline coefficients."""
        rows = np.diff(np.diag(1 / self.spans), axis=0)
        return np.asarray(rows / abs(rows).sum(1, keepdims=True))

    def subdivided(self, parts: int) -> Floats:
        """The matrix that gives the same spline's coefficients once each span is cut into parts."""
        from scipy.interpolate import BSpline

        ends = np.concatenate([[0], self.knots, [1]])
        spline = BSpline(_padded(self.knots, self.degree), self._sums, self.degree)
        for knot in np.linspace(ends[:-1], ends[1:], parts + 1)[1:-1].ravel():
            spline = spline.insert_knot(knot)
        return np.asarray(np.diff(spline.c[: spline.t.size - self.degree - 1], axis=0))

    def __call__(self, x: ArrayLike, derivative: int = 0) -> Floats:
        """Each function's value or derivative at `x`, on a new last axis."""
        return _evaluated(_padded(self.knots, self.degree), self._sums, self.degree, x, derivative)

    @property
    def _sums(self) -> Floats:
        """Each function's B-spline coefficients, as a column."""
        return np.tri(self.size + 1, self.size, -1)


def b_splines(x: ArrayLike, knots: Floats, degree: int, derivative: int = 0) -> Floats:
    """The B-splines with some interior knots at `x`, on a new last axis."""
    return _evaluated(
        _padded(knots, degree), np.eye(knots.size + degree + 1), degree, x, derivative
    )


def _padded(knots: Floats, degree: int) -> Floats:
    return np.concatenate([np.zeros(degree + 1), knots, np.ones(degree + 1)])


def _evaluated(knots: Floats, c: Floats, degree: int, x: ArrayLike, derivative: int) -> Floats:
    from scipy.interpolate import BSpline

    return np.asarray(BSpline.construct_fast(knots, c, degree)(np.clip(x, 0, 1), derivative))
