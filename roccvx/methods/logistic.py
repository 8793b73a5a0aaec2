"""Penalised logistic regression on cells, for a batch at once. Each Newton step is a QP."""

from dataclasses import dataclass
from functools import cached_property

import cvxpy as cp
import numpy as np

from roccvx.arrays import Floats, Ints
from roccvx.convex.declarations import Expression, Misfit
from roccvx.convex.program import Program
from roccvx.errors import SolverError

_MOST_STEPS = 200

_LONGEST = 10
"""A step is at most this, plus half the greatest coefficient. Where a vast class is fitted as
absent the loss has no curvature, and a full step would lose all precision."""

_LEAST_VARIANCE, _MOST_DAMPED = 1e-13, 1e6
"""The first keeps the Hessian invertible where every cell is fitted as certain. It counts for no
more cases a cell than the second, or it would slow Newton's method to a crawl."""


@dataclass(frozen=True, eq=False)
class Logistic:
    """Counts have shape (2, batch, cells), and coefficients (batch, size).

    Attributes
    ----------
    design : array of shape (cells, size)
    offset : float
        The log odds of the sample's class mix, so that the spline is the log likelihood ratio.
    """

    design: Floats
    offset: float
    program: Program

    def misfit(self, counts: Floats) -> Misfit:
        """The exact loss of one member, for CVXPY."""

        def loss(c: Expression) -> Expression:
            odds = self.design @ c + self.offset
            return counts[0] @ cp.logistic(odds) + counts[1] @ cp.logistic(-odds)

        return loss

    def start(self, counts: Floats, smoothing: Floats) -> Floats:
        """Coefficients near the optimum, from the cells' own log odds."""
        prior = chances(np.full((1, 1), self.offset))
        odds = np.log((counts[1] + prior[1]) / (counts[0] + prior[0]))
        return self._step(counts, smoothing, odds)[0]

    def fit(self, counts: Floats, smoothing: Floats, c: Floats, tolerance: float) -> Floats:
        """Minimise the objective from `c`, halving any step that would climb."""

        def value_at(trial: Floats, rows: Ints) -> Floats:
            return self.objective(counts[:, rows], smoothing[rows], trial)

        found, rows = np.empty(c.shape), np.arange(len(c))
        value = value_at(c, rows)
        for _ in range(_MOST_STEPS):
            aim, hessians = self._step(counts[:, rows], smoothing[rows], self._odds(c))
            found[rows], step = aim, aim - c
            promise = _quadratic(hessians + self.program.penalty(smoothing[rows]), step)
            if not (busy := promise > tolerance + 1e-12 * abs(value)).any():
                return found
            rows, c, step, before = rows[busy], c[busy], step[busy], value[busy]
            step /= np.maximum(abs(step).max(1) / (_LONGEST + abs(c).max(1) / 2), 1)[:, None]
            value = value_at(c + step, rows)
            while (worse := (value > before) & (abs(step).max(1) > 1e-9)).any():
                step[worse] /= 2
                value[worse] = value_at(c[worse] + step[worse], rows[worse])
            c = c + step
        raise SolverError("the ratio spline did not converge; raise its smoothing")

    def objective(self, counts: Floats, smoothing: Floats, c: Floats) -> Floats:
        """The logistic loss plus the penalty."""
        loss = (counts * self.surprises(c)).sum((0, 2))
        return np.asarray(loss + _quadratic(self.program.penalty(smoothing), c) / 2)

    def surprises(self, c: Floats) -> Floats:
        """Minus the log of each class's probability in each cell."""
        odds = self._odds(c)
        shared = np.log1p(np.exp(-abs(odds)))
        return np.stack([shared + odds.clip(0), shared - odds.clip(None, 0)])

    def roots(self, counts: Floats, smoothing: Floats, c: Floats) -> Floats:
        """Triangular roots of the inverse Hessians, which are the coefficients' covariances."""
        information = self._gram(_variances(counts, chances(self._odds(c))))
        hessians = information + self.program.penalty(smoothing)
        # The ridge is of the size of rounding, which could leave a stiff Hessian indefinite.
        hessians *= 1 + 1e-14 * np.eye(c.shape[1])
        return np.asarray(np.linalg.inv(np.linalg.cholesky(hessians)).mT)

    def _odds(self, c: Floats) -> Floats:
        return np.asarray(c @ self.design.T + self.offset)

    @cached_property
    def _band(self) -> tuple[Floats, Ints]:
        """The products of the columns that overlap, after one of zeros, and where each belongs."""
        columns = np.ascontiguousarray(self.design.T)
        first, second = np.triu(columns @ self.design).nonzero()
        places = np.zeros((len(columns), len(columns)), np.int64)
        places[first, second] = places[second, first] = np.arange(1, first.size + 1)
        return np.vstack([0 * columns[0], columns[first] * columns[second]]).T, places

    def _gram(self, weights: Floats) -> Floats:
        products, places = self._band
        return np.asarray(weights @ products).take(places, axis=1)

    def _step(self, counts: Floats, smoothing: Floats, odds: Floats) -> tuple[Floats, Floats]:
        """The minimum of the loss's quadratic model at some log odds, and that model's Hessian."""
        negative, positive = both = chances(odds)
        weights = _variances(counts, both)
        pull = counts[0] * positive - counts[1] * negative - weights * (odds - self.offset)
        hessians = self._gram(weights)
        return self.program.minimise(hessians, pull @ self.design, smoothing), hessians


def chances(odds: Floats) -> Floats:
    """Each class's probability at some log odds, both to full relative precision."""
    both = np.empty((2, *odds.shape))
    np.exp(odds.clip(-300, 300), out=both[1])
    np.reciprocal(both[1] + 1, out=both[0])
    both[1] *= both[0]
    return both


def _variances(counts: Floats, shares: Floats) -> Floats:
    """That of each cell's count of positives."""
    cases = counts[0] + counts[1]
    least = _LEAST_VARIANCE * np.minimum(cases, _MOST_DAMPED)
    return np.asarray(cases * shares[0] * shares[1] + least)


def _quadratic(matrices: Floats, vectors: Floats) -> Floats:
    return np.asarray(np.vecdot((matrices @ vectors[..., None])[..., 0], vectors))
