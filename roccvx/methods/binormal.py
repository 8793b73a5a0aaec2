"""The Gaussian baseline, by maximum likelihood on ordered categories.

On a latent axis the negatives are N(0, 1) and the positives N(a / b, 1 / b). The parameters are
`a`, `b` and the criteria that part the categories. The likelihood is not concave in them.
"""

from dataclasses import dataclass

import numpy as np
from scipy.special import ndtri

from roccvx.arrays import Floats, Ints
from roccvx.data.cases import CLASSES
from roccvx.data.cumulative import per_cell
from roccvx.data.sample import Counts, Sample
from roccvx.errors import InputError
from roccvx.methods.dorfman_alf import maximise, probabilities
from roccvx.methods.method import Method
from roccvx.paths.smooth import Smooth, probes, through
from roccvx.selection.fitter import Component, Fitter

_MOST_CATEGORIES = 40
"""More would add under a thousandth to the precision."""

_AS_FITTED, _EVENLY = 0.25, 0.05
"""Pseudo-cases for each class of a fold or replicate, spread over the categories in these two ways.
So its likelihood has a maximum within reach even where its own table is degenerate."""

_REACH = 8.5
"""A normal tail past this many standard deviations is lost in rounding."""

_FINE, _COARSE = (0.125, 6), (0.5, 4)
"""The greatest width in standard deviations, and the order, of a curve's polynomial pieces. They
give the fit's rates to 1e-9 and a replicate's to 1e-6."""


@dataclass(frozen=True)
class BinormalParameters:
    """``TPR = Phi(a + b Phi^-1(FPR))``.

    Attributes
    ----------
    a, b : float
        The intercept and the slope of the zROC.
    d_a : float
        ``a sqrt(2 / (1 + b^2))``, the separation in root-mean-square standard deviations.
    criteria : array
        The boundaries between the occupied categories, in the negatives' standard deviations.
    """

    a: float
    b: float
    d_a: float
    criteria: Floats


@dataclass(frozen=True)
class Binormal(Method):
    """Dorfman and Alf's fit. Scores are first pooled into runs of one class, as in LABROC."""

    name = "binormal"
    serves = "scores", "histograms", "ratings"
    through_ties = True

    def fit(self, sample: Sample) -> Fitter:
        return BinormalFitter(sample)


class BinormalFitter(Fitter):
    """`theta` holds a, b and the criteria, as in `dorfman_alf`."""

    path: Smooth

    def __init__(self, sample: Sample) -> None:
        self.sample, self.cuts = sample, _categories(sample)
        counts = self._counts(sample)
        _check_identified(counts[:, 0])
        # Start from the line of unit slope through the zROC's points.
        negative, positive = _probits(counts + 0.5 / counts.shape[2])[:, 0]
        a = (negative - positive).mean()
        self.theta = maximise(counts, np.r_[a, 1, (negative + positive + a) / 2][None])
        self.expected = probabilities(self.theta)
        self.path = self._path(self.theta, *_FINE)

    @property
    def parameters(self) -> BinormalParameters:
        a, b, *criteria = self.theta[0].tolist()
        return BinormalParameters(a, b, a * (2 / (1 + b**2)) ** 0.5, np.array(criteria))

    @property
    def components(self) -> list[Component]:
        used = self.sample.scale.size + 1
        return [Component(method="binormal", coefficients=self.theta[0].copy(), parameters=used)]

    def refit(self, batch: Counts) -> Smooth:
        counts = self._counts(batch) + _AS_FITTED * self.expected + _EVENLY / (self.cuts.size - 1)
        # Start from the fit, with each criterion moved to the member's own pooled quantile.
        fitted = _probits(np.tensordot(self.sample.effective, self.expected, 1))[0]
        start = self.theta.repeat(batch.batch, axis=0)
        start[:, 2:] = _interpolate(_probits(counts.sum(axis=0)), fitted, self.theta[0, 2:])
        return self._path(maximise(counts, start), *_COARSE)

    def _counts(self, batch: Counts) -> Floats:
        return per_cell(batch.rates[..., self.cuts]) * self.sample.effective[:, None, None]

    def _latent(self, theta: Floats) -> Floats:
        """The latent value at each cell's edge, in shape (batch, cells + 1).

        Between the criteria it is linear in the probit of the pooled rank.
        """
        a, b, criteria = theta[:, :1], theta[:, 1:2], theta[:, 2:]
        probit = ndtri(self.sample.u[1:-1])
        at_criteria = probit[self.cuts[1:-1] - 1]
        hats = np.array([np.interp(probit, at_criteria, row) for row in np.eye(at_criteria.size)])
        z = criteria @ hats + probit - probit.clip(at_criteria[0], at_criteria[-1])
        first = np.minimum(np.minimum(-_REACH, (a - _REACH) / b), z[:, :1] - 1)
        last = np.maximum(np.maximum(_REACH, (a + _REACH) / b), z[:, -1:] + 1)
        return np.hstack([first, z, last])

    def _path(self, theta: Floats, width: float, order: int) -> Smooth:
        """The curves of `theta`, in pieces no wider than `width` for either class of the fit."""
        positions, (a, b) = np.arange(self.sample.scale.size + 1.0), self.theta[0, :2]
        grid = np.arange(-_REACH, _REACH, width)
        extra = np.interp([grid, (a + grid) / b], self._latent(self.theta)[0], positions)
        breaks = np.union1d(positions, extra.round(9))

        edges, cell = self._latent(theta), breaks[:-1].astype(np.int64)
        slope = np.diff(edges)[:, cell]
        z = edges[:, cell] + slope * (probes(breaks, order) - cell)[:, None]
        heights = np.stack([z, theta[:, 1:2] * z - theta[:, :1]], axis=1)  # order, class, batch
        np.exp(-(heights**2) / 2, out=heights)
        heights *= slope * np.diff(breaks)
        return Smooth.integrate(breaks, through(heights))


def _probits(counts: Floats) -> Floats:
    """The normal deviate of the share under each criterion, along the last axis."""
    below = counts.cumsum(axis=-1)
    return np.asarray(ndtri(below[..., :-1] / below[..., -1:]))


def _interpolate(x: Floats, known: Floats, values: Floats) -> Floats:
    """Linear interpolation, continued with unit slope."""
    return np.asarray(np.interp(x, known, values) + x - x.clip(known[0], known[-1]))


def _categories(sample: Sample) -> Ints:
    """Edges that leave no category empty and, but for ratings, no two of one class side by side."""
    kind = np.array([1, 2]) @ (sample.counts[:, 0] > 0)
    filled = np.flatnonzero(kind)
    if sample.kind != "ratings":
        filled = filled[(np.diff(kind[filled], prepend=0) != 0) | (kind[filled] == 3)]
    cuts = np.concatenate([[0], filled[1:], [sample.scale.size]])
    kept = np.linspace(0, filled.size, min(filled.size, _MOST_CATEGORIES) + 1)
    return np.asarray(cuts[kept.round().astype(np.int64)])


def _check_identified(counts: Floats) -> None:
    """Refuse a table that a horizontal or a vertical line fits exactly."""
    for name, other, inner, outer in zip(CLASSES, CLASSES[::-1], counts, counts[::-1], strict=True):
        first, last = np.flatnonzero(outer)[[0, -1]]
        if not inner[first + 1 : last].any():
            raise InputError(
                f"method='binormal' is not identified: no {name} case lies strictly between the "
                f"lowest and the highest {other} one, so the table is degenerate and the "
                "likelihood has no maximum; use 'roc_spline'"
            )
