"""Curves from the posterior of the population's curve, by the weighted Bayesian bootstrap.

Each draw takes randomly weighted cases, and blocks from their posterior. For the cells outside
those it picks a ratio spline by its evidence, moves the centre of its penalty to a draw from the
prior, and minimises. The pooled cases are left as weighted.

References
----------
Newton, Polson and Xu (2021), "Weighted Bayesian bootstrap for scalable posterior distributions",
Canadian Journal of Statistics 49, 421-437.
"""

from dataclasses import replace
from functools import cached_property

import numpy as np
from scipy.special import softmax

from roccvx.arrays import Floats, Ints
from roccvx.data.sample import Counts
from roccvx.models.ratio_spline import class_probabilities
from roccvx.paths.mixing import MIDPOINTS, cell_masses, parabolas, shared_out
from roccvx.paths.smooth import Smooth
from roccvx.selection import cliffs
from roccvx.selection.evidence import Candidates
from roccvx.selection.families import Family
from roccvx.selection.steps import Blocks
from roccvx.solvers.newton import minimise
from roccvx.uncertainty.inside_bins import drawn_inside, parts_of_bins

UNDERSMOOTHING = 0.3
"""The share of the smoothing that draws keep. The evidence picks a smoothing that suits the curve
as a whole, and an interval must also hold where the curve bends most."""

OPTIMISM, CHANGE_POINTS = 2.5, 0.1
"""As in `steps`, but readier to step: the fit favours what is usual, and an interval must not."""

OPTIMISM_BY_CLIFFS = 12.0
"""Where the densities have cliffs. Draws are then staircases, unless many labels speak against."""

_TRACE = 1e-3
"""The weight that cases in blocks keep in the spline's fit, which would else lack a level."""

_EMPTY = 1e-9
"""The cases that an empty cell keeps, so that the curve has a slope there."""

SLIVER = 1e-9
"""The width of the pieces at both ends that hold what lies beyond the data."""

_TOLERANCE = 1.0
"""Of Newton's method. The error left after its last step is far under a draw's own spread."""


class Posterior:
    """That of some ratio splines, each equally likely before the data."""

    def __init__(self, candidates: Candidates) -> None:
        self.candidates, self.weights = candidates, softmax(candidates.fits.log_evidence[0])
        sizes = [family.smoothings.size for family in candidates.families]
        fitted = np.split(candidates.fits.coefficients[0], np.cumsum(sizes)[:-1])
        self.refits = list(map(_Refits, candidates.families, fitted))
        self.family = np.arange(len(sizes)).repeat(sizes)
        self.member = np.array([index for _, index in candidates.members])
        self.saturated = candidates.sample.few_rules and not candidates.concave
        self.blocks, self.parts = _blocks(candidates), parts_of_bins(candidates.sample)

    def draw(self, rng: np.random.Generator, batch: Counts, unseen: Floats) -> Smooth:
        """A curve for each member of a batch of weighted counts.

        unseen : shape (2, 2, n_members), each class's cases under all scores, and those over them
        """
        member, cell, stepped = self.blocks.draw(rng, batch.rates * batch.effective[:, None, None])
        outside = batch.counts.copy()
        outside[:, member, cell] *= _TRACE
        polynomials = parabolas(class_probabilities(self._log_odds(rng, outside)))
        polynomials[..., member, cell] = 0
        polynomials[0][:, member, cell] = stepped

        densities, cells = shared_out(polynomials, batch.counts.sum(0)), batch.scale.size
        if self.saturated:  # each rule has its own counts, and the spline only shapes the cells
            densities *= (batch.counts + _EMPTY) / (cell_masses(densities) + _EMPTY)
        if self.parts > 1:
            levels = np.full((batch.batch, cells), -1.0)
            levels[member, cell] = stepped[1]
            steps = np.diff(levels) != 0
            densities = drawn_inside(rng, densities, batch, steps, self.parts)

        densities = np.pad(densities, [(0, 0)] * 3 + [(1, 1)])
        densities[0, ..., 0], densities[0, ..., -1] = unseen
        inner = np.arange(1, cells * self.parts) / self.parts
        joints = np.concatenate([[0, SLIVER], inner, [cells - SLIVER, cells]])
        return Smooth.integrate(joints, densities)

    def _log_odds(self, rng: np.random.Generator, counts: Floats) -> Floats:
        """A spline for each row of counts, at the cells' edges and midpoints."""
        drawn = rng.choice(self.weights.size, counts.shape[1], p=self.weights)
        log_odds = np.empty((drawn.size, 2 * counts.shape[2] + 1))
        for number, refits in enumerate(self.refits):
            if (rows := self.family[drawn] == number).any():
                log_odds[rows] = refits.draw(rng, self.member[drawn[rows]], counts[:, rows])
        return log_odds


def _blocks(candidates: Candidates) -> Blocks:
    """Their posterior, against the average of the splines."""
    cells, (probabilities, (leverage,)) = candidates.sample, candidates.fitted
    smooth = cells, cells.counts[:, 0], probabilities[MIDPOINTS][:, 0], leverage
    if candidates.concave or cells.few_rules:  # no blocks at all
        return replace(Blocks.against(*smooth, OPTIMISM, CHANGE_POINTS), log_prior=-np.inf)
    if not cliffs.are_likely(cells):
        return Blocks.against(*smooth, OPTIMISM, CHANGE_POINTS)
    at_bin_edges = cliffs.BIN_EDGES / np.sqrt(cells.effective.sum())
    return Blocks.against(*smooth, OPTIMISM_BY_CLIFFS, max(at_bin_edges, CHANGE_POINTS))


class _Refits:
    """One family's splines, undersmoothed. `fitted` has shape (n_smoothings, size)."""

    def __init__(self, family: Family, fitted: Floats) -> None:
        self.family, self.fitted, self.roots = family, fitted, family.roots(UNDERSMOOTHING)
        self.penalty = self.roots.mT @ self.roots

    def draw(self, rng: np.random.Generator, which: Ints, counts: Floats) -> Floats:
        """The log odds for each row of counts, under its own randomly centred penalty."""
        family = self.family
        shift = rng.standard_normal((which.size, 1, self.roots.shape[1])) @ self.roots[which]
        problems = family.problems(counts, family.offset, self.penalty[which])
        problems = replace(problems, shift=shift[:, 0])
        mode, covariance = (array[which] for array in self._laplace)
        c = minimise(problems, problems.first_step(mode, covariance), _TOLERANCE)
        return np.asarray(c @ family.basis.T + family.offset)

    @cached_property
    def _laplace(self) -> tuple[Floats, Floats]:
        """Each spline's mode on the sample itself, and its inverse Hessian there."""
        counts = self.family.sample.counts.repeat(len(self.fitted), axis=1)
        problems = self.family.problems(counts, self.family.offset, self.penalty)
        mode = minimise(problems, self.fitted, _TOLERANCE)
        hessians, _ = problems.quadratic_model(problems.log_odds(mode))
        return mode, np.asarray(np.linalg.inv(hessians), np.float64)
