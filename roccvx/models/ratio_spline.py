"""The log likelihood ratio of Kanungo and Haralick's equation (7), as a P-spline.

With ``n0`` negatives and ``n1`` positives in each cell, and log odds ``eta = B c + offset``::

    minimise    n0 @ log(1 + exp(eta)) + n1 @ log(1 + exp(-eta))
                + (smoothing |D^order c|^2 + tension |D c|^2) / 2
    subject to  D c >= 0,  if the ROC curve is to be concave

``B`` holds cubic B-splines on even knots, and ``D`` takes differences. The offset is the log odds
of the sample's class mix, which makes ``B c`` the log likelihood ratio. See Eilers and Marx (1996),
*Flexible smoothing with B-splines and penalties*.
"""

from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from typing import TYPE_CHECKING, Any, Self

import numpy as np
from scipy.special import expit

from roccvx.arrays import Bools, Floats, Ints

if TYPE_CHECKING:
    from roccvx.solvers.many import Compiled

_LEAST_VARIANCE, _MOST_DAMPED = 1e-13, 1e6
"""The first keeps the Hessian invertible where every cell is fitted as certain. It counts for no
more cases a cell than the second, or it would slow Newton's method to a crawl."""


@dataclass(frozen=True, eq=False)
class LogisticLoss:
    """Minus the log likelihood of the labels. Log odds have shape (n_fits, n_cells).

    Attributes
    ----------
    counts : array of shape (2, n_fits, n_cells)
    """

    counts: Floats

    def expression(self, log_odds: Any) -> Any:
        """The first fit's loss, in CVXPY."""
        import cvxpy as cp

        negatives, positives = self.counts[:, 0]
        return negatives @ cp.logistic(log_odds) + positives @ cp.logistic(-log_odds)

    def value(self, log_odds: Floats) -> Floats:
        """Each fit's loss."""
        negatives, positives = self.counts
        either, excess = np.log1p(np.exp(-abs(log_odds))), np.maximum(log_odds, 0)
        return np.asarray(
            np.vecdot(negatives, either + excess) + np.vecdot(positives, excess - log_odds + either)
        )

    def derivatives(self, log_odds: Floats) -> tuple[Floats, Floats]:
        """The first and the second derivative in each cell's log odds."""
        (negatives, positives), (q, p) = self.counts, class_probabilities(log_odds)
        cases = negatives + positives
        least = _LEAST_VARIANCE * np.minimum(cases, _MOST_DAMPED)
        return negatives * p - positives * q, cases * p * q + least


def class_probabilities(log_odds: Floats) -> Floats:
    """P(negative) and P(positive) on a new first axis, both to full relative precision.

    This is `expit` of either sign, from one exponential: the bootstrap's inner loop.
    """
    both = np.empty((2, *log_odds.shape))
    np.exp(log_odds.clip(-300, 300), out=both[1])
    np.reciprocal(both[1] + 1, out=both[0])
    both[1] *= both[0]
    return both


def b_splines(x: Floats, size: int) -> Floats:
    """Cubic B-splines on even knots, of shape (*x.shape, size), for `x` from 0 to 1."""
    distance = abs(x[..., None] * (size - 3) + 1 - np.arange(size))  # in knots, from each peak
    outer, inner = np.maximum(2 - distance, 0), np.maximum(1 - distance, 0)
    return np.asarray((outer * outer * outer - 4 * inner * inner * inner) / 6)


@lru_cache(maxsize=1024)
def penalty_root(size: int, order: int, smoothing: float, tension: float) -> Floats:
    """The matrix ``R``, of shape (2 * size, size), for which the penalty is ``|R c|^2 / 2``.

    Smoothing pulls the log ratio towards a straight line or, at `order` 3, towards a parabola: that
    of two Gaussians. Tension pulls it level, which keeps the fit to separated classes finite.
    """
    root, identity = np.zeros((2 * size, size)), np.eye(size)
    root[: size - order] = np.sqrt(smoothing) * np.diff(identity, order, axis=0)
    root[size:-1] = np.sqrt(tension) * np.diff(identity, axis=0)
    return root


@dataclass(frozen=True, eq=False)
class Design:
    """B-splines at the cells' midpoints, as a `matrix` of shape (n_cells, size)."""

    matrix: Floats

    def gram(self, weights: Floats) -> Floats:
        """``B' diag(w) B`` for each row of weights."""
        products, places = self._band
        return np.asarray(weights @ products).take(places, axis=1)

    @cached_property
    def _band(self) -> tuple[Floats, Ints]:
        """The products of the columns that overlap, after one of zeros, and where each belongs."""
        columns = np.ascontiguousarray(self.matrix.T)
        first, second = np.triu(columns @ self.matrix).nonzero()
        places = np.zeros((len(columns), len(columns)), np.int64)
        places[first, second] = places[second, first] = np.arange(1, first.size + 1)
        return np.vstack([0 * columns[0], columns[first] * columns[second]]).T, places


