"""The log likelihood ratio of the paper's equation (7), as a penalised spline."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from roccvx.arrays import Bools, Floats, Ints
from roccvx.convex.declarations import Model
from roccvx.convex.one import check_solver
from roccvx.convex.program import Constraints
from roccvx.data import axes, checks
from roccvx.data.sample import LEAST_WIDTH, Sample
from roccvx.errors import InputError
from roccvx.methods.evidence import Expansion
from roccvx.methods.families import Candidates, Family, Shape
from roccvx.methods.logistic import chances
from roccvx.methods.method import Method, check_callable
from roccvx.methods.pooled import pooled_smoother
from roccvx.paths.smooth import Smooth
from roccvx.selection.fitter import Component, Fitter

_BY_SCORE = [
    Shape(axes.johnson, 2, 0.4, 4),
    Shape(axes.johnson, 3, 0.012, 0),
    Shape(axes.score, 2, 0.4, 2),
    Shape(axes.score, 2, 0.012, 2),
]
"""Most scores are near Gaussian after some transform, which makes the log ratio a parabola. The
greater tension levels it off where cases are sparse, as that of a real detector often does."""

_BY_RANK = [Shape(axes.rank, 2, 0.2, 5), Shape(axes.tails, 3, 0.012, 5)]
"""For ratings, and for scores that suit no transform."""

_ENOUGH = 3e-2
"""Newton's tolerance for a replicate, whose error is then far under its sampling noise."""

_CONTENDERS = 30.0
"""A candidate whose loss is this much over the least is not offered to replicates."""

_UNDERSMOOTHING = 0.03
"""Resampling shows a fit's variance but not its bias. Replicates keep only this share of the
smoothing, which trades most of the one for the other."""


@dataclass(frozen=True, kw_only=True)
class RatioSpline(Method):
    """Logistic regression of the label on a cubic spline, with penalties on its differences.

    The spline is fitted along the ranks, the score and a transform of it towards the Gaussian, at
    a range of penalties. The fits are blended by their Laplace evidence.

    Parameters
    ----------
    smoothing : float, optional
        One penalty on the second differences, in place of the range.
    concave : bool
        Whether the ratio must rise with the score, which makes the ROC curve concave.
    constraints, solver
        As for `RocSpline`. The model has ``log_ratio(score)``. Constrain its differences: its
        level is set afterwards, so that each class's density integrates to one.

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
    solver: str | None = None

    name = "ratio_spline"
    serves = "scores", "histograms", "ratings"

    def __post_init__(self) -> None:
        if self.smoothing is not None and checks.finite("smoothing", self.smoothing) <= 0:
            raise InputError(f"smoothing={self.smoothing!r} is not positive; pass a number over 0")
        object.__setattr__(self, "solver", check_solver(self.solver))
        check_callable(
            "constraints", self.constraints, "lambda m: [m.log_ratio(1) >= m.log_ratio(0)]"
        )

    def _prepare(self, sample: Sample) -> Fitter:
        sample.require_cases("method='ratio_spline'")
        return RatioFitter(self, sample)


class RatioFitter(Fitter):
    """The blend of the candidates' chances, which share out the pooled cases."""

    path: Smooth
    undersmooths = True

    def __init__(self, method: RatioSpline, sample: Sample) -> None:
        self.sample, self.spread = sample, pooled_smoother(sample)
        self.presumes = method.constraints is not None
        self.free = not (self.presumes or method.concave)
        shapes = _BY_RANK + _BY_SCORE * axes.has_scores(sample)
        shapes = [shape for shape in shapes if shape.order == 2 or method.smoothing is None]
        halves = np.arange(2 * sample.scale.size + 1) / 2
        self.axes = {guide: guide(sample, halves) for guide in {shape.guide for shape in shapes}}
        options = method.smoothing, bool(method.concave), method.constraints, method.solver
        self.candidates = Candidates(
            [Family(sample, shape, self.axes[shape.guide], *options) for shape in shapes]
        )
        self.shares = self.candidates.fitted.shares(doubtful=self.free)
        self.path = self.paths(self.shares, sample.counts)

    @property
    def components(self) -> list[Component]:
        return self.candidates.components()

    def refit(self, batch: Sample, rng: np.random.Generator | None = None) -> Smooth:
        """Each replicate draws one candidate by its own evidence, and undersmooths it."""
        if rng is None:
            return self.paths(self.candidates.fit(batch).shares(doubtful=self.free), batch.counts)
        contenders, losses, as_fitted, rough = self._contenders
        losses = losses + as_fitted.losses(batch.counts)
        drawn = (rng.gumbel(size=losses.shape) - losses / 2).argmax(1)
        c = rough.first_step(batch.counts, drawn) if self.free else rough.coefficients[drawn]
        odds = np.empty((batch.batch, self.shares.shape[2]))
        for family, rows, smoothing in self._grouped(contenders[drawn]):
            given = batch.counts[:, rows], _UNDERSMOOTHING * smoothing, c[rows], _ENOUGH
            odds[rows] = family.regression.fit(*given) @ family.basis.T + family.regression.offset
        return self.paths(chances(odds), batch.counts)

    def model(self, component: int) -> Model:
        return self.candidates.model(component)

    def paths(self, shares: Floats, counts: Floats) -> Smooth:
        """Share each cell's cases between the classes, by a quadratic in the position."""
        pooled = (counts[0] + counts[1]) @ self.spread + LEAST_WIDTH * self.sample.effective.sum()
        flows = _parabolas(shares[..., :-1:2], shares[..., 1::2], shares[..., 2::2]) * pooled
        return Smooth.integrate(np.arange(pooled.shape[1] + 1.0), flows)

    def _grouped(self, which: Ints) -> Iterator[tuple[Family, Bools, Floats]]:
        """Each family that some of these candidates belong to, which those are, and how smooth."""
        for number, family in enumerate(self.candidates.families):
            if (rows := self.candidates.family[which] == number).any():
                yield family, rows, self.candidates.smoothing[which[rows]]

    @cached_property
    def _contenders(self) -> tuple[Ints, Floats, Expansion, Expansion]:
        """What replicates draw from, its losses, and its expansions as fitted and undersmoothed."""
        (coefficients,), *_, (losses,) = self.candidates.fitted
        which = np.flatnonzero(losses <= losses.min() + _CONTENDERS)
        counts, losses, as_fitted, rough = self.sample.counts, losses[which], [], []
        for family, rows, smoothing in self._grouped(which):
            regression, c = family.regression, coefficients[which[rows]]
            less = _UNDERSMOOTHING * smoothing
            refitted = regression.fit(counts.repeat(len(c), axis=1), less, c, _ENOUGH)
            as_fitted.append((regression, smoothing, c))
            rough.append((regression, less, refitted))
            # The handicaps favour what is usually right, but an interval must hold the rest too.
            losses[rows] -= family.shape.handicap
        return which, losses, Expansion(counts, as_fitted), Expansion(counts, rough)


def _parabolas(start: Floats, mean: Floats, end: Floats) -> Floats:
    """The coefficients of quadratics on [0, 1] with these means and, as far as they may, ends.

    Colella and Woodward's limiter draws in an end that would make one overshoot, and keeps all
    between 0 and 1. It treats a share and its complement alike.
    """
    before, after = mean - start, end - mean
    monotone = before * after > 0
    room = 2 * np.where(monotone, np.minimum(abs(before), abs(after)), mean[0] * mean[1] / 2)
    before, after = before.clip(-room, room), after.clip(-room, room)
    return np.stack([mean - before, 4 * before - 2 * after, 3 * (after - before)])
