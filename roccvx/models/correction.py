"""Smooth, then constrain: the nearest curve to a smooth fit that meets the user's terms.

With ``p`` a class's fitted density, ``n`` its size and ``B`` quadratic B-splines::

    minimise    n * integral of p (B c - 1)^2  +  roughness of c      summed over the classes
    subject to  c >= 0,  integral of p (B c) = 1

The first term is Pearson's chi-squared between the two densities. Where nothing binds, ``c = 1``.

References
----------
Mammen, Marron, Turlach and Wand (2001), A general projection framework for constrained smoothing.
Statistical Science 16, 232-248.
"""

from dataclasses import replace
from typing import Any

import cvxpy as cp
import numpy as np

from roccvx.arrays import Floats
from roccvx.data.sample import Sample
from roccvx.models.families import Multiplied
from roccvx.models.grid import Grid
from roccvx.models.model import Model
from roccvx.models.program import Program
from roccvx.models.readings import Read, Reading, block_diagonal, weighted_sums
from roccvx.models.terms import Expression, Terms
from roccvx.paths.basis import b_splines
from roccvx.paths.path import Path
from roccvx.paths.smooth import Smooth

PIECES = 30
"""The multiplier has this many pieces, even in the cells. Its roughness penalty spreads a change
over a tenth of them, so that a constraint at one threshold leaves no kink there."""

_TRACE = 1e-3
"""A replicate keeps this share of the fit's density everywhere: no multiplier can raise a zero."""


class Correction:
    """The problem about one smooth fit. It serves other curves too, if they are `like` one."""

    def __init__(
        self, sample: Sample, base: Smooth, like: Smooth, terms: Terms, concave: bool
    ) -> None:
        self.concave, self.chorded = concave, base.with_chords(sample.scale.chords)
        knots = np.linspace(0, sample.scale.size, PIECES + 1).round(9)
        self.grid = grid = Grid(np.union1d(like.breaks, knots), len(like.pieces) + 1)
        basis = b_splines(grid.nodes / knots[-1], knots[1:-1] / knots[-1], 2)
        self.family = Multiplied(grid, basis, self._densities(base))
        self.ones = np.ones((len(sample.above), 1, basis.shape[1]))
        self.program = Program(sample, self.family, self.ones, self.declare, terms, self._locate)

        # One further case, spread evenly, settles the multiplier where the density is zero.
        cases = (sample.effective[:, None] * self.family.p[:, 0] + 1 / knots[-1]) * grid.weights
        nearby, differences = cases @ basis, np.diff(np.eye(basis.shape[1]), axis=0) * PIECES / 10
        self.distance = (basis.T * cases[:, None]) @ basis
        self.roughness = (
            differences.T * (nearby[:, 1:] + nearby[:, :-1])[:, None] / 2
        ) @ differences

    def declare(self, c: Expression, read: Read) -> dict[str, Any]:
        constraints = {
            "nonnegative": c >= 0,
            "integral": read(Reading(self.grid.weights[None])) == 1,
        }
        if self.concave:
            every_other = np.eye(self.grid.nodes.size)[self.grid.nodes.argsort()[::2]]
            rises = read(Reading(np.diff(every_other, axis=0), _relative))
            constraints["concave"] = cp.hstack([-rises[:, 0], rises[:, 1]]) >= -1e-9
        return constraints

    def objective(self, c: Expression) -> tuple[Expression, Expression]:
        change = cp.vec(c - 1, order="F")
        distance, roughness = (
            cp.quad_form(change, cp.psd_wrap(block_diagonal(matrices[:, None], 1)[0]))
            for matrices in (self.distance, self.roughness)
        )
        return distance, roughness

    def fit(self) -> Floats:
        """The multipliers' coefficients. A solver that the user named has the last word."""
        return self.program.confirmed(self.objective, self._minimise(self.family))

    def solve(self, curves: Path) -> Smooth:
        """The corrections of a batch of curves, in the fit's own metric."""
        family = replace(self.family, p=np.maximum(self._densities(curves), _TRACE * self.family.p))
        return family.path(self._minimise(family))

    def model(self, c: Floats | None) -> Model:
        """The open problem at its solution, which is 1 if there are no terms."""
        return self.program.model(self.objective, self.ones if c is None else c)

    def _minimise(self, family: Multiplied) -> Floats:
        h = 2 * block_diagonal((self.distance + self.roughness)[:, None], family.p.shape[1])
        return self.program.minimise(h, -h.sum(2), family)

    def _densities(self, base: Path) -> Floats:
        densities = base.flows(self.grid.nodes).clip(0)
        return np.asarray(densities / (densities @ self.grid.weights)[..., None])

    def _locate(self, u: Floats) -> Floats:
        return np.asarray(self.chorded.reach((0.5, 0.5), 1 - u)[0])


def _relative(family: Multiplied, weights: Floats, c: Floats) -> tuple[Floats, Floats]:
    """Densities over the geometric mean of the uncorrected two.

    If the negatives' falls and the positives' rises then so does their ratio, and that is linear.
    """
    order, logs = family.grid.nodes.argsort(), np.log(family.p + 1e-200)
    rises = np.diff((logs[1] - logs[0])[:, order] / 2, prepend=0).clip(0, 0.5)
    root = np.empty(rises.shape)
    root[:, order] = np.exp(rises.cumsum(1) - rises.sum(1, keepdims=True) / 2).clip(1e-3, 1e3)
    return weighted_sums(replace(family, p=np.stack([1 / root, root])), weights, c)
