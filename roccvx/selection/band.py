"""A fit never contradicts its data: the band of rates under which the counts are plausible.

At every threshold, each class's count must have a binomial tail of at least 1e-7 under its fitted
rate or, in a vast sample, agree with it to three significant figures. The band holds the rates that
the likelihood-ratio test accepts at that level, whose tail never overstates the exact one.

References
----------
Zubkov and Serov (2013), A complete proof of universal inequalities for the distribution function
of the binomial law. Theory of Probability and its Applications 57, 539-544.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from roccvx.arrays import Bools, Floats, Ints
from roccvx.data.sample import Sample
from roccvx.models.grid import Grid
from roccvx.paths.path import Path
from roccvx.paths.smooth import Smooth
from roccvx.selection.fitter import Fitter, Wrapper

_MOST_DEVIANCE = 5.2**2
"""A normal tail of 1e-7."""

_THREE_FIGURES = 4e-4

_INSIDE = 0.98
"""Rates are clipped to this share of the band, so that rounding leaves them in it."""

_BISECTIONS = 50


class Checks(NamedTuple):
    """Thresholds of one class, about a standard error of its rate apart. All have shape (checks,).

    Rates only fall. So if the fitted rate at each check suits both the `most` and the `least` that
    is observed between its neighbours, it suits every threshold.
    """

    position: Floats
    observed: Floats
    most: Floats
    least: Floats
    size: float

    def missed(self, rates: Floats, width: float = 1) -> Bools:
        """Whether each rate is outside the band, or a share of its width."""
        hardest = np.where(rates < self.observed, self.most, self.least)
        miss = abs(rates - hardest)
        near = miss <= width * (_THREE_FIGURES * np.minimum(hardest, 1 - hardest) + 1e-12 * hardest)
        deviance = 2 * self.size * (_xlog(hardest, rates) + _xlog(1 - hardest, 1 - rates))
        return np.asarray(~near & (deviance > width**2 * _MOST_DEVIANCE) & (rates != self.observed))

    def clipped(self, rates: Floats) -> Floats:
        """The nearest rates in the band."""
        missed = self.missed(rates, _INSIDE)
        position, observed, most, least = (field[missed] for field in self[:4])
        few = Checks(position, observed, most, least, self.size)
        outside, inside = rates[missed], few.observed
        for _ in range(_BISECTIONS):
            middle = (outside + inside) / 2
            out = few.missed(middle, _INSIDE)
            outside, inside = np.where(out, middle, outside), np.where(out, inside, middle)
        clipped = rates.copy()
        clipped[missed] = inside
        return np.minimum.accumulate(clipped)


class Plausible:
    """Each class's `Checks` on the unbinned data. Points that count no cases have none."""

    def __init__(self, cells: Sample) -> None:
        self.checks = list(_checks(cells)) if cells.counted else []

    def fitted(self, path: Path) -> list[tuple[Checks, Floats]]:
        """Each class's checks, and a curve's rates at them."""
        return [(each, path.rates(each.position)[row, 0]) for row, each in enumerate(self.checks)]

    def holds(self, path: Path) -> bool:
        """Whether a curve lies within the band."""
        return not any(checks.missed(rates).any() for checks, rates in self.fitted(path))


class Banded(Wrapper):
    """A smooth fit of counted cases, with its rates clipped to the band wherever they leave it."""

    def __init__(self, base: Fitter, sample: Sample) -> None:
        super().__init__(base)
        assert isinstance(base.path, Smooth)
        if not (band := Plausible(sample)).holds(base.path):
            self.path = _clipped(base.path, band.fitted(base.path))


