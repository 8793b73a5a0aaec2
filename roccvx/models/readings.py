"""Rates, densities, moments and ratios, as weights on the densities at a grid's nodes."""

from collections.abc import Callable
from typing import Any, NamedTuple, TypeAlias

import cvxpy as cp
import numpy as np
from cvxpy.atoms.affine.wraps import Wrap

from roccvx.arrays import Bools, Floats
from roccvx.models.families import Family
from roccvx.models.grid import Grid
from roccvx.models.model import Expressions
from roccvx.models.terms import Expression
from roccvx.paths.smooth import Smooth
from roccvx.solvers.many import Affine

Measure: TypeAlias = Callable[[Any, Floats, Floats], tuple[Floats, Floats]]
"""From a family, weights and coefficients to values (classes, batch, rows) and their Jacobians."""


def weighted_sums(family: Family, weights: Floats, c: Floats) -> tuple[Floats, Floats]:
    """Weighted sums of each class's densities."""
    return family.densities(c) @ weights.T, family.jacobian(weights, c)


def logarithms(family: Family, weights: Floats, c: Floats) -> tuple[Floats, Floats]:
    """The logarithms of those."""
    values, jacobians = weighted_sums(family, weights, c)
    positive = values > 1e-200
    values = np.where(positive, values, 1e-200)
    return np.log(values), jacobians * (positive / values)[..., None]


class Reading(NamedTuple):
    """Some figures of each class's density. `weights` has shape (rows, nodes)."""

    weights: Floats
    measure: Measure = weighted_sums

    def is_linear(self, family: Family) -> bool:
        return family.linear and self.measure is not logarithms

    def linearised(self, family: Family, c: Floats) -> Affine:
        """Its tangent at `c`, with the figures and the coefficients of one class after another."""
        values, jacobians = self.measure(family, self.weights, c)
        offsets = values - (jacobians @ c[..., None])[..., 0]
        return Affine(stacked(offsets), block_diagonal(jacobians, c.shape[1]))


Read: TypeAlias = Callable[[Reading], Expression]
"""Gives a reading's expression, of shape (rows, classes)."""


def stacked(by_class: Floats) -> Floats:
    """From shape (classes, batch, size) to (batch, classes * size)."""
    return np.hstack(list(by_class))


def block_diagonal(by_class: Floats, batch: int) -> Floats:
    """From shape (classes, batch or 1, rows, size) to (batch, classes * rows, classes * size)."""
    classes, _, rows, size = by_class.shape
    blocks = np.zeros((batch, classes, rows, classes, size))
    for index in range(classes):
        blocks[:, index, :, index] = by_class[index]
    return blocks.reshape(batch, classes * rows, classes * size)


def expressions(
    grid: Grid,
    chords: Bools,
    reference: Floats,
    read: Read,
    *,
    path: Callable[[Floats], Smooth],
    locate: Callable[[Floats], Floats],
) -> Expressions:
    """What a model offers, for any way to `read` its densities.

    chords : shape (cells,), the blocks of tied scores, across which the curve is straight
    reference : shape (classes, nodes), typical densities, by which bounds on the ratio are scaled
    """

    def tied(position: Floats) -> tuple[Bools, Floats, Floats, Floats]:
        """Whether each position is on a chord, its share of the way, and the ends' tails."""
        cell = np.minimum(np.floor(position), chords.size - 1)
        on_chord = chords[cell.astype(np.int64), None]
        return on_chord, (position - cell)[:, None], grid.past(cell), grid.past(cell + 1)

    def rates(position: Floats) -> Expression:
        on_chord, share, start, end = tied(position)
        return read(Reading(np.where(on_chord, start + share * (end - start), grid.past(position))))

    def expectation(function: Callable[[Floats], Floats], degree: int) -> Expression:
        exact = Grid(grid.breaks, (grid.order + degree) // 2 + 1)
        weights = exact.weights * function(exact.nodes) @ grid.at(exact.nodes)
        return read(Reading(weights[None]))[0]

    def log_ratio(position: Floats) -> Expression:
        on_chord, _, start, end = tied(position)
        weights = np.where(on_chord, start - end, grid.at(position))

        def excess(limit: Floats) -> Expression:
            """``f1 - exp(limit) f0``, in units of about the smaller term."""
            factors = np.stack([np.exp(limit.clip(-100, 100)), np.ones(limit.size)])
            terms = factors * (reference @ weights.T)
            factors /= terms.min(0).clip(0) + 1e-4 * terms.max(0).clip(0) + 1e-200
            densities = read(Reading(weights))
            return cp.multiply(factors.T, densities) @ np.array([-1, 1])

        return LogRatio(read(Reading(weights, logarithms)) @ np.array([-1, 1]), excess)

    return Expressions(
        path=path,
        log_ratio=log_ratio,
        rates=rates,
        tails=lambda position: read(Reading(grid.past(position))),
        densities=lambda position, factor: read(Reading(grid.at(position) * factor[:, None])),
        expectation=expectation,
        locate=locate,
    )


class LogRatio(Wrap):  # type: ignore[misc]
    """A linearised log ratio. Compared with numbers, it gives the exact, linear constraint."""

    def __init__(self, linearised: Expression, excess: Callable[[Floats], Expression]) -> None:
        self._excess = excess
        super().__init__(linearised)

    def copy(self, args: list[Expression] | None = None, id_objects: Any = None) -> Expression:
        """CVXPY compiles a copy, and knows only its own atoms."""
        return (args or self.args)[0]

    def reshape(self, shape: tuple[int, ...], order: str = "C") -> Expression:
        return LogRatio(self.args[0].reshape(shape, order=order), self._excess)

    def __le__(self, other: Any) -> Any:
        left, right = self._sides(other)
        return left <= right

    def __ge__(self, other: Any) -> Any:
        left, right = self._sides(other)
        return left >= right

    def __eq__(self, other: Any) -> Any:
        left, right = self._sides(other)
        return left == right

    __hash__ = Wrap.__hash__

    def _sides(self, other: Any) -> tuple[Expression, Any]:
        limit = self.cast_to_const(other)
        if limit.variables() or limit.parameters() or limit.size not in (1, self.size):
            return self.args[0], other
        return self._excess(np.broadcast_to(np.ravel(limit.value), self.size).astype(float)), 0
