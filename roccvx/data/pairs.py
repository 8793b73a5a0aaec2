"""Cases that compare two subjects, as biometric match scores do. The subjects are the units.

References
----------
Owen and Eckles (2012), "Bootstrapping data arrays of arbitrary order", Annals of Applied
Statistics 6, 895-927.
Aronow, Samii and Assenova (2015), "Cluster-robust variance estimation for dyadic data",
Political Analysis 23, 564-577.
"""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
from scipy import sparse

from roccvx.arrays import Floats, Ints, Numbers
from roccvx.data.cases import Cases
from roccvx.data.sample import LEAST_WIDTH
from roccvx.data.units import Units, by_class, merged_columns, one_a_row, strata_of

_WORKING_FLOATS = 2**21
"""Replicates are gathered so many products at a time, which bounds the working memory."""


@dataclass(frozen=True, eq=False)
class Pairs(Units):
    """A pair's weight is the product of its subjects' weights; a genuine pair has one subject.

    Attributes
    ----------
    first, second : arrays of shape (pairs,)
        The subjects of each distinct pair. A genuine pair's `second` is the number of subjects,
        which stands for a subject whose weight is always one.
    masses : sparse array of shape (pairs, 2 * cells)
    """

    first: Ints
    second: Ints
    masses: Any

    def merged(self, cuts: Ints) -> "Pairs":
        merging = one_a_row(merged_columns(cuts), 2 * (cuts.size - 1))
        return replace(self, masses=self.masses @ merging)

    def gather(self, weights: Numbers) -> Floats:
        over_second, first, over_first = self._bilinear_form
        padded = np.vstack([weights.T, np.ones(len(weights))])
        step = max(_WORKING_FLOATS // first.size, 1)
        parts = []
        for start in range(0, len(weights), step):
            chunk = np.ascontiguousarray(padded[:, start : start + step])
            products = over_second @ chunk
            products *= chunk[first]
            parts.append(over_first @ products)
        return by_class(np.hstack(parts))

    def variance(self, values: Floats) -> float:
        """Pairs covary if they share a subject. No less than that of independent pairs."""
        sums = self.masses @ values.ravel()
        counted_twice = sums[self.second < self.copies.size]
        dyadic = (self._by_subject(sums) ** 2).sum() - (counted_twice**2).sum()
        return float(max(dyadic, (sums**2).sum()))

    def holding(self, where: Floats) -> int:
        return int(np.count_nonzero(self._by_subject(self.masses @ where.ravel())))

    def folds(self, count: int, rng: np.random.Generator) -> tuple[Floats, Floats]:
        """A pair with a subject on each side is on neither. The held-out ones make up its mass."""
        train, held = super().folds(count, rng)
        whole = self.gather(self.copies[None])
        totals = np.maximum(held.sum((1, 2), keepdims=True), LEAST_WIDTH)
        train = np.where(train.any(2, keepdims=True), train, whole)
        return train, held * whole.sum(2, keepdims=True) / totals

    def _by_subject(self, sums: Floats) -> Floats:
        ends = (np.bincount(end, sums, self.copies.size + 1) for end in (self.first, self.second))
        return np.asarray(sum(ends))[:-1]

    @cached_property
    def _bilinear_form(self) -> tuple[Any, Ints, Any]:
        """A cell's mass is w' M w. Each row of M that is not zero, its subject, and its cell."""
        entries, n_subjects = self.masses.tocoo(), self.copies.size
        keys = entries.col.astype(np.int64) * n_subjects + self.first[entries.row]
        keys, row = np.unique(keys, return_inverse=True)
        rows = sparse.csr_array(
            (entries.data, (row, self.second[entries.row])), (keys.size, n_subjects + 1)
        )
        column, first = np.divmod(keys, n_subjects)
        return rows, first, one_a_row(column, self.masses.shape[1]).T.tocsr()


def pairs_of(cases: Cases, column: Ints, n_columns: int) -> Pairs:
    """The subjects of `cases.groups`, of shape (n, 2), stratified by having a genuine pair."""
    assert cases.groups is not None
    present = np.bincount(cases.groups.ravel()) > 0
    a, b = (present.cumsum() - 1)[cases.groups.T]
    n_subjects = int(present.sum())
    keys = np.minimum(a, b) * (n_subjects + 1) + np.where(a == b, n_subjects, np.maximum(a, b))
    keys, pair = np.unique(keys, return_inverse=True)
    values = np.ones(pair.size) if cases.masses is None else cases.masses
    masses = sparse.csr_array((values, (pair, column)), (keys.size, n_columns))
    first, second = np.divmod(keys, n_subjects + 1)
    genuine = np.bincount(first[second == n_subjects], minlength=n_subjects)
    return Pairs(np.ones(n_subjects, np.int64), strata_of(genuine), first, second, masses)