@dataclass(frozen=True, eq=False)
class RatioProblems:
    """A batch of these problems on one design. Coefficients have shape (n_fits, size).

    Attributes
    ----------
    penalty : array of shape (n_fits, size, size)
        ``R' R``, from `penalty_root`.
    shift : array of shape (n_fits, size)
        ``R' z``, which moves the penalty to ``|R c - z|^2 / 2``.
    """

    design: Design
    offset: float
    loss: LogisticLoss
    penalty: Floats
    shift: Floats

    def declare(self, c: Any) -> tuple[Any, Any]:
        """The first problem's loss and objective, in a CVXPY variable of shape (size,)."""
        import cvxpy as cp

        loss = self.loss.expression(self.design.matrix @ c + self.offset)
        return loss, loss + cp.quad_form(c, cp.psd_wrap(self.penalty[0])) / 2

    def constraints(self, c: Any) -> dict[str, Any]:
        """Its CVXPY constraints, by name."""
        return {}

    def log_odds(self, c: Floats) -> Floats:
        return np.asarray(c @ self.design.matrix.T + self.offset)

    def objective(self, c: Floats) -> Floats:
        penalty = np.vecdot(_times(self.penalty, c) / 2 - self.shift, c)
        return np.asarray(self.loss.value(self.log_odds(c)) + penalty)

    def quadratic_model(self, log_odds: Floats) -> tuple[Floats, Floats]:
        """``H`` and ``g`` of the expansion ``c' H c / 2 + g' c`` about some log odds."""
        slopes, curvatures = self.loss.derivatives(log_odds)
        linear = (slopes - curvatures * (log_odds - self.offset)) @ self.design.matrix
        return self.design.gram(curvatures) + self.penalty, linear - self.shift

    def minimum(self, hessians: Floats, linear: Floats) -> Floats:
        """That of each quadratic model."""
        return np.asarray(np.linalg.solve(hessians, -linear[..., None])[..., 0])

    def start(self) -> Floats:
        """Coefficients near the optimum: one Newton step from the cells' own log odds."""
        negatives, positives = self.loss.counts + expit([[[-self.offset]], [[self.offset]]])
        return self.minimum(*self.quadratic_model(np.log(positives / negatives)))

    def first_step(self, c: Floats, inverse_hessians: Floats) -> Floats:
        """Coefficients nearer the optimum, by the Hessians of like problems."""
        slopes, _ = self.loss.derivatives(self.log_odds(c))
        gradients = slopes @ self.design.matrix + _times(self.penalty, c) - self.shift
        return c - _times(inverse_hessians, gradients)

    def newton_step(self, c: Floats) -> tuple[Floats, Floats]:
        hessians, linear = self.quadratic_model(self.log_odds(c))
        step = self.minimum(hessians, linear) - c
        return step, np.vecdot(_times(hessians, step), step)

    def __getitem__(self, chosen: Bools) -> Self:
        loss = LogisticLoss(self.loss.counts[:, chosen])
        return replace(self, loss=loss, penalty=self.penalty[chosen], shift=self.shift[chosen])


class ConcaveRatioProblems(RatioProblems):
    """The same with rising coefficients, so that each Newton step is a quadratic program."""

    def constraints(self, c: Any) -> dict[str, Any]:
        return _rising(c)

    def first_step(self, c: Floats, inverse_hessians: Floats) -> Floats:
        return c  # a free step could leave the feasible set

    def minimum(self, hessians: Floats, linear: Floats) -> Floats:
        return _compiled_rising(linear.shape[1]).minimise(hessians, linear)


def _rising(c: Any) -> dict[str, Any]:
    return {"concave": c[1:] >= c[:-1]}


@lru_cache(maxsize=64)
def _compiled_rising(size: int) -> "Compiled":
    import cvxpy as cp

    from roccvx.solvers.many import compile_problem

    c = cp.Variable(size)
    return compile_problem(cp.Problem(cp.Minimize(0), list(_rising(c).values())), c)


def _times(matrices: Floats, vectors: Floats) -> Floats:
    return np.asarray((matrices @ vectors[..., None])[..., 0])
