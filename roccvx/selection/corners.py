"""The replicates of a cross-validated spline through measured points.

Cross-validation accepts a bias as large as the noise, which refitting its choice would hide. The
bias is greatest at a corner of the curve, and that is just where a tangent touches. So replicates
are cubic splines of several sizes, each with one corner whose place is drawn from its posterior.

References
----------
Hall (1992), "Effect of bias estimation on coverage accuracy of bootstrap confidence intervals for a
probability density", Annals of Statistics 20, 675-694.
DiMatteo, Genovese and Kass (2001), "Bayesian curve-fitting with free-knot splines", Biometrika 88,
1055-1071.
"""

from collections.abc import Callable
from functools import cached_property
from itertools import chain

import numpy as np
from scipy.special import softmax

from roccvx.arrays import Floats
from roccvx.data.sample import Counts, Sample
from roccvx.paths.path import Path
from roccvx.paths.smooth import joined
from roccvx.selection import knots
from roccvx.selection.fitter import Draw, Fitter, Wrapper
from roccvx.selection.losses import point_loss

SIZES = 1 / 3, 2 / 3, 4 / 3
"""The coefficients besides the corner's, over those of the cross-validated curve. A curve that has
a corner needed many of its own only to follow that."""

_PLACES = 20
"""Of the corner, in each of two grids."""

_REJECTED = 10.0
"""A size is left out if its Akaike criterion is this much over the largest size's."""


class Cornered(Wrapper):
    """A blend with those replicates. `fit` gives the cubic spline on some knots along `u`."""

    def __init__(self, blend: Fitter, sample: Sample, fit: Callable[[Floats], Fitter]) -> None:
        super().__init__(blend)
        self.sample, self.fit = sample, fit

    def replicate(self, batch: Counts, draw: Draw) -> Path:
        splines, weights = self._posterior
        drawn = weights.cumsum().searchsorted((np.arange(batch.batch) + 0.5) / batch.batch)
        return joined(
            [
                splines[index].replicate(batch.with_above(batch.above[:, drawn == index]), draw)
                for index in np.unique(drawn).tolist()
            ]
        )

    @cached_property
    def _posterior(self) -> tuple[list[Fitter], Floats]:
        """The splines by size and then by corner, and their weights. Sizes have equal shares."""
        size = sum(part.weight * len(part.coefficients) for part in self.components)
        most = max(self.sample.scale.size - 4, 0)
        counts = (np.round(np.multiply(SIZES, size)) - 3).clip(0, most).astype(int).tolist()
        splines, weights, akaike = zip(*map(self._corners, counts), strict=True)
        kept = np.array(weights) * np.less(akaike, akaike[-1] + _REJECTED)[:, None]
        return list(chain(*splines)), kept.ravel() / kept.sum()

    def _corners(self, count: int) -> tuple[list[Fitter], Floats, float]:
        """Splines on so many other knots, their posterior weights, and Akaike's criterion.

        The likelihood is that of Gaussian noise of unknown scale. A sharp corner falls between the
        places of an even grid, so a second grid follows the posterior that the first gave.
        """
        sample, points = self.sample, self.sample.scale.size - 1
        others = knots.among_points(sample.u, count)
        # Points in order of `u` err only across the curve, so their two rates are one measurement.
        rates = 2 if sample.scale.has_thresholds else 1

        def tried(places: Floats) -> tuple[list[Fitter], Floats]:
            corners = np.interp(places, np.arange(points + 2), sample.u)
            splines = [self.fit(knots.with_corner(others, corner)) for corner in corners]
            errors = np.concatenate([point_loss(s.path, sample, sample) for s in splines])
            return splines, rates * points * np.log(errors + 1e-24)

        even = np.linspace(1, points, _PLACES)
        likely = softmax(-tried(even)[1] / 2)
        cumulative = np.append(0, (likely[:-1] + likely[1:] + 1e-9).cumsum())
        shares = np.linspace(0, cumulative[-1], _PLACES + 2)[1:-1]
        places = np.interp(shares, cumulative, even)
        splines, deviances = tried(places)
        weights = softmax(np.log(np.gradient(places)) - deviances / 2)
        return splines, weights, deviances.min() + 2 * rates * count
