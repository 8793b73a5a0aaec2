"""The Gaussian baseline, by maximum likelihood on ordered categories.

On a latent axis the negatives are N(0, 1) and the positives N(a / b, 1 / b). The parameters are
`a`, `b` and the criteria that part the categories. The likelihood is not concave in them.
"""

from dataclasses import dataclass

import numpy as np
from scipy.special import ndtr, ndtri

from roccvx.arrays import Floats, Ints
from roccvx.data import urns
from roccvx.data.cases import CLASSES
from roccvx.data.sample import Sample
from roccvx.errors import InputError, SolverError
from roccvx.methods.method import Method
from roccvx.paths.smooth import Smooth, probes, through
from roccvx.selection.fitter import Component, Fitter

_MOST_CATEGORIES = 40
"""More would add under a thousandth to the precision, and the cube of their number to the time."""

_MOST_STEPS, _TOLERANCE = 500, 1e-11

_AS_FITTED, _EVENLY = 0.25, 0.05
"""Cases that join each class of a fold or replicate, spread over the categories in these two ways.
So the maximum exists even where the member's own table would not identify it."""

_REACH, _END_PIECES, _LEAST_PIECES, _ORDER = 8.5, 40, 48, 6
"""The curve is tabulated to so many standard deviations, in polynomial pieces good to 1e-8."""

_MOST_REFINED = 12
"""The pieces narrow with the narrower class, until it is this many times so."""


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

    def _prepare(self, sample: Sample) -> Fitter:
        return BinormalFitter(sample)


