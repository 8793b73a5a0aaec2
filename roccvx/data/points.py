"""The samples behind rates that were published or measured without their cases."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np

from roccvx.arrays import Floats, Ints
from roccvx.data import folds, scatter
from roccvx.data.sample import LEAST_WIDTH, Counts, Design, Sample, Sizes
from roccvx.data.scatter import FEW_POINTS
from roccvx.errors import InputError

_MOST_POINTS = 2000
"""More bare points than this are thinned evenly."""

_VARIANCE_FLOOR = 0.02
"""Joins p (1 - p) in the weights, so that the points near a corner cannot dominate a spline."""


@dataclass(frozen=True, eq=False, kw_only=True)
class CountedPoints(Sample):
    """Thresholds on the same cases. Smooth methods see the table of counts between the rows."""

    def binned(self) -> Self:
        return replace(super().binned(), kind="ratings")


@dataclass(frozen=True, eq=False, kw_only=True)
class BarePoints(Sample):
    """Rates that count no one set of cases. Each edge of a cell is a point."""

    counted: bool = False

    @property
    def design(self) -> Design:
        self.require_cases("the bootstrap")
        return super().design

    @cached_property
    def cuts(self) -> Ints:
        size = self.scale.size
        return np.linspace(0, size, min(size, _MOST_POINTS) + 1).round().astype(np.int64)

    def folds(self, count: int) -> tuple[Counts, Counts]:
        held = np.zeros((count, self.scale.size + 1), np.bool_)
        inner = np.ones(self.scale.size - 1)
        held[:, 1:-1] = folds.split(inner, count, np.random.default_rng(0)) > 0
        above = self.above.repeat(count, axis=1)
        return self.with_above(above, ~held), self.with_above(above, held)

    def require_cases(self, task: str) -> Sizes:
        raise InputError(f"{task} needs the number of cases in each class; pass counts, not shares")


@dataclass(frozen=True, eq=False, kw_only=True)
class MeasuredPoints(BarePoints):
    """Points that each come from an experiment of their own.

    Attributes
    ----------
    trials : array of shape (2, cells + 1) or None
        Each point's numbers of negatives and positives. `sizes` holds their means.
    """

    trials: Floats | None

    @property
    def design(self) -> Design:
        return "residuals" if self.trials is None else "binomials"

    @property
    def monotone(self) -> bool:
        return bool((np.diff(self.rates) <= LEAST_WIDTH).all())

    @cached_property
    def u(self) -> Floats:
        """With thresholds, `u` smoothed along them: the noise of a point must not move it."""
        observed, scale = np.maximum.accumulate(super().u), self.scale
        if not scale.has_scores or (self.monotone and scale.size <= FEW_POINTS):
            return observed
        ranks, inner = np.linspace(0, 1, scale.size + 1), slice(1, -1)
        u = 1 - self.rates[:, 0].mean(0)
        if scale.size > FEW_POINTS:
            line = scale.along(np.arange(1, scale.size)) / 2
            axes = [np.linspace(0, 1, line.size), (line - line[0]) / (line[-1] - line[0])]
            u[inner] = scatter.smoothed(u[inner], axes).clip(0, 1)
        if self.monotone and self.trials is None:  # equal rows may be exact, with no case between
            u = np.append(0, (np.diff(u).clip(0) * (np.diff(observed) > 2 * LEAST_WIDTH)).cumsum())
        u = np.sort(u) + LEAST_WIDTH * scale.size * ranks
        return np.asarray(u / u[-1])

    def _weighted(self) -> Self:
        """These points, each weighted by one over its binomial variance, if that is known.

        The variance is that at the smoothed rates: weights must not depend on a point's own noise.
        Without thresholds only the distance across the curve is an error, so both rates share one.
        """
        if self.trials is None or self.scale.size <= FEW_POINTS:
            return self
        rates = self.rates[:, 0].copy()
        for inner in rates[:, 1:-1]:
            inner[:] = scatter.smoothed(inner, [np.linspace(0, 1, inner.size)])
        precision = self.trials / (rates * (1 - rates) + _VARIANCE_FLOOR)
        if not self.scale.has_thresholds:
            precision[:] = precision.sum(0)
        return replace(self, precision=precision / precision.mean())

    def counts_at(self, position: float) -> tuple[Floats, Floats] | None:
        if self.trials is None or position % 1:
            return None
        trials = self.trials[:, int(position)]
        return np.rint(self.rates[:, 0, int(position)] * trials), trials

    def binned(self) -> Self:
        assert self.precision is not None
        trials = None if self.trials is None else self.trials[:, self.cuts]
        cells = replace(super().binned(), trials=trials, precision=self.precision[:, self.cuts])
        return cells._weighted()

    def require_cases(self, task: str) -> Sizes:
        if self.sizes is None:
            raise InputError(
                f"{task} needs the number of cases in each class; pass n_negative and n_positive"
            )
        raise InputError(
            f"{task} needs one set of cases, but these points have settings or sizes of their "
            "own, or are not monotone; pass monotone points with one size a class, or the scores"
        )
