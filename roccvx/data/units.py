"""The independent units of grouped or weighted cases, which folds and resamples keep whole."""

from abc import ABC, abstractmethod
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
class Units(ABC):
    """Distinct units, in an order that does not depend on the rows'.

    Attributes
    ----------
    copies : array of shape (units,)
        How many units are exactly like each.
    strata : list of arrays
        The units that folds and plain resamples keep in proportion.
    """

    copies: Ints
    strata: list[Ints]

    @abstractmethod
    def merged(self, cuts: Ints) -> "Units":
        """The same units on the cells between `cuts`."""

    @abstractmethod
    def gather(self, weights: Numbers) -> Floats:
        """The masses, of shape (2, batch, cells), under weights of shape (batch, units)."""

    @abstractmethod
    def variance(self, values: Floats) -> float:
        """The cluster-robust variance of the sum of the masses times `values[class, cell]`."""

    @abstractmethod
    def holding(self, where: Floats) -> int:
        """How many units have mass where `where[class, cell]` is one."""

    def bundled(self) -> "Units":
        """These units, or fewer that resample alike."""
        return self

    def folds(self, count: int, rng: np.random.Generator) -> tuple[Floats, Floats]:
        """The masses that each stratified fold leaves to fit on, and those that it holds out."""
        held = np.empty((count, self.copies.size))
        for stratum in self.strata:
            held[:, stratum] = folds.split(self.copies[stratum], count, rng)
        return self.gather(self.copies - held), self.gather(held)


@dataclass(frozen=True, eq=False)
class Clusters(Units):
    """Each case belongs to one unit. The strata hold only negatives, only positives, or both.

    Attributes
    ----------
    masses : sparse array of shape (units, 2 * cells)
        One copy's mass in the negatives' cells, then in the positives'.
    """

    masses: Any

    @classmethod
    def stratified(cls, masses: Any, copies: Ints) -> "Clusters":
        classes = np.eye(2).repeat(masses.shape[1] // 2, axis=0)
        kind = (masses @ classes > 0) @ [1, 2]
        return cls(copies, strata_of(kind), sparse.csr_array(masses))

    def merged(self, cuts: Ints) -> "Clusters":
        merging = one_a_row(merged_columns(cuts), 2 * (cuts.size - 1))
        return replace(self, masses=self.masses @ merging)

    def gather(self, weights: Numbers) -> Floats:
        return by_class(self.masses.T @ weights.T)

    def variance(self, values: Floats) -> float:
        return float((self.masses @ values.ravel()) ** 2 @ self.copies)

    def holding(self, where: Floats) -> int:
        return int((self.masses @ where.ravel() > 0) @ self.copies)

    def bundled(self) -> "Clusters":
        if self.copies.size <= _MOST_UNITS:
            return self
        rng, bundle = np.random.default_rng(0), np.arange(self.copies.size)
        for stratum in self.strata:
            single = stratum[self.copies[stratum] == 1]
            bundle[single] = single[rng.permutation(single.size) % _MOST_UNITS]
        kept = np.bincount(bundle, minlength=bundle.size) > 0
        bundling = one_a_row(kept.cumsum()[bundle] - 1, int(kept.sum()))
        return self.stratified(bundling.T @ self.masses, self.copies[kept])


def clusters_of(cases: Cases, column: Ints, n_columns: int, *, by_row: bool) -> Clusters:
    """A unit for each group; or else for each row, or each kind of weighted case."""
    counts = np.ones(column.size, np.int64) if cases.counts is None else cases.counts
    weights = np.ones(column.size) if cases.weights is None else cases.weights
    if cases.groups is not None:
        unit = np.unique(cases.groups, return_inverse=True)[1]
        masses = sparse.csr_array((counts * weights, (unit, column)), (unit.max() + 1, n_columns))
        return Clusters.stratified(masses, np.ones(masses.shape[0], np.int64))
    if by_row:
        return Clusters.stratified(one_a_row(column, n_columns, weights), counts)
    order = column.argsort()
    if (np.diff(column[order]) == 0).any():
        order = np.lexsort((weights, column))
    column, weights = column[order], weights[order]
    first = np.flatnonzero(np.r_[True, (np.diff(column) != 0) | (np.diff(weights) != 0)])
    masses = one_a_row(column[first], n_columns, weights[first])
    return Clusters.stratified(masses, np.add.reduceat(counts[order], first))


def strata_of(kind: Ints) -> list[Ints]:
    """The units of each kind."""
    return [np.flatnonzero(kind == which) for which in np.flatnonzero(np.bincount(kind))]


def merged_columns(cuts: Ints) -> Ints:
    """Where each of the 2 * cells columns goes when the cells between `cuts` are merged."""
    cell = np.repeat(np.arange(cuts.size - 1), np.diff(cuts))
    return np.append(cell, cell + cuts.size - 1)


def by_class(columns: Floats) -> Floats:
    """Masses of shape (2 * cells, batch), in the shape (2, batch, cells)."""
    return np.ascontiguousarray(columns.reshape(2, -1, columns.shape[1]).transpose(0, 2, 1))


def one_a_row(columns: Ints, width: int, values: Floats | None = None) -> Any:
    """A sparse matrix with one entry in each row: a one, unless there are `values`."""
    entries = np.ones(columns.size) if values is None else values
    return sparse.csr_array((entries, columns, np.arange(columns.size + 1)), (columns.size, width))