class BinormalFitter(Fitter):
    path: Smooth
    presumes = True

    def __init__(self, sample: Sample) -> None:
        self.sample, self.cuts = sample, _categories(sample)
        counts = self._counts(sample)
        _check_identified(counts[:, 0])
        below = (counts + 0.5 / counts.shape[2]).cumsum(2)[:, 0]
        negative, positive = ndtri(below[:, :-1] / below[:, -1:])
        a = (negative - positive).mean()
        self.theta = _maximise(counts, np.r_[a, 1, (negative + positive + a) / 2][None])
        self.path = self._path(self.theta)

    @property
    def parameters(self) -> BinormalParameters:
        a, b, *criteria = self.theta[0].tolist()
        return BinormalParameters(a, b, a * (2 / (1 + b**2)) ** 0.5, np.array(criteria))

    @property
    def components(self) -> list[Component]:
        used = self.sample.scale.size + 1
        return [Component(method="binormal", coefficients=self.theta[0].copy(), parameters=used)]

    def refit(self, batch: Sample, rng: np.random.Generator | None = None) -> Smooth:
        steadying = _AS_FITTED * _shares(self.theta) + _EVENLY / (self.cuts.size - 1)
        counts = self._counts(batch) + steadying
        return self._path(_maximise(counts, self.theta.repeat(batch.batch, axis=0)))

    def _counts(self, batch: Sample) -> Floats:
        return urns.per_cell(batch.rates[..., self.cuts]) * self.sample.effective[:, None, None]

    def _path(self, theta: Floats) -> Smooth:
        """Between the criteria, the latent value follows the probit of `u`."""
        size, a, b = self.sample.scale.size, theta[:, :1], theta[:, 1:2]
        probit, inner = ndtri(self.sample.u[1:-1]), self.cuts[1:-1] - 1
        spread = np.array([np.interp(probit, probit[inner], row) for row in np.eye(inner.size)])
        z = theta[:, 2:] @ spread + probit - probit.clip(probit[inner[0]], probit[inner[-1]])
        first = np.minimum(np.minimum(-_REACH, (a - _REACH) / b), z[:, :1] - 1)
        last = np.maximum(np.maximum(_REACH, (a + _REACH) / b), z[:, -1:] + 1)
        z = np.hstack([first, z, last])

        # The end cells are long, and their mass lies at the inner edge.
        finer = int(min(max(self.theta[0, 1], 1 / self.theta[0, 1]), _MOST_REFINED))
        crowded = np.linspace(0, 1, finer * _END_PIECES + 1) ** 2
        parts = -(-finer * _LEAST_PIECES // size)
        breaks = np.arange(parts, (size - 1) * parts) / parts
        breaks = np.unique(np.concatenate([1 - crowded, breaks, size - 1 + crowded]))
        position = probes(breaks, _ORDER)
        cell = position.astype(np.int64)
        rise = np.diff(z)[:, cell]
        latent = z[:, cell] + rise * (position - cell)
        standard = np.stack([latent, b[..., None] * latent - a[..., None]])
        flows = np.exp(-(standard**2) / 2) * rise * np.diff(breaks)
        return Smooth.integrate(breaks, through(np.moveaxis(flows, 2, 0)))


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


def _standardised(theta: Floats) -> Floats:
    return np.stack([theta[:, 2:], theta[:, 1:2] * theta[:, 2:] - theta[:, :1]])


def _shares(theta: Floats) -> Floats:
    """Each class's probability of each category, taken from the nearer tail."""
    edges = np.pad(
        _standardised(theta), [(0, 0), (0, 0), (1, 1)], constant_values=(-np.inf, np.inf)
    )
    return np.asarray(np.where(edges[..., :-1] > 0, -np.diff(ndtr(-edges)), np.diff(ndtr(edges))))


def _likelihood(counts: Floats, theta: Floats) -> Floats:
    ordered = (np.diff(theta[:, 2:]) > 0).all(1) & (theta[:, 1] > 0)
    logs = np.log(_shares(theta).clip(1e-300))
    return np.asarray(np.where(ordered, (counts * logs).sum((0, 2)), -np.inf))


def _maximise(counts: Floats, start: Floats) -> Floats:
    """Newton's method, in which a step is halved until it raises the likelihood."""
    theta, rows = start.copy(), np.arange(len(start))
    for _ in range(_MOST_STEPS):
        here, table = theta[rows], counts[:, rows]
        step, promise = _newton_step(table, here)
        before = _likelihood(table, here)
        while (worse := ~(_likelihood(table, here + step) >= before) & step.any(1)).any():
            step[worse] = np.where(abs(step[worse]) > 1e-14, step[worse] / 2, 0)
        theta[rows] += step
        rows = rows[promise > _TOLERANCE * (1 + abs(before) / 100)]
        if not rows.size:
            return theta
    raise SolverError("the binormal fit did not converge, as the table is nearly degenerate")


def _newton_step(counts: Floats, theta: Floats) -> tuple[Floats, Floats]:
    """The step and the gain that it promises. Fisher scoring would crawl on sparse tables."""
    batch, size = theta.shape
    inner, z = np.arange(size - 2), _standardised(theta)
    moves = np.zeros((2, batch, size - 2, size))  # of each edge's standard score, by each parameter
    moves[0][:, inner, inner + 2], moves[1][:, inner, inner + 2] = 1, theta[:, 1:2]
    moves[1][..., 0], moves[1][..., 1] = -1, theta[:, 2:]
    heights, shares = np.exp(-(z**2) / 2) / np.sqrt(2 * np.pi), _shares(theta).clip(1e-150)
    pulls = -np.diff(counts / shares) * heights
    logs = np.diff(moves * heights[..., None], axis=2, prepend=0, append=0) / shares[..., None]
    gradient = (pulls[:, :, None] @ moves).sum(0).mT
    concave = (logs.mT * counts[:, :, None]) @ logs + (moves.mT * (z * pulls)[:, :, None]) @ moves
    concave = concave.sum(0) + 1e-12 * np.eye(size)

    # Only the product of `b` and the criteria spoils concavity. Where it does, it is left out.
    exact = concave.copy()
    exact[:, 1, 2:] = exact[:, 2:, 1] = concave[:, 1, 2:] - pulls[1]
    hessian = np.where(np.linalg.slogdet(exact).sign[:, None, None] > 0, exact, concave)
    step = np.linalg.solve(hessian, gradient)
    return step[..., 0], (step * gradient).sum((1, 2))
