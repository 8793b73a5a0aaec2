"""The log likelihood ratio as the difference of two penalised log densities.

Regressing the label on the score ignores where the scores lie. These fits use that too, and so
see further into the tails, where one class has few cases.
"""

from dataclasses import replace
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np
from scipy.special import expit

from roccvx.arrays import Floats
from roccvx.data.sample import Counts, Sample
from roccvx.paths.mixing import MIDPOINTS
from roccvx.selection.evidence import Average, Candidates
from roccvx.selection.families import Family, Fits
from roccvx.selection.fitter import Component

if TYPE_CHECKING:
    from roccvx.models.model import Model

MARGIN = 0.03
"""The share of the axis by which a density runs on past the extreme scores."""

SLACK = 8.0
"""The log densities keep half the weight until their deviance on the labels is this much worse.
Their odds then fall by a factor of e for each half as much again."""

BACKGROUND = 300
"""Uniform cases for each real one: so many that the regression is all but Poisson's."""

_PLENTY = 1e6
"""From so many cases the labels suffice, and the densities grow hard for conic solvers."""


def can_fit(sample: Sample) -> bool:
    """Whether there are scores to give densities, and few enough cases to need them."""
    return sample.scale.has_scores and bool(sample.effective.sum() < _PLENTY)


def cell_widths(axis: Floats) -> Floats:
    """Along an axis that is given at the cells' edges and midpoints, margins included."""
    return np.diff([-MARGIN, *axis[2:-2:2], 1 + MARGIN]).clip(1e-9)


class LogDensities(Family):
    """A log density is the log ratio of a class to a uniform background: the same problem.

    See Fithian and Hastie (2013), *Finite-sample equivalence in statistical models for
    presence-only data*.
    """

    method = "log_densities"

    def fit(self, batch: Counts) -> Fits:
        tables = self._tables(batch).reshape(2, 2 * batch.batch, -1)
        fits = self._fit(tables, -np.log(BACKGROUND))
        c, log_odds, variances, log_evidence = (f.reshape(2, -1, *f.shape[1:]) for f in fits)
        # The cells' widths turn densities along this axis into probabilities, as along any other.
        jacobian = batch.counts.sum(0) @ np.log(self._widths)
        return Fits(
            coefficients=np.moveaxis(c, 0, -1),
            log_odds=log_odds[1] - log_odds[0] + self.offset,
            variances=variances.sum(0),
            log_evidence=log_evidence.sum(0) + jacobian[:, None],
        )

    def model(self, candidate: int) -> "Model":
        import cvxpy as cp

        c, root = cp.Variable((self.size, 2), name="coefficients"), self.roots()[[candidate]]
        negatives, positives = (
            self.problems(table, -np.log(BACKGROUND), root.mT @ root).declare(c[:, column])
            for column, table in enumerate(self._tables(self.sample).swapaxes(0, 1))
        )
        loss, objective = negatives[0] + positives[0], negatives[1] + positives[1]
        return self._model(c, loss, objective, {}, lambda c: c[:, 1] - c[:, 0])

    @cached_property
    def _widths(self) -> Floats:
        return cell_widths(self.axis)

    def _tables(self, batch: Counts) -> Floats:
        """The background's cases and the real ones, of shape (2, classes, n_members, n_cells)."""
        background = BACKGROUND * self.sample.effective[:, None, None] * self._widths
        return np.stack(np.broadcast_arrays(background, batch.counts))


class RatiosAndDensities:
    """The mean of two routes to each class's probability, which err in different ways."""

    def __init__(self, ratios: Candidates, densities: Candidates) -> None:
        self.ratios, self.densities = ratios, densities
        self.fitted, self.log_odds = _mixed(ratios.fitted, densities.fitted, ratios.sample)

    def average(self, batch: Counts) -> Average:
        return _mixed(self.ratios.average(batch), self.densities.average(batch), batch)[0]

    def components(self) -> list[Component]:
        """The densities' evidence is of other data, so their losses move to the ratios' scale."""
        kinds, log_odds = (self.ratios, self.densities), self.log_odds.item()
        totals = [np.logaddexp.reduce(k.fits.log_evidence[0] + k.log_priors) for k in kinds]
        shifts = 0, 2 * float(totals[1] - totals[0] - log_odds)
        return [
            replace(part, weight=part.weight * share, loss=(part.loss or 0) + shift)
            for kind, share, shift in zip(
                kinds, expit([-log_odds, log_odds]).tolist(), shifts, strict=True
            )
            for part in kind.components()
        ]

    def model(self, index: int) -> "Model":
        past = index - len(self.ratios.members)
        return self.ratios.model(index) if past < 0 else self.densities.model(past)


def _mixed(ratios: Average, densities: Average, batch: Counts) -> tuple[Average, Floats]:
    """Their mean, and the log odds of the densities' weight in it, of shape (n_members, 1)."""
    log_ratios = np.log(ratios.probabilities / densities.probabilities)[MIDPOINTS]
    excess_deviance = 2 * (batch.counts * log_ratios).sum((0, 2))[:, None]
    log_odds = 2 * np.minimum(1 - excess_deviance / SLACK, 0)
    pairs = zip(ratios, densities, strict=True)
    return Average(*(expit(-log_odds) * a + expit(log_odds) * b for a, b in pairs)), log_odds
