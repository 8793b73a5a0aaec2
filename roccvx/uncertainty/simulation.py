"""Simulated studies: samples of any size from the population that a fitted curve describes."""

import numpy as np
from scipy.special import ndtr, ndtri

from roccvx.arrays import Floats, Ints, Numbers
from roccvx.data import scores
from roccvx.data.cases import read_cases
from roccvx.data.cumulative import from_top, per_cell
from roccvx.data.sample import Counts, Sample, Sizes
from roccvx.data.scales import Scale
from roccvx.data.score_scales import ScoreCells
from roccvx.errors import InputError
from roccvx.operating.reading import Reader

_PARTS = 32
"""Each class's distribution is taken as even over this many parts of a cell."""


class Population:
    """The two classes' distributions on a fitted curve, with its pilot's ties, bins or ratings."""

    def __init__(self, reader: Reader) -> None:
        self.path, self.scale, self.pilot = reader.path, reader.scale, reader.data
        if self.pilot.kind == "points":
            raise InputError(
                "plan simulates cases, and this curve was fitted to points; fit the pilot's "
                "scores, ratings or histograms"
            )
        if self.pilot.kind == "scores" and not isinstance(self.scale, ScoreCells):
            raise InputError(
                "plan cannot simulate from a stepped curve, which would only repeat the pilot's "
                "scores; fit a smooth one, such as method='auto'"
            )
        self._grid = np.linspace(0, self.scale.size, _PARTS * self.scale.size + 1)
        self._cdfs = 1 - self.path.rates(self._grid)[:, 0]

    def effective(self, cases: Ints) -> Ints:
        """How many independent negatives and positives are worth these, at the pilot's design."""
        if (sizes := self.pilot.sizes) is None:
            return cases
        return np.asarray(np.maximum(cases * sizes.effective / sizes.cases, 2).round(), np.int64)

    def antithetic(self, rng: np.random.Generator, sizes: Ints) -> tuple[Sample, Sample]:
        """Two studies whose sampling errors are opposite, so that a mean over both varies less.

        The second's normal order statistics are the first's, reflected in Blom's expected ones.
        """
        drawn = [np.sort(rng.standard_normal(n)) for n in sizes]
        mirrored = [2 * ndtri((np.arange(z.size) + 5 / 8) / (z.size + 1 / 4)) - z for z in drawn]
        return self._study(drawn), self._study(mirrored)

    def tables(self, rng: np.random.Generator, cells: Sample, count: int) -> Counts:
        """A batch of further studies of one study's sizes, counted on its cells."""
        edges = np.arange(cells.scale.size + 1.0)
        shares = per_cell(self.rates(cells.scale, edges)).clip(0)[:, None]
        totals = np.broadcast_to(cells.above[..., 0], (2, count)).astype(np.int64)
        return cells.holding(rng.multinomial(totals, shares / shares.sum(2, keepdims=True)))

    def rates(self, scale: Scale, position: Floats) -> Floats:
        """The true FPR and TPR of the rules at positions of shape (n,) on a study's scale."""
        own = self.scale.locate(scale.threshold(position))
        return self.path.rates(np.where(position == scale.size, self.scale.size, own))[:, 0]

    def _study(self, normals: list[Floats]) -> Sample:
        """The sample whose negatives and positives have these normal scores in their classes."""
        scale, sizes = self.scale, np.array([z.size for z in normals])
        classes = zip(normals, self._cdfs, strict=True)
        positions = [np.interp(ndtr(z), cdf, self._grid) for z, cdf in classes]
        if isinstance(scale, ScoreCells):
            labels, values = np.repeat([False, True], sizes), _scores(scale, np.hstack(positions))
            return scores.from_cases(read_cases(labels, values, direction=scale.direction))
        counts = np.stack([np.histogram(p, np.arange(scale.size + 1))[0] for p in positions])
        above = from_top(counts)[:, None]
        return Sample(kind=self.pilot.kind, above=above, scale=scale, sizes=Sizes.plain(sizes))


def _scores(scale: ScoreCells, position: Floats) -> Numbers:
    """The score at each position. A case that falls in a block of tied scores joins it."""
    values, (below, above) = scale.threshold(position).astype(np.float64), scale.snap(position)
    block = scale.steps.locate(scale.threshold(below[below != above])).astype(np.int64)
    values[below != above] = scale.orient(scale.steps.lows[block])
    return values
