"""Curves from the posterior of the population's curve, by the weighted Bayesian bootstrap.

Each draw weights the cases at random, picks a ratio spline by its evidence, moves the centre of
its penalty to a draw from the prior, and minimises. Blocks from their own posterior then replace
parts of the spline. The pooled cases are left as weighted.

References
----------
Newton, Polson and Xu (2021), "Weighted Bayesian bootstrap for scalable posterior distributions",
Canadian Journal of Statistics 49, 421-437.
"""

from dataclasses import replace

import numpy as np
from scipy.special import softmax

from roccvx.arrays import Floats, Ints
from roccvx.data.sample import Counts, Sample
from roccvx.models.ratio_spline import class_probabilities
from roccvx.paths.mixing import MIDPOINTS, parabolas, shared_out
from roccvx.paths.smooth import Smooth
from roccvx.selection import priors
from roccvx.selection.evidence import Candidates
from roccvx.selection.families import Family
from roccvx.selection.steps import Blocks
from roccvx.solvers.newton import minimise

UNDERSMOOTHING = 0.1
"""The share of the smoothing that draws keep. The evidence picks a smoothing that suits the curve
as a whole, and an interval must also hold where the curve bends most."""

ANY_BLOCKS = 0.0

SLIVER = 1e-9
"""The width of the pieces at both ends that hold what lies beyond the data."""

_TOLERANCE = 0.3
"""Of Newton's method. The error that it leaves is far under a draw's own spread."""


class SplinePosterior:
    """That of some candidates, each equally likely before the data."""

    def __init__(self, candidates: Candidates) -> None:
        self.candidates, self.weights = candidates, softmax(candidates.fits.log_evidence[0])

    def draw(self, rng: np.random.Generator, batch: Counts, unseen: Floats) -> Smooth:
        """A curve for each member of a batch of weighted counts.

        unseen : shape (2, 2, n_members), each class's cases under all scores, and those over them
        """
        cells = batch.scale.size
        densities = np.zeros((3, 2, batch.batch, cells + 2))
        densities[..., 1:-1] = shared_out(self._probabilities(rng, batch), batch.counts.sum(0))
        densities[0, ..., 0], densities[0, ..., -1] = unseen
        joints = np.concatenate([[0, SLIVER], np.arange(1, cells), [cells - SLIVER, cells]])
        return Smooth.integrate(joints, densities)

    def _probabilities(self, rng: np.random.Generator, batch: Counts) -> Floats:
        """Polynomials, as from `parabolas`."""
        drawn, first = rng.choice(self.weights.size, batch.batch, p=self.weights), 0
        log_odds = np.empty((batch.batch, self.candidates.fits.log_odds.shape[2]))
        for family in self.candidates.families:
            rows = np.flatnonzero((first <= drawn) & (drawn < first + family.smoothings.size))
            if rows.size:
                start = self.candidates.fits.coefficients[0, drawn[rows]]
                c = _refit(rng, family, drawn[rows] - first, batch.counts[:, rows], start)
                log_odds[rows] = c @ family.basis.T + family.offset
            first += family.smoothings.size
        return parabolas(class_probabilities(log_odds))


class NonparametricPosterior(SplinePosterior):
    """That of all ratio splines, with blocks. It serves every fit that assumes no model."""

    def __init__(self, cells: Sample) -> None:
        placed = priors.with_axes(cells, priors.of_ratios(cells))
        super().__init__(Candidates([Family(cells, *each) for each in placed]))
        probabilities, (leverage,) = self.candidates.fitted
        smooth = probabilities[MIDPOINTS][:, 0]
        self.blocks = Blocks.against(cells.counts[:, 0], smooth, leverage, cells.u, ANY_BLOCKS)

    def _probabilities(self, rng: np.random.Generator, batch: Counts) -> Floats:
        polynomials = super()._probabilities(rng, batch)
        stepped = np.full(polynomials.shape[1:], np.nan)
        self.blocks.draw(rng, batch.rates * batch.effective[:, None, None], stepped)
        in_blocks = ~np.isnan(stepped)
        polynomials[:, in_blocks] = 0
        polynomials[0, in_blocks] = stepped[in_blocks]
        return polynomials


def _refit(
    rng: np.random.Generator, family: Family, candidates: Ints, counts: Floats, start: Floats
) -> Floats:
    """Coefficients of shape (n_fits, size), each under its candidate's randomly centred penalty."""
    roots = family.roots(UNDERSMOOTHING)
    problems = family.problems(counts, family.offset, (roots.mT @ roots)[candidates])
    shift = rng.standard_normal((len(start), 1, roots.shape[1])) @ roots[candidates]
    return minimise(replace(problems, shift=shift[:, 0]), start, _TOLERANCE)
