"""How much each row moves the exact AUC, and the variance that follows (DeLong's)."""

import math
from dataclasses import dataclass

import numpy as np

from roccvx.arrays import Floats, Ints, Numbers
from roccvx.data.cases import CLASSES, Cases
from roccvx.data.sorting import ranking, sort_keys
from roccvx.errors import InputError
from roccvx.kernels.merging import place

_LEAST_DF = 0.05
"""One unit that outweighs the rest leaves none. Here Student's 97.5% point is already past 1e20."""


def placements(cases: Cases) -> tuple[float, Floats]:
    """The AUC, and each row's placement value (its share of correct pairs) less the AUC."""
    order, keys = ranking(sort_keys(cases.scores, reverse=cases.direction == "lower"))
    signed = 2.0 * cases.positive.take(order) - 1.0
    if (masses := cases.masses) is not None:
        signed *= masses.take(order)
    values = np.empty(keys.size)
    area = place(np.append(keys[1:] != keys[:-1], True), order, signed, values)
    values -= area
    return area, values


@dataclass(frozen=True, slots=True)
class Variance:
    """The sampling variance of an AUC, or of a difference of two, and what it rests on.

    Attributes
    ----------
    value : float
    sizes : array of shape (2,)
        How many independent, unweighted cases would be as precise.
    units : array of shape (2,)
        Kish's effective number of cases or, if there are any, of groups.
    total_units : float
        The same for both classes together, a group that holds both counted once.
    """

    value: float
    sizes: Floats
    units: Floats
    total_units: float

    @property
    def df(self) -> float:
        """Degrees of freedom from the design alone, after Bell and McCaffrey (2002).

        They are Satterthwaite's if all units vary alike. Estimated variances would give too many
        just when a class of few units happens to vary little.
        """
        most = max(self.total_units - 1, _LEAST_DF)
        return min(satterthwaite(1 / self.units, self.units - 1), most)


def satterthwaite(variances: Numbers, dfs: Numbers) -> float:
    """The degrees of freedom of a sum of independent variance estimates."""
    uncertainty = float((variances**2 / dfs.clip(_LEAST_DF)).sum())
    return float(variances.sum()) ** 2 / uncertainty if uncertainty else math.inf


def variance(cases: Cases, centred: Floats) -> Variance:
    """The variance that follows from the rows' `centred` placement values, of shape (n,)."""
    label, masses = cases.positive.astype(np.int64), cases.masses
    counts = np.bincount(label, cases.counts).astype(np.float64)
    if counts.min() < 2:
        raise _only_one("case", CLASSES[counts.argmin()])
    totals = sizes = counts
    if cases.weights is None:
        by_class = _sum_of_squares(cases, label, centred) / counts**2
    else:
        totals = np.asarray(np.bincount(label, masses), np.float64)
        shares = cases.weights / totals[label]
        sizes = 1 / _sum_of_squares(cases, label, shares)
        by_class = _sum_of_squares(cases, label, shares * centred)
    by_class *= counts / (counts - 1)
    independent = Variance(float(by_class.sum()), sizes, sizes, float(sizes.sum()))
    if cases.groups is None:
        return independent
    shares = (1.0 if masses is None else masses) / totals[label]
    return _clustered(cases.groups, label, shares, centred, independent)


def _clustered(
    groups: Numbers, label: Ints, shares: Floats, centred: Floats, independent: Variance
) -> Variance:
    """The variance when two rows are dependent if they have a subject in common.

    With one subject a row it is Obuchowski's (1997). With two it is the dyadic sandwich estimator
    (Aronow, Samii and Assenova 2015), with the same correction for few subjects.
    """
    clusters = Clusters.of(groups)
    weight, influence = (clusters.sums(label, x) for x in (shares, shares * centred))
    present = (weight > 0) / np.count_nonzero(weight, axis=1)[:, None]
    dependent = np.diag(clusters.products(present))  # of all couples; 1 / G for G plain groups
    if dependent.max() > 1 - 1e-9:
        raise clusters.too_few(CLASSES[dependent.argmax()])

    # Centring takes the dependent couples' share out of a sum of products.
    correction = np.full((2, 2), clusters.subjects / (clusters.subjects - 1))
    np.fill_diagonal(correction, 1 / (1 - dependent))
    products = clusters.products(influence)
    # A dyadic sum of squares may be negative. Sharing a subject is taken never to lower it.
    np.fill_diagonal(products, np.maximum(np.diag(products), (influence**2).sum(axis=1)))
    value = max(float((correction * products).sum()), 0.0)

    # A class is worth between its groups and its cases, by how much grouping adds to the variance.
    by_subject = clusters.by_subject(weight)
    sizes = units = by_subject.sum(axis=1) ** 2 / (by_subject**2).sum(axis=1)
    if value > 0:
        sizes = np.maximum(units, independent.sizes * min(independent.value / value, 1))
    total_units = min(float(units.sum()), clusters.subjects)
    return Variance(value, sizes, units, total_units)


@dataclass(frozen=True, slots=True)
class Clusters:
    """The distinct unordered pairs of subjects. A plain group is a subject paired with itself.

    Attributes
    ----------
    of_row : array of shape (n,)
    first, second : arrays of shape (clusters,)
        Each cluster's subjects, numbered from 0.
    """

    of_row: Ints
    first: Ints
    second: Ints
    subjects: int

    @classmethod
    def of(cls, groups: Numbers) -> "Clusters":
        if groups.ndim == 1:
            names, of_row = np.unique(groups, return_inverse=True)
            return cls(of_row, np.arange(names.size), np.arange(names.size), names.size)
        subjects, (a, b) = int(groups.max()) + 1, groups.T
        keys, of_row = np.unique(
            np.minimum(a, b) * subjects + np.maximum(a, b), return_inverse=True
        )
        return cls(of_row, keys // subjects, keys % subjects, subjects)

    def sums(self, label: Ints, values: Floats) -> Floats:
        """The rows' `values` summed by class and cluster, in shape (2, clusters)."""
        size = self.first.size
        sums = np.bincount(self.of_row + size * label, values, 2 * size)
        return np.asarray(sums, np.float64).reshape(2, size)

    def by_subject(self, sums: Floats) -> Floats:
        """`sums` over the clusters that each subject is in, in shape (2, subjects)."""
        two, size = self.first != self.second, self.subjects
        members = np.append(self.first, self.second[two])
        return np.array([np.bincount(members, np.append(x, x[two]), size) for x in sums])

    def products(self, sums: Floats) -> Floats:
        """The sum of products over all couples of clusters that share a subject, by class."""
        by_subject, counted_twice = self.by_subject(sums), sums[:, self.first != self.second]
        return np.asarray(by_subject @ by_subject.T - counted_twice @ counted_twice.T)

    def too_few(self, name: str) -> InputError:
        if (self.first == self.second).all():
            return _only_one("group", name)
        return InputError(
            f"in groups, any two {name} rows have a subject in common, so the AUC has no variance "
            "to estimate; pass more subjects, or use auc for the area"
        )


def _sum_of_squares(cases: Cases, label: Ints, values: Floats) -> Floats:
    squares = values**2 if cases.counts is None else cases.counts * values**2
    return np.asarray(np.bincount(label, squares), np.float64)


def _only_one(unit: str, name: str) -> InputError:
    return InputError(
        f"y_true has only one {unit} in the {name} class, so the AUC has no variance to estimate; "
        f"pass two or more {unit}s a class, or use auc for the area"
    )
