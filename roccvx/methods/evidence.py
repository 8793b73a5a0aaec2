"""Laplace's approximation to the evidence for a penalised logistic regression."""

from collections.abc import Iterable

import numpy as np

from roccvx.arrays import Floats, Ints
from roccvx.methods.logistic import Logistic

_FULL_DOUBT, _LEAST_DOUBT = 60, 0.3
"""Up to so many cases in the smaller class, the penalty's target is drawn from the whole prior.
With more, replicates find much of the bias by choosing rougher fits, and the draw shrinks."""


def log_evidence(regression: Logistic, counts: Floats, smoothing: Floats, c: Floats) -> Floats:
    """The log marginal likelihood of each fit, with the penalty as a Gaussian prior."""
    # Adding ones gives the level, which no penalty touches, the same prior in every candidate.
    prior = np.linalg.slogdet(regression.program.penalty(smoothing) + 1)[1]
    posterior = np.linalg.slogdet(regression.hessian(counts, smoothing, c))[1]
    return np.asarray((prior - posterior) / 2 - regression.objective(counts, smoothing, c))


class Expansion:
    """Several fits' losses to second order in the counts, so that a replicate need refit only one.

    With ``roots @ roots.T`` a fit's inverse Hessian, ``change @ pulls`` is the gradient that a
    change of the counts causes, in coordinates where the Hessian is the identity.
    """

    def __init__(
        self, counts: Floats, fits: Iterable[tuple[Logistic, Floats, Floats]], losses: Floats
    ) -> None:
        """`fits` has each regression, with its smoothings and their coefficients."""
        parts = []
        for regression, smoothing, c in fits:
            root = np.linalg.inv(np.linalg.cholesky(regression.hessian(counts, smoothing, c))).mT
            negative, positive = (surprises := regression.surprises(c))[..., None]
            whitened = regression.design @ root
            pull = np.hstack([np.exp(-positive) * whitened, -np.exp(-negative) * whitened])
            values, vectors = np.linalg.eigh(regression.program.penalty(smoothing))
            values[:, 0] = 0  # the level, which no penalty touches
            jitter = vectors * np.sqrt(values.clip(0))[:, None]
            parts.append((c, root, np.hstack(list(surprises)), pull, jitter))
        self.coefficients, self.roots, surprise, pull, jitter = map(
            np.vstack, zip(*parts, strict=True)
        )
        doubt = np.clip(np.sqrt(_FULL_DOUBT / counts.sum(2).min()), _LEAST_DOUBT, 1)
        self.surprises, self.pulls, self.jitters = surprise.T, np.hstack(list(pull)), doubt * jitter
        self.counts, self.losses = counts, losses

    def draw(self, counts: Floats, rng: np.random.Generator) -> tuple[Ints, Floats, Floats]:
        """For each replicate: a fit drawn by its evidence there, a tilt, and a first Newton step.

        Resampling shows a penalised fit's variance but not its bias. So each replicate is pulled
        towards a curve drawn from the prior, not towards zero, which tilts its objective.
        """
        change = np.hstack(list(counts - self.counts))
        gradients = (change @ self.pulls).reshape(len(change), self.losses.size, -1)
        losses = self.losses + 2 * change @ self.surprises - np.vecdot(gradients, gradients)
        drawn = (rng.gumbel(size=losses.shape) - losses / 2).argmax(1)
        roots, gradient = self.roots[drawn], gradients[np.arange(len(change)), drawn, :, None]
        tilt = self.jitters[drawn] @ rng.standard_normal(gradient.shape)
        step = roots @ (gradient + roots.swapaxes(1, 2) @ tilt)
        return drawn, tilt[..., 0], self.coefficients[drawn] - step[..., 0]
