"""How much each row moves the exact AUC, and the variance that follows (DeLong's)."""

from dataclasses import dataclass

import numpy as np

from roccvx.arrays import Floats, Ints, Numbers
from roccvx.data.cases import CLASSES, Cases
from roccvx.data.sorting import ranking, sort_keys
from roccvx.errors import InputError
from roccvx.kernels.merging import place


def deviations(cases: Cases) -> tuple[float, Floats]:
    """The AUC, and by how much each row's own share of correct pairs exceeds it."""
    order, keys = ranking(sort_keys(cases.scores, reverse=cases.direction == "lower"))
    signed = 2.0 * cases.positive.take(order) - 1.0
    if (masses := cases.masses) is not None:
        signed *= masses.take(order)
    placements = np.empty(keys.size)
    area = place(np.append(keys[1:] != keys[:-1], True), order, signed, placements)
    placements -= area
    return area, placements


@dataclass(frozen=True, slots=True)
class Spread:
    """A variance, each class's effective size, and the number of independent draws."""

    variance: float
    sizes: Floats
    units: float


def spread(cases: Cases, deviation: Floats) -> Spread:
    """The sampling variance of an AUC, or of a difference of two, from the rows' deviations."""
    rows = cases.positive.astype(np.int64)
    masses = cases.masses
    sizes = np.bincount(rows, cases.counts).astype(np.float64)
    _need_two(sizes, "case")
    totals = effective = sizes
    influence = deviation
    if cases.weights is not None:
        totals = np.asarray(np.bincount(rows, masses), np.float64)
        shares = cases.weights / totals[rows]
        effective, influence = 1 / _squares(cases, rows, shares), shares * deviation
    squares = _squares(cases, rows, influence) / (sizes**2 if cases.weights is None else 1)
    alone = Spread(float(squares @ (sizes / (sizes - 1))), effective, float(effective.sum()))
    if cases.groups is None:
        return alone
    shares = (1.0 if masses is None else masses) / totals[rows]
    return _clustered(cases.groups, rows, shares, deviation, alone)


def _clustered(
    groups: Numbers, rows: Ints, shares: Floats, deviation: Floats, alone: Spread
) -> Spread:
    """Obuchowski's (1997) variance, in which a group may hold both classes."""
    names, group = np.unique(groups, return_inverse=True)
    held, moved = (
        np.bincount(group + names.size * rows, values, 2 * names.size).reshape(2, -1)
        for values in (shares, shares * deviation)
    )
    present = np.count_nonzero(held, axis=1)
    _need_two(present, "group")
    within = (moved**2).sum(axis=1) @ (present / (present - 1))
    variance = max(float(within + 2 * (moved[0] @ moved[1]) * names.size / (names.size - 1)), 0.0)

    # A class is worth between its groups and its cases, by how much grouping adds to the variance.
    sizes = 1 / (held**2).sum(axis=1)
    units = min(float(sizes.sum()), names.size)
    if variance > 0:
        sizes = np.maximum(sizes, alone.sizes * min(alone.variance / variance, 1))
    return Spread(variance, sizes, units)


def _squares(cases: Cases, rows: Ints, values: Floats) -> Floats:
    """Each class's sum of squares over its cases."""
    squares = values**2 if cases.counts is None else cases.counts * values**2
    return np.asarray(np.bincount(rows, squares), np.float64)


def _need_two(sizes: Numbers, unit: str) -> None:
    if sizes.min() < 2:
        raise InputError(
            f"y_true has only one {unit} in the {CLASSES[sizes.argmin()]} class, so the AUC has "
            f"no variance to estimate; pass two or more {unit}s a class, or use auc for the area"
        )
