"""Laplace's approximation to the evidence for a penalised logistic regression."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from roccvx.arrays import Floats, Ints
from roccvx.methods.logistic import Logistic, chances
from roccvx.selection.blend import blend_weights

_DOUBT, _MOST_DOUBT = 0.7, 2
"""The best threshold follows from each class's expected chance, not from its likeliest. That is
taken as the mean at so many standard errors to either side of the fit, but no further than the
second figure in log odds: where one class is absent the error is vast, yet lies all to one side."""


class Posterior(NamedTuple):
    """Fits by member of a batch, then by candidate.

    Attributes
    ----------
    odds, variances : array
        The log odds of a positive at each cell's edges and middle, and how unsure they are.
    losses : array
        Minus twice the log evidence.
    """

    coefficients: Floats
    odds: Floats
    variances: Floats
    losses: Floats

    @classmethod
    def of(
        cls, regression: Logistic, basis: Floats, counts: Floats, smoothing: Floats, c: Floats
    ) -> "Posterior":
        """That of fits `c`, with the penalty as a Gaussian prior, along one axis of rows."""
        roots = regression.roots(counts, smoothing, c)
        # Adding ones gives the level, which no penalty touches, the same prior in every candidate.
        prior = np.linalg.slogdet(regression.program.penalty(smoothing) + 1)[1]
        posterior = -2 * np.log(roots.diagonal(axis1=1, axis2=2)).sum(1)
        losses = 2 * regression.objective(counts, smoothing, c) + posterior - prior
        whitened = basis @ roots
        return cls(c, c @ basis.T + regression.offset, np.vecdot(whitened, whitened), losses)

    def grouped(self, *shape: int) -> "Posterior":
        """The same, with its rows laid out in a shape."""
        return Posterior(*(field.reshape(*shape, *field.shape[1:]) for field in self))

    def shares(self, *, doubtful: bool = True) -> Floats:
        """Each class's chance, by member and place, in the blend of the candidates."""
        doubt = doubtful * (_DOUBT * np.sqrt(self.variances)).clip(None, _MOST_DOUBT)
        each = (chances(self.odds - doubt) + chances(self.odds + doubt)) / 2
        return np.asarray((blend_weights(self.losses, axis=1)[:, None] @ each)[:, :, 0])

    def freedom(self, counts: Floats) -> Floats:
        """The effective number of coefficients that each fit spends on the labels."""
        information = chances(self.odds[..., 1::2]).prod(0) * counts.sum(0)[:, None]
        return np.asarray(np.vecdot(information, self.variances[..., 1::2]))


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
