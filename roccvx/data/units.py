"""The independent units of grouped or weighted cases, which folds and resamples keep whole."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from scipy import sparse

from roccvx.arrays import Floats, Ints, Numbers
from roccvx.data import folds
from roccvx.data.cases import Cases

_MOST_UNITS = 4000
"""Past this many in a stratum, units are bundled at random. Resampling the bundles has the same
variance to about 2%, and its cost stops growing with the rows."""


@dataclass(frozen=True, eq=False)
class Units:
    """Distinct units, in an order that does not depend on the rows'.

    Attributes
    ----------
    masses : sparse array of shape (units, 2 * cells)
        One copy's mass in the negatives' cells, then in the positives'.
    copies : array of shape (units,)
    strata : list of arrays
        The units that hold only negatives, only positives, and both, where there are any.
    """

    masses: Any
    copies: Ints
    strata: list[Ints]

    @property
    def cells(self) -> int:
        return int(self.masses.shape[1] // 2)

    def merged(self, cuts: Ints) -> "Units":
        """The same units on the cells between `cuts`."""
        size = cuts.size - 1
        cell = np.repeat(np.arange(size), np.diff(cuts))
        return replace(
            self,
            masses=self.masses
            @ _rows(np.ones(2 * cell.size), np.append(cell, cell + size), 2 * size),
        )

    def gather(self, counts: Numbers) -> Floats:
        """The masses, by class, batch and cell, of so many copies of each unit."""
        masses = (self.masses.T @ counts.T).reshape(2, self.cells, -1)
        return np.ascontiguousarray(masses.transpose(0, 2, 1))

    def folds(self, count: int, rng: np.random.Generator) -> tuple[Floats, Floats]:
        """The masses that each stratified fold leaves to fit on, and those that it holds out."""
        held = np.empty((count, self.copies.size))
        for stratum in self.strata:
            held[:, stratum] = folds.split(self.copies[stratum], count, rng)
        return self.gather(self.copies - held), self.gather(held)

    def variance(self, values: Floats) -> float:
        """The variance of the sum of the masses times centred `values[class, cell]`."""
        return float((self.masses @ values.ravel()) ** 2 @ self.copies)

    def holding(self, where: Floats) -> int:
        """How many units have mass where `where[class, cell]` is one."""
        return int((self.masses @ where.ravel() > 0) @ self.copies)

    def sums(self, values: Floats) -> Floats:
        """For each class and unit, the sum of its masses times `values[class, cell]`."""
        by_class = np.eye(2)[:, :, None] * values
        return np.asarray((self.masses @ by_class.reshape(2, -1).T).T)

    def bundled(self) -> "Units":
        """These units, or bundles of them if they are too many to resample quickly."""
        if self.copies.size <= _MOST_UNITS:
            return self
        rng, bundle = np.random.default_rng(0), np.arange(self.copies.size)
        for stratum in self.strata:
            single = stratum[self.copies[stratum] == 1]
            bundle[single] = single[rng.permutation(single.size) % _MOST_UNITS]
        kept = np.bincount(bundle, minlength=bundle.size) > 0
        return _stratified(_indicator(kept.cumsum()[bundle] - 1).T @ self.masses, self.copies[kept])


def units_of(cases: Cases, step: Ints, steps: int, *, by_row: bool) -> Units:
    """A unit for each group; or else for each row, or each kind of weighted case."""
    column = step + steps * cases.positive
    counts = np.ones(step.size, np.int64) if cases.counts is None else cases.counts
    weights = np.ones(step.size) if cases.weights is None else cases.weights
    if cases.groups is not None:
        unit = np.unique(cases.groups, return_inverse=True)[1]
        masses = sparse.csr_array((counts * weights, (unit, column)), (unit.max() + 1, 2 * steps))
        return _stratified(masses, np.ones(masses.shape[0], np.int64))
    if by_row:
        return _stratified(_rows(weights, column, 2 * steps), counts)
    order = column.argsort()
    if (np.diff(column[order]) == 0).any():
        order = np.lexsort((weights, column))
    column, weights = column[order], weights[order]
    first = np.flatnonzero(np.r_[True, (np.diff(column) != 0) | (np.diff(weights) != 0)])
    masses = _rows(weights[first], column[first], 2 * steps)
    return _stratified(masses, np.add.reduceat(counts[order], first))


def _stratified(masses: Any, copies: Ints) -> Units:
    units = Units(sparse.csr_array(masses), copies, [])
    kind = np.array([1, 2]) @ (units.sums(np.ones((2, units.cells))) > 0)
    strata = [np.flatnonzero(kind == which) for which in (1, 2, 3)]
    return replace(units, strata=[stratum for stratum in strata if stratum.size])


def _indicator(columns: Ints) -> Any:
    return _rows(np.ones(columns.size), columns, columns.max() + 1)


def _rows(values: Floats, columns: Ints, width: int) -> Any:
    """A matrix with one entry in each row."""
    return sparse.csr_array((values, columns, np.arange(values.size + 1)), (values.size, width))
