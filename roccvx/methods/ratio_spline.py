"""The log likelihood ratio as an average of penalised splines, with steps where it jumps."""

from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

import numpy as np

from roccvx.arrays import Floats
from roccvx.data import checks
from roccvx.data.pooled import pooled_smoother
from roccvx.data.sample import Counts, Sample
from roccvx.errors import InputError
from roccvx.methods.method import Method
from roccvx.models.ratio_spline import ConcaveRatioProblems, RatioProblems
from roccvx.paths.mixing import MIDPOINTS, parabolas, shared_out
from roccvx.paths.smooth import Smooth
from roccvx.selection import priors, steps
from roccvx.selection.evidence import Average, Candidates, ConcaveCandidates, Smoother
from roccvx.selection.families import Family
from roccvx.selection.fitter import Component, Draw, Fitter

if TYPE_CHECKING:
    from roccvx.models.model import Model


@dataclass(frozen=True, kw_only=True)
class RatioSpline(Method):
    smoothing: float | None = None
    concave: bool = False
    constraints: object = None
    solver: str | None = None

    name = "ratio_spline"
    serves = "scores", "histograms", "ratings"

    def _prepare(self, sample: Sample) -> Fitter:
        sample.require_cases("method='ratio_spline'")
        chosen = [p for p in priors.of_ratios(sample) if p.order == 2 or self.smoothing is None]
        kind = ConcaveRatioProblems if self.concave else RatioProblems
        families = [Family(sample, *p, self.smoothing, kind) for p in priors.with_axes(sample, chosen)]
        candidates = (ConcaveCandidates if self.concave else Candidates)(families)
        if self.concave or self.smoothing is not None:
            return RatioFitter(sample, candidates)
        return SteppedRatioFitter(sample, candidates)


class RatioFitter(Fitter):
    """Each class's fitted probability shares out the pooled cases, which are lightly smoothed."""

    path: Smooth

    def __init__(self, sample: Sample, smoother: Smoother, solver: str | None = None) -> None:
        self.sample, self.smoother, self.solver = sample, smoother, solver
        self.spread = pooled_smoother(sample)
        self.path = self._path(self._fitted(), sample)

    @property
    def components(self) -> list[Component]:
        return self.smoother.components()

    def refit(self, batch: Counts) -> Smooth:
        return self._path(parabolas(self.smoother.average(batch).probabilities), batch)

    def replicate(self, batch: Counts, draw: Draw) -> Smooth:
        return draw(self.smoother)

    def model(self, component: int) -> "Model":
        from roccvx.solvers.one import solve

        model = self.smoother.model(component)
        solve(model.problem, self.solver)
        return model

    def _fitted(self) -> Floats:
        """The sample's polynomial probabilities, as from `parabolas`."""
        return parabolas(self.smoother.fitted.probabilities)

    def _path(self, polynomials: Floats, batch: Counts) -> Smooth:
        densities = shared_out(polynomials, batch.counts.sum(0) @ self.spread)
        return Smooth.integrate(np.arange(self.sample.scale.size + 1.0), densities)


class SteppedRatioFitter(RatioFitter):
    """The same with blocks in place of the splines wherever the labels call for them.

    It assumes nothing of the population, so its replicates are the nonparametric ones.
    """

    @property
    def components(self) -> list[Component]:
        pooled = self.sample.counts.sum((0, 1))
        share = float(self.in_blocks @ pooled / pooled.sum())
        smooth = [replace(c, weight=c.weight * (1 - share)) for c in self.smoother.components()]
        cells = self.sample.scale.size
        used = cells - 2 + min(self.n_blocks / max(share, 1e-300), cells)
        return [*smooth, Component(method="steps", parameters=used, weight=share)]

    def refit(self, batch: Counts) -> Smooth:
        return self._path(self._stepped(self.smoother.average(batch), batch)[0], batch)

    def replicate(self, batch: Counts, draw: Draw) -> Smooth:
        return draw()

    def model(self, component: int) -> "Model":
        if self.components[component].method == "steps":
            raise InputError(f"{component=} is the steps, which solve no convex problem; pick a spline")
        return super().model(component)

    def _fitted(self) -> Floats:
        polynomials, in_blocks, n_blocks = self._stepped(self.smoother.fitted, self.sample)
        self.in_blocks, self.n_blocks = in_blocks[0], n_blocks[0]
        return polynomials

    def _stepped(self, average: Average, batch: Counts) -> tuple[Floats, Floats, list[float]]:
        """The polynomial probabilities; each cell's probability of a block; the number of blocks."""
        smooth, u = average.probabilities[MIDPOINTS], self.sample.u
        members = zip(batch.counts.swapaxes(0, 1), smooth.swapaxes(0, 1), average.leverage, strict=True)
        found = [steps.Blocks.against(*member, u, steps.ANY_BLOCKS).mean() for member in members]
        stepped = np.stack([probabilities for probabilities, _ in found], axis=1)
        in_blocks = stepped.sum(0).clip(0, 1)
        polynomials = parabolas(average.probabilities) * (1 - in_blocks)
        polynomials[0] += stepped
        return polynomials, in_blocks, [n_blocks for _, n_blocks in found]
