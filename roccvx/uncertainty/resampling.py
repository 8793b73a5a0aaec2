"""How each kind of data is resampled.

References
----------
Efron (1979), "Bootstrap methods: another look at the jackknife", Annals of Statistics 7, 1-26.
Rubin (1981), "The Bayesian bootstrap", Annals of Statistics 9, 130-134.
Wu (1986), "Jackknife, bootstrap and other resampling methods in regression analysis", Annals of
Statistics 14, 1261-1295.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import Any

import numpy as np

from roccvx.arrays import Floats, Ints, Numbers
from roccvx.data import scatter
from roccvx.data.cases import CLASSES
from roccvx.data.cumulative import from_top, per_cell
from roccvx.data.points import MeasuredPoints
from roccvx.data.sample import LEAST_WIDTH, Counts, Design, Sample, Sizes
from roccvx.errors import InputError
from roccvx.kernels.resampling import count_above
from roccvx.paths.path import Path

_PICKS_PER_BINOMIAL = 20
"""Picking this many cases one by one costs as much as one binomial draw."""

_FEW_ITEMS = 100
"""Up to here binomial draws take milliseconds, so no kernel is worth loading in their place."""


class Resampler(ABC):
    """Draws batches of `size` replicates of one sample, on that sample's cells."""

    def __init__(self, cells: Sample, path: Path) -> None:
        self.cells = cells

    @property
    def sizes(self) -> Sizes:
        """The class sizes that bound what the data can show, even if it states none."""
        return self.cells.sizes or Sizes.plain(self.cells.effective)

    def prevalence(self, rng: np.random.Generator, size: int) -> Floats:
        """The share of positives, of shape (size, 1). Replicates fix it, so it is drawn apart."""
        share = self.cells.prevalence or 0.5
        drawn = rng.beta(share * self.sizes.pooled, (1 - share) * self.sizes.pooled, (size, 1))
        return np.asarray(drawn.clip(1e-12, 1 - 1e-12))

    @abstractmethod
    def reweight(self, rng: np.random.Generator, size: int) -> Counts:
        """The Bayesian bootstrap: Dirichlet weights. Each class keeps its total mass."""

    @abstractmethod
    def resample(self, rng: np.random.Generator, size: int) -> Counts:
        """The plain bootstrap: stratified draws with replacement."""

    @abstractmethod
    def left_out(self, rng: np.random.Generator, size: int) -> Counts:
        """The cases that `resample` leaves out, given a generator in the same state."""


def resampler(cells: Sample, path: Path) -> Resampler:
    """The resampler for a sample, to which `path` was fitted."""
    kinds: dict[Design, Callable[[Any, Path], Resampler]] = {
        "cases": CaseResampler,
        "units": UnitResampler,
        "binomials": BinomialResampler,
        "residuals": ResidualResampler,
    }
    return kinds[cells.design](cells, path)


class CaseResampler(Resampler):
    """Independent, unweighted cases. Those of a cell are alike, so only their sum is drawn."""

    def __init__(self, cells: Sample, path: Path) -> None:
        _require_two(cells.above[:, 0, 0], "case")
        self.cells, self.masses = cells, per_cell(cells.above)

    def reweight(self, rng: np.random.Generator, size: int) -> Counts:
        classes, _, n_cells = self.masses.shape
        return _to_class_totals(
            self.cells, rng.standard_gamma(self.masses, (classes, size, n_cells))
        )

    def resample(self, rng: np.random.Generator, size: int) -> Counts:
        classes, _, n_edges = self.cells.above.shape
        small = self.cells.above[:, 0, 0].max() < 2**31 - 1
        above = np.empty((classes, size, n_edges), "i4" if small else "i8")
        for copies, rows in zip(self.masses[:, 0], above, strict=True):
            draw_above(copies, rng, rows)
        return self.cells.with_above(above)

    def left_out(self, rng: np.random.Generator, size: int) -> Counts:
        drawn = per_cell(self.resample(rng, size).above)
        return _never_empty(self.cells, _undrawn(self.masses, drawn))


class UnitResampler(Resampler):
    """Groups, weighted cases or the subjects of pairs, each kept whole.

    The draws depend on the units alone, so two samples of the same units draw alike from one seed.
    """

    def __init__(self, cells: Sample, path: Path) -> None:
        assert cells.units is not None
        self.cells, self.units = cells, cells.units
        classes = np.eye(2)[:, :, None].repeat(cells.scale.size, axis=2)
        _require_two([self.units.holding(where) for where in classes], "case or group")

    def reweight(self, rng: np.random.Generator, size: int) -> Counts:
        weights = rng.standard_gamma(self.units.copies, (size, self.units.copies.size))
        return _to_class_totals(self.cells, self.units.gather(weights))

    def resample(self, rng: np.random.Generator, size: int) -> Counts:
        return _never_empty(self.cells, self.units.gather(self._draw(rng, size)))

    def left_out(self, rng: np.random.Generator, size: int) -> Counts:
        undrawn = _undrawn(self.units.copies, self._draw(rng, size))
        return _never_empty(self.cells, self.units.gather(undrawn))

    def _draw(self, rng: np.random.Generator, size: int) -> Ints:
        """How often each unit is drawn, of shape (size, units)."""
        counts = np.empty((size, self.units.copies.size), np.int64)
        for stratum in self.units.strata:
            above = np.empty((size, stratum.size + 1), np.int64)
            draw_above(self.units.copies[stratum], rng, above)
            counts[:, stratum] = per_cell(above)
        return counts