def miss_notes(path: Path, sample: Sample) -> tuple[str, ...]:
    """A sentence on the worst miss, if a curve leaves the band."""
    misses = []
    for row, (checks, rates) in enumerate(Plausible(sample).fitted(path)):
        if (errors := abs(rates - checks.observed) * checks.missed(rates)).any():
            at = errors.argmax()
            misses.append((errors[at], row, checks.position[at], rates[at], checks.observed[at]))
    if not misses:
        return ()
    _, row, position, fitted, observed = max(misses)
    place = "one point"
    if sample.scale.has_thresholds:
        place = f"the threshold {sample.scale.threshold(np.array([position]))[0]:.4g}"
    rate = ("FPR", "TPR")[row] if len(sample.above) == 2 else "share of higher scores"
    return (
        f"The imposed model contradicts the data: at {place} its {rate} is {fitted:.4g}, and the "
        f"observed one is {observed:.4g}. Loosen the model, or use the default method.",
    )


def _checks(cells: Sample) -> Iterator[Checks]:
    data = cells.unbinned or cells
    for above, size in zip(data.above[:, 0], cells.effective, strict=True):
        gaps = _gaps(above, size)
        position = _positions(gaps, data, cells)
        observed = above[gaps] / above[0]
        # No threshold lies inside a bin or a block of ties, so its two sides are checked apart.
        whole = (np.diff(gaps) == 1) & data.scale.indivisible[gaps[:-1]]
        most = np.where(whole, observed[1:], observed[:-1])[:-1]
        least = np.where(whole, observed[:-1], observed[1:])[1:]
        yield Checks(position[1:-1], observed[1:-1], most, least, size)


def _gaps(above: Floats, size: float) -> Ints:
    """The gaps on both sides of each step at which the rate passes another standard error."""
    steps, count = above.size - 1, int(np.pi * np.sqrt(size)) + 2
    if steps <= 2 * count:
        return np.arange(steps + 1)
    levels = (np.sin(np.linspace(0, np.pi / 2, count)) ** 2 * above[0]).astype(above.dtype)
    after = steps + 1 - above[::-1].searchsorted(levels, "right")
    first = steps + 1 - above[::-1].searchsorted(above[0], "left")
    found = np.concatenate([after - 1, after, [0, first - 1, first, steps]])
    return np.unique(found.clip(0, steps))


def _positions(gaps: Ints, data: Sample, cells: Sample) -> Floats:
    """Where the curve has the rule that each gap of the data stands for."""
    if data is cells:
        return gaps.astype(np.float64)
    position = np.interp(gaps, data.cuts, np.arange(data.cuts.size))
    if cells.scale.has_thresholds:
        inside = position % 1 > 0
        position[inside] = cells.scale.locate(data.scale.threshold(gaps[inside]))
    return np.maximum.accumulate(position)


def _clipped(path: Smooth, checked: list[tuple[Checks, Floats]]) -> Smooth:
    """Between checks, a density that must shrink is scaled, and one that must grow is raised."""
    stretches = []
    for checks, rates in checked:
        position = np.r_[0, checks.position, path.breaks[-1]]
        old, new = np.r_[1, rates, 0], np.r_[1, checks.clipped(rates), 0]
        kept = np.convolve(abs(new - old), np.ones(3), "same") > 0
        kept[[0, -1]] = True
        kept[1:-1] &= (np.diff(position)[:-1] > 1e-12) & (position[1:-1] < position[-1] - 1e-12)
        stretches.append((position[kept], -np.diff(old[kept]), -np.diff(new[kept])))
    breaks = np.unique(np.concatenate([path.breaks, *(ends for ends, _, _ in stretches)]))
    grid = Grid(breaks, len(path.pieces) - 1)
    densities = path.flows(grid.nodes).clip(0)
    for density, (ends, old, new) in zip(densities, stretches, strict=True):
        stretch = np.tile(ends.searchsorted(breaks[:-1], "right") - 1, grid.order)
        density *= np.divide(new, old, out=np.ones(old.size), where=old > new)[stretch]
        density += ((new - old).clip(0) / np.diff(ends))[stretch]
    return grid.path(densities)


def _xlog(x: Floats, y: Floats) -> Floats:
    """``x log(x / y)``, which is 0 at ``x = 0`` and vast at ``y = 0``."""
    return np.asarray(x * np.log(np.maximum(x, 1e-300) / np.maximum(y, 1e-300)))
