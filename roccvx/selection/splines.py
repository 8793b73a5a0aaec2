"""ROC and density splines as fitters: alone, cross-validated, or fitted to a smooth curve."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from typing import TypeAlias

import numpy as np

from roccvx.arrays import Floats
from roccvx.data.sample import Counts, Sample
from roccvx.models.least_squares import LeastSquares
from roccvx.models.log_concave import LogConcave
from roccvx.models.model import Model
from roccvx.paths.basis import ISplines
from roccvx.paths.path import Path
from roccvx.paths.smooth import Smooth
from roccvx.selection import knots
from roccvx.selection.band import Plausible
from roccvx.selection.blend import Blend
from roccvx.selection.fitter import Component, Draw, Fitter, Wrapper
from roccvx.selection.knots import Candidate
from roccvx.selection.losses import Loss, at_edges

Describe: TypeAlias = Callable[[ISplines, int], Component]
"""From a basis and a number of coefficients to a method's component."""


class Spline(Fitter):
    """One solved problem."""

    path: Smooth

    def __init__(self, problem: LeastSquares | LogConcave, placement: str, describe: Describe):
        self.problem, self.placement, self.describe = problem, placement, describe
        self.path = problem.family.path(problem.coefficients)

    @property
    def components(self) -> list[Component]:
        part = self.describe(self.problem.basis, self.problem.size)
        coefficients = self.problem.coefficients[:, 0].T.copy()
        return [replace(part, placement=self.placement, coefficients=coefficients)]

    @property
    def binds_densities(self) -> bool:
        return self.problem.program.form.has_terms

    def refit(self, batch: Counts) -> Smooth:
        return self.problem.family.path(self.problem.refit(batch))

    def replicate(self, batch: Counts, draw: Draw) -> Smooth:
        return self.problem.family.path(self.problem.replicate(batch))

    def model(self, component: int | None) -> Model:
        return self.problem.model()


class Nonparametric(Wrapper):
    """A fit whose knots only smooth, and say nothing of the population: intervals lean on none."""

    def replicate(self, batch: Counts, draw: Draw) -> Smooth:
        return draw()


class Projected(Wrapper):
    """A spline of some shape, fitted to a smooth curve in place of the data."""

    def __init__(self, smooth: Fitter, sample: Sample, fit: Callable[[Counts], Spline]) -> None:
        self.smooth, self.sample = smooth, sample
        super().__init__(fit(self._table(smooth.path)))

    def refit(self, batch: Counts) -> Path:
        return self.base.refit(self._table(self.smooth.refit(batch)))

    def replicate(self, batch: Counts, draw: Draw) -> Path:
        return self.base.refit(self._table(self.smooth.replicate(batch, draw)))

    def _table(self, curves: Path) -> Counts:
        return self.sample.with_above(at_edges(curves, self.sample))


def cross_validated(
    sample: Sample,
    axis: Floats,
    candidates: Callable[[Sequence[int]], Iterable[Candidate]],
    declare: Callable[[ISplines], LeastSquares],
    describe: Describe,
    loss: Loss,
    *,
    degree: int | None,
    free_splines: int,
) -> Blend:
    """The blend of the distinct `candidates`, for some numbers of knots, that the cells determine.

    A few cells can be too coarse for any of those to reach the data. So they get one more, with
    knots at every edge and middle: the smoothest spline through the observed points. If the blend
    still contradicts the data, more knots are tried, and candidates that contradict it are dropped.

    `loss` sees the coefficients of so many `free_splines`.
    """

    def fitted(counts: Sequence[int]) -> list[Spline]:
        listed = reversed(list(candidates(counts)))
        distinct = {(basis.degree, basis.knots.tobytes()): (name, basis) for name, basis in listed}
        declared = [(name, declare(basis)) for name, basis in reversed(distinct.values())]
        found = [(name, problem) for name, problem in declared if problem.is_determined()]
        if knots.are_interpolated(sample):
            found = []
        if sample.scale.size <= knots.FEW_CELLS or not found:
            found.append(("edges", declare(ISplines(knots.at_edges(axis), degree or 2))))
        return [Spline(problem.fit(sample), name, describe) for name, problem in found]

    def blend(splines: list[Spline]) -> Blend:
        sizes = np.minimum([spline.problem.size for spline in splines], float(sample.scale.size))
        return Blend(splines, sample, loss, akaike=free_splines * sizes)

    band, usual = Plausible(sample), blend(fitted(knots.usual_counts(sample)))
    if band.holds(usual.path):
        return usual
    splines = fitted(knots.all_counts(sample))
    return blend([spline for spline in splines if band.holds(spline.path)] or splines)