class PointResampler(Resampler):
    """Points that were measured apart. Each replicate measures every one of them again."""

    def left_out(self, rng: np.random.Generator, size: int) -> Counts:
        raise InputError(
            "out_of_sample needs cases that a resample can leave out, but these points were "
            "measured apart; use operating_point on the bootstrap, or pass the scores"
        )

    def _between_corners(self, rates: Floats) -> Counts:
        """rates : shape (2, batch, cells - 1)"""
        above = self.cells.above.repeat(rates.shape[1], axis=1)
        above[..., 1:-1] = rates * above[..., :1]
        return self.cells.with_above(above)


class BinomialResampler(PointResampler):
    """Each rate is a binomial proportion with known trials."""

    def __init__(self, cells: MeasuredPoints, path: Path) -> None:
        assert cells.trials is not None
        self.cells = cells
        self.rates, self.trials = cells.rates[..., 1:-1].clip(0, 1), cells.trials[:, None, 1:-1]

    def reweight(self, rng: np.random.Generator, size: int) -> Counts:
        shape = 2, size, self.rates.shape[2]
        hits, misses = (
            rng.standard_gamma(p * self.trials, shape) for p in (self.rates, 1 - self.rates)
        )
        return self._between_corners(hits / (hits + misses))

    def resample(self, rng: np.random.Generator, size: int) -> Counts:
        shape = 2, size, self.rates.shape[2]
        hits = rng.binomial(self.trials.astype(np.int64), self.rates, shape)
        return self._between_corners(hits / self.trials)


class ResidualResampler(PointResampler):
    """Noise of unknown size, which the residuals show.

    They come from local quadratics, so a fit that follows the noise does not hide it.
    """

    def __init__(self, cells: MeasuredPoints, path: Path) -> None:
        self.cells, self.rates = cells, cells.rates[..., 1:-1]
        _require_independent_noise(cells, path)
        fitted = path.rates(np.arange(1.0, cells.scale.size))[:, 0]
        self.residuals = scatter.local_residuals(cells.u[1:-1], self.rates[:, 0])
        # Points in order of `u` err only across the curve: one rate up, and the other down.
        self.directions = np.eye(2) if cells.scale.has_thresholds else np.array([[1.0], [-1.0]])
        shapes = (fitted * (1 - fitted)).clip(LEAST_WIDTH)
        if not cells.scale.has_thresholds:
            shapes = 1 / (1 / shapes).sum(0, keepdims=True)
        self.variances = np.stack(list(map(scatter.variance_function, self.residuals, shapes)))

    def reweight(self, rng: np.random.Generator, size: int) -> Counts:
        """Normal noise of the fitted variance. That is an estimate, so it is drawn too."""
        variances = self.variances[:, None]
        freedom = scatter.degrees_of_freedom(variances)
        scales = freedom / rng.chisquare(freedom, (len(variances), size, 1))
        noise = rng.normal(0, np.sqrt(variances * scales))
        return self._between_corners(self.rates + np.tensordot(self.directions, noise, 1))

    def resample(self, rng: np.random.Generator, size: int) -> Counts:
        """The wild bootstrap: each point moves by its own residual, with a random sign."""
        signs = rng.choice([-1.0, 1.0], (size, self.rates.shape[2]))
        return self._between_corners(self.rates + self.residuals[:, None] * signs)


def _require_independent_noise(cells: MeasuredPoints, path: Path) -> None:
    if (n_points := cells.scale.size - 1) <= scatter.FEW_POINTS:
        cause = f"{n_points} points are too few to show their noise"
    elif not path.has_slopes:
        cause = "only points about a smooth curve show their noise"
    elif cells.monotone and not scatter.is_independent(cells.u[1:-1], cells.rates[:, 0, 1:-1]):
        cause = "these points may err together, as thresholds on the same cases do"
    else:
        return
    raise InputError(
        f"the bootstrap needs the class sizes, since {cause}; pass n_negative and n_positive"
    )


def draw_above(copies: Numbers, rng: np.random.Generator, above: Numbers) -> None:
    """Fill each row of `above` with a multinomial resample, cumulated from the top.

    copies : shape (n_items,)
    above : shape (batch, n_items + 1)
    """
    total = max(round(float(copies.sum())), 1)
    picking_is_quicker = total < min(_PICKS_PER_BINOMIAL * copies.size, 2**31)
    if copies.dtype.kind == "i" and copies.size > _FEW_ITEMS and picking_is_quicker:
        bits = rng.integers(2**64, size=(above.shape[0] * total + 1) // 2, dtype=np.uint64)
        count_above(copies, bits.view(np.uint32)[: len(above) * total].reshape(-1, total), above)
    else:
        above[:] = from_top(rng.multinomial(total, copies / copies.sum(), len(above)))


def _undrawn(copies: Numbers, drawn: Numbers) -> Floats:
    """The expected number of an item's copies that so many draws of it miss."""
    return np.asarray(copies * (1 - 1 / np.maximum(copies, 1)) ** drawn)


def _to_class_totals(cells: Sample, masses: Floats) -> Counts:
    above = from_top(masses)
    above *= cells.above[..., :1] / above[..., :1]
    return cells.with_above(above)


def _never_empty(cells: Sample, masses: Floats) -> Counts:
    """Where a replicate has no case of a class, the class as a whole stands in."""
    return cells.holding(np.where(masses.any(2, keepdims=True), masses, per_cell(cells.above)))


def _require_two(counts: Numbers | list[int], unit: str) -> None:
    """One case, or one group, is the same in every resample."""
    for name, count in zip(CLASSES, counts, strict=True):
        if count < 2:
            raise InputError(
                f"the bootstrap cannot tell how the {name}s vary from one {unit}; pass at least 2"
            )
