"""The cross-validated blend of any fitters, which is a fitter too."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cache
from typing import TYPE_CHECKING, Any, Literal, TypeAlias

import numpy as np
from scipy.special import softmax

from roccvx.arrays import Floats
from roccvx.data import scores
from roccvx.data.sample import Counts, Sample
from roccvx.paths.path import Path
from roccvx.paths.smooth import Smooth, mixture
from roccvx.selection.constrained import Constrained
from roccvx.selection.fitter import Component, Draw, Fitter
from roccvx.selection.losses import Loss, point_loss

if TYPE_CHECKING:
    from roccvx.models.model import Model

Rule: TypeAlias = Literal["blend", "best"]

FOLDS = 5

TEMPERATURE = 2.0
"""Weights are exp(-loss / this). At 1 they would be posterior odds; held-out losses are noisier."""

SHRINKAGE = 0.75
"""The optimism that folds measure is noisy. It moves this far towards theory's, if there is any."""

_CONTENDERS = 12.0
"""A candidate whose loss is this much over the least is not refitted to replicates."""


class Blend(Fitter):
    """Candidates weighted by their cross-validated loss.

    That is their loss in sample plus the *optimism* that the folds measure. A batch is not
    cross-validated again: each member adds the same optimism to its own loss in sample.

    Parameters
    ----------
    folds : int or splitter
    akaike : array of shape (candidates,), optional
        The optimism that theory expects of each candidate, if the sample counts cases.
    """

    def __init__(
        self,
        fitters: Sequence[Fitter],
        sample: Sample,
        loss: Loss,
        folds: Any = FOLDS,
        rule: Rule = "blend",
        akaike: Floats | None = None,
    ) -> None:
        self.fitters, self.sample, self.rule = fitters, sample, rule
        self.loss = loss = loss if sample.counted else point_loss
        train, held = sample.folds(folds) if isinstance(folds, int) else scores.split(sample, folds)
        # A splitter may hold each case out several times, or only some cases once.
        coverage = held.above[..., 0].sum() / sample.above[..., 0].sum() if sample.counted else 1
        held_out = np.array([loss(fitter.refit(train), held, sample).sum() for fitter in fitters])
        in_sample = np.array([loss(fitter.path, sample, sample)[0] for fitter in fitters])
        self.optimism = held_out / (coverage or 1) - in_sample
        if akaike is not None and sample.counted:
            self.optimism += (SHRINKAGE if coverage else 1) * (akaike - self.optimism)
        self.losses = in_sample + self.optimism
        self.weights = self._weights(self.losses[:, None])
        self.path = _mixed([f.path for f in fitters], self.weights)

    @property
    def components(self) -> list[Component]:
        return [
            replace(part, loss=float(loss), weight=float(weight * part.weight))
            for fitter, loss, (weight,) in zip(self.fitters, self.losses, self.weights, strict=True)
            for part in fitter.components
        ]

    def refit(self, batch: Counts) -> Path:
        return self._blended(batch, lambda fitter: fitter.refit(batch))

    def replicate(self, batch: Counts, draw: Draw) -> Path:
        plain = cache(draw)  # candidates share it: a mean of independent draws varies too little

        def shared(*given: Any) -> Smooth:
            return draw(*given) if given else plain()

        return self._blended(batch, lambda fitter: fitter.replicate(batch, shared))

    def _blended(self, batch: Counts, fit: Callable[[Fitter], Path]) -> Path:
        losses = self._on_log_scale(self.losses)
        contenders = np.flatnonzero(losses <= losses.min() + _CONTENDERS)
        paths = [fit(self.fitters[index]) for index in contenders.tolist()]
        fitted = np.array([self.loss(path, batch, self.sample) for path in paths])
        return _mixed(paths, self._weights(fitted + self.optimism[contenders, None]))

    def model(self, component: int | None) -> "Model":
        if component is None:
            used = np.flatnonzero(self.weights).tolist()
            whole = self.fitters[used[0]] if len(used) == 1 else Constrained(self, self.sample)
            return whole.model(None)
        owners = [(f, index) for f in self.fitters for index in range(len(f.components))]
        fitter, index = owners[component]
        return fitter.model(index)

    def _on_log_scale(self, losses: Floats) -> Floats:
        """Squared errors become the log loss of Gaussian noise of unknown size."""
        if self.sample.counted:
            return losses
        return np.asarray((self.sample.scale.size - 1) / 2 * np.log(np.maximum(losses, 1e-24)))

    def _weights(self, losses: Floats) -> Floats:
        losses = self._on_log_scale(losses)
        if self.rule == "best":
            return np.asarray(np.eye(len(losses))[losses.argmin(0)].T)
        return np.asarray(softmax(-losses / TEMPERATURE, axis=0))


def _mixed(paths: Sequence[Path], weights: Floats) -> Path:
    used = np.flatnonzero(weights.any(1)).tolist()
    return paths[used[0]] if len(used) == 1 else mixture([paths[i] for i in used], weights[used])
