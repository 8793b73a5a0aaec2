"""The default: for each kind of input, the blend of splines that loses least in the studies."""

from dataclasses import dataclass

import numpy as np

from roccvx.arrays import Floats
from roccvx.convex.declarations import Model
from roccvx.data import axes
from roccvx.data.sample import Sample
from roccvx.methods.families import Candidates
from roccvx.methods.log_densities import SHAPES, LogDensities
from roccvx.methods.logistic import chances
from roccvx.methods.method import Method
from roccvx.methods.ratio_spline import RatioFitter, RatioSpline
from roccvx.methods.roc_spline import RocSpline
from roccvx.paths.smooth import Smooth
from roccvx.selection.fitter import Component, Fitter

_SLACK = 8
"""The log densities keep half the weight until their deviance on the labels is this much worse."""

_PLENTY = 1e6
"""From so many cases the labels suffice, and the densities grow hard for conic solvers."""


@dataclass(frozen=True)
class Auto(Method):
    """Ratio splines wherever they can be fitted, with log densities if there are scores.

    ROC splines take the rest.
    """

    name = "auto"

    def _prepare(self, sample: Sample) -> Fitter:
        if not (sample.counted and sample.kind in RatioSpline.serves):
            return RocSpline().prepare(sample)
        ratios = RatioFitter(RatioSpline(), sample)
        helpful = axes.has_scores(sample) and sample.effective.sum() < _PLENTY
        return _Both(ratios) if helpful else ratios


class _Both(Fitter):
    """The mean of two routes to each class's chance, which err in different ways."""

    undersmooths = True

    def __init__(self, ratios: RatioFitter) -> None:
        self.ratios, sample = ratios, ratios.sample
        self.densities = Candidates(
            [LogDensities(sample, shape, ratios.axes[shape.guide]) for shape in SHAPES]
        )
        densities = self.densities.fitted.shares()
        self.path, self.log_odds = self._mixed(ratios.shares, densities, sample.counts)

    @property
    def components(self) -> list[Component]:
        """The densities' evidence is of other data, so their losses move to the ratios' scale."""
        ratios, densities = kinds = self.ratios.candidates, self.densities
        evidence = [np.logaddexp.reduce(-kind.fitted.losses[0] / 2) for kind in kinds]
        shift = 2 * (evidence[1] - evidence[0] - self.log_odds.item())
        rest, share = chances(self.log_odds).ravel()
        return ratios.components(rest) + densities.components(share, shift)

    def refit(self, batch: Sample, rng: np.random.Generator | None = None) -> Smooth:
        """Replicates are ratio splines alone: an interval should lean on no shape of a density."""
        if rng is not None:
            return self.ratios.refit(batch, rng)
        ratios, densities = self.ratios.candidates.fit(batch), self.densities.fit(batch)
        return self._mixed(ratios.shares(), densities.shares(), batch.counts)[0]

    def model(self, component: int) -> Model:
        past = component - self.ratios.candidates.family.size
        return self.ratios.model(component) if past < 0 else self.densities.model(past)

    def _mixed(self, ratios: Floats, densities: Floats, counts: Floats) -> tuple[Smooth, Floats]:
        """The curves, and the log odds of the densities' weight in each."""
        excess = 2 * (counts * np.log(ratios / densities)[..., 1::2]).sum((0, 2))
        log_odds = np.minimum(_SLACK - excess, 0) / 4
        shares = (chances(log_odds)[:, None, :, None] * [ratios, densities]).sum(0)
        return self.ratios.paths(shares, counts), log_odds
