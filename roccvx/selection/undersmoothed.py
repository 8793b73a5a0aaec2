"""Intervals for a cross-validated spline through measured points.

References
----------
Hall (1992), "Effect of bias estimation on coverage accuracy of bootstrap confidence intervals for a
probability density", Annals of Statistics 20, 675-694.
"""

from collections.abc import Callable
from functools import cached_property

from roccvx.arrays import Floats
from roccvx.data.sample import Counts, Sample
from roccvx.paths.path import Path
from roccvx.selection import knots
from roccvx.selection.fitter import Draw, Fitter, Wrapper


class Undersmoothed(Wrapper):
    """A blend whose replicates are one cubic spline with twice as many coefficients.

    Cross-validation accepts a bias as large as the noise, which refitting the blend would hide.
    """

    def __init__(self, blend: Fitter, sample: Sample, fit: Callable[[Floats], Fitter]) -> None:
        super().__init__(blend)
        self.sample, self.fit = sample, fit

    def replicate(self, batch: Counts, draw: Draw) -> Path:
        return self._flexible.replicate(batch, draw)

    @cached_property
    def _flexible(self) -> Fitter:
        size = sum(part.weight * len(part.coefficients) for part in self.components)
        count = min(round(2 * size) - 3, self.sample.scale.size - 1)
        return self.fit(knots.among_points(self.sample.u, count))
