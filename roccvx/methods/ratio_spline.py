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
from roccvx.models.terms import Constraints, Penalty, Terms
from roccvx.paths.mixing import MIDPOINTS, parabolas, shared_out
from roccvx.paths.smooth import Smooth
from roccvx.selection import priors, steps
from roccvx.selection.band import Banded
from roccvx.selection.constrained import Constrained
from roccvx.selection.evidence import Average, Candidates, ConcaveCandidates, Smoother
from roccvx.selection.families import Family
from roccvx.selection.fitter import Component, Draw, Fitter

if TYPE_CHECKING:
    from roccvx.models.model import Model


@dataclass(frozen=True, kw_only=True)
class RatioSpline(Method):
    """Logistic regression of the label on a cubic spline, with penalties on its differences.

    The spline is fitted along the ranks, the score and a transform of it towards the Gaussian, at
    a range of penalties. The fits are averaged by their evidence. Unless you set the `smoothing`
    or ask for concavity, steps replace them wherever the likelihood ratio jumps.

    Parameters
    ----------
    smoothing : float, optional
        One penalty on the second differences, in place of the range.
    concave : bool
        Whether the ratio must rise with the score, which makes the ROC curve concave.
    constraints, penalty : callable, optional
        As for `RocSpline`. The result is the nearest curve to the average that meets them.
    solver : str, optional
        A CVXPY solver for that last step, and for the model of a component.

    References
    ----------
    Eilers and Marx (1996), Flexible smoothing with B-splines and penalties. Statistical Science
    11, 89-121.

    Examples
    --------
    >>> import roccvx
    >>> curve = roccvx.fit([0, 0, 0, 1, 1, 1], [1, 2, 4, 3, 5, 6], method=RatioSpline(concave=True))
    >>> bool(curve.likelihood_ratio(2) < 1 < curve.likelihood_ratio(5))
    True
    """

    smoothing: float | None = None
    concave: bool = False
    constraints: Constraints | None = None
    penalty: Penalty | None = None
    solver: str | None = None

    name = "ratio_spline"
    serves = "scores", "histograms", "ratings"

    def __post_init__(self) -> None:
        if self.smoothing is not None and checks.finite("smoothing", self.smoothing) <= 0:
            raise InputError(f"smoothing={self.smoothing!r} is not positive; pass a number over 0")
        object.__setattr__(self, "solver", self._terms.solver)

    def fit(self, sample: Sample) -> Fitter:
        sample.require_cases("method='ratio_spline'")
        chosen = [p for p in priors.of_ratios(sample) if p.order == 2 or self.smoothing is None]
        problems = ConcaveRatioProblems if self.concave else RatioProblems
        placed = priors.with_axes(sample, chosen)
        families = [Family(sample, *each, self.smoothing, problems) for each in placed]
        candidates = (ConcaveCandidates if self.concave else Candidates)(families)
        if self.concave or self.smoothing is not None:
            average: Fitter = RatioFitter(sample, candidates, self.solver)
        else:
            average = Banded(SteppedRatioFitter(sample, candidates, self.solver), sample)
        return Constrained(average, sample, self._terms, concave=bool(self.concave))

    @property
    def _terms(self) -> Terms:
        return Terms(self.constraints, self.penalty, self.solver)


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
        return draw(self.smoother.ratios)

    def model(self, component: int | None) -> "Model":
        from roccvx.solvers.one import solve

        assert component is not None  # the whole curve's model is that of `Constrained`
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
    """The same with blocks in place of the splines wherever the labels call for them."""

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

    def model(self, component: int | None) -> "Model":
        if component == len(self.components) - 1:
            raise InputError(
                f"{component=} is the steps, which solve no convex problem; pick a spline"
            )
        return super().model(component)

    def _fitted(self) -> Floats:
        polynomials, in_blocks, n_blocks = self._stepped(self.smoother.fitted, self.sample)
        self.in_blocks, self.n_blocks = in_blocks[0], n_blocks[0]
        return polynomials

    def _stepped(self, average: Average, batch: Counts) -> tuple[Floats, Floats, list[float]]:
        """The polynomials; each cell's probability of a block; and the number of blocks."""
        smooth = average.probabilities[MIDPOINTS]
        members = zip(
            batch.counts.swapaxes(0, 1), smooth.swapaxes(0, 1), average.leverage, strict=True
        )
        prior = steps.OPTIMISM, steps.CHANGE_POINTS
        found = [steps.Blocks.against(self.sample, *member, *prior).mean() for member in members]
        stepped = np.stack([probabilities for probabilities, _ in found], axis=1)
        in_blocks = stepped.sum(0).clip(0, 1)
        polynomials = parabolas(average.probabilities) * (1 - in_blocks)
        polynomials[0] += stepped
        return polynomials, in_blocks, [n_blocks for _, n_blocks in found]
