"""The rules among which an allocation chooses: for each group, a table of thresholds that can run.

Rules are placed at *levels* of one quantity, so that the groups' tables line up under parity.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from roccvx.arrays import Floats, Ints
from roccvx.operating.allocation.groups import Groups, Quantity
from roccvx.operating.reading import Reader
from roccvx.paths.polyline import Polyline

_LEVELS = 1 / (1 + np.exp(4.4 * np.sinh(np.linspace(-2, 2, 41))))
"""Levels that span a smooth curve, to within 1e-7 of its corners."""


@dataclass(frozen=True, eq=False)
class Candidates:
    """Each group's rules, the strictest first. A short row is padded with its last rule.

    Attributes
    ----------
    position, threshold : arrays of shape (n_groups, n_rules)
        The threshold is NaN if none is known.
    rates : array of shape (2, n_groups, n_rules)
        The FPR and the TPR on the curve.
    counted : array of shape (2, n_groups, n_rules)
        The same in the data's counts, or zero where there are none.
    """

    groups: Groups
    position: Floats
    threshold: Floats
    rates: Floats
    counted: Floats

    @cached_property
    def gain(self) -> Floats:
        """Each rule's part of the overall gain."""
        a, b, c = self.groups.gain_terms[..., None]
        return np.asarray(a * self.rates[0] + b * self.rates[1] + c)

    @cached_property
    def spending(self) -> Floats:
        """The share of all cases that each rule calls positive, on the curve and in the counts.

        The shape is (2, n_groups, n_rules).
        """
        weights = (self.groups.mix("rate") * self.groups.shares)[..., None]
        return np.stack([(weights * rates).sum(0) for rates in (self.rates, self.counted)])

    def levels(self, quantity: Quantity) -> Floats:
        """Each rule's value of a quantity."""
        return np.asarray((self.groups.mix(quantity)[..., None] * self.rates).sum(0))

    def take(self, index: Ints) -> "Candidates":
        """The rules at `index`, which has a row for each group."""
        at = np.arange(len(index))[:, None], index
        arrays = self.position, self.threshold, self.rates, self.counted
        return Candidates(self.groups, *(values[..., *at] for values in arrays))


class Curves:
    """The groups' curves, from which tables of candidates are read."""

    def __init__(self, groups: Groups, readers: Sequence[Reader], quantity: Quantity) -> None:
        self.groups, self.quantity = groups, quantity
        self.readers = [_with_every_vertex(reader) for reader in readers]
        pairs = zip(self.readers, self.reach(_LEVELS), strict=True)
        self.outline = [_outline(reader, spanning) for reader, spanning in pairs]

    def reach(self, levels: Floats, quantity: Quantity | None = None) -> Floats:
        """Where each curve is at each level, with shape (n_groups, n_levels).

        levels : shape (n_levels,) or (n_groups, n_levels)
        """
        quantity = quantity or self.quantity
        rows = np.broadcast_to(levels, (len(self.readers), levels.shape[-1])).clip(0, 1)
        curves = zip(self.readers, self.groups.mix(quantity).T, rows, strict=True)
        # Of the points at one TPR the best is the last, and at one FPR the first.
        last = quantity == "tpr"
        return np.vstack([r.path.reach(tuple(mix), row, last=last) for r, mix, row in curves])

    def candidates(self, *further: Floats) -> Candidates:
        """The rules of the outline, and those on either side of each further position.

        further : arrays of shape (n_groups, any)
        """
        rules = [
            np.unique(_runnable(reader, np.concatenate(positions)))[::-1]
            for reader, *positions in zip(self.readers, self.outline, *further, strict=True)
        ]
        width = max(row.size for row in rules)
        return self._table(np.array([np.pad(row, (0, width - row.size), "edge") for row in rules]))

    def nearest(self, levels: Floats) -> Candidates:
        """Each group's one rule that is nearest to its level.

        levels : shape (n_groups,)
        """
        pairs = zip(self.readers, self.reach(levels[:, None]), strict=True)
        sides = self._table(np.array([np.hstack(_runnable(reader, row)) for reader, row in pairs]))
        distance = abs(sides.levels(self.quantity) - levels[:, None])
        return sides.take(distance.argmin(1, keepdims=True))

    def _table(self, position: Floats) -> Candidates:
        rows = [_read(reader, row) for reader, row in zip(self.readers, position, strict=True)]
        table = np.stack(rows, axis=1)
        return Candidates(self.groups, position, table[0], table[1:3], table[3:])


def around(levels: Floats, steps: Floats) -> Floats:
    """Each level, and those some steps of log odds to either side of it, along a new last axis."""
    centre, ratios = levels.clip(0, 1)[..., None], np.exp(np.concatenate([-steps, [0], steps]))
    return np.asarray(centre * ratios / (centre * ratios + 1 - centre))


def _with_every_vertex(reader: Reader) -> Reader:
    """Under a shared limit, an observed point below the hull can be the best plain threshold."""
    if not reader.path.has_slopes:
        return Reader(Polyline(reader.data.above), reader.data.scale, reader.data)
    return reader


def _outline(reader: Reader, spanning: Floats) -> Floats:
    """Positions that trace a curve's convex hull, exactly if the curve is stepped."""
    if isinstance(reader.path, Polyline):
        return np.flatnonzero(np.asarray(reader.path.hull().stops)).astype(np.float64)
    return np.append(spanning, [0, reader.scale.size])


def _runnable(reader: Reader, position: Floats) -> tuple[Floats, Floats]:
    """The nearest positions, laxer and stricter, at which a threshold can lie."""
    if not reader.path.has_slopes or reader.scale.latent:
        return np.floor(position), np.ceil(position)
    return reader.scale.snap(position)


def _read(reader: Reader, position: Floats) -> Floats:
    """Five rows: the rules' thresholds, their rates on the curve, and their rates in the counts.

    The counts leave out a bin that a rule splits, as they cannot tell which of its cases it takes.
    """
    scale, data = reader.scale, reader.data
    threshold = scale.threshold(position) if scale.has_thresholds else position * np.nan
    if scale is data.scale:
        place = position
    elif scale.has_thresholds:
        place = np.where(position == scale.size, data.scale.size, data.scale.locate(threshold))
    else:
        place = np.interp(position, np.arange(scale.size + 1), data.cuts)
    counted = data.above[:, 0, np.ceil(place).astype(np.int64)] / data.above[:, 0, :1]
    fitted = reader.path.rates(position)[:, 0]
    return np.vstack([threshold.astype(np.float64), fitted, counted * data.counted])
