"""Laplace's approximation to the evidence for a penalised logistic regression."""

from collections.abc import Iterable

import numpy as np

from roccvx.arrays import Floats, Ints
from roccvx.methods.logistic import Logistic


def log_evidence(regression: Logistic, counts: Floats, smoothing: Floats, c: Floats) -> Floats:
    """The log marginal likelihood of each fit, with the penalty as a Gaussian prior."""
    # Adding ones gives the level, which no penalty touches, the same prior in every candidate.
    prior = np.linalg.slogdet(regression.program.penalty(smoothing) + 1)[1]
    posterior = np.linalg.slogdet(regression.hessian(counts, smoothing, c))[1]
    return np.asarray((prior - posterior) / 2 - regression.objective(counts, smoothing, c))


class Expansion:
    """Several fits to second order in the counts, so that a replicate need refit only one.

    With ``roots @ roots.T`` a fit's inverse Hessian, ``change @ pulls`` is the gradient that a
    change of the counts causes, in coordinates where the Hessian is the identity.
    """

    def __init__(self, counts: Floats, fits: Iterable[tuple[Logistic, Floats, Floats]]) -> None:
        """`fits` has each regression, with its smoothings and their coefficients."""
        parts = []
        for regression, smoothing, c in fits:
            root = regression.roots(counts, smoothing, c)
            negative, positive = (surprises := regression.surprises(c))[..., None]
            whitened = regression.design @ root
            pull = np.hstack([np.exp(-positive) * whitened, -np.exp(-negative) * whitened])
            parts.append((c, root, np.hstack(list(surprises)), pull))
        self.coefficients, self.roots, surprises, self.pulls = map(
            np.vstack, zip(*parts, strict=True)
        )
        self.counts, self.surprises = counts, surprises.T

    def losses(self, counts: Floats) -> Floats:
        """What each member of a batch adds to each fit's loss, minus twice the log evidence."""
        change = np.hstack(list(counts - self.counts))
        gradients = change @ self.pulls
        return np.asarray(2 * change @ self.surprises - np.vecdot(gradients, gradients).T)

    def first_step(self, counts: Floats, fits: Ints) -> Floats:
        """The coefficients of one fit for each member of a batch, after a Newton step."""
        change, c = np.hstack(list(counts - self.counts)), self.coefficients[fits]
        for fit in np.unique(fits):
            c[fits == fit] -= change[fits == fit] @ self.pulls[fit] @ self.roots[fit].T
        return c
