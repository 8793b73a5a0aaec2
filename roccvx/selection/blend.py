"""The weighted mean of any fitters, which is a fitter too."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cache
from typing import TYPE_CHECKING, Any, Literal, TypeAlias

import numpy as np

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
"""Weights are exp(-loss / this). At 1 they would be posterior odds; estimated losses are noisier."""

_CONTENDERS = 12.0
"""A candidate whose loss is this much over the least is not refitted to replicates."""


class Blend(Fitter):
    """Candidates weighted by the loss that they can be expected to have on new data.

    That is their loss in sample plus their `optimism`, of shape (candidates,). Each member of a
    batch weights them again by its own loss in sample, and the same optimism.
    """

    def __init__(
        self,
        fitters: Sequence[Fitter],
        sample: Sample,
        loss: Loss,
        optimism: Floats,
        rule: Rule = "blend",
    ) -> None:
        self.fitters, self.sample, self.rule = fitters, sample, rule
        self.loss, self.optimism = loss, optimism
        self.losses = _in_sample(fitters, sample, loss) + optimism
        self.weights = self._weights(self.losses[:, None])
        self.path = _mixed([f.path for f in fitters], self.weights)

    @classmethod
    def cross_validated(
        cls,
        fitters: Sequence[Fitter],
        sample: Sample,
        loss: Loss,
        folds: Any = FOLDS,
        rule: Rule = "blend",
    ) -> "Blend":
        """The blend whose optimism is measured on a number of folds, or those of a splitter."""
        loss = loss if sample.counted else point_loss
        train, held = sample.folds(folds) if isinstance(folds, int) else scores.split(sample, folds)
        # A splitter may hold each case out several times, or only some cases once.
        coverage = held.above[..., 0].sum() / sample.above[..., 0].sum() if sample.counted else 1
        held_out = np.array([loss(fitter.refit(train), held, sample).sum() for fitter in fitters])
        optimism = held_out / (coverage or 1) - _in_sample(fitters, sample, loss)
        return cls(fitters, sample, loss, optimism, rule)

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
        return blend_weights(losses, axis=0)


def blend_weights(losses: Floats, axis: int) -> Floats:
    """Weights that fall with the loss, and sum to one along the candidates' axis."""
    weights = np.exp((losses.min(axis, keepdims=True) - losses) / TEMPERATURE)
    return np.asarray(weights / weights.sum(axis, keepdims=True))


def _in_sample(fitters: Sequence[Fitter], sample: Sample, loss: Loss) -> Floats:
    return np.array([loss(fitter.path, sample, sample)[0] for fitter in fitters])


def _mixed(paths: Sequence[Path], weights: Floats) -> Path:
    used = np.flatnonzero(weights.any(1)).tolist()
    return paths[used[0]] if len(used) == 1 else mixture([paths[i] for i in used], weights[used])
